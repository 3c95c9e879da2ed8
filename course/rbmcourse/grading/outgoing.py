"""Choosing the files that go to students, in a handout, a site or a workspace."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from rbmcourse import giving, kit
from rbmcourse.checks import catalogue, recording
from rbmcourse.errors import CourseError
from rbmcourse.grading import leaks
from rbmcourse.grading.records import masters
from rbmcourse.grading.records.folder import Folder
from rbmcourse.notebook import history


@dataclass(frozen=True)
class Material:
    """What students get, and what is kept back, by path from the course folder."""

    lessons: dict[str, NotebookNode]
    releases: dict[str, NotebookNode]
    files: dict[str, Path]  # That those name, or the teacher lists.
    kept: list[str]

    def contents(self) -> dict[str, bytes]:
        notebooks = self.lessons | self.releases
        found = {
            place: nbformat.writes(notebook).encode() + b"\n"
            for place, notebook in notebooks.items()
        }
        return found | {place: path.read_bytes() for place, path in self.files.items()}

    def beside(self, folder: str) -> dict[str, Path]:
        """The files in a folder, by their names from there."""
        inside = {
            place: path
            for place, path in self.files.items()
            if place.startswith(f"{folder}/")
        }
        return {
            place.removeprefix(f"{folder}/"): path for place, path in inside.items()
        }


def material(course: CourseDirectory) -> Material:
    """The lessons, the releases and the files that they name, not yet checked."""
    root = Path(course.root)
    paths = giving.lessons(root)
    lessons = {
        f"notebooks/{path.name}": _without_outputs(history.read_notebook(path))
        for path in paths
    }
    text = giving.text_of(lessons.values())
    selections = [
        giving.select(
            root, root / "notebooks", text, giving.Course(config=course.config), paths
        )
    ]
    releases = {}
    for name, path in kit.releases(root).items():
        release = history.read_notebook(path)
        releases[f"assignments/release/{name}/{path.name}"] = release
        selections.append(masters.beside(Folder(course, name), path, release))
    given = [path for selection in selections for path in selection.given.values()]
    given += root.glob(kit.SYLLABUS)
    files = {path.relative_to(root).as_posix(): path for path in given}

    kept = []
    for folder in ("notebooks", "assignments/release", "assignments/source"):
        for name in kit.files_by_name(root / folder):
            as_released = f"{folder}/{name}".replace(
                "assignments/source/", "assignments/release/", 1
            )
            if not any(as_released in places for places in (lessons, releases, files)):
                kept.append(f"{folder}/{name}")
    return Material(lessons, releases, files, kept)


def _without_outputs(notebook: NotebookNode) -> NotebookNode:
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None
    return notebook


def checked(course: CourseDirectory) -> Material:
    """The material, provided that it is up to date, complete and free of answers."""
    root = Path(course.root)
    giving.Course(config=course.config).refuse_unused_entries(root)
    names = masters.names(root)
    for name in names:
        masters.released(Folder(course, name))
    for name in kit.releases(root):
        if names and name not in names:
            raise CourseError(
                f"{name} has a release and no master. Restore the master, or delete "
                "the release."
            )

    found = material(course)
    for place, notebook in (found.lessons | found.releases).items():
        folder = place.rpartition("/")[0]
        kept = {
            name: path
            for name, path in kit.companions(root / place).items()
            if f"{folder}/{name}" in found.kept
        }
        selection = giving.Selection(found.beside(folder), kept)
        for need in giving.unnamed_needs(
            giving.text_of([notebook], "code"), selection, folder
        ):
            raise CourseError(f"{place} would not run, so nothing was written. {need}")
    refuse_answers(
        course, found.contents(), lessons=list(found.lessons | found.releases)
    )
    return found


def refuse_answers(
    course: CourseDirectory, files: Mapping[str, bytes], lessons: list[str]
) -> None:
    answers = secrets(course)
    for place, content in files.items():
        if leak := leaks.leak(content, answers, is_lesson=place in lessons):
            raise CourseError(
                f"{place} would go to students, and it holds {leak}. Nothing was "
                "written."
            )


def secrets(course: CourseDirectory) -> list[leaks.Answer]:
    """The answers of every master, released or not, and of private exercises."""
    root = Path(course.root)
    found: list[leaks.Answer] = []
    for name in masters.names(root):
        # An unfinished master holds up no other assignment.
        with contextlib.suppress(CourseError):
            draft = masters.draft(Folder(course, name))
            found += leaks.answers(name, draft.master, draft.release)
    for path in catalogue.own_files(root / kit.EXERCISES):
        if not _is_public(course, path):
            source = path.read_text(encoding="utf-8", errors="replace")
            found.append(leaks.in_module(f"{kit.EXERCISES}/{path.name}", source))
    return found


def _is_public(course: CourseDirectory, module: Path) -> bool:
    """Whether c.Course.files lists this module by name. A wildcard is not enough."""
    return f"{kit.EXERCISES}/{module.name}" in giving.Course(config=course.config).files


def exercises(course: CourseDirectory) -> tuple[dict[str, bytes], list[str]]:
    """The course's own exercises as files to install, and what to tell the teacher."""
    files = {
        name: path.read_bytes()
        for name, path in kit.files_by_name(catalogue.GIVEN).items()
    }
    said = []
    for path, module in catalogue.own(Path(course.root, kit.EXERCISES)).items():
        if _is_public(course, path):
            files[path.name] = path.read_bytes()
            said.append(
                f"{path.name} goes as it is, solutions included, since c.Course.files "
                "lists it."
            )
            continue
        name, content = catalogue.recorded(path, module)
        files[name] = content
        said.append(
            f"{path.name} goes as recorded inputs and results, with no code. So "
            "students get no stand-in for "
            f"{', '.join(exercise.name for exercise in module)}, and no diagnosis that "
            "makes up inputs."
        )
        said += [
            f"  {exercise.name}: {loss}."
            for exercise in module
            for loss in recording.losses(exercise)
        ]
    return {
        f"rbmcourse/exercises/{catalogue.GIVEN.name}/{name}": data
        for name, data in files.items()
    }, said


def report(found: Material) -> list[str]:
    notebooks = [Path(place).stem for place in found.lessons | found.releases]
    return giving.report(
        {
            "Students get": notebooks,
            "With them": list(found.files),
            "Stayed behind": found.kept,
        }
    )
