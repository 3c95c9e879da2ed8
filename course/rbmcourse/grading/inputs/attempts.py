"""Choosing one notebook among the files that a student has in one download."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode

from rbmcourse.course_folder.folder import EXCHANGE_FILES, TIMESTAMP, checksum
from rbmcourse.grading import platforms
from rbmcourse.grading.inputs.files import File, listing, zip_files
from rbmcourse.grading.inputs.students import SUFFIX
from rbmcourse.grading.times import read_time
from rbmcourse.notebook.cells import digest
from rbmcourse.notebook.matching import Effort
from rbmcourse.notebook.parsing import parse_notebook
from rbmcourse.notes import Kind, Note, Unusable, note

UNUSABLE = "files-"  # Starts the digest of files that cannot be graded.


@dataclass(frozen=True)
class Attempt:
    """What the gradebook stores about one attempt."""

    # A digest of the notebook's cells, or "" if there was nothing to grade.
    work: str = ""
    effort: Effort = Effort.WORKED_ON
    path: str = ""  # In the download.
    stamp: str = ""  # The platform's own order of attempts, as text that sorts, or "".
    saved: float = 0.0  # The file's date.
    # As its timestamp.txt gives it, or the export that was given with its download.
    time: datetime | None = None
    notes: tuple[Note, ...] = ()
    # It was put in the course folder by a person, or by `nbgrader collect`.
    by_hand: bool = False
    # The version and the stamp of the student's other attempts in the same download.
    passed_over: tuple[tuple[str, str], ...] = ()
    unusable: str = ""  # With nothing to grade, a digest of the files that came.

    @property
    def version(self) -> str:
        return self.work or self.unusable

    @property
    def is_marked_late(self) -> bool:
        return any(note.kind == Kind.MARKED_LATE for note in self.notes)

    def matches(self, other: "Attempt") -> bool:
        """Whether it is the same work, handed in at the same moment."""
        is_same_moment = (self.stamp, self.time) == (other.stamp, other.time)
        return self.version == other.version and is_same_moment


@dataclass(frozen=True)
class ChosenFile:
    """The notebook to grade, out of a student's files, and its attempt."""

    data: bytes
    exchange_files: dict[str, bytes]  # By name.
    attempt: Attempt


class Appraisal(NamedTuple):
    effort: Effort
    work: str  # A digest of the notebook's cells.


class Appraiser:
    """Says what a notebook is to one assignment. It parses no notebook twice."""

    def __init__(self, effort_of: Callable[[NotebookNode], Effort]) -> None:
        self._effort_of = effort_of
        self.known: dict[str, Appraisal] = {}  # By the file's checksum.

    def appraise(self, file: File, data: bytes) -> Appraisal:
        """Raises Unusable if the file is not a notebook of this assignment."""
        key = checksum(data)
        if key not in self.known:
            notebook = parse_notebook(data, file.path)
            self.known[key] = Appraisal(self._effort_of(notebook), digest(notebook))
        if self.known[key].effort == Effort.FOREIGN:
            raise Unusable(note(Kind.OTHER_ASSIGNMENT, file.path))
        return self.known[key]


def choose_in(folder: Path, appraiser: Appraiser) -> ChosenFile:
    with listing(folder) as files:
        return choose(files, appraiser)


def choose(files: Sequence[File], appraiser: Appraiser) -> ChosenFile:
    """The latest notebook that is this assignment and has been worked on.

    Raises Unusable, with the reasons, if there is nothing to grade.
    """
    problems: list[Note] = []
    unused: list[str] = []
    exchange_files: dict[File, bytes] = {}
    notebooks: dict[File, Appraisal] = {}
    last_read: dict[File, bytes] = {}  # Most students have just one notebook.
    for file in _unzipped(files, problems):
        name = file.parts[-1]
        try:
            if name in EXCHANGE_FILES and file.size < 1000:
                exchange_files[file] = file.read()
            elif file.is_notebook:
                data = file.read()
                notebooks[file] = appraiser.appraise(file, data)
                last_read = {file: data}
            elif not _is_receipt(file):
                unused.append(file.path)
        except Unusable as error:
            problems += error.notes
    problems = problems[:10]
    if not notebooks:
        raise Unusable(*problems or [note(Kind.NO_NOTEBOOK, *unused)])

    chosen = max(notebooks, key=lambda file: (notebooks[file].effort, _order(file)))
    effort, work = notebooks[chosen]
    notes = [
        replace(problem, review=problem.kind != Kind.OTHER_ASSIGNMENT)
        for problem in problems
    ]
    if len(notebooks) > 1:
        notes.append(_passed_over(chosen, notebooks))
    if effort == Effort.UNTOUCHED:
        notes.append(note(Kind.UNTOUCHED, review=True))
    if unused:
        notes.append(note(Kind.UNUSED, *unused))
    notes += _marked_late([chosen])
    from_exchange = _from_the_exchange(exchange_files, files)
    timestamp = from_exchange.get(TIMESTAMP, b"").decode("utf-8-sig", "replace")
    others = [
        file
        for file in notebooks
        if notebooks[file].effort == Effort.WORKED_ON and file is not chosen
    ]
    attempt = Attempt(
        work=work,
        effort=effort,
        path=chosen.path,
        stamp=stamp(chosen),
        saved=chosen.modified,
        time=read_time(timestamp),
        notes=tuple(notes),
        passed_over=tuple((notebooks[file].work, stamp(file)) for file in others),
    )
    return ChosenFile(last_read.get(chosen) or chosen.read(), from_exchange, attempt)


def unusable_attempt(files: Sequence[File], reasons: Sequence[Note]) -> Attempt:
    """What is stored of files with nothing to grade, which may be scored by hand."""
    last_stamp = max(map(stamp, files), default="")
    last = [file for file in files if stamp(file) == last_stamp]
    handed_in = _handed_in_at(last_stamp, files)
    exchange_files = {}
    for file in last:
        if file.parts[-1] == TIMESTAMP and file.size < 1000 and not file.refused:
            exchange_files[file] = file.read()
    timestamp = _from_the_exchange(exchange_files, files).get(TIMESTAMP, b"")
    version = _version_of(handed_in)
    repeats = [
        (version, earlier)
        for earlier in sorted(set(map(stamp, files)) - {last_stamp})
        if _version_of(_handed_in_at(earlier, files)) == version
    ]
    return Attempt(
        path=handed_in[0].path if handed_in else "",
        stamp=last_stamp,
        time=read_time(timestamp.decode("utf-8-sig", "replace")),
        notes=(*reasons, *_marked_late(handed_in)),
        passed_over=tuple(repeats),
        unusable=version,
    )


def _handed_in_at(moment: str, files: Sequence[File]) -> list[File]:
    own = [file for file in files if file.parts[-1] not in EXCHANGE_FILES]
    return [file for file in own if stamp(file) == moment and not _is_receipt(file)]


def _version_of(files: Sequence[File]) -> str:
    return UNUSABLE + digest(sorted(map(_fingerprint, files)))[:12]


def _is_receipt(file: File) -> bool:
    return any(platform.is_receipt(file.parts[-1]) for platform in platforms.ALL)


def _fingerprint(file: File) -> str:
    """Of its content alone, since a platform may put the time in its name."""
    try:
        return checksum(file.read())
    except Unusable:
        return str(file.size)


def _marked_late(files: Sequence[File]) -> list[Note]:
    parts = [part for file in files for part in file.parts]
    is_late = any(each.is_marked_late(part) for each in platforms.ALL for part in parts)
    return [note(Kind.MARKED_LATE)] if is_late else []


def _passed_over(chosen: File, notebooks: dict[File, Appraisal]) -> Note:
    """A note on the other notebooks, flagged if one of them may be later work."""
    others = [file for file in notebooks if file is not chosen]
    is_unsure = False
    for file in others:
        effort, work = notebooks[file]
        is_rival = effort == Effort.WORKED_ON and work != notebooks[chosen].work
        is_unsure |= is_rival and stamp(file) == stamp(chosen)
    return note(
        Kind.PASSED_OVER, chosen.path, *(file.path for file in others), review=is_unsure
    )


def _from_the_exchange(
    found: dict[File, bytes], files: Sequence[File]
) -> dict[str, bytes]:
    """The exchange's files. Any in a folder, a zip or an upload are the student's."""
    top = min((len(file.parts) for file in files if not file.is_litter), default=0)
    real = {}
    for file, data in found.items():
        was_uploaded = any(
            platform.student(part)
            for platform in platforms.ALL
            for part in file.parts[-2:]
        )
        if file in files and len(file.parts) == top and not was_uploaded:
            real[file.parts[-1]] = data
    return real


def stamp(file: File) -> str:
    """The platform's own order of attempts, as text that sorts, or ""."""
    platform = platforms.of_path(file.path)
    return next(
        (platform.stamp(part) for part in file.parts if platform.student(part)), ""
    )


def _order(file: File) -> tuple[object, ...]:
    """A key that sorts one student's files from the earliest to the latest."""
    # A zipped workspace may hold the worked solutions, which are never the student's
    # attempt.
    is_own = "solutions" not in file.parts
    copy = re.search(rf"(?:\(|-|(?i:copy) ?)(\d{{1,2}})\)?{SUFFIX}$", file.parts[-1])
    copy_number = int(copy[1]) if copy else 0  # As in "hw1 (2).ipynb".
    return stamp(file), is_own, copy_number, file.modified, file.parts


def _unzipped(files: Sequence[File], problems: list[Note]) -> Iterator[File]:
    for file in files:
        try:
            inside = (
                zip_files(BytesIO(file.read()), file.path, file.parts)
                if file.is_zip
                else [file]
            )
        except Unusable as error:
            problems += error.notes
        else:
            yield from (member for member in inside if not member.is_litter)
