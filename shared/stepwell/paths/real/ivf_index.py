"""An inverted-file index of vectors no longer than 1. A search reads a bounded number, however many there are."""

import warnings
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from stepwell.arrays import Indices

Vectors: TypeAlias = NDArray[np.float32]

MAX_SCANNED = 8_192
MAX_CELLS = 2_048
_CELL_SIZE = 512
_SAMPLES_PER_CELL, _ROUNDS, _BATCH = 24, 6, 4_096
_SCALE = np.iinfo(np.int16).max - 1


@dataclass(frozen=True, eq=False)
class IvfIndex:
    """The rows `starts[i] : starts[i + 1]` of `keys` are the vectors nearest to `centres[i]`, in 16 bits."""

    centres: Vectors
    starts: Indices
    keys: NDArray[np.int16]

    @classmethod
    def of(cls, vectors: Vectors, rng: np.random.Generator) -> tuple["IvfIndex", Indices]:
        """Cluster the vectors by k-means. Return the index, and the vector that each of its rows holds."""
        centres, cell = vectors[:1], np.zeros(len(vectors), dtype=np.int32)
        if len(vectors) > MAX_SCANNED:
            from scipy.cluster.vq import kmeans2, vq

            count = min(len(vectors) // _CELL_SIZE, MAX_CELLS)
            sample = rng.choice(vectors, min(count * _SAMPLES_PER_CELL, len(vectors)), replace=False)
            # Equal vectors leave some cells empty, which does no harm.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                centres = kmeans2(sample, count, _ROUNDS, minit="points", rng=rng)[0]
            for first in range(0, len(vectors), _BATCH):
                cell[first : first + _BATCH] = vq(vectors[first : first + _BATCH], centres)[0]
        order = np.argsort(cell, kind="stable").astype(np.int32)
        used, sizes = np.unique(cell, return_counts=True)
        starts = np.concatenate([[0], sizes.cumsum()]).astype(np.int32)
        return cls(centres[used], starts, np.rint(vectors * _SCALE).astype(np.int16)[order]), order

    def nearest(self, query: Vectors, count: int) -> NDArray[np.intp]:
        """Return the `count` rows with the greatest inner product, in no order, among those of the nearest cells."""
        spans, left = [], MAX_SCANNED
        for cell in np.argsort(np.einsum("ij,ij->i", self.centres, self.centres - 2 * query)):
            first = int(self.starts[cell])
            spans.append((first, end := min(int(self.starts[cell + 1]), first + left)))
            if not (left := left - (end - first)):
                break
        rows = np.concatenate([np.arange(first, end) for first, end in spans])
        products = np.concatenate([self.keys[first:end] for first, end in spans], dtype=np.float32) @ query
        return rows if len(rows) <= count else rows[np.argpartition(products, -count)[-count:]]
