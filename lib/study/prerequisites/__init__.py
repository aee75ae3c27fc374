"""The runs about prerequisites: of labelled pairs, of whole maps, and of the data itself."""
