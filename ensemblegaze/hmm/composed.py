"""The facade's names that live in other layers. Nothing but ``__init__.pyi`` may import this."""

from ..api import cluster, cocluster, load, save
from ..io.simulate_faces import simulate_faces

__all__ = ["cluster", "cocluster", "load", "save", "simulate_faces"]
