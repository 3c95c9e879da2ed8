"""`rbmcourse init`: a course folder, from the kit or from last year's."""

import contextlib
from pathlib import Path

import nbformat
from nbgrader.coursedir import CourseDirectory

from rbmcourse import giving, kit
from rbmcourse.course_settings import Course
from rbmcourse.errors import CourseError
from rbmcourse.grading import remarks
from rbmcourse.grading.outgoing import without_outputs
from rbmcourse.grading.records import masters
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.settings import load_course
from rbmcourse.notebook import history
from rbmcourse.teaching import given

NEXT_STEPS = """Next, in that folder:
  1. Set your title, plan and late rule in course/nbgrader_config.py.
  2. rbmcourse start             shows you the course as a student.
  3. rbmcourse handout --weeks 1 makes the zip for your first week."""


def make_course(folder: Path) -> list[Path]:
    """Copy the configuration, the assignments and the lessons. Returns the new files.

    A folder that is a course already gets none, since what it lacks was dropped.
    """
    kit.need_masters()
    _prepare(folder)
    if (folder / kit.CONFIG).exists():
        return []
    added = kit.copy_missing(
        kit.ROOT / "assignments/release", folder / "assignments/release"
    )
    for path in (kit.ROOT / kit.HISTORY).glob("*.json"):
        added += kit.copy_missing(path, folder / kit.HISTORY / path.name)
    for place, source in given.kit_files().items():
        added += kit.copy_missing(source, folder / place)
        given.remember(folder, place, source)
    return added + kit.copy_missing(kit.ROOT / kit.CONFIG, folder / kit.CONFIG)


def _prepare(folder: Path) -> None:
    """Make the folder private, and keep students' data out of git."""
    if not any(folder.glob("*")):
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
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
    if any(folder.glob("*")):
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
    kept_remarks, dropped = remarks.of_course(course)

    _prepare(folder)
    for place in sorted(files, key=lambda place: place == kit.CONFIG):
        kit.put(folder / place, files[place])
    if (old / "course" / "rbmcourse").exists():  # A clone's files are the kit's own.
        for place, source in given.kit_files().items():
            given.remember(folder, place, source)
    remarks.write(folder, kept_remarks)

    beside = [
        path
        for name in ("notebooks", "assignments/source")
        for path in kit.files_under(old / name)
    ]
    places = [path.relative_to(old).as_posix() for path in beside]
    said = giving.report(
        {
            "Left behind, since nothing names them": [
                place for place in places if place not in files
            ]
        }
    )
    if kept_remarks:
        said.append(
            f"{len(kept_remarks)} marker's remark(s) are in {remarks.PATH}. Read them "
            "over."
        )
    if dropped:
        said.append(f"{dropped} remark(s) were left out, since they name a student.")
    return said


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
    text = "\n".join(
        path.read_text(encoding="utf-8", errors="replace") for path in modules
    )
    paths += modules
    paths += giving.select(
        root, root / kit.EXERCISES, text, settings, modules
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
