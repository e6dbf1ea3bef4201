"""The design of a study, worked out from its trials: what varies over what, and can be asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
import pandas as pd

from ..errors import GazeError
from ..study import tally
from ..words import plain
from .factors import Factor, is_missing, is_quantity
from .hypothesis import basis
from .units import Reduction, Units, model_blocks

# With fewer stimuli, or one in a level, hardly any order of them could reach p = 0.05.
LEAST_STIMULI = 8
MOST_CELLS = 60  # beyond this, an interaction has thousands of contrasts
# With fewer units, no relabelling is rare enough for p = 0.05, after doubling for how and where.
LEAST_TO_FLIP, LEAST_TO_SWAP = 7, 9


@dataclass(frozen=True, eq=False)
class Design:
    """One or two columns of a table of trials, and how each of their terms is to be tested.

    Attributes
    ----------
    trials
        The rows that take part.
    kept
        Which rows of the given table those are.
    left_out
        The other rows, counted by reason.
    factors
        The columns, as categories or quantities.

    Examples
    --------
    >>> trials = pd.DataFrame({"viewer": list("aabbccdd"), "stimulus": "face"})
    >>> trials = trials.assign(age=list("yyyyoooo"), phase=[1, 2] * 4)
    >>> design = Design.of(trials, ["age", "phase"])
    >>> design.varies, list(design.terms)
    ({'age': 'between viewers', 'phase': 'within viewers'}, ['age', 'phase', 'age:phase'])
    """

    trials: pd.DataFrame
    kept: np.ndarray
    left_out: dict[str, int]
    factors: tuple[Factor, ...]

    @classmethod
    def of(
        cls,
        trials: pd.DataFrame,
        by: str | Sequence[str],
        categories: bool = False,
        like: "Design | None" = None,
    ) -> "Design":
        """Work out a design. One that cannot answer the question raises `GazeError`, with why.

        Parameters
        ----------
        trials
            A row for each trial, with ``viewer`` and ``stimulus`` as columns or index levels.
        by
            One or two of its columns.
        categories
            Take numbers as categories, even if they look like quantities.
        like
            The design of which these trials are a part. Its columns keep their kind and levels.
        """
        names, counts = as_names(by), dict[str, int]()
        ids = [name for name in ("viewer", "stimulus") if name not in trials]
        trials = (trials.reset_index(ids) if ids else trials).reset_index(drop=True)
        trials.attrs = {}  # pandas would copy them at every step
        kept = tally({f"no {plain(name)}": is_missing(trials[name]) for name in names}, counts)
        if not kept.any():
            raise GazeError(f"No trial has a value for {' and '.join(map(repr, names))}.")
        for name in names:
            unshared = np.zeros(len(trials), bool)
            unshared[kept] = _unshared(trials[kept] if counts else trials, name, categories)
            reason = f"stimulus seen by only one {plain(name)} group"
            kept = tally({reason: unshared}, counts) & kept
        trials = trials[kept].reset_index(drop=True) if counts else trials
        known = {factor.name: factor for factor in like.factors} if like else {}
        factors = [
            known[name].over(trials[name]) if like else Factor.of(trials[name], categories)
            for name in names
        ]
        design = cls(trials, kept, counts, tuple(factors))
        design._check()
        return design

    @cached_property
    def terms(self) -> dict[str, tuple[Factor, ...]]:
        """Each column, and then their interaction."""
        terms = [(factor,) for factor in self.factors] + [self.factors] * (len(self.factors) > 1)
        return {":".join(factor.name for factor in term): term for term in terms}

    @cached_property
    def viewer(self) -> np.ndarray:
        """Each trial's viewer, as a number."""
        return pd.factorize(self.trials["viewer"], sort=True)[0]

    @cached_property
    def stimulus(self) -> np.ndarray:
        return pd.factorize(self.trials["stimulus"], sort=True)[0]

    @cached_property
    def varies(self) -> dict[str, str]:
        """By column: between viewers, within viewers, between stimuli, or between trials."""

        def varies(factor: Factor) -> str:
            if factor.is_constant_in(self.viewer):
                return "between viewers"
            if factor.is_constant_in(self.stimulus):
                return "between stimuli"
            return "within viewers" if self.viewer.any() else "between trials"

        return {factor.name: varies(factor) for factor in self.factors}

    @cached_property
    def ways(self) -> dict[str, list[Reduction]]:
        """By term, the tests that it must pass: over viewers and, if it is theirs, over stimuli."""
        if self.viewer.any():
            first = Units("viewers", self.viewer, self.stimulus, self.factors)
        else:
            first = Units("trials", np.arange(len(self.viewer)), self.viewer, self.factors)
        stimuli = Units("stimuli", self.stimulus, self.viewer, self.factors)
        ways = {}
        for name, term in self.terms.items():
            ways[name] = [Reduction(first, term)]
            if self.is_of_stimuli(name) and stimuli.count >= LEAST_STIMULI and not self._is_single:
                ways[name] += [way for way in [Reduction(stimuli, term)] if way.is_testable]
        return ways

    def is_of_stimuli(self, term: str) -> bool:
        return any(self.varies[factor.name] == "between stimuli" for factor in self.terms[term])

    def tested_over(self, term: str) -> str:
        """The units of a term's tests, in words: ``20 viewers and 120 stimuli``."""
        return " and ".join(f"{way.present.sum():,} {way.units.name}" for way in self.ways[term])

    @property
    def caveats(self) -> list[str]:
        """Sentences on what the tests leave out, and whom they speak of."""
        said = [
            f"{count:,} {'trial was' if count == 1 else 'trials were'} left out ({reason})."
            for reason, count in self.left_out.items()
        ]
        if not self.viewer.any():
            said.append(
                "There is one viewer, so trials are the unit. The result speaks of that viewer "
                "only, and drift over the session can pass for a difference between blocks."
            )
        for term, (way, *over_stimuli) in self.ways.items():
            count, total, units = way.present.sum(), way.units.count, way.units.name
            if count < total:
                within = " and ".join(plain(factor.name) for factor in way.units.within)
                said.append(
                    f"The tests use the {count:,} of {total:,} {units} who have enough different "
                    f"values of {within}."
                )
            said += [
                f"With only {own.present.sum()} {own.units.name}, even a large difference can "
                "hardly reach significance."
                for own in (way, *over_stimuli)
                if own.present.sum() < (LEAST_TO_SWAP if own.between else LEAST_TO_FLIP)
            ]
            if (
                len(way.term) == 1
                and self.is_of_stimuli(term)
                and not (over_stimuli or self._is_single)
            ):
                said.append(
                    f"There are too few stimuli to test {plain(term)} over them, so the result "
                    "speaks of these stimuli only."
                )
        return list(dict.fromkeys(said))

    @property
    def _is_single(self) -> bool:
        """Whether one viewer saw each stimulus once, so that a test of trials is one of stimuli."""
        return not self.viewer.any() and self.stimulus.max() + 1 == len(self.stimulus)

    def _check(self) -> None:
        names = " and ".join(repr(factor.name) for factor in self.factors)
        if (cells := prod(len(factor.levels) for factor in self.factors)) > MOST_CELLS:
            raise GazeError(
                f"{names} make {cells} cells, and at most {MOST_CELLS} can be compared. Merge some "
                "levels, or compare by one column."
            )
        blocks = list(
            model_blocks(
                {factor: factor.columns for factor in self.factors}, len(self.trials)
            ).values()
        )
        if len(self.factors) == 2:
            if _is_deficient(np.hstack(blocks[:3])):
                raise GazeError(
                    f"{names} coincide: one follows from the other, so their effects cannot be "
                    "told apart. Compare by one of them."
                )
            if _is_deficient(np.hstack(blocks)):
                raise GazeError(
                    f"Some combinations of {names} never occur, so their effects cannot be told "
                    "apart. Compare by one of them, or select the values that are crossed."
                )
        for way, *_ in self.ways.values():
            if not way.is_testable:
                raise GazeError(_why_untestable(way, names))


def as_names(by: str | Sequence[str]) -> list[str]:
    names = list(by) if isinstance(by, list | tuple | pd.Index | np.ndarray) else [by]
    if not (all(isinstance(n, str) for n in names) and 0 < len(set(names)) == len(names) <= 2):
        raise GazeError(f"by must name one column or two different ones, not {by!r:.80}.")
    return list(map(str, names))


def _unshared(trials: pd.DataFrame, name: str, category: bool) -> np.ndarray:
    """The trials of a group of viewers on stimuli that no other group saw."""
    value, viewer, stimulus = (pd.factorize(trials[n])[0] for n in (name, "viewer", "stimulus"))
    if not (value.any() and Factor(name, (), value).is_constant_in(viewer)):
        return np.zeros(len(trials), bool)
    seen = np.bincount(stimulus)[stimulus]
    mean = np.bincount(stimulus, value)[stimulus] / seen
    alone = np.bincount(stimulus, value != mean)[stimulus] == 0
    if not alone.any():
        return alone
    groups = category or not is_quantity(trials[name])
    apart = np.setdiff1d(value, value[~alone])
    if alone.all() or (groups and len(apart)):
        level = trials[name].iloc[[np.argmax(value == apart[0])]].item()
        raise GazeError(
            f"The viewers with {name} = {level!r} share no stimulus with the others, so a "
            "difference between them cannot be told from one between their stimuli."
        )
    return alone & groups


def _is_deficient(columns: np.ndarray) -> bool:
    return basis(columns.T @ columns / len(columns)).shape[1] < columns.shape[1]


def _why_untestable(way: Reduction, names: str) -> str:
    units, one = way.units, way.units.name.removesuffix("s")
    if way.present.sum() < 2 and units.within:
        within = " and ".join(repr(factor.name) for factor in units.within)
        return (
            f"{within} changes within some {units.name}, but fewer than two have all its values. "
            f"Select the values that {units.name} share, or give each {one} one value."
        )
    groups = {
        f.name: np.array(f.levels, object)[f.values[units.heads]] for f in units.between if f.levels
    }
    if groups and (sizes := pd.DataFrame(groups)[way.present].value_counts()).min() == 1:
        cell = " and ".join(
            f"{n} = {v!r}" for n, v in zip(groups, sizes.index.tolist()[-1], strict=True)
        )
        return (
            f"Only one {one} with {cell} can be tested, and a group of one cannot be told from an "
            f"unusual {one}. Leave it out with study.select."
        )
    return f"There are too few {units.name} who saw the same stimuli to test {names}."
