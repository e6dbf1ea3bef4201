"""The ``ensemblegaze`` command. Each command imports what it needs, so that help is quick."""

import argparse
import ast
import json
import os
import signal
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ensemblegaze as eg

from .errors import GazeError, check_count
from .io.advice import in_terms_of
from .report.notebook.parameters import READING_OPTIONS, reading_options

DATA = "a data set's name (demo, mit1003, emod, faces, demo_faces), a file, a folder or a glob"
# The reading options that do not take one value.
ACTIONS: dict[str, dict[str, Any]] = {
    "merge_ids": {"action": "store_const", "const": True},
    "attributes": {"action": "append", "metavar": "FILE"},
}


def inspect(args: argparse.Namespace) -> None:
    """Show what was read, and the audit."""
    study = eg.load(args.data, **reading_options(vars(args)))
    print(study, study.fixations.head(3).iloc[:, :7].to_string(index=False), sep="\n\n")
    print(f"\n{eg.audit(study)}")


def run(args: argparse.Namespace) -> bool:
    """Analyse each data set, and write a report of the findings, with tables and figures."""
    from .report import notebook_files
    from .report.batch import runs

    check_count("--jobs", args.jobs)
    notebooks = notebook_files.choose(wish.strip() for wish in args.notebooks.split(","))
    names = ("by", "recipe", "seed", "boxes", "hmm", *READING_OPTIONS)
    common = {name: getattr(args, name) for name in names}
    parameters = {name: value for name, value in common.items() if value is not None}
    parameters |= {name: _value(text) for name, text in args.parameter} | dict(args.text)
    runs.check_parameters(notebooks, parameters)

    def one(dataset: str, out: Path) -> None:
        print(f"Report: {runs.run(dataset, out, notebooks, parameters, args.jobs)}")

    pairs = zip(args.data, runs.folders(args.data, args.out), strict=True)
    several = len(args.data) > 1
    return min([_attempt(partial(one, *pair), f"{pair[0]}: " * several) for pair in pairs])


def detect(args: argparse.Namespace) -> None:
    """Find the objects in a study's images (needs the detect extra)."""
    from .images.detect import detect

    study = eg.load(args.data, **reading_options(vars(args)))
    settings = {"detector": args.detector, "model": args.model, "confidence": args.confidence}
    print(f"{len(detect(study, args.out, **settings)):,} boxes are in {args.out}.")


def fetch(args: argparse.Namespace) -> bool:
    """Download published data sets, unless they are on this machine."""
    from .io.datasets import catalogue

    def one(name: str) -> None:
        print(f"{name} is in {catalogue.fetch(name, images=args.images)}.")

    names = args.names or [name for name in catalogue.DATASETS if not catalogue.is_simulated(name)]
    return min([_attempt(partial(one, name)) for name in names])


def workshop(args: argparse.Namespace) -> None:
    """Write student copies of the notebooks. No existing file is changed."""
    from .report.pages.workshop import write
    from .words import counted

    written, kept = write(args.folder)
    left = f", and left alone {len(kept)} that were there" if kept else ""
    files = counted(len(written), "file")
    print(f"Wrote {files} to {args.folder}{left}. Open the folder in JupyterLab.")


def site(args: argparse.Namespace) -> None:
    """Write the notebooks and docs as a site that works offline."""
    from .report.pages.site import build

    print(f"Site: {build(args.folder)}")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        "ensemblegaze", description="Do my viewers, or my images, fall into groups?"
    )
    top.add_argument("--version", action="version", version=eg.__version__)
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(action: Callable[..., Any], reads: bool = False) -> Callable[..., Any]:
        about = action.__doc__
        sub = commands.add_parser(action.__name__, help=about, description=about)
        sub.set_defaults(action=action)
        if reads:
            sub.add_argument(
                "data", metavar="DATA", nargs="+" if action is run else None, help=DATA
            )
            group = sub.add_argument_group("reading your own data")
            for name, meaning in READING_OPTIONS.items():
                flag = f"--{name.replace('_', '-')}"
                group.add_argument(flag, help=meaning, **ACTIONS.get(name, {}))
        return sub.add_argument

    command(inspect, reads=True)

    add = command(run, reads=True)
    add(
        "--by",
        metavar="COLUMNS",
        help="one or two of your columns to compare, as age,phase: groups, conditions or "
        "quantities, from the data or from --attributes",
    )
    add("--boxes", "--areas", metavar="FILE", help="areas of interest or objects, as a table")
    add(
        "--hmm",
        action=argparse.BooleanOptionalAction,
        help="fit hidden Markov models (default: if the stimuli share a layout)",
    )
    add("--out", type=_path, metavar="DIR", help="default: runs/NAME. Several data sets: DIR/NAME")
    add(
        "--notebooks",
        default="your_study",
        metavar="LIST",
        help="1-9 for the course; or numbers, names, further, all or your own .ipynb, as "
        "your_study,5-8 (default: your_study)",
    )
    add("--recipe", help="robust, or paper (the default for the published data sets)")
    add("--seed", type=int, help="default: 0")
    pair = {"nargs": 2, "action": "append", "default": [], "metavar": ("NAME", "VALUE")}
    add("-p", "--parameter", help="another notebook parameter, as -p k 3", **pair)
    add("-r", "--text", help="the same, with a value that stays text", **pair)
    add("--jobs", type=int, default=2, metavar="N", help="notebooks at a time (default: 2)")

    add = command(detect, reads=True)
    add("--out", type=_path, default=Path("boxes.csv"), metavar="FILE", help="default: boxes.csv")
    add("--detector", choices=["yolo", "detr"], default="yolo", help="default: yolo")
    add("--model", help="the name of published weights, or a local file or folder")
    add("--confidence", type=float, help="the least that a box needs, from 0 to 1")

    add = command(fetch)
    add("names", nargs="*", metavar="NAME", help="mit1003, emod or faces (default: all three)")
    add("--images", action="store_true", help="also get EMOd's images, which are optional")

    command(workshop)("folder", type=_path, metavar="DIR")
    command(site)("folder", type=_path, metavar="DIR")
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 if all went well, 1 after an error, and 130 after an interruption."""
    args = parser().parse_args(arguments)
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace", line_buffering=True)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with in_terms_of("command line"):
            return 0 if _attempt(partial(args.action, args)) else 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)


def _attempt(work: Callable[[], bool | None], subject: str = "") -> bool:
    """Whether the work succeeded. An error is shown as a message, not as a traceback."""
    try:
        return work() is not False
    except Exception as error:
        if os.environ.get("ENSEMBLEGAZE_DEBUG"):
            raise
        message = str(error)
        if not isinstance(error, GazeError | OSError):
            message = f"{type(error).__name__}: {error} (ENSEMBLEGAZE_DEBUG=1 shows where)"
        print(f"Error: {subject}{message}", file=sys.stderr)
        return False


def _path(text: str) -> Path:
    """The shell leaves a ``~`` alone if it is in quotes or follows ``=``."""
    return Path(text).expanduser()


def _value(text: str) -> Any:
    """A Python literal, with tuples as the lists that papermill can pass on; otherwise the text."""
    try:
        return json.loads(json.dumps(ast.literal_eval(text)))
    except (ValueError, SyntaxError, TypeError):
        return text
