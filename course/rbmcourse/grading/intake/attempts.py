"""Which of a student's files to grade: the latest that is this assignment and has been worked on."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from weakref import WeakKeyDictionary

from nbformat import NotebookNode

from rbmcourse.grading import platforms
from rbmcourse.grading.cells import digest
from rbmcourse.grading.intake.files import File, listing, zip_files
from rbmcourse.grading.intake.notebooks import parse_notebook
from rbmcourse.grading.intake.students import SUFFIX
from rbmcourse.grading.intake.times import read_time
from rbmcourse.grading.notes import Kind, Note, Unusable, note
from rbmcourse.grading.platforms import blackboard, canvas
from rbmcourse.grading.values import SLIPS, Attempt, Effort

Appraise = Callable[[NotebookNode], Effort]
_SEEN = WeakKeyDictionary[Appraise, dict[bytes, tuple[Effort, str]]]()


def choose_in(folder: Path, appraise: Appraise) -> Attempt:
    with listing(folder) as files:
        return choose(files, appraise)


def choose(files: Sequence[File], appraise: Appraise) -> Attempt:
    """Raises Unusable, with the reasons, if there is nothing to grade."""
    problems: list[Note] = []
    unused: list[str] = []
    slips: dict[File, bytes] = {}
    usable: dict[File, tuple[Effort, str]] = {}
    best: tuple[File, bytes] | None = None
    for file in _unzipped(files, problems):
        try:
            if file.parts[-1] in SLIPS and file.size < 1000:
                slips[file] = file.read()
            elif not file.is_notebook:
                unused += [] if blackboard.is_receipt(file.parts[-1]) else [file.path]
            else:
                usable[file] = _effort_and_digest(data := file.read(), file.path, appraise)
                if file is max(usable, key=lambda file: (usable[file][0], _lateness(file))):
                    best = file, data
        except Unusable as error:
            problems += error.notes
    if not best:
        raise Unusable(*problems[:10] or [note(Kind.NO_NOTEBOOK, *unused)])

    chosen, data = best
    effort, work = usable.pop(chosen)
    notes = [replace(problem, review=problem.kind != Kind.OTHER_ASSIGNMENT) for problem in problems[:10]]
    if usable:
        rivals = [file for file, found in usable.items() if found[0] == Effort.WORKED_ON and found[1] != work]
        unsure = any(stamp(file) == stamp(chosen) for file in rivals)
        notes.append(note(Kind.PASSED_OVER, chosen.path, *(file.path for file in usable), review=unsure))
    notes += [note(Kind.UNTOUCHED, review=True)] * (effort == Effort.UNTOUCHED)
    notes += [note(Kind.UNUSED, *unused)] * bool(unused)
    notes += [note(Kind.MARKED_LATE)] * any(map(canvas.is_late, chosen.parts))
    real = _real_slips(slips, files)
    time = read_time(real.get(SLIPS[0], b"").decode("utf-8-sig", "replace"))
    return Attempt(data, work, effort, chosen.path, stamp(chosen), chosen.modified, time, real, tuple(notes))


def _real_slips(slips: dict[File, bytes], files: Sequence[File]) -> dict[str, bytes]:
    """Those at the top of the submission. One in a folder, a zip or an upload is the student's own file."""
    top = min(len(file.parts) for file in files if not file.is_litter)
    real = {}
    for file, data in slips.items():
        uploaded = any(
            platform.student(part) for platform in platforms.ALL.values() for part in file.parts[-2:]
        )
        if file in files and len(file.parts) == top and not uploaded:
            real[file.parts[-1]] = data
    return real


def _effort_and_digest(data: bytes, name: str, appraise: Appraise) -> tuple[Effort, str]:
    """One run meets each file several times: in the download, in the course, and to run it."""
    seen, key = _SEEN.setdefault(appraise, {}), hashlib.sha256(data).digest()
    if key not in seen:
        notebook = parse_notebook(data, name)
        seen[key] = appraise(notebook), digest(notebook)
    if seen[key][0] == Effort.FOREIGN:
        raise Unusable(note(Kind.OTHER_ASSIGNMENT, name))
    return seen[key]


def stamp(file: File) -> str:
    """The platform's own order of attempts, as text that sorts, or ""."""
    for part in file.parts:
        for platform in platforms.ALL.values():
            if platform.student(part):
                return platform.stamp(part)
    return ""


def _lateness(file: File) -> tuple[object, ...]:
    """A zipped workspace may hold the worked solutions, which are never the student's attempt."""
    copy = re.search(rf"(?:\(|-|(?i:copy) ?)(\d{{1,2}})\)?{SUFFIX}$", file.parts[-1])  # hw1 (2).ipynb
    return stamp(file), "solutions" not in file.parts, int(copy[1]) if copy else 0, file.modified, file.parts


def _unzipped(files: Sequence[File], problems: list[Note]) -> Iterator[File]:
    for file in files:
        try:
            inside = zip_files(BytesIO(file.read()), file.path, file.parts) if file.is_zip else [file]
        except Unusable as error:
            problems += error.notes
        else:
            yield from (member for member in inside if not member.is_litter)
