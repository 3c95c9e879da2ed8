"""Writing course/results/ASSIGNMENT. Every run makes it anew, so it can be deleted."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rbmcourse import kit, wording
from rbmcourse.checks.exercise import Exercise
from rbmcourse.course_folder import own_cases
from rbmcourse.course_folder.folder import Folder
from rbmcourse.course_folder.settings import Course
from rbmcourse.errors import CourseError
from rbmcourse.grading import rubric
from rbmcourse.grading.inputs.columns import columns_meant
from rbmcourse.grading.inputs.exceptions import misplaced_exceptions
from rbmcourse.grading.outputs import copies, screen, similarity, tables, totals, upload
from rbmcourse.grading.outputs.pages import class_report, feedback_page
from rbmcourse.grading.scoring.facts import AssignmentFacts
from rbmcourse.grading.scoring.grades import StudentGrade
from rbmcourse.grading.scoring.term import Term
from rbmcourse.kit import put
from rbmcourse.notebook.cells import digest
from rbmcourse.notebook.history import Assignment
from rbmcourse.notes import Note
from rbmcourse.runner import advice


def withdraw(results: Path) -> None:
    """Delete the tables and the report, so that nobody uses outdated ones."""
    own = [
        "grades.csv",
        "upload.csv",
        "feedback.zip",
        "report.html",
        "copies.csv",
        "copies.html",
    ]
    for path in [results.parent / totals.FILE, *(results / name for name in own)]:
        try:
            path.unlink(missing_ok=True)
        except PermissionError:
            raise CourseError(
                f"Close {path} in your spreadsheet, then try again."
            ) from None


def results(
    folder: Folder,
    assignment: Assignment,
    exercises: Mapping[str, Exercise],
    term: Term,
    strays: Sequence[Note],
) -> list[str]:
    """Write every result. Returns what to tell the teacher."""
    name = folder.name
    facts = term.assignments[name]
    grades = term.grades[name]

    _write_feedback(folder, facts, grades)
    alike = _write_copies(folder, assignment, grades)
    unisolated = sum(
        work.record.result.without_isolation for work in facts.work.values()
    )
    report = class_report(
        name, grades, facts.max_score, strays, exercises, alike, unisolated
    )
    put(folder.results / "report.html", report.encode(errors="replace"))
    tables.write_csv(
        folder.results / "grades.csv", tables.grades(grades, facts.max_score)
    )
    tables.write_csv(folder.results.parent / totals.FILE, totals.rows(term))
    roster = facts.roster
    columns = columns_meant(roster, name, facts.options.column) if roster else []
    steps = upload.for_platform(
        folder.results, grades, facts.max_score, roster, columns
    )

    has_cases = own_cases.asks_for_cases(assignment.release)
    has_public_cases = has_cases and not assignment.cases_seed
    return [
        *screen.changes(grades),
        *screen.lateness(term, name),
        *screen.how_it_counts(term, name),
        *([own_cases.GRADED_AS_PUBLIC] if has_public_cases else []),
        *screen.misplaced(misplaced_exceptions(folder.root)),
        *map(screen.printable, term.exceptions.problems),
        *screen.doubtful_marks(grades),
        *screen.unused_groups(grades),
        *screen.summary(term, name, strays, folder.results),
        *map(screen.printable, steps),
    ]


def _write_feedback(
    folder: Folder, facts: AssignmentFacts, grades: Sequence[StudentGrade]
) -> None:
    pages = {}
    for grade in grades:
        if grade.handed_in_as:
            pages[folder.results / "feedback" / f"{grade.student.id}.html"] = grade
    for path in set(folder.results.glob("feedback/*.html")) - set(pages):
        path.unlink()

    byline = Course.of(folder.course.config).byline
    layout = (_digest_of_the_layout(), byline)
    for path, grade in pages.items():
        # A page is slow to render, so it ends with a digest of all that it was made
        # from.
        notebook_digest = facts.work[grade.source].record.notebook_digest
        made_from = digest(repr(replace(grade, entry=None)), notebook_digest, layout)
        ending = f"<!-- {made_from} -->"
        if not (path.exists() and path.read_bytes().endswith(ending.encode())):
            notebook = (
                folder.read_autograded(grade.source) if grade.has_notebook else None
            )
            page = feedback_page(folder.name, grade, notebook, byline) + ending
            put(path, page.encode(errors="replace"))


def _write_copies(
    folder: Folder, assignment: Assignment, grades: Sequence[StudentGrade]
) -> similarity.Similarity:
    by_source: dict[str, StudentGrade] = {}
    given = similarity.given_lines(assignment.release)
    texts = {}
    for grade in grades:
        if grade.has_notebook and grade.source not in by_source:
            by_source[grade.source] = grade
            notebook = folder.autograded(grade.source).read_bytes()
            texts[grade.source] = similarity.own_texts(notebook, given)

    groups = {grade.source: grade.group for grade in grades}
    schemes = rubric.mark_schemes(assignment.master)
    alike = similarity.compare(texts, groups, schemes, assignment.release)
    tables.write_csv(folder.results / "copies.csv", copies.rows(alike, by_source))
    page = copies.page(folder.name, alike, by_source, schemes, folder.read_autograded)
    put(folder.results / "copies.html", page.encode(errors="replace"))
    return alike


def _digest_of_the_layout() -> str:
    """Of the code and the words that a feedback page is made with."""
    paths = list(kit.files_under(Path(__file__).parent))
    paths += [Path(wording.__file__), Path(advice.__file__)]
    return digest([path.read_bytes().hex() for path in paths])
