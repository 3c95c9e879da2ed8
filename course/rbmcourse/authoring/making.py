"""`rbmcourse init`: a course folder, from the kit or from last year's."""

import contextlib
import filecmp
import re
from collections.abc import Collection
from pathlib import Path

import nbformat
from nbgrader.coursedir import CourseDirectory

from rbmcourse import kit
from rbmcourse.authoring import given, remarks
from rbmcourse.authoring.outgoing import without_outputs
from rbmcourse.course_folder import giving, masters, own_cases
from rbmcourse.course_folder.folder import Folder
from rbmcourse.course_folder.settings import Course, load_course
from rbmcourse.errors import CourseError
from rbmcourse.notebook import history

NEXT_STEPS = """Next, in that folder:
  1. Set your title, plan and late rule in course/nbgrader_config.py.
  2. rbmcourse start             shows you the course as a student.
  3. rbmcourse handout --weeks 1 makes the zip for your first week."""


_UNFINISHED = ".unfinished"  # It is there while next year's folder is being made.
# In a course folder, what is the students', or is made anew, or is the kit's own code.
_NOT_THE_TEACHERS = re.compile(
    r"course/(submitted|autograded|feedback|results|rosters|backups|exchange|rbmcourse)/"
    r"|course/(gradebook\.db|grading\.lock|private_seed\.txt|grades\.csv|cases\.npz)"
    r"|course/(?i:exceptions|remarks)\.csv$"
)


def make_course(folder: Path) -> list[Path]:
    """Copy the configuration, the assignments and the lessons. Returns the new files.

    A folder that is a course already gets none, since what it lacks was dropped.
    """
    kit.need_masters()
    if (folder / _UNFINISHED).exists():
        raise CourseError(
            f"{folder} is half made, from last year's folder. Run that command again, "
            "with --from."
        )
    _prepare(folder)
    if (folder / kit.CONFIG).exists():
        return []
    added = kit.copy_missing(
        kit.ROOT / "assignments/release", folder / "assignments/release"
    )
    for path in (kit.ROOT / kit.HISTORY).glob("*.json"):
        if path != kit.ROOT / kit.CASES:
            added += kit.copy_missing(path, folder / kit.HISTORY / path.name)
    own_cases.record(folder, own_cases.Cases(are_private=True))
    for place, source in given.kit_files().items():
        added += kit.copy_missing(source, folder / place)
        given.remember(folder, place, source)
    return added + kit.copy_missing(kit.ROOT / kit.CONFIG, folder / kit.CONFIG)


def _make_private(folder: Path) -> None:
    if not any(folder.glob("*")):
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)


def _prepare(folder: Path) -> None:
    """Make the folder private, and keep students' data out of git."""
    _make_private(folder)
    for name in ("assignments", "course"):  # In case others use the folder.
        (folder / name).mkdir(mode=0o700, exist_ok=True)
    rules = (kit.ROOT / ".gitignore").read_bytes()
    path = folder / ".gitignore"
    theirs = path.read_bytes() if path.exists() else b""
    if rules.splitlines()[0] not in theirs:
        kit.put(path, theirs + b"\n" + rules if theirs else rules)


def make_next_year(folder: Path, old: Path) -> list[str]:
    """Copy what the teacher made, and nothing of the students. Returns what to say.

    Only files that the course names are copied, since any other may be a student's.
    """
    old = old.resolve()
    if not (old / kit.CONFIG).is_file():
        raise CourseError(f"{old} is not a course folder: it has no {kit.CONFIG}.")
    if any(folder.glob("*")) and not (folder / _UNFINISHED).exists():
        raise CourseError(
            f"{folder} is not empty. Next year's course needs a new folder."
        )
    if folder.resolve().is_relative_to(old):
        raise CourseError(f"{folder} is inside {old}, and would be erased with it.")
    kit.need_masters(old)
    course = load_course(old)
    files = {
        path.relative_to(old).as_posix(): _content(path)
        for path in _teachers_files(course)
    }
    said = []
    try:
        kept_remarks, dropped = remarks.of_course(course)
    except CourseError as error:
        kept_remarks, dropped = remarks.read(old), 0
        said.append(f"The markers' remarks of this year were not copied. {error}")

    _make_private(folder)
    kit.put(folder / _UNFINISHED, b"")
    for place, content in files.items():
        kit.put(folder / place, content)
    _prepare(folder)
    if (old / "course" / "rbmcourse").exists():  # A clone's files are the kit's own.
        for place, source in given.kit_files().items():
            given.remember(folder, place, source)
    remarks.write(folder, kept_remarks)
    own_cases.record(folder, own_cases.Cases(are_private=True))
    (folder / _UNFINISHED).unlink()

    if left := _left_behind(old, files):
        said += giving.report({"Left behind, since nothing names them": left})
        said.append("Copy any of those that you need, before you erase the old folder.")
    if kept_remarks:
        said.append(
            f"{len(kept_remarks)} marker's remark(s) are in {remarks.PATH}. Read them "
            "over."
        )
    if dropped:
        said.append(f"{dropped} remark(s) were left out, since they name a student.")
    return said


def _left_behind(old: Path, copied: Collection[str]) -> list[str]:
    """The other files, apart from the students' and those that the kit has too."""
    left = []
    for entry in sorted(old.iterdir()):
        if entry.name.startswith("."):
            is_made = entry.name.endswith(("_cache", "_checkpoints", ".venv", "Store"))
            left += [] if is_made or entry.name in copied else [entry.name]
            continue
        for path in [entry] if entry.is_file() else kit.files_under(entry):
            place = path.relative_to(old).as_posix()
            ours = kit.ROOT / place
            is_the_kits = ours.is_file() and filecmp.cmp(ours, path, shallow=False)
            if not (place in copied or is_the_kits or _NOT_THE_TEACHERS.match(place)):
                left.append(place)
    return left


def _teachers_files(course: CourseDirectory) -> list[Path]:
    root = Path(course.root)
    settings = Course.of(course.config)
    lessons = giving.lessons(root)
    paths = [
        root / kit.CONFIG,
        *kit.teaching_files(root),
        *root.glob(".gitignore"),
        *lessons,
    ]
    paths += kit.files_under(root / kit.HISTORY)

    text = giving.text_of(map(history.read_notebook, lessons))
    paths += giving.select(
        root, root / "notebooks", text, settings, lessons
    ).given.values()
    modules = sorted((root / kit.EXERCISES).glob("**/*.py"))
    paths += modules
    for path in giving.read_by([root / kit.CONFIG, *modules], root):
        is_inside = path.resolve().is_relative_to(root)
        place = path.resolve().relative_to(root).as_posix() if is_inside else ""
        if is_inside and not _NOT_THE_TEACHERS.match(place):
            paths.append(root / place)
    paths += giving.select(
        root, root / kit.EXERCISES, "", settings, modules
    ).given.values()
    for name in masters.names(root):
        paths += _files_of_assignment(Folder(course, name))
    return paths


def _files_of_assignment(folder: Folder) -> list[Path]:
    if not folder.master.exists():
        return []
    master = history.read_notebook(folder.master)
    paths = [
        folder.master,
        *masters.beside(folder, folder.master, master).given.values(),
    ]
    # An unfinished master has no hidden tests yet.
    with contextlib.suppress(CourseError):
        paths += masters.draft(folder).for_grader_alone.values()
    if folder.release.exists():
        release = history.read_notebook(folder.release)
        paths += [
            folder.release,
            *masters.beside(folder, folder.release, release).given.values(),
        ]
    return paths


def _content(path: Path) -> bytes:
    """A notebook's outputs go, since they could show a student's work."""
    if path.suffix != ".ipynb":
        return path.read_bytes()
    return (
        nbformat.writes(without_outputs(history.read_notebook(path))).encode() + b"\n"
    )
