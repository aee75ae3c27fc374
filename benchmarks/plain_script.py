"""The peer of `conceptlink tag`: what an engineer would write with sentence-transformers and scikit-learn.

Usage: plain_script.py BANK CONCEPTS MODEL OUT. It has our encoder, in float32, and the concepts' names as examples.
"""

import sys

import numpy as np
import pandas as pd
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression

if __name__ == "__main__":
    bank_file, concepts_file, model, out = sys.argv[1:]
    bank, names = pd.read_csv(bank_file), pd.read_csv(concepts_file)["concept"].tolist()
    encoder = SentenceTransformer(model, model_kwargs={"dtype": "float32"})
    vectors = encoder.encode([*bank["text"], *names], normalize_embeddings=True)
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    tags = pd.Series([*bank["concepts"], *names]).str.split(";").explode().dropna()
    head = LogisticRegression(C=10, class_weight="balanced").fit(vectors[tags.index], tags)
    bank.assign(concepts=bank["concepts"].fillna(pd.Series(head.predict(vectors)))).to_csv(out, index=False)
