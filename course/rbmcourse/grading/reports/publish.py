"""Writing course/results/ASSIGNMENT. No fact is kept there, so it can be deleted at any time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nbformat import NotebookNode

from rbmcourse.checks.exercise import Exercise
from rbmcourse.errors import CourseError
from rbmcourse.grading import platforms, rubric
from rbmcourse.grading.cells import digest, questions
from rbmcourse.grading.notes import Note
from rbmcourse.grading.reports import likeness, tables, upload
from rbmcourse.grading.reports.pages import class_report, feedback_page
from rbmcourse.grading.sheets import Column
from rbmcourse.grading.values import Roster, Standing
from rbmlib.storage import writing


@dataclass(frozen=True)
class Assignment:
    name: str
    master: NotebookNode
    release: NotebookNode
    exercises: Mapping[str, Exercise]
    unisolated: int  # How many of its notebooks ran without isolation.

    @property
    def max_score(self) -> float:
        return round(sum(question.points for question in questions(self.release)), 6)


def withdraw(results: Path) -> None:
    for name in ("grades.csv", "upload.csv", "feedback.zip", "report.html"):
        try:
            (results / name).unlink(missing_ok=True)
        except PermissionError:
            raise CourseError(f"Close {results / name} in your spreadsheet, then try again.") from None


def publish(
    results: Path,
    assignment: Assignment,
    standings: Sequence[Standing],
    strays: Sequence[Note],
    read_page: Callable[[str], NotebookNode],
    versions: Mapping[str, str],
) -> None:
    """`versions` changes with all that a submission's page is made from, apart from its standing."""
    name, max_score, texts = assignment.name, assignment.max_score, {}
    pages = {results / "feedback" / f"{s.student.id}.html": s for s in standings if s.handed_in_as}
    for path in set(results.glob("feedback/*.html")) - set(pages):
        path.unlink()
    for path, standing in pages.items():
        notebook = read_page(standing.source) if standing.lines else None
        stamp = (
            "<!-- "
            f"{digest(repr(replace(standing, entry=None)), standing.group, versions[standing.source])} -->"
        )
        if not (path.exists() and path.read_bytes().endswith(stamp.encode())):
            _write(path, feedback_page(name, standing, notebook) + stamp)
        if notebook:
            texts[standing.source] = likeness.own_texts(notebook, assignment.release)
    groups = {standing.source: standing.group for standing in standings}
    alike = likeness.compare(texts, groups, rubric.keys(assignment.master), assignment.release)
    _write(
        results / "report.html",
        class_report(name, standings, max_score, strays, assignment.exercises, alike, assignment.unisolated),
    )
    tables.write_csv(results / "grades.csv", tables.grades(standings, max_score))


def for_platform(
    results: Path,
    standings: Sequence[Standing],
    max_score: float,
    roster: Roster | None,
    meant: Sequence[Column],
) -> list[str]:
    """Returns what the teacher is to do with the files."""
    exported = roster.platform if roster else ""
    seen = {s.handed_in_as.platform for s in standings if s.handed_in_as} - {""}
    said = ["When the marking is done:"] * any(standing.pending for standing in standings)
    platform = exported or (seen.pop() if len(seen) == 1 else "")
    if roster and exported:
        said += upload.grades(results / "upload.csv", roster, meant, standings, max_score)
    else:
        said.append("For a file of grades to upload, run this again with the platform's export as --roster.")
        said += [f"  {module.EXPORT}" for name, module in platforms.ALL.items() if platform in (name, "")]
    if platform:
        said += upload.feedback(results / "feedback.zip", results / "feedback", standings, platform)
    return said


def _write(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode(errors="replace"))
