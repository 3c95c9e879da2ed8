"""Which of a student's files to grade: the latest that is this assignment and has been worked on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from nbformat import NotebookNode

from rbmcourse.errors import CourseError
from rbmcourse.grading.cells import MAX_NOTEBOOK_MB, REVIEW, digest, parse_notebook
from rbmcourse.grading.rebuild import resemblance, untouched
from rbmcourse.intake.files import MAX_STUDENT_ZIP_MB, File, listing, zip_files
from rbmcourse.intake.names import copy_number, stamp


@dataclass(frozen=True)
class Choice:
    data: bytes
    notebook: NotebookNode
    notes: list[str]


def choose_in(folder: Path, release: NotebookNode) -> Choice:
    with listing(folder) as files:
        return choose([file for file in files if file.parts != ("timestamp.txt",)], release)


def choose(files: list[File], release: NotebookNode) -> Choice:
    """Raises CourseError, with the reason, if there is nothing to grade."""
    others: list[str] = []
    problems: list[str] = []
    usable: list[tuple[bool, File, str]] = []
    for file in _unzipped(files, problems):
        try:
            if not file.is_notebook:
                others.append(file.path)
            elif resemblance(release, notebook := parse_notebook(file.read(MAX_NOTEBOOK_MB))):
                usable.append((not untouched(release, notebook), file, digest(notebook)))
            else:
                others.append(f"{file.path} (not this assignment)")
        except CourseError as error:
            problems.append(f"{file.path}: {error}")
    if not usable:
        raise CourseError(
            _some(problems) or f"no notebook of this assignment, only: {_some(others) or 'nothing'}"
        )

    worked_on, chosen, content = max(usable, key=lambda entry: (entry[0], _lateness(entry[1])))
    notes = [f"{REVIEW}could not read {_some(problems)}"] if problems else []
    if rest := [entry for entry in usable if entry[1] is not chosen]:
        unsure = any(work and other != content and stamp(file) == stamp(chosen) for work, file, other in rest)
        passed_over = _some([file.path for _, file, _ in rest])
        notes.append(f"{REVIEW * unsure}graded the latest attempt, {chosen.path}, and not {passed_over}")
    if not worked_on:
        notes.append(f"{REVIEW}the notebook is exactly as it was released")
    # Blackboard adds a receipt to every attempt.
    if others := [path for path in others if not re.search(r"_attempt_[\d-]{19}\.txt$", path)]:
        notes.append(f"not used: {_some(others)}")
    data = chosen.read(MAX_NOTEBOOK_MB)
    return Choice(data, parse_notebook(data), notes)


def _lateness(file: File) -> tuple[object, ...]:
    """A zipped workspace may hold the worked solutions, which are never the student's attempt."""
    return stamp(file), "solutions" not in file.parts, copy_number(file), file.modified, file.parts


def _unzipped(files: list[File], problems: list[str]) -> Iterator[File]:
    for file in files:
        try:
            inside = zip_files(BytesIO(file.read(MAX_STUDENT_ZIP_MB)), file.parts) if file.is_zip else [file]
        except CourseError as error:
            problems.append(f"{file.path}: {error}")
        else:
            yield from (member for member in inside if not member.is_litter)


def _some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")
