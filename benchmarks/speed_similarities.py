"""MultiMatch, ScanMatch and density maps through the public function, against a peer for each."""

import contextlib
import io
from itertools import combinations

import multimatch_gaze
import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import squareform

import ensemblegaze as eg
from ensemblegaze.features.metrics import DIMENSIONS

from .harness import Case
from .speed_distances import long_walks, scenes, share_of

with contextlib.redirect_stdout(io.StringIO()):  # it talks of its settings, into our table
    from GazeParser.ScanMatch import ScanMatch

MULTIMATCH = [f"multimatch_{name}" for name in DIMENSIONS]


def multimatch(paths, size):
    records = [np.rec.fromarrays(path.T, names="start_x,start_y,duration") for path in paths]
    return [multimatch_gaze.docomparison(a, b, size) for a, b in combinations(records, 2)]


def scanmatch(paths, size):
    width, height = map(int, size)
    matcher = ScanMatch(Xres=width, Yres=height, Xbin=12, Ybin=8, Threshold=3.5, TempBin=50)
    strings = [matcher.fixationToSequence(path).astype(int) for path in paths]
    return [[matcher.match(a, b)[0]] for a, b in combinations(strings, 2)]


def density(paths, size, cells=38):
    blur, frame = 0.04 * np.hypot(*size) * cells / size, [(0, side) for side in size]
    counts = (np.histogram2d(*path.T[:2], cells, frame)[0] for path in paths)
    maps = [gaussian_filter(count, blur).ravel() for count in counts]
    return squareform(np.corrcoef(maps), checks=False)[:, None]


def compare(study, work, metrics, peer, against, target, every):
    part, arrays = share_of(study, every, ["x", "y", "duration_ms"])
    given = list(zip(arrays.values(), part.stimuli[["width", "height"]].to_numpy(), strict=True))

    def check(_, theirs):
        for metric, expected in zip(metrics, np.nanmean(theirs, axis=0).T, strict=True):
            ours = squareform(eg.scanpath_distances(part, metric))
            np.testing.assert_allclose(1 - ours, expected, atol=1e-9, rtol=0)

    return Case(
        work,
        against,
        lambda: [eg.scanpath_distances(study, metric) for metric in metrics],
        lambda: [peer(paths, size) for paths, size in given],
        check,
        target,
        len(arrays) / len(study.stimuli),
    )


def cases():
    study, name = scenes()
    table = long_walks(length=50).fixations
    durations = np.random.default_rng(0).uniform(100, 400, len(table))
    walks = eg.load(table.drop(columns="onset_ms").assign(duration_ms=durations), size=(1000, 1000))
    five, peer = "MultiMatch's five dimensions", "multimatch-gaze"
    yield compare(study, f"{five}, {name}", MULTIMATCH, multimatch, peer, 100, 50)
    yield compare(walks, f"{five}, 50 fixations", MULTIMATCH, multimatch, peer, 100, 20)
    yield compare(study, f"ScanMatch, {name}", ["scanmatch"], scanmatch, "gazeparser", 100, 250)
    yield compare(study, f"Density maps, {name}", ["density"], density, "NumPy and SciPy", 2, 5)
