import os
import subprocess
import sys

import joblib
import nbformat
import numba
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import ensemblegaze as eg
from ensemblegaze.parallel import spread
from ensemblegaze.parallel._lanes import WIDTH, if_above, in_lanes, padded, sum_of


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


@numba.njit
def in_every_lane(table):
    rows = in_lanes(table)
    for n in range(rows.shape[1]):
        a, b, total = rows[0, n], rows[1, n], 0.0
        total += 2.0 * a - b / 4.0
        rows[2, n] = max(total, b) * if_above(a, b, 1.0, a)


def test_lanes_compute_what_numpy_does():
    table = padded(3, 21)
    a, b = table[:2] = np.random.default_rng(0).normal(size=(2, 24))
    in_every_lane(table)
    np.testing.assert_allclose(table[2], np.maximum(2 * a - b / 4, b) * np.where(a > b, 1, a))
    assert sum_of(table, 1, 2) == pytest.approx(b[2 * WIDTH :].sum())


def test_a_small_study_is_judged_without_numba():
    code = (
        "import sys, ensemblegaze as eg\n"
        "eg.verdict(eg.consensus(eg.simulate(), k=3))\n"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_notebook_hears_of_compiling_and_progress_but_not_as_an_error(tmp_path, monkeypatch):
    code = (
        "from ensemblegaze.parallel import _lanes, bars, spread\n"
        "bars.PATIENCE_S = 0\n"
        "spread(lambda n: _lanes.padded(n, n), [1, 2], 'Work')"
    )
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    for compiles in (1, 0):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
        outputs = NotebookClient(notebook).execute().cells[0].outputs
        streams = [output for output in outputs if output.output_type == "stream"]
        text = "".join(stream.text for stream in streams)
        assert {stream.name for stream in streams} == {"stdout"}
        assert (text.count("Compiling"), "Work" in text, "\n" in text) == (compiles, True, False)
