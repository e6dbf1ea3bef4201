"""From trials to independent units: each viewer, or each stimulus, counts once."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..features.effects import joint_effects, linked_sets, summing
from ..words import plain
from .factors import Factor
from .hypothesis import ROUNDING, Hypothesis, basis, beyond
from .relabelling import Relabellings

Term = tuple[Factor, ...]


def model_blocks(columns: Mapping[Factor, np.ndarray], rows: int) -> dict[Term, np.ndarray]:
    """The columns of a full factorial model, by term. The constant's term is empty."""
    blocks: dict[Term, np.ndarray] = {(): np.ones((rows, 1))}
    for factor, own in columns.items():
        for term, block in list(blocks.items()):
            blocks[(*term, factor)] = (block[:, :, None] * own[:, None]).reshape(rows, -1)
    return blocks


def same_gaps(valid: np.ndarray) -> Iterator[tuple[np.ndarray, list[int]]]:
    """Each distinct column of a mask, and the positions of the columns that equal it."""
    found: dict[bytes, list[int]] = {}
    for number, column in enumerate(valid.T):
        found.setdefault(column.tobytes(), []).append(number)
    return ((valid[:, numbers[0]], numbers) for numbers in found.values())


@dataclass(frozen=True, eq=False)
class Units:
    """The viewers, stimuli or trials of a design, taken as its independent units."""

    name: str
    own: np.ndarray  # each trial's unit
    crossed: np.ndarray  # what else it belongs to: its stimulus, if the units are viewers
    factors: Term

    @property
    def count(self) -> int:
        return len(self.heads)

    @cached_property
    def heads(self) -> np.ndarray:
        """One trial of each unit."""
        return np.unique(self.own, return_index=True)[1]

    @cached_property
    def between(self) -> Term:
        return tuple(factor for factor in self.factors if factor.is_constant_in(self.own))

    @cached_property
    def within(self) -> Term:
        return tuple(factor for factor in self.factors if factor not in self.between)

    @cached_property
    def sum(self) -> sparse.csc_array:
        return summing(self.own)

    @cached_property
    def index(self) -> pd.MultiIndex:
        """The trials as `joint_effects` takes them, with the units in the place of viewers."""
        levels = [np.arange(codes.max() + 1) for codes in (self.own, self.crossed)]
        return pd.MultiIndex(levels, [self.own, self.crossed], names=["viewer", "stimulus"])

    @cached_property
    def sets(self) -> np.ndarray:
        """Each unit's number among the sets that share nothing with each other."""
        if not self.crossed.any():
            return np.zeros(self.count, int)
        return linked_sets(self.index, "viewers").to_numpy()

    @cached_property
    def within_blocks(self) -> dict[Term, np.ndarray]:
        """The model that is fitted to each unit's trials. A quantity is centred in each unit."""
        columns = {f: f.columns if f.levels else self.centred(f.columns) for f in self.within}
        return model_blocks(columns, len(self.own))

    @cached_property
    def between_blocks(self) -> dict[Term, np.ndarray]:
        columns = {factor: factor.columns[self.heads] for factor in self.between}
        centred = {f: own if f.levels else own - own.mean() for f, own in columns.items()}
        return model_blocks(centred, self.count)

    def centred(self, values: np.ndarray) -> np.ndarray:
        return values - (self.sum @ values / np.bincount(self.own)[:, None])[self.own]

    @cached_property
    def changing(self) -> dict[Term, np.ndarray]:
        """The trials' columns of each term that changes within units, centred in each unit."""
        blocks = model_blocks({factor: factor.columns for factor in self.factors}, len(self.own))
        return {t: self.centred(b) for t, b in blocks.items() if set(t) & set(self.within)}

    @cached_property
    def unconfounded(self) -> dict[Term, np.ndarray]:
        """What the crossed items' effects leave of those columns."""
        return {
            term: joint_effects(pd.DataFrame(block, self.index), "viewers").residuals
            for term, block in self.changing.items()
        }

    def levelled(self, values: np.ndarray) -> np.ndarray:
        """Trials × measures without the crossed items' effects, fitted along with the design's."""
        rest = values.copy()
        if self.changing:
            columns, free = (
                np.hstack(list(b.values())) for b in (self.changing, self.unconfounded)
            )
            residuals = joint_effects(pd.DataFrame(values, self.index), "viewers").residuals
            for valid, which in same_gaps(np.isfinite(values)):
                products = free[valid].T @ free[valid] + ROUNDING * len(free) * np.eye(
                    free.shape[1]
                )
                rest[:, which] -= columns @ np.linalg.solve(products, free.T @ residuals[:, which])
        effects = joint_effects(pd.DataFrame(rest, self.index), "viewers").others
        return values - effects.to_numpy()[self.crossed]


@dataclass(frozen=True, eq=False)
class Reduction:
    """One term as a question about units.

    The part of the term that changes within units gives each unit its *scores*: its differences
    between levels, its slope or, if there is no such part, its mean. The rest of the term is a
    `hypothesis` about those scores. If there is no rest, the hypothesis is that their mean is zero.
    """

    units: Units
    term: Term

    @property
    def within(self) -> Term:
        return tuple(factor for factor in self.term if factor in self.units.within)

    @property
    def between(self) -> Term:
        return tuple(factor for factor in self.term if factor in self.units.between)

    @cached_property
    def is_levelled(self) -> bool:
        """Whether the crossed items' effects are taken out. Not if the term is one of theirs."""
        return not any(factor.is_constant_in(self.units.crossed) for factor in self.term) and bool(
            self.units.crossed.any()
        )

    @cached_property
    def strata(self) -> np.ndarray:
        """Units' means can be compared only within a set that shares its crossed items."""
        return self.units.sets * (not self.within)

    @cached_property
    def hypothesis(self) -> Hypothesis:
        others = dict(self.units.between_blocks)
        tested = others.pop(self.between)
        sets = self.strata[:, None] == np.arange(1, self.strata.max() + 1)
        return Hypothesis(tested, np.hstack([*others.values(), sets]).astype(float))

    def relabellings(self, permutations: int, seed: int) -> Relabellings:
        """Units swap labels. If all have the same ones, each one's differences change sign."""
        return Relabellings.draw(self.strata, permutations, seed, flips=not self.between)

    def weights(self, valid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Trials × parts, whose weighted sums are the scores, and the units that have scores."""
        blocks, units = self.units.within_blocks, self.units
        model = np.hstack(list(blocks.values())) * valid[:, None]
        products = np.stack([units.sum @ (model * column[:, None]) for column in model.T], axis=1)
        sizes = np.linalg.eigvalsh(products)
        present = sizes[:, 0] > ROUNDING * sizes[:, -1]
        inverse = np.zeros_like(products)
        inverse[present] = np.linalg.inv(products[present])
        terms = [term for term, block in blocks.items() for _ in block.T]
        rows = [inverse[:, n] for n, term in enumerate(terms) if term == self.within]
        return np.column_stack([(row[units.own] * model).sum(axis=1) for row in rows]), present

    @cached_property
    def complete(self) -> tuple[np.ndarray, np.ndarray]:
        """The `weights` of a value that every trial has."""
        return self.weights(np.ones(len(self.units.own), bool))

    @property
    def present(self) -> np.ndarray:
        return self.complete[1]

    @cached_property
    def is_testable(self) -> bool:
        return self.hypothesis.among(self.present).is_testable

    def scores(self, values: np.ndarray) -> np.ndarray:
        """From trials × measures to units × parts × measures, NaN where a unit has too few."""
        scores = np.empty((self.units.count, self.complete[0].shape[1], values.shape[1]))
        for valid, which in same_gaps(np.isfinite(values)):
            weights, present = self.complete if valid.all() else self.weights(valid)
            known = np.where(valid[:, None], values[:, which], 0)
            sums = np.stack([self.units.sum @ (known * w[:, None]) for w in weights.T], axis=1)
            scores[:, :, which] = np.where(present[:, None, None], sums, np.nan)
        return scores

    @cached_property
    def information(self) -> float:
        """The share of the term's variation that the crossed items' effects cannot mimic."""
        if not (self.within and self.is_levelled):
            return 1.0

        def own(blocks: Mapping[Term, np.ndarray]) -> float:
            others = [block for term, block in blocks.items() if term != self.term]
            known = basis(np.hstack([np.empty((len(self.units.own), 0)), *others]))
            return float((beyond(known, blocks[self.term]) ** 2).sum())

        return max(own(self.units.unconfounded) / own(self.units.changing), ROUNDING)

    @cached_property
    def inflation(self) -> float:
        """How much too large an F of levelled values is, because the levelling is estimated too.

        The residuals lose the share of noise that the levelling fits. Then either the effect loses
        `information`, or a unit's own effect loses that share once more; the worse is taken.
        """
        if not (self.within and self.is_levelled):
            return 1.0
        units, weights = self.units, self.complete[0]
        cells = pd.DataFrame(weights).groupby([units.crossed, units.own]).sum()
        trials = np.bincount(units.crossed)[cells.index.get_level_values(0)]
        fitted = (cells.to_numpy() ** 2 / trials[:, None]).sum() / (weights**2).sum()
        left = max(1 - fitted, ROUNDING)
        return 1 / (left * min(left, self.information))

    def contrasts(self) -> Iterator[tuple[tuple[Any, ...], np.ndarray, np.ndarray]]:
        """Each choice of pairs of levels, with its weights on parts and on tested columns."""
        for choice in product(*(factor.contrasts.items() for factor in self.term)):
            vectors = dict(zip(self.term, (vector for _, vector in choice), strict=True))
            within, between = (
                reduce(np.multiply.outer, [np.ones(1), *map(vectors.__getitem__, side)]).ravel()
                for side in (self.within, self.between)
            )
            yield tuple(levels for levels, _ in choice), within, between

    def label(self, pairs: tuple[Any, ...]) -> str:
        """A contrast's name: ``b − a``, ``per unit of age``, or ``(b − a) × (d − c)``."""
        parts = [
            " − ".join(map(plain, pair)) or f"per unit of {plain(factor.name)}"
            for factor, pair in zip(self.term, pairs, strict=True)
        ]
        return parts[0] if len(parts) == 1 else " × ".join(f"({part})" for part in parts)

    def differences(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        """Each contrast's estimate, from the `present` units' scores of any shape."""
        hypothesis = self.hypothesis.among(self.present)
        return {
            self.label(pairs): np.tensordot(
                np.outer(hypothesis.contrast(between).weights, within), scores
            )
            for pairs, within, between in self.contrasts()
        }
