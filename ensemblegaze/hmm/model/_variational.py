"""Variational Bayes for Gaussian HMMs (Beal 2003, chapter 3), laid out as in `_forward_backward`.

Points arrive whitened by the prior, whose mean is then 0 and whose scatter is the identity. What is
left of it is ``prior = (start, transition, beta, dof)``. A posterior is that prior plus `counts`
and `moments`.
"""

import math

import numpy as np

from ...parallel import kernel
from ...parallel._lanes import WIDTH, padded
from ._forward_backward import emit, gather, pack, smooth, term
from ._maths import LOG_TWO_PI, floored_exp, invert, log_gamma_and_digamma

Prior = tuple[float, float, float, float]
PATIENCE = 50  # a restart is given up when this many of its last gains would not catch the best


@kernel
def expect_chain(counts: np.ndarray, prior: Prior, chain: np.ndarray) -> float:
    """Fill `chain` with exp E[log p]. Return the Dirichlets' divergence from their priors."""
    states = counts.shape[1]
    divergence = 0.0
    for i in range(states + 1):
        weight, total = prior[1] if i else prior[0], 0.0
        for j in range(states):
            total += weight + counts[i, j]
        if i < 2:
            normaliser = math.lgamma(states * weight) - states * math.lgamma(weight)
        log_gamma, digamma_total = log_gamma_and_digamma(total)
        divergence += log_gamma - normaliser
        for j in range(states):
            log_gamma, digamma = log_gamma_and_digamma(weight + counts[i, j])
            divergence += counts[i, j] * (digamma - digamma_total) - log_gamma
            chain[i, j] = floored_exp(digamma - digamma_total)
    return divergence


@kernel
def expect_regions(moments: np.ndarray, dofs: np.ndarray, prior: Prior, forms: np.ndarray) -> float:
    """Fill `forms` with E[log density]. Return the regions' divergence from their priors."""
    states, size = moments.shape[:2]
    dimensions = size - 1
    divergence = 0.0
    for d in range(dimensions):
        divergence += states * log_gamma_and_digamma((prior[3] - d) / 2)[0]
    for k in range(states):
        form, dof, beta = forms[k], dofs[k], prior[2] + moments[k, 0, 0]
        for i in range(size):
            for j in range(size):
                form[i, j] = moments[k, i, j] + (i == j)
        form[0, 0] = beta
        log_scatter = invert(form, 1.0) - math.log(beta)
        digammas = 0.0
        for d in range(dimensions):
            log_gamma, digamma = log_gamma_and_digamma((dof - d) / 2)
            divergence -= log_gamma
            digammas += digamma
        form[0, 0] += (dimensions - dof) / (beta * dof)
        for i in range(size):
            for j in range(size):
                form[i, j] *= -dof / 2
                divergence += form[i, j] * moments[k, i, j]
        divergence += ((dof - prior[3]) * digammas + prior[3] * log_scatter) / 2
        divergence += dimensions * math.log(beta / prior[2]) / 2
        form[0, 0] += (digammas - log_scatter + dimensions * (math.log(2) - LOG_TWO_PI)) / 2
    return divergence


@kernel
def first_guess(
    terms: np.ndarray, steps: np.ndarray, size: int, draws: np.ndarray, share: np.ndarray
) -> None:
    """Give each point to the nearest of some random points, under a random stretch of the axes.

    Half of the guesses draw those as k-means++ does. Where viewers start is often a region of its
    own, so a quarter reserve a state for that.
    """
    states, places, count = len(share), np.empty(terms.shape[1], np.int64), 0
    for place in range(terms.shape[1]):
        places[count], count = place, count + (terms[0, place] > 0)
    reserved, apart = 1 if draws[0] < 0.25 and states > 1 else 0, draws[0] > 0.5
    nearest, least = np.zeros(count, np.int64), np.empty(count)
    least.fill(np.inf)
    for k in range(reserved, states):
        centre = int(draws[size + k] * count)
        if apart and k:
            centre, left = 0, draws[size + k] * least.sum()
            while centre < count - 1 and (left := left - least[centre]) > 0:
                centre += 1
        for n in range(count):
            distance = 0.0
            for d in range(1, size):
                offset = terms[term(d, 0), places[n]] - terms[term(d, 0), places[centre]]
                distance += ((0.25 + draws[d]) * offset) ** 2
            if distance < least[n] and places[n] >= np.int64(steps[1]) * WIDTH * reserved:
                nearest[n], least[n] = k, distance
    share.fill(0)
    for n in range(count):
        share[nearest[n], places[n]] = 1


@kernel
def fit(
    points: np.ndarray,
    starts: np.ndarray,
    units: np.ndarray,
    prior: Prior,
    draws: np.ndarray,
    tolerance: float,
    best_counts: np.ndarray,
    best_moments: np.ndarray,
    best_history: np.ndarray,
) -> None:
    """Fit a model to each run of trials that `units` marks, from each row of `draws`.

    Fills in each unit's best posterior, and the bound at each step up to it, followed by NaN.
    """
    states, size, most_steps = best_moments.shape[1], best_moments.shape[2], best_history.shape[1]
    counts, chain = np.empty((states + 1, states)), np.empty((states + 1, states))
    moments, forms = np.empty((states, size, size)), np.empty((states, size, size))
    seen, dofs, history = np.empty((states + 1, states)), np.empty(states), np.empty(most_steps)
    for unit in range(len(units) - 1):
        terms, steps = pack(points, starts[units[unit] : units[unit + 1] + 1])
        count, best = starts[units[unit + 1]] - starts[units[unit]], -np.inf
        share, work = padded(states, terms.shape[1]), padded(states + 1, terms.shape[1])
        for restart in range(len(draws)):
            first_guess(terms, steps, size, draws[restart], share)
            seen.fill(count / states**2)
            for step in range(most_steps):
                counts, seen = seen, counts
                gather(terms, share, moments)
                for k in range(states):
                    dofs[k] = prior[3] + moments[k, 0, 0]
                bound = -expect_chain(counts, prior, chain)
                bound -= expect_regions(moments, dofs, prior, forms)
                bound += emit(terms, forms, work)
                history[step] = bound = bound + smooth(chain, terms, steps, work, share, seen)
                gain = bound - history[step - 1] if step else np.inf
                hopeless = step > 4 and PATIENCE * gain < best - bound
                if tolerance > 0 and (gain < tolerance * count or hopeless):
                    break
            if bound > best + 1e-9 * count:  # so that rounding does not choose among equals
                best = bound
                for k in range(counts.size):
                    best_counts[unit].flat[k] = counts.flat[k]
                for k in range(moments.size):
                    best_moments[unit].flat[k] = moments.flat[k]
                for k in range(most_steps):
                    best_history[unit, k] = history[k] if k <= step else np.nan


@kernel
def fit_chains(
    points: np.ndarray,
    starts: np.ndarray,
    units: np.ndarray,
    forms: np.ndarray,
    prior: Prior,
    most_steps: int,
    tolerance: float,
    counts: np.ndarray,
) -> np.ndarray:
    """Improve each unit's `counts` in place, with the regions held at `forms`. Say which settle."""
    states, settled = len(forms), np.zeros(len(counts), np.bool_)
    chain, seen = np.empty((states + 1, states)), np.empty((states + 1, states))
    for unit in range(len(units) - 1):
        terms, steps = pack(points, starts[units[unit] : units[unit + 1] + 1])
        share, work = padded(states, terms.shape[1]), padded(states + 1, terms.shape[1])
        for _ in range(most_steps):
            expect_chain(counts[unit], prior, chain)
            emit(terms, forms, work)
            smooth(chain, terms, steps, work, share, seen)
            change = 0.0
            for k in range(seen.size):
                change += abs(seen.flat[k] - counts[unit].flat[k])
                counts[unit].flat[k] = seen.flat[k]
            if change < tolerance * (starts[units[unit + 1]] - starts[units[unit]]):
                settled[unit] = True
                break
    return settled
