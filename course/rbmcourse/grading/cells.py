"""Reading the cells of an assignment: their roles, the questions that they make, and their fingerprints."""

import ast
import hashlib
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Question:
    id: str  # The grade id of the cell that carries the points.
    name: str  # The exercise, for a check.
    points: float
    automatic: bool


@dataclass(frozen=True)
class Fingerprint:
    """Enough to recognise a cell of a release, and too little to read it."""

    id: str
    grade_id: str
    role: Role
    text: str
    names: tuple[str, ...]  # Its functions and its title.
    statements: tuple[str, ...]  # Of code that the student is not meant to edit.


Outline = tuple[Fingerprint, ...]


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


def question(cell: NotebookNode) -> Question | None:
    entry = cell.metadata.get("nbgrader", {})
    if not (entry.get("grade") or entry.get("task")):
        return None
    name = exercise_of(cell) or grade_id(cell)
    return Question(grade_id(cell), name, float(entry["points"]), role(cell) == Role.TEST)


def questions(notebook: NotebookNode) -> list[Question]:
    return [found for cell in notebook.cells if (found := question(cell))]


def outline(release: NotebookNode) -> Outline:
    def fingerprint(cell: NotebookNode) -> Fingerprint:
        given = cell.cell_type == "code" and role(cell) in (Role.LOCKED, Role.TEST)
        code = tuple(text_digest(ast.unparse(s)) for s in statements(cell.source) or []) if given else ()
        known_by = names(cell) if role(cell) == Role.ANSWER else ()
        text = text_digest(cell.source)
        return Fingerprint(cell.get("id", ""), grade_id(cell), role(cell), text, known_by, code)

    return tuple(map(fingerprint, release.cells))


def answer_cells(notebook: NotebookNode) -> Iterator[tuple[Question, list[int]]]:
    """Each question, and the places of the cells that answer it."""
    above: list[int] = []
    asked = False
    for index, cell in enumerate(notebook.cells):
        if role(cell) == Role.ANSWER:
            above, asked = [index] if asked else [*above, index], False
        if found := question(cell):
            asked, name = True, exercise_of(cell)
            defining = [i for i, other in enumerate(notebook.cells) if name and name in functions(other)]
            yield found, (defining or above[-1:] if name else above) if found.automatic else [index]


def answers(notebook: NotebookNode) -> dict[str, str]:
    """A digest of the answer to each question: its words and pictures, whatever their spacing."""

    def content(cell: NotebookNode) -> list[str]:
        if cell.cell_type == "code":
            return [line.rstrip() for line in cell.source.splitlines() if line.strip()]
        pictures = sorted(data for bundle in cell.get("attachments", {}).values() for data in bundle.values())
        return ["".join(text.split()) for text in (cell.source, *pictures)]

    return {
        found.id: digest([content(notebook.cells[place]) for place in places])[:16]
        for found, places in answer_cells(notebook)
    }
