"""The tests of maps against MNE, and those of measures against statsmodels' mixed models."""

import os
import warnings

import mne
import numpy as np
import statsmodels.formula.api as smf

import ensemblegaze as eg
from ensemblegaze.features.maps import smoothed_maps
from ensemblegaze.stats.clusters import MapTest, find_clusters
from ensemblegaze.stats.relabelling import p_values

from .harness import Case
from .real_studies import real_study


def map_case(study, by, cells=64, permutations=999):
    table = study.fixations
    viewer = table.groupby("viewer").ngroup().to_numpy()
    places = table[["x", "y"]].to_numpy() / study.stimuli[["width", "height"]].max().to_numpy()
    maps = smoothed_maps(places, viewer, (cells, cells), 2, 100 / np.bincount(viewer)[viewer])
    maps += np.random.default_rng(0).normal(0, 1e-4, maps.shape)  # MNE cannot take an empty cell
    labels = table.groupby("viewer")[by].first()
    second = (labels == labels.max()).to_numpy()

    def ours():
        hypothesis = eg.stats.Hypothesis.of_columns(second[:, None].astype(float))
        draws = eg.stats.Relabellings.draw(np.zeros(len(maps), int), permutations, 0)
        test = MapTest.of(maps[:, None], hypothesis, draws, np.ones((cells, cells), bool))
        return p_values(find_clusters([test])[1][0], test.null[:, None])

    def peer():
        groups = [maps[second], maps[~second]]
        return mne.stats.permutation_cluster_test(
            groups, n_permutations=permutations + 1, out_type="mask", verbose="error"
        )[2]

    def check(ours, theirs):
        assert abs(ours.min() - theirs.min()) < 0.08  # each has its own random permutations

    work = f"Cluster test, {len(maps)} maps of {cells} × {cells}, {permutations} permutations"
    return Case(work, "MNE", ours, peer, check, 10)


def measures_case(study, by):
    table = eg.trial_table(study)
    names = list(table.attrs["units"])

    def peer():
        with warnings.catch_warnings(action="ignore"):
            models = [
                smf.mixedlm(f"{n} ~ C({by})", table.dropna(subset=n), groups="viewer")
                for n in names
            ]
            return [model.fit().fe_params.to_numpy()[1:] for model in models]

    def ours():
        return eg.stats.measure_tests(eg.stats.Design.of(table, by), table[names]).effects

    def check(ours, theirs):
        widest = [np.ptp([0, *differences]) for differences in theirs]
        assert (abs(ours["estimate"].abs() - widest) < 0.1 * (ours["high"] - ours["low"])).all()

    work = f"Tests of {len(names)} measures, {study.title}, 1,999 permutations"
    return Case(work, "statsmodels, a random intercept for viewers", ours, peer, check, 10)


def cases():
    if os.environ.get("ENSEMBLEGAZE_SHARED"):
        yield map_case(real_study("imap_culture"), "culture")
        yield measures_case(real_study("koehler_tasks"), "task")
    else:
        yield map_case(eg.hmm.simulate_faces(30, 40), "viewer_group")
        yield measures_case(eg.simulate(61, 400), "viewer_group")
