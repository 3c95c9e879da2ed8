"""Rebuilding a submission from the release, with only the student's own work added.

The result has every cell of the current release, in order, holding the student's
answers. Their extra cells come after the cell that they followed.
"""

import ast
import copy
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from rbmcourse.notebook.cells import (
    STUDENTS_OWN,
    Role,
    defined_names,
    functions,
    grade_id,
    statements,
    text_digest,
)
from rbmcourse.notebook.history import Assignment, Outline
from rbmcourse.notebook.matching import Slot, release_had
from rbmcourse.notebook.merging import Cells, Merger
from rbmcourse.notebook.repair.attribution import Attribution
from rbmcourse.notes import Kind, Note, note


@dataclass(frozen=True)
class Repaired:
    notebook: NotebookNode
    # The grade ids of the questions for a marker that have no answer.
    blank: frozenset[str]
    notes: tuple[Note, ...]
    asked_for: frozenset[str]  # The names that answers are meant to define.


def rebuild(assignment: Assignment, submitted: NotebookNode) -> Repaired:
    notebook = copy.deepcopy(assignment.notebook)
    own_cells = [
        cell for cell in submitted.cells if cell.source.strip() or grade_id(cell)
    ]
    work = _Work(assignment.outlines, notebook.cells, own_cells)
    targets = work.merger.ours
    as_released = {slot: cell.source for slot, cell in targets.items()}
    # An answer may take cells from either side, so all are filled before the merge.
    for place, slot in enumerate(work.slots):
        work.fill(place, targets.get(slot))
    notebook.cells = work.merger.merged(
        lambda slot: [targets[slot]] if slot in targets else [], _clean
    )
    notebook.nbformat_minor = 5  # The first version in which cells have ids.
    released_ids = {cell.get("id") for cell in assignment.notebook.cells} - {None}
    for number, cell in enumerate(notebook.cells):
        if cell.get("id") not in released_ids:
            cell.id = f"extra-{number}"

    added = {cell.id for cell in notebook.cells} - {
        cell.id for cell in targets.values()
    }
    edited = {
        cell.id for slot, cell in targets.items() if cell.source != as_released[slot]
    }
    were_given = [slot for slot in targets if work.had in slot.versions]
    deleted = {slot.latest.grade_id for slot in were_given if slot not in work.found}
    blank = Attribution(notebook.cells, added, edited).tag(deleted)
    asked_for = defined_names(assignment.master or notebook)
    return Repaired(notebook, blank, tuple(dict.fromkeys(work.notes)), asked_for)


class _Work:
    """A student's cells, sorted into those that fill a slot and the extras."""

    def __init__(self, outlines: Sequence[Outline], ours: Cells, cells: Cells) -> None:
        self.notes: list[Note] = []
        cells = self._rejoined(cells)
        self.merger = Merger(outlines, ours, cells)
        self.slots = slots = self.merger.slots
        self.found = self.merger.theirs
        self.extras = self.merger.added
        self.had = release_had(slots, self.found)
        if self.had == 0 and list(self.found) != [
            slot for slot in slots if slot in self.found
        ]:
            self.notes.append(note(Kind.REORDERED))
        if any(
            slot.latest.grade_id and not grade_id(cell)
            for slot, cell in self.found.items()
        ):
            self.notes.append(note(Kind.NO_METADATA))
        if any(re.search(r"(?ms)^`?<{7} .*^`?>{7} ", cell.source) for cell in cells):
            self.notes.append(note(Kind.CONFLICT_IN_CELL, review=True))

        asked = {slot.latest.grade_id for slot in slots} - {""}
        given = {text_digest("")}.union(*(slot.texts for slot in slots))
        for extras in self.extras.values():
            for cell in extras:
                if grade_id(cell) in asked:
                    self.notes.append(note(Kind.DUPLICATED, grade_id(cell)))
            # A spare copy of a blank answer would undo a real one.
            extras[:] = [
                cell for cell in extras if text_digest(cell.source) not in given
            ]

    def _rejoined(self, cells: Cells) -> Cells:
        """Mend code cells that were split in the middle of a function."""
        joined: Cells = []
        for cell in cells:
            if joined and _continues(joined[-1], cell):
                last = joined[-1]
                with_id = last if grade_id(last) else cell
                joined[-1] = NotebookNode(with_id, source=_both(last, cell))
                self.notes.append(note(Kind.REJOINED))
            else:
                joined.append(cell)
        return joined

    def fill(self, place: int, target: NotebookNode | None) -> None:
        """Put the student's work into `target`, which is None for a dropped cell."""
        slot = self.slots[place]
        kind = slot.latest.role
        name = slot.latest.grade_id or slot.latest.id
        cell = self.found.get(slot)
        edited = cell if cell and text_digest(cell.source) not in slot.texts else None

        if target is None:
            if edited and edited.cell_type == "code":  # Other answers may call it.
                kept = [edited] if kind == Role.ANSWER else _additions(slot, edited)
                self.extras[place] = kept + self.extras[place]
        elif not (cell or target.source.strip() or grade_id(target)):
            return  # An empty cell of the master's, such as Jupyter leaves at the end.
        elif self.had not in slot.versions and not cell:
            if kind in STUDENTS_OWN:
                self.notes.append(note(Kind.NEW_QUESTION, name, review=True))
        elif kind == Role.WRITTEN:
            own = [edited] if edited and edited.source.strip() else []
            self._fill_written(place, target, own)
        elif edited:
            self._fill_edited(place, target, edited)
        elif not cell and kind == Role.ANSWER:
            self.notes.append(note(Kind.ANSWER_MISSING, name))
        elif not cell and target.cell_type == "code":
            self.notes.append(note(Kind.CELLS_RESTORED))

    def _fill_edited(
        self, place: int, target: NotebookNode, edited: NotebookNode
    ) -> None:
        slot = self.slots[place]
        kind = slot.latest.role
        name = slot.latest.grade_id or slot.latest.id
        if target.cell_type != "code":
            self.notes.append(note(Kind.TEXT_EDITED, name, review=True))
            quoted = f"**The student's version of the cell above:**\n\n{edited.source}"
            self.extras[place].append(
                NotebookNode(edited, cell_type="markdown", source=quoted, metadata={})
            )
        elif kind in (Role.ANSWER, Role.FREE):
            target.source = edited.source
            if edited.cell_type != "code":
                self.notes.append(note(Kind.RETYPED, name))
        else:
            self.notes.append(note(Kind.LOCKED_EDITED, name))
            # A test may need what was added to it, so that goes above the test.
            anchor = place - 1 if kind == Role.TEST else place
            self.extras[anchor] += _additions(slot, edited)

    def _fill_written(self, place: int, target: NotebookNode, own: Cells) -> None:
        """A written answer is its cell, any copies of it, and text cells beside it."""

        def is_copy(cell: NotebookNode) -> bool:
            return grade_id(cell) == grade_id(target)

        def is_copy_or_text(cell: NotebookNode) -> bool:
            return is_copy(cell) or cell.cell_type != "code"

        above = self._take(place - 1, is_copy_or_text)
        below = self._take(place, is_copy_or_text)
        pieces = [*above, *own, *below]
        for anchor in list(self.extras):
            pieces += self._take(anchor, is_copy)
        if pieces:
            target.source = "\n\n".join(dict.fromkeys(cell.source for cell in pieces))
            target.attachments = {}
            for cell in pieces:
                target.attachments.update(_pictures(cell))
        if len(pieces) > len(own):
            self.notes.append(note(Kind.GATHERED))
        elif not pieces and (self.extras[place - 1] or self.extras[place]):
            self.notes.append(
                note(Kind.CODE_BESIDE_BLANK, grade_id(target), review=True)
            )

    def _take(self, anchor: int, is_wanted: Callable[[NotebookNode], bool]) -> Cells:
        """Remove some of the extra cells that follow a slot, and return them."""
        cells = self.extras[anchor]
        self.extras[anchor] = [cell for cell in cells if not is_wanted(cell)]
        return [cell for cell in cells if is_wanted(cell)]


def _both(first: NotebookNode, second: NotebookNode) -> str:
    return f"{first.source}\n{second.source}"


def _continues(last: NotebookNode, cell: NotebookNode) -> bool:
    """Whether `cell` is the rest of a function that starts in `last`."""
    if cell.cell_type != "code" or not functions(last) or functions(cell):
        return False
    grade_ids = {grade_id(last), grade_id(cell)}
    if len(grade_ids - {""}) > 1:
        return False
    is_indented = cell.source.lstrip("\r\n").startswith((" ", "\t"))
    if not is_indented and statements(last.source) is not None:
        return False
    returns = re.search(r"(?m)^\s*return\b", cell.source)
    runs_alone = statements(cell.source) is not None and not returns
    was_split = "" not in grade_ids  # Both halves of a split cell keep its id.
    if runs_alone and not was_split:
        return False
    return statements(_both(last, cell)) is not None


def _additions(slot: Slot, cell: NotebookNode) -> Cells:
    """The imports and definitions that a student added to a locked cell, as a cell."""
    given = {code for version in slot.versions.values() for code in version.statements}
    kept = [
        s
        for s in statements(cell.source) or []
        if not isinstance(s, ast.Expr | ast.Assert | ast.Pass)
    ]
    added = [code for code in map(ast.unparse, kept) if text_digest(code) not in given]
    return [new_code_cell("\n".join(added))] if added else []


def _clean(cell: NotebookNode) -> NotebookNode:
    """An extra cell, with no metadata, tags or outputs."""
    if cell.cell_type == "code":
        return new_code_cell(cell.source)
    return new_markdown_cell(cell.source, attachments=_pictures(cell))


def _pictures(cell: NotebookNode) -> dict[str, dict[str, str]]:
    """The cell's attached pictures, without anything else that an editor put there."""
    attachments = cell.get("attachments")
    if not isinstance(attachments, dict):
        return {}
    pictures = {}
    for name, bundle in attachments.items():
        if not isinstance(bundle, dict):
            continue
        for mime, data in bundle.items():
            if mime.startswith("image/") and isinstance(data, str | list):
                pictures[name] = {mime: "".join(map(str, data))}
    return pictures
