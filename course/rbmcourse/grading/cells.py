"""Reading the cells of an assignment: their roles, the questions that they make, and their fingerprints."""

import ast
import contextlib
import hashlib
import json
import re
import symtable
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
ALSO_ANSWERED_IN = "rbmcourse_also_answered_in"  # In a question's metadata: the ids of cells.
STUDENTS_OWN = (Role.WRITTEN, Role.ANSWER)
# `(1.5, written)` at the end of a heading, or `[2 points]` anywhere.
_POINTS = re.compile(r"(?im)\([\d.]+(, written)?\)$|[(\[][\d.,]+ ?(points?|pts?|marks?)\.?[)\]]")


@dataclass(frozen=True)
class Item:
    """Of a master's rubric."""

    text: str
    points: float
    id: str = ""  # It outlasts corrections of the text and of the points.
    origin: str = ""  # A digest of the text, when it was last wholly rewritten.
    revision: int = 0  # How often the master has changed its share of the points.
    disputed: tuple[float, ...] = ()  # The points that markers gave it, if they disagree.

    @property
    def version(self) -> str:
        """A change of its points on the marking page holds until the master makes one."""
        return f"{self.id}.{self.revision}"


@dataclass(frozen=True)
class Question:
    """The first four fields come from its cell. The gradebook adds the rest."""

    id: str  # The grade id of the cell that carries the points.
    name: str  # The exercise, for a check.
    points: float
    automatic: bool
    items: tuple[Item, ...] = ()
    wordings: tuple[str, ...] = ()  # A digest of each text and rubric that it has had, today's last.
    reworded: tuple[str, ...] = ()  # Those that ask the same as today's, by the teacher's word.

    @property
    def wording(self) -> str:
        return self.wordings[-1] if self.wordings else ""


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


def wordings(release: NotebookNode) -> dict[str, str]:
    """A digest of what each question asks: the text since the last heading or question, less its points."""
    found = {}
    asked: list[object] = []
    for cell in release.cells:
        is_text = cell.cell_type != "code" and role(cell) != Role.WRITTEN
        text = cell.source
        if is_text and (starts := [heading.start() for heading in re.finditer(r"(?m)^#+ ", text)]):
            asked = []
            text = text[starts[-1] :]
        if is_text or (question(cell) and role(cell) != Role.TEST):
            asked += [_POINTS.sub("", text).split(), cell.get("attachments") or {}]
        if question(cell):
            found[grade_id(cell)] = digest(asked)
            asked = []
    return found


def outline(release: NotebookNode) -> Outline:
    def fingerprint(cell: NotebookNode) -> Fingerprint:
        given = cell.cell_type == "code" and role(cell) in (Role.LOCKED, Role.TEST)
        code = tuple(text_digest(ast.unparse(s)) for s in statements(cell.source) or []) if given else ()
        known_by = names(cell) if role(cell) == Role.ANSWER else ()
        text = text_digest(cell.source)
        return Fingerprint(cell.get("id", ""), grade_id(cell), role(cell), text, known_by, code)

    return tuple(map(fingerprint, release.cells))


def is_task(cell: NotebookNode) -> bool:
    """nbgrader's question with no cell for its answer."""
    return bool(cell.metadata.get("nbgrader", {}).get("task"))


def answer_cells(notebook: NotebookNode) -> Iterator[tuple[Question, list[int]]]:
    """Each question, and the places of the cells that answer it."""
    above: list[int] = []  # The latest run of answer cells with no question among them.
    asked_since = False
    for place, cell in enumerate(notebook.cells):
        if role(cell) == Role.ANSWER:
            above = [place] if asked_since else [*above, place]
            asked_since = False
        if found := question(cell):
            asked_since = True
            yield found, _tested(notebook, cell, above) if found.automatic else _read(notebook, cell)


def _tested(notebook: NotebookNode, test: NotebookNode, above: list[int]) -> list[int]:
    exercise = exercise_of(test)
    if not exercise:
        return above
    defining = [place for place, cell in enumerate(notebook.cells) if exercise in functions(cell)]
    return defining or above[-1:]


def _read(notebook: NotebookNode, asking: NotebookNode) -> list[int]:
    """By a marker: the question's own cell, and those that repair has found to go with it."""
    others = asking.metadata.get(ALSO_ANSWERED_IN, [])
    places = []
    for place, cell in enumerate(notebook.cells):
        if cell.get("id") in others or (cell is asking and not is_task(cell)):
            places.append(place)
    return places


def defined_names(notebook: NotebookNode) -> frozenset[str]:
    """Those that its answer cells give a value, outside any function."""
    found = set()
    for cell in notebook.cells:
        code = statements(cell.source) if role(cell) == Role.ANSWER else None
        with contextlib.suppress(SyntaxError, RecursionError), warnings.catch_warnings(action="ignore"):
            table = symtable.symtable("\n".join(map(ast.unparse, code or [])), "cell", "exec")
            found |= {name.get_name() for name in table.get_symbols() if name.is_local()}
    return frozenset(found)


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
