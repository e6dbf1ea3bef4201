"""The direction in which a cloud looks most like two groups, and how well other shapes explain it.

Every function takes many clouds at once, so that the null tables are quick to make. A *gain* is a
log-likelihood over that of one Gaussian, on the projection z, which has mean 0 and variance 1.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import gamma

import numpy as np
from scipy.special import chdtri, expit, ndtr

GAUSSIAN = -np.log(2 * np.pi * np.e) / 2  # the log-likelihood of each item under it
STARTS = 5  # of EM, because the flattest projection of a small cloud may be an accident
APART = np.cos(np.radians(30))  # starts nearer than this end in the same place
STEPS = 10  # of EM. More change nothing where there are groups, and only fit noise elsewhere
LEAST_GROUP = 3.5  # items; fewer are outliers, not a type
LOPSIDED = 0.2  # a smaller group's own distance from the middle would pass for a bend
MOST_BEND = 0.2  # for each item: what an arc gains. Groups on a curve gain more, and keep the rest
SHIFTS = np.array([0.03, 0.1, 0.3, 1, 3])  # SDs from the lowest item to a log-normal's origin
# A flat stretch, with these shares piled up at its floor and its ceiling, and blurred this much.
PILES, BLURS = (0, 0.15, 0.3), (0.03, 0.08)


@dataclass(frozen=True)
class Split:
    """The best split of each cloud."""

    mixture: np.ndarray  # the gain of two Gaussians
    tailed: np.ndarray  # the best gain of a heavy or a skewed tail, or 0
    flat: np.ndarray  # the same, of a flat shape
    piled: np.ndarray  # the same, of a flat shape with a floor or a ceiling
    bend: np.ndarray  # what a curve through the other directions explains
    distance: np.ndarray  # between the two, in SDs within them
    upper: np.ndarray  # clouds × items: whether each is in the second group

    @property
    def bell(self) -> np.ndarray:
        """Evidence that the cloud is not one bell, whether skewed, heavy-tailed or bent."""
        return self.mixture - self.tailed - self.bend

    @property
    def strict(self) -> np.ndarray:
        """Evidence that it is no flat continuum either.

        The weights gave the most power for the false alarms in ``benchmarks/study_verdict.py``.
        A flat shape counts half, because it fits close groups well too. A filled valley counts
        only as it comes to fit as well as an empty one.
        """
        filled = (self.piled - self.mixture + 1.5).clip(0)
        return self.bell - self.bend / 2 - self.flat / 2 - 3 * filled


def best_split(every: np.ndarray, width: int) -> Split:
    """Search the first `width` directions for two Gaussians of equal variance.

    `every` is clouds × directions × items, whitened.
    """
    white = every[:, :width]
    items, clouds = white.shape[2], np.arange(len(white))
    z = _starts(white)
    # Two points with the projection's skew have their midpoint at half of it.
    upper = (z > (z * z * z).mean(axis=2, keepdims=True) / 2).astype(float)
    for _ in range(STEPS):
        share = upper.mean(axis=2, keepdims=True).clip(1 / items, 1 - 1 / items)
        direction = upper @ white.mT / (items * share * (1 - share))
        distance = np.linalg.norm(direction, axis=2, keepdims=True).clip(1e-9)
        z = direction / distance @ white
        variance = (1 - share * (1 - share) * distance**2).clip(1e-6)
        middle = distance * (0.5 - share)
        odds = np.log(share / (1 - share)) + distance / variance * (z - middle)
        upper = expit(odds)
    lower = np.log(1 - share) - ((z + share * distance) ** 2 / variance + np.log(variance) - 1) / 2
    gains = (lower + np.logaddexp(0, odds)).sum(axis=2)
    smaller = np.minimum(share, 1 - share)[..., 0]
    gains = np.where(smaller * items >= min(LEAST_GROUP, items / 3), gains, 0)
    best = clouds, gains.argmax(axis=1)
    z, bend = z[best], _bend(every, z[best], middle[best]) * (smaller[best] > LOPSIDED)
    apart = (distance / np.sqrt(variance))[best][:, 0]
    return Split(gains[best], _tailed(z), _flat(z), _piled(z), bend, apart, upper[best] > 0.5)


@lru_cache
def _directions(width: int) -> np.ndarray:
    """Fixed, random and of length 1: enough that one lies near any direction."""
    count = min(4**width, 2048)
    directions = np.random.default_rng(width).normal(size=(count, width)).astype(np.float32)
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def _starts(white: np.ndarray) -> np.ndarray:
    """Clouds × starts × items: the projections whose kurtosis is lowest for their skew."""
    if white.shape[1] == 1:
        return white
    directions = _directions(white.shape[1])
    flatness = np.empty((len(white), len(directions)))
    for cloud, points in enumerate(white.astype(np.float32)):  # one at a time fits in the cache
        z = directions @ points
        squares = z * z
        flatness[cloud] = np.vecdot(squares, squares) - np.vecdot(squares, z) ** 2 / z.shape[1]
    chosen = []
    for _ in range(STARTS):
        chosen.append(directions[flatness.argmin(axis=1)])
        flatness[np.abs(chosen[-1] @ directions.T) > APART] = np.inf
    return np.stack(chosen, axis=1) @ white


def _tailed(z: np.ndarray) -> np.ndarray:
    """The Laplace distribution, and log-normals with the tail on the side of the skew."""
    deviation = np.abs(z - np.median(z, axis=1, keepdims=True)).mean(axis=1)
    laplace = -np.log(2 * deviation) - 1 - GAUSSIAN
    right = z * np.where((z**3).sum(axis=1, keepdims=True) < 0, -1, 1)
    logs = np.log((right - right.min(axis=1, keepdims=True))[..., None] + SHIFTS)
    skewed = (-np.log(logs.std(axis=1)) - logs.mean(axis=1)).max(axis=1)
    return z.shape[1] * np.maximum(laplace, skewed).clip(0)


def _flat(z: np.ndarray) -> np.ndarray:
    """The uniform distribution, and exp(−z⁴), which is flat with soft edges."""
    items = z.shape[1]
    uniform = -np.log(np.ptp(z, axis=1) * (items + 1) / (items - 1))
    soft = -np.log(2 * gamma(1.25) * (4 * (z**4).mean(axis=1)) ** 0.25) - 0.25
    return items * (np.maximum(uniform, soft) - GAUSSIAN).clip(0)


def _piled(z: np.ndarray) -> np.ndarray:
    """A trait that runs into a floor and a ceiling has two peaks, but the way between is filled."""
    floor, ceiling, blur = np.array(list(product(PILES, PILES, BLURS))).T
    between = 1 - floor - ceiling
    mean = ceiling + between / 2
    spread = np.sqrt(ceiling + between / 3 - mean**2 + blur**2)
    from_floor = (mean + spread * z[..., None]) / blur
    from_ceiling = from_floor - 1 / blur
    peaks = floor * np.exp(-(from_floor**2) / 2) + ceiling * np.exp(-(from_ceiling**2) / 2)
    density = peaks / (blur * np.sqrt(2 * np.pi)) + between * (
        ndtr(from_floor) - ndtr(from_ceiling)
    )
    return (np.log(density * spread + 1e-3) - GAUSSIAN).sum(axis=1).max(axis=1).clip(0)


def _bend(white: np.ndarray, z: np.ndarray, middle: np.ndarray) -> np.ndarray:
    """An arc, seen end on, has two peaks. Then the other directions tell how far out an item is."""
    width, items = white.shape[1:]
    if width == 1:
        return np.zeros(len(z))
    beside = white - np.vecdot(white, z[:, None])[..., None] / items * z[:, None]
    # Half a circle shows in their signs, and more of one in their distance from the middle.
    terms = np.concatenate([white, (beside[:, :2] ** 2).sum(axis=1, keepdims=True)], axis=1)
    basis = np.linalg.qr((terms - terms.mean(axis=2, keepdims=True)).mT)[0]
    out = np.abs(z - middle).clip(max=2)
    out = out - out.mean(axis=1, keepdims=True) - z * (out * z).mean(axis=1, keepdims=True)
    share = ((out[:, None] @ basis) ** 2).sum(axis=(1, 2)) / (out**2).sum(axis=1).clip(1e-12)
    count = terms.shape[1]
    by_chance = chdtri(count - 1, 0.01) / 2 * items / (items - count)
    gain = -items / 2 * np.log(1 - share.clip(max=0.999)) - by_chance
    return gain.clip(0, MOST_BEND * items)
