"""A line that says so while numba compiles one of our kernels, which it does once."""

from numba.core import event

from .bars import status

MESSAGE = "Compiling for this computer. That is needed once, and takes up to half a minute."


class _Notice(event.Listener):
    """numba compiles under one lock, and a kernel's callees inside it."""

    depth = 0

    def on_start(self, compiling: event.Event) -> None:
        if not self.depth and compiling.data["dispatcher"].__module__.startswith("ensemblegaze."):
            self.line = status(MESSAGE)
            self.depth = 1
        elif self.depth:
            self.depth += 1

    def on_end(self, compiling: event.Event) -> None:
        if self.depth == 1:
            self.line.close()
        self.depth = max(self.depth - 1, 0)


event.register("numba:compile", _Notice())
