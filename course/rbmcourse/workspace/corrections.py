"""The rule for merging corrections into a student's notebook. It drops no work."""

import copy
import re
import uuid
from collections.abc import Sequence

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from rbmcourse.notebook.cells import STUDENTS_OWN, Role, role, text_digest
from rbmcourse.notebook.changes import Change, Changes
from rbmcourse.notebook.history import Outline
from rbmcourse.notebook.matching import Slot, match, release_had, slots_of
from rbmcourse.notebook.merging import Merger

# In the metadata of a student's work on a cell that we have dropped.
_WITHDRAWN = "rbmcourse_withdrawn"
_EXERCISE = re.compile(r"""(?m)^(?:check\(["']|def )(\w+)""")


def is_behind(
    theirs: NotebookNode, outlines: Sequence[Outline], given: int = 0
) -> bool:
    """Whether there is a correction. `given` is the outline that was last given."""
    slots = slots_of(outlines)
    found = {
        slot: theirs.cells[index] for index, slot in match(slots, theirs.cells).items()
    }
    has_returned = any(
        _WITHDRAWN in cell.metadata and not slot.dropped for slot, cell in found.items()
    )
    return has_returned or (bool(found) and _release_had(slots, found, given) != 0)


def _release_had(
    slots: Sequence[Slot], found: dict[Slot, NotebookNode], given: int
) -> int:
    asked = {
        slot: cell for slot, cell in found.items() if _WITHDRAWN not in cell.metadata
    }
    return release_had(slots, asked, given)


def merge(
    current: NotebookNode,
    theirs: NotebookNode,
    outlines: Sequence[Outline],
    given: int = 0,
) -> tuple[NotebookNode, Changes]:
    """The new notebook, and what has changed under each heading."""
    merged = copy.deepcopy(current)
    merger = Merger(outlines, merged.cells, theirs.cells)
    had = _release_had(merger.slots, merger.theirs, given)
    changes = Changes()

    def rule(slot: Slot) -> list[NotebookNode]:
        old = merger.theirs.get(slot)
        new = merger.ours.get(slot)
        is_corrected = slot.versions.get(had, slot.latest).text != slot.latest.text
        cells, change = _merge_cell(slot, old, new, is_corrected)
        changes.reach(new or old)
        changes.add(change)
        return cells

    merged.cells = merger.merged(rule, _own)
    merged.metadata = theirs.metadata or merged.metadata
    merged.nbformat_minor = 5
    return merged, changes


def _merge_cell(
    slot: Slot, old: NotebookNode | None, new: NotebookNode | None, is_corrected: bool
) -> tuple[list[NotebookNode], Change | None]:
    """Merge the student's cell, `old`, with ours, `new`."""
    if old is None:
        return ([], None) if new is None else ([new], Change.ADDED)
    is_edited = text_digest(old.source) not in slot.texts
    if new is None:
        if _WITHDRAWN in old.metadata:
            return [old], None
        if is_edited or (slot.latest.role in STUDENTS_OWN and old.get("attachments")):
            return [_withdrawn(old)], Change.WITHDRAWN
        return [], Change.REMOVED

    is_theirs = role(new) in STUDENTS_OWN or (
        role(new) == Role.FREE and _is_answer_to(old, new)
    )
    has_own_pictures = old.get("attachments", {}) != new.get("attachments", {})
    if not (is_edited or has_own_pictures):
        if (
            text_digest(old.source) == slot.latest.text
            and old.cell_type == new.cell_type
        ):
            return [_refitted(old, new)], None
        return [new], Change.CORRECTED
    if is_theirs and _WITHDRAWN in old.metadata:
        return [_refitted(old, new)], Change.RETURNED
    if is_theirs and is_corrected:
        return [_as_note(new), _refitted(old, new)], Change.NEW_STUB
    if is_theirs or (role(new) == Role.FREE and not is_corrected):
        return [_refitted(old, new)], None
    return [_own(old), new], Change.BOTH  # Ours has the last word when both are run.


def _is_answer_to(old: NotebookNode, new: NotebookNode) -> bool:
    """Whether ours is the stub of a lesson's exercise, and theirs its answer."""
    is_stub = new.cell_type == "code" and (
        "check(" in new.source or "NotImplementedError" in new.source
    )
    return is_stub and any(name in old.source for name in _EXERCISE.findall(new.source))


def _as_note(stub: NotebookNode) -> NotebookNode:
    said = (
        "**The starting code of this exercise was corrected.** Compare it with your "
        "answer below."
    )
    return new_markdown_cell(f"{said}\n\n````python\n{stub.source}\n````")


def _refitted(old: NotebookNode, new: NotebookNode) -> NotebookNode:
    """Their text, pictures and outputs, under our id and settings."""
    metadata = NotebookNode({**old.metadata, **new.metadata})
    metadata.pop(_WITHDRAWN, None)
    return NotebookNode(
        old, id=new.get("id") or uuid.uuid4().hex[:8], metadata=metadata
    )


def _own(cell: NotebookNode) -> NotebookNode:
    ours = ("nbgrader", "editable", "deletable")
    metadata = NotebookNode(
        {key: value for key, value in cell.metadata.items() if key not in ours}
    )
    return NotebookNode(cell, id=uuid.uuid4().hex[:8], metadata=metadata)


def _withdrawn(cell: NotebookNode) -> NotebookNode:
    """Their work on a dropped cell. It keeps its id, in case the question returns."""
    kept = _own(cell)
    kept.id = cell.get("id") or kept.id
    kept.metadata[_WITHDRAWN] = True
    return kept
