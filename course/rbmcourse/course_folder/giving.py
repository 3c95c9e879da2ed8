"""Which of a teacher's files go to students: only those that the course names."""

import ast
import contextlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from nbformat import NotebookNode

from rbmcourse import kit
from rbmcourse.course_folder.settings import Course
from rbmcourse.errors import CourseError

_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")
_IMPORT = re.compile(r"(?m)^\s*(from [\w.]+ import (?:\([^)]*\)|.*)|import .*)")
_LISTABLE = ("notebooks", "assignments/source", "assignments/release", kit.EXERCISES)


def is_match(place: str, entry: str) -> bool:
    """A master's file and its copy in the release count as one."""
    place = place.replace("assignments/release/", "assignments/source/", 1)
    entry = PurePosixPath(entry.replace("\\", "/")).as_posix()
    entry = entry.replace("assignments/release/", "assignments/source/", 1)
    return place == entry or place.startswith(f"{entry}/") or fnmatchcase(place, entry)


def _is_listed(place: str, course: Course) -> bool:
    return any(is_match(place, entry) for entry in course.listed_files)


def refuse_unused_entries(root: Path, course: Course) -> None:
    paths = [path for folder in _LISTABLE for path in kit.files_under(root / folder)]
    places = [path.relative_to(root).as_posix() for path in paths]
    for entry in course.listed_files:
        if not any(is_match(place, entry) for place in places):
            setting = "files" if entry in course.files else "weeks"
            raise CourseError(
                f"c.Course.{setting} has {entry!r}, which is no file of a lesson, a "
                "master or an exercise. Write it from the top of the course folder, as "
                "in 'notebooks/data/*.csv'."
            )


@dataclass(frozen=True)
class GivenFiles:
    """The files beside some notebooks, by their names from that folder."""

    given: dict[str, Path]
    kept: dict[str, Path]


def select(
    root: Path, folder: Path, text: str, course: Course, notebooks: Sequence[Path]
) -> GivenFiles:
    """Choose the files that the `text` of these `notebooks` names.

    A Python file that is chosen can name more.
    """
    kept = {
        name: path
        for name, path in kit.files_by_name(folder).items()
        if path not in notebooks
    }
    given: dict[str, Path] = {}
    new = [
        name
        for name, path in kept.items()
        if _is_listed(path.relative_to(root).as_posix(), course)
    ]
    while new := list(dict.fromkeys([*new, *named(kept, text)])):
        given |= {name: kept.pop(name) for name in new}
        modules = [given[name] for name in new if name.endswith(".py")]
        text = "\n".join(
            path.read_text(encoding="utf-8", errors="replace") for path in modules
        )
        new = []
    return GivenFiles(dict(sorted(given.items())), kept)


def named(names: Iterable[str], text: str) -> list[str]:
    """The names that `text` gives as a path, in quoted parts, or as an import."""
    text = re.sub(r"\\+(?=[\w ./\\-]*\.\w)", "/", unquote(text))  # Windows' separators.
    text = re.sub(r"""["']\)?\s*/\s*["']""", "/", text)  # Path("data") / "train.csv"
    quoted = {string.strip("/") for string in _QUOTED.findall(text)}
    modules = set(_imported(text))
    found = []
    for name in names:
        path = PurePosixPath(name)
        in_full = path.suffix and name in text and re.search(_whole(name), text)
        in_parts = (
            name in quoted
            or quoted.issuperset(path.parts)
            or {str(path.parent), path.name} <= quoted
        )
        module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        if in_full or in_parts or (path.suffix == ".py" and module in modules):
            found.append(name)
    return found


def _whole(name: str) -> str:
    """A pattern for the name, and not for the start or the end of a longer one."""
    return rf"(?<![\w./-])(\./)?{re.escape(name)}(?![\w~-]|\.\w)"


def _imported(text: str) -> Iterator[str]:
    """Each module that is imported, and the packages that hold it."""
    for statement in _IMPORT.findall(text):
        with contextlib.suppress(SyntaxError):
            node = ast.parse(statement).body[0]
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in getattr(node, "names", []):
                parts = (package + alias.name).split(".")
                yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))


def patterns(code: str, names: Iterable[str]) -> dict[str, list[str]]:
    """The files that each string in the code could mean, as a folder or a pattern."""
    names = list(names)
    found = {}
    for string in _QUOTED.findall(code):
        pattern = (
            re.sub(r"\{[^}]*\}|%\d*[ds]", "*", string).removeprefix("./").rstrip("/")
        )
        if re.search(r"\w", pattern):
            found[string] = [name for name in names if is_match(name, pattern)]
    return {string: matches for string, matches in found.items() if matches}


def read_by(modules: Sequence[Path], root: Path) -> list[Path]:
    """The files that a teacher's modules name or import, and so may read.

    A path may start at the module's own folder, at the course folder, or anywhere.
    """
    found: list[Path] = []
    unread = list(modules)
    while unread:
        module = unread.pop()
        code = module.read_text(encoding="utf-8", errors="replace")
        strings = _QUOTED.findall(code)
        paths = []
        for string in (each for each in strings if len(each) < 200):
            paths += [start / string for start in (root, module.parent)]
            # A pattern, a folder, or the last part of a path that is put together.
            pattern = re.sub(r"\{[^}]*\}|%\d*[ds]", "*", string).strip("/")
            if module.parent.is_relative_to(root / kit.EXERCISES) and re.search(
                r"\w", pattern
            ):
                for path in kit.files_under(root / kit.EXERCISES):
                    place = path.relative_to(root).as_posix()
                    if any(
                        fnmatchcase(f"/{place}", f"*/{pattern}{end}")
                        for end in ("", "/*")
                    ):
                        paths.append(path)
        for name in _imported(code):
            paths.append(module.parent / f"{name.replace('.', '/')}.py")
        for path in dict.fromkeys(paths):
            if os.path.isfile(path) and path not in (*found, *modules):  # noqa: PTH113
                found.append(path)
                unread += [path] if path.suffix == ".py" else []
    return sorted(found)


def unnamed_needs(code: str, selection: GivenFiles, place: str) -> Iterator[str]:
    """Find code that loops over files which would stay behind.

    Such a loop may raise no error, so no trial would notice.
    """
    for string, matches in patterns(code, [*selection.given, *selection.kept]).items():
        if not any(name in selection.given for name in matches):
            yield (
                f'Its code reads "{string}", and {place}/{matches[0]} would stay '
                "behind, since nothing names it. List what students need in "
                "c.Course.files, or move it away."
            )


def text_of(notebooks: Iterable[NotebookNode], kind: str | None = None) -> str:
    cells = [cell for notebook in notebooks for cell in notebook.cells]
    return "\n".join(cell.source for cell in cells if kind in (None, cell.cell_type))


def lessons(root: Path) -> list[Path]:
    """The notebooks named NN_….ipynb, without copies such as 03_polygons-Copy1."""
    paths = sorted(root.glob("notebooks/[0-9][0-9]_*.ipynb"))
    return [path for path in paths if not any(_is_copy(path, other) for other in paths)]


def _is_copy(path: Path, original: Path) -> bool:
    if path.name[:2] != original.name[:2] or len(path.name) <= len(original.name):
        return False
    try:
        cells = _sources(path)
        originals = _sources(original)
    except (ValueError, KeyError):
        return path.stem.startswith(original.stem)
    return 2 * len(cells & originals) >= len(originals)


def _sources(path: Path) -> set[str]:
    return {"".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]}


def report(groups: Mapping[str, Sequence[str]]) -> list[str]:
    """A line for each group that has any files.

    Many files of one folder are counted.
    """
    lines = []
    for title, names in groups.items():
        by_folder: dict[str, list[str]] = {}
        for name in names:
            by_folder.setdefault(name.rpartition("/")[0], []).append(name)
        shown = []
        for folder, inside in by_folder.items():
            shown += (
                inside
                if len(inside) <= 20 or not folder
                else [f"{len(inside)} files in {folder}/"]
            )
        if shown:
            lines.append(f"{title}: {', '.join(shown)}")
    return lines
