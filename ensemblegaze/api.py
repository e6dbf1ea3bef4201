"""The public functions that join layers. From `cluster` on, they are ``ensemblegaze.hmm``'s."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from .cluster import ensemble, twoway
from .errors import GazeError, check_count
from .hmm.fitting import QUICK_RESTARTS, Models, fit
from .hmm.groups import HMMGroups, axis_of, group
from .hmm.priors import Priors
from .hmm.selection import HeldOut
from .hmm.storage import from_data, to_data
from .hmm.trials import POSITION, Columns
from .hmm.variational import as_counts
from .io.model_file import read_model_file, write_model_file
from .recipes import Recipe, get_recipe, published_k
from .results import Grouping
from .study import Axis, Study, check_study, item_of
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
    check_study(study)
    item_of(axis)
    if not (features is None or callable(features)):
        raise GazeError("features must be a function of a study, such as lambda study: table.")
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
    check_study(study)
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


def cluster(
    models: Models,
    k: int | None = None,
    states: int | Iterable[int] | None = None,
    restarts: int = 50,
    seed: int = 0,
    *,
    length: int | None = None,
) -> HMMGroups:
    """Group HMMs with VHEM (Coviello, Chan and Lanckriet, JMLR, 2014).

    Parameters
    ----------
    models
        From `fit`: by viewer, by stimulus, or by viewer and stimulus for co-clustering.
    k
        None takes the published k under the paper recipe. Otherwise it takes the k that best
        predicts held-out trials, but no more groups than the verdict finds, which may be one.
    states
        Of each group's HMM, or candidates to choose among on held-out trials. None tries from 1
        to one more than the individuals could have. The paper recipe takes as many as they could.
    length
        Of the virtual trials by which HMMs are compared. None is the median trial's, up to 20.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> models = eg.hmm.fit(eg.load("demo_faces"), restarts=5)
    >>> eg.hmm.cluster(models, k=2, states=3, restarts=5).sizes.tolist()
    [20, 12]
    """
    axis_of(models)
    check_count("seed", seed, 0)
    study, most = models.own_study(), max(models.settings["states"])
    if states is None:
        states = most if models.recipe.published_settings else range(1, most + 2)
    candidates, held_out = as_counts("states", states), HeldOut(models, seed, length)
    if k is None and models.by == ("viewer",):
        k = published_k(study, models.recipe, "hmm")

    def solve(k: int) -> HMMGroups:
        count = (held_out.choose([k], candidates) or (k, candidates[len(candidates) // 2]))[1]
        return replace(group(models, k, count, restarts, seed, length), held_out=held_out.table())

    if k is not None:
        check_count("k", k)
        return solve(k)
    judge = partial(verdict, seed=seed)
    allowed = range(1, judge(group(models, 1, 1, 1, seed, length)).k + 1)
    return replace(solve((held_out.choose(allowed, candidates[-1:]) or (1,))[0]), judge=judge)


def cocluster(
    study: Study,
    k: int | None = None,
    states: int | Iterable[int] | None = None,
    restarts: int = QUICK_RESTARTS,
    seed: int = 0,
    *,
    recipe: str | Recipe = "robust",
    features: Columns = POSITION,
    priors: str | Priors | None = None,
) -> HMMGroups:
    """One grouping of viewers across stimuli (Hsiao, Lan, Zheng and Chan, 2021).

    Fits an HMM to each viewer on each stimulus that they saw, and calls `cluster` on them. Each
    group gets an HMM for each stimulus: ``groups.models[group, stimulus]``.
    """
    options: dict[str, Any] = {"recipe": recipe, "features": features, "priors": priors}
    models = fit(study, ["viewer", "stimulus"], restarts=restarts, seed=seed, **options)
    return cluster(models, k, states, restarts, seed)


def save(models: Models | HMMGroups, path: str | os.PathLike[str]) -> None:
    """Write models, or a clustering's group HMMs, as JSON. No fixation is written."""
    models = models.models if isinstance(models, HMMGroups) else models
    if not isinstance(models, Models):
        raise GazeError(f"save takes the result of fit or cluster, not {type(models).__name__}.")
    write_model_file(path, to_data(models))


def load(path: str | os.PathLike[str], study: Study | None = None) -> Models:
    """Read what `save` wrote, exactly. To cluster the models, give their `study` too."""
    data = read_model_file(path)
    try:
        return from_data(data, study)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise GazeError(f"{path} is damaged: {error!r}") from error
