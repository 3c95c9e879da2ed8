"""Filling a workspace straight from a course folder or the kit, with no handout."""

from functools import cache
from pathlib import Path

import nbformat

from rbmcourse import kit
from rbmcourse.authoring import outgoing, printing
from rbmcourse.course_folder import masters
from rbmcourse.course_folder.folder import Folder
from rbmcourse.course_folder.settings import load_course
from rbmcourse.notebook import history
from rbmcourse.workspace.folder import Workspace, origin_of
from rbmcourse.workspace.supply import Supply

# A cell of its own, since the scoreboard would take a changed title for the student's
# edit.
_BANNER = (
    "# Worked solution\n\n> This has the model answers and the rubrics. Your own "
    "notebook is in `assignments/`."
)


def workspace_at(folder: Path, start: Path | None = None) -> Workspace:
    """`start` is where the command was given, perhaps in a course folder."""
    for place in (start, origin_of(folder).course_folder):
        course = kit.course_or_kit(Path(place)) if place else kit.ROOT
        is_copy_of_kit = (course / "course" / "rbmcourse").exists()
        if course != kit.ROOT and not is_copy_of_kit:
            return Workspace(folder, _supply(course))
    return Workspace(folder, _supply(kit.ROOT))


def _supply(root: Path) -> Supply:
    @cache
    def material() -> outgoing.Material:
        return outgoing.material(load_course(root))

    def releases() -> dict[str, Path]:
        withheld = material().withheld
        every = kit.releases(root)
        return {name: path for name, path in every.items() if name not in withheld}

    @cache
    def files() -> dict[str, bytes]:
        contents = material().contents()
        for release in releases().values():
            for path in kit.companions(release).values():
                contents[path.relative_to(root).as_posix()] = path.read_bytes()
        return contents

    return Supply(root, files, cache(lambda: _solutions(root, list(releases()))))


def _solutions(root: Path, names: list[str]) -> dict[str, bytes]:
    found = {}
    for name, page in printing.solutions(root).items():
        found[f"solutions/problems/{name}"] = page
    course = load_course(root)
    for name in names:
        folder = Folder(course, name)
        place = f"solutions/{name}"
        found[f"{place}/SOLUTION_{folder.file_name}"] = _as_solution(folder.master)
        for file, path in masters.draft(folder).assignment.files.items():
            found[f"{place}/{file}"] = path.read_bytes()
    return found


def _as_solution(master: Path) -> bytes:
    notebook = history.read_notebook(master)
    notebook.cells.insert(
        0, nbformat.v4.new_markdown_cell(_BANNER, id="worked-solution")
    )
    notebook.nbformat_minor = 5
    return nbformat.v4.writes(notebook).encode()
