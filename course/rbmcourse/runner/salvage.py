"""Cutting a failed cell into statements, so that one bad line hides no others."""

import ast
import re
from collections.abc import Iterator

from rbmcourse.notebook.cells import statements

_WRAPPER = re.compile(r"\A(\s*(#.*\n|%%(time|timeit|capture|prun)\b.*\n))+")
_START = re.compile(r"(?m)^(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)")
_MOST_LINES = 30  # At the left margin in one statement, as in a long string.
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


def pieces(source: str) -> Iterator[str]:
    """The top-level statements that are valid Python."""
    blocks = _START.split(_WRAPPER.sub("", source))[:500]
    while blocks:
        runs = range(1, min(len(blocks), _MOST_LINES) + 1)
        count = next(
            (count for count in runs if statements("".join(blocks[:count]))), 0
        )
        if count:
            yield "".join(blocks[:count])
        del blocks[: count or 1]


def is_quick(code: str) -> bool:
    """Whether the code is only imports, definitions and constants."""
    return all(map(_is_definition, statements(code) or []))


def _is_definition(statement: ast.stmt) -> bool:
    if isinstance(statement, _DEFINITIONS):
        return True
    if isinstance(getattr(statement, "value", None), ast.Lambda):
        return True
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    slow = (ast.Call, ast.comprehension)
    return not any(isinstance(node, slow) for node in ast.walk(statement))
