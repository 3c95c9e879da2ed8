"""Figures with sliders, for notebooks."""

from rbmlib.widgets.explorer import Explorer
from rbmlib.widgets.ridge import lambda_explorer, learning_curve_explorer, line_explorer
from rbmlib.widgets.source import show_source

__all__ = ["Explorer", "lambda_explorer", "learning_curve_explorer", "line_explorer", "show_source"]
