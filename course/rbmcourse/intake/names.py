"""Whose file is this? docs/grading.md lists the layouts."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import takewhile

from rbmcourse.grading.cells import REVIEW, digest
from rbmcourse.intake.files import File

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_(?:file|onlinetext)(?:_|$)")
_BLACKBOARD = re.compile(r"(?P<head>.+?)_attempt_(?P<stamp>\d{4}(?:-\d\d){5})(?:_|\.txt$)")
_CANVAS = re.compile(
    r"(?P<name>[^_]+?(?:_[^_\d]+)*?)_(?P<late>(?i:late)_)?(?P<number>\d+)_"
    r"(?:(?P<stamp>\d{3,})_.|(?:text|link)\.html$)"
)
_COPY = r"(?i:(?:[ _-]*(?:\(\d+\)|copy ?\d*)|-\d{1,2})*)"
_SUFFIX = r"(?i:\.ipynb(?:\.txt|\.json)?|\.zip)"


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    platform: str = ""  # "canvas" or "moodle", whose `number` the import files need.
    number: str = ""


@dataclass
class Bundle:
    """Everything that one student handed in."""

    files: list[File] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def stamp(file: File) -> str:
    """The platform's own order of attempts, as text that sorts, or ""."""
    for part in file.parts:
        if not _MOODLE.match(part) and (match := _BLACKBOARD.match(part) or _CANVAS.match(part)):
            return (match["stamp"] or "").zfill(20)
    return ""


def copy_number(file: File) -> int:
    """2 for `hw1 (2).ipynb`, `hw1-2.ipynb` or `hw1-Copy2.ipynb`."""
    match = re.search(rf"(?:\(|-|(?i:copy) ?)(\d{{1,2}})\)?{_SUFFIX}$", file.parts[-1])
    return int(match[1]) if match else 0


def sort_by_student(files: list[File], assignment: str) -> tuple[dict[Student, Bundle], list[str]]:
    """The files of each student, and a line about each file that belongs to nobody."""
    bundles: dict[Student, Bundle] = defaultdict(Bundle)
    strays = [f"{file.path}: {file.refused}" for file in files if ".." in file.parts]
    if litter := sum(file.is_litter for file in files):
        strays.append(f"{litter} system files and checkpoints (such as __MACOSX and .DS_Store) were skipped")
    files = [file for file in files if not file.is_litter and ".." not in file.parts]
    wrapper, title = _wrapper(files, assignment), _blackboard_title(files, assignment)
    collected = any(file.parts[len(wrapper) + 1 :] == (assignment, "timestamp.txt") for file in files)
    for file in files:
        parts = file.parts[len(wrapper) :]
        student = _from_platform(file, title, loose=len(parts) == 1)
        if not student and file.parts[: len(wrapper)] == wrapper:
            if len(parts) > 1:
                student = Student(parts[0])
            elif file.is_notebook or file.is_zip:
                student = Student(re.sub(f"{_SUFFIX}$", "", parts[0]))
        if not student:
            strays.append(f"{file.path}: not a notebook, and not under a student's name")
            continue
        if collected and len(parts) > 2 and parts[1] != assignment:
            strays.append(f"{file.path}: belongs to another assignment")
            continue
        bundles[student].files.append(file)
        if student.platform == "canvas" and any((m := _CANVAS.match(p)) and m["late"] for p in file.parts):
            bundles[student].notes = ["Canvas marked it late (no penalty was applied)"]
    _flag_doubtful_names(bundles, assignment)
    return _with_safe_ids(bundles), strays


def _from_platform(file: File, title: str, loose: bool) -> Student | None:
    """Canvas's pattern is easy to match by accident, so it counts only for a `loose` file, in no folder."""
    for part in file.parts:
        if match := _MOODLE.match(part):
            return Student(f"{match['name']}_{match['number']}", match["name"], "moodle", match["number"])
        if match := _BLACKBOARD.match(part):
            return Student(match["head"].removeprefix(title))
    if loose and (match := _CANVAS.match(file.parts[-1])):
        return Student(f"{match['name']}_{match['number']}", match["name"], "canvas", match["number"])
    return None


def _blackboard_title(files: list[File], assignment: str) -> str:
    """Names run `title_username_attempt_...`, and both may hold underscores. The title is what all share."""
    heads = {match["head"] for file in files for part in file.parts if (match := _BLACKBOARD.match(part))}
    if all(head.startswith(f"{assignment}_") for head in heads):
        return f"{assignment}_"
    words = zip(*(head.split("_")[:-1] for head in heads), strict=False)
    return "".join(f"{same[0]}_" for same in takewhile(lambda column: len(set(column)) == 1, words))


def _is_assignment_name(name: str, assignment: str) -> bool:
    return bool(re.fullmatch(rf"(?i:(?:copy of )?{re.escape(assignment)}){_COPY}{_SUFFIX}?", name))


def _wrapper(files: list[File], assignment: str) -> tuple[str, ...]:
    """The folders around the whole class, as opposed to the folder of a lone student."""
    paths = [file.parts for file in files if file.is_notebook or file.is_zip]
    depth = 0
    while paths and all(len(path) > depth + 1 and path[depth] == paths[0][depth] for path in paths):
        if all(_is_assignment_name(part, assignment) for path in paths for part in path[depth + 1 :]):
            break
        depth += 1
    return paths[0][:depth] if paths else ()


def _flag_doubtful_names(bundles: dict[Student, Bundle], assignment: str) -> None:
    """`ana` and `Ana (1)` may be one person or two. They are kept apart, and someone is asked."""
    alike = defaultdict(list)
    for student in bundles:
        alike[student.number or re.sub(r" ?\(\d+\)$", "", student.id).casefold()].append(student)
    for group in alike.values():
        for student in group:
            if others := [other.id for other in group if other is not student]:
                bundles[student].notes.append(f"{REVIEW}may be the same person as {', '.join(others)}")
            if _is_assignment_name(student.id, assignment):
                bundles[student].notes.append(f"{REVIEW}the file's name does not say whose it is")


def _with_safe_ids(bundles: dict[Student, Bundle]) -> dict[Student, Bundle]:
    """An id becomes a folder's name, on any system. One that has to change gets a suffix of its own."""
    counts = Counter(student.id.casefold() for student in bundles)
    safe = {}
    for student, bundle in bundles.items():
        name = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$', "_", student.id)
        name = name.encode()[:150].decode(errors="ignore")
        reserved = re.fullmatch(r"(?i)|con|prn|aux|nul|com\d|lpt\d", name)
        if name != student.id or reserved or counts[name.casefold()] > 1:
            name = f"{name}~{digest(student.id, student.platform)[:6]}"
        safe[replace(student, id=name)] = bundle
    return safe
