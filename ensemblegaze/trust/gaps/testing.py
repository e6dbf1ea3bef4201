"""Are there gaps between items, beyond what the same search finds in a continuum?"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ...errors import GazeError, check_count
from ...results import by_size
from .bimodality import best_split
from .null_tables import SIZES, null_for, p_value
from .partitions import NO_VALLEYS, partition
from .search import Search, whiten, widths

LEVEL = 0.05  # the usual one
BELL_LEVEL = 0.1  # lenient, because all that follows from it is "unclear"
# The p up to which a group is split further, or two parts stay apart. Several such tests are made.
WITHIN_LEVEL = 0.02
# Instead, for parts that are no wider than another: their valley was significant.
PARTS_LEVEL = 0.25
WIDER = 1.3  # times another part's SD. Equal groups of 15 or more seldom differ so much
LEAST_ITEMS = SIZES[0]  # two groups of four
MOST_ITEMS = SIZES[-1]  # a larger cloud is tested on a random sample of this size
MOST_DIRECTIONS = 7  # as many as the default recipe has measures
ITEMS_PER_DIRECTION = 5  # with fewer, some direction splits any cloud
MOST_BENDS = 2  # a curve's first two harmonics are all that a sample can show
OUTERMOST = 0.05  # the share of the items that can be outliers
ISOLATED = 4  # times the usual distance to the third neighbour. A bell has hardly any such item


@dataclass(frozen=True)
class Gaps:
    """The separate groups that `find_gaps` found, if any.

    Attributes
    ----------
    p, bell_p
        `p` tests against a continuum that may be flat, and `bell_p` against one bell. Neither goes
        below 0.005.
    k, labels
        The separate groups, largest first: one, unless `p` is within the level.
    directions
        How many leading directions the best split was found in.
    distance
        Between the two halves of the best split in two, in SDs within them.
    """

    p: float
    bell_p: float
    k: int
    labels: np.ndarray
    directions: int = 0
    distance: float = 0


def find_gaps(
    scores: np.ndarray, seed: int = 0, level: float = LEVEL, bends: np.ndarray | None = None
) -> Gaps:
    """Test a cloud for separate groups, and count them.

    Parameters
    ----------
    scores
        Items × directions, the most reliable first. Their units do not matter.
    seed
        The seed of the search for three groups or more.
    level
        The p up to which groups are accepted.
    bends
        Further directions, in which the cloud is known only to curve.

    Examples
    --------
    >>> cloud = np.random.default_rng(0).normal(size=(40, 2))
    >>> find_gaps(cloud).k, find_gaps(cloud + np.arange(40)[:, None] % 2 * [9, 0]).k
    (1, 2)
    """
    scores, rng = _usable(scores), np.random.default_rng(seed)
    if len(scores) < LEAST_ITEMS or not scores.size:
        return Gaps(1.0, 1.0, 1, np.zeros(len(scores), int))
    tested = np.flatnonzero(~outliers(scores))
    tested = rng.permutation(tested)[:MOST_ITEMS] if len(tested) > MOST_ITEMS else tested
    bends = np.empty((len(scores), 0)) if bends is None else np.asarray(bends)[:, :MOST_BENDS]
    found = _test(scores[tested], bends[tested], rng)
    labels = np.zeros(len(scores), int)
    if found.p <= level:
        groups = _counted(scores[tested], bends[tested], found.labels, rng)
        labels = by_size(_extend(scores[:, : found.directions], tested, groups))
    k = int(labels.max() + 1)
    return Gaps(found.p, found.bell_p, k, labels, found.directions, found.distance)


def split_into(scores: np.ndarray, k: int, seed: int = 0) -> np.ndarray:
    """Each item's group when there are known to be `k`, as in half of a study."""
    scores = _usable(scores)
    tested = np.flatnonzero(~outliers(scores))
    white, rng = whiten(scores[tested]), np.random.default_rng(seed)
    if k == 2:
        splits = [best_split(white[None], width) for width in widths(len(white))]
        return _extend(scores, tested, max(splits, key=lambda split: split.bell[0]).upper[0] * 1)
    for valley in (None, 1.0, 0.0):  # half of a study has shallower valleys
        _, gain, labels = partition(white, k, rng, valley)
        if gain > NO_VALLEYS:
            break
    return _extend(scores, tested, labels)


def outliers(scores: np.ndarray) -> np.ndarray:
    """The isolated items among the outermost. One of those would hide the gaps among the rest.

    Isolated items nearer the middle stay, because they may be what fills a valley.
    """
    cloud = _usable(scores)
    apart = KDTree(cloud).query(cloud, [min(4, len(cloud))])[0][:, 0]  # to the third neighbour
    reach = np.linalg.norm(cloud - np.median(cloud, axis=0), axis=1)
    return (apart > ISOLATED * np.median(apart)) & (reach > np.quantile(reach, 1 - OUTERMOST))


def detectable_separation(
    items: int, directions: int, reliability: float = 1, level: float = LEVEL
) -> float:
    """The distance, in within-group SDs, at which two equal groups are found 4 times in 5.

    Parameters
    ----------
    items, directions
        How many items the cloud has, and in how many directions.
    reliability
        The share of a direction's variance that is not measurement noise, which blurs a gap.
    level
        The p up to which groups are accepted.
    """
    check_count("items", items)
    check_count("directions", directions)
    if items < LEAST_ITEMS or reliability <= 0:
        return np.inf
    seen = null_for(items, _searched(items, directions)).detectable(level)
    return float(seen / np.sqrt(min(reliability, 1)))


def _searched(items: int, directions: int) -> int:
    return min(directions, MOST_DIRECTIONS, max(1, items // ITEMS_PER_DIRECTION))


def _usable(scores: np.ndarray) -> np.ndarray:
    """The leading directions that vary, as many as can be searched, each with an SD of 1."""
    scores = np.asarray(scores, float)
    if scores.ndim != 2 or not np.isfinite(scores).all():
        raise GazeError("The test for gaps needs a table of items × directions, all numbers.")
    if len(scores):
        scores = scores[:, np.ptp(scores, axis=0) > 1e-9 * np.abs(scores).max(axis=0)]
        scores = scores / scores.std(axis=0)
    return scores[:, : _searched(*scores.shape)]


def _test(
    cloud: np.ndarray, bends: np.ndarray, rng: np.random.Generator, more: bool = True
) -> Gaps:
    """The most surprising partition of a cloud, whether or not it is significant."""
    cloud = _usable(cloud)
    if len(cloud) < LEAST_ITEMS - 1 or not cloud.size:  # one may have been an outlier
        return Gaps(1.0, 1.0, 1, np.zeros(len(cloud), int))
    bends = bends[:, : len(cloud) // ITEMS_PER_DIRECTION]
    search = Search.of(np.c_[cloud, bends][None], rng, more, bends.shape[1])
    null = null_for(*cloud.shape)
    [strict], [bell] = null.strict(search), null.bell(search)
    width, extra = np.unravel_index(strict.argmax(), strict.shape)
    labels = search.labels[0, width, extra - 1] if extra else search.splits[width].upper[0]
    return Gaps(
        p_value(strict.max(), null.strict_cuts),
        p_value(bell.max(), null.bell_cuts),
        int(2 + extra),
        labels.astype(int),
        widths(cloud.shape[1])[width],
        float(search.splits[bell.argmax()].distance[0]),
    )


def _counted(
    cloud: np.ndarray, bends: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Join the parts that have no gap between them, and split those that have one inside.

    The search takes all groups as equally wide, so it may cut a wide one in two.
    """
    joined = np.eye(labels.max() + 1, dtype=bool)
    spreads = np.array([cloud[labels == n].std(axis=0).mean() for n in range(len(joined))])
    for a, b in combinations(range(len(joined)), 2) if len(joined) > 2 else ():
        both = (labels == a) | (labels == b)
        wider = np.mean(spreads[[a, b]]) > WIDER * np.delete(spreads, [a, b]).min()
        level = WITHIN_LEVEL if wider and both.sum() >= 2 * LEAST_ITEMS else PARTS_LEVEL
        joined[a, b] = _test(cloud[both], bends[both, :0], rng, more=False).bell_p > level
    count, merged = connected_components(joined, directed=False)
    labels = merged[labels] if count > 1 else labels.copy()
    for group in np.unique(labels):
        members = np.flatnonzero(labels == group)
        if LEAST_ITEMS <= len(members) < len(cloud):
            inside = find_gaps(
                cloud[members], int(rng.integers(2**31)), WITHIN_LEVEL, bends[members]
            ).labels
            labels[members] = np.where(inside > 0, labels.max() + inside, group)
    return labels


def _extend(cloud: np.ndarray, tested: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """An item that was not tested joins its nearest neighbour."""
    extended = labels[KDTree(cloud[tested]).query(cloud)[1]]
    extended[tested] = labels
    return extended
