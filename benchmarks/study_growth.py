"""``python -m benchmarks.study_growth``: time and peak memory as studies grow."""

import os
import time

import ensemblegaze as eg

from .harness import print_table
from .memory import with_peak

SIZES = [
    (15, 1_003, "stimuli"),
    (15, 10_030, "stimuli"),
    (15, 1_003, "viewers"),
    (150, 1_003, "viewers"),
    (15, 20_000, "stimuli"),
    (7_000, 40, "viewers"),
]
STEPS = {
    "Features": lambda study, axis: eg.feature_matrix(study, axis),
    "Consensus": lambda study, axis: eg.consensus(study, axis, 4),
    "Consensus, choosing k": lambda study, axis: eg.consensus(study, axis),
    "Subspaces": lambda study, axis: eg.subspaces(study, axis, (2, 2)),
    "Verdict": eg.verdict,
}


def row(viewers, stimuli, axis):
    study = eg.simulate(viewers, stimuli, viewer_groups=1, stimulus_groups=1, seed=7)
    cells = [f"{viewers:,} × {stimuli:,}", axis]
    for step in STEPS.values():
        step(eg.simulate(12, 300), "stimuli")  # load the kernels
        began = time.perf_counter()
        step(study, axis)
        cells.append(f"{time.perf_counter() - began:.2f} s")
    return cells


def growth():
    yield "Viewers × stimuli", "Axis", *STEPS, "Peak memory"
    for size in SIZES:
        cells, peak = with_peak(row, *size)
        yield *cells, peak


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    print_table(growth())
