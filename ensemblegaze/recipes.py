"""The two sets of settings. One code path reads them, so ``replace(ROBUST, ...)`` is a third."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .errors import GazeError, check_choice
from .study import Study, check_study, describe_counts, tally

Scaling = Literal["raw", "z"]


@dataclass(frozen=True)
class Recipe:
    """Every choice that an analysis makes. ``docs/methods.md`` gives the reasons."""

    name: str
    min_duration_ms: float  # shorter fixations are left out
    known_viewers_only: bool  # leave scanpaths of unknown viewers out of viewer analyses
    published_settings: bool  # take the time unit and k from the data set's declaration
    measures: tuple[str, ...]  # of each scanpath: the last axis of the feature tensor
    features: Literal["summaries", "effects"]  # the paper's statistics, or jointly fitted effects
    weighting: Literal["none", "reliability"]
    scalings: tuple[Scaling, Scaling, Scaling]  # what k-means, Ward and spectral clustering see
    kmeans_starts: int
    neighbour_share: float  # of the items, at most, are neighbours in the spectral graph
    ties: Literal["order", "content"]  # how the final linkage breaks them
    grey_tolerance: float | None  # channel means this close make an image grey; None: never
    hmm_priors: Literal["paper", "data"]


PAPER = Recipe(
    name="paper",
    min_duration_ms=0,
    known_viewers_only=False,
    published_settings=True,
    measures=("total_duration", "mean_duration", "duration_variance", "count", "first_onset"),
    features="summaries",
    weighting="none",
    scalings=("z", "raw", "raw"),
    kmeans_starts=100,
    neighbour_share=1,
    ties="order",
    grey_tolerance=None,
    hmm_priors="paper",
)

ROBUST = Recipe(
    name="robust",
    min_duration_ms=50,
    known_viewers_only=True,
    published_settings=False,
    measures=(
        "count",
        "log_duration",
        "log_duration_sd",
        "amplitude",
        "dispersion",
        "centre_distance",
        "ambient_focal",
    ),
    features="effects",
    weighting="reliability",
    scalings=("raw", "raw", "raw"),  # the weighting has set the scale already
    kmeans_starts=30,
    neighbour_share=1 / 3,
    ties="content",
    grey_tolerance=1.0,
    hmm_priors="data",
)

RECIPES = {recipe.name: recipe for recipe in (PAPER, ROBUST)}


def get_recipe(recipe: str | Recipe) -> Recipe:
    if isinstance(recipe, Recipe):
        return recipe
    check_choice("recipe", recipe, RECIPES)
    return RECIPES[recipe]


def apply_exclusions(study: Study, recipe: Recipe, axis: str) -> tuple[Study, dict[str, int]]:
    """The study as a recipe analyses it, and the fixations left out, counted by reason."""
    check_study(study)
    table = study.fixations
    reasons = {}
    if recipe.min_duration_ms:
        # Rounded, so that 0.05 s is 50 ms whatever unit it was stored in.
        short = table["duration_ms"].to_numpy().round(6) < recipe.min_duration_ms
        reasons[f"shorter than {recipe.min_duration_ms:g} ms"] = short
    if recipe.known_viewers_only and axis == "viewers" and "viewer_known" in table:
        reasons["viewer unknown"] = ~table["viewer_known"].to_numpy(bool)
    counts: dict[str, int] = {}
    keep = tally(reasons, counts)
    if not np.any(keep):
        raise GazeError(
            f"The {recipe.name} recipe leaves no fixation ({describe_counts(counts)}). "
            "Is the time unit right?"
        )
    return (study.select(keep) if counts else study), counts


def published_k(study: Study, recipe: Recipe, analysis: str) -> int | None:
    """The k that the paper used for an analysis of this data set, if the recipe asks for it."""
    return study.paper.get("k", {}).get(analysis) if recipe.published_settings else None
