"""The search for the best VHEM solution. Its objective has many local optima."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...cluster.kmeans import kmeans
from ...parallel import spread
from .vhem import Problem, Solution

BATCH = 20_000  # base models × groups × fixations of a virtual trial, in one task
WAVE = 4  # attempts on the best solution so far
SEARCH_GAIN = 4e-5  # see Problem.solve


def search(
    problem: Problem,
    k: int,
    states: int,
    restarts: int,
    seed: int,
    scores: np.ndarray | None = None,
) -> tuple[Solution, list[Solution]]:
    """The best solution, and that of each restart. Some start from the items' `scores`."""
    rng = np.random.default_rng(seed)
    cost = len(problem.item) * k * problem.length / BATCH

    def attempts(attempt: Callable[..., Solution], count: int, label: str) -> list[Solution]:
        jobs = list(enumerate(rng.spawn(count)))
        size = max(1, int(1 / cost))
        batches = [jobs[first : first + size] for first in range(0, count, size)]
        found = spread(lambda batch: [attempt(*job) for job in batch], batches, label)
        return [solution for solutions in found for solution in solutions]

    if scores is None:
        scores = problem.scores() if k > 1 else np.zeros((problem.item.max() + 1, 1))
    starts = attempts(partial(_restart, problem, scores, k, states), restarts, "VHEM restarts")
    best = max(starts, key=Solution.merit)
    for _ in range(restarts // WAVE if k > 1 else 0):
        moved = attempts(partial(_move, problem, best), WAVE, "Moving members")
        best = max(best, *moved, key=Solution.merit)
    rivals = [best, *attempts(partial(_redraw, problem, best), WAVE, "Group HMMs")]
    final = problem.solve(best.memberships, *_best_hmms(problem, rivals), held_steps=0)
    return max(final, best, key=Solution.merit), starts


def _restart(
    problem: Problem, scores: np.ndarray, k: int, states: int, number: int, rng: np.random.Generator
) -> Solution:
    """Start from k-means on the items' components, or from one random item in each group."""
    if k > 1 and number % 2 == 0:
        width = 1 + (k - 2 + number // 2) % scores.shape[1]
        starts = 10 if number < 2 * scores.shape[1] else 1
        first = np.eye(k)[kmeans(scores[:, :width], k, starts, int(rng.integers(2**31)))]
    else:
        first = (rng.permutation(len(scores))[:, None] == np.arange(k)).astype(float)
    return problem.solve(first, *problem.guess(first, states, rng), SEARCH_GAIN)


def _move(problem: Problem, best: Solution, number: int, rng: np.random.Generator) -> Solution:
    """Memberships harden within a step or two, so only a push moves an item to another group."""
    first, (items, k) = best.memberships.copy(), best.memberships.shape
    moved = rng.permutation(items)[: rng.integers(1, 2 + items // 4)]
    first[moved] = np.eye(k)[(best.labels[moved] + rng.integers(1, k, len(moved))) % k]
    hmms = problem.guess(first, best.states, rng) if number % 2 else (best.chains, best.moments)
    return problem.solve(first, *hmms, SEARCH_GAIN)


def _redraw(problem: Problem, best: Solution, _: int, rng: np.random.Generator) -> Solution:
    hmms = problem.guess(best.memberships, best.states, rng)
    return problem.solve(best.memberships, *hmms, held_steps=20, most_steps=1)


def _best_hmms(problem: Problem, rivals: list[Solution]) -> tuple[np.ndarray, np.ndarray]:
    """Given the first rival's groups, each of their HMMs is a problem of its own: take its best."""
    weights = rivals[0].memberships[problem.item]
    fits = np.array([problem.by_layout(np.add, rival.bounds * weights) for rival in rivals])
    winner = ((fits - fits[0]).round(6).argmax(axis=0), *np.indices(fits.shape[1:]))
    chains = np.array([rival.chains for rival in rivals])[winner]
    return chains, np.array([rival.moments for rival in rivals])[winner]
