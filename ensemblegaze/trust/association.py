"""Do groups or scores go with something else that is known about the items?"""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import GazeError, did_you_mean
from ..recipes import get_recipe
from ..results import Grouping
from ..stats.factors import MEAN, is_missing, is_quantity, item_means, own_columns
from ..stats.hypothesis import Hypothesis, basis
from ..stats.relabelling import Relabellings, p_values
from ..study import ITEM, Axis, Study
from ..words import listed, plain

TESTED = {"groups": "groups", "score": "first score", "directions": "reliable directions together"}


def association(
    result: Any, known: str | pd.Series, *, permutations: int = 1999, seed: int = 0
) -> pd.DataFrame:
    """Test a grouping, or a verdict's groups and scores, against a known property of the items.

    Parameters
    ----------
    result
        Any grouping, or a verdict.
    known
        A column of ``study.fixations`` or ``study.stimuli``, or a Series by id. Of a column of
        numbers that varies within items, each item's mean is taken. Decimal numbers, and whole
        numbers with more than ten values, are quantities. Anything else is a category.
    permutations, seed
        How often the items are shuffled, and the seed of those shuffles.

    Returns
    -------
    DataFrame
        A row each for the ``groups``, the first ``score``, and all reliable ``directions`` at once:
        the items that have a value, the shared variance (Cramér's V² for two categories, η² for a
        category and a quantity, r² or R² for quantities) and p. If means were taken, the column
        ``known`` says so.
    """
    values = (
        item_values(result.study, result.axis, known) if isinstance(known, str) else _by_id(known)
    )
    tested = {"groups": None if result.labels is None else result.labels.astype(str).to_frame()}
    if isinstance(result, Grouping):
        result.check_one_group_each("The test")
    else:
        tested["score"] = None if result.scores is None else result.scores[["score"]]
        tested["directions"] = result.directions
    rows = {}
    for name, ours in tested.items():
        if ours is not None:
            ours, theirs = ours.align(values[~is_missing(values)].infer_objects(), "inner", axis=0)
            if theirs.empty:
                raise GazeError(f"The known values' ids are not those of the {result.axis}.")
            if theirs.nunique() < 2:
                raise GazeError(f"The known values do not differ between the {result.axis} tested.")
            sides = (
                ours,
                theirs.to_frame() if is_quantity(theirs) else theirs.astype(str).to_frame(),
            )
            draws = Relabellings.draw(np.zeros(len(ours), int), permutations, seed)
            rows[name] = {"items": len(ours), **_overlap([_basis(side) for side in sides], draws)}
    if not rows:
        raise GazeError(f"A verdict of {result.kind!r} has no groups or scores to test.")
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("tested")
    if isinstance(known, str) and values.name != known:
        table["known"] = values.name
    table.attrs = {
        "recipe": get_recipe(result.settings.get("recipe", "robust")).record(),
        "permutations": int(permutations),
        "seed": int(seed),
        "data": repr(result.study),
        "procedure": f"The {listed([TESTED[name] for name in rows])} of the {result.axis} were "
        f"tested against {plain(values.name or 'a known property')} by {permutations:,} "
        f"permutations of the {result.axis} (seed {seed}), allowing for unequal variances.",
    }
    return table


def item_values(study: Study, axis: Axis, column: str) -> pd.Series:
    """Each viewer's or stimulus's value in a column: the mean, if it has several numbers."""
    if axis == "stimuli" and column in study.stimuli:
        return study.stimuli[column]
    name = column if column in study.fixations else column.removeprefix(MEAN)
    if name not in study.fixations:
        choices = [own for own in own_columns(study) if axis == "stimuli" or own in study.fixations]
        raise GazeError(
            f"{study.name} has no column {column!r} for {axis}.{did_you_mean(column, choices)} "
            f"It has {', '.join(map(repr, choices)) or 'none of its own'}."
        )
    values = study.fixations[name].set_axis(study.fixations[ITEM[axis]])
    if pd.api.types.is_numeric_dtype(values) and (values.groupby(level=0).nunique() > 1).any():
        return item_means(study, ITEM[axis], name).rename(MEAN + name)
    return _by_id(values)


def _by_id(known: pd.Series) -> pd.Series:
    """One value for each id. Counting an id once for each of its rows would fake significance."""
    known = pd.Series(known)
    values = known.groupby(known.index.astype(str))
    if (mixed := values.nunique() > 1).any():
        raise GazeError(
            f"{known.name!r} varies within {known.index.name or 'id'} {mixed.idxmax()!r}. "
            "To test it as a condition, use ensemblegaze.compare."
        )
    return values.first()


def _basis(table: pd.DataFrame) -> np.ndarray:
    """Orthonormal columns for how the items differ. Text is a category, and a gap is average."""
    columns = pd.get_dummies(table).astype(float)
    return basis(((columns - columns.mean()) / columns.std()).fillna(0).to_numpy())


def _overlap(sides: list[np.ndarray], draws: Relabellings) -> dict[str, float]:
    """The variance that two sets of columns share, from 0 to 1, and its p."""
    few, many = sorted(sides, key=np.size)  # the work grows with the columns that are permuted
    if not few.size:
        return {"shared_variance": 0.0, "p": 1.0}
    ratios = Hypothesis.of_columns(few).f_ratios(many[:, :, None], flips=False)
    p = p_values(ratios(draws.unchanged)[0], draws.each(ratios, few.size))
    return {"shared_variance": ((few.T @ many) ** 2).sum() / few.shape[1], "p": p.item()}
