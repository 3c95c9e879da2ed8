"""Copying each student's notebook from a download to where nbgrader expects it."""

import hashlib
from dataclasses import asdict
from pathlib import Path

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.grading.assignment import Assignment
from rbmcourse.grading.cells import digest
from rbmcourse.intake.attempts import choose
from rbmcourse.intake.files import listing
from rbmcourse.intake.names import sort_by_student
from rbmlib.storage import writing


def import_submissions(assignment: Assignment, source: Path) -> list[str]:
    """Returns a line about each file that belongs to no student."""
    with listing(source) as files:
        bundles, strays = sort_by_student(files, assignment.name)
        if not bundles:
            raise CourseError("\n".join([f"Found no submissions in {source}.", *strays[:10]]))
        assignment.withdraw_tables()
        for student, bundle in bundles.items():
            try:
                choice = choose(bundle.files, assignment.release)
                data, work, notes, problem = choice.data, digest(choice.notebook), choice.notes, ""
            except CourseError as error:
                data, work, notes, problem = None, "", [], str(error)
            intake = {"work": work, "notes": bundle.notes + notes, "problem": problem}
            assignment.remember(student.id, student=asdict(student), intake=intake)
            _place(assignment, student.id, data)
            for file in bundle.files:
                if data and file.parts[-1] == "timestamp.txt" and not file.refused and file.size < 100:
                    with writing(assignment.submitted(student.id) / "timestamp.txt") as copy:
                        copy.write(file.read(1))
    return strays


def _place(assignment: Assignment, student: str, data: bytes | None) -> None:
    """Make `data` the student's one submission. Whatever it replaces is kept, in a folder beside it."""
    folder = assignment.submitted(student)
    path = folder / assignment.file_name
    folder.mkdir(parents=True, exist_ok=True)
    for old in list(kit.files_under(folder)):
        if old.name != "timestamp.txt" and (old != path or old.read_bytes() != data):
            archive = folder.parent / ".replaced" / assignment.name
            archive.mkdir(parents=True, exist_ok=True)
            old.replace(archive / f"{hashlib.sha256(old.read_bytes()).hexdigest()[:8]}-{old.name}")
    if data and not path.exists():
        with writing(path) as file:
            file.write(data)
