"""Following a lesson that has a new name, or whose cells went to another lesson."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from rbmcourse.lesson_names import CAME_FROM, as_it_was
from rbmcourse.notebook.history import Outline, outline
from rbmcourse.notebook.matching import match, slots_of


def under_old_name(path: Path) -> Path | None:
    """The owner's copy of the lesson `path`, if they have it only by its old name."""
    old = path.with_name(as_it_was(path.name))
    return old if old.exists() and not path.exists() else None


def giver(path: Path) -> Path | None:
    """The owner's lesson that used to hold cells of `path`, which they lack so far."""
    if path.stem not in CAME_FROM or path.exists():
        return None
    lesson = path.with_stem(CAME_FROM[path.stem])
    return lesson if lesson.exists() else under_old_name(lesson)


@dataclass(frozen=True)
class PartedLesson:
    staying: NotebookNode
    going: NotebookNode
    outlines: tuple[Outline, ...]  # Of the new lesson, then of its cells as they were.


def split(
    theirs: NotebookNode, outlines: Sequence[Outline], new_lesson: NotebookNode
) -> PartedLesson:
    """Part the owner's cells that belong to `new_lesson` from the others.

    `outlines` are those of the lesson that `theirs` is a copy of. A cell that the owner
    added goes wherever the cell above it goes.
    """
    ids = {cell.id for cell in new_lesson.cells}
    slots = match(slots_of(outlines), theirs.cells)
    staying = copy.deepcopy(theirs)
    going = copy.deepcopy(theirs)
    staying.cells = []
    going.cells = []
    destination = staying
    for place, cell in enumerate(theirs.cells):
        if place in slots:
            destination = going if slots[place].latest.id in ids else staying
        destination.cells.append(cell)

    earlier = [tuple(cell for cell in each if cell.id in ids) for each in outlines]
    return PartedLesson(staying, going, (outline(new_lesson), *filter(None, earlier)))
