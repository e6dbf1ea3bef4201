"""The numbers of Chuk, Chan and Hsiao (2014), computed with the paper recipe."""

import pandas as pd

from .. import hmm
from ..cluster.agreement import agreement
from ..hmm.comparisons import paired_test, strategy_names
from ..io.faces import published_groups
from ..study import Study
from .scorecard import KEY


def computed(study: Study, seed: int = 0) -> pd.Series:
    """By (table, row, measure). Each t has the sign of the subtraction that the paper made."""
    groups = hmm.cluster(hmm.fit(study, seed=seed, recipe="paper"), 2, seed=seed)
    names, behaviour = strategy_names(groups), hmm.behaviour(study, "paper")
    labels = groups.labels.map(names)
    values: dict[tuple[str, ...], float] = {
        ("Behaviour", measure, statistic): value
        for (statistic, measure), value in behaviour.agg(["mean", "std"]).stack().items()
    }
    values |= {("Table 1", name, "viewers"): size for name, size in labels.value_counts().items()}
    same = agreement(labels, published_groups())["accuracy"] * len(labels)
    values["Table 1", "both", "viewers grouped as published"] = round(same)

    t = hmm.likelihood_tests(groups)["t"].rename(names)
    values["Group likelihoods", "holistic", "t"] = t["holistic"]
    values["Group likelihoods", "analytic", "t"] = -t["analytic"]
    between = hmm.compare_groups(behaviour, labels)
    between.loc["saccade_px", "t"] *= -1
    values |= {("Group behaviour", *key): value for key, value in between.stack().items()}

    outcomes = hmm.fit(study, ["viewer", "correct"], seed=seed, recipe="paper")
    within = hmm.likelihood_tests(outcomes).rename({True: "correct", False: "wrong"})
    within.loc["wrong", "t"] *= -1
    values |= {("Correct and wrong", *key): value for key, value in within.stack().items()}
    accuracy = hmm.predict(study, seed=seed, recipe="paper", folds=2, shuffles=1).viewers[
        "accuracy"
    ]
    in_sample = accuracy.xs("in sample").unstack("model")
    values |= {("Prediction", model, "accuracy"): mean for model, mean in in_sample.mean().items()}
    values["Prediction", "both", "t"] = paired_test(in_sample["hmm"], in_sample["no transitions"])[
        "t"
    ]
    return pd.Series(values, name="computed").rename_axis(KEY)
