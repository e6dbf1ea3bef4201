"""The public analyses that join several layers."""

from dataclasses import replace

from .cluster import ensemble
from .cluster.ensemble import Consensus, Features
from .recipes import Recipe, get_recipe, published_k
from .study import Axis, Study


def consensus(
    study: Study,
    axis: Axis = "viewers",
    k: int | None = None,
    *,
    recipe: str | Recipe = "robust",
    seed: int = 0,
    features: Features | None = None,
) -> Consensus:
    recipe = get_recipe(recipe)
    k = published_k(study, recipe, axis) if k is None and features is None else k
    return ensemble.consensus(study, axis, k, recipe, seed, features)
