"""What the known pairs say about the others."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path
from scipy.special import expit

from conceptlink.prerequisites.course import Course, Labelled, Matrix, labels
from conceptlink.prerequisites.reading import Reading


class Evidence:
    """Known pairs as matrices: `yes` and `no` as given, and `implied` by a chain of known prerequisites."""

    def __init__(self, course: Course, known: Sequence[Labelled]) -> None:
        given = np.full((len(course.concepts),) * 2, -1)
        given[course.places(known)] = labels(known)
        self.yes, self.no = given == 1, given == 0
        self.implied: NDArray[np.bool_] = np.isfinite(shortest_path(self.yes, "D", unweighted=True))
        np.fill_diagonal(self.implied, False)

    @property
    def settled(self) -> NDArray[np.bool_]:
        """The pairs that logic answers: known, implied, or the reverse of an implied pair."""
        return self.implied | self.implied.T | self.no

    def features(self, prior: Matrix, reading: Reading) -> Iterator[Matrix]:
        """Matrices, or arrays that broadcast to one. `prior` is the log-odds from the texts alone."""
        size = len(prior)
        yes, chain = self.yes.astype(np.float32), self.implied.astype(np.float32)
        # The reverse of a prerequisite adds nothing, so a user need not list it.
        no = (self.no & ~self.implied.T).astype(np.float32)
        near, chance = reading.neighbours.astype(np.float32), expit(prior).astype(np.float32)

        yield prior
        yield prior.T
        yield reading.similarity
        for counts in (yes, chain, no):
            yield np.log1p(counts.sum() / size)
            for total in (np.log1p(counts.sum(axis=0)), np.log1p(counts.sum(axis=1))):
                yield total[None, :]
                yield total[:, None]

        # If the pair held, it would chain with known prerequisites into a pair that is known not to hold.
        through = (chain + np.eye(size, dtype=np.float32)).T
        yield np.log1p(through @ no @ through)
        before, after = chain @ chain.T, chain.T @ chain
        yield before / (chain.sum(axis=1)[None, :] + 1)
        yield before / (chain.sum(axis=1)[:, None] + 1)
        yield after / (chain.sum(axis=0)[:, None] + 1)
        yield after / (chain.sum(axis=0)[None, :] + 1)
        yield _rows(chain) @ chance
        yield chance @ _rows(chain.T).T

        # What is known of similar concepts: similar in their texts, or in their known pairs.
        for alike, alike_after in ((near, near), (_alike(before), _alike(after))):
            for answers in (chain, no, chain.T):
                yield np.sqrt(alike @ answers)
                yield np.sqrt(answers @ alike_after.T)
                yield np.sqrt(alike @ answers @ alike_after.T)


def _rows(counts: Matrix) -> Matrix:
    return counts / (counts.sum(axis=1, keepdims=True) + 1)


def _alike(shared: Matrix) -> Matrix:
    """Weights from the squared cosine of two concepts' sets, given how many members they share."""
    sizes = shared.diagonal() + 1
    cosines = shared**2 / sizes / sizes[:, None]
    np.fill_diagonal(cosines, 0)
    return cosines / (cosines.sum(axis=1, keepdims=True) + 0.1)
