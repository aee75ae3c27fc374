"""Kernel ridge regression in time and memory that are linear in the number of examples."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import blas, lapack

from conceptlink.linking.fast.space import Matrix

BLOCK = 4000


def blocks(start: int, stop: int) -> list[slice]:
    """These rows, dealt in turn into as few blocks of at most `BLOCK` as will hold them."""
    count = -(-(stop - start) // BLOCK)
    return [slice(start + first, stop, count) for first in range(count)]


class Ridge:
    """The mean of exact regressions on blocks of the examples, as in divide-and-conquer kernel ridge regression.

    `kernels` are the similarities within each of the `blocks`, and `noise` is how little each example is trusted.
    """

    def __init__(self, kernels: Sequence[Matrix], noise: Matrix) -> None:
        self.kernels, self.blocks = kernels, blocks(0, len(noise))
        noise = noise / np.float32(len(self.blocks))  # averaging the blocks does the rest of the smoothing
        self.roots = []
        self.influence = np.empty_like(noise)
        """Leaving example i out lowers its own prediction by `influence[i] * coefficients[i]`."""
        for block, kernel in zip(self.blocks, kernels, strict=True):
            matrix = kernel.copy()
            matrix[np.diag_indices_from(matrix)] += noise[block]
            factor = lapack.spotrf(matrix.T, lower=True, overwrite_a=True)[0]
            root = lapack.strtri(factor, lower=True, overwrite_c=True)[0]  # the inverse of `matrix` is root.T @ root
            self.influence[block] = 1 / np.einsum("ij,ij->j", root, root) - noise[block]
            self.roots.append(root)

    def coefficients(self, targets: Matrix) -> Matrix:
        """A text's similarities to the examples, times these, are its predicted targets."""
        coefficients = np.empty_like(targets)
        for block, root in zip(self.blocks, self.roots, strict=True):
            halfway = blas.strmm(1 / len(self.blocks), root, targets[block], lower=True)
            coefficients[block] = blas.strmm(1, root, halfway, lower=True, trans_a=True, overwrite_b=True)
        return coefficients

    def centroids(self, targets: Matrix) -> Matrix:
        """A text's similarities to the examples, times these, are its cosines with each target's centroid."""
        pairs = zip(self.blocks, self.kernels, strict=True)
        squares = sum((targets[block] * (kernel @ targets[block])).sum(axis=0) for block, kernel in pairs)
        return targets / np.sqrt(len(self.blocks) * squares + 1e-6)
