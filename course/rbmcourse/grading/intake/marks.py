"""Reading marks, from the marking page's file or from any spreadsheet. One bad row stops them all."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from rbmcourse.errors import CourseError
from rbmcourse.grading.cells import Question
from rbmcourse.grading.sheets import number, read_sheet
from rbmcourse.grading.values import Item, MarkRow, Opinion

_NEEDED = ["student", "question", "score"]


def read_marks(paths: Sequence[Path], assignment: str, questions: Sequence[Question]) -> list[MarkRow]:
    asked = {name.casefold(): question for question in questions for name in (question.name, question.id)}
    return [row for path in dict.fromkeys(paths) for row in _rows(path, assignment, asked)]


def refusal(place: str, problem: str) -> CourseError:
    return CourseError(f"{place}: {problem}. No mark was imported.")


def _rows(path: Path, assignment: str, asked: dict[str, Question]) -> Iterator[MarkRow]:
    sheet = read_sheet(path, [*_NEEDED, "comment"])
    if missing := [name for name in _NEEDED if sheet.keys.count(name) != 1]:
        raise refusal(str(path), f"it needs one column called {', and one called '.join(missing)}")
    seen: dict[tuple[str, str, str], MarkRow] = {}
    for line, raw in sheet.rows.items():
        place = f"{path}, row {line}"
        cells = {key: re.sub(r"^'(?=\s*[=+\-@])", "", cell) for key, cell in sheet.cells(line).items()}
        if "".join(raw[len(sheet.header) :]).strip() or (
            cells.get("score", "").isdigit() and cells.get("comment", "").isdigit()
        ):
            raise refusal(place, "a comma seems to have split a score or a comment. Put it in quotes")
        try:
            row = _row(cells, place, path, assignment, asked)
        except (ValueError, msgspec.DecodeError) as error:
            raise refusal(place, str(error)) from None
        if row.opinion.score is not None or row.opinion.comment:
            first = seen.setdefault((row.student, row.question.id, row.marker), row)
            if first.opinion.score != row.opinion.score:
                raise refusal(place, f"it gives {row.student} another score than {first.place} does")
            yield row


def _row(
    cells: dict[str, str], place: str, path: Path, assignment: str, asked: dict[str, Question]
) -> MarkRow:
    if cells.get("assignment", assignment) != assignment:
        raise ValueError(f"it is for {cells['assignment']!r}, not {assignment}")
    if not (question := asked.get(cells.get("question", "").casefold())):
        written = ", ".join(dict.fromkeys(q.id for q in asked.values() if not q.automatic))
        raise ValueError(
            f"there is no question {cells.get('question', '')!r}. The written ones are {written}"
        )
    points, score = number(cells.get("outof", "")) or question.points, number(cells.get("score", ""))
    if "score" in cells and (score is None or not 0 <= score <= points):
        raise ValueError(f"the score {cells['score']!r} is not a number from 0 to {points:g}")
    opinion = Opinion(
        source=path.name,
        score=score,
        points=points,
        comment=cells.get("comment", ""),
        items=msgspec.json.decode(cells.get("items", "[]"), type=tuple[Item, ...]),
        read=cells.get("answer", "").removeprefix("#"),
        time=cells.get("time", "").removeprefix("#"),
    )
    replaces = tuple(n for text in cells.get("replaces", "").split() if (n := number(text)) is not None)
    marker = cells.get("marker", str(path.resolve()))
    return MarkRow(place, cells.get("student", ""), question, marker, opinion, replaces)
