"""What users wait for, beside release 0.1.0, in turns on one machine.

python -m benchmarks.study_release CHECKOUT_OF_0.1.0 [waits] [rows]
"""

import json
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

from .harness import TODAY, print_table, timed
from .real_studies import HALL_GENG


def readme(checkout, cold=False):
    example = re.search(r"```python\n(.*?)```", (checkout / "README.md").read_text("utf-8"), re.S)
    with tempfile.TemporaryDirectory() as empty:
        took = timed(checkout, "-c", example[1], **{"NUMBA_CACHE_DIR": empty} if cold else {})
    return {f"The README's example, {'with no compiled kernels' if cold else 'warm'}": took.seconds}


def run(work, arguments, checkout, each=False):
    with tempfile.TemporaryDirectory() as out:
        took = timed(checkout, "-m", "ensemblegaze", "run", *arguments, "--out", out)
        notebooks = json.loads((Path(out) / "run.json").read_text("utf-8"))["notebooks"]
    seconds = {name: notebook["seconds"] for name, notebook in notebooks.items() if each}
    total = {"The eight, added up": sum(seconds.values())} if each else {}
    return {work: took.seconds} | total | seconds


def inspect(checkout):
    took = timed(checkout, "-m", "ensemblegaze", "inspect", *HALL_GENG)
    return {"`inspect` on Hall and Geng": took.seconds}


def waits(released):
    """The best of some turns. The first also fills the caches."""
    course = "`run mit1003 --notebooks 1-8`", ["mit1003", "--notebooks", "1-8"]
    for work, turns in [
        (readme, 8),
        (partial(readme, cold=True), 3),
        (inspect, 4),
        (partial(run, *course, each=True), 3),
        (partial(run, "Notebook 09 on the faces", ["faces", "--notebooks", "9"]), 2),
        (partial(run, "The default `run` on Hall and Geng", HALL_GENG), 2),
    ]:
        now, then = zip(*((work(TODAY), work(released)) for _ in range(turns)), strict=True)
        for name in now[0]:
            yield name, *(min(turn[name] for turn in side) for side in (now, then))


def rows(released):
    """Our own time in the rows of ``make bench`` that both have."""
    for topic in sorted(path.stem[6:] for path in released.glob("benchmarks/speed_*.py")):
        now, then = (_own_times(checkout, topic) for checkout in (TODAY, released))
        yield from ((work, float(now[work]), float(then[work])) for work in now if work in then)


def _own_times(checkout, topic):
    printed = timed(checkout, "-m", "benchmarks", topic).output
    return dict(re.findall(r"(?m)^\| (.+?) \|.+?\| ([\d.e-]+) s ", printed))


def table(times):
    yield "Work", "Now", "0.1.0", "Share of its time"
    for work, now, then in times:
        yield work, f"{now:.3g} s", f"{then:.3g} s", f"{now / then:.2f}"


if __name__ == "__main__":
    checkout, *wanted = sys.argv[1:]
    for part in wanted or ["waits", "rows"]:
        print_table(table({"waits": waits, "rows": rows}[part](Path(checkout).absolute())))
