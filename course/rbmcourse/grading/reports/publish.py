"""Writing course/results/ASSIGNMENT. Nothing there is ever read back, so it can be deleted at any time."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from nbformat import NotebookNode

from rbmcourse.checks.exercise import Exercise
from rbmcourse.errors import CourseError
from rbmcourse.grading.cells import Question
from rbmcourse.grading.notes import Note
from rbmcourse.grading.reports import tables
from rbmcourse.grading.reports.pages import class_report, feedback_page
from rbmcourse.grading.values import Standing, Status
from rbmlib.storage import writing


def withdraw(results: Path) -> None:
    for name in ("grades.csv", "canvas.csv", "moodle.csv", "report.html"):
        try:
            (results / name).unlink(missing_ok=True)
        except PermissionError:
            raise CourseError(f"Close {results / name} in your spreadsheet, then try again.") from None


def publish(
    results: Path,
    name: str,
    questions: Sequence[Question],
    standings: Sequence[Standing],
    strays: Sequence[Note],
    read_page: Callable[[str], NotebookNode],
    exercises: Mapping[str, Exercise],
) -> None:
    pages = {
        results / "feedback" / f"{s.student.id}.html": s for s in standings if s.status != Status.MISSING
    }
    for path in set(results.glob("feedback/*.html")) - set(pages):
        path.unlink()
    for path, standing in pages.items():
        _write(
            path, feedback_page(name, standing, read_page(standing.student.id) if standing.lines else None)
        )
    max_score = round(sum(question.points for question in questions), 6)
    _write(results / "report.html", class_report(name, standings, max_score, strays, exercises))
    tables.write_csv(results / "canvas.csv", tables.canvas(standings, max_score, name))
    tables.write_csv(results / "moodle.csv", tables.moodle(standings, max_score))
    tables.write_csv(results / "grades.csv", tables.grades(standings, max_score))


def _write(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode(errors="replace"))
