"""``python -m benchmarks.study_verdict [PART ...]``: the figures in docs/verdict.md."""

import os
import sys
from functools import partial

os.environ["TQDM_DISABLE"] = "1"

import joblib
import numpy as np
import pandas as pd

import ensemblegaze as eg
from ensemblegaze.features.effects import codes_of, joint_effects
from ensemblegaze.features.reliability import reliable_directions
from ensemblegaze.simulators import populations
from ensemblegaze.simulators.faults import FAULTS, with_fault
from ensemblegaze.simulators.populations import CONTINUA, grouped, study_of, study_of_preferences
from ensemblegaze.simulators.strategies import planted
from ensemblegaze.study import ITEM, OTHER
from ensemblegaze.trust.gaps.testing import BELL_LEVEL, find_gaps

from .harness import print_table
from .real_studies import NAMES, by_viewer, real_study

SPLITS = 20
RUNS = int(os.environ.get("RUNS", "100"))  # of each cell that simulates fixations
THREE = (1 / 3,) * 3


def show(title, rows):
    table = pd.DataFrame(rows)
    print(f"### {title}\n")
    print_table([list(table), *table.astype(str).to_numpy()])


def runs(work, count):
    return joblib.Parallel(-1)(joblib.delayed(work)(seed) for seed in range(count))


def matched_continuum(study, axis, k, seed):
    """ARI between halves when the items' true effects are Gaussian, with the real covariance."""
    tensor = eg.feature_tensor(study, axis=axis)
    effects, rng = joint_effects(tensor, axis), np.random.default_rng(seed)
    noise = np.cov(effects.residuals.T) * (1 / effects.counts.clip(1)).mean()
    values, vectors = np.linalg.eigh(effects.items.cov() - noise)
    truth = rng.normal(size=effects.items.shape) * np.sqrt(values.clip(0)) @ vectors.T
    item, other = (codes_of(tensor.index, ITEM[name])[0] for name in (axis, OTHER[axis]))
    made = pd.DataFrame(truth[item] + rng.permutation(effects.residuals), tensor.index)
    first = (rng.permutation(other.max() + 1) % 2 == 0)[other]
    halves = [reliable_directions(joint_effects(made[half], axis)) for half in (first, ~first)]
    labels = [eg.cluster.ensemble_labels(h.scores * h.importance, k)["consensus"] for h in halves]
    return eg.agreement(*labels)["ari"]


def repeatability():
    rows = []
    for name in ("mit1003", "emod"):
        study = eg.load(name)
        for axis, k in [("stimuli", 4), ("viewers", 3)]:
            groups = eg.consensus(study, axis, k)
            ours = eg.trust.repeatability(groups, SPLITS)
            paper = eg.trust.repeatability(eg.consensus(study, axis, k, recipe="paper"), SPLITS)
            matched = runs(partial(matched_continuum, study, axis, k), SPLITS)
            verdict = eg.verdict(study, axis, splits=SPLITS)
            rows.append(
                {
                    "Study": f"{name}, {axis}, k {k}",
                    "Sizes": ", ".join(map(str, groups.sizes)),
                    "ARI, `paper`": f"{paper['ari'].mean():.2f}",
                    "ARI, `robust`": f"{ours['ari'].mean():.3f}",
                    "ARI, matched continuum": f"{np.mean(matched):.2f}",
                    "Smallest group in any half": f"{ours['smallest_share'].min():.1%}",
                    "First score, r": f"{verdict.evidence['score_r']:.3f}",
                    "Verdict": verdict.kind,
                }
            )
    show("Repeatability", rows)


def real():
    rows = []
    for name in NAMES:
        study = real_study(name)
        viewers, stimuli = eg.verdict(study), eg.verdict(study, "stimuli")
        views = viewers.views["kind"]
        rows.append(
            {
                "Study": name,
                "Viewers": f"**{viewers.kind}**" + f", k {viewers.k}" * (viewers.k > 1),
                "By how": views.get("how", ""),
                "By where": views.get("where", ""),
                "Follows": ", ".join(viewers.artefacts),
                "Stimuli": stimuli.kind,
            }
        )
    show("Real studies", rows)


def _against(study, truth):
    verdict = eg.verdict(study)
    ari = eg.agreement(verdict.labels, truth)["ari"] if verdict.k > 1 else np.nan
    return verdict.kind == "groups", verdict.k == 2, ari


def _on_images(study, count, seed):
    chosen = np.random.default_rng(seed).permutation(study.stimuli.index)[:count]
    return study.select(study.fixations["stimulus"].isin(chosen))


def known():
    koehler, hall = real_study("koehler_tasks"), real_study("hall_geng")
    searching = by_viewer(koehler, "task").str.contains("object")
    viewer, task = hall.fixations["viewer"], by_viewer(hall, "task")
    found = {
        "koehler_tasks, object search against the rest": [_against(koehler, searching)],
        "on 40 random images": runs(
            lambda seed: _against(_on_images(koehler, 40, seed), searching), 20
        ),
        "Hall and Geng, the two tasks": [_against(hall, task)],
        "without one viewer": runs(
            lambda n: _against(hall.select(viewer != hall.viewers[n]), task), 70
        ),
        "Each of the five tasks alone": [
            _against(study.select(study.fixations["task"] == name), by_viewer(study, "task"))
            for study in (koehler, hall)
            for name in study.fixations["task"].unique()
        ],
    }
    rows = []
    for name, outcomes in found.items():
        groups, two, ari = pd.DataFrame(outcomes).astype(float).T.to_numpy()
        rows.append({"Data": name, "Runs": len(groups), "`groups`": int(groups.sum())})
        rows[-1] |= {"with k 2": int(two.sum()), "Lowest ARI": f"{pd.Series(ari).min():.2f}"}
    show("Known groups", rows)


def _peers(cloud):
    from diptest import diptest
    from sklearn.mixture import GaussianMixture

    standard = (cloud - cloud.mean(axis=0)) / cloud.std(axis=0)
    first = np.linalg.svd(cloud - cloud.mean(axis=0), full_matrices=False)[0][:, 0]
    mixtures = (
        GaussianMixture(k, covariance_type="tied", n_init=3, random_state=0) for k in (1, 2, 3)
    )
    bic = [mixture.fit(standard).bic(standard) for mixture in mixtures]
    return diptest(first)[1] <= 0.05, np.argmin(bic) > 0


def _unequal_spreads(rng, viewers):
    cloud, group = grouped(rng, viewers, 0)
    return cloud * (1 + 2 * group[:, None]) + np.outer(group, [16, 0, 0, 0, 0])


def _groups(rng, viewers, **design):
    return grouped(rng, viewers, **design)[0]


def _on_cloud(draw, seed):
    cloud = draw(np.random.default_rng(seed), 60)
    gaps = find_gaps(cloud, seed)
    peers = _peers(cloud) if seed < 200 else (np.nan, np.nan)
    return gaps.k, gaps.k > 1 or gaps.bell_p <= BELL_LEVEL, *peers


def clouds(count=1000):
    cases = {name: (CONTINUA[name], 1) for name in ("Gaussian", "skewed", "heavy-tailed", "flat")}
    for distance in (3, 4, 4.5, 5, 6):
        cases[f"two equal groups, {distance} apart"] = partial(_groups, distance=distance), 2
    for distance in (5, 6):
        at = partial(_groups, distance=distance)
        cases[f"80% and 20%, {distance} apart"] = partial(at, shares=(0.8, 0.2)), 2
        cases[f"three in a triangle, {distance} apart"] = partial(at, shares=THREE), 3
        cases[f"three in a line, {distance} apart"] = partial(at, shares=THREE, in_line=True), 3
    cases["two, one three times as wide"] = _unequal_spreads, 2
    rows = []
    for name, (draw, right) in cases.items():
        k, graded, dip, bic = np.array(runs(partial(_on_cloud, draw), count), float).T
        shares = {
            "`groups`": k > 1,
            "with the right k": k == right,
            "`groups` or `unclear`": graded,
        }
        shares |= {"Dip test": dip, "BIC": bic}
        rows.append({"Cloud": name} | {key: f"{np.nanmean(v):.0%}" for key, v in shares.items()})
    show(f"Clouds of 60 items in 5 directions, {count} runs (200 for the peers)", rows)


def _kind(make, viewers, seed):
    return eg.verdict(
        make(np.random.default_rng([seed, viewers]), viewers), splits=4, seed=seed
    ).kind


def _from_traits(draw, rng, viewers):
    return study_of(draw(rng, viewers), rng)


def false_alarms():
    makers = {name: partial(_from_traits, draw) for name, draw in CONTINUA.items()}
    makers["graded preference"] = lambda rng, n: study_of_preferences(rng.uniform(0.1, 0.9, n), rng)
    rows, every = [], []
    for name, make in makers.items():
        rows.append({"Continuum": name})
        for viewers in (30, 60, 120):
            kinds = np.array(runs(partial(_kind, make, viewers), RUNS))
            every += list(kinds)
            shares = np.mean(kinds == "groups"), np.mean(kinds == "continuum")
            rows[-1][f"{viewers} viewers"] = "{:.0%} ({:.0%})".format(*shares)
    overall = np.mean(np.array(every) == "groups")
    show(
        f"`groups` (and `continuum`) said of a continuum, {RUNS} runs; {overall:.1%} overall", rows
    )


def _two_preferences(rng, viewers):
    return study_of_preferences(rng.normal(0.4 + 0.2 * (np.arange(viewers) % 2), 0.02), rng)


def preferences():
    shares = {
        f"{viewers} viewers": np.mean(
            np.array(runs(partial(_kind, _two_preferences, viewers), RUNS)) == "groups"
        )
        for viewers in (30, 60)
    }
    show("Two groups that give one target 40% and 60% of their fixations", [shares])


def _is_noise(study, images, shuffle, seed):
    study = _on_images(study, images, seed)
    if shuffle:
        study = populations.with_viewers_shuffled(study, np.random.default_rng(seed))
    return eg.verdict(study, splits=2, seed=seed).kind == "noise"


def noise():
    study = eg.load("mit1003")
    cases = {
        "10 images": (10, False),
        "10 images, shuffled": (10, True),
        "100, shuffled": (100, True),
    }
    shares = {
        name: np.mean(runs(partial(_is_noise, study, *case), 2 * RUNS))
        for name, case in cases.items()
    }
    show(f"MIT1003's viewers are `noise`, {2 * RUNS} runs", [shares])


def _with_fault(fault, seed):
    smooth = eg.simulate(viewer_groups=1, seed=seed)
    verdict = eg.verdict(with_fault(smooth, fault, smooth.viewers[::3], seed), splits=2, seed=seed)
    study = eg.simulate(seed=seed)
    groups = eg.consensus(with_fault(study, fault, study.viewers[::3], seed), k=3, seed=seed)
    said = verdict.kind == "groups"
    return said, said and not verdict.artefacts, eg.agreement(groups, planted(study))["ari"]


def faults():
    rows = []
    for fault in FAULTS:
        said, unwarned, ari = np.mean(runs(partial(_with_fault, fault), RUNS // 2), axis=0)
        rows.append({"A third of the viewers": fault, "`groups`": f"{said:.0%}"})
        rows[-1] |= {
            "with no artefact named": f"{unwarned:.0%}",
            "Planted groups, ARI": f"{ari:.2f}",
        }
    show(f"Faults, {RUNS // 2} runs", rows)


if __name__ == "__main__":
    every = (real, known, clouds, false_alarms, preferences, noise, faults, repeatability)
    parts = {part.__name__: part for part in every}
    for name in sys.argv[1:] or parts:
        parts[name]()
