"""``cluster`` and ``cocluster``: VHEM, with the numbers of groups and states found if not given."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...errors import GazeError, as_counts, check_count
from ...recipes import Recipe
from ...study import Study
from ...trust.group_count import checked, resolve_k
from ..model.fitting import QUICK_RESTARTS, Models, fit
from ..model.priors import Priors
from ..model.sequences import POSITION, Columns
from .cross_validation import HeldOut
from .hmm_groups import HMMGroups, axis_of, eligible_models, group, item_columns, trials_view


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
        From `fit`: by viewer, by stimulus, or by viewer and stimulus for co-clustering. With
        models by viewer and a condition, each of a viewer's models gets a label of its own.
    k
        None takes the published k under the paper recipe. Otherwise it takes the number of
        separate groups, which is one if there are no gaps, and the result shows its verdict.
    states
        The number of states of each group's HMM, or candidates to choose among on held-out trials.
        None tries from 1 to one more than the individuals could have. The paper recipe takes as
        many as they could.
    restarts, seed
        How many random starts the search makes, and their seed. It has many local optima.
    length
        The fixations in each of the virtual trials by which HMMs are compared. None is the median
        trial's, up to 20.

    Returns
    -------
    HMMGroups
        With ``labels`` by id, and the group HMMs in ``models``.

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
    candidates = as_counts("states", states)
    count = resolve_k(k, study, models.recipe, "hmm" if models.by == ("viewer",) else "", seed)
    if callable(count) and len(item_columns(models)) > 1:
        raise GazeError(
            "Pass k: finding it needs one model for each viewer, not one per condition."
        )
    kept, set_aside = eligible_models(models)
    k = count(trials_view(kept, kept.own_study()), 1) if callable(count) else count
    held_out = HeldOut(kept, seed, length)
    groups = group(kept, k, held_out.choose_states(k, candidates), restarts, seed, length)
    groups = replace(groups, study=study, set_aside=set_aside, held_out=held_out.table())
    return checked(groups, count)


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

    Parameters
    ----------
    k, states, restarts, seed
        As in `cluster`.
    recipe, features, priors
        As in `fit`.
    """
    options: dict[str, Any] = {"recipe": recipe, "features": features, "priors": priors}
    models = fit(study, ["viewer", "stimulus"], restarts=restarts, seed=seed, **options)
    return cluster(models, k, states, restarts, seed)
