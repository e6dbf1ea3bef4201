"""``verdict``: do the viewers or stimuli fall into groups, and does a grouping hold?"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any, Literal

import numpy as np
import pandas as pd

from ...cluster.twoway import Subspaces
from ...errors import GazeError, check_choice, check_count
from ...features.effects import confounding
from ...features.placing.eligibility import eligible, without
from ...features.placing.views import how_view, where_view
from ...features.reliability import LEAST_REPLICATES
from ...recipes import Recipe, get_recipe
from ...results import Grouping, View, name_set_aside
from ...screening import apply_exclusions
from ...study import ITEM, OTHER, Axis, Scanpaths, Study, item_of
from ..faults.artefacts import Suspects
from ..faults.trial_conditions import pooled_condition
from ..gaps.testing import LEAST_ITEMS
from ..resampling import Split, cut_into_parts, in_halves, named_split, random_splits, replicates_of
from .concluding import conclude, with_given
from .findings import examine
from .verdict_result import Verdict

VIEWS = {"how": how_view, "where": where_view}


def verdict(
    subject: Study | Grouping,
    axis: Axis | None = None,
    *,
    recipe: str | Recipe | None = None,
    view: Literal["how", "where"] | None = None,
    split: str | None = None,
    splits: int = 10,
    seed: int = 0,
) -> Verdict:
    """Say whether a study's viewers or stimuli fall into groups, or whether a grouping holds.

    Parameters
    ----------
    subject
        A study, or any grouping. A grouping brings its own axis, recipe and view.
    axis, recipe
        For a study, ``"viewers"`` and ``"robust"`` by default.
    view
        ``"how"`` the eyes move or ``"where"`` they look. None searches both for viewers, and
        corrects for that.
    split
        A column with two values, such as a session, that names the halves: test and retest.
    splits, seed
        Otherwise, how many random splits there are, and which: of the stimuli for viewers, of the
        viewers for stimuli, and of the trials for HMM groups or where stimuli are few.

    Returns
    -------
    Verdict
        A paragraph, the ``kind`` of answer, and each item's score or group. ``docs/verdict.md`` has
        the method and its error rates.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> eg.verdict(eg.simulate(), "viewers").k
    3
    """
    check_count("seed", seed, 0)
    check_count("splits", splits, 2)
    check_choice("view", view, [None, *VIEWS])
    settings = {"method": "Verdict", "splits": splits, "split": split, "seed": seed}
    if isinstance(subject, Grouping):
        if recipe is not None or view is not None or axis not in (None, subject.axis):
            raise GazeError(
                f"This grouping is of {subject.axis}, and brings its own recipe and view."
            )
        return _of_grouping(subject, settings)
    if not isinstance(subject, Study):
        raise GazeError(f"A verdict needs a study or a grouping, not {type(subject).__name__}.")
    axis, recipe = axis or "viewers", get_recipe(recipe or "robust")
    item_of(axis)
    names = [view] if view else ["how", "where"] if axis == "viewers" else ["how"]
    settings |= {"recipe": recipe} | ({"measures": "tensor"} if "how" in names else {})
    excluded = apply_exclusions(subject, recipe, axis)[1]
    blank = Verdict("too_little_data", subject, axis, {}, settings, excluded)
    makers = [partial(VIEWS[name], axis=axis, recipe=recipe) for name in names]
    return _judge(blank, subject, ITEM[OTHER[axis]], makers)


def _of_grouping(given: Grouping, settings: dict[str, Any]) -> Verdict:
    given.check_one_group_each("A verdict")
    settings = settings | {"recipe": given.settings["recipe"], "judged": given.settings["method"]}
    aside = dict(given.set_aside)
    blank = Verdict(
        "too_little_data",
        given.study,
        given.axis,
        {},
        settings,
        dict(given.excluded),
        set_aside=aside,
    )
    result = _judge(
        blank, without(given.study, given.axis, aside), given.replicate, [given.view_of], given
    )
    second_steps = given.second_steps if isinstance(given, Subspaces) else {}
    within = settings | {"split": None}
    return replace(
        result, nested={n: _of_grouping(step, within) for n, step in second_steps.items()}
    )


def _judge(
    result: Verdict,
    study: Study,
    replicate: str,
    makers: Sequence[Callable[[Study], View]],
    given: Grouping | None = None,
) -> Verdict:
    """Fill in a blank verdict from the views that `makers` make of the study."""
    axis, settings, suspects = result.axis, result.settings, Suspects(study, result.axis)
    whole = study
    study, paths, facts = _with_replicates(whole, axis, replicate)
    notes = [confounding(paths.index, axis)]
    result = replace(result, evidence=facts | {"in_sets": bool(notes[0])})
    if facts["items"] < LEAST_ITEMS or facts["replicates"] < LEAST_REPLICATES:
        return replace(result, caveats=tuple(filter(None, notes)))
    if column := settings["split"]:
        named, result.evidence["halves"] = named_split(whole, paths, column)
        splits = [named]
        _check_shared(paths.index, axis, named, column)
    else:
        splits = random_splits(
            paths.index, facts["replicate"], settings["splits"], settings["seed"]
        )

    views = []
    for make in makers:
        try:
            if given:
                views.append((make(study), result.set_aside))
            else:
                views.append(
                    eligible(study, axis, settings["recipe"], make, attrgetter("weighted"))[1:]
                )
        except GazeError as error:
            if make is makers[0]:
                raise
            notes.append(str(error))
    views = [(view, aside) for view, aside in views if len(view.scores) >= LEAST_ITEMS]
    options = {"replicates": facts["replicates"], "named": bool(column), "seed": settings["seed"]}
    findings = []
    for view, aside in views:
        rows = paths.index.get_indexer(view.scanpaths)
        pairs = in_halves(view.scores_from, [(a[rows], b[rows]) for a, b in splits])
        if pairs and not (notes[0] and view.scores.empty):
            finding = examine(view, pairs, suspects, searches=len(views), **options)
            findings.append(replace(finding, set_aside=aside))
    if findings:
        result = conclude(result, findings)
        notes += [pooled_condition(result.study, axis, settings["recipe"], column)]
    if findings and given and given.k > 1:
        refits = in_halves(
            lambda keep: given.refit(study.select(paths.by_row(keep))).labels, splits
        )
        result = with_given(result, given, refits, suspects)
    return replace(result, caveats=tuple(filter(None, [*notes, *name_set_aside(result.set_aside)])))


def _with_replicates(
    study: Study, axis: Axis, replicate: str
) -> tuple[Study, Scanpaths, dict[str, Any]]:
    """The study, cut into parts if viewers have only a few long trials, and what can be split."""
    paths = study.scanpaths()
    unit, count = replicates_of(paths.index, axis, replicate)
    if (
        count < LEAST_REPLICATES
        and axis == "viewers"
        and (parted := cut_into_parts(study)).in_parts
    ):
        parts = parted.scanpaths()
        if (in_parts := replicates_of(parts.index, axis, "trial"))[1] >= LEAST_REPLICATES:
            study, paths, (unit, count) = parted, parts, in_parts
    items = len(paths.index.levels[axis == "stimuli"])
    return (
        study,
        paths,
        {"items": items, "replicate": unit, "replicates": count, "in_parts": study.in_parts},
    )


def _check_shared(paths: pd.MultiIndex, axis: Axis, split: Split, column: str) -> None:
    codes = paths.codes[axis == "stimuli"]
    if (shared := len(np.intersect1d(codes[split[0]], codes[split[1]]))) < LEAST_ITEMS:
        raise GazeError(
            f"split needs at least {LEAST_ITEMS} {axis} with both values of {column!r}, "
            f"and there are {shared}."
        )
