"""The course's data. Rows are examples."""

from rbmlib.datasets.linear import make_linear
from rbmlib.datasets.polygon_files import load_polygons
from rbmlib.datasets.polygons import make_polygons
from rbmlib.datasets.split import split_halves

__all__ = ["load_polygons", "make_linear", "make_polygons", "split_halves"]
