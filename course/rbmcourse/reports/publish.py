"""Writing everything in course/results/ASSIGNMENT."""

from collections import Counter
from pathlib import Path

from nbgrader.api import Gradebook

from rbmcourse.grading.assignment import Assignment
from rbmcourse.intake.roster import read_roster
from rbmcourse.reports import tables
from rbmcourse.reports.pages import class_report, feedback_page
from rbmcourse.reports.rows import apply_roster, standing
from rbmlib.storage import writing


def publish(assignment: Assignment, book: Gradebook, strays: list[str]) -> None:
    name, folder, rows = assignment.name, assignment.results, []
    for student in assignment.students():
        row, notebook = standing(assignment, book, student)
        _write(folder / "feedback" / f"{student}.html", feedback_page(name, book, row, notebook))
        rows.append(row)
    if assignment.roster.exists():
        rows = apply_roster(rows, read_roster(assignment.roster))
    max_score = book.find_assignment(name).max_score
    tables.write_csv(folder / "canvas.csv", tables.canvas(rows, max_score, name))
    tables.write_csv(folder / "moodle.csv", tables.moodle(rows, max_score))
    tables.write_csv(folder / "grades.csv", tables.grades(rows, max_score))
    _write(folder / "report.html", class_report(name, rows, max_score, strays))

    for line in strays[:20] + [f"and {len(strays) - 20} more, listed in the report"] * (len(strays) > 20):
        print("Not graded:", "".join(c if c.isprintable() else "?" for c in line))
    print(
        ", ".join(f"{count} {status}" for status, count in Counter(row.status for row in rows).items()) + "."
    )
    if count := sum(row.needs_attention for row in rows):
        print(f"Needing your attention: {count}. See report.html.")
    if count := sum(row.pending for row in rows):
        print(f"Scores are not final. Written answers to mark with `rbmcourse formgrader`: {count}.")
    print(f"grades.csv, report.html and the feedback pages are in {folder}")


def _write(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode(errors="replace"))
