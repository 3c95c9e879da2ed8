"""Reading the cells of an assignment: their roles, the questions that they make, and their fingerprints."""

import ast
import contextlib
import hashlib
import json
import re
import symtable
import warnings
from enum import StrEnum, auto
from functools import lru_cache
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode


class Role(StrEnum):
    WRITTEN = auto()  # The student writes text here.
    ANSWER = auto()  # The student writes code here.
    TEST = auto()
    LOCKED = auto()
    FREE = auto()


INSTALLER = "# Installs the course in Colab."  # Starts a cell of ours that no release has.
STUDENTS_OWN = (Role.WRITTEN, Role.ANSWER)


def digest(*things: Any) -> str:
    """A fingerprint of any JSON data."""
    return hashlib.sha256(json.dumps(things, sort_keys=True).encode()).hexdigest()


def text_digest(text: str) -> str:
    return digest(" ".join(text.split()))[:12]


def grade_id(cell: NotebookNode) -> str:
    entry = cell.metadata.get("nbgrader")
    return str(entry.get("grade_id", "")) if isinstance(entry, dict) else ""


def role(cell: NotebookNode) -> Role:
    entry = cell.metadata.get("nbgrader", {})
    if entry.get("solution"):
        return Role.ANSWER if cell.cell_type == "code" else Role.WRITTEN
    if entry.get("grade") and cell.cell_type == "code":
        return Role.TEST
    return Role.LOCKED if entry.get("locked") else Role.FREE


@lru_cache(1000)
def _parsed(source: str) -> list[ast.stmt] | SyntaxError:
    try:
        with warnings.catch_warnings(action="ignore"):
            blank_lines = re.match(
                r"(?:[ \t]*\r?\n)*", source
            )  # IPython drops them, and so renumbers the rest.
            padding = "\n" * blank_lines[0].count("\n") if blank_lines else ""
            return ast.parse(padding + TransformerManager().transform_cell(source)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return error if isinstance(error, SyntaxError) else SyntaxError(str(error))


def statements(source: str) -> list[ast.stmt] | None:
    """The top-level statements of a cell, with magics allowed, or None if it is not valid Python."""
    return None if isinstance(found := _parsed(source), SyntaxError) else found


def syntax_error(source: str) -> SyntaxError | None:
    return found if isinstance(found := _parsed(source), SyntaxError) else None


def headings(notebook: NotebookNode) -> list[str]:
    """For each cell, the heading that it comes under, without the points in brackets."""
    found = [""]
    for cell in notebook.cells:
        text = cell.source if role(cell) == Role.LOCKED and cell.cell_type == "markdown" else ""
        found.append([found[-1], *re.findall(r"(?m)^#+ (.*?)(?: \([^()]*\))?$", text)][-1])
    return found[1:]


def functions(cell: NotebookNode) -> set[str]:
    return set(re.findall(r"(?m)^def\s+(\w+)", cell.source)) if cell.cell_type == "code" else set()


def names(cell: NotebookNode) -> tuple[str, ...]:
    """What an answer cell is known by when its ids are gone."""
    title = cell.source.partition("\n")[0]
    return (*sorted(functions(cell)), *[text_digest(title)] * title.startswith("#"))


def exercise_of(cell: NotebookNode) -> str:
    """The name in a test cell that is just `check("name")`, or ""."""
    match statements(cell.source) if role(cell) == Role.TEST else None:
        case [ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(name))], []))]:
            return name
    return ""


def is_task(cell: NotebookNode) -> bool:
    """nbgrader's question with no cell for its answer."""
    return bool(cell.metadata.get("nbgrader", {}).get("task"))


def defined_names(notebook: NotebookNode) -> frozenset[str]:
    """Those that its answer cells give a value, outside any function."""
    found = set()
    for cell in notebook.cells:
        code = statements(cell.source) if role(cell) == Role.ANSWER else None
        with contextlib.suppress(SyntaxError, RecursionError), warnings.catch_warnings(action="ignore"):
            table = symtable.symtable("\n".join(map(ast.unparse, code or [])), "cell", "exec")
            found |= {name.get_name() for name in table.get_symbols() if name.is_local()}
    return frozenset(found)
