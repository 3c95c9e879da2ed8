"""Which cell of a student's notebook is which cell of the assignment, whichever release they had."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from nbformat import NotebookNode

from rbmcourse.grading.cells import STUDENTS_OWN, Fingerprint, Outline, Role, grade_id, names, text_digest
from rbmcourse.grading.values import Effort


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
            slot = max(free, key=lambda slot: _likeness(slot.latest, cell), default=None)
            if slot is None or not any(_likeness(slot.latest, cell)):
                slots.insert(place, slot := Slot({}))
            slot.versions[release] = cell
            place = slots.index(slot) + 1
    return slots


def _likeness(a: Fingerprint, b: Fingerprint) -> tuple[bool, bool, bool]:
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


def release_had(slots: Sequence[Slot], found: Mapping[Slot, NotebookNode]) -> int:
    """The release that differs least from the cells `found`."""
    texts = {slot: text_digest(cell.source) for slot, cell in found.items()}

    def differences(release: int) -> int:
        return sum(
            texts.get(slot) != slot.versions[release].text if release in slot.versions else slot in found
            for slot in slots
        )

    return min(sorted({release for slot in slots for release in slot.versions}), key=differences)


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


def resemblance(slots: Sequence[Slot], notebook: NotebookNode) -> int:
    """How many of an assignment's answer cells are in a notebook."""
    return sum(slot.latest.role in STUDENTS_OWN for slot in match(slots, notebook.cells).values())


def appraiser(name: str, course: Mapping[str, Sequence[Outline]]) -> Callable[[NotebookNode], Effort]:
    """A test of notebooks for the assignment `name`. The others of the `course` may share cell names."""
    slots = {assignment: slots_of(outlines) for assignment, outlines in course.items()}
    given = {text_digest("")}.union(*(slot.texts for slot in slots[name]))
    most = sum(cell.role in STUDENTS_OWN for cell in course[name][0]) / 2

    def appraise(notebook: NotebookNode) -> Effort:
        count = resemblance(slots[name], notebook)
        if not count or (count <= most and any(resemblance(s, notebook) > count for s in slots.values())):
            return Effort.FOREIGN
        untouched = all(text_digest(cell.source) in given for cell in notebook.cells)
        return Effort.UNTOUCHED if untouched else Effort.WORKED_ON

    return appraise
