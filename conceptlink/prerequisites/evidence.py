"""What the known pairs say about the others."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from conceptlink.prerequisites.course import Course, Features, Labelled, Mask, Matrix, chained
from conceptlink.prerequisites.reading import Reading

LEAST_OVERLAP = 0.1
"""A concept whose known pairs overlap less than this with all the others' borrows little from them."""
LEAST_BROKEN, SHARE_BROKEN = 10, 0.05
"""The known pairs are not transitive if their chains imply this many of their negatives, and this share."""


class Evidence:
    """Known pairs as matrices: `yes` and `no` as given, and `implied` by a chain of known prerequisites."""

    def __init__(self, course: Course, known: Sequence[Labelled]) -> None:
        self.yes = course.mask([row for row in known if row[2]])
        self.no = course.mask([row for row in known if not row[2]])
        self.implied = chained(self.yes)

    @property
    def settled(self) -> Mask:
        """The pairs that logic answers: known, implied, or the reverse of an implied pair."""
        return self.implied | self.implied.T | self.no

    @property
    def transitive(self) -> bool:
        """Whether the known pairs themselves bear out that a prerequisite's prerequisite is one too."""
        return bool((self.implied & self.no).sum() < max(LEAST_BROKEN, SHARE_BROKEN * self.no.sum()))

    def features(self, prior: Matrix, reading: Reading) -> Features:
        """Each feature with its name, "group: what". `prior` is the log-odds from the texts alone."""
        size = len(prior)
        yes, chain = self.yes.astype(np.float32), self.implied.astype(np.float32)
        # The reverse of a prerequisite adds nothing, so a user need not list it.
        no = (self.no & ~self.implied.T).astype(np.float32)
        neighbours, chance = reading.neighbours.astype(np.float32), expit(prior).astype(np.float32)

        yield "texts: log-odds", prior
        yield "texts: log-odds of the reverse", prior.T
        yield "texts: similarity", reading.similarity
        for kind, pairs in {"positives": yes, "chains": chain, "negatives": no}.items():
            yield f"{kind}: a concept's mean", np.log1p(pairs.sum() / size)
            for role, counts in {"prerequisite": pairs.sum(axis=0), "dependent": pairs.sum(axis=1)}.items():
                yield f"{kind}: the candidate as {role}", np.log1p(counts)[None, :]
                yield f"{kind}: the concept as {role}", np.log1p(counts)[:, None]

        # If the pair held, it would chain with known prerequisites into a pair that is known not to hold.
        through = (chain + np.eye(size, dtype=np.float32)).T
        yield "logic: negatives contradicted", np.log1p(through @ no @ through)
        before, after = chain @ chain.T, chain.T @ chain
        yield "shared: of the candidate's prerequisites", before / (chain.sum(axis=1)[None, :] + 1)
        yield "shared: of the concept's prerequisites", before / (chain.sum(axis=1)[:, None] + 1)
        yield "shared: of the concept's dependents", after / (chain.sum(axis=0)[:, None] + 1)
        yield "shared: of the candidate's dependents", after / (chain.sum(axis=0)[None, :] + 1)
        yield "texts: through the concept's prerequisites", _averaging(chain) @ chance
        yield "texts: through the candidate's dependents", chance @ _averaging(chain.T).T

        # What is known of similar concepts: similar in their texts, or in their known pairs.
        peers = {"like in text": (neighbours, neighbours), "like in pairs": (alike(before), alike(after))}
        for group, (like_concept, like_candidate) in peers.items():
            for kind, pairs in {"chains": chain, "negatives": no, "reversed chains": chain.T}.items():
                of_peers = like_concept @ pairs
                yield f"{group}: {kind} of the concept's peers", np.sqrt(of_peers)
                yield f"{group}: {kind} of the candidate's peers", np.sqrt(pairs @ like_candidate.T)
                yield f"{group}: {kind} between their peers", np.sqrt(of_peers @ like_candidate.T)


def alike(shared: Matrix) -> Matrix:
    """Weights from the squared cosine of two concepts' sets, given how many members they share."""
    sizes = shared.diagonal() + 1
    cosines = shared**2 / sizes / sizes[:, None]
    np.fill_diagonal(cosines, 0)
    return cosines / (cosines.sum(axis=1, keepdims=True) + LEAST_OVERLAP)


def _averaging(counts: Matrix) -> Matrix:
    return counts / (counts.sum(axis=1, keepdims=True) + 1)
