import numpy as np
import pandas as pd
import pytest

import ensemblegaze as eg
from ensemblegaze.report import check, mark

SERIES = pd.Series({"a": 1.0, "b": np.nan})
FRAME = pd.DataFrame({"x": [0.5, 2.0], "name": ["p", "q"]}, ["a", "b"])


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (2 / 3, 0.667, 0.6),
        (1003, 1003.0, 1002),
        (0.0, 1e-12, 0.1),
        (0.0123, 0.012, 0.01),
        (4, np.int64(4), 400),
        (4.0, 4, None),
        (True, np.True_, False),
        ("groups", " Groups", "noise"),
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


@pytest.mark.parametrize(
    ("answer", "expected", "advice", "hinted"),
    [
        (30, 0.3, "percentage", False),
        (40, 0.3, "", True),
        ("0.3", 0.3, "without quotes", False),
        ("0,3", 0.3, "without quotes", False),
        ("30%", 0.3, "without quotes. That is right as a percentage", False),
        ("0.4", 0.3, "without quotes", True),
        ("four", 4, "without quotes", True),
        (3, "3", "as text", True),
        (pd.Series({"a": 0.3}), 0.3, ".item(). It is the right one", False),
        (pd.Series({"a": 0.4}), 0.3, ".item()", True),
        (pd.Series({"v2": 9.5}), "v2", ".index[0]", False),
        (pd.Index(["v2"]), "v2", "[0]. It is the right one", False),
        (pd.DataFrame([[4]]), 4, ".squeeze()", False),
        ([4, 4], 4, "holds 2 values", True),
        ([np.ones((2, 2)), np.ones((2, 3))], 4, "holds 2 values", True),
        (pd.Series(), 4, "holds 0 values", True),
    ],
)
def test_an_answer_in_the_wrong_form_is_told_so(answer, expected, advice, hinted, capsys):
    check(answer, expected, "Hint.")
    said = capsys.readouterr().out
    assert said.startswith("Not yet.")
    assert advice in said
    assert ("Hint." in said) == hinted


def test_marking_waits_for_an_answer_and_leaves_the_students_variables_alone(capsys):
    variables = {"pd": pd, "check": "my own", "truth": "my own"}
    for answer in ({}, {"balanced": ...}, {"balanced": 0.9}, {"balanced": 0.5}):
        mark("known_groups", "balanced", mine := variables | answer)
        assert mine == variables | answer
    marks = [line[:8] for line in capsys.readouterr().out.splitlines()]
    assert marks == ["Not answ", "Not answ", "Not yet.", "Right."]
    with pytest.raises(eg.GazeError, match="no exercise on 'truth'"):
        mark("known_groups", "truth", variables)
