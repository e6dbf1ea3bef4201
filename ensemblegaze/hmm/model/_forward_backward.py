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

FACTORS = 64  # of a usual size, whose product is still a finite number
BLOCK = 32  # lanes, whose terms and shares stay in the fastest cache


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
def emit(terms: np.ndarray, forms: np.ndarray, work: np.ndarray) -> float:
    """Fill `work` with each state's density over the largest. Return the log of what is lost.

    `work` has a spare last row.
    """
    states, size = forms.shape[:2]
    weights = np.empty((states, len(terms)))
    for k in range(states):
        for i in range(size):
            for j in range(i + 1):
                weights[k, term(i, j)] = forms[k, i, j] * (1 if i == j else 2)
    values, logs = in_lanes(terms), in_lanes(work)
    for n in range(values.shape[1]):
        top = -1e300
        for k in range(states):
            log = weights[k, 0] * values[0, n]
            for row in range(1, len(values)):
                log += weights[k, row] * values[row, n]
            logs[k, n], top = log, max(top, log)
        logs[states, n] = top
    tops, lost = work[states], 0.0
    for k in range(states):
        for n in range(len(tops)):
            work[k, n] = floored_exp(work[k, n] - tops[n])
    for n in range(len(tops)):
        lost += tops[n]
    return lost


@kernel(fastmath=FAST)
def smooth(
    chain: np.ndarray,
    terms: np.ndarray,
    steps: np.ndarray,
    work: np.ndarray,
    shares: np.ndarray,
    counts: np.ndarray,
) -> float:
    """From the densities in `work`, fill the states' `shares` and the chain's expected `counts`.

    Returns the log-likelihood.
    """
    states, last, tallies = len(shares), len(steps) - 1, padded(len(chain), len(shares) * WIDTH)
    share, evidence, moves = in_lanes(shares), in_lanes(work), in_lanes(tallies)
    real, scale = in_lanes(terms)[0], evidence[states]  # real is 1 for a point, and 0 for padding
    for t in range(last):
        back = steps[t] - steps[max(t - 1, 0)]
        for n in range(steps[t], steps[t + 1]):
            total, factor = 1.0 - real[n], real[n] * scale[n - back] if t else real[n]
            for j in range(states):
                ahead = 0.0 if t else chain[0, j]
                for i in range(states if t else 0):
                    ahead += chain[i + 1, j] * share[i, n - back]
                share[j, n] = ahead * factor * evidence[j, n]
                total += share[j, n]
            scale[n] = 1.0 / total
    # Backwards, a point's evidence for each state takes in that of the trial's later points.
    for t in range(last - 1, -1, -1):
        for n in range(steps[t], steps[t + 1]):
            after = n + steps[t + 1] - steps[t]
            goes_on, factor = after < steps[min(t + 2, last)], real[n] * scale[n]
            for i in range(states):
                past, future = share[i, n] * factor, 1.0 - real[after] if goes_on else 1.0
                for j in range(states if goes_on else 0):
                    future += chain[i + 1, j] * evidence[j, after]
                    moves[i + 1, j] += past * evidence[j, after]
                share[i, n] = past * future
                evidence[i, n] *= factor * future
    for j in range(states):
        for n in range(steps[1]):
            moves[0, j] += evidence[j, n]
        for i in range(states + 1):
            counts[i, j] = chain[i, j] * sum_of(tallies, i, j)
    return -_log_product(work[states])


@kernel(fastmath=FAST)
def gather(terms: np.ndarray, shares: np.ndarray, moments: np.ndarray) -> None:
    """Fill each state's `moments` from its share of every point."""
    tallies = padded(len(shares), len(terms) * WIDTH)
    values, share, sums = in_lanes(terms), in_lanes(shares), in_lanes(tallies)
    for first in range(0, values.shape[1], BLOCK):
        for k in range(len(share)):
            for row in range(len(values)):
                total = 0.0
                for n in range(np.uint64(first), np.uint64(min(first + BLOCK, values.shape[1]))):
                    total += share[k, n] * values[row, n]
                sums[k, row] += total
    for k in range(len(share)):
        for i in range(moments.shape[1]):
            for j in range(i + 1):
                moments[k, i, j] = moments[k, j, i] = sum_of(tallies, k, term(i, j))


@kernel(fastmath=FAST)
def _log_product(values: np.ndarray) -> float:
    """Of values from 1 up. It takes one logarithm for each block, unless its product overflows."""
    log = 0.0
    for first in range(0, len(values), FACTORS):
        block, product = values[first : first + FACTORS], 1.0
        for n in range(len(block)):
            product *= block[n]
        if product < np.inf:
            log += math.log(product)
        else:
            for n in range(len(block)):
                log += math.log(block[n])
    return log
