"""Whose file is this? docs/grading.md lists the layouts."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from rbmcourse.grading import platforms
from rbmcourse.grading.inputs.files import File
from rbmcourse.grading.inputs.roster import Roster
from rbmcourse.grading.platforms.base import Platform, Student
from rbmcourse.notebook.cells import digest
from rbmcourse.notes import Kind, Note, Unusable, note

SUFFIX = r"(?i:\.ipynb(?:\.txt|\.json)?|\.zip)"
_COPY = r"(?i:(?:[ _-]*(?:\(\d+\)|copy ?\d*)|-\d{1,2})*)"
# In the name of a folder.
_NOBODY = r"(?i)\b(late|downloads?|submissions?|submitted|archive|class)\b"

# Each student of the course, and the file that their work came in, if any.
Known = Mapping[Student, str]


@dataclass
class Bundle:
    """Everything that one student handed in."""

    files: list[File] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def sort_by_student(
    files: list[File],
    assignment: str,
    known: Known,
    origin: str = "",
    roster: Roster | None = None,
) -> tuple[dict[Student, Bundle], list[Note]]:
    """Each student's files, and a note on each file that is nobody's.

    `origin` is the name of the download.
    """
    strays = [
        note(Kind.OUTSIDE_ARCHIVE, file.path) for file in files if ".." in file.parts
    ]
    if litter := sum(file.is_litter for file in files):
        strays.append(note(Kind.LITTER, litter))
    files = [file for file in files if not file.is_litter and ".." not in file.parts]

    last_paths = {student.id: path for student, path in known.items()}
    ids = {id.casefold() for id in last_paths}
    ids |= {id for entry in roster.entries for id in entry.ids} if roster else set()
    names_a_student = any(
        _stem(part).casefold() in ids for file in files for part in file.parts
    )
    # The download is one student's own folder.
    if origin.casefold() in ids and not names_a_student:
        files = [replace(file, parts=(origin, *file.parts)) for file in files]
    readers = _readers(files, assignment, last_paths, roster)
    wrapper, doubts = _wrapper(files, assignment, ids)
    is_collected = any(
        file.parts[len(wrapper) + 1 :] == (assignment, "timestamp.txt")
        for file in files
    )

    bundles: dict[Student, Bundle] = defaultdict(Bundle)
    for file in files:
        parts = file.parts[len(wrapper) :]
        student = _from_platform(file, readers, is_in_folder=len(parts) != 1)
        is_in_wrapper = file.parts[: len(wrapper)] == wrapper
        could_be_work = len(parts) > 1 or file.is_notebook or file.is_zip
        if not student and is_in_wrapper and could_be_work:
            student = Student(parts[0] if len(parts) > 1 else _stem(parts[0]))
            bundles[student].notes = list(doubts)
        if not student:
            strays.append(note(Kind.NOBODYS, file.path))
        elif _is_test_student(student, roster):
            strays.append(note(Kind.TEST_STUDENT, file.path))
        elif is_collected and len(parts) > 2 and parts[1] != assignment:
            strays.append(note(Kind.OTHER_ASSIGNMENT, file.path))
        else:
            bundles[student].files.append(file)
    bundles = {student: bundle for student, bundle in bundles.items() if bundle.files}
    bundles = _with_lasting_ids(bundles, known)
    _flag_doubtful_names(bundles, assignment, known)
    return bundles, strays


def _readers(
    files: list[File],
    assignment: str,
    last_paths: dict[str, str],
    roster: Roster | None,
) -> list[Platform]:
    """Each platform, after it has had a look at this download."""
    known: dict[str, str] = {}
    for entry in roster.entries if roster else ():
        known |= {name: "" for name in (*entry.ids, entry.group) if name}
    known |= last_paths
    paths = [file.path for file in files]
    return [
        platform.for_download(paths, _receipts(files, platform), assignment, known)
        for platform in platforms.ALL
    ]


def _receipts(files: list[File], platform: Platform) -> Iterator[tuple[str, bytes]]:
    for file in files:
        if platform.is_receipt(file.parts[-1]):
            with contextlib.suppress(Unusable):
                yield file.path, file.read()


def _is_test_student(student: Student, roster: Roster | None) -> bool:
    """Whether this is a platform's dummy student, who has no row in the roster."""
    if not platforms.named(student.platform).is_test_student(student.name):
        return False
    return not (
        roster and any(entry.number == student.number for entry in roster.entries)
    )


def _stem(name: str) -> str:
    return re.sub(f"{SUFFIX}$", "", name)


def _from_platform(
    file: File, readers: list[Platform], is_in_folder: bool
) -> Student | None:
    for part in file.parts:
        for platform in readers:
            if platform.has_folders and (student := platform.student(part)):
                return student
    return None if is_in_folder else _from_loose_file(file.parts[-1], readers)


def _from_loose_file(name: str, readers: list[Platform]) -> Student | None:
    for platform in readers:
        if not platform.has_folders and (student := platform.student(name)):
            return student
    return None


def _is_assignment_name(name: str, assignment: str) -> bool:
    return bool(
        re.fullmatch(
            rf"(?i:(?:copy of )?{re.escape(assignment)}){_COPY}{SUFFIX}?", name
        )
    )


def _wrapper(
    files: list[File], assignment: str, known: set[str]
) -> tuple[tuple[str, ...], list[Note]]:
    """The folders around the whole class, and a note if one may be a student's."""
    paths = [file.parts for file in files if file.is_notebook or file.is_zip]
    wrapper: tuple[str, ...] = ()
    # Go down for as long as all the work is in one folder.
    while len({path[0] for path in paths}) == 1 and min(map(len, paths)) > 1:
        folder = paths[0][0]
        paths = [path[1:] for path in paths]
        below = [part for path in paths for part in path]
        names_students = any(
            _stem(part).casefold() in known or _from_loose_file(part, platforms.ALL)
            for part in below
        )
        if not names_students:
            if folder.casefold() in known or all(
                _is_assignment_name(part, assignment) for part in below
            ):
                break
            is_nobodys = re.search(
                _NOBODY, folder.replace("_", " ")
            ) or _is_assignment_name(folder, assignment)
            if len(below) == 1 and not is_nobodys:
                return wrapper, [
                    note(Kind.FOLDER_OR_FILE, folder, below[0], review=True)
                ]
        wrapper += (folder,)
    return wrapper, []


def _with_lasting_ids(
    bundles: dict[Student, Bundle], known: Known
) -> dict[Student, Bundle]:
    """Give each student the id that their number first had, even under a new name."""
    known_ids = {student.id for student in known}
    by_number = {
        (student.platform, student.number): student.id
        for student in known
        if student.number
    }
    students = []
    for new in bundles:
        id = by_number.get((new.platform, new.number), new.id)
        students.append(replace(new, id=id))
    all_ids = known_ids | {student.id for student in students}
    counts = Counter(id.casefold() for id in all_ids)

    first: dict[tuple[str, str], Student] = {}  # A name can change between attempts.
    merged: dict[Student, Bundle] = defaultdict(Bundle)
    for student, bundle in zip(students, bundles.values(), strict=True):
        if student.id not in known_ids:
            student = replace(student, id=_folder_name(student, counts, known_ids))
        student = first.setdefault(
            (student.platform, student.number or student.id), student
        )
        merged[student].files += bundle.files
        merged[student].notes += bundle.notes
    return merged


def _folder_name(student: Student, counts: Counter[str], known_ids: set[str]) -> str:
    """The id, with a suffix if it cannot be a folder of its own on every system."""
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$', "_", student.id)
    name = name.encode()[:150].decode(errors="ignore")
    suffixed = f"{name}~{digest(student.id, student.platform)[:6]}"
    is_reserved = re.fullmatch(r"(?i)|con|prn|aux|nul|com\d|lpt\d", name)  # On Windows.
    differs_only_by_case = counts[name.casefold()] > 1
    if (
        name != student.id
        or is_reserved
        or differs_only_by_case
        or suffixed in known_ids
    ):
        return suffixed
    return name


def _flag_doubtful_names(
    bundles: dict[Student, Bundle], assignment: str, known: Known
) -> None:
    """Flag ids such as `ana` and `Ana (1)`, which may be one person or two."""

    def gist(student: Student) -> str:
        return re.sub(r"( ?\(\d+\))?(~\w{6})?$", "", student.id).casefold()

    alike = defaultdict(set)
    for student in (*bundles, *known):
        alike[gist(student)].add(student.id)
    for student, bundle in bundles.items():
        if others := sorted(alike[gist(student)] - {student.id}):
            bundle.notes.append(note(Kind.LOOKALIKE, *others, review=True))
        if _is_assignment_name(student.id, assignment):
            bundle.notes.append(note(Kind.NAMELESS, review=True))
