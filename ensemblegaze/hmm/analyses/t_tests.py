"""The t-tests of Chuk, Chan and Hsiao (2014). All are two-tailed."""

import numpy as np
import pandas as pd

from ...errors import GazeError
from ...recipes import Recipe
from ...stats.hypothesis import Hypothesis
from ...study import Study
from ..grouping.hmm_groups import HMMGroups
from ..model.fitting import Models
from ..model.scoring import trial_scores
from ..model.sequences import read_sequences


def likelihood_tests(source: HMMGroups | Models, study: Study | None = None) -> pd.DataFrame:
    """Test whether viewers' trials are likelier under their own HMM than under the other.

    The t-tests are paired over viewers. On the fitted trials the answer is nearly always yes, and
    between groups it is yes on a continuum too: use `ensemblegaze.verdict` and `predict` for those
    questions.

    Parameters
    ----------
    source
        A clustering into two groups, or models by viewer and a column with two values.
    study
        The trials to test on. None is the study that the models were fitted to.

    Returns
    -------
    DataFrame
        For each group or value: the mean log-likelihood of a trial under its ``own`` and the
        ``other`` HMM, with ``t``, ``df`` and ``p``. Viewers who lack either HMM are not counted.

    References
    ----------
    Chuk, Chan and Hsiao (2014), Understanding eye movements in face recognition using hidden Markov
    models, Journal of Vision.
    """
    models = source.models if isinstance(source, HMMGroups) else source
    if isinstance(source, HMMGroups) and source.axis == "viewers":
        source.check_one_group_each("The test")
        column, trials = "group", models.trials(study)
        own = trials.table["viewer"].map(source.labels)
    elif isinstance(models, Models) and len(models.by) == 2 and models.by[0] == "viewer":
        column, trials = models.by[1], models.trials(study)
        own = trials.table[column]
    else:
        raise GazeError(
            "Expected a clustering of viewers, or models by viewer and one more column."
        )
    if len(values := sorted(models.index.unique(column))) != 2:
        raise GazeError(f"The test needs two values of {column!r}, and there are {len(values)}.")
    scores = pd.DataFrame(
        {n: trial_scores(models, trials, {column: v}) for n, v in enumerate(values)}
    )
    rows = []
    for n, value in enumerate(values):
        means = scores[own == value].dropna().groupby(trials.table["viewer"]).mean()
        test = paired_test(means[n], means[1 - n])
        rows.append({"own": means[n].mean(), "other": means[1 - n].mean(), **test})
    table = pd.DataFrame(rows, pd.Index(values, name=column))
    table.attrs = trials.notes() | {
        "procedure": "Each viewer's mean log-likelihood of a trial under its own and under the "
        "other hidden Markov model was compared by two-tailed paired t-tests over viewers."
    }
    return table


def strategy_names(groups: HMMGroups, faces: bool | None = None) -> dict[int, str]:
    """Name two groups of face viewers ``holistic`` and ``analytic``.

    The group whose gaze is wider from left to right, as if over both eyes, is ``analytic``. The
    names mean nothing on other stimuli, where the groups keep their numbers.

    Parameters
    ----------
    groups
        A clustering into two groups, from `cluster`.
    faces
        Pass True if your stimuli are faces. None knows only ``faces`` and ``demo_faces``.

    Returns
    -------
    dict
        The name of each group's number.

    References
    ----------
    Chuk, Chan and Hsiao (2014), Understanding eye movements in face recognition using hidden Markov
    models, Journal of Vision.
    """
    if groups.k != 2 or len(groups.models) != 2 or "x" not in groups.models.features:
        raise GazeError("The paper's names are for two groups with one HMM of position each.")
    study = groups.study
    if faces is None:
        faces = study.name.endswith("faces") and bool(study.simulated or study.paper)
    if not faces:
        return {number: f"group {number}" for number in groups.models}
    spread = {n: m.spread(groups.settings["length"])["x"] for n, m in groups.models.items()}
    return dict(zip(sorted(spread, key=spread.__getitem__), ["holistic", "analytic"], strict=True))


def paired_test(one: pd.Series, other: pd.Series) -> dict[str, float]:
    """``t``, ``df`` and ``p`` of the differences. They are NaN if there are fewer than two."""
    differences = (one - other).dropna().to_numpy(float)
    return Hypothesis.of_mean(len(differences)).student(differences)


def behaviour(study: Study, recipe: str | Recipe = "robust") -> pd.DataFrame:
    """Summarise each viewer's eye movements, without a model.

    Returns
    -------
    DataFrame
        By viewer: the mean ``fixations`` in a trial and ``saccade_px``. If they were recorded, also
        the mean ``duration_ms``, and the ``accuracy`` from a column ``correct``.
    """
    trials = read_sequences(study, "viewer", recipe=recipe)
    table = study.fixations.iloc[trials.rows].reset_index(drop=True)
    lengths = np.hypot(*np.diff(trials.points, axis=0, prepend=0).T)
    table["saccade_px"] = np.where(trials.places > 0, lengths, np.nan)
    heads = table.iloc[trials.starts[:-1]].assign(fixations=trials.lengths)
    columns = [heads.groupby("viewer")["fixations"].mean()]
    recorded = ["saccade_px"] + ["duration_ms"] * study.has("duration_ms")
    columns += [table.groupby("viewer")[name].mean() for name in recorded]
    if "correct" in table and table["correct"].dropna().isin([0, 1]).all() and study.has("correct"):
        columns.append(
            heads["correct"].astype(float).groupby(heads["viewer"]).mean().rename("accuracy")
        )
    measures = pd.concat(columns, axis=1)
    measures.attrs = trials.notes()
    return measures


def compare_groups(measures: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Compare two groups of viewers on some measures, by Student's t.

    This is the face paper's test, which takes the groups' variances as equal. For known groups,
    `ensemblegaze.compare` does not, and corrects over the measures.

    Parameters
    ----------
    measures
        A table by viewer, such as that of `behaviour`.
    labels
        Each viewer's group.

    Returns
    -------
    DataFrame
        By measure: each group's mean, and ``t``, ``df`` and ``p`` of the first minus the second.

    References
    ----------
    Chuk, Chan and Hsiao (2014), Understanding eye movements in face recognition using hidden Markov
    models, Journal of Vision.
    """
    groups = measures.groupby(labels)
    if groups.ngroups != 2:
        raise GazeError(f"The comparison needs two groups, and there are {groups.ngroups}.")
    group, tests = groups.ngroup().to_numpy(float), []
    for values in measures.to_numpy(float).T:
        known = np.isfinite(values + group)
        tests.append(Hypothesis.of_columns(-group[known, None]).student(values[known]))
    means = groups.mean().T.rename_axis(index="measure", columns=None)
    table = means.join(pd.DataFrame(tests, means.index))
    table.attrs = measures.attrs | {
        "procedure": "The two groups of viewers were compared by Student's two-tailed t-tests, "
        "with no correction for their number."
    }
    return table
