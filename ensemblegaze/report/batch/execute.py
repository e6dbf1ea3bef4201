"""Running notebooks through papermill, in this very Python."""

import logging
import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from tqdm import tqdm

from ..notebook_files import declared, read

# Progress bars would end up among the outputs. Our own threads use the cores, and those of BLAS
# and OpenMP would only spin against them.
KERNEL_ENVIRONMENT = {"TQDM_DISABLE": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

logging.getLogger("papermill").addHandler(logging.NullHandler())  # an Outcome says what failed


@dataclass(frozen=True)
class Job:
    source: Path
    target: Path
    parameters: Mapping[str, Any]  # the notebook gets those that it declares


@dataclass(frozen=True)
class Outcome:
    name: str
    notebook: NotebookNode
    seconds: float
    error: str | None
    source: Path


def execute(jobs: Sequence[Job], at_once: int = 2) -> list[Outcome]:
    """Run notebooks, showing progress. One that fails does not stop the others."""
    kernels: list[Any] = []

    class OwnKernel(AsyncKernelManager):
        """With no kernelspec in sight, Jupyter starts ipykernel in the running Python."""

        def __init__(self, **options: Any) -> None:
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            environment = os.environ | KERNEL_ENVIRONMENT
            await super().start_kernel(env=environment, stderr=subprocess.DEVNULL, **options)
            kernels.append(self.provisioner.process)  # type: ignore[union-attr]

    cells = sum(len(read(job.source).cells) for job in jobs)
    with tqdm(total=cells, unit="cell", leave=False, disable=None) as bar:
        engine = {"kernel_manager_class": OwnKernel, "on_cell_start": lambda **_: bar.update()}
        pool, futures = ThreadPoolExecutor(at_once), []
        try:
            for job in reversed(jobs):  # the last notebooks are the slowest
                futures.append(pool.submit(_execute, job, engine))
            for count, future in enumerate(as_completed(futures), 1):
                done = future.result()
                state = f"failed: {done.error}" if done.error else f"{done.seconds:.0f} s"
                bar.write(f"  [{count}/{len(jobs)}] {done.name}: {state}")
        finally:  # Ctrl-C does not reach the kernels
            pool.shutdown(wait=False, cancel_futures=True)
            while not all(future.done() for future in futures):
                for kernel in kernels:
                    kernel.kill()
                time.sleep(0.1)
    return [future.result() for future in reversed(futures)]


def _execute(job: Job, engine: Mapping[str, Any]) -> Outcome:
    began, error = time.perf_counter(), None
    known = declared(read(job.source))
    job.target.parent.mkdir(parents=True, exist_ok=True)
    try:
        notebook = papermill.execute_notebook(
            _literal(job.source),
            _literal(job.target),
            {name: value for name, value in job.parameters.items() if name in known},
            kernel_name="python3",
            language="python",
            progress_bar=False,
            request_save_on_cell_execute=False,
            skip_cells_with_tag="explorer",
            record_timing=False,
            shutdown_kernel="immediate",  # every file is closed, and a tidy exit takes a second
            **engine,
        )
    except papermill.PapermillExecutionError as failure:
        notebook, error = read(job.target), f"{failure.ename}: {failure.evalue}"
    except DeadKernelError:
        notebook, error = read(job.source), "Python was stopped, perhaps for lack of memory."
        notebook.cells = notebook.cells[:1]  # its stored outputs are of another run
    return Outcome(job.source.stem, notebook, time.perf_counter() - began, error, job.source)


def _literal(path: Path) -> str:
    """papermill takes a path for a format string."""
    return str(path.absolute()).replace("{", "{{").replace("}", "}}")
