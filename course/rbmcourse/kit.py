"""The course's own files: where they are, and how to copy them."""

import contextlib
import json
import os
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import rbmlib
from rbmcourse.errors import CourseError
from rbmlib.plumbing.files import writing

PACKAGE = Path(__file__).resolve().parent
# An installed package carries the files with it. In a clone they are at the top of the
# repository.
ROOT = PACKAGE / "kit" if (PACKAGE / "kit").is_dir() else PACKAGE.parents[1]
FIRST_LESSON = "notebooks/00_start_here.ipynb"
CONFIG = "course/nbgrader_config.py"
EXERCISES = "course/exercises"
HISTORY = "assignments/history"
CASES = f"{HISTORY}/project_cases.json"  # Which cases a course's students have.
SYLLABUS = "course/syllabus.md"
GLOSSARY = "notebooks/glossary.md"
SLIDES = "course/slides"
PROBLEMS = "course/problems"
PROBLEM_SOLUTIONS = f"{PROBLEMS}/solutions"
# For the teacher alone. No handout or site can hold them.
TEACHERS_OWN = ("course/teaching.md", "course/exam", PROBLEM_SOLUTIONS)
MANIFEST = "course/handout.json"  # Only a handout has one.
ORIGIN = ".given/origin.json"  # In a workspace: where its files came from.
# The parts of the package that only a teacher runs. A handout has none of them.
TEACHERS_CODE = ("authoring/", "course_folder/", "grading/", "site/", "cli/teachers.py")
# What the packages hold besides modules.
_DATA = (
    "bikes.csv",
    "mnist_sample.npz",
    "parkinsons.csv",
    "penguins.csv",
    "tecator.csv",
    "tecator_permission.txt",
    "trained_rbm.npz",
)
_RESOURCES = {
    "rbmlib": ["py.typed", *(f"datasets/{name}" for name in _DATA)],
    "rbmcourse": [
        *(
            "py.typed",
            "site/*.md",
            "site/deck.html",
            "site/static/*.css",
            "site/static/*.js",
        ),
        *(
            f"grading/outputs/templates/**/*.{suffix}"
            for suffix in ("html", "j2", "js", "css")
        ),
    ],
}


def files_under(folder: Path) -> Iterator[Path]:
    """The files in a folder, without checkpoints, caches and other hidden files."""
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        is_hidden = any(part.startswith((".", "__pycache__")) for part in parts)
        if path.is_file() and not is_hidden:
            yield path


def files_by_name(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in files_under(folder)}


def copy_missing(source: Path, target: Path) -> list[Path]:
    """Copy a file or a folder, never over a file that exists. Returns the new files."""
    pairs = [(path, target / path.relative_to(source)) for path in files_under(source)]
    added = []
    for old, new in pairs if source.is_dir() else [(source, target)]:
        if not new.exists():
            put(new, old.read_bytes())
            added.append(new)
    return added


def put(path: Path, data: bytes) -> None:
    """Write a file in one step, unless it holds this already."""
    if not path.is_file() or path.read_bytes() != data:
        _make_writable(path)
        with writing(path) as file:
            file.write(data)


def remove(path: Path) -> None:
    _make_writable(path)
    path.unlink()


def _make_writable(path: Path) -> None:
    """nbgrader leaves files read-only, and Windows will not replace those."""
    with contextlib.suppress(OSError):
        path.chmod(path.stat().st_mode | 0o200)


def code() -> dict[str, Path]:
    """The files of rbmlib and rbmcourse, by their names in an installation."""
    folders = {"rbmlib": Path(rbmlib.__file__).parent, "rbmcourse": PACKAGE}
    found = {}
    for package, folder in folders.items():
        for pattern in ("**/*.py", *_RESOURCES[package]):
            for path in sorted(folder.glob(pattern)):
                found[f"{package}/{path.relative_to(folder).as_posix()}"] = path
    return {
        name: path
        for name, path in found.items()
        if "/." not in name and "/kit/" not in name
    }


def students_code() -> dict[str, Path]:
    of_teachers = tuple(f"rbmcourse/{part}" for part in TEACHERS_CODE)
    return {
        name: path for name, path in code().items() if not name.startswith(of_teachers)
    }


def has_teachers_code() -> bool:
    return (PACKAGE / "cli" / "teachers.py").exists()


def skip_slow_import() -> None:
    """jsonschema takes seconds to load a checker of web addresses, which is optional.

    Notebooks never use it. The launcher leaves it out, but pip installs it. Call this
    before nbformat is imported.
    """
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def find_course(start: Path) -> Path:
    """The course folder that holds `start`."""
    for folder in (start, *start.parents):
        if (folder / CONFIG).is_file():
            return folder
    raise CourseError(
        f"{start} is not in a course folder. Go to one, or make one with `rbmcourse "
        "init DIR`."
    )


def course_or_kit(start: Path) -> Path:
    """The course folder of `start` or of its workspace, or else the kit's own."""
    for folder in (start, *start.parents):
        if (folder / CONFIG).is_file():
            return folder
        if (folder / ORIGIN).is_file():
            course = json.loads((folder / ORIGIN).read_bytes())["course_folder"]
            if course and Path(course, CONFIG).is_file():
                return Path(course)
    return ROOT


def releases(root: Path) -> dict[str, Path]:
    """The released notebook of each assignment."""
    folders = sorted((root / "assignments" / "release").glob("*"))
    paths = {folder.name: folder / f"{folder.name}.ipynb" for folder in folders}
    return {name: path for name, path in paths.items() if path.is_file()}


def companions(notebook: Path) -> dict[str, Path]:
    """The data files beside a notebook."""
    return {
        name: path
        for name, path in files_by_name(notebook.parent).items()
        if path.suffix != ".ipynb"
    }


def unpack_companions(assignment: str = "") -> None:
    """Copy an assignment's data, or else the lessons', to here. Colab needs this."""
    notebook = releases(ROOT)[assignment] if assignment else ROOT / FIRST_LESSON
    for name, path in companions(notebook).items():
        copy_missing(path, Path(name))


def put_scripts_on_path() -> None:
    """Put this Python's programs on PATH, since the launcher does not activate it."""
    scripts = sysconfig.get_path("scripts")
    path = os.environ.get("PATH", "").split(os.pathsep)
    if path[0] != scripts:
        os.environ["PATH"] = os.pathsep.join([scripts, *path])


def has_masters(root: Path | None = None) -> bool:
    return os.access((root or ROOT) / "assignments" / "source", os.R_OK)


def need_masters(root: Path | None = None) -> None:
    if not has_masters(root):
        raise CourseError(
            "This copy of the course is for students, so it holds no solutions that "
            "you can read."
        )


def teaching_files(root: Path) -> list[Path]:
    """The syllabus, the lectures, the sheets, the teaching notes and the exam."""
    paths: list[Path] = []
    for name in (SYLLABUS, SLIDES, PROBLEMS, *TEACHERS_OWN):
        paths += [root / name] if (root / name).is_file() else files_under(root / name)
    return list(dict.fromkeys(paths))
