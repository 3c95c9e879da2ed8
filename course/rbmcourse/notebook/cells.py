"""Reading one cell of an assignment: its role, its ids and its code."""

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


# Starts a cell of ours that no release has.
INSTALLER = "# Installs the course in Colab."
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
    # IPython drops blank lines at the top, which would renumber the rest.
    blank_lines = re.match(r"(?:[ \t]*\r?\n)*", source)
    padding = "\n" * blank_lines[0].count("\n") if blank_lines else ""
    try:
        with warnings.catch_warnings(action="ignore"):
            python = TransformerManager().transform_cell(source)
            return ast.parse(padding + python).body
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error))


def statements(source: str) -> list[ast.stmt] | None:
    """A cell's top-level statements, or None if it is not valid IPython."""
    parsed = _parsed(source)
    return None if isinstance(parsed, SyntaxError) else parsed


def syntax_error(source: str) -> SyntaxError | None:
    parsed = _parsed(source)
    return parsed if isinstance(parsed, SyntaxError) else None


def headings_in(cell: NotebookNode) -> list[str]:
    """The cell's own headings, without the points in brackets."""
    return re.findall(r"(?m)^#+ (.*?)(?: \([^()]*\))?$", cell.source)


def headings(notebook: NotebookNode) -> list[str]:
    """For each cell, the heading above it, without the points in brackets."""
    found = []
    heading = ""
    for cell in notebook.cells:
        if role(cell) == Role.LOCKED and cell.cell_type == "markdown":
            in_cell = headings_in(cell)
            if in_cell:
                heading = in_cell[-1]
        found.append(heading)
    return found


def functions(cell: NotebookNode) -> set[str]:
    if cell.cell_type != "code":
        return set()
    return set(re.findall(r"(?m)^def\s+(\w+)", cell.source))


def names(cell: NotebookNode) -> tuple[str, ...]:
    """A cell's functions and its title, which identify it if its ids are lost."""
    found = sorted(functions(cell))
    first_line = cell.source.partition("\n")[0]
    if first_line.startswith("#"):
        found.append(text_digest(first_line))
    return tuple(found)


def exercise_of(cell: NotebookNode) -> str:
    """The name in a test cell that is just `check("name")`, or ""."""
    if role(cell) != Role.TEST:
        return ""
    match statements(cell.source):
        case [ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(name))], []))]:
            return name
    return ""


def is_task(cell: NotebookNode) -> bool:
    """Whether this is an nbgrader task: a question with no answer cell."""
    return bool(cell.metadata.get("nbgrader", {}).get("task"))


def defined_names(notebook: NotebookNode) -> frozenset[str]:
    """The global names that the notebook's answer cells define."""
    found = set()
    for cell in notebook.cells:
        if role(cell) != Role.ANSWER:
            continue
        with (
            contextlib.suppress(SyntaxError, RecursionError),
            warnings.catch_warnings(action="ignore"),
        ):
            code = "\n".join(map(ast.unparse, statements(cell.source) or []))
            symbols = symtable.symtable(code, "cell", "exec").get_symbols()
            found |= {symbol.get_name() for symbol in symbols if symbol.is_local()}
    return frozenset(found)


def exercises_named(notebook: NotebookNode) -> set[str]:
    """The names that its code gives to `check` or `hint`.

    Where a cell passes a variable, any string in that cell may be the name.
    """
    names: set[str] = set()
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        calls = re.findall(r"""\b(?:check|hint)\(\s*(["']?)(\w+)""", cell.source)
        names.update(name for _, name in calls)
        if not all(quote for quote, _ in calls):
            names.update(re.findall(r"""["'](\w+)["']""", cell.source))
    return names


def without_progress(text: str) -> str:
    """What a terminal would show: each line from its last carriage return on."""
    # Anchored, or a long line would be searched again from each of its characters.
    return re.sub(r"(?m)^[^\n]*\r(?!\n)", "", text)
