"""`kmeans.Assignment` for large clouds, where few items move in each round."""

import numpy as np

from ..parallel import kernel
from ..parallel._lanes import if_above, in_lanes, padded


@kernel(fastmath=True)
def reassign(
    cloud: np.ndarray, weights: np.ndarray, starts: np.ndarray, labels: np.ndarray, sums: np.ndarray
) -> None:
    """Give each item to the group that fits it best, and keep the groups' `sums` up to date."""
    rows, items = cloud.shape
    copy, nearest = padded(rows, items), padded(1, items)
    for row in range(rows):
        for item in range(items):
            copy[row, item] = cloud[row, item]
    points, best = in_lanes(copy), in_lanes(nearest)
    for at in range(len(starts)):
        for n in range(points.shape[1]):
            top, winner = -1e300, 0.0
            for group in range(weights.shape[1]):
                fit = 0.0
                for row in range(rows):
                    fit += weights[at, group, row] * points[row, n]
                top, winner = max(top, fit), if_above(fit, top, float(group), winner)
            best[0, n] = winner
        own, totals = labels[starts[at]], sums[starts[at]]
        for item in range(items):
            old, new = own[item], int(nearest[0, item])
            if old != new:
                own[item] = new
                for row in range(rows):
                    totals[new, row] += cloud[row, item]
                for row in range(rows if old >= 0 else 0):
                    totals[old, row] -= cloud[row, item]
