"""The course's data. Rows are examples."""

from rbmlib.datasets.linear import make_linear
from rbmlib.datasets.mnist import Digits, load_mnist
from rbmlib.datasets.polygon_files import load_polygons
from rbmlib.datasets.polygons import make_polygons
from rbmlib.datasets.split import split_halves

__all__ = [
    "Digits",
    "load_mnist",
    "load_polygons",
    "make_linear",
    "make_polygons",
    "split_halves",
]
