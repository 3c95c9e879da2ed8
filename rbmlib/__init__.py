"""Ridge regression and restricted Boltzmann machines in plain numpy, written to be read."""

from rbmlib import datasets, metrics, ridge

__all__ = ["datasets", "metrics", "ridge"]
