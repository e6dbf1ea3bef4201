"""Data sets, readers and the simulator: everything that makes a Study."""
