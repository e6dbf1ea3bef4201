"""Hidden Markov models in a study's report: the typical scanpath, and whether there are types."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ...comparisons.trial_maps import one_layout
from ...features.where import GazeMaps
from ...hmm.grouping.clustering import cluster
from ...hmm.model.fitting import Models, fit
from ...hmm.model.parameters import HMM
from ...recipes import Recipe, get_recipe
from ...screening import apply_exclusions
from ...study import Study
from ...trust.verdicts.judging import verdict
from ...trust.verdicts.verdict_result import Verdict

REGIONS = 3  # at most, as in the face paper, whose figures readers know
RESTARTS = 10  # with so few regions, more hardly ever raise the bound


@dataclass(frozen=True)
class HMMSummary:
    """Each viewer's HMM, the verdict on what they model, and the `typical` HMMs by title."""

    models: Models
    verdict: Verdict
    typical: dict[str, HMM]
    caveats: tuple[str, ...] = ()

    @property
    def study(self) -> Study:
        return self.models.own_study()

    @property
    def settings(self) -> dict[str, Any]:
        return {"recipe": self.models.recipe}

    @property
    def excluded(self) -> dict[str, int]:
        return dict(self.models.excluded)

    @property
    def procedure(self) -> str:
        """Its sentences in `methods`."""
        return (
            f"A variational Bayes hidden Markov model (HMM) of up to {REGIONS} regions was fitted "
            f"to each viewer's whole trials ({RESTARTS} restarts; Chuk, Chan and Hsiao, 2014), "
            "and the models were summarised by variational hierarchical EM (Coviello, Chan and "
            "Lanckriet, 2014). The test for groups was repeated on each trial's mean positions, "
            "spread and steps."
        )


def share_a_layout(study: Study, recipe: str | Recipe = "robust") -> bool:
    """Whether one HMM can cover all stimuli: there is one, or they draw nearly the same gaze."""
    kept = apply_exclusions(study, get_recipe(recipe), "viewers")[0]
    return one_layout(kept, lambda: GazeMaps.of(kept).values, kept.scanpaths().index.codes[1])


def summarise_hmms(study: Study, recipe: str | Recipe = "robust", seed: int = 0) -> HMMSummary:
    """Fit each viewer's HMM to all their trials, and summarise all, or each separate group."""
    search: dict[str, Any] = {"restarts": RESTARTS, "seed": seed}
    models = fit(study, states=range(1, REGIONS + 1), recipe=recipe, **search)
    everyone = cluster(models, 1, REGIONS, **search)
    judged = verdict(everyone, seed=seed)
    if judged.kind != "groups" or judged.labels is None:
        return HMMSummary(models, judged, {"The typical viewer": everyone.models[0]})
    typical = {
        f"HMM group {group}": cluster(_of(models, labels.index), 1, REGIONS, **search).models[0]
        for group, labels in judged.labels.groupby(judged.labels)
    }
    return HMMSummary(models, judged, typical)


def _of(models: Models, viewers: pd.Index) -> Models:
    study = models.own_study()
    own = study.select(study.fixations["viewer"].isin(viewers))
    return replace(models, hmms={viewer: models[viewer] for viewer in viewers}, study=own)
