"""Time our work against a peer's in one run, on one thread each, and check that they agree."""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import pandas as pd
from threadpoolctl import threadpool_limits

TODAY = Path(__file__).parents[1]
HEADER = (
    "| Work | Against | Ours | Peer | Ratio | Target | Our memory | Peer's memory |\n"
    "|---|---|--:|--:|--:|--:|--:|--:|"
)


@dataclass(frozen=True)
class Case:
    work: str
    against: str
    ours: Callable[[], Any]
    peer: Callable[[], Any]
    check: Callable[[Any, Any], Any]  # raises unless our result and the peer's agree
    target: float  # the peer's time over ours
    peer_share: float = 1.0  # of the work, for a peer too slow to do it all


def measure(work: Callable[[], Any]) -> tuple[Any, float, float]:
    """The result, the best warm time in seconds, and the peak of traced memory in MB."""
    result = work()
    times: list[float] = []
    while len(times) < 7 and sum(times) < 3:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, min(times), peak / 1e6


class Timed(NamedTuple):
    seconds: float
    cpu: float  # with that of the kernels
    output: str


def timed(checkout: Path, *arguments: Any, **variables: str) -> Timed:
    """Run a new Python on a checkout's package. It keeps its bytecode, as an installed one has."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    began, used = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=checkout,
        env=environment | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return Timed(time.perf_counter() - began, sum(os.times()[2:4]) - used, done.stdout)


def one_pandas_thread() -> AbstractContextManager[Any]:
    known = hasattr(pd.options.mode, "max_threads")  # from pandas 3.1
    return pd.option_context("mode.max_threads", 1) if known else nullcontext()


def row(case: Case) -> str:
    with threadpool_limits(1), joblib.parallel_config(n_jobs=1), one_pandas_thread():
        ours, our_time, our_memory = measure(case.ours)
        theirs, peer_time, peer_memory = measure(case.peer)
    case.check(ours, theirs)
    peer_time /= case.peer_share
    ratio = peer_time / our_time
    cells = [
        case.work,
        case.against,
        f"{our_time:.3g} s",
        f"{peer_time:.3g} s",
        f"{ratio:,.{(ratio < 1) + (ratio < 20)}f}×",
    ]
    cells += [f"{round(case.target, 2):g}×" + ("" if ratio >= case.target else " (missed)")]
    return f"| {' | '.join(cells)} | {our_memory:,.0f} MB | {peer_memory:,.0f} MB |"


def print_table(rows: Iterable[Sequence[Any]]) -> None:
    """Print a study's rows as Markdown, as they come. The first is the header."""
    for number, cells in enumerate(rows):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
        if number == 0:
            print("|---" + "|--:" * (len(cells) - 1) + "|")
    print()
