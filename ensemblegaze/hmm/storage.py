"""Models as plain data, and back. ``docs/hmm.md`` describes the fields."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..recipes import Recipe
from ..study import Study
from .fitting import Models
from .model import HMM, Posterior
from .priors import Priors

PARAMETERS = ("means", "covariances", "startprob", "transmat")


def to_data(models: Models) -> dict[str, Any]:
    return {
        "by": models.by,
        "features": models.features,
        "settings": dict(models.settings),
        "recipe": asdict(models.recipe),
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


def from_data(data: dict[str, Any], study: Study | None) -> Models:
    """Raises whatever a missing or malformed field raises."""
    hmms = {_frozen(entry["id"]): _hmm(entry, data["features"]) for entry in data["models"]}
    if not hmms:
        raise ValueError("it has no models")
    recipe = Recipe(**_frozen(data["recipe"]))
    priors = data["priors"] and Priors(**data["priors"])
    by, settings = tuple(data["by"]), _frozen(data["settings"])
    return Models(hmms, by, settings, recipe, priors, data["excluded"], study)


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
