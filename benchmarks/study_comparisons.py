"""Error rates of the tests on real studies: ``python -m benchmarks.study_comparisons [STUDY ...]``.

It reads ``studies/`` and ``exports/`` in the folder that ``ENSEMBLEGAZE_SHARED`` names.
"""

import os
import sys
import time
from dataclasses import replace
from functools import cache

os.environ["TQDM_DISABLE"] = "1"

import joblib
import numpy as np
import pandas as pd
from scipy import stats
from threadpoolctl import threadpool_limits

import ensemblegaze as eg

from .harness import print_table
from .memory import with_peak
from .real_studies import real_study

RUNS = int(os.environ.get("RUNS", 400))
# Each design, its study, and the real column that the sham one is crossed with.
CELLS = [
    ("between", "imap_culture", None),
    ("between", "eyesim_age", None),
    ("between", "carr_reading", None),
    ("blocked", "uniss_faces", None),
    ("blocked", "hall_geng", None),
    ("interleaved", "uniss_faces", None),
    ("by stimulus", "uniss_faces", None),
    ("between", "eyesim_age", "phase"),
    ("blocked", "hall_geng", "task"),
]


real = cache(real_study)


def sham(table, design, rng):
    """Labels that mean nothing, assigned as an experimenter would. A third of viewers are True."""
    viewer, stimulus = (pd.factorize(table[name])[0] for name in ("viewer", "stimulus"))
    trial = table.groupby(["viewer", "stimulus", "trial"], sort=False).ngroup()
    if design == "between":
        return (rng.permutation(viewer.max() + 1) % 3 == 0)[viewer]
    if design == "by stimulus":
        return (rng.permutation(stimulus.max() + 1) % 2 == 0)[stimulus]
    if design == "interleaved":
        return (rng.random(trial.max() + 1) < 0.5)[trial]
    late = table["trial"].astype(int).groupby(viewer).rank(method="dense", pct=True) > 0.5
    return late.to_numpy() ^ (rng.permutation(viewer.max() + 1) % 2 == 0)[viewer]


def title(design, crossed):
    return f"{design} × real {crossed}" if crossed else design


def false_alarms():
    tests = ["A measure", "How", "Where", "Both", "Maps", "HMM chains", "Pixels", "Association"]
    yield "Sham condition", "Study", *tests
    for design, name, crossed in CELLS:
        study, rows = real(name), []
        regions = eg.hmm.fit(study, None, 3, restarts=8)["all"]
        groups = eg.consensus(study, "viewers", 2)
        by = [crossed, "sham"] if crossed else ["sham"]
        for seed in range(RUNS):
            labels = sham(study.fixations, design, np.random.default_rng(seed))
            fake = replace(study, fixations=study.fixations.assign(sham=labels))
            options, term = {"permutations": 199, "seed": seed}, ":".join(by)
            result = eg.compare(fake, by, **options)
            p = [*result.overall.loc[term], result.maps[term].clusters["p"].min()]
            if not crossed:
                p.append(eg.hmm.compare_conditions(fake, "sham", regions, **options).p)
                p.append(eg.hmm.pixel_test(fake, "sham", **options)["p_adjusted"].min())
            if design == "between" and not crossed:
                known = pd.Series(labels, study.fixations["viewer"])
                p.append(eg.association(groups, known, **options)["p"].item())
            rows.append([(result.effects.loc[term, "p"] <= 0.05).mean(), *(np.array(p) <= 0.05)])
        rates = [f"{rate:.1%}" for rate in np.mean(rows, axis=0)]
        yield title(design, crossed), name, *rates, *[""] * (len(tests) - len(rates))


def t_test(table, values, design, crossed):
    """The matching t-test of each measure: its standard error and p."""
    if design == "by stimulus" or (design == "between" and not crossed):
        unit = "stimulus" if design == "by stimulus" else "viewer"
        means = values.groupby([table["sham"], table[unit]]).mean()
    else:
        between, within = ("sham", crossed) if design == "between" else (crossed, "sham")
        cells = values.groupby([table[name] for name in (within, between, "viewer") if name]).mean()
        first, second = cells.index.levels[0]
        means = cells.loc[second] - cells.loc[first]
        if not crossed:
            return means.sem().to_numpy(), stats.ttest_1samp(means, 0, nan_policy="omit").pvalue
    a, b = (means.loc[level] for level in means.index.levels[0])
    p = stats.ttest_ind(a, b, equal_var=False, nan_policy="omit").pvalue
    return np.hypot(a.sem(), b.sem()).to_numpy(), p


def regression(table, values):
    """The p of each measure's t-test with the stimuli as covariates, for one trial a viewer."""
    label, own = (
        x - x.groupby(table["stimulus"]).transform("mean") for x in (table["sham"] * 1.0, values)
    )
    r, freedom = own.corrwith(label).to_numpy(), len(table) - table["stimulus"].nunique() - 1
    return 2 * stats.t.sf(np.abs(r) * np.sqrt(freedom / (1 - r**2)), freedom)


def planted():
    """An effect of 2.2 standard errors is added to each measure, over main effects of ten."""
    yield (
        "Planted effect",
        "Study",
        "Rejected without it",
        "Coverage",
        "Power",
        "The t-test's power",
    )
    for design, name, crossed in CELLS:
        table = eg.trial_table(real(name))
        values, by = table[list(table.attrs["units"])], [crossed, "sham"] if crossed else ["sham"]
        tables = [
            table.assign(sham=sham(table, design, np.random.default_rng(n))) for n in range(RUNS)
        ]
        error = np.mean([t_test(t, values, design, crossed)[0] for t in tables[:30]], axis=0)
        rows = []
        for seed, fake in enumerate(tables):
            plan, marks = eg.stats.Design.of(fake, by), [fake[n] == fake[n].max() for n in by]
            base = values + np.outer(np.sum(marks, axis=0), 10 * error) * bool(crossed)
            shifted = base + np.outer(np.prod(marks, axis=0), 2.2 * error)
            null, found = (
                eg.stats.measure_tests(plan, own, 399, seed).effects.loc[":".join(by)]
                for own in (base, shifted)
            )
            covered = (found["low"] <= 2.2 * error) & (2.2 * error <= found["high"])
            theirs = t_test(fake, shifted, design, crossed)[1]
            rows.append([null["p"] <= 0.05, covered, found["p"] <= 0.05, theirs <= 0.05])
            if table["viewer"].is_unique:
                rows[-1].append(regression(fake, shifted) <= 0.05)
        rates = [f"{rate:.1%}" for rate in np.mean(rows, axis=(0, 2))]
        yield title(design, crossed), name, *rates[:3], ", or by stimulus ".join(rates[3:])


def accuracy():
    yield "Study", "Groups", "Balanced accuracy", "Over ten seeds", "With shuffled labels"
    for name, by in [("koehler_tasks", "task"), ("hall_geng", "task"), ("carr_reading", "age")]:
        runs = pd.concat(eg.compare(real(name), by, seed=n).classification for n in range(10))
        own = runs["accuracy"]
        spread = f"{own.min():.3f} to {own.max():.3f}"
        groups = round(1 / runs["chance"].iloc[0])
        yield name, groups, f"{own.iloc[0]:.3f}", spread, f"{runs['shuffled'].mean():.3f}"


def timed(viewers):
    """The seconds of CPU for each part of a comparison."""
    study, times = eg.simulate(viewers, 100, viewer_groups=2), []
    with joblib.parallel_config(n_jobs=1), threadpool_limits(1):
        warm = eg.compare(eg.simulate(12, 4), "viewer_group")
        _ = warm.maps, warm.text  # load the kernels
        times.append(time.process_time())
        result = eg.compare(study, "viewer_group")
        for part in ("effects", "text", "maps"):
            getattr(result, part)
            times.append(time.process_time())
    return np.diff(times)


def growth():
    yield "Viewers, of 100 stimuli", "Measures", "Where and accuracy", "Maps", "All", "Peak memory"
    for viewers in (30, 300):
        times, peak = with_peak(timed, viewers)
        yield viewers, *(f"{t:.2f} s" for t in [*times, sum(times)]), peak


if __name__ == "__main__":
    with joblib.parallel_config(n_jobs=1):
        for name in sys.argv[1:] or ["false_alarms", "planted", "accuracy", "growth"]:
            print_table(globals()[name]())
