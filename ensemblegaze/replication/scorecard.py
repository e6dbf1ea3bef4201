"""``scorecard``: every published number beside ours."""

from collections.abc import Iterable
from contextlib import suppress

import pandas as pd

from ..errors import GazeError, check_choice, check_count
from ..io.datasets.catalogue import load_dataset, locate
from ..io.datasets.published import published_numbers
from ..study import Study, check_study
from . import face_numbers, group_numbers, image_numbers
from .status import KEY, compare

ENSEMBLEGAZE = {
    "colours": image_numbers.colours,
    "boxes": image_numbers.boxes,
    "distances": image_numbers.distances,
    "objects": image_numbers.objects,
    "colours against groups": image_numbers.colours_against_groups,
    "consensus": group_numbers.one_way,
    "communities": group_numbers.community,
    "two-way": group_numbers.two_way,
}
PARTS = {"mit1003": ENSEMBLEGAZE, "emod": ENSEMBLEGAZE, "faces": {"hmm": face_numbers.hmm_results}}


def scorecard(
    study: Study | None = None, parts: str | Iterable[str] | None = None, *, seed: int = 0
) -> pd.DataFrame:
    """The numbers that the papers publish for a data set, beside those of the ``paper`` recipe.

    Parameters
    ----------
    study
        ``mit1003``, ``emod`` or ``faces``, from `load`. Any other study gives an empty table.
        None takes all three, as far as they are on this machine, and adds the level ``dataset``.
    parts
        Compute and list only these: ``colours`` (Table 2), ``boxes`` (Tables 3 and 4),
        ``distances`` (E1), ``consensus`` (E2), ``objects`` (E3), ``two-way`` (E4),
        ``communities``, ``colours against groups`` or, for the faces, ``hmm``.
    seed
        The seed of the methods' random starts.

    Returns
    -------
    DataFrame
        By table, row and measure: ``published`` as printed, ``computed``, ``status``
        (``reproduced``, ``close``, ``differs`` or ``unavailable``), and a ``reason`` if unmatched.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> eg.scorecard(eg.simulate(4, 4)).empty
    True
    """
    check_count("seed", seed, 0)
    wanted = None if parts is None else [parts] if isinstance(parts, str) else list(parts)
    for name in wanted or ():
        check_choice("Each of the parts", name, [*ENSEMBLEGAZE, "hmm"])
    if study is None:
        names = published_numbers()["dataset"].unique()
        return pd.concat({name: _by_name(name, wanted, seed) for name in names}, names=["dataset"])
    check_study(study)
    dataset = study.name if study.paper else ""
    rows = []
    for name, part in PARTS.get(dataset, {}).items():
        if wanted is None or name in wanted:
            with suppress(GazeError):  # no images or no boxes: the published table has the reason
                for table, row, values in part(study, seed):
                    rows += [(table, row, measure, value) for measure, value in values.items()]
    computed = pd.DataFrame(rows, columns=[*KEY, "computed"]).set_index(KEY)["computed"]
    return compare(computed, dataset, every=wanted is None)


def _by_name(dataset: str, parts: list[str] | None, seed: int) -> pd.DataFrame:
    if locate(dataset):
        return scorecard(load_dataset(dataset), parts, seed=seed)
    absent = compare(pd.Series(), dataset, every=parts is None)
    return absent.assign(reason="The data set is not on this machine.")
