"""The search for groups in a cloud: in several numbers of directions, for several k."""

from dataclasses import dataclass

import numpy as np

from .bimodality import Split, best_split
from .partitions import NO_VALLEYS, partition

MORE_GROUPS = (3, 4, 5, 6)  # beyond two. Still more are found by searching each group again
NARROW = (1, 2, 3, 5)  # leading directions that are also searched alone: the rest add chance gaps


@dataclass(frozen=True)
class Search:
    """What was found in each of some clouds."""

    splits: list[Split]  # into two, by width
    gains: np.ndarray  # clouds × widths × MORE_GROUPS: of the best partition
    gapped: np.ndarray  # the same, of the best one with a valley between every two groups
    labels: np.ndarray  # of that one, with a last axis of items

    @classmethod
    def of(
        cls, clouds: np.ndarray, rng: np.random.Generator, more: bool = True, bends: int = 0
    ) -> "Search":
        """Search clouds × items × directions, for two groups and for `more`.

        The last `bends` directions are not searched. They only show where a gap is a curve.
        """
        white, tried = whiten(clouds), widths(clouds.shape[2] - bends)
        shape = (len(clouds), len(tried), len(MORE_GROUPS))
        gains, gapped = np.full((2, *shape), NO_VALLEYS)
        labels = np.zeros((*shape, clouds.shape[1]), np.int8)
        for at in np.ndindex(shape) if more else ():
            cloud, width, k = white[at[0]], tried[at[1]], MORE_GROUPS[at[2]]
            gains[at], gapped[at], labels[at] = partition(cloud[:width], k, rng)
        return cls([best_split(white, width) for width in tried], gains, gapped, labels)

    def of_two(self, grade: str) -> np.ndarray:
        """Clouds × widths of the splits' ``bell`` or ``strict`` evidence."""
        return np.transpose([getattr(split, grade) for split in self.splits])


def widths(directions: int) -> list[int]:
    return [*(width for width in NARROW if width < directions), directions]


def whiten(clouds: np.ndarray) -> np.ndarray:
    """Directions × items with unit covariance, each row made from the columns up to its own."""
    q, r = np.linalg.qr(clouds - clouds.mean(axis=-2, keepdims=True))
    signs = np.where(r.diagonal(0, -2, -1) < 0, -1, 1)[..., None]
    return np.ascontiguousarray(q.mT * signs * np.sqrt(clouds.shape[-2]))
