import numpy as np
import pytest
from sklearn.cluster import KMeans

from ensemblegaze.cluster import kmeans
from ensemblegaze.trust.gaps.partitions import partition
from ensemblegaze.trust.gaps.search import whiten


def cloud(seed):
    rng = np.random.default_rng(seed)
    items, directions, k = rng.integers([20, 1, 2], [300, 8, 7])
    centres = rng.normal(0, 3, (k, directions))
    return rng.normal(size=(items, directions)) + centres[rng.integers(k, size=items)], int(k)


@pytest.mark.parametrize("seed", range(12))
def test_small_and_large_clouds_are_assigned_alike(seed, monkeypatch):
    points, k = cloud(seed)
    found = []
    for least in (0, 10**6):
        monkeypatch.setattr(kmeans, "COMPILED_ITEMS", least)
        gain, *_ = partition(whiten(points), k, np.random.default_rng(seed))
        found.append((kmeans.kmeans(points, k, 10, seed).tolist(), round(gain, 7)))
    assert found[0] == found[1]


@pytest.mark.parametrize("seed", range(12))
def test_it_is_as_tight_as_scikit_learns(seed):
    points, k = cloud(seed)
    labels = kmeans.kmeans(points + 1e6, k, 100, seed)
    inertia = sum(points[labels == g].var(axis=0).sum() * (labels == g).sum() for g in range(k))
    assert inertia <= 1.002 * KMeans(k, n_init=10, random_state=0).fit(points).inertia_


def test_a_partitions_gain_is_that_of_its_labels():
    points = np.random.default_rng(0).normal(size=(90, 3)) + 9 * np.eye(3).repeat(30, axis=0)
    white = whiten(points)
    _, gain, labels = partition(white, 3, np.random.default_rng(0))
    within = sum(np.cov(white[:, labels == g], bias=True) for g in range(3)) / 3
    assert np.bincount(labels).tolist() == [30, 30, 30]
    assert gain == pytest.approx(np.log(1 / 3) - np.log(np.linalg.det(within)) / 2)
