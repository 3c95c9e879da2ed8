"""The feedback page and the class report. Templates escape everything, and the pages forbid scripts."""

import math
import re
import statistics
from collections import Counter, defaultdict

import jinja2
from nbformat import NotebookNode
from nbgrader.api import Gradebook

from rbmcourse.checks.catalogue import catalogue
from rbmcourse.checks.judging import NOT_ATTEMPTED
from rbmcourse.grading.cells import REVIEW, grade_id, record, role
from rbmcourse.reports.rows import Mark, Row

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("rbmcourse.reports"), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.filters["number"] = lambda value: f"{value:g}"


def feedback_page(name: str, book: Gradebook, row: Row, notebook: NotebookNode | None) -> str:
    """Made of the student's answers and our messages only: no test's source or traceback gets here."""
    questions, title, answer, remarks = [], "", "", list[str]()
    entries = book.find_submission(name, row.student.id).notebooks if notebook else []
    comments = {comment.name: comment.manual_comment for entry in entries for comment in entry.comments}
    for cell in notebook.cells if notebook else []:
        if role(cell) == "locked" and cell.cell_type == "markdown":
            title = [title, *re.findall(r"(?m)^#+ (.*?)(?: \([^()]*\))?$", cell.source)][-1]
        elif role(cell) in ("answer", "written"):
            answer = cell.source
        remarks += filter(None, [comments.get(grade_id(cell))])
        if mark := row.marks.get(grade_id(cell)):
            message = record(cell).get("message", "").partition("\n")[2]
            questions.append(
                {"title": title, "mark": mark, "answer": answer, "message": message, "remarks": remarks}
            )
            answer, remarks = "", []
    notes = (
        [note.removeprefix(REVIEW) for note in record(notebook).get("notes", [])] if notebook else row.notes
    )
    return _TEMPLATES.get_template("feedback.html").render(
        name=name, row=row, questions=questions, notes=notes
    )


def class_report(name: str, rows: list[Row], max_score: float, strays: list[str]) -> str:
    scores = [row.score for row in rows if row.score is not None]
    by_question: dict[str, list[Mark]] = defaultdict(list)
    for mark in (mark for row in rows for mark in row.marks.values()):
        by_question[mark.question].append(mark)
    mistakes = Counter(
        (question, mark.mistake)
        for question, marks in by_question.items()
        for mark in marks
        if mark.mistake not in ("", NOT_ATTEMPTED)
    )
    advice = {(e.name, m.name): m.advice for e in catalogue().values() for m in reversed(e.mistakes)}
    bins = Counter(min(math.floor(10 * score / (max_score or 1)), 9) for score in scores)
    return _TEMPLATES.get_template("report.html").render(
        name=name,
        max_score=max_score,
        median=statistics.median(scores) if scores else None,
        statuses=Counter(row.status for row in rows),
        pending=sum(row.pending for row in rows),
        bins=[(i * max_score / 10, (i + 1) * max_score / 10, bins[i]) for i in range(10)],
        tallest=max(bins.values(), default=1),
        questions={
            question: (
                sum(m.score == m.points for m in marks),
                sum(m.score is not None for m in marks),
                len(marks),
            )
            for question, marks in by_question.items()
        },
        mistakes=[(*key, count, advice.get(key, "")) for key, count in mistakes.most_common(10)],
        attention=[row for row in rows if row.needs_attention],
        strays=strays,
    )
