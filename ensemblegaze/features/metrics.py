"""The ways to compare two scanpaths: which scanpaths each can take, and what its kernel needs.

A *span* is three positions among the scanpaths: one, and the range of others that it is to meet.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import GazeError, check_choice, check_count, check_number
from ..study import Scanpaths, Study, rows_of, tally
from .maps import smoothed_maps

METRICS = {  # EnsembleGaze's
    "euclidean": "Euclidean",
    "frechet": "Fréchet",
    "hausdorff": "Hausdorff",
    "dtw": "DTW",
    "sbtded": "SBTDED",
}
DIMENSIONS = ("shape", "direction", "length", "position", "duration")
SIMILARITIES = {f"multimatch_{name}": f"MultiMatch {name}" for name in DIMENSIONS} | {
    "scanmatch": "ScanMatch",
    "density": "Density correlation",
}
NAMES = METRICS | SIMILARITIES
IN_PIXELS = ("euclidean", "frechet", "hausdorff", "dtw")

GRID = 4  # SBTDED's cells along each side of a stimulus, as in FixaTons
LEAST = 3  # fixations: one window of SBTDED, and the two saccades that MultiMatch needs to align
MOST_ALIGNED = 5_000  # fixations in MultiMatch, whose table for two such scanpaths takes 200 MB
SIMPLIFY = (0.1, 45.0, 300.0)  # of the diagonal, degrees and ms: the MultiMatch toolbox's
MOST_LETTERS = 100_000  # in ScanMatch: two such strings take ten seconds to align
MOST_CELLS = 64  # along a side in ScanMatch, whose substitution matrix then takes 130 MB
CELLS_PER_SD, FINEST_SD = 1.5, 0.01  # of a density map: enough for its blur; at most 150 cells
MOST_PAIRS = 500_000  # at once
OPTIONS: dict[str, dict[str, Any]] = {
    "multimatch": {"simplify": False},
    # Twelve by eight cells and 50 ms are those of Cristino, Mathôt, Theeuwes and Gilchrist (2010).
    "scanmatch": {"grid": (12, 8), "threshold": 3.5, "gap": 0.0, "bin_ms": 50.0},
    "density": {"sigma": 0.04},  # of the diagonal: between one and two degrees on usual screens
}

Kernel = Callable[[np.ndarray, np.ndarray], None]  # takes spans, and fills in their distances


@dataclass(frozen=True)
class Paths:
    """Some scanpaths, one after the other."""

    x: np.ndarray
    y: np.ndarray
    durations: np.ndarray
    lengths: np.ndarray
    sizes: np.ndarray  # of each scanpath's stimulus: width and height

    @property
    def starts(self) -> np.ndarray:
        return _starts(self.lengths)

    @property
    def places(self) -> np.ndarray:
        """Each fixation's x and y as shares of its stimulus."""
        return np.column_stack([self.x, self.y]) / self.sizes.repeat(self.lengths, axis=0)

    def sums(self, values: ArrayLike) -> np.ndarray:
        return np.add.reduceat(values, self.starts[:-1].astype(int), dtype=float)

    def take(self, which: np.ndarray) -> "Paths":
        rows = rows_of(self.starts[which].astype(int), self.lengths[which])
        x, y, durations = (values[rows] for values in (self.x, self.y, self.durations))
        return Paths(x, y, durations, self.lengths[which], self.sizes[which])


class Metric:
    """One way to compare the scanpaths of a study, with its options checked.

    Attributes
    ----------
    usable, left_out
        Which scanpaths it can take, and the others counted by reason.
    """

    def __init__(self, study: Study, scanpaths: Scanpaths, name: str, options: dict[str, Any]):
        check_choice("metric", name, NAMES)
        self.name, self.family = name, name.partition("_")[0]
        self.options = _checked(study, self.family, options)
        if name not in IN_PIXELS:
            study.require("width", NAMES[name])
        self.timed = name == "multimatch_duration" or any(
            self.options.get(option) for option in ("simplify", "bin_ms")
        )
        if self.timed:
            study.require("duration_ms", NAMES[name])
        x, y, ms = (
            study.fixations[n].to_numpy()[scanpaths.rows] for n in ("x", "y", "duration_ms")
        )
        sizes = study.stimuli.loc[scanpaths.index.levels[1], ["width", "height"]].to_numpy()
        self.paths = Paths(x, y, ms, scanpaths.lengths, sizes[scanpaths.index.codes[1]])
        self.left_out: dict[str, int] = {}
        self.usable = tally(self._unfit(), self.left_out) & np.ones(len(scanpaths.index), bool)

    def _unfit(self) -> dict[str, np.ndarray]:
        paths, ms, reasons = self.paths, self.paths.durations, {}
        if self.name not in IN_PIXELS:
            reasons["scanpaths on a stimulus of unknown size"] = np.isnan(paths.sizes).any(axis=1)
        if self.family in ("sbtded", "multimatch"):
            reasons[f"scanpaths of under {LEAST} fixations"] = paths.lengths < LEAST
        if self.timed:
            reasons["scanpaths that lack a duration"] = paths.sums(np.isnan(ms) | (ms < 0)) > 0
        if bin_ms := self.options.get("bin_ms"):
            brief = paths.sums(np.round(ms / bin_ms)) == 0
            reasons[f"scanpaths with no fixation of over {bin_ms / 2:g} ms"] = brief
        if self.family == "density":
            on = ((paths.places >= 0) & (paths.places <= 1)).all(axis=1)
            reasons["scanpaths with no fixation on the stimulus"] = paths.sums(on) == 0
        return reasons

    def among(self, order: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """From spans to their distances, one span after the other. Positions are in `order`."""
        paths = self.paths.take(order)
        fill = KERNELS.get(self.family, _geometric)(self.name, paths, **self.options)

        def distances(spans: np.ndarray) -> np.ndarray:
            fill(spans, out := np.empty((spans[:, 2] - spans[:, 1]).sum()))
            return out

        return distances


def in_batches(spans: np.ndarray) -> Iterator[np.ndarray]:
    """The spans that hold any pair, in runs of about `MOST_PAIRS` pairs."""
    spans = spans[spans[:, 2] > spans[:, 1]]
    batch = (spans[:, 2] - spans[:, 1]).cumsum() // MOST_PAIRS
    return filter(len, np.split(spans, np.flatnonzero(np.diff(batch)) + 1))


def _checked(study: Study, family: str, given: dict[str, Any]) -> dict[str, Any]:
    options = dict(OPTIONS.get(family, {}))
    for name in given.keys() - options.keys():
        known = f"the options {', '.join(options)}" if options else "no options"
        raise GazeError(f"The metric {family} takes {known}, and not {name!r}.")
    if "bin_ms" in options and not study.has("duration_ms"):
        options["bin_ms"] = None
    options |= given
    if isinstance(options.get("simplify"), bool | np.bool_):
        options["simplify"] = SIMPLIFY if options["simplify"] else False
    elif family == "multimatch":
        limits = {"amplitude": 1, "angle": 180, "duration": np.inf}
        for (name, most), value in zip(
            limits.items(), _several(options, "simplify", 3), strict=True
        ):
            check_number(f"The {name} of simplify", value, 0, most)
    if family == "scanmatch":
        for cells in _several(options, "grid", 2):
            check_count("Each side of the grid", cells)
            check_number("Each side of the grid", cells, 1, MOST_CELLS)
        check_number("threshold", options["threshold"], 0.1, MOST_CELLS)
        check_number("gap", options["gap"], -MOST_CELLS, 0)
        check_number("bin_ms", options["bin_ms"] or 0, 0, np.inf)
    if family == "density":
        check_number("sigma", options["sigma"], FINEST_SD, 0.25)
    return options


def _several(options: dict[str, Any], name: str, count: int) -> tuple[Any, ...]:
    if np.shape(np.array(options[name], object)) != (count,):
        raise GazeError(f"{name} needs {count} numbers, not {options[name]!r}.")
    options[name] = tuple(options[name])
    return options[name]


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.r_[0, lengths.cumsum()].astype(np.uint64)


def _cells(x: np.ndarray, y: np.ndarray, paths: Paths, columns: int, rows: int) -> np.ndarray:
    """Each fixation's cell, numbered row by row. One that is off the image takes the nearest."""
    width, height = paths.sizes.repeat(paths.lengths, axis=0).T
    return (y * rows // height).clip(0, rows - 1) * columns + (x * columns // width).clip(
        0, columns - 1
    )


def _geometric(name: str, paths: Paths) -> Kernel:
    from . import _distances

    x = _cells(paths.x, paths.y, paths, GRID, GRID) if name == "sbtded" else paths.x
    kernel = partial(_distances.distances, list(METRICS).index(name), x, paths.y, paths.starts)
    return lambda spans, out: kernel(spans.astype(np.uint64), out)


def _multimatch(name: str, paths: Paths, simplify: Any) -> Kernel:
    from . import _alignments

    if (longest := paths.lengths.max(initial=0)) > MOST_ALIGNED:
        raise GazeError(
            f"MultiMatch takes scanpaths of up to {MOST_ALIGNED:,} fixations, and one has "
            f"{longest:,}. Is a trial column missing?"
        )
    points, lengths = np.column_stack([paths.x, paths.y, paths.durations]), paths.lengths
    diagonals = np.hypot(*paths.sizes.T)
    if simplify:
        share, degrees, ms = simplify
        limits = (share * diagonals, np.radians(degrees), float(ms))
        keep = _alignments.simplified(points, paths.starts, *limits)
        points, lengths = points[keep], paths.sums(keep).astype(int)
    dx, dy = (np.roll(points, -1, axis=0) - points).T[:2]  # a last fixation's are never read
    saccades = np.array([*points.T, dx, dy, np.hypot(dx, dy), np.arctan2(dy, dx)])
    dimension = DIMENSIONS.index(name.partition("_")[2])
    return partial(_alignments.multimatch, dimension, saccades, diagonals, _starts(lengths))


def _scanmatch(
    name: str,
    paths: Paths,
    grid: tuple[int, int],
    threshold: float,
    gap: float,
    bin_ms: float | None,
) -> Kernel:
    from . import _alignments

    repeats = np.round(paths.durations / bin_ms) if bin_ms else np.ones(len(paths.x))
    if (longest := (lengths := paths.sums(repeats)).max(initial=0)) > MOST_LETTERS:
        raise GazeError(
            f"ScanMatch takes strings of up to {MOST_LETTERS:,} letters, and one has "
            f"{longest:,.0f}. Check the durations, or raise bin_ms."
        )
    # ScanMatch's regions are a mask of whole pixels.
    cells = _cells(np.floor(paths.x), np.floor(paths.y), paths, *grid)
    letters = cells.astype(np.uint16).repeat(repeats.astype(int))
    row, column = np.divmod(np.arange(grid[0] * grid[1]), grid[0])
    substitution = threshold - np.hypot(row[:, None] - row, column[:, None] - column)
    return partial(_alignments.scanmatch, letters, substitution, float(gap), _starts(lengths))


def _density(name: str, paths: Paths, sigma: float) -> Kernel:
    side = int(np.ceil(CELLS_PER_SD / sigma))
    places, starts = paths.places, paths.starts.astype(int)
    shape, sizes = pd.factorize(paths.sizes @ [1, 1j])

    def unit_maps(which: np.ndarray) -> np.ndarray:
        """Centred and of length 1, so that the product of two is their correlation."""
        maps = np.empty((len(which), side * side))
        for number in np.unique(shape[which]):
            alike, size = shape[which] == number, sizes[number]
            lengths = paths.lengths[which[alike]]
            own = places[rows_of(starts[which[alike]], lengths)]
            blur = sigma * abs(size) * side / size.imag, sigma * abs(size) * side / size.real
            owner = np.arange(len(lengths)).repeat(lengths)
            maps[alike] = smoothed_maps(own, owner, (side, side), blur).reshape(len(lengths), -1)
        maps -= maps.mean(axis=1, keepdims=True)
        return maps / np.sqrt(np.einsum("ij,ij->i", maps, maps))[:, None]

    def fill(spans: np.ndarray, out: np.ndarray) -> None:
        """Spans that end together share their maps, so only those are in memory at a time."""
        found = []
        for part in np.split(spans, np.flatnonzero(np.diff(spans[:, 2])) + 1):
            first, others = part[:, 0], np.arange(part[:, 1].min(), part[0, 2])
            maps = unit_maps(needed := np.union1d(first, others))
            products = maps[needed.searchsorted(first)] @ maps[needed.searchsorted(others)].T
            found.append(products[others >= part[:, 1:2]])
        out[:] = 1 - np.concatenate(found).clip(-1, 1)

    return fill


KERNELS: dict[str, Callable[..., Kernel]] = {
    "multimatch": _multimatch,
    "scanmatch": _scanmatch,
    "density": _density,
}
