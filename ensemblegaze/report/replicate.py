"""The whole scorecard: both papers, on whichever of their data sets are on this machine."""

from collections.abc import Callable

import pandas as pd

from ..io.datasets import load_dataset, locate
from ..study import Study
from . import replicate_groups, replicate_images
from .replicate_images import Rows
from .scorecard import compare, published

PARTS = (
    *replicate_images.PARTS,
    replicate_groups.one_way,
    replicate_groups.community,
    replicate_groups.two_way,
)


def beside_published(study: Study, seed: int, *parts: Callable[[Study, int], Rows]) -> pd.DataFrame:
    """The published numbers of some `parts` of EnsembleGaze, and ours. Empty for other studies."""
    return compare(replicate_images.computed(study, seed, parts), study.name)


def scorecard(seed: int = 0, compute: bool = True) -> pd.DataFrame:
    """One row for each published number: ``published, computed, status, reason``."""
    tables = {}
    for name in published()["dataset"].unique():
        if compute and locate(name):
            study = load_dataset(name)
            if name == "faces":
                from . import replicate_faces

                values = replicate_faces.computed(study, seed)
            else:
                values = replicate_images.computed(study, seed, PARTS)
            tables[name] = compare(values, name, every=True)
        else:
            why = (
                "The data set is not on this machine."
                if compute
                else "Not a run on published data."
            )
            tables[name] = compare(pd.Series(), name, every=True).assign(reason=why)
    return pd.concat(tables, names=["dataset"])
