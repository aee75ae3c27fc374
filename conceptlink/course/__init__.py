"""Your own course: the functions behind the command and notebook 09.

`tagging.tag` tags a bank, `mapping.map_concepts` finds prerequisites, and `example.write_example` gives files to try.
"""
