"""What a workspace is filled from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from rbmcourse import kit
from rbmcourse.workspace import manifest

_FOR_A_WORKSPACE = (
    "notebooks/",
    "assignments/release/",
    f"{kit.PROBLEMS}/",
    kit.SYLLABUS,
)


@dataclass(frozen=True)
class Supply:
    root: Path  # A handout, a teacher's course folder, or the kit.
    # What students get, by its path from there.
    files: Callable[[], Mapping[str, bytes]]
    # The worked solutions, by their paths in a workspace.
    solutions: Callable[[], Mapping[str, bytes]] = dict

    @property
    def first_lesson(self) -> str:
        """Its path in the workspace, or "" if the course has no lessons."""
        pattern = "notebooks/[0-9][0-9]_*.ipynb"
        lessons = [place for place in self.files() if fnmatchcase(place, pattern)]
        return min(lessons, default="")


def of_handout(root: Path) -> Supply:
    """A handout's files were chosen when it was made, so they go as they are."""
    listed = manifest.of(root)  # One that pip has installed has no manifest.
    places = listed.files if listed else kit.files_by_name(root)
    wanted = [place for place in places if place.startswith(_FOR_A_WORKSPACE)]
    files = {
        place: (root / place).read_bytes()
        for place in wanted
        if (root / place).is_file()
    }
    return Supply(root, lambda: files)
