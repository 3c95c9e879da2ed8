"""Rebuilding a submission from the release, so that only the student's own words and code come from it.

The result has every cell of the current release, in order, holding the student's answers, and the student's
extra cells after the cell that they followed.
"""

import ast
import copy
import re
from collections import defaultdict
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from rbmcourse.grading.notes import Kind, Note, note
from rbmcourse.grading.repair.attribution import Attribution
from rbmcourse.notebook.cells import (
    STUDENTS_OWN,
    Role,
    defined_names,
    functions,
    grade_id,
    statements,
    text_digest,
)
from rbmcourse.notebook.history import Assignment
from rbmcourse.notebook.matching import Slot, match, release_had, slots_of

Cells = list[NotebookNode]


@dataclass(frozen=True)
class Repaired:
    notebook: NotebookNode
    blank: frozenset[str]  # The grade ids of the questions for a marker that have no answer.
    notes: tuple[Note, ...]
    asked_for: frozenset[str]  # The names that answers are meant to define.


def rebuild(edition: Assignment, submitted: NotebookNode) -> Repaired:
    notebook, slots = copy.deepcopy(edition.notebook), slots_of(edition.outlines)
    targets = dict(zip([slot for slot in slots if not slot.dropped], notebook.cells, strict=True))
    work = _Work(slots, [cell for cell in submitted.cells if cell.source.strip() or grade_id(cell)])
    for place, slot in enumerate(slots):
        work.fill(place, targets.get(slot))
    given = {id(new): old.source for new, old in zip(notebook.cells, edition.notebook.cells, strict=True)}
    notebook.cells = [_clean(cell) for cell in work.extras[-1]]
    for place, slot in enumerate(slots):
        notebook.cells += [targets[slot]] if slot in targets else []
        notebook.cells += map(_clean, work.extras[place])
    notebook.nbformat_minor, own_ids = 5, {cell.get("id") for cell in edition.notebook.cells} - {None}
    for number, cell in enumerate(notebook.cells):
        cell.id = cell.id if cell.get("id") in own_ids else f"extra-{number}"

    added = {cell.id for cell in notebook.cells if id(cell) not in given}
    edited = {cell.id for cell in notebook.cells if given.get(id(cell), cell.source) != cell.source}
    deleted = {
        slot.latest.grade_id for slot in targets if work.had in slot.versions and slot not in work.found
    }
    blank = Attribution(notebook.cells, added, edited).tag(deleted)
    asked_for = defined_names(edition.master or notebook)
    return Repaired(notebook, blank, tuple(dict.fromkeys(work.notes)), asked_for)


class _Work:
    """A student's cells, sorted into those that fill a slot and the extras."""

    def __init__(self, slots: list[Slot], cells: Cells) -> None:
        self.slots, self.notes = slots, list[Note]()
        cells = self._rejoined(cells)
        places = match(slots, cells)
        self.found = {slot: cells[index] for index, slot in places.items()}
        self.had = release_had(slots, self.found)
        if self.had == 0 and list(self.found) != [slot for slot in slots if slot in self.found]:
            self.notes.append(note(Kind.REORDERED))
        if any(slot.latest.grade_id and not grade_id(cell) for slot, cell in self.found.items()):
            self.notes.append(note(Kind.NO_METADATA))
        if any(re.search(r"(?ms)^`?<{7} .*^`?>{7} ", cell.source) for cell in cells):
            self.notes.append(note(Kind.CONFLICT_IN_CELL, review=True))

        self.extras: dict[int, Cells] = defaultdict(list)  # By the slot that they follow; -1 is the top.
        given = {text_digest("")}.union(*(slot.texts for slot in slots))
        anchor = -1
        for index, cell in enumerate(cells):
            if index in places:
                anchor = slots.index(places[index])
                continue
            if grade_id(cell) and any(slot.latest.grade_id == grade_id(cell) for slot in slots):
                self.notes.append(note(Kind.DUPLICATED, grade_id(cell)))
            if text_digest(cell.source) not in given:  # A spare copy of a blank answer would undo a real one.
                self.extras[anchor].append(cell)

    def _rejoined(self, cells: Cells) -> Cells:
        """Mend code cells that were split in the middle of a function."""
        joined: Cells = []
        for cell in cells:
            if joined and _continues(last := joined[-1], cell):
                joined[-1] = NotebookNode(last if grade_id(last) else cell, source=_both(last, cell))
                self.notes.append(note(Kind.REJOINED))
            else:
                joined.append(cell)
        return joined

    def fill(self, place: int, target: NotebookNode | None) -> None:
        """Put what the student wrote into `target`, which is None for a cell that has been dropped."""
        slot = self.slots[place]
        kind, name, cell = slot.latest.role, slot.latest.grade_id or slot.latest.id, self.found.get(slot)
        edited = cell if cell and text_digest(cell.source) not in slot.texts else None
        if target is None:
            if edited and edited.cell_type == "code":  # Other answers may still call it.
                self.extras[place][:0] = [edited] if kind == Role.ANSWER else _additions(slot, edited)
            return
        if self.had not in slot.versions and not cell:
            self.notes += [note(Kind.NEW_QUESTION, name, review=True)] * (kind in STUDENTS_OWN)
        elif kind == Role.WRITTEN:
            self._fill_written(place, target, [edited] if edited and edited.source.strip() else [])
        elif not cell and target.cell_type == "code":
            missing = note(Kind.ANSWER_MISSING, name) if kind == Role.ANSWER else note(Kind.CELLS_RESTORED)
            self.notes.append(missing)
        elif edited and target.cell_type != "code":
            self.notes.append(note(Kind.TEXT_EDITED, name, review=True))
            quoted = f"**The student's version of the cell above:**\n\n{edited.source}"
            self.extras[place].append(NotebookNode(edited, cell_type="markdown", source=quoted, metadata={}))
        elif edited and kind in (Role.ANSWER, Role.FREE):
            target.source = edited.source
            self.notes += [note(Kind.RETYPED, name)] * (edited.cell_type != "code")
        elif edited:
            self.notes.append(note(Kind.LOCKED_EDITED, name))
            self.extras[place - (kind == Role.TEST)] += _additions(slot, edited)

    def _fill_written(self, place: int, target: NotebookNode, own: Cells) -> None:
        """A written answer is its cell, any copies of it, and any text cells added right beside it."""

        def take(anchor: int, nearby: bool) -> Cells:
            cells = self.extras[anchor]
            taken = [
                c for c in cells if grade_id(c) == grade_id(target) or (nearby and c.cell_type != "code")
            ]
            self.extras[anchor] = [cell for cell in cells if not any(cell is other for other in taken)]
            return taken

        pieces = [*take(place - 1, True), *own, *take(place, True)]
        pieces += [cell for anchor in list(self.extras) for cell in take(anchor, False)]
        if pieces:
            target.source = "\n\n".join(dict.fromkeys(cell.source for cell in pieces))
            target.attachments = {name: data for cell in pieces for name, data in _pictures(cell).items()}
        if len(pieces) > len(own):
            self.notes.append(note(Kind.GATHERED))
        elif not pieces and (self.extras[place - 1] or self.extras[place]):
            self.notes.append(note(Kind.CODE_BESIDE_BLANK, grade_id(target), review=True))


def _both(first: NotebookNode, second: NotebookNode) -> str:
    return f"{first.source}\n{second.source}"


def _continues(last: NotebookNode, cell: NotebookNode) -> bool:
    """Whether `cell` is the rest of a function that starts in `last`."""
    if cell.cell_type != "code" or not functions(last) or functions(cell):
        return False
    ids = {grade_id(last), grade_id(cell)} - {""}
    unfinished = cell.source.lstrip("\r\n").startswith((" ", "\t")) or statements(last.source) is None
    if len(ids) > 1 or not unfinished:
        return False
    alone = statements(cell.source) is not None and not re.search(r"(?m)^\s*return\b", cell.source)
    return (not alone or grade_id(cell) == grade_id(last) != "") and statements(_both(last, cell)) is not None


def _additions(slot: Slot, cell: NotebookNode) -> Cells:
    """The imports and definitions that a student added to a locked cell, as a cell of their own."""
    given = {code for version in slot.versions.values() for code in version.statements}
    kept = [s for s in statements(cell.source) or [] if not isinstance(s, ast.Expr | ast.Assert | ast.Pass)]
    added = [code for code in map(ast.unparse, kept) if text_digest(code) not in given]
    return [new_code_cell("\n".join(added))] if added else []


def _clean(cell: NotebookNode) -> NotebookNode:
    """An extra cell, with no metadata, tags or outputs."""
    if cell.cell_type == "code":
        return new_code_cell(cell.source)
    return new_markdown_cell(cell.source, attachments=_pictures(cell))


def _pictures(cell: NotebookNode) -> dict[str, dict[str, str]]:
    """The attachments that are pictures, without whatever else an editor left among them."""
    attachments = cell.get("attachments")
    return {
        name: {mime: "".join(map(str, data))}
        for name, bundle in (attachments.items() if isinstance(attachments, dict) else ())
        for mime, data in (bundle.items() if isinstance(bundle, dict) else ())
        if mime.startswith("image/") and isinstance(data, str | list)
    }
