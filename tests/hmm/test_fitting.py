from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import ensemblegaze as eg
from benchmarks.speed_hmm import hmmlearn_history
from benchmarks.study_hmm import held_out_likelihood
from ensemblegaze.hmm.model import _forward_backward as passes
from ensemblegaze.hmm.model import _maths, _variational
from ensemblegaze.hmm.model.parameters import Posterior, moment_matrices
from ensemblegaze.hmm.model.sequences import read_sequences
from ensemblegaze.hmm.model.variational import _prior_chain, _prior_moments
from ensemblegaze.io.datasets.faces import SCALE, SHIFT
from ensemblegaze.parallel._lanes import padded

TIMED = ("x", "y", "duration_ms")


def study_of(*paths, **columns):
    rows = [("a", trial, *point) for trial, path in enumerate(paths) for point in path]
    return eg.Study.build(
        pd.DataFrame(rows, columns=["viewer", "trial", "x", "y"]).assign(**columns)
    )


def bound(posterior, priors, trials):
    """The variational lower bound on the trials' log evidence, at any posterior."""

    whitener, states = np.linalg.inv(priors.root), len(posterior.beta)
    scatter = whitener @ posterior.scatter @ whitener.T
    moments = moment_matrices(posterior.beta, priors.whiten(posterior.means), scatter)
    moments -= _prior_moments(priors)
    counts = posterior.chain - _prior_chain(priors, states)
    terms, steps = passes.pack(priors.whiten(trials.points), trials.starts)
    chain, forms = np.empty_like(counts), np.empty_like(moments)
    share, work = padded(states, terms.shape[1]), padded(states + 1, terms.shape[1])
    divergence = _variational.expect_chain(counts, priors.scalars, chain)
    divergence += _variational.expect_regions(moments, posterior.dof, priors.scalars, forms)
    fit = passes.emit(terms, forms, work)
    fit += passes.smooth(chain, terms, steps, work, share, counts)
    return float(fit - divergence + len(trials.points) * np.log(whitener.diagonal()).sum())


def test_the_kernels_functions_match_scipy():
    for x in np.geomspace(1e-4, 1e6, 200):
        expected = special.gammaln(x), special.digamma(x)
        assert _maths.log_gamma_and_digamma(x) == pytest.approx(expected, rel=1e-12, abs=1e-12)
    for x in np.linspace(-299, 5, 999):
        assert _maths.floored_exp(x) == pytest.approx(np.exp(x), rel=1e-12, abs=0)


@pytest.mark.parametrize(("states", "features"), [(2, ["x"]), (3, TIMED), (5, ["x", "y"])])
def test_every_step_matches_hmmlearn(study, states, features):
    one = study.select(study.fixations["viewer"] == "v01")
    options = {"states": states, "restarts": 1, "features": features, "tolerance": 0}
    first, last = (eg.hmm.fit(one, max_steps=steps, **options) for steps in (1, 12))
    theirs = hmmlearn_history(first["v01"].posterior, first.priors, first.trials(), 12)
    np.testing.assert_allclose(last["v01"].history, theirs, rtol=1e-10)
    assert bound(first["v01"].posterior, first.priors, first.trials()) == pytest.approx(theirs[0])
    assert not last["v01"].converged


def test_with_one_state_the_bound_is_the_evidence():
    models = eg.hmm.fit(study_of([(3, 4)]), states=1, priors=eg.hmm.Priors([0, 1], np.eye(2) * 8))
    evidence = stats.multivariate_t([0, 1], np.eye(2) * 8 * 2 / 4, df=4).logpdf([3, 4])
    assert models["a"].bounds[1] == pytest.approx(evidence)


@pytest.mark.parametrize("name", ["paper", "demo"])
def test_bounds_match_and_reach_the_toolboxs(faces, toolbox, name):
    table = faces.fixations.dropna(subset="duration_ms", ignore_index=True)
    table[["x", "y"]] = table[["x", "y"]] * SCALE + SHIFT
    study, oracle = replace(faces, fixations=table), toolbox(f"vbhmm_{name}")
    mean, precision, *scalars = (
        oracle["hyperparameters"][key] for key in ["m0", "W0", "beta0", "nu0", "alpha0", "epsilon0"]
    )
    priors = eg.hmm.Priors(mean, np.linalg.inv(precision), *scalars)
    models, trials, reached = eg.hmm.fit(study, priors=priors), read_sequences(study), []
    for (viewer, model), subject in zip(models.items(), oracle["subjects"], strict=True):
        own = trials.take((trials.table["viewer"] == viewer).to_numpy())
        for fit in subject["fits"]:
            q = {key: np.array(value) for key, value in fit["posterior"].items()}
            chain = np.vstack([q["alpha"], q["epsilon"]])
            posterior = Posterior(chain, q["beta"], q["nu"], q["m"], np.linalg.inv(q["W"]))
            assert abs(bound(posterior, priors, own) - fit["bound_at_posterior"]) < 1e-8
            reached.append(model.bounds[fit["K"]] >= fit["bound_at_posterior"] - 0.01)
        assert np.diff(model.history).min() > -1e-9
    assert len(reached) == 96
    assert np.mean(reached) >= 0.95


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("states", [1, 2, 3])
def test_a_planted_hmm_is_recovered(sample, seed, states):
    chain = np.random.default_rng(seed).dirichlet([4] * states, states + 1)
    means = [[0, 0], [80, 0], [30, 90]][:states]
    truth = eg.hmm.HMM.build(means, [[100, 40], [40, 150]], chain[0], chain[1:])
    paths, planted = sample(truth, 120, 6, np.random.default_rng(seed))
    models = eg.hmm.fit(study_of(*paths), states=range(1, 5), restarts=8, seed=seed)
    model = models["a"]
    assert model.states == states
    assert model.startprob.argmax() == 0
    assert eg.agreement(eg.hmm.decode(models).to_numpy(int), np.concatenate(planted))["ari"] > 0.95
    assert eg.hmm.divergences({0: model, 1: truth}).iloc[0, 1] < 0.05


def test_results_depend_on_neither_threads_nor_other_viewers(study, models):
    options = {"priors": models.priors, "restarts": 50}
    with joblib.parallel_config(n_jobs=1):
        serial = eg.hmm.fit(study, **options)
    with joblib.parallel_config(n_jobs=3):
        threaded = eg.hmm.fit(study, **options)
    alone = eg.hmm.fit(study.select(study.fixations["viewer"] == "v07"), **options)
    assert eg.hmm.describe(serial).equals(eg.hmm.describe(threaded))
    np.testing.assert_allclose(alone["v07"].means, serial["v07"].means)


@pytest.mark.parametrize("priors", ["data", "learned"])
def test_units_do_not_matter(study, priors):
    before = study.fixations.copy()
    scaled = replace(study, fixations=before.assign(x=before["x"] / 320 + 7, y=before["y"] / 420))
    pixels, shares = (eg.hmm.fit(s, restarts=4, priors=priors) for s in (study, scaled))
    for viewer, model in pixels.items():
        np.testing.assert_allclose(model.chain, shares[viewer].chain, atol=2e-3)
        np.testing.assert_allclose(model.means, (shares[viewer].means - [7, 0]) * [320, 420], 1e-3)
    pd.testing.assert_frame_equal(study.fixations, before)


coordinates = st.sampled_from([0.0, 1e-3, 5, 160, 161, -300, 1e5])


@given(
    st.lists(st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=4), min_size=1),
    st.sampled_from(["data", "paper", "learned"]),
)
def test_any_scanpaths_give_a_usable_model_whose_bound_never_falls(paths, priors):
    models = eg.hmm.fit(study_of(*paths), states=(3, 4), restarts=2, priors=priors)
    model = models["a"]
    eg.hmm.HMM.build(model.means, model.covariances, model.startprob, model.transmat)
    assert (np.diff(model.history) > -1e-7 * abs(model.history[0])).all()
    assert np.isfinite(eg.hmm.log_likelihood(models)).all(axis=None)


@pytest.mark.parametrize("recipe", ["paper", "robust"])
@pytest.mark.parametrize("paths", [[[(5, 5)]], [[(5, 5)] * 4] * 6, [[(1, 2)], [(9, 4)], [(3, 3)]]])
def test_degenerate_viewers_work_in_hmmlearn(paths, recipe):
    model = eg.hmm.fit(study_of(*paths), states=3, recipe=recipe)["a"]
    assert model.states <= sum(map(len, paths))
    assert np.isfinite(model.to_hmmlearn().score(model.to_hmmlearn().sample(5, 0)[0]))


def test_the_papers_priors(study):
    priors = eg.hmm.fit(study, restarts=1, recipe="paper").priors
    assert priors.mean.tolist() == [160, 210]
    assert np.sqrt(priors.scatter.diagonal()).round().tolist() == [14, 14]
    assert priors.scalars == (0.01, 0.01, 1, 5)


def test_learned_priors_find_the_planted_size_and_predict_better(study):
    priors = eg.hmm.fit(study, restarts=4, priors="learned").priors
    assert np.sqrt(priors.scatter.diagonal() / (priors.dof - 3)) == pytest.approx(11, abs=4)
    learned, paper = (held_out_likelihood(study, name, 2).mean() for name in ("learned", "paper"))
    assert learned > paper


def test_learned_priors_beat_the_papers_on_the_faces(faces):
    learned, paper = (held_out_likelihood(faces, name, 3).mean() for name in ("learned", "paper"))
    assert learned > paper


def test_fits_by_any_columns_and_counts_what_it_leaves_out(study):
    table = study.fixations.astype({"correct": object})
    table.loc[(table["viewer"] == "v01") & (table["correct"] == 0), "correct"] = None
    table.loc[table["viewer"] == "v02", "duration_ms"] = np.nan
    changed = replace(study, fixations=table, stimuli=study.stimuli.assign(kind="upright"))
    models = eg.hmm.fit(changed, ["viewer", "correct"], restarts=1, features=TIMED)
    assert ("v01", True) in models
    assert ("v01", False) not in models
    assert (
        models.excluded
        == table[["correct", "duration_ms"]].isna().sum().add_prefix("no ").to_dict()
    )
    assert "no duration_ms" in repr(models)
    assert list(eg.hmm.fit(changed, "kind", restarts=1)) == ["upright"]
    assert list(eg.hmm.fit(changed, None, restarts=1)) == ["all"]


def test_fixed_regions_count_transitions():
    regions = eg.hmm.HMM.build([[0, 0], [100, 0]], np.eye(2))
    left, right = regions.means
    model = eg.hmm.fit(study_of([right, left, left, left], [right, left]), regions=regions)["a"]
    np.testing.assert_allclose(model.chain, [[1 / 4, 3 / 4], [3 / 4, 1 / 4], [3 / 4, 1 / 4]])
    assert (model.means == regions.means).all()


def test_subsample(demo, study):
    small = eg.hmm.subsample(demo, 5, 7, 3)
    assert (len(small.viewers), len(small.stimuli), len(small.fixations)) == (5, 7, 105)
    assert small.fixations.groupby(["viewer", "stimulus"])["onset_ms"].min().eq(0).all()
    assert "cut to 3 fixations" in small.title
    assert eg.hmm.subsample(study) is study


def test_a_sample_has_whole_trials_and_says_what_it_is():
    study = eg.simulate(8, 12)
    sample = eg.hmm.subsample(study, 5, 7)
    lengths, whole = (s.fixations.value_counts(["viewer", "stimulus"]) for s in (sample, study))
    assert len(lengths) == 5 * 7
    assert lengths.max() > 10
    assert lengths.equals(whole[lengths.index])
    assert f"of a random sample of {study.name}" in eg.consensus(sample, "viewers", 2).summary()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"states": 0}, "states must be"),
        ({"states": []}, "states must be"),
        ({"states": 2.5}, "states must be"),
        ({"restarts": 0}, "restarts must be"),
        ({"seed": None}, "seed must be"),
        ({"tolerance": -1}, "tolerance must be"),
        ({"by": "task"}, "needs the column 'task'"),
        ({"by": "x"}, "changes within a trial"),
        ({"features": ["x", "onset_ms"]}, "needs the column 'onset_ms'"),
        ({"features": ["trial"]}, "not numeric"),
        ({"features": []}, "at least one feature"),
        ({"priors": "flat"}, "priors must be one of"),
        ({"priors": eg.hmm.Priors([0], [[1]])}, "1 dimensions"),
        ({"regions": [[0, 0]]}, "regions must be an HMM"),
    ],
)
def test_bad_settings_are_named(study, options, message):
    with pytest.raises(eg.GazeError, match=message):
        eg.hmm.fit(study, **options)


@pytest.mark.parametrize(
    "make",
    [
        lambda: eg.hmm.HMM.build([[0, 0]], [[1, 2], [2, 1]]),
        lambda: eg.hmm.HMM.build([[0, 0, 0]], np.eye(2)),
        lambda: eg.hmm.HMM.build([[0, 0]], np.eye(2), [0.5]),
        lambda: eg.hmm.HMM.build([], np.eye(2)),
        lambda: eg.hmm.Priors([0, 0], np.eye(2), dof=3),
        lambda: eg.hmm.Priors([0, 0], np.eye(3)),
        lambda: eg.hmm.fit("faces"),
    ],
)
def test_impossible_parameters_are_refused(make):
    with pytest.raises(eg.GazeError):
        make()


@pytest.mark.parametrize("seed", range(6))
def test_trials_of_any_lengths_and_wild_points_match_hmmlearn(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.geometric(0.03, rng.integers(1, 30))
    points = rng.normal(300, 20, (lengths.sum() + 12, 2))
    points[rng.random(len(points)) < 0.3] += [250, 90]
    points[-1] += 900
    trial = np.arange(len(lengths) + 1).repeat([*lengths, 12])
    study = eg.Study.build(pd.DataFrame(points, columns=["x", "y"]).assign(viewer="a", trial=trial))
    options = {"states": 3, "restarts": 1, "tolerance": 0}
    first, last = (eg.hmm.fit(study, max_steps=steps, **options) for steps in (1, 6))
    theirs = hmmlearn_history(first["a"].posterior, first.priors, first.trials(), 6)
    np.testing.assert_allclose(last["a"].history, theirs, rtol=1e-9)
