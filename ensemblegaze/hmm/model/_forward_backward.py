"""The forward-backward pass, over all of a model's trials at once.

Trials are *packed*: every first fixation, then every second one, with the longest trials first.
Each time step is padded with zeros to whole lanes, so that eight trials are computed together.

A point is ``z = (1, x)``, so a state's log density is a quadratic form ``z' Q z``, and its
sufficient statistics are one matrix of moments, the sum of ``z z'``. Both are linear in the point's
*terms*, the lower triangle of ``z z'``. A *chain* has the start probabilities in row 0, and the
transitions below.
"""

import math

import numpy as np

from ...parallel import kernel
from ...parallel._lanes import WIDTH, in_lanes, padded, sum_of
from ._maths import FAST, floored_exp


@kernel
def term(i: int, j: int) -> int:
    """The row of the terms that holds ``z[i] * z[j]``, for j ≤ i."""
    return i * (i + 1) // 2 + j


@kernel
def pack(points: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The terms of the trials that begin at `starts`, and the lane where each time step begins."""
    trials, longest, size = len(starts) - 1, 0, points.shape[1] + 1
    for trial in range(trials):
        longest = max(longest, starts[trial + 1] - starts[trial])
    longer = np.zeros(longest + 1, np.int64)  # how many trials are longer than t
    for trial in range(trials):
        for t in range(starts[trial + 1] - starts[trial]):
            longer[t] += 1
    steps = np.zeros(longest + 1, np.uint64)  # unsigned, which spares a check at every index
    for t in range(longest):
        steps[t + 1] = np.int64(steps[t]) + (longer[t] + WIDTH - 1) // WIDTH
    terms = padded(term(size, 0), np.int64(steps[-1]) * WIDTH)
    for trial in range(trials):
        length = starts[trial + 1] - starts[trial]
        for t in range(length):
            n = np.int64(steps[t]) * WIDTH + longer[length]
            terms[0, n] = 1
            for i in range(1, size):
                for j in range(i + 1):
                    terms[term(i, j), n] = points[starts[trial] + t, i - 1] * terms[term(j, 0), n]
        longer[length] += 1
    return terms, steps


@kernel(fastmath=FAST)
def emit(terms: np.ndarray, forms: np.ndarray, density: np.ndarray) -> float:
    """Fill `density` with each state's density over the largest. Return the log of what is lost."""
    states, size = forms.shape[:2]
    weights, lost = np.empty((states, len(terms))), padded(1, WIDTH)
    for k in range(states):
        for i in range(size):
            for j in range(i + 1):
                weights[k, term(i, j)] = forms[k, i, j] * (1 if i == j else 2)
    values, logs, tops = in_lanes(terms), in_lanes(density), in_lanes(lost)
    for n in range(values.shape[1]):
        top = -1e300
        for k in range(states):
            log = 0.0
            for row in range(len(values)):
                log += weights[k, row] * values[row, n]
            logs[k, n], top = log, max(top, log)
        for k in range(states):
            logs[k, n] -= top
        tops[0, 0] += top
    for k in range(states):
        for n in range(density.shape[1]):
            density[k, n] = floored_exp(density[k, n])
    return sum_of(lost, 0, 0)


@kernel(fastmath=FAST)
def smooth(
    chain: np.ndarray,
    terms: np.ndarray,
    steps: np.ndarray,
    density: np.ndarray,
    work: np.ndarray,
    counts: np.ndarray,
) -> float:
    """Turn `density` into state probabilities, and fill the chain's expected `counts`.

    Returns the log-likelihood. `work` has one row more than `density`.
    """
    states, tallies = len(density), padded(len(chain), len(density) * WIDTH)
    share, ratio, moves = in_lanes(density), in_lanes(work), in_lanes(tallies)
    real = in_lanes(terms)[0]  # 1 for a point, and 0 for padding
    for t in range(len(steps) - 1):
        back = steps[t] - steps[max(t - 1, 0)]
        for n in range(steps[t], steps[t + 1]):
            total = 1.0 - real[n]
            for j in range(states):
                ahead = 0.0 if t else chain[0, j]
                for i in range(states if t else 0):
                    ahead += chain[i + 1, j] * share[i, n - back]
                ratio[j, n] = share[j, n] * real[n]
                share[j, n] = ratio[j, n] * ahead
                total += share[j, n]
            ratio[states, n], scale = total, 1.0 / total
            for j in range(states):
                share[j, n] *= scale
                ratio[j, n] *= scale  # of the state's probability to its prediction
    for t in range(len(steps) - 2, 0, -1):
        back = steps[t] - steps[t - 1]
        for n in range(steps[t], steps[t + 1]):
            for i in range(states):
                before, future = share[i, n - back], 1.0 - real[n]
                for j in range(states):
                    future += chain[i + 1, j] * ratio[j, n]
                    moves[i + 1, j] += before * ratio[j, n]
                share[i, n - back] = before * future
                ratio[i, n - back] *= future
    for j in range(states):
        for n in range(steps[1]):
            moves[0, j] += ratio[j, n]
        for i in range(states + 1):
            counts[i, j] = chain[i, j] * sum_of(tallies, i, j)
    return _log_product(work[states])


@kernel(fastmath=FAST)
def gather(terms: np.ndarray, share: np.ndarray, moments: np.ndarray) -> None:
    """Fill each state's `moments` from its share of every point."""
    tallies = padded(len(share), len(terms) * WIDTH)
    values, weights, sums = in_lanes(terms), in_lanes(share), in_lanes(tallies)
    for n in range(values.shape[1]):
        for k in range(len(share)):
            weight = weights[k, n]
            for row in range(len(values)):
                sums[k, row] += weight * values[row, n]
    for k in range(len(share)):
        for i in range(moments.shape[1]):
            for j in range(i + 1):
                moments[k, i, j] = moments[k, j, i] = sum_of(tallies, k, term(i, j))


@kernel
def _log_product(values: np.ndarray) -> float:
    """Of an even number of values above 1e-140, with few logarithms."""
    log, product = 0.0, 1.0
    for pair in range(len(values) // 2):
        product *= values[2 * pair] * values[2 * pair + 1]
        if product < 1e-25:
            log, product = log + math.log(product), 1.0
    return log + math.log(product)
