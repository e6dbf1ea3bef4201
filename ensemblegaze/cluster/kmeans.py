"""k-means++ from many starts at once. scikit-learn spends most of a small fit on overhead."""

import numpy as np

MOST_STEPS = 300  # as in scikit-learn
SETTLED = 1e-5  # of the total variance: centres that shift less have settled enough to compare
TIED = 1e-9  # of the sum of squares, so that rounding does not choose among equal starts
COMPILED_ITEMS = 200  # below this, a whole analysis takes less time than loading numba does


class Assignment:
    """For each of several starts, the group of every item.

    An item's *fit* to a group is linear: its position times the group's slopes, plus an offset.
    """

    def __init__(self, points: np.ndarray, starts: int, k: int) -> None:
        self.cloud = np.ascontiguousarray([*points.T, np.ones(len(points))])
        self.labels = np.full((starts, len(points)), -1)
        self._sums = np.zeros((starts, k, len(self.cloud)))

    def update(
        self, starts: np.ndarray, centres: np.ndarray, slopes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Give items to their nearest `centres`, in some `starts`. Returns new centres and sizes.

        For plain distances, the `slopes` are the centres. An empty group keeps its centre.
        """
        weights = self.weights(centres, slopes)
        if self.cloud.shape[1] >= COMPILED_ITEMS:
            from ._nearest import reassign

            reassign(self.cloud, weights, starts, self.labels, self._sums)
            sums = self._sums[starts]
        else:
            self.labels[starts] = labels = (self.cloud.T @ weights.mT).argmax(axis=2)
            sums = members(labels, centres.shape[1]) @ self.cloud.T
        sizes = sums[..., -1:]
        return np.where(sizes > 0, sums[..., :-1] / np.maximum(sizes, 1), centres), sizes[..., 0]

    @staticmethod
    def weights(centres: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """Times the cloud, these give starts × groups × items of fits."""
        return np.concatenate([slopes, -np.vecdot(centres, slopes)[..., None] / 2], axis=2)


def members(labels: np.ndarray, k: int) -> np.ndarray:
    """Starts × groups × items: 1 where the item is in the group."""
    return (labels[:, None] == np.arange(k)[:, None]).astype(float)


def kmeans(points: np.ndarray, k: int, starts: int, seed: int) -> np.ndarray:
    """The labels of the best start (Arthur and Vassilvitskii, 2007)."""
    points = points - points.mean(axis=0)
    centres = _seeds(points, np.random.default_rng(seed).random((starts, k)))
    inertia = _lloyd(points, centres, SETTLED * points.var(axis=0).sum())[1]
    best = (inertia <= inertia.min() + TIED * (points**2).sum()).argmax()
    return _lloyd(points, centres[[best]], 0)[0][0]


def _seeds(points: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Each next centre is an item, drawn in proportion to its squared distance from the others."""
    squares, nearest = (points**2).sum(axis=1), np.inf
    chosen = [(draws[:, 0] * len(points)).astype(int)]
    for draw in draws.T[1:]:
        apart = -2 * points[chosen[-1]] @ points.T + squares + squares[chosen[-1], None]
        nearest = np.minimum(nearest, apart)
        reach = nearest.cumsum(axis=1)
        chosen.append((reach > draw[:, None] * reach[:, -1:]).argmax(axis=1))
    return points[np.transpose(chosen)]


def _lloyd(
    points: np.ndarray, centres: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Move `centres` until their squared shift is within `tolerance`. Gives labels and inertia."""
    assignment, moving = Assignment(points, *centres.shape[:2]), np.arange(len(centres))
    sizes = np.empty(centres.shape[:2])
    for _ in range(MOST_STEPS):
        before = centres[moving]
        after, sizes[moving] = assignment.update(moving, before, before)
        centres[moving] = after
        moving = moving[((after - before) ** 2).sum(axis=(1, 2)) > tolerance]
        if not len(moving):
            break
    return assignment.labels, (points**2).sum() - np.vecdot(sizes, np.vecdot(centres, centres))
