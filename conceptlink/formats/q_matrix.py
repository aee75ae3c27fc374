"""The Q-matrix, as cognitive diagnosis packages read it."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from conceptlink.bank import Bank
from conceptlink.formats.delimited import csv_bytes

FILES = ["q_matrix.csv", "item.csv", "item_ids.csv", "knowledge_codes.csv"]


def q_matrix_files(ids: Sequence[str], bank: Bank) -> dict[str, bytes]:
    """The matrix for R's CDM and GDINA, EduCDM's `item.csv`, and the names behind its numbers.

    Exercises with no concept are left out. An `item_id` is the exercise's position in the bank, counted from 1,
    so that it does not move when another exercise gains or loses its concepts.
    """
    kept = np.flatnonzero(bank.labels.any(axis=1)).tolist()
    tables = [
        (["id", *bank.concepts], ([ids[row], *bank.labels[row].astype(int).tolist()] for row in kept)),
        (["item_id", "knowledge_code"], ([row + 1, (np.flatnonzero(bank.labels[row]) + 1).tolist()] for row in kept)),
        (["item_id", "id"], enumerate(ids, 1)),
        (["knowledge_code", "concept"], enumerate(bank.concepts, 1)),
    ]
    return {
        name: csv_bytes(chain([header], rows), for_excel=False)
        for name, (header, rows) in zip(FILES, tables, strict=True)
    }
