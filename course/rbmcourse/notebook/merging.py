"""Merging someone's copy of a notebook with the current one.

A student's update, a teacher's update and the grader's repair all merge in this way.
They differ only in the rule that says what becomes of each cell.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from nbformat import NotebookNode

from rbmcourse.notebook.history import Outline
from rbmcourse.notebook.matching import Slot, match, slots_of

Cells = list[NotebookNode]
TOP = -1  # In place of a slot's number, for the cells that follow none.


class Merger:
    """Their cells and ours, side by side.

    `outlines` are those of every release, the current one first. `ours` are the cells
    of the current one.
    """

    def __init__(self, outlines: Sequence[Outline], ours: Cells, theirs: Cells) -> None:
        self.slots = slots_of(outlines)
        current = [slot for slot in self.slots if not slot.dropped]
        self.ours = dict(zip(current, ours, strict=True))
        self.theirs: dict[Slot, NotebookNode] = {}  # In their own order.
        # The cells that they added, by the number of the slot that each follows.
        self.added: dict[int, Cells] = defaultdict(list)

        recognised = match(self.slots, theirs)
        anchor = TOP
        for place, cell in enumerate(theirs):
            if slot := recognised.get(place):
                self.theirs[slot] = cell
                anchor = self.slots.index(slot)
            else:
                self.added[anchor].append(cell)

    def merged(
        self,
        rule: Callable[[Slot], Cells],
        keep_added: Callable[[NotebookNode], NotebookNode],
        order: Sequence[Slot] | None = None,
    ) -> Cells:
        """The cells that `rule` gives for each slot, each followed by the added ones.

        The slots are in the current release's order, unless another is given.
        """
        cells = list(map(keep_added, self.added[TOP]))
        for slot in self.slots if order is None else order:
            cells += rule(slot)
            cells += map(keep_added, self.added[self.slots.index(slot)])
        return cells
