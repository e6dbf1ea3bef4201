"""The public ways of grouping: `cluster`'s methods, with k found where none is given."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from ..cluster import ensemble, twoway
from ..errors import GazeError, check_choice
from ..features.placing.views import where_view
from ..recipes import Recipe, get_recipe
from ..results import Count
from ..study import Axis, Study, check_study, item_of
from .group_count import Groups, checked, resolve_k


def consensus(
    study: Study,
    axis: Axis = "viewers",
    k: int | None = None,
    *,
    recipe: str | Recipe = "robust",
    seed: int = 0,
    features: ensemble.Features | None = None,
    view: Literal["how", "where"] = "how",
) -> ensemble.Consensus:
    """Group viewers or stimuli by the consensus of k-means++, Ward and spectral clustering.

    Parameters
    ----------
    study
        From `load`.
    axis
        ``"viewers"`` or ``"stimuli"``.
    k
        The number of groups. None takes the paper's k for a published data set under the
        ``paper`` recipe. Otherwise it takes the number of separate groups or, if there are no
        gaps, the vote of three indices, and the result shows its verdict.
    recipe
        ``"robust"``, ``"paper"`` or a `Recipe`.
    seed
        The seed of the random starts.
    features
        A function from a study to a table of items × features, to cluster instead of the
        recipe's. It is a function so that the verdict can make the table again in each half.
    view
        ``"how"`` groups by how the eyes move, and ``"where"`` viewers by where they look.

    Returns
    -------
    Consensus
        With ``labels`` by id, each method's ``members``, the ``features`` and their ``quality``.

    References
    ----------
    Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026), arXiv:2606.30035, section 3.4.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> eg.consensus(eg.simulate(), "viewers", k=3).sizes.tolist()
    [12, 10, 8]
    """
    recipe = get_recipe(recipe)
    check_study(study)
    item_of(axis)
    if not (features is None or callable(features)):
        raise GazeError("features must be a function of a study, such as lambda study: table.")
    check_choice("view", view, ["how", "where"])
    if view == "where":
        if features:
            raise GazeError('Pass either features or view="where": each says what is clustered.')
        return _by_where(study, axis, resolve_k(k, study, recipe, view, seed), recipe, seed)
    count = resolve_k(k, study, recipe, "own features" if features else axis, seed)
    return checked(ensemble.consensus(study, axis, count, recipe, seed, features), count)


def _by_where(study: Study, axis: Axis, k: Count, recipe: Recipe, seed: int) -> ensemble.Consensus:
    view_of = partial(where_view, axis=axis, recipe=recipe)
    groups = ensemble.consensus(
        study, axis, k, recipe, seed, lambda s: view_of(s).weighted, view_of
    )
    settings = {**groups.settings, "measures": "where", "view": "where"}
    return checked(replace(groups, settings=settings), k)


def subspaces(
    study: Study,
    axis: Axis = "viewers",
    k: Iterable[int | None] | int | None = None,
    *,
    recipe: str | Recipe = "robust",
    seed: int = 0,
) -> twoway.Subspaces:
    """Group one axis, and then the other axis within each of those groups.

    Parameters
    ----------
    study
        From `load`.
    axis
        ``"viewers"`` or ``"stimuli"``.
    k
        The numbers of groups in the two steps, or one number for both. None is as in `consensus`.
    recipe
        ``"robust"``, ``"paper"`` or a `Recipe`.
    seed
        The seed of the random starts.

    Returns
    -------
    Subspaces
        The first step's consensus, with the second step's labels in ``nested``.

    References
    ----------
    Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026), arXiv:2606.30035, section 3.5.
    """
    return _two_way(twoway.subspaces, study, axis, k, get_recipe(recipe), seed)


def biclusters(
    study: Study,
    axis: Axis = "viewers",
    k: Iterable[int | None] | int | None = None,
    *,
    recipe: str | Recipe = "robust",
    seed: int = 0,
) -> twoway.Biclusters:
    """Group one axis, and at once its columns: each measure on each item of the other axis.

    Parameters
    ----------
    study
        From `load`.
    axis
        ``"viewers"`` or ``"stimuli"``.
    k
        The numbers of row and column groups, or one number for both. None is as in `consensus`.
    recipe
        ``"robust"``, ``"paper"`` or a `Recipe`.
    seed
        The seed of the random starts.

    Returns
    -------
    Biclusters
        With the rows' ``labels``, the ``columns``' labels and each block's ``activation``.

    References
    ----------
    Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026), arXiv:2606.30035, section 3.5.
    Kluger, Basri, Chang and Gerstein (2003), Spectral biclustering of microarray data, Genome
    Research.
    """
    return _two_way(twoway.biclusters, study, axis, k, get_recipe(recipe), seed)


def _two_way(
    method: Callable[..., Groups], study: Study, axis: Axis, k: Any, recipe: Recipe, seed: int
) -> Groups:
    check_study(study)
    item_of(axis)
    pair = list(k) if isinstance(k, Iterable) else [k, k]
    if len(pair) != 2:
        raise GazeError(
            f"k must be a pair such as (2, 2), one number for both, or None, not {k!r}."
        )
    counts = tuple(resolve_k(count, study, recipe, "two_way", seed) for count in pair)
    return checked(method(study, axis, counts, recipe, seed), *counts)
