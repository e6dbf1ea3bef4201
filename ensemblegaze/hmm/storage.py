"""Save and load models. ``docs/hmm.md`` describes the fields."""

import os
from collections import Counter
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..errors import GazeError, as_counts, check_count
from ..io.storage.model_file import read_model_file, write_model_file
from ..recipes import Recipe
from ..study import Study
from .grouping.hmm_groups import HMMGroups
from .model.fitting import SEARCH_SETTINGS, Models
from .model.parameters import HMM, Posterior
from .model.priors import Priors
from .model.variational import Search

PARAMETERS = ("means", "covariances", "startprob", "transmat")
FIT_SETTINGS = ("priors", "fixed_regions", "fixations")


def save(models: Models | HMMGroups, path: str | os.PathLike[str]) -> None:
    """Write models, or a clustering's group HMMs, as JSON. No fixation is written.

    Parameters
    ----------
    models
        From `fit` or `cluster`.
    path
        A file that is there is replaced. ``docs/hmm.md`` has the format.
    """
    models = models.models if isinstance(models, HMMGroups) else models
    if not isinstance(models, Models):
        raise GazeError(f"save takes the result of fit or cluster, not {type(models).__name__}.")
    write_model_file(path, _to_data(models))


def load(path: str | os.PathLike[str], study: Study | None = None) -> Models:
    """Read what `save` wrote, exactly.

    Parameters
    ----------
    path
        A file written by this release or an earlier one.
    study
        The one that the models were fitted to. Only clustering them needs it.
    """
    data = read_model_file(path)
    try:
        return _from_data(data, study)
    except KeyError as error:
        raise GazeError(f"{path} is damaged: it lacks the field {error}.") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise GazeError(f"{path} is damaged: {error}") from error


def _to_data(models: Models) -> dict[str, Any]:
    return {
        "by": models.by,
        "features": models.features,
        "settings": {name: value for name, value in models.settings.items() if name != "recipe"},
        "recipe": models.recipe.record(),
        "priors": models.priors and asdict(models.priors),
        "excluded": dict(models.excluded),
        "models": [
            {
                "id": key,
                **{name: getattr(hmm, name) for name in (*PARAMETERS, "history", "converged")},
                "bounds": hmm.bounds,
                "posterior": hmm.posterior and hmm.posterior._asdict(),
            }
            for key, hmm in models.items()
        ],
    }


def _from_data(data: dict[str, Any], study: Study | None) -> Models:
    """Raises whatever a missing or malformed field raises."""
    ids, by = [_frozen(entry["id"]) for entry in data["models"]], tuple(data["by"])
    if not ids:
        raise ValueError("it has no models")
    for key, count in Counter(ids).items():
        if count > 1:
            raise ValueError(f"{count} models have the id {key!r}")
        if (len(key) if isinstance(key, tuple) else 1) != max(len(by), 1):
            raise ValueError(f"the id {key!r} does not fit the columns {list(by)}")
    hmms = {_frozen(entry["id"]): _hmm(entry, data["features"]) for entry in data["models"]}
    recipe = Recipe(**_frozen(data["recipe"]))
    priors = data["priors"] and Priors(**data["priors"])
    settings = _frozen(data["settings"]) | {"recipe": recipe}
    models = Models(hmms, by, settings, recipe, priors, dict(data["excluded"]), study)
    _check_settings(models)
    return models


def _check_settings(models: Models) -> None:
    """What later steps read must be there now, when the file can still be named."""
    settings = models.settings
    needed = ["length"] if models.of_groups else ["length", *FIT_SETTINGS, *SEARCH_SETTINGS]
    if lacking := [name for name in needed if name not in settings]:
        raise ValueError(f"its settings lack {', '.join(lacking)}")
    check_count("length", settings["length"])
    if not models.of_groups:
        as_counts("states", tuple(settings["states"]))
        Search(*(settings[name] for name in SEARCH_SETTINGS))


def _hmm(entry: dict[str, Any], features: list[str]) -> HMM:
    arrays = {name: np.array(values, float) for name, values in (entry["posterior"] or {}).items()}
    return replace(
        HMM.build(**{name: entry[name] for name in PARAMETERS}, features=features),
        posterior=Posterior(**arrays) if arrays else None,
        history=np.array(entry["history"], float),
        converged=entry["converged"],
        bounds={int(k): bound for k, bound in entry["bounds"].items()},
    )


def _frozen(value: Any) -> Any:
    """JSON's lists as the tuples that they were."""
    if isinstance(value, dict):
        return {name: _frozen(item) for name, item in value.items()}
    return tuple(value) if isinstance(value, list) else value
