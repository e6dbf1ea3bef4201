"""How a cell ends early: it is skipped, or it stops with one line for a mistake or an interrupt.

A skipped cell leaves its variables undefined, and a later cell is skipped only at the moment when
it misses one of them. So the order of running does not matter, and no cell that can run is lost.
"""

import ast
import dis
import os
import traceback
from functools import cache
from types import TracebackType
from typing import Any

from IPython import get_ipython
from IPython.display import display

from ...errors import GazeError
from .shown import prose

# Under "skipped" in an output's metadata: whether the cell had a reason of its own.
REASON, FOLLOWS = "reason", "follows"


class Skip(GazeError):
    """The study does not allow this cell."""


class Stops:
    """Handles the errors of one IPython shell's cells."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.advice: str | None = None  # None: the running cell is not optional
        self.skipped: str | None = None
        self.missing: set[str] = set()
        self.makers = dict.fromkeys(shell.user_ns, "")  # the cell that last set each variable
        shell.set_custom_exc((GazeError, NameError, KeyboardInterrupt), self._stopped)
        shell.events.register("post_run_cell", self._ended)

    def _stopped(self, _shell: Any, _type: type, error: Any, trace: Any, **_: Any) -> None:
        optional = self.advice is not None and isinstance(error, GazeError)
        if isinstance(error, Skip):
            self._skip(REASON, f"Skipped: {error}")
        elif optional:
            self._skip(REASON, f"Skipped: {error} {self.advice}".strip())
        elif self._misses_a_result(error, trace):
            self._skip(FOLLOWS, f"Skipped: it needs `{error.name}`, from a cell that was skipped.")
        else:
            if not isinstance(error, NameError) and not os.environ.get("ENSEMBLEGAZE_DEBUG"):
                line = f"Error: {error}" if isinstance(error, GazeError) else "Interrupted."
                error._render_traceback_ = lambda: [line]
            self.shell.showtraceback(running_compiled_code=True)

    def _misses_a_result(self, error: BaseException, trace: TracebackType) -> bool:
        *_, (frame, _) = traceback.walk_tb(trace)
        in_notebook = frame.f_globals is self.shell.user_ns
        return type(error) is NameError and error.name in self.missing and in_notebook

    def _skip(self, kind: str, note: str) -> None:
        self.skipped = kind
        display(prose(note), raw=True, metadata={"skipped": kind})

    def _ended(self, result: Any) -> None:
        variables, cell = self.shell.user_ns, result.info.raw_cell
        ran = result.success or self.skipped
        names = _variables_of(self.shell.transform_cell(cell)) if ran else set()
        if self.skipped:
            result.error_in_exec = None  # so that Run All and papermill go on
            self.missing |= names
            # What it left is half made, or of an earlier study. A cell that merely follows a
            # skip, as a student's may, does not take other cells' variables with it.
            for name in names:
                if self.skipped == REASON or self.makers.get(name, cell) == cell:
                    variables.pop(name, None)
        else:
            self.makers |= dict.fromkeys(names, cell)
        self.makers = {name: self.makers.get(name, "") for name in variables}
        self.missing -= variables.keys()
        self.advice = self.skipped = None


@cache
def _of(shell: Any) -> Stops:
    return Stops(shell)


def watch() -> Stops | None:
    """Take over the errors of the running notebook. In a script they stay Python's own."""
    return _of(shell) if (shell := get_ipython()) else None


def _variables_of(source: str) -> set[str]:
    """The notebook's variables that a cell sets, without those of functions and comprehensions."""
    code = compile(source, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    stores = ("STORE_NAME", "STORE_GLOBAL")
    return {step.argval for step in dis.get_instructions(code) if step.opname in stores}
