"""Which cell of a student's notebook is which cell of the assignment, whichever release they had."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import pairwise
from typing import NamedTuple

from nbformat import NotebookNode

from rbmcourse.notebook.cells import STUDENTS_OWN, Role, grade_id, names, text_digest
from rbmcourse.notebook.history import Fingerprint, Outline


class Effort(IntEnum):
    """What a notebook is to an assignment."""

    FOREIGN = auto()
    UNTOUCHED = auto()
    WORKED_ON = auto()


@dataclass(eq=False)
class Slot:
    """One cell of the assignment, in each release that has it."""

    versions: dict[int, Fingerprint]  # By the place of the release in the outlines, where 0 is the current.

    @property
    def latest(self) -> Fingerprint:
        return self.versions[min(self.versions)]

    @property
    def texts(self) -> set[str]:
        return {version.text for version in self.versions.values()}

    @property
    def dropped(self) -> bool:
        return 0 not in self.versions


def slots_of(outlines: Sequence[Outline]) -> list[Slot]:
    """The cells of the current release, with each dropped cell after the one that it used to follow."""
    slots: list[Slot] = []
    for release, outline in enumerate(outlines):
        place = 0
        for cell in outline:
            free = [slot for slot in slots if release not in slot.versions]
            slot = max(free, key=lambda slot: _similarity(slot.latest, cell), default=None)
            if slot is None or not any(_similarity(slot.latest, cell)):
                slots.insert(place, slot := Slot({}))
            slot.versions[release] = cell
            place = slots.index(slot) + 1
    return slots


def _similarity(a: Fingerprint, b: Fingerprint) -> tuple[bool, bool, bool]:
    same_text = a.text == b.text and a.role not in STUDENTS_OWN
    return a.grade_id == b.grade_id != "", a.id == b.id != "" and a.role == b.role, same_text


def match(slots: Sequence[Slot], cells: Sequence[NotebookNode]) -> dict[int, Slot]:
    """The slot that each recognised cell fills, by its place among `cells`. The surest signs go first."""

    def ids(cell: NotebookNode) -> set[str]:
        return {str(cell.get("id")), str(cell.metadata.get("id"))}  # Colab keeps ids in the metadata.

    signs: list[tuple[Callable[[Fingerprint], set], Callable[[NotebookNode], set]]] = [
        (lambda v: {(v.grade_id, v.id)}, lambda cell: {(grade_id(cell), id) for id in ids(cell)}),
        (lambda v: {v.grade_id} - {""}, lambda cell: {grade_id(cell)}),
        (lambda v: {v.id}, ids),
        (lambda v: set() if v.role == Role.WRITTEN else {v.text}, lambda cell: {text_digest(cell.source)}),
        (lambda v: set(v.names), lambda cell: set(names(cell))),
    ]
    places: dict[int, Slot] = {}
    for of_version, of_cell in signs:
        unplaced = {index: of_cell(cell) for index, cell in enumerate(cells) if index not in places}
        taken = set(places.values())
        for slot in sorted((slot for slot in slots if slot not in taken), key=lambda slot: slot.dropped):
            wanted = set().union(*map(of_version, slot.versions.values()))
            if (index := next((i for i, found in unplaced.items() if found & wanted), None)) is not None:
                places[index] = slot
                del unplaced[index]
    return dict(sorted(places.items()))


def release_had(slots: Sequence[Slot], found: Mapping[Slot, NotebookNode], likeliest: int = 0) -> int:
    """The release that differs least from the cells `found`. Of several, the `likeliest`, or the latest."""
    counts = _differences(slots, found)
    return min(counts, key=lambda release: (counts[release], release != likeliest))


def _differences(slots: Sequence[Slot], found: Mapping[Slot, NotebookNode]) -> dict[int, int]:
    """For each release, how many cells are not as it had them."""
    texts = {slot: text_digest(cell.source) for slot, cell in found.items()}
    counts = {}
    for release in sorted({release for slot in slots for release in slot.versions}):
        given = {slot: slot.versions[release].text for slot in slots if release in slot.versions}
        counts[release] = sum(texts.get(slot) != given.get(slot) for slot in slots)
    return counts


def earlier_wordings(slots: Sequence[Slot], cells: Sequence[NotebookNode]) -> dict[str, str]:
    """By grade id, the written questions that these cells ask as an earlier release did, with that text."""
    texts = {slot: cells[index].source for index, slot in match(slots, cells).items()}
    return {
        answer.latest.grade_id: texts[asked]
        for asked, answer in pairwise(slot for slot in slots if not slot.dropped)
        if answer.latest.role == Role.WRITTEN
        and asked.latest.role not in STUDENTS_OWN
        and asked in texts
        and text_digest(texts[asked]) in asked.texts - {asked.latest.text}
    }


class Resemblance(NamedTuple):
    """Of a notebook to an assignment. The greater of two is the closer."""

    answers: int  # How many of its answer cells are there.
    mostly_there: bool  # Its other cells. An assignment made of tasks has nothing else.
    sameness: int  # Less by one for each cell that differs.


def resemblance(slots: Sequence[Slot], notebook: NotebookNode) -> Resemblance:
    found = {slot: notebook.cells[place] for place, slot in match(slots, notebook.cells).items()}
    answers = sum(slot.latest.role in STUDENTS_OWN for slot in found)
    given = [slot for slot in slots if slot.latest.role not in STUDENTS_OWN and not slot.dropped]
    mostly_there = 2 * sum(slot in found for slot in given) > len(given)
    return Resemblance(answers, mostly_there, -min(_differences(slots, found).values(), default=0))


def appraiser(name: str, course: Mapping[str, Sequence[Outline]]) -> Callable[[NotebookNode], Effort]:
    """A test of notebooks for the assignment `name`. The others of the `course` may share cell names."""
    slots = {assignment: slots_of(outlines) for assignment, outlines in course.items()}
    given = {text_digest("")}.union(*(slot.texts for slot in slots[name]))
    half = sum(cell.role in STUDENTS_OWN for cell in course[name][0]) / 2

    def appraise(notebook: NotebookNode) -> Effort:
        found = resemblance(slots[name], notebook)
        if not (found.answers or found.mostly_there):
            return Effort.FOREIGN
        others = (resemblance(other, notebook) for other in slots.values())
        if found.answers <= half and any(other.answers > found.answers for other in others):
            return Effort.FOREIGN
        untouched = all(text_digest(cell.source) in given for cell in notebook.cells)
        return Effort.UNTOUCHED if untouched else Effort.WORKED_ON

    return appraise
