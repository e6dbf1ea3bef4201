"""``python -m benchmarks [TOPIC ...]`` prints the table of the ``speed_<topic>`` modules."""

import os
import sys
from importlib import import_module
from pathlib import Path

os.environ["TQDM_DISABLE"] = "1"

from .harness import HEADER, row

modules = sorted(path.stem for path in Path(__file__).parent.glob("speed_*.py"))
print(HEADER)
for module in [f"speed_{topic}" for topic in sys.argv[1:]] or modules:
    for case in import_module(f"benchmarks.{module}").cases():
        print(row(case), flush=True)
