"""Reading notebooks and their cells, and recording what grading found."""

import ast
import hashlib
import json
import re
from collections.abc import Iterator
from typing import IO, Any

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from rbmcourse.errors import CourseError

KEY = "rbmcourse"  # Our entry in the metadata of graded notebooks and their cells.
MAX_NOTEBOOK_MB = 50
MAX_CELLS = 2000
REVIEW = "CHECK: "  # Starts a note that a person should act on.
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


def read_capped(file: IO[bytes]) -> bytes:
    """Just enough of a file to read a notebook, or to see that it is over the limit."""
    return file.read(MAX_NOTEBOOK_MB * 10**6 + 1)


def parse_notebook(data: bytes) -> NotebookNode:
    """A notebook, without insisting on the schema: editors break it in small ways that do not matter."""
    if len(data) > MAX_NOTEBOOK_MB * 10**6:
        raise CourseError(f"the notebook is larger than the limit of {MAX_NOTEBOOK_MB} MB")
    try:
        cells = json.loads(data)["cells"]
        if len(cells) > MAX_CELLS:
            raise CourseError(f"the notebook has more than the limit of {MAX_CELLS} cells")
        for cell in cells:
            cell.update(source="".join(cell.get("source") or ""), metadata=dict(cell.get("metadata") or {}))
            cell.update(cell_type=str(cell["cell_type"]), outputs=[])
            cell["source"] = (
                cell["source"].encode(errors="replace").decode()
            )  # Half an emoji cannot be saved.
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        kind = "empty" if not data.strip() else "cut short, or not a Jupyter notebook"
        raise CourseError(f"the file is {kind}") from None
    return nbformat.from_dict({"cells": cells})


def digest(*things: Any) -> str:
    """A fingerprint of any JSON data."""
    return hashlib.sha256(json.dumps(things, sort_keys=True).encode()).hexdigest()


def grade_id(cell: NotebookNode) -> str:
    entry = cell.metadata.get("nbgrader")
    return str(entry.get("grade_id", "")) if isinstance(entry, dict) else ""


def role(cell: NotebookNode) -> str:
    """One of "written" and "answer" (the student fills it in), "test", "locked", or "" for any other."""
    entry = cell.metadata.get("nbgrader", {})
    if entry.get("solution"):
        return "answer" if cell.cell_type == "code" else "written"
    if entry.get("grade") and cell.cell_type == "code":
        return "test"
    return "locked" if entry.get("locked") else ""


def statements(source: str) -> list[ast.stmt] | None:
    """The top-level statements of a cell, with magics allowed, or None if it is not valid Python."""
    try:
        return ast.parse(TransformerManager().transform_cell(source)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def definitions(source: str) -> Iterator[str]:
    """A cell's imports, definitions and plain constants: what answers may need, and what cannot take long."""
    for statement in statements(source) or []:
        constant = isinstance(statement, ast.Assign) and isinstance(
            statement.value, ast.Constant | ast.Lambda
        )
        if constant or isinstance(statement, DEFINITIONS):
            yield ast.unparse(statement)


def exercise_of(cell: NotebookNode) -> str:
    """The name in a test cell that is just `check("name")`, or ""."""
    code = re.sub(r"(?m)^\s*#.*$", "", cell.source).strip()
    match = re.fullmatch(r"""check\(["'](\w+)["']\)""", code)
    return match[1] if match and role(cell) == "test" else ""


def record(node: NotebookNode) -> dict[str, Any]:
    """Our own metadata on a notebook or a cell, to read or to change."""
    if KEY not in node.metadata:
        node.metadata[KEY] = {}
    return node.metadata[KEY]


def add_note(notebook: NotebookNode, text: str, review: bool = False) -> None:
    notes = record(notebook).setdefault("notes", [])
    if (note := REVIEW * review + text) not in notes:
        notes.append(note)
