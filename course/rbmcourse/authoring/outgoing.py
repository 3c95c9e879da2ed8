"""Choosing the files that go to students, in a handout, a site or a workspace."""

import contextlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from rbmcourse import kit
from rbmcourse.authoring import leaks, plan, printing
from rbmcourse.checks import catalogue, recording
from rbmcourse.course_folder import giving, masters, own_cases
from rbmcourse.course_folder.folder import Folder
from rbmcourse.course_folder.settings import Course
from rbmcourse.errors import CourseError
from rbmcourse.notebook import history
from rbmcourse.notebook.cells import exercises_named
from rbmcourse.project import pool


@dataclass(frozen=True)
class Material:
    """What students get, and what is kept back, by path from the course folder."""

    lessons: dict[str, NotebookNode]
    releases: dict[str, NotebookNode]
    files: dict[str, Path]  # That those name, or the teacher lists.
    kept: list[str]
    withheld: list[str]  # The lessons and assignments that the plan leaves out.
    weeks: list[list[str]]  # The names of the others, week by week.
    settings: Course
    last_week: int | None
    sheets: dict[str, bytes]  # The problem sheets, as pages.

    @property
    def notebooks(self) -> dict[str, NotebookNode]:
        return self.lessons | self.releases

    def contents(self) -> dict[str, bytes]:
        found = {
            place: nbformat.writes(notebook).encode() + b"\n"
            for place, notebook in self.notebooks.items()
        }
        found |= {place: path.read_bytes() for place, path in self.files.items()}
        names = [Path(place).stem for place in self.notebooks]
        for place in found.keys() & {kit.SYLLABUS, kit.GLOSSARY}:
            text = found[place].decode("latin-1")  # Which keeps every byte as it is.
            found[place] = plan.without_dead_links(text, names).encode("latin-1")
        return found | self.sheets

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


def material(course: CourseDirectory, last_week: int | None = None) -> Material:
    """The lessons, the releases and the files that they name, not yet checked."""
    root = Path(course.root)
    settings = Course.of(course.config)
    names = plan.chosen(root, settings, last_week)
    withheld = [name for name in plan.contents(root) if name not in names]

    paths = giving.lessons(root)
    lessons = {}
    for path in paths:
        if path.stem in names:
            lessons[f"notebooks/{path.name}"] = _lesson(path, names)
    text = giving.text_of(lessons.values())
    selections = [giving.select(root, root / "notebooks", text, settings, paths)]
    if lessons and settings.byline:
        _put_byline(next(iter(lessons.values())), settings.byline)

    releases = {}
    for name, path in kit.releases(root).items():
        if name in names:
            release = history.read_notebook(path)
            releases[f"assignments/release/{name}/{path.name}"] = release
            selections.append(masters.beside(Folder(course, name), path, release))
    given = [path for selection in selections for path in selection.given.values()]
    given += root.glob(kit.SYLLABUS)
    files = {path.relative_to(root).as_posix(): path for path in given}
    for place, release in releases.items():
        if own_cases.asks_for_cases(release) and (cases := own_cases.give(course)):
            files[f"{place.rpartition('/')[0]}/{cases.name}"] = cases
    later = [place for place in files if plan.is_for_later(place, settings, last_week)]
    files = {place: path for place, path in files.items() if place not in later}

    kept = _kept(root, {*lessons, *releases, *files}, withheld)
    weeks = plan.weeks(root, settings)[:last_week]
    sheets = printing.sheets(root, names, last_week)
    return Material(
        lessons, releases, files, kept, withheld, weeks, settings, last_week, sheets
    )


def _kept(root: Path, given: set[str], withheld: list[str]) -> list[str]:
    kept = []
    for folder in ("notebooks", "assignments/release", "assignments/source"):
        for name in kit.files_by_name(root / folder):
            place = f"{folder}/{name}"
            as_released = place.replace(
                "assignments/source/", "assignments/release/", 1
            )
            owner = name.partition("/")[0].removesuffix(".ipynb")
            if as_released not in given and owner not in withheld:
                kept.append(place)
    return kept


def _lesson(path: Path, names: list[str]) -> NotebookNode:
    notebook = without_outputs(history.read_notebook(path))
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = plan.without_dead_links(cell.source, names)
    return notebook


def _put_byline(notebook: NotebookNode, byline: str) -> None:
    """Under the first lesson's title, in place of any that a handout put there."""
    line = f'<p class="byline"><b>{as_markdown(byline)}</b></p>'
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and cell.source.startswith("# "):
            text = re.sub(r'\n\n<p class="byline">.*', "", cell.source)
            heading, _, rest = text.partition("\n")
            cell.source = f"{heading}\n\n{line}\n{rest}"
            return


def as_markdown(text: str) -> str:
    """So that a teacher's words are never read as markup, or as maths."""
    return re.sub(
        r"[&<>*_`$\[\]\\#|~]", lambda sign: f"&#{ord(sign[0])};", " ".join(text.split())
    )


def without_outputs(notebook: NotebookNode) -> NotebookNode:
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None
    return notebook


def checked(
    course: CourseDirectory, last_week: int | None = None, is_public: bool = False
) -> Material:
    """The material, provided that it is up to date, complete and free of answers.

    `is_public` is for the kit's own site, whose readers have no teacher.
    """
    root = Path(course.root)
    giving.refuse_unused_entries(root, Course.of(course.config))
    with_master = masters.names(root)
    for name in plan.chosen(root, Course.of(course.config), last_week):
        if name in with_master:
            assignment = masters.released(Folder(course, name))
            if own_cases.asks_for_cases(assignment.notebook) and not is_public:
                own_cases.decide(Folder(course, name))
        elif with_master and name in kit.releases(root):
            raise CourseError(
                f"{name} has a release and no master. Restore the master, or delete "
                "the release."
            )

    found = material(course, last_week)
    for place, notebook in found.notebooks.items():
        folder = place.rpartition("/")[0]
        companions = kit.companions(root / place)
        kept = {
            name: path
            for name, path in companions.items()
            if f"{folder}/{name}" in found.kept
        }
        selection = giving.GivenFiles(found.beside(folder), kept)
        code = giving.text_of([notebook], "code")
        for need in giving.unnamed_needs(code, selection, folder):
            raise CourseError(f"{place} would not run, so nothing was written. {need}")
    refuse_answers(course, found.contents(), lessons=list(found.notebooks))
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


def secrets(course: CourseDirectory) -> list[leaks.Secret]:
    """The answers of every master, released or not, and of private exercises."""
    root = Path(course.root)
    found: list[leaks.Secret] = []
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
    return f"{kit.EXERCISES}/{module.name}" in Course.of(course.config).listed_files


def exercises(
    course: CourseDirectory, found: Material
) -> tuple[dict[str, bytes], list[str]]:
    """The course's own exercises as files to install, and what to tell the teacher.

    Only those go that these notebooks check, or that one of those uses.
    """
    files = {}
    folder = Path(course.root, kit.EXERCISES)
    named = set().union(*map(exercises_named, found.notebooks.values()))
    paths, used = catalogue.needed(folder, named)
    modules = catalogue.own(paths)

    said = []
    for path in catalogue.own_files(folder):
        module = [each for each in modules.get(path, ()) if each.name in used]
        place = f"{kit.EXERCISES}/{path.name}"
        is_planned = any(place in week for week in found.settings.weeks)
        is_due = not plan.is_for_later(place, found.settings, found.last_week)
        is_wanted = module or is_planned or not found.withheld
        if _is_public(course, path) and is_due and is_wanted:
            files[path.name] = path.read_bytes()
            said.append(
                f"{path.name} goes as it is, solutions included, since c.Course.files "
                "lists it."
            )
            continue
        if not module:
            said.append(
                f"{path.name} stays behind, since these notebooks check none of it."
            )
            continue
        name, content = catalogue.recorded(path, module)
        files[name] = content
        names = ", ".join(exercise.name for exercise in module)
        said.append(
            f"{path.name} goes as recorded inputs and results, with no code. So "
            f"students get no stand-in for {names}, and no diagnosis that makes up "
            "inputs."
        )
        for exercise in module:
            said += [
                f"  {exercise.name}: {loss}." for loss in recording.losses(exercise)
            ]
    package = f"rbmcourse/exercises/{catalogue.GIVEN.name}"
    return {f"{package}/{name}": data for name, data in files.items()}, said


def report(found: Material) -> list[str]:
    groups = {
        "Students get": [Path(place).stem for place in found.notebooks],
        "With them": [*found.files, *found.sheets],
        "Not in these weeks of the plan": found.withheld,
        "Stayed behind": found.kept,
    }
    lines = giving.report(groups)
    has_project = any(map(own_cases.asks_for_cases, found.releases.values()))
    if has_project and not any(Path(place).name == pool.FILE for place in found.files):
        lines.append(own_cases.STILL_PUBLIC)
    return lines
