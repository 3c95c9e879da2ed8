"""Showing a function's real code in a lesson, so that the two cannot drift apart."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from IPython.display import Markdown


def show_source(*functions: Callable[..., Any]) -> Markdown:
    """The source of one or more functions, highlighted."""
    code = "\n\n".join(
        textwrap.dedent(inspect.getsource(function)) for function in functions
    )
    return Markdown(f"```python\n{code}```")
