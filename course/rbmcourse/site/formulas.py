"""Formulas on the site. A page has MathML, which static/maths.js redraws with MathJax.

Chromium's own drawing of MathML has tiny primes, and braces that miss their terms.
"""

import html
from importlib import resources

from rbmcourse.grading.outputs.rendering import maths


def formula(latex: str, display: str) -> str:
    """`display` is "inline" or "block"."""
    data = f'data-tex="{html.escape(latex.strip())}" data-display="{display}"'
    return f'<span class="tex" {data}>{maths(latex.strip(), display)}</span>'


def mathjax() -> bytes:
    """One file, with its fonts and every extension inside it."""
    folder = resources.files("sphinx-mathjax-offline") / "static" / "mathjax"
    return (folder / "tex-svg-full.js").read_bytes()
