"""How far to trust predicted tags: a confidence for each row, and an estimate of F1 for all of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlink.bank import Bank, Labels
from conceptlink.formats.names import fold
from conceptlink.linking.linker import Linker, Scores
from conceptlink.progress import progress

FOLDS = 5
FEWEST_ROWS = 30
ENOUGH_ROWS = 400
"""No further fold is fitted once this many rows have been scored."""
MOST_UNTAGGED = 400
"""The folds see a sample of the untagged rows, which keeps a rerun quick and the estimate slightly low."""


class Estimate(NamedTuple):
    """Micro F1 in percent on `rows` held-out exercises, with a 95% bootstrap interval."""

    f1: float
    low: float
    high: float
    rows: int


def confidence(scores: Scores, chosen: Labels) -> NDArray[np.floating]:
    """The F1 that each row's tags are expected to have, if its scores are probabilities: 2·Σchosen p / (k + Σp)."""
    return 2 * (scores * chosen).sum(axis=1) / np.maximum(chosen.sum(axis=1) + scores.sum(axis=1), 1e-9)


def estimate_f1(
    make: Callable[[], Linker], support: Bank, untagged: Sequence[str], typical: NDArray[np.bool_]
) -> Estimate | None:
    """Cross-validate over the `typical` rows of `support`, or give None if they are too few.

    The other rows are only learned from: they were checked because they looked hard, so they are no fair sample.
    Repeats of one text are held out together, and scored once.
    """
    _, first, group = np.unique([fold(text) for text in support.texts], return_index=True, return_inverse=True)
    scored = first[typical[first]] if len(support) else first
    if len(scored) < FEWEST_ROWS:
        return None
    random = np.random.RandomState(0)
    pool = sorted(set(untagged))
    pool = [pool[row] for row in random.permutation(len(pool))[:MOST_UNTAGGED]]
    sums: list[NDArray[np.integer]] = []
    for held in progress(np.array_split(random.permutation(scored), FOLDS), "Estimating accuracy"):
        if sum(map(len, sums)) >= ENOUGH_ROWS:
            break
        query, rest = support.take(held), support.take(np.flatnonzero(~np.isin(group, group[held])))
        tagger = make().fit(rest, [*query.texts, *pool])
        chosen = tagger.labels(query.texts)
        sums.append(np.stack([2 * (chosen & query.labels).sum(1), chosen.sum(1) + query.labels.sum(1)], axis=1))
    rows = np.concatenate(sums)
    samples = np.array([rows.sum(0), *(rows[random.randint(len(rows), size=len(rows))].sum(0) for _ in range(1000))])
    f1 = 100 * samples[:, 0] / np.maximum(samples[:, 1], 1)
    low, high = np.percentile(f1[1:], [2.5, 97.5]).tolist()
    return Estimate(float(f1[0]), low, high, len(rows))
