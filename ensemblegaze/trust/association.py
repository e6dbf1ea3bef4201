"""Do groups or scores go with something else that is known about the items?"""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import GazeError, check_count
from ..results import Grouping
from ..study import ITEM, Axis, Study


def overlap_test(
    left: np.ndarray, right: np.ndarray, permutations: int, seed: int
) -> tuple[float, float]:
    """The variance that two sets of columns share, from 0 to 1, and its permutation p-value."""
    left, right = _basis(left), _basis(right)
    if not (left.size and right.size):
        return 0.0, 1.0
    rng = np.random.default_rng(seed)
    observed = ((left.T @ right) ** 2).sum()
    shuffled = [
        ((left.T @ right[rng.permutation(len(right))]) ** 2).sum() for _ in range(permutations)
    ]
    p = (1 + np.sum(np.array(shuffled) >= observed - 1e-12)) / (1 + permutations)
    return observed / min(left.shape[1], right.shape[1]), p


def association(
    result: Any, known: str | pd.Series, *, permutations: int = 1999, seed: int = 0
) -> pd.DataFrame:
    """Test a grouping, or a verdict's groups and scores, against a known property of the items.

    Parameters
    ----------
    result
        Any grouping, or a verdict.
    known
        A column of ``study.fixations`` or ``study.stimuli`` with one value for each item, or a
        Series by id. Decimal numbers, and whole numbers with more than ten values, are treated
        as quantities. Anything else is a category.

    Returns
    -------
    A row each for ``groups`` and ``score``: the items that have a value, the shared variance
    (Cramér's V² for two categories, η² for a category and a quantity, r² for two quantities)
    and the p-value from shuffling the known values.
    """
    check_count("permutations", permutations)
    values = (
        item_values(result.study, result.axis, known) if isinstance(known, str) else _by_id(known)
    )
    tested = {"groups": result.labels}
    if not isinstance(result, Grouping) and result.scores is not None:
        tested["score"] = result.scores["score"]
    rows = {}
    for name, ours in tested.items():
        if ours is not None:
            ours, theirs = ours.align(
                values.replace([np.inf, -np.inf], np.nan).dropna().infer_objects(), join="inner"
            )
            if theirs.empty:
                raise GazeError(f"The known values' ids are not those of the {result.axis}.")
            if theirs.nunique() < 2:
                raise GazeError(f"The known values do not differ between the {result.axis} tested.")
            shared, p = overlap_test(_design(ours), _design(theirs), permutations, seed)
            rows[name] = {"items": len(ours), "shared_variance": shared, "p": p}
    if not rows:
        raise GazeError(f"A verdict of {result.kind!r} has no groups or scores to test.")
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("tested")


def item_values(study: Study, axis: Axis, column: str) -> pd.Series:
    """The one value that each viewer or stimulus has in a column."""
    if axis == "stimuli" and column in study.stimuli:
        return study.stimuli[column]
    if column not in study.fixations:
        choices = [*study.fixations.columns[7:], *(study.stimuli if axis == "stimuli" else [])]
        raise GazeError(f"{study.name} has no column {column!r} for {axis}. It has {choices}.")
    return _by_id(study.fixations[column].set_axis(study.fixations[ITEM[axis]]))


def _by_id(known: pd.Series) -> pd.Series:
    """One value for each id. Counting an id once for each of its rows would fake significance."""
    known = pd.Series(known)
    values = known.groupby(known.index.astype(str))
    if (mixed := values.nunique() > 1).any():
        raise GazeError(
            f"{known.name!r} varies within {known.index.name or 'id'} {mixed.idxmax()!r}."
        )
    return values.first()


def _design(values: pd.Series) -> np.ndarray:
    numeric = pd.api.types.is_numeric_dtype(values)
    if numeric and (values.nunique() > 10 or (values.astype(float) % 1).any()):
        return values.to_numpy(float)[:, None]
    return pd.get_dummies(values).to_numpy(float)


def _basis(columns: np.ndarray) -> np.ndarray:
    vectors, sizes, _ = np.linalg.svd(columns - columns.mean(axis=0), full_matrices=False)
    return vectors[:, sizes > 1e-9 * sizes.max(initial=0)]
