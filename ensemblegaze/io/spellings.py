"""Ids that differ only in how they are written."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import product

import numpy as np
import pandas as pd

SUFFIX = r"\.[a-z][a-z0-9]{1,3}$"


def alike_ids(ids: Iterable[str]) -> list[list[str]]:
    """The sets of ids that differ only in case, in leading zeros, or in a spreadsheet's ``.0``.

    >>> alike_ids(["1", "2", "01", "1.0", "cat.JPG", "cat.jpg", "1.1", "1.10"])
    [['01', '1', '1.0'], ['cat.JPG', 'cat.jpg']]
    """
    sets: dict[str, list[str]] = {}
    for name in sorted(set(ids)):
        sets.setdefault(plain_spelling(name), []).append(name)
    return [names for names in sets.values() if len(names) > 1]


def plain_spelling(name: str) -> str:
    """What all spellings of an id have in common.

    >>> plain_spelling("P007"), plain_spelling("03,0"), plain_spelling("1.05")
    ('p7', '3', '1.05')
    """
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    name = re.sub(r"^(\d+)[.,]0+$", r"\1", name)
    return re.sub(r"(?<![\d.,])0+(?=\d)", "", name)


def positions_among(ids: pd.Index, written: pd.Index) -> np.ndarray:
    """Where each id is among those written, or -1. A spreadsheet's 3 is ``003``.

    Failing that, a file's folders and suffix do not count. A loose match must be the only one.
    """

    def bare(name: str) -> str:
        return re.sub(SUFFIX, "", plain_spelling(re.split(r"[/\\]", name)[-1]))

    found = written.get_indexer(ids)
    for ours, theirs in product((plain_spelling, bare), repeat=2):  # an id may hold a dot too
        if (found < 0).any():
            spelt = pd.Series(np.arange(len(written)), written.map(theirs))
            unambiguous = spelt[~spelt.index.duplicated(keep=False)]
            looser = unambiguous.reindex(ids.map(ours), fill_value=-1).to_numpy()
            found = np.where(found < 0, looser, found)
    return found


def usual_spellings(ids: pd.Series) -> dict[str, str]:
    """For each id that is written in several ways, the way that most rows have."""
    rows = ids.value_counts()
    return {name: max(names, key=rows.get) for names in alike_ids(rows.index) for name in names}


def respelt(ids: pd.Series, spellings: dict[str, str]) -> pd.Series:
    """Categorical ids, with some of them written another way."""
    codes, names = pd.factorize(ids.cat.categories.map(lambda name: spellings.get(name, name)))
    merged = pd.Categorical.from_codes(np.r_[codes, -1][ids.cat.codes], names.astype("str"))
    return pd.Series(merged, ids.index)
