"""The two sets of settings. One code path reads them, so ``replace(ROBUST, ...)`` is a third."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from math import inf
from typing import Any, Literal

import numpy as np

from .errors import GazeError, check_choice, check_count, check_number
from .study import Study

Scaling = Literal["raw", "z"]

# What `features.measures` can compute for a scanpath, in a reader's words.
MEANINGS = {
    "count": "number of fixations",
    "first_onset": "time to first fixation",
    "total_duration": "total fixation time",
    "mean_duration": "mean fixation duration",
    "duration_variance": "variance of fixation durations",
    "log_duration": "typical fixation duration",
    "log_duration_sd": "variability of fixation durations",
    "amplitude": "saccade amplitude",
    "dispersion": "dispersion of fixations",
    "centre_distance": "distance from the centre",
    "ambient_focal": "K coefficient (focal viewing)",
}
# The values that a field can take, each as a methods paragraph would say it.
OPTIONS: dict[str, dict[Any, str]] = {
    "known_viewers_only": {
        True: "scanpaths of unknown viewers were left out of analyses of viewers",
        False: "scanpaths of unknown viewers were kept",
    },
    "screening": {
        True: "recording faults were screened out",
        False: "recording faults were not screened out",
    },
    "published_settings": {
        True: "a published data set kept its paper's time unit and numbers of groups",
        False: "no setting was taken from a publication",
    },
    "features": {
        "summaries": "the features were summary statistics",
        "effects": "the features were jointly fitted viewer and stimulus effects",
    },
    "weighting": {
        "none": "not rescaled",
        "equal": "z-scored",
        "reliability": "weighted by reliability wherever there were replicates",
    },
    "ties": {
        "order": "ties were broken by the order of the ids",
        "content": "ties were broken by the features",
    },
    "self_distance": {
        "zero": "a viewer's scanpath distance to themselves stayed zero",
        "typical": "a viewer's scanpath distance to themselves was their mean one to the others",
    },
    "object_features": {
        "summaries": "gaze on objects was described by summary statistics",
        "shares": "gaze on objects was described by shares of fixations and their durations",
    },
    "two_way_features": {
        "means": "subspaces were formed on the measures' z-scored means",
        "as_consensus": "subspaces were formed on the features of the consensus",
    },
    "missing_cells": {
        "mean": "biclustering filled a missing cell with its column's mean",
        "effects": "biclustering filled a missing cell with its viewer's and stimulus's effects",
    },
    "unrecorded_measures": {
        "zeros": "biclustering took a measure that was not recorded as zeros",
        "omitted": "biclustering left out a measure that was not recorded",
    },
    "bicluster_vectors": {
        "step_like": "biclustering used the singular vectors that were most like steps",
        "leading": "biclustering used the leading singular vectors",
    },
    "hmm_states": {
        "up_to_three": "unless their number was given, an HMM had from one to three states",
        "while_rising": "unless their number was given, states were added while the evidence rose",
    },
    "hmm_priors": {
        "paper": "the HMMs had the priors of Chuk, Chan and Hsiao (2014)",
        "data": "the HMMs' priors were scaled to the data",
        "learned": "the HMMs' priors were learned from all viewers",
    },
}


@dataclass(frozen=True)
class Recipe:
    """Every choice that an analysis makes. The defaults are those of ``robust``.

    ``docs/methods.md`` gives the reasons. A value that is not allowed raises `GazeError`.

    Parameters
    ----------
    name
        For messages and the methods paragraph. It decides nothing.
    min_duration_ms
        Shorter fixations are left out.
    measures
        What is measured of each scanpath, from the keys of ``recipes.MEANINGS``.
    scalings
        What k-means, Ward's linkage and spectral clustering each see: ``raw`` or ``z``.
    kmeans_starts
        Random starts of k-means++.
    neighbour_share
        The most that an item's neighbours in the spectral graph can be, as a share of the items.
    grey_tolerance
        Channel means this close make an image grey. None: no image is.
    known_viewers_only, published_settings, features, weighting, ties, self_distance, \
object_features, two_way_features, missing_cells, unrecorded_measures, bicluster_vectors, \
hmm_priors, hmm_states, screening
        ``recipes.OPTIONS`` lists the values that each can take, and what they mean.

    Examples
    --------
    >>> Recipe("lenient", min_duration_ms=20).differences()
    ['fixations under 20 ms were left out']
    """

    name: str = "robust"
    min_duration_ms: float = 50
    known_viewers_only: bool = True
    published_settings: bool = False
    measures: tuple[str, ...] = (
        "count",
        "log_duration",
        "log_duration_sd",
        "amplitude",
        "dispersion",
        "centre_distance",
        "ambient_focal",
    )
    features: Literal["summaries", "effects"] = "effects"
    weighting: Literal["none", "equal", "reliability"] = "reliability"
    scalings: tuple[Scaling, ...] = ("raw", "raw", "raw")  # the weighting has set the scale
    kmeans_starts: int = 30
    neighbour_share: float = 1 / 3
    ties: Literal["order", "content"] = "content"
    grey_tolerance: float | None = 1.0
    hmm_priors: Literal["paper", "data", "learned"] = "data"
    self_distance: Literal["zero", "typical"] = "typical"
    object_features: Literal["summaries", "shares"] = "shares"
    two_way_features: Literal["means", "as_consensus"] = "as_consensus"
    missing_cells: Literal["mean", "effects"] = "effects"
    unrecorded_measures: Literal["zeros", "omitted"] = "omitted"
    screening: bool = True
    bicluster_vectors: Literal["step_like", "leading"] = "leading"
    hmm_states: Literal["up_to_three", "while_rising"] = "while_rising"

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name):
            raise GazeError(f"A recipe's name must be some text, not {self.name!r}.")
        for name, options in OPTIONS.items():
            check_choice(name, getattr(self, name), options)
        for name, allowed in [("measures", MEANINGS), ("scalings", ("raw", "z"))]:
            values = getattr(self, name)
            if np.ndim(values) != 1 or len(values) == 0:
                raise GazeError(f"{name} must be a list of names, not {values!r}.")
            for value in values:
                check_choice(f"Each of the {name}", value, allowed)
            object.__setattr__(self, name, tuple(map(str, values)))
        if len(self.scalings) != 3:
            raise GazeError("scalings needs one each for k-means, Ward and spectral clustering.")
        check_count("kmeans_starts", self.kmeans_starts)
        check_number("min_duration_ms", self.min_duration_ms, 0, inf)
        check_number("neighbour_share", self.neighbour_share, 0, 1)
        check_number("grey_tolerance", self.grey_tolerance or 0, 0, 255)
        if self.weighting == "reliability" and self.features != "effects":
            raise GazeError(
                "weighting='reliability' needs features='effects': only those have one."
            )
        for name, value in vars(self).items():  # NumPy's numbers would not go into JSON
            object.__setattr__(self, name, value.item() if isinstance(value, np.generic) else value)

    @property
    def base(self) -> "Recipe":
        """What `differences` compares with: the recipe of the same name, or else ``robust``."""
        return RECIPES.get(self.name, ROBUST)

    def differences(self) -> list[str]:
        """A phrase for each choice that differs from the built-in recipe of this name.

        A recipe with a name of your own is compared with ``robust``.
        """
        grey = f"an image was grey if its channel means lay within {self.grey_tolerance}"
        scalings = ", ".join("z-scored" if kind == "z" else "unscaled" for kind in self.scalings)
        phrases = {name: options[getattr(self, name)] for name, options in OPTIONS.items()} | {
            "min_duration_ms": f"fixations under {self.min_duration_ms:g} ms were left out",
            "weighting": f"the features were {OPTIONS['weighting'][self.weighting]}",
            "measures": f"the measures were {', '.join(MEANINGS[name] for name in self.measures)}",
            "scalings": f"the features of k-means, Ward and spectral clustering were {scalings}",
            "kmeans_starts": f"k-means had {self.kmeans_starts} starts",
            "neighbour_share": f"at most {self.neighbour_share:.0%} of items were neighbours",
            "grey_tolerance": "no image was grey" if self.grey_tolerance is None else grey,
        }
        names = (field.name for field in fields(self) if field.name != "name")
        return [phrases[name] for name in names if getattr(self, name) != getattr(self.base, name)]

    def record(self) -> dict[str, Any]:
        """The fields as plain data, which a table's ``attrs`` can take into a Parquet file."""
        return asdict(self)


ROBUST = Recipe()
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
    self_distance="zero",
    object_features="summaries",
    two_way_features="means",
    missing_cells="mean",
    unrecorded_measures="zeros",
    screening=False,
    bicluster_vectors="step_like",
    hmm_states="up_to_three",
)
RECIPES = {recipe.name: recipe for recipe in (PAPER, ROBUST)}


def get_recipe(recipe: str | Recipe | Mapping[str, Any]) -> Recipe:
    """Look up a recipe.

    Parameters
    ----------
    recipe
        ``"robust"``, ``"paper"``, a `Recipe`, or the ``attrs["recipe"]`` of a table.
    """
    if isinstance(recipe, Recipe):
        return recipe
    if isinstance(recipe, Mapping):
        for name in recipe:
            check_choice("A recipe's field", name, vars(ROBUST))
        return Recipe(**recipe)
    check_choice("recipe", recipe, RECIPES)
    return RECIPES[recipe]


def published_k(study: Study, recipe: str | Recipe, analysis: str) -> int | None:
    """The number of groups that a paper used for an analysis of its data set.

    Parameters
    ----------
    analysis
        Its name in ``data/datasets.toml``: ``viewers``, ``dtw``, ``objects`` and so on.

    Returns
    -------
    int or None
        None unless the study is a published one, and the recipe takes its paper's settings.
    """
    return study.paper.get("k", {}).get(analysis) if get_recipe(recipe).published_settings else None
