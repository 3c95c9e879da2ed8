"""The rule for merging the kit's corrections into a teacher's notebook.

The teacher has the last word: what they edited, moved or deleted stays so.
"""

import copy
from collections.abc import Sequence

from nbformat import NotebookNode

from rbmcourse.authoring import given
from rbmcourse.notebook.cells import text_digest
from rbmcourse.notebook.changes import Change, Changes
from rbmcourse.notebook.history import Outline
from rbmcourse.notebook.matching import Slot, release_had
from rbmcourse.notebook.merging import Cells, Merger


def merge(
    current: NotebookNode,
    theirs: NotebookNode,
    outlines: Sequence[Outline],
    had: list[str],
) -> tuple[NotebookNode, Changes]:
    """The teacher's notebook, with the corrections in the kit's `current` one.

    `had` are the digests of the versions that the teacher may have been given.
    """
    merged = copy.deepcopy(theirs)
    merger = Merger(outlines, current.cells, merged.cells)
    versions = [
        place
        for place, each in enumerate(outlines)
        if given.digest_of_outline(each) in had
    ]
    if len(versions) == 1:
        version = versions[0]
    else:
        version = release_had(merger.slots, merger.theirs)

    changes = Changes()
    order = _order(merger, outlines[version], version)
    if [slot for slot in order if slot in merger.theirs] != list(merger.theirs):
        changes.add(Change.MOVED)

    def rule(slot: Slot) -> Cells:
        old = merger.theirs.get(slot)
        new = merger.ours.get(slot)
        changes.reach(new or old)
        if old is not None:
            change = _correct(slot, old, new, version)
            changes.add(change)
            return [] if change == Change.REMOVED else [old]
        if new is None or version in slot.versions:  # The teacher deleted it.
            return []
        changes.add(Change.ADDED)
        return [copy.deepcopy(new)]

    merged.cells = merger.merged(rule, lambda cell: cell, order)
    merged.nbformat_minor = max(merged.nbformat_minor, 5)
    return merged, changes


def _order(merger: Merger, outline: Outline, version: int) -> list[Slot]:
    """The kit's order of cells, unless the teacher has moved any since `outline`."""
    as_given = [
        slot.versions[version] for slot in merger.theirs if version in slot.versions
    ]
    if as_given == sorted(as_given, key=outline.index):
        return merger.slots
    # A cell that the teacher lacks comes after the one that it follows in the kit.
    order = list(merger.theirs)
    place = 0
    for slot in merger.slots:
        if slot not in order:
            order.insert(place, slot)
        place = order.index(slot) + 1
    return order


def _correct(
    slot: Slot, old: NotebookNode, new: NotebookNode | None, version: int
) -> Change | None:
    """Give the teacher's cell the kit's new text, unless they have edited it."""
    text = text_digest(old.source)
    is_edited = text not in slot.texts
    if new is None:
        return Change.KEPT if is_edited else Change.REMOVED
    was = slot.versions.get(version, slot.latest).text
    if slot.latest.text in (text, was):
        return None
    if is_edited or old.cell_type != new.cell_type:
        return Change.KEPT
    old.source = new.source
    if "alt" in new.metadata:
        old.metadata.alt = new.metadata.alt
    if old.cell_type == "code":
        old.update(outputs=[], execution_count=None)
    return Change.CORRECTED
