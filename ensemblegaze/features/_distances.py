"""Kernels of the scanpath distances.

One scanpath meets all later ones on its stimulus at once, a fixation at a time, so that the costs
come from one long vectorised loop. ``state`` has an entry for each later fixation, and ``result``
one for each later scanpath. Offsets are unsigned, which spares numba's check for negative indices.
"""

import numpy as np

from ..parallel import kernel

EUCLIDEAN, FRECHET, HAUSDORFF, DTW, SBTDED = range(5)
FINITE = {"nnan", "nsz"}  # lets min and max be single instructions, and changes no result
ONE, TWO = np.uint64(1), np.uint64(2)
Array = np.ndarray
inlined = kernel(inline="always", fastmath=FINITE)


@inlined
def edits(cell: Array, i: int, j: int) -> float:
    """The edit distance of two windows of three cells. Swapping neighbours is one edit."""
    p, q, r = cell[i], cell[i + ONE], cell[i + TWO]
    s, t, u = cell[j], cell[j + ONE], cell[j + TWO]
    swap = ((p != q) & (p == t) & (q == s)) | ((q != r) & (q == u) & (r == t))
    shift = ((q == s) & (r == t)) | ((p == t) & (q == u))  # a deletion and an insertion
    return min((p != s) + (q != t) + (r != u) - swap, 3 - shift)


@inlined
def warp(cost: Array, state: Array, start: int, stop: int, first: bool, summed: bool) -> float:
    """One more row of the best monotone pairing: by its sum (DTW) or its longest link (Fréchet)."""
    left, diagonal = np.inf, 0.0 if first else np.inf
    for j in range(start, stop):
        above = state[j]
        before = min(left, min(above, diagonal))
        left = before + cost[j] if summed else max(before, cost[j])
        state[j], diagonal = left, above
    return left


@inlined
def least(cost: Array, start: int, stop: int) -> float:
    """Compares bit patterns, which sort as the costs do, because an integer minimum vectorises."""
    bits = np.float64(np.inf).view(np.int64)
    for j in range(start, stop):
        bits = min(bits, np.float64(cost[j]).view(np.int64))
    return np.int64(bits).view(np.float64)


@kernel(fastmath=FINITE)
def to_later(
    metric: int, x: Array, y: Array, starts: Array, p: int, end: int, scratch: Array, result: Array
) -> None:
    """Set ``result[p + 1 : end]`` to the distances from scanpath `p`."""
    cost, state = scratch[0], scratch[1]
    trim = TWO if metric == SBTDED else np.uint64(0)  # the last two fixations start no window
    later, first, stop = p + ONE, starts[p], starts[p + ONE] - trim
    others = range(starts[later], starts[end] - trim)
    result[later:end] = 0
    if metric == EUCLIDEAN:
        for q in range(later, end):
            for k in range(min(stop - first, starts[q + ONE] - starts[q])):
                i, j = first + k, starts[q] + k
                result[q] += (x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2
            result[q] = np.sqrt(result[q])
        return
    for j in others:
        state[j] = np.inf
    for i in range(first, stop):
        if metric == SBTDED:
            for j in others:
                cost[j] = edits(x, i, j) / 3
        else:  # minima and maxima can take their root at the end
            for j in others:
                squared = (x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2
                cost[j] = np.sqrt(squared) if metric == DTW else squared
        if metric in (HAUSDORFF, SBTDED):
            for j in others:
                state[j] = min(state[j], cost[j])
        for q in range(later, end):
            b, c = starts[q], starts[q + ONE] - trim
            if metric == DTW:
                result[q] = warp(cost, state, b, c, i == first, True)
            elif metric == FRECHET:
                result[q] = warp(cost, state, b, c, i == first, False)
            elif metric == HAUSDORFF:
                result[q] = max(result[q], least(cost, b, c))
            else:
                result[q] += least(cost, b, c) / (stop - first) / 2
    for q in range(later, end):  # the way back
        b, c = starts[q], starts[q + ONE] - trim
        if metric == HAUSDORFF:
            for j in range(b, c):
                result[q] = max(result[q], state[j])
        elif metric == SBTDED:
            for j in range(b, c):
                result[q] += state[j] / (c - b) / 2
        if metric in (FRECHET, HAUSDORFF):
            result[q] = np.sqrt(result[q])


@kernel
def add_distances(
    metric: int,
    x: Array,
    y: Array,
    starts: Array,
    paths: Array,
    share: Array,
    block: int,
    blocks: int,
    sums: Array,
) -> None:
    """Add up the distances from every `blocks`-th viewer to the later ones, and their weights.

    Scanpaths are sorted by stimulus, then viewer. `paths` gives each one's viewer, its layer of
    `sums` (2 × layer × viewer × viewer) and where its stimulus ends. For SBTDED, `x` is the cell.
    """
    scratch, result = np.empty((2, len(x))), np.empty(len(paths))
    for p in range(len(paths)):
        viewer, layer, end = paths[p]
        if viewer % blocks == block:
            to_later(metric, x, y, starts, np.uint64(p), np.uint64(end), scratch, result)
            total, weight = sums[0, layer, viewer // blocks], sums[1, layer, viewer // blocks]
            for q in range(p + 1, end):
                total[paths[q, 0]] += share[p] * share[q] * result[q]
                weight[paths[q, 0]] += share[p] * share[q]
