"""The public analyses that join several layers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from .cluster import ensemble, twoway
from .errors import GazeError, check_count
from .recipes import Recipe, get_recipe, published_k
from .results import Grouping
from .study import Axis, Study, item_of
from .trust.gaps import find_gaps
from .trust.verdict import verdict

Result = TypeVar("Result", bound=Grouping)


def consensus(
    study: Study,
    axis: Axis = "viewers",
    k: int | None = None,
    *,
    recipe: str | Recipe = "robust",
    seed: int = 0,
    features: ensemble.Features | None = None,
) -> ensemble.Consensus:
    """Group viewers or stimuli by the consensus of k-means++, Ward and spectral clustering.

    Parameters
    ----------
    k
        The number of groups. None takes the paper's k for a published data set under the
        ``paper`` recipe. Otherwise three indices vote, and the result shows its verdict. Under
        ``robust``, a larger number of demonstrably separate groups overrules the vote.
    features
        A function from a study to a table of items × features, to cluster instead of the
        recipe's. It is a function so that the verdict can make the table again in each half.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> eg.consensus(eg.simulate(), "viewers", k=3).sizes.tolist()
    [12, 10, 8]
    """
    recipe = get_recipe(recipe)
    item_of(axis)
    if k is None and features is None:
        k = published_k(study, recipe, axis)
    groups = ensemble.consensus(study, axis, k, recipe, seed, features)
    if k is None and features is None and not recipe.published_settings:
        # The indices merge two groups whenever a third lies much further off. A gap test does not.
        separate = find_gaps(groups.profile(study).scores.to_numpy(), seed).k
        if separate > groups.k:
            groups = replace(
                ensemble.consensus(study, axis, separate, recipe, seed), sweep=groups.sweep
            )
    return _judged(groups, k is None)


def subspaces(
    study: Study,
    axis: Axis = "viewers",
    k: Sequence[int | None] | int | None = None,
    *,
    recipe: str | Recipe = "robust",
    seed: int = 0,
) -> twoway.Subspaces:
    """Group `axis` into ``k[0]`` groups, then the other axis into ``k[1]`` within each.

    None, for `k` or one of its parts, chooses by silhouette, or takes the published k as in
    `consensus`.
    """
    return _two_way(twoway.subspaces, study, axis, k, get_recipe(recipe), seed)


def biclusters(
    study: Study,
    axis: Axis = "viewers",
    k: Sequence[int | None] | int | None = None,
    *,
    recipe: str | Recipe = "robust",
    seed: int = 0,
) -> twoway.Biclusters:
    """Group `axis` into ``k[0]`` groups, and at once its (measure, item) columns into ``k[1]``.

    None is as in `subspaces`.
    """
    return _two_way(twoway.biclusters, study, axis, k, get_recipe(recipe), seed)


def _two_way(
    method: Callable[..., Result], study: Study, axis: Axis, k: Any, recipe: Recipe, seed: int
) -> Result:
    item_of(axis)
    k = published_k(study, recipe, "two_way") if k is None else k
    pair = k if isinstance(k, Sequence) else (k, k)
    if len(pair) != 2:
        raise GazeError(
            f"k must be a pair such as (2, 2), one number for both, or None, not {k!r}."
        )
    for count in pair:
        check_count("k", 1 if count is None else count)
    return _judged(method(study, axis, tuple(pair), recipe, seed), None in pair)


def _judged(groups: Result, chosen: bool) -> Result:
    return replace(groups, judge=verdict) if chosen else groups
