from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import ensemblegaze as eg
from benchmarks import plain
from ensemblegaze.cluster.agreement import align

RAW = replace(eg.PAPER, scalings=("raw", "raw", "raw"))


def blobs(seed, items, k=3, apart=4):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(items, 5)) + apart * np.eye(5)[np.arange(items) % k])


@pytest.mark.parametrize(("seed", "items"), [(0, 45), (1, 120), (2, 400)])
def test_base_methods_agree_with_scikit_learn(seed, items):
    table = blobs(seed, items, apart=3)
    ours = eg.cluster.BaseMethods(table, RAW).members(3)
    for method, theirs in zip(ours, plain.members(table.to_numpy(), 3, 100), strict=True):
        assert metrics.adjusted_rand_score(ours[method], theirs) > 0.98, method


def test_a_graph_in_more_parts_than_k_joins_the_nearest_parts():
    table = pd.DataFrame({"x": np.repeat([0, 100, 1000], 20) + np.tile(np.arange(20) / 10, 3)})
    for seed in range(3):
        labels = eg.cluster.BaseMethods(table, seed=seed).members(2)["spectral"]
        assert labels.tolist() == [0] * 40 + [1] * 20


@given(st.integers(0, 10_000))
def test_quality_is_scikit_learns(seed):
    table = blobs(seed, 14)
    labels = np.r_[0, 1, np.random.default_rng(seed).integers(6, size=12)]
    ours = eg.cluster.quality(table, pd.DataFrame({"labels": labels})).iloc[0]
    np.testing.assert_allclose(ours, [index(table, labels) for index in plain.INDICES], rtol=1e-6)


@pytest.mark.parametrize("k", [2, 3, 5])
def test_the_vote_finds_a_planted_k(k):
    table = eg.cluster.sweep(blobs(k, 100, k, apart=9))
    assert table.index.levels[0].tolist() == list(range(2, 11))
    assert eg.cluster.vote(table).index[0] == k


@given(st.integers(0, 10_000), st.integers(2, 5), st.integers(2, 5))
def test_agreement_is_scikit_learns_after_alignment(seed, ours, theirs):
    rng = np.random.default_rng(seed)
    reference = pd.Series(rng.integers(theirs, size=40))
    labels = reference.where(rng.random(40) < 0.5, rng.integers(ours, size=40))
    labels = labels.map(dict(enumerate(rng.permutation(5))))
    pair = reference, align(labels, reference)
    expected = [
        metrics.cohen_kappa_score(*pair),
        metrics.accuracy_score(*pair),
        *metrics.precision_recall_fscore_support(*pair, average="macro", zero_division=0)[:3],
        metrics.matthews_corrcoef(*pair),
        metrics.adjusted_rand_score(reference, labels),
        metrics.normalized_mutual_info_score(reference, labels),
    ]
    np.testing.assert_allclose(eg.agreement(labels, reference), expected, atol=1e-12)


def test_agreement_matches_by_id_and_finds_the_best_alignment():
    reference = pd.Series([0, 0, 0, 1, 1], list("abcde"))
    labels = pd.Series(["x", "x", "x", "y", "y"], list("edcba"))
    assert eg.agreement(labels, reference)["accuracy"] == pytest.approx(0.8)
    with pytest.raises(eg.GazeError, match="share no item"):
        eg.agreement(labels.add_prefix("_"), reference)


@pytest.mark.parametrize("seed", range(5))
def test_rounding_does_not_choose_among_equal_eigenvectors(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.lognormal(size=(15, 1)))
    exact, eigh = eg.cluster.BaseMethods(table, "paper"), np.linalg.eigh
    expected = [exact.members(k)["spectral"].tolist() for k in range(2, 11)]
    monkeypatch.setattr(np.linalg, "eigh", lambda m: eigh(m + rng.normal(0, 1e-16, m.shape)))
    rounded = eg.cluster.BaseMethods(table, "paper")
    assert [rounded.members(k)["spectral"].tolist() for k in range(2, 11)] == expected
