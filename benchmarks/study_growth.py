"""``python -m benchmarks.study_growth``: time and peak memory as studies grow."""

import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import ensemblegaze as eg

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
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS, otherwise kB
    return [*cells, f"{peak / (1e9 if sys.platform == 'darwin' else 1e6):.2f} GB"]


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    print("| Viewers × stimuli | Axis |", " | ".join(STEPS), "| Peak memory |")
    print("|---|---|" + "--:|" * (len(STEPS) + 1))
    for size in SIZES:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print("|", " | ".join(pool.submit(row, *size).result()), "|", flush=True)
