"""Search a whitened cloud for the partition with the widest gaps."""

import numpy as np
from scipy.special import xlogy

from ...cluster.kmeans import Assignment, members

NO_VALLEYS = -1e3  # the gain where no partition has them
WINDOW = 1 / 6  # half the width of a counting window, as a share of the way between two centres
MOST_STEPS, SETTLED = 25, 1e-3  # a start has settled when ln |W| falls by less
THINNEST = 1e-9  # variance within groups, which is 0 if their items coincide


def partition(
    white: np.ndarray, k: int, rng: np.random.Generator, valley: float | None = None
) -> tuple[float, float, np.ndarray]:
    """Mahalanobis k-means of directions × items, from many starts.

    A partition's gain is its log-likelihood for each item over that of one Gaussian. Returns the
    highest gain, then the highest gain and the labels among partitions with a `valley` between
    every two groups.
    """
    directions, items = white.shape
    # A z-score. A search through more directions with fewer items finds deeper valleys by luck.
    valley = 2.1 + 3.5 * (directions - 1) / items if valley is None else valley
    # Local optima multiply with directions, and smooth out with items.
    count = int(np.clip(150 * directions**2 / (items * (k - 1)), 4, 200))
    seeds = white.T[rng.integers(items, size=(count, k))]
    slices = np.linspace(-1, 1, k)[:, None] * np.eye(directions)[:, None, :]
    gains, labels, weights = _settled(white, np.concatenate([slices, seeds]))
    found = gains > NO_VALLEYS
    fits = weights[found, :, :-1] @ white + weights[found, :, -1:]
    found[found] = _shallowest_valleys(fits, labels[found]) >= valley
    gapped = np.where(found, gains, NO_VALLEYS)
    best = gapped.argmax()
    return gains.max(), gapped[best], labels[best] * found[best]


def _settled(white: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each start's gain, its labels, and the weights that gave them.

    The total covariance is I, so the within-group one is W = I − Σ share centre centre'.
    """
    starts, k, directions = centres.shape
    assignment, moving = Assignment(white.T, starts, k), np.arange(starts)
    slopes, spread, shares = centres.copy(), np.ones(starts), np.empty((starts, k))
    total = np.eye(directions) * (1 + THINNEST)
    for step in range(MOST_STEPS):
        after, sizes = assignment.update(moving, centres[moving], slopes[moving])
        shares[moving] = share = sizes / white.shape[1]
        within = total - after.mT * share[:, None] @ after
        before, spread[moving] = spread[moving], np.linalg.slogdet(within)[1]
        go = sizes.all(axis=1) & (before - spread[moving] >= SETTLED)
        moving = moving[go]
        if not len(moving) or step == MOST_STEPS - 1:
            break
        centres[moving], slopes[moving] = after[go], np.linalg.solve(within[go], after[go].mT).mT
    gains = np.where(shares.all(axis=1), xlogy(shares, shares).sum(axis=1) - spread / 2, NO_VALLEYS)
    return gains, assignment.labels, assignment.weights(centres, slopes)


def _shallowest_valleys(fits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How much emptier it is midway between two groups than at the emptier one's centre, as a z.

    `fits` is starts × groups × items. Each start gets the least z of all its pairs of groups.
    """
    k = fits.shape[1]
    member = members(labels, k)
    # For each item and each other group: how far the item is on the way there from its own centre.
    towards = fits - np.take_along_axis(fits, labels[:, None], axis=1)
    home = towards @ member.mT / member.sum(axis=2)[:, None]
    length = -home.mT - home + np.eye(k)
    way = (towards - home @ member) / (length @ member)
    near, midway, across = ((np.abs(way - at) < WINDOW) @ member.mT for at in (0, 0.5, 1))
    near, midway = near + across.mT, midway + midway.mT
    peak = np.maximum(np.minimum(near, near.mT), midway)
    even = np.maximum(peak + midway, 1) / 2
    squared = 2 * (xlogy(peak, peak / even) + xlogy(midway, midway / even))
    return np.sqrt(squared[:, ~np.eye(k, dtype=bool)].min(axis=1))
