"""Are there gaps between items, beyond what a search finds in a continuum?

The search tries several numbers of groups in several numbers of directions. Its best result is
compared with that of the same search in flat clouds, the continuum that looks most like groups.
A long tail can look like a group too, so every two groups also need a valley between them.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from scipy.spatial import KDTree

from ..parallel import spread

LEVEL = 0.05
LEAST_ITEMS = 8
NULL_CLOUDS = 199
MOST_GROUPS = 6
MOST_DIRECTIONS = 10
ITEMS_PER_DIRECTION = 5  # with fewer, some direction splits any cloud
MOST_ITEMS = 1000  # a larger cloud is tested on a random sample of this size
OUTERMOST = 0.05  # the share of the items that can be outliers
POWER = 0.8
TRIES = 25  # simulated samples at each separation


@dataclass(frozen=True)
class Gaps:
    p: float
    k: int  # 1 unless p is at most LEVEL
    directions: int  # the leading scores in which the groups were found


def find_gaps(scores: np.ndarray, seed: int = 0) -> Gaps:
    """Test a cloud of items × directions, most reliable first, for separate groups."""
    if len(scores) < LEAST_ITEMS or not scores.size:
        return Gaps(1.0, 1, 0)
    rng = np.random.default_rng(seed)
    items, directions = _searched(scores.shape)
    cloud = rng.permutation(scores[~outliers(scores), :directions])[:MOST_ITEMS]
    plans = _plans(items, directions)
    gains = _search(cloud, plans, rng)[1]
    if gains.max() < -1:  # no partition has valleys
        return Gaps(1.0, 1, directions)
    typical, scatter, extremes = _null(items, directions)
    surprise = (gains - typical) / scatter
    p = (1 + (extremes >= surprise.max()).sum()) / (1 + NULL_CLOUDS)
    if p > LEVEL:
        return Gaps(p, 1, directions)
    convincing = surprise >= min(surprise.max(), np.quantile(extremes, 1 - LEVEL))
    # The search can always chip off one more group, so more groups must do clearly better.
    excess = np.where(convincing, gains - typical, -np.inf)
    rivals = np.flatnonzero(excess >= (excess - 2 * scatter).max())
    directions, k = plans[min(rivals, key=lambda plan: (plans[plan][1], -excess[plan]))]
    return Gaps(p, k, directions)


def outliers(scores: np.ndarray) -> np.ndarray:
    """The isolated items among the outermost. One of those would hide the gaps among the rest.

    Isolated items nearer the middle stay, because they may be what fills a valley.
    """
    cloud = scores[:, : _searched(scores.shape)[1]]
    apart = KDTree(cloud).query(cloud, [min(4, len(cloud))])[0][:, 0]  # to the third neighbour
    reach = np.linalg.norm(cloud - np.median(cloud, axis=0), axis=1)
    return (apart > 4 * np.median(apart)) & (reach > np.quantile(reach, 1 - OUTERMOST))


def split_at_gaps(scores: np.ndarray, gaps: Gaps, seed: int = 0) -> np.ndarray:
    """Each item's group, for the number of groups and directions that `find_gaps` found."""
    cloud, aside = scores[:, : gaps.directions], outliers(scores)
    white = _whiten(cloud[~aside])
    for valley in (_least_valley(*white.shape), 1.0, 0.0):  # half of a study has shallower valleys
        _, gain, labels = _partition(white, gaps.k, np.random.default_rng(seed), valley, effort=5)
        if gain > -1:
            break
    return labels[KDTree(cloud[~aside]).query(cloud)[1]]  # an outlier joins its nearest neighbour


def detectable_separation(items: int, directions: int) -> float:
    """The distance, in within-group SDs, at which two equal groups are found 4 times in 5."""
    return _detectable(*_searched((items, directions)))


@lru_cache
def _detectable(items: int, directions: int) -> float:
    def found(separation: float, number: int) -> bool:
        rng = np.random.default_rng([items, directions, number])
        cloud = rng.normal(size=(items, directions))
        cloud[::2, 0] += separation
        rotation = np.linalg.qr(rng.normal(size=(directions, directions)))[0]
        return find_gaps(cloud / cloud.std(axis=0) @ rotation, number).k > 1

    def enough(separation: float) -> bool:
        return sum(found(separation, number) for number in range(TRIES)) >= POWER * TRIES

    grid = [3.5, 4, 4.5, 5, 5.5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 30]
    return [*grid, np.inf][bisect_left(grid, True, key=enough)]


def _searched(shape: tuple[int, ...]) -> tuple[int, int]:
    items = min(shape[0], MOST_ITEMS)
    return items, min(shape[1], MOST_DIRECTIONS, max(1, items // ITEMS_PER_DIRECTION))


def _plans(items: int, directions: int) -> list[tuple[int, int]]:
    most = int(np.clip(items // 5, 2, MOST_GROUPS))
    widths = sorted({1, min(2, directions), min(4, directions), directions})
    return [(width, k) for width in widths for k in range(2, most + 1)]


def _search(
    cloud: np.ndarray, plans: list[tuple[int, int]], rng: np.random.Generator
) -> np.ndarray:
    """For each plan, the best gain of any partition, and of one with valleys."""
    white = _whiten(cloud)
    return np.transpose(
        [_partition(white[:d], k, rng, _least_valley(d, len(cloud)))[:2] for d, k in plans]
    )


def _whiten(cloud: np.ndarray) -> np.ndarray:
    """Directions × items with unit covariance, each row made from the columns up to its own."""
    q, r = np.linalg.qr(cloud - cloud.mean(axis=0))
    return np.ascontiguousarray((q * np.where(r.diagonal() < 0, -1, 1)).T * np.sqrt(len(cloud)))


def _least_valley(directions: int, items: int) -> float:
    """A z-score. A search through more directions with fewer items finds deeper valleys by luck."""
    return 2.1 + 3.5 * (directions - 1) / items


def _partition(
    white: np.ndarray, k: int, rng: np.random.Generator, valley: float, effort: int = 1
) -> tuple[float, float, np.ndarray]:
    from ._gaps import best_partition

    directions, items = white.shape
    # Local optima multiply with directions, and smooth out with items.
    count = effort * int(np.clip(150 * directions**2 / (items * (k - 1)), 4, 200))
    seeds = white.T[rng.integers(items, size=(count, k))]
    slices = np.linspace(-1, 1, k)[:, None] * np.eye(directions)[:, None, :]
    return best_partition(white, np.concatenate([slices, seeds]), valley)


@lru_cache
def _null(items: int, directions: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each plan's mean and SD of gain in flat clouds, and each cloud's most extreme result."""
    batches = np.array_split(np.arange(NULL_CLOUDS), 8)
    found = np.concatenate(spread(partial(_flat, items, directions), batches, "Flat clouds"))
    typical, scatter = found.mean(axis=0), found.std(axis=0)
    return typical, scatter, ((found - typical) / scatter).max(axis=1)


def _flat(items: int, directions: int, numbers: np.ndarray) -> list[np.ndarray]:
    generators = [np.random.default_rng([items, directions, number]) for number in numbers]
    # As few items as setting outliers aside can leave, so that one null serves either way.
    shape, plans = (int(items * (1 - OUTERMOST)), directions), _plans(items, directions)
    return [_search(rng.random(shape), plans, rng)[0] for rng in generators]
