"""A student's notebook, brought to the current version. Unlike repair, this drops nothing of theirs."""

import copy
import uuid
from collections import Counter, defaultdict
from collections.abc import Sequence

from nbformat import NotebookNode

from rbmcourse.grading.cells import STUDENTS_OWN, Outline, Role, role, text_digest
from rbmcourse.grading.repair.matching import Slot, match, release_had, slots_of


def is_behind(theirs: NotebookNode, outlines: Sequence[Outline]) -> bool:
    slots = slots_of(outlines)
    found = {slot: theirs.cells[index] for index, slot in match(slots, theirs.cells).items()}
    return bool(found) and release_had(slots, found) != 0


def merge(
    current: NotebookNode, theirs: NotebookNode, outlines: Sequence[Outline]
) -> tuple[NotebookNode, Counter]:
    """The new notebook, and a count of what happened to its cells."""
    merged, slots, counts = copy.deepcopy(current), slots_of(outlines), Counter[str]()
    ours = dict(zip([slot for slot in slots if not slot.dropped], merged.cells, strict=True))
    places = match(slots, theirs.cells)
    found = {slot: theirs.cells[index] for index, slot in places.items()}
    had = release_had(slots, found)

    extras: dict[Slot | None, list[NotebookNode]] = defaultdict(list)  # By the cell that they follow.
    anchor = None
    for index, cell in enumerate(theirs.cells):
        anchor = places.get(index, anchor)
        extras[anchor] += [] if index in places else [_own(cell)]

    merged.cells = extras[None]
    for slot in slots:
        new, old = ours.get(slot), found.get(slot)
        edited = old and (
            _is_edited(slot, old) or old.get("attachments", {}) != (new or {}).get("attachments", {})
        )
        corrected = new and slot.versions.get(had, slot.latest).text != slot.latest.text
        if not old:
            cells, what = [new] if new else [], "added" * bool(new)
        elif not new:
            cells, what = ([_own(old)], "") if edited else ([], "removed")
        elif not edited:
            same = text_digest(old.source) == slot.latest.text and old.cell_type == new.cell_type
            cells, what = [_refitted(old, new) if same else new], "corrected" * (not same)
        elif role(new) in STUDENTS_OWN or (role(new) == Role.FREE and not corrected):
            cells, what = (
                [_refitted(old, new)],
                "left as you wrote them, though ours changed" * bool(corrected),
            )
        else:  # Theirs goes first, so that the correction has the last word when both are run.
            cells, what = [_own(old), new], "added below your own version"
        merged.cells += [*cells, *extras[slot]]
        counts[what] += 1
    merged.metadata, merged.nbformat_minor = theirs.metadata or merged.metadata, 5
    del counts[""]
    return merged, counts


def _is_edited(slot: Slot, cell: NotebookNode) -> bool:
    return text_digest(cell.source) not in slot.texts


def _refitted(old: NotebookNode, new: NotebookNode) -> NotebookNode:
    """Their text, pictures and outputs, under our id and settings."""
    metadata = NotebookNode({**old.metadata, **new.metadata})
    return NotebookNode(old, id=new.get("id") or uuid.uuid4().hex[:8], metadata=metadata)


def _own(cell: NotebookNode) -> NotebookNode:
    ours = ("nbgrader", "editable", "deletable")
    metadata = NotebookNode({key: value for key, value in cell.metadata.items() if key not in ours})
    return NotebookNode(cell, id=uuid.uuid4().hex[:8], metadata=metadata)
