"""The search for the best VHEM solution, for one layout or many."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..cluster.base import kmeans
from ..parallel import spread
from .model import HMM, Stack, likeliest_path, mean_and_scatter, moment_matrices
from .profiles import components

HELD_STEPS = 6
MOST_STEPS = 1000
# A run ends on so small a gain per virtual fixation, times the root of the number of layouts: with
# many of them, the groups are settled long before every last HMM is.
FINAL_GAIN, SEARCH_GAIN = 2e-6, 4e-5
REDRAWS = 4
LEAST_SHARE = 1e-3  # of a group's fixations: a state with less is pruned
BATCH = 20_000  # base models × groups × steps of the virtual trials, in one task


@dataclass(frozen=True)
class Solution:
    memberships: np.ndarray  # items × groups
    chains: np.ndarray  # layouts × groups × (1 + states) × states
    moments: np.ndarray  # of each state, in standardised units
    bounds: np.ndarray  # base models × groups
    history: np.ndarray  # of the objective

    @property
    def labels(self) -> np.ndarray:
        return self.memberships.argmax(axis=1)

    @property
    def merit(self) -> tuple[int, float]:
        """Solutions with no empty group come first."""
        return len(set(self.labels)), self.history[-1]


class Problem:
    """Base models, each of one item on one layout, that each stand for some virtual `fixations`."""

    def __init__(
        self,
        models: Sequence[HMM],
        item: np.ndarray,
        layout: np.ndarray,
        length: int,
        fixations: float,
    ) -> None:
        order = np.argsort(layout, kind="stable")
        self.item, self.layout = item[order], layout[order]
        self.length, self.fixations, self.features = length, fixations, models[0].features
        self.stack = stack = Stack.of(models[m] for m in order)
        self.shares = stack.occupancy(length)
        weights = self.shares[..., None] / len(order)
        self.centre = (weights * stack.means).sum(axis=(0, 1))
        variances = stack.covariances.diagonal(0, 2, 3) + (stack.means - self.centre) ** 2
        self.unit = np.sqrt((weights * variances).sum(axis=(0, 1)))
        self.means = (stack.means - self.centre) / self.unit
        self.moments = moment_matrices(
            1, self.means, stack.covariances / np.outer(self.unit, self.unit)
        )
        self.base = (stack.chains, self.moments, stack.states, self.layout)

    @cached_property
    def scores(self) -> np.ndarray:
        """The items' principal components, from each model's first and second moments."""
        z, chains = self.moments[:, :, 0], self.stack.chains
        parts = [
            np.einsum("mk,mki->mi", chains[:, 0], self.means),
            np.einsum("mk,mkij->mij", self.shares, self.moments[:, :, 1:]),
            np.einsum("mk,mki,mkj->mij", self.shares, z, chains[:, 1:] @ self.means - self.means),
        ]
        values = np.hstack([part.reshape(len(z), -1) for part in parts])
        return components(values.round(9), self.item, self.layout)

    def search(self, k: int, states: int, restarts: int, seed: int) -> tuple[Solution, list[tuple]]:
        """The best solution, and each restart's labels and objective."""
        count = -(-restarts * len(self.item) * k * self.length // BATCH)
        batches = np.array_split(np.arange(restarts), min(restarts, count))
        scores = self.scores if k > 1 else np.zeros((self.item.max() + 1, 1))
        work = partial(self._restarts, scores, k, states, seed)
        found = spread(work, batches, "VHEM restarts")
        best = max((solution for solution, _ in found), key=lambda solution: solution.merit)
        return self._refine(best, seed), [outcome for _, outcomes in found for outcome in outcomes]

    def _restarts(
        self, scores: np.ndarray, k: int, states: int, seed: int, numbers: np.ndarray
    ) -> tuple[Solution, list[tuple]]:
        solutions = []
        for number in numbers:
            rng = np.random.default_rng([seed, number])
            # Over many layouts a viewer's own models hold it in its first group, so start well.
            if k > 1 and number % 2 == 0:
                width = 1 + (k - 2 + number // 2) % scores.shape[1]
                first = np.eye(k)[kmeans(scores[:, :width], k, 1 + 9 * (number < 8), seed + number)]
            else:
                first = (rng.permutation(len(scores))[:, None] == np.arange(k)).astype(float)
            solutions.append(self.solve(first, *self._guess(first, states, rng), SEARCH_GAIN))
        outcomes = [(solution.labels, solution.history[-1]) for solution in solutions]
        return max(solutions, key=lambda solution: solution.merit), outcomes

    def _refine(self, best: Solution, seed: int) -> Solution:
        """Given the groups, each of their HMMs is a problem of its own: redraw each, keep its best."""
        memberships, states = best.memberships, best.chains.shape[-1]

        def redraw(number: int) -> Solution:
            guess = self._guess(memberships, states, np.random.default_rng([seed, number, 1]))
            return self.solve(memberships, *guess, held_steps=20, most_steps=1)

        rivals = [best, *map(redraw, range(REDRAWS))]
        fits = [self._by_layout(np.add, rival.bounds * memberships[self.item]) for rival in rivals]
        winner = (np.argmax(np.round(fits, 9), axis=0), *np.indices(fits[0].shape))
        chains = np.array([rival.chains for rival in rivals])[winner]
        moments = np.array([rival.moments for rival in rivals])[winner]
        return self.solve(memberships, chains, moments, held_steps=0)

    def _by_layout(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        return operation.reduceat(values, np.flatnonzero(np.diff(self.layout, prepend=-1)))

    def _guess(
        self, memberships: np.ndarray, states: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Even chains, and states drawn from each group's base states as in k-means++."""
        weights = (memberships[self.item, :, None] + 1e-6) * self.shares[:, None]
        models = np.arange(len(weights))[:, None]
        nearest, drawn = np.full(weights.shape, 1e3), []
        for _ in range(states):
            # The largest weight over an exponential draw is a sample in proportion to weight.
            keys = weights * nearest / rng.exponential(size=weights.shape)
            top = keys.max(axis=2)
            model = self._by_layout(
                np.maximum, models * (top == self._by_layout(np.maximum, top)[self.layout])
            )
            state = keys.argmax(axis=2)[model, np.arange(weights.shape[1])]
            drawn.append(self.moments[model, state])
            offsets = self.means[:, None] - self.means[model, state][self.layout, :, None]
            nearest = np.minimum(nearest, (offsets**2).sum(axis=3) + 1e-3)
        moments = np.stack(drawn, axis=2)
        return np.full((*moments.shape[:2], states + 1, states), 1 / states), moments

    def solve(
        self,
        memberships: np.ndarray,
        chains: np.ndarray,
        moments: np.ndarray,
        gain: float = FINAL_GAIN,
        held_steps: int = HELD_STEPS,
        most_steps: int = MOST_STEPS,
    ) -> Solution:
        """Run VHEM from one start."""
        from . import _vhem

        memberships, chains, moments = memberships.copy(), chains.copy(), moments.copy()
        bounds, history = np.empty((len(self.item), memberships.shape[1])), np.empty(most_steps)
        virtual = self.fixations * len(self.item)
        steps = _vhem.iterate(
            *(self.base, self.item, self.length, self.fixations / self.length),
            *(
                held_steps,
                gain * virtual * len(chains) ** 0.5,
                memberships,
                chains,
                moments,
                bounds,
                history,
            ),
        )
        cost = np.log(self.unit).sum()  # of each fixation, for having been standardised
        bounds, history = bounds - cost * self.length, history[:steps] - cost * virtual
        return Solution(memberships, chains, moments, bounds, history)

    def group_hmms(self, solution: Solution, group: int) -> list[HMM]:
        """A group's HMM for each layout, pruned and in canonical order."""
        means, covariances = mean_and_scatter(solution.moments[:, group])
        means, covariances = (
            self.centre + means * self.unit,
            covariances * np.outer(self.unit, self.unit),
        )
        chains = solution.chains[:, group]
        used = Stack(chains, means, covariances, np.empty(0)).occupancy(self.length) >= LEAST_SHARE
        hmms = []
        for layout, (order, chain) in enumerate(zip(*likeliest_path(chains, used), strict=True)):
            kept = order[: used[layout].sum()]
            chain = chain[: len(kept) + 1, : len(kept)]
            chain = chain / chain.sum(axis=1, keepdims=True)
            hmms.append(
                HMM(
                    chain[0],
                    chain[1:],
                    means[layout, kept],
                    covariances[layout, kept],
                    self.features,
                )
            )
        return hmms
