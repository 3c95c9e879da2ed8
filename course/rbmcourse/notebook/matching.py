"""Matching a student's cells with the assignment's, whichever release they had."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import pairwise
from typing import NamedTuple

from nbformat import NotebookNode

from rbmcourse.notebook.cells import STUDENTS_OWN, Role, grade_id, names, text_digest
from rbmcourse.notebook.history import Fingerprint, Outline


class Effort(IntEnum):
    """Whether a notebook is this assignment, and whether it has been worked on."""

    FOREIGN = auto()
    UNTOUCHED = auto()
    WORKED_ON = auto()


@dataclass(eq=False)
class Slot:
    """One cell of the assignment, in each release that has it."""

    versions: dict[int, Fingerprint]  # By release. The current one is 0.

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
    """A slot for each cell of any release.

    They are in the order of the current release. A dropped cell comes after the one
    that it used to follow.
    """
    slots: list[Slot] = []
    for release, outline in enumerate(outlines):
        place = 0
        for cell in outline:
            free = [slot for slot in slots if release not in slot.versions]
            slot = max(
                free, key=lambda slot: _similarity(slot.latest, cell), default=None
            )
            if slot is None or not any(_similarity(slot.latest, cell)):
                slot = Slot({})
                slots.insert(place, slot)
            slot.versions[release] = cell
            place = slots.index(slot) + 1
    return slots


def _similarity(a: Fingerprint, b: Fingerprint) -> tuple[bool, bool, bool]:
    same_grade_id = bool(a.grade_id) and a.grade_id == b.grade_id
    same_id = bool(a.id) and a.id == b.id and a.role == b.role
    same_text = a.text == b.text and a.role not in STUDENTS_OWN
    return same_grade_id, same_id, same_text


def match(slots: Sequence[Slot], cells: Sequence[NotebookNode]) -> dict[int, Slot]:
    """The slot of each cell that is recognised, by its place among `cells`."""
    cell_keys = [_keys_of_cell(cell) for cell in cells]
    current_first = sorted(slots, key=lambda slot: slot.dropped)
    places: dict[int, Slot] = {}
    for kind in _Keys._fields:
        taken = set(places.values())
        for slot in current_first:
            if slot in taken:
                continue
            wanted = set()
            for version in slot.versions.values():
                wanted |= getattr(_keys_of_version(version), kind)
            for place, keys in enumerate(cell_keys):
                if place not in places and getattr(keys, kind) & wanted:
                    places[place] = slot
                    break
    return dict(sorted(places.items()))


class _Keys(NamedTuple):
    """What a cell can be recognised by, from the most reliable to the least."""

    both_ids: set[tuple[str, str]]
    grade_id: set[str]
    id: set[str]
    text: set[str]
    names: set[str]


def _keys_of_cell(cell: NotebookNode) -> _Keys:
    # Colab keeps ids in the metadata.
    ids = {str(cell.get("id")), str(cell.metadata.get("id"))}
    return _Keys(
        both_ids={(grade_id(cell), id) for id in ids},
        grade_id={grade_id(cell)},
        id=ids,
        text={text_digest(cell.source)},
        names=set(names(cell)),
    )


def _keys_of_version(version: Fingerprint) -> _Keys:
    return _Keys(
        both_ids={(version.grade_id, version.id)},
        grade_id={version.grade_id} - {""},
        id={version.id},
        # All blank written answers have the same text.
        text=set() if version.role == Role.WRITTEN else {version.text},
        names=set(version.names),
    )


def release_had(
    slots: Sequence[Slot], found: Mapping[Slot, NotebookNode], likeliest: int = 0
) -> int:
    """The release that differs least from the student's cells.

    In a tie, the `likeliest` wins, and then the latest.
    """
    counts = _differences(slots, found)
    return min(counts, key=lambda release: (counts[release], release != likeliest))


def _differences(
    slots: Sequence[Slot], found: Mapping[Slot, NotebookNode]
) -> dict[int, int]:
    """For each release, how many cells are not as it had them."""
    texts = {slot: text_digest(cell.source) for slot, cell in found.items()}
    counts = {}
    for release in sorted({release for slot in slots for release in slot.versions}):
        given = {
            slot: slot.versions[release].text
            for slot in slots
            if release in slot.versions
        }
        counts[release] = sum(texts.get(slot) != given.get(slot) for slot in slots)
    return counts


def earlier_wordings(
    slots: Sequence[Slot], cells: Sequence[NotebookNode]
) -> dict[str, str]:
    """By grade id, the text of each written question that has since been reworded."""
    texts = {slot: cells[place].source for place, slot in match(slots, cells).items()}
    current = [slot for slot in slots if not slot.dropped]
    found = {}
    for asked, answer in pairwise(current):
        if answer.latest.role != Role.WRITTEN or asked.latest.role in STUDENTS_OWN:
            continue
        earlier_texts = asked.texts - {asked.latest.text}
        if asked in texts and text_digest(texts[asked]) in earlier_texts:
            found[answer.latest.grade_id] = texts[asked]
    return found


class Resemblance(NamedTuple):
    """How much a notebook is like an assignment. The greater of two is closer."""

    answers: int  # How many of its answer cells are there.
    mostly_there: bool  # Its other cells. An assignment made of tasks has nothing else.
    sameness: int  # Less by one for each cell that differs.


def resemblance(slots: Sequence[Slot], notebook: NotebookNode) -> Resemblance:
    found = {
        slot: notebook.cells[place]
        for place, slot in match(slots, notebook.cells).items()
    }
    answers = sum(slot.latest.role in STUDENTS_OWN for slot in found)
    given = [
        slot
        for slot in slots
        if slot.latest.role not in STUDENTS_OWN and not slot.dropped
    ]
    mostly_there = 2 * sum(slot in found for slot in given) > len(given)
    return Resemblance(
        answers, mostly_there, -min(_differences(slots, found).values(), default=0)
    )


def effort_measure(
    name: str, course: Mapping[str, Sequence[Outline]]
) -> Callable[[NotebookNode], Effort]:
    """A function that gives the `Effort` of a notebook, for the assignment `name`.

    It needs the whole `course`, because other assignments may use the same cell names.
    """
    slots = {assignment: slots_of(outlines) for assignment, outlines in course.items()}
    given = {text_digest("")}.union(*(slot.texts for slot in slots[name]))
    half = sum(cell.role in STUDENTS_OWN for cell in course[name][0]) / 2

    def appraise(notebook: NotebookNode) -> Effort:
        found = resemblance(slots[name], notebook)
        if not (found.answers or found.mostly_there):
            return Effort.FOREIGN
        closer = [
            other
            for other in (resemblance(each, notebook) for each in slots.values())
            if other > found
        ]
        # Assignments that began as one template have the same answer cells, and then
        # only their other cells tell them apart.
        if any(
            found.answers <= half or other.answers == found.answers for other in closer
        ):
            return Effort.FOREIGN
        untouched = all(text_digest(cell.source) in given for cell in notebook.cells)
        return Effort.UNTOUCHED if untouched else Effort.WORKED_ON

    return appraise
