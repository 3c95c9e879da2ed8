"""Which of a student's cells a marker has to read for each question.

A blank answer gets 0 without being shown to anyone, so an answer counts as blank only
if no cell could hold it.
"""

from collections.abc import Sequence
from itertools import takewhile

from nbformat import NotebookNode

from rbmcourse.notebook.cells import Role, grade_id, is_task, role
from rbmcourse.notebook.questions import ALSO_ANSWERED_IN, question


class Attribution:
    """Works on a rebuilt notebook.

    `added` are the ids of the student's extra cells, and `edited` those of the
    assignment's cells that they changed.
    """

    def __init__(
        self, cells: Sequence[NotebookNode], added: set[str], edited: set[str]
    ) -> None:
        self.cells = cells
        self.added = added
        self.edited = edited
        self.asking = [place for place, cell in enumerate(cells) if question(cell)]

    def tag(self, deleted: set[str]) -> frozenset[str]:
        """List the cells in each question's metadata. Returns the blank questions."""
        by_hand = [
            place for place in self.asking if role(self.cells[place]) != Role.TEST
        ]
        found = {place: self._plainly_its(place) for place in by_hand}
        claimed = {other for places in found.values() for other in places}
        unclaimed = [place for place in self._among(self.added) if place not in claimed]

        blank = set()
        for place in by_hand:
            cell = self.cells[place]
            if not found[place] and (is_task(cell) or cell.id not in self.edited):
                if grade_id(cell) in deleted:
                    found[place] = unclaimed
                else:
                    found[place] = self._perhaps_its(place, unclaimed)
                if not found[place] and not is_task(cell):
                    blank.add(grade_id(cell))
            if found[place]:
                cell.metadata[ALSO_ANSWERED_IN] = [
                    self.cells[other].id for other in found[place]
                ]
        return frozenset(blank)

    def _plainly_its(self, place: int) -> list[int]:
        cell = self.cells[place]
        if is_task(cell):
            _, end = self._between_questions(place)
            return [
                other
                for other in self._among(self.added | self.edited)
                if place < other < end
            ]
        # Text beside it has been moved into it.
        if role(cell) == Role.WRITTEN and cell.id in self.edited:
            return []
        return self._beside(place)

    def _perhaps_its(self, place: int, unclaimed: list[int]) -> list[int]:
        cell = self.cells[place]
        # It may ask for anything, such as comments in the code above.
        if is_task(cell):
            return self._among(self.added | self.edited)
        start, end = self._between_questions(place)
        nearby = [
            other
            for other in unclaimed
            if start < other < end or other > self.asking[-1]
        ]
        if role(cell) == Role.WRITTEN:
            return [other for other in nearby if self.cells[other].cell_type != "code"]
        return nearby

    def _among(self, ids: set[str]) -> list[int]:
        return [place for place, cell in enumerate(self.cells) if cell.id in ids]

    def _between_questions(self, place: int) -> tuple[int, int]:
        start = max((other for other in self.asking if other < place), default=-1)
        end = min(
            (other for other in self.asking if other > place), default=len(self.cells)
        )
        return start, end

    def _beside(self, place: int) -> list[int]:
        added = set(self._among(self.added))
        above = takewhile(added.__contains__, range(place - 1, -1, -1))
        below = takewhile(added.__contains__, range(place + 1, len(self.cells)))
        return sorted([*above, *below])
