"""What every notebook starts with: its parameters checked, its study, and a place for results."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from IPython.display import display

from ...errors import GazeError, check_count
from ...images.boxes import with_boxes
from ...io.advice import Place, in_terms_of
from ...io.datasets.catalogue import locate
from ...io.load import load
from ...io.storage.files import write_whole
from ...io.storage.result_tables import write_csv
from ...plots import publishing
from ...recipes import get_recipe
from ...study import Axis, Study
from .mistakes import blaming, check_parameter, misspelt_options
from .parameters import accepted, assigned, check_known, default_recipe, file_name, reading_options
from .shown import aside, prose, roster, rounded, shown
from .stops import Skip, watch

INJECTED = "# Parameters\n"  # how the cell that papermill adds begins
Item = TypeVar("Item")


@dataclass(frozen=True)
class Run:
    """One notebook's run on one study. Make one with `start`.

    Attributes
    ----------
    study, recipe, seed
        What to analyse, and how.
    out
        The folder that results are saved in. With None, nothing is saved.
    """

    study: Study
    recipe: str
    seed: int
    out: Path | None
    place: Place = "notebook"  # where its reader sets options
    sampled: bool = False
    says_where: bool = False  # it saved

    @property
    def units(self) -> str:
        """A sentence on the units of the features that this run's recipe makes."""
        from ...features.matrix import time_unit_ms

        recipe = get_recipe(self.recipe)
        unit = "seconds" if time_unit_ms(self.study, recipe) == 1000 else "ms"
        if recipe.features == "effects":
            return f"Durations are natural logs of {unit}, and lengths are in stimulus diagonals."
        return f"Times are in {unit}, and their variances in {unit} squared."

    def say(self, text: object, title: str = "") -> None:
        """Show some `text` about this run, after any `title`. No character counts as markup."""
        display(prose(str(text), title), raw=True)

    def save(self, name: str, table: pd.DataFrame | pd.Series) -> None:
        """Write a `table` to ``tables/<name>.csv``, without showing it."""
        self._write(name, table)
        self._say_where(name, "tables/{0}.csv")

    def save_json(self, name: str, content: Any) -> None:
        """Write ``tables/<name>.json``. NumPy's numbers and arrays may be part of `content`."""
        if self.out:
            text = json.dumps(content, ensure_ascii=False, indent=1, default=lambda x: x.tolist())
            write_whole(self.out / "tables" / f"{file_name(name)}.json", text.encode())
        self._say_where(name, "tables/{0}.json")

    def table(self, name: str, table: pd.DataFrame | pd.Series, rows: int = 20) -> None:
        """Save a `table` under a `name`, and show its first `rows`."""
        self._write(name, table)
        note = f"{publishing.SAMPLED}." * self.sampled
        display(shown(table, rows, note), raw=True, metadata={"table": name})
        self._say_where(name, "tables/{0}.csv")

    def roster(self, name: str, table: pd.DataFrame, columns: pd.DataFrame | None = None) -> None:
        """Save a `table` under a `name`, and show every row. A report can sort them.

        Parameters
        ----------
        columns
            A narrower table to show in its place.
        """
        self._write(name, table)
        display(roster(table if columns is None else columns), raw=True, metadata={"table": name})
        self._say_where(name, "tables/{0}.csv")

    def figure(
        self,
        name: str,
        figure: Any,
        table: pd.DataFrame | pd.Series,
        caption: str = "",
        title: str = "",
    ) -> None:
        """Show a figure, and save it with the table that it draws.

        Parameters
        ----------
        name
            The name of their files, without a suffix.
        figure
            Matplotlib's figure or axes, or a plotly figure.
        table
            The numbers in the figure.
        caption, title
            Text to show above it.
        """
        self._write(name, table)
        folder = self.out and self.out / "figures"
        marks = [publishing.SIMULATED] * self.study.simulated + [publishing.SAMPLED] * self.sampled
        output = publishing.publish(figure, folder, file_name(name), ". ".join(marks))
        if caption or title:
            display(prose(caption, title, "caption"), raw=True)
        display(output, raw=True, metadata={"figure": name})
        files = "figures/{0}.html" if publishing.PLOTLY in output else "figures/{0}.png and .pdf"
        self._say_where(name, files + ", with its numbers in tables/{0}.csv")

    def with_boxes(self, boxes: pd.DataFrame | str | Path | None) -> "Run":
        """This run, with `boxes` as its study's areas of interest. None leaves it as it is."""
        with blaming("boxes"):
            return replace(self, study=with_boxes(self.study, boxes))

    def check_parameters(self, **values: Any) -> None:
        """Stop at a mistake in the notebook's own parameters, which a skip would hide later.

        Parameters
        ----------
        **values
            The parameters by name, as in ``by=by``.
        """
        for name, value in values.items():
            if value is not None:
                with blaming(name):
                    check_parameter(self.study, name, value)

    def within(self, most_fixations: int | None) -> "Run":
        """This run or, past `most_fixations`, one on a sample of whole trials.

        The results of a sample are marked as such.
        """
        from ...hmm.model.sequences import subsample

        self.check_parameters(most_fixations=most_fixations)
        total = len(self.study.fixations)
        if most_fixations is None or total <= most_fixations:
            return self
        # Viewers and their trials give way equally, as far as each viewer has trials to spare.
        share, trials = most_fixations / total, len(self.study.scanpaths().index)
        each = max(round(trials / len(self.study.viewers) * share**0.5), 1)
        sample = subsample(self.study, max(round(trials * share / each), 2), each, seed=self.seed)
        if sample is self.study:
            return self
        self.say(
            f"The study has over {most_fixations:,} fixations, so this notebook uses {sample}."
        )
        return replace(self, study=sample, sampled=True)

    def optional(self, advice: str = "") -> None:
        """If the study does not allow the rest of this cell, say why, with any `advice`, and go on.

        The cells that need this one's variables are then skipped too.
        """
        if stops := watch():
            stops.advice = advice

    def skip_unless(self, condition: object, why: str) -> None:
        """Go on only if a `condition` holds.

        Otherwise, say `why`, and skip the rest of this cell and the cells that need its variables.
        """
        if not condition:
            raise Skip(why)

    def has(self, purpose: str, *columns: str) -> bool:
        """Whether the study has these columns. If not, say that `purpose` is skipped, and why."""
        with self.step():
            for column in columns:
                self.study.require(column, purpose)
            return True
        return False

    def axes(self, least: int = 4) -> list[Axis]:
        """The axes with at `least` so many items to cluster. It says why another is skipped."""
        counts: dict[Axis, int] = {
            "viewers": len(self.study.viewers),
            "stimuli": len(self.study.stimuli),
        }
        for axis, count in counts.items():
            if count < least:
                self.say(f"Skipped: grouping {axis} needs at least {least}, and there are {count}.")
        return [axis for axis, count in counts.items() if count >= least]

    @contextmanager
    def step(self) -> Iterator[None]:
        """If the step inside cannot apply to this study, say why and go on."""
        try:
            yield
        except GazeError as error:
            self.say(f"Skipped: {error}")

    def each(self, analysis: Callable[[Item], Any], items: Iterable[Item]) -> dict[Item, Any]:
        """A dict of what an `analysis` gives for each of the `items`.

        An item that this study does not allow is left out, with the reason.
        """
        results = {}
        for item in items:
            with self.step():
                results[item] = analysis(item)
        return results

    def _write(self, name: str, table: pd.DataFrame | pd.Series) -> None:
        if self.out:
            write_csv(self.out / "tables" / f"{file_name(name)}.csv", table)

    def _say_where(self, name: str, files: str) -> None:
        if self.out and self.says_where:
            note = f"Saved in {self.out.absolute()} as {files.format(file_name(name))}."
            display(aside(note), raw=True)


def start(parameters: Mapping[str, Any], real: str = "mit1003", simulated: str = "demo") -> Run:
    """Begin a notebook's run: load its study, and set up where results go.

    Parameters
    ----------
    parameters
        The notebook's ``globals()``, with ``dataset``, ``recipe``, ``seed`` and ``out``. Any option
        of `ensemblegaze.load` may be set as a variable beside them.
    real, simulated
        With ``dataset=None``, the study is `real` if that is on this machine, otherwise
        `simulated`.
    """
    watch()
    cells = parameters.get("In", [])
    _check_injected(cells)
    dataset, recipe, seed, out = (parameters[name] for name in ("dataset", "recipe", "seed", "out"))
    with blaming("seed"):
        check_count("seed", seed, least=0)
    with blaming("recipe"):
        get_recipe("robust" if recipe is None else recipe)
    if dataset is None:
        dataset = real if locate(real) else simulated
    since = _since_parameters(cells)
    options = _set_in(since, reading_options(parameters))
    for doubt in misspelt_options(since[0]) if since else ():
        display(prose(doubt), raw=True)
    with in_terms_of("notebook"), blaming("dataset", *options):
        study = load(dataset, **options) if options or not isinstance(dataset, Study) else dataset
    with blaming("out"):
        folder = None if out is None else _made(out)
    publishing.use_style()
    pd.set_option("display.float_format", rounded)
    recipe = recipe or default_recipe(study)
    passed = {name for cell in cells if cell.startswith(INJECTED) for name in assigned(cell)}
    place: Place = "command line" if "dataset" in passed else "notebook"
    # A whole path that was passed in is known to the caller, and may be a batch run's scratch.
    says_where = not ("out" in passed and folder and folder.is_absolute())
    run = Run(study, recipe, seed, folder, place, says_where=says_where)
    run.say(f"{study}. Recipe: {recipe}.")
    if folder is None:
        display(aside("Nothing is saved. To keep tables and figures, set `out`."), raw=True)
    return run


def _made(out: object) -> Path:
    if isinstance(out, bool):
        raise GazeError(f'out must be the name of a folder, such as "results", or None, not {out}.')
    folder = Path(str(out)).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GazeError(f"The folder {folder} cannot be made: {error.strerror}.") from error
    return folder


def _since_parameters(cells: Sequence[str]) -> Sequence[str]:
    """The parameters cell as it last ran, and the cells after it. Empty if there is none."""
    for at, cell in reversed(list(enumerate(cells))):
        if re.search(r"(?ms)^dataset *=.*^seed *=", cell) and not cell.startswith(INJECTED):
            return cells[at:]
    return []


def _set_in(cells: Sequence[str], options: dict[str, Any]) -> dict[str, Any]:
    """The options that these cells set, or all of them if there are no cells to go by.

    A variable outlives its line. So one whose line was deleted must not count, nor a `size` or
    `names` from further down the notebook.
    """
    code = "\n".join(cells)
    return {n: v for n, v in options.items() if not cells or re.search(rf"\b{n}\b[\w, ]*=", code)}


def _check_injected(cells: Sequence[str]) -> None:
    """papermill only warns of a misspelt parameter, so compare its cell with the one before."""
    for declared, injected in pairwise(cells):
        if injected.startswith(INJECTED) and "dataset" in (known := accepted(declared)):
            check_known(assigned(injected), known)
