"""What an update did to a notebook, in words, under each of its headings."""

from collections.abc import Iterator
from enum import StrEnum

from nbformat import NotebookNode

from rbmcourse.notebook.cells import Role, headings_in, role


class Change(StrEnum):
    ADDED = "something was added"
    REMOVED = "something was removed"
    CORRECTED = "corrected"
    WITHDRAWN = "no longer asked, and your work is kept"
    RETURNED = "asked again, with your earlier answer"
    NEW_STUB = "its starting code has changed, and is shown above your answer"
    BOTH = "corrected, below your own version"
    MOVED = "cells are in a new order"
    KEPT = "your edit is kept, though the kit has changed that cell too"


class Changes:
    """What has changed in a notebook, under each of its headings."""

    def __init__(self) -> None:
        self.by_heading: dict[str, list[Change]] = {}
        self._heading = "The top"
        self._place = self._heading

    def reach(self, cell: NotebookNode | None) -> None:
        """Move on to the next cell."""
        own_headings = _headings(cell)
        if own_headings:
            self._heading = own_headings[-1]
        self._place = " / ".join(own_headings) or self._heading

    def add(self, change: Change | None) -> None:
        if change and change not in self.by_heading.setdefault(self._place, []):
            self.by_heading[self._place].append(change)

    def lines(self) -> Iterator[str]:
        for heading, changes in self.by_heading.items():
            yield f"  {heading} ({'; '.join(changes)})"

    def __bool__(self) -> bool:
        return bool(self.by_heading)

    def __contains__(self, change: Change) -> bool:
        return any(change in changes for changes in self.by_heading.values())


def _headings(cell: NotebookNode | None) -> list[str]:
    """Without their points."""
    if cell is None or cell.cell_type != "markdown" or role(cell) == Role.WRITTEN:
        return []
    return headings_in(cell)
