"""How well two groupings agree, after Hungarian alignment (EnsembleGaze, section 3.6).

All indices come from one table of counts. ``benchmarks/speed_overheads.py`` times scikit-learn's.
"""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import entr

from ..errors import GazeError
from ..results import Grouping

Labels: TypeAlias = Grouping | pd.Series | ArrayLike


def agreement(labels: Labels, reference: Labels) -> pd.Series:
    """Cohen's κ, accuracy, macro precision, recall and F1, MCC, ARI and NMI.

    Parameters
    ----------
    labels, reference
        Groupings, Series by id, or plain lists in one order. Ids are matched, and an item that
        either leaves without a label is passed over.

    Returns
    -------
    Series
        The eight indices. ``attrs["items"]`` is the number of items compared.

    References
    ----------
    Cohen (1960), A coefficient of agreement for nominal scales. Hubert and Arabie (1985),
    Comparing partitions.

    Examples
    --------
    >>> agreement([1, 1, 0, 0], ["a", "a", "b", "b"])[["kappa", "ari"]].tolist()
    [1.0, 1.0]
    """
    counts = _contingency(labels, reference)[0]
    counts = counts[:, _match(counts)]
    total = counts.sum()
    shares = counts / total
    hits, actual, given = shares.diagonal(), shares.sum(axis=1), shares.sum(axis=0)
    accuracy, chance = hits.sum(), actual @ given
    spread = np.sqrt((1 - actual @ actual) * (1 - given @ given))
    entropies = entr(actual).sum() + entr(given).sum()
    pairs, rows, columns = ((n * (n - 1) / 2).sum() for n in (counts, counts.sum(1), counts.sum(0)))
    expected = rows * columns / max(total * (total - 1) / 2, 1)
    scores = {
        "kappa": _ratio(accuracy - chance, 1 - chance, 1),
        "accuracy": accuracy,
        "precision": _ratio(hits, given, 0).mean(),
        "recall": _ratio(hits, actual, 0).mean(),
        "f1": _ratio(2 * hits, actual + given, 0).mean(),
        "mcc": _ratio(accuracy - chance, spread, 0),
        "ari": _ratio(pairs - expected, (rows + columns) / 2 - expected, 1),
        "nmi": _ratio(2 * (entropies - entr(shares).sum()), entropies, 1),
    }
    result = pd.Series({name: float(score) for name, score in scores.items()}, name="agreement")
    result.attrs["items"] = int(total)
    return result


def align(labels: pd.Series, reference: pd.Series) -> pd.Series:
    """Renumber `labels` to match the numbered groups of `reference` as far as possible."""
    counts, names, reference_names = _contingency(labels, reference)
    numbers = [*reference_names, *(reference.max() + 1 + np.arange(len(counts)))]
    renamed = dict(zip(names, np.take(numbers, np.argsort(_match(counts))), strict=False))
    return labels.map(renamed)


def side_by_side(groupings: Mapping[str, Grouping | pd.Series]) -> pd.DataFrame:
    """Put several groupings of the same items in one table.

    Parameters
    ----------
    groupings
        A dict from names to groupings, or to Series of labels.

    Returns
    -------
    DataFrame
        Items × groupings, each renumbered to match the first, so that colours carry across.
    """
    labels = {name: g.labels if isinstance(g, Grouping) else g for name, g in groupings.items()}
    first = next(iter(labels.values()))
    return pd.DataFrame({name: align(column, first) for name, column in labels.items()})


def _contingency(labels: Labels, reference: Labels) -> tuple[np.ndarray, pd.Index, pd.Index]:
    """Counts of reference (rows) by labels (columns), padded to a square, and the names."""
    ours, theirs = (x.labels if isinstance(x, Grouping) else x for x in (labels, reference))
    if isinstance(ours, pd.Series) and isinstance(theirs, pd.Series):
        ours, theirs = ours.align(theirs, join="inner")
    ours, theirs = pd.Series(ours).array, pd.Series(theirs).array
    if len(ours) != len(theirs):
        raise GazeError(f"The groupings have {len(ours)} and {len(theirs)} labels, and no ids.")
    both = ~(ours.isna() | theirs.isna())
    if not both.any():
        raise GazeError("The two groupings share no item.")
    (column, names), (row, reference_names) = (pd.factorize(x[both]) for x in (ours, theirs))
    size = max(len(names), len(reference_names))
    counts = np.bincount(row * size + column, minlength=size**2).reshape(size, size)
    return counts.astype(float), names, reference_names


def _match(counts: np.ndarray) -> np.ndarray:
    """The column for each row. Of equally accurate alignments, the one with the highest κ."""
    chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum() ** 2
    merit = counts - chance / 2
    if len(set(favourites := merit.argmax(axis=1))) == len(merit):  # no two rows compete
        return favourites
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(merit, maximize=True)[1]


def _ratio(top: ArrayLike, bottom: ArrayLike, undefined: float) -> np.ndarray:
    defined = np.abs(bottom) > 1e-12
    return np.where(defined, np.divide(top, np.where(defined, bottom, 1)), undefined)
