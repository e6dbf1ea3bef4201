import numpy as np
import pandas as pd
import pytest

from ensemblegaze.report import check

SERIES = pd.Series({"a": 1.0, "b": np.nan})
FRAME = pd.DataFrame({"x": [0.5, 2.0], "name": ["p", "q"]}, ["a", "b"])


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (2 / 3, 0.667, 0.6),
        (1003, 1003.0, 1002),
        (0.0, 1e-12, "0"),
        (4, np.int64(4), [4, 4]),
        (4.0, 4, None),
        (True, np.True_, False),
        ("groups", " Groups", "noise"),
        ("3", "3", 3),
        ({"a", "b"}, ["b", "a"], "ab"),
        (["a", "b"], pd.Index(["a", "b"]), "ab"),
        ((2, 0.5), [2, 0.501], (0.5, 2)),
        (np.ones((2, 2)), [[1, 1], [1, 1]], 1.0),
        (np.ones(2), (1, 1), np.ones(3)),
        ({"a": 1}, pd.Series({"a": 1}), {"a": 1, "b": 2}),
        (SERIES, SERIES[::-1], SERIES.set_axis(["b", "a"])),
        (SERIES, [1, np.nan], [1, 0]),
        (FRAME, FRAME.iloc[::-1, ::-1], FRAME.assign(name="p")),
    ],
)
def test_answers(expected, right, wrong, capsys):
    for answer in (right, wrong, ...):
        check(answer, expected, "Hint.")
    assert capsys.readouterr().out == "Right.\nNot yet. Hint.\nNot answered yet.\n"
