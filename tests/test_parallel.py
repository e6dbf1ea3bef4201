import joblib
import pandas as pd
import pytest

import ensemblegaze as eg
from ensemblegaze.parallel import spread


def analyses():
    verdict = eg.verdict(eg.consensus(eg.simulate(12, 12, viewer_groups=2), k=2), splits=4)
    models = eg.hmm.fit(eg.simulate(6, 6), restarts=3)
    return verdict, [model.means.tolist() for model in models.values()]


def assert_same(ours, theirs):
    assert ours[0].text == theirs[0].text
    pd.testing.assert_frame_equal(ours[0].splits, theirs[0].splits)
    assert ours[1] == theirs[1]


def test_one_thread_and_three_agree():
    with joblib.parallel_config(n_jobs=1):
        alone = analyses()
    with joblib.parallel_config(n_jobs=3):
        assert_same(analyses(), alone)


def test_a_dask_cluster_gives_the_same_results():
    distributed = pytest.importorskip("dask.distributed")
    local = analyses()
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(host="127.0.0.1", **options), joblib.parallel_config("dask"):
        assert set(spread(lambda _: distributed.get_worker().name, range(4), "")) <= {0, 1}
        assert_same(analyses(), local)
