"""Reading marks, from a marking page's file or any spreadsheet.

One bad row stops the whole import.
"""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from rbmcourse.errors import CourseError
from rbmcourse.grading.edits import Edit, Field, Mark, identified
from rbmcourse.grading.sheets import Sheet, number, read_sheet
from rbmcourse.notebook.questions import Question

_NEEDED = ["student", "question", "score"]
_OPTIONAL = ["comment", "replaces", "answer"]
_OF_THE_PAGE = ["field", "outof", "items", "assignment", "marker", "time"]
_ON_THE_PAGE = (Field.MARK, Field.COMMENT, Field.POINTS, Field.REMARK)


@dataclass(frozen=True)
class Tick:
    """An item or a remark, as the marking page showed it."""

    text: str
    points: float
    earned: bool = False
    # An item's, or "" for a remark. The page of format 2 gave none.
    id: str | None = None
    remark: str = ""  # A remark's id. The pages of formats 2 and 3 gave none.


@dataclass(frozen=True)
class MarkRow:
    place: str  # The file and the row.
    student: str
    edit: Edit  # With only what the row says.
    ticks: tuple[Tick, ...]


def read_marks(
    paths: Sequence[Path], assignment: str, questions: Sequence[Question]
) -> list[MarkRow]:
    return [
        row
        for path in dict.fromkeys(paths)
        for row in _rows(path, assignment, questions)
    ]


def refusal(place: str, problem: str) -> CourseError:
    return CourseError(f"{place}: {problem}. No mark was imported.")


def grade_id_of(name: str, questions: Sequence[Question]) -> str:
    """Find a question by its grade id or its exercise's name, in any letter case."""
    for question in questions:
        if name.casefold() in (question.id.casefold(), question.name.casefold()):
            return question.id
    written = ", ".join(question.id for question in questions if not question.automatic)
    tested = ", ".join(question.name for question in questions if question.automatic)
    raise ValueError(
        f"there is no question {name!r}. The written ones are {written}, and the "
        f"autograded ones are {tested}"
    )


def _rows(
    path: Path, assignment: str, questions: Sequence[Question]
) -> Iterator[MarkRow]:
    sheet = read_sheet(path, [*_NEEDED, "comment"])
    if missing := [name for name in _NEEDED if sheet.keys.count(name) != 1]:
        raise refusal(
            str(path), f"it needs one column called {', and one called '.join(missing)}"
        )
    _refuse_unread_columns(path, sheet)
    first_rows: dict[tuple[str, str, str], MarkRow] = {}
    for line, raw in sheet.rows.items():
        place = f"{path}, row {line}"
        cells = {
            key: re.sub(r"^'(?=\s*[=+\-@])", "", cell)
            for key, cell in sheet.cells(line).items()
        }
        overflows = "".join(raw[len(sheet.header) :]).strip()
        if overflows or (
            cells.get("score", "").isdigit() and cells.get("comment", "").isdigit()
        ):
            raise refusal(
                place,
                "a comma seems to have split a score or a comment. Put it in quotes",
            )
        if cells.get("assignment", assignment).casefold() != assignment.casefold():
            raise refusal(place, f"it is for {cells['assignment']!r}, not {assignment}")
        try:
            edits = _edits(cells, path.name, questions)
            ticks = msgspec.json.decode(cells.get("items", "[]"), type=tuple[Tick, ...])
        except (ValueError, msgspec.DecodeError) as error:
            raise refusal(place, str(error)) from None
        for edit in edits:
            row = MarkRow(place, cells.get("student", ""), identified(edit), ticks)
            if edit.field == Field.MARK and not edit.time:
                first = first_rows.setdefault(
                    (row.student, edit.question, edit.marker), row
                )
                if first.edit.mark.score != edit.mark.score:
                    raise refusal(
                        place,
                        f"it gives {row.student} another score than {first.place} does",
                    )
            yield row


def _refuse_unread_columns(path: Path, sheet: Sheet) -> None:
    """Other columns, such as a name, are the teacher's, unless they look like ours."""
    known = [*_NEEDED, *_OPTIONAL, *_OF_THE_PAGE]
    for key, heading in zip(sheet.keys, sheet.header, strict=True):
        if key in known and sheet.keys.count(key) > 1:
            raise refusal(str(path), f"it has two columns called {heading}")
        alike = difflib.get_close_matches(key, _OPTIONAL, 1, 0.75)
        if key.startswith(("feedback", "remark")):
            alike = ["comment"]
        if alike and alike[0] not in sheet.keys:
            raise refusal(
                str(path),
                f"its column {heading!r} would not be read. Call it `{alike[0]}`",
            )


def _edits(
    cells: dict[str, str], source: str, questions: Sequence[Question]
) -> list[Edit]:
    """A row's edits. A spreadsheet's row may hold two: a score and a comment."""
    time = _code(cells.get("time", ""))
    answer, _, wording = _code(cells.get("answer", "")).partition(":")
    named = cells.get("replaces", "").split()
    for word in named:
        if not _code(word) and number(word) is None:
            raise ValueError(f"`replaces` holds {word!r}, which is not a score")
    # A page may be older than the dropping of its question.
    question = cells.get("question", "")
    edit = Edit(
        question=question if time else grade_id_of(question, questions),
        field=Field.MARK,
        answer=answer,
        wording=wording,
        mark=Mark(_number_in(cells, "score"), _number_in(cells, "outof") or 0.0),
        saw=tuple(filter(None, map(_code, named))),
        replaces=tuple(score for score in map(number, named) if score is not None),
        marker=cells.get("marker", ""),
        time=time,
        source=source,
    )
    comment = replace(edit, field=Field.COMMENT, text=cells.get("comment", ""))
    if time and "field" in cells:
        if cells["field"] not in _ON_THE_PAGE:
            raise ValueError(
                f"{cells['field']!r} is not a field that this version of the course "
                "knows"
            )
        field = Field(cells["field"])
        has_text = field in (Field.COMMENT, Field.REMARK)
        return [replace(comment if has_text else edit, field=field)]
    edits = []
    if edit.mark.score is not None:
        edits.append(edit)
    if comment.text or time:
        edits.append(comment)
    return edits


def _code(cell: str) -> str:
    """The id or time in a cell, or "". Its # makes a spreadsheet leave it alone."""
    return cell[1:] if cell.startswith("#") else ""


def _number_in(cells: dict[str, str], column: str) -> float | None:
    found = number(cells.get(column, ""))
    if column in cells and found is None:
        raise ValueError(f"{cells[column]!r} is not a number")
    return found
