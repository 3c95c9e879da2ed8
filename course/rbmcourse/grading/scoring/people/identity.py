"""Which row of the roster a submission belongs to.

A number or an address that differs rules a row out, whatever else agrees.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from rbmcourse.grading import platforms
from rbmcourse.grading.inputs.roster import Roster, RosterEntry
from rbmcourse.grading.platforms.base import HandIn, Student
from rbmcourse.grading.sheets import name_key, squash

Keys = Iterable[str]


class _Way(NamedTuple):
    """A kind of key that a submission and a row may share."""

    of_student: Callable[[Student], Keys]
    of_entry: Callable[[RosterEntry], Keys]
    allowed: Callable[[Student, RosterEntry, Roster], bool]


def match(students: Collection[Student], roster: Roster) -> dict[str, RosterEntry]:
    """By student id, the one row that they fit. One row can have several submissions.

    Each is matched on its own, by the most reliable kind of key that fits one row.
    """
    matched: dict[str, RosterEntry] = {}
    for way in _WAYS:
        unmatched = [student for student in students if student.id not in matched]
        by_key = defaultdict(set)
        for entry in roster.entries if unmatched else ():
            for key in filter(None, way.of_entry(entry)):
                by_key[key].add(entry)
        found = {}
        for student in unmatched:
            entries = {each for key in way.of_student(student) for each in by_key[key]}
            entries = {each for each in entries if way.allowed(student, each, roster)}
            if len(entries) == 1:
                found[student] = entries.pop()
        matched |= _without_namesakes(found, students, matched)
    return matched


def _without_namesakes(
    found: dict[Student, RosterEntry],
    students: Collection[Student],
    matched: dict[str, RosterEntry],
) -> dict[str, RosterEntry]:
    """Two numbers of one platform are two people, so they cannot share a row."""
    claims = [(each, matched[each.id]) for each in students if each.id in matched]
    numbers = defaultdict(set)
    for student, entry in [*claims, *found.items()]:
        if student.number and not student.sender:
            numbers[entry, student.platform].add(student.number)
    return {
        student.id: entry
        for student, entry in found.items()
        if len(numbers[entry, student.platform]) < 2
    }


def exported_for(student: Student, roster: Roster | None) -> list[HandIn]:
    """What its platform's export says of a submission, or of each group member's."""
    if not (roster and student.platform and student.platform == roster.platform.name):
        return []
    found = []
    for entry in roster.entries:
        is_own = entry.number == student.number and _same_number(student, entry, roster)
        is_groups = entry.group and name_key(entry.group) == name_key(student.name)
        if entry.hand_in and (is_own or is_groups):
            found.append(entry.hand_in)
    return found


@lru_cache(10_000)
def spellings(entry: RosterEntry) -> set[str]:
    """The name in every rotation, since the family name may come first or last."""
    words = re.split(r"[\s,]+", entry.name or entry.label)
    return {name_key("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}


def _name(student: Student) -> str:
    return student.sender or student.name or student.id


def _same_number(student: Student, entry: RosterEntry, roster: Roster) -> bool:
    """Whether an equal number means the same person.

    Where a group's id can equal a person's number, the name must agree too.
    """
    if student.platform != roster.platform.name:
        return False
    if (
        not platforms.named(student.platform).numbers_groups_like_people
        or not student.name
    ):
        return True
    return bool(entry.name) and name_key(student.name).endswith(tuple(spellings(entry)))


def _number_in_a_class_list(
    student: Student, entry: RosterEntry, roster: Roster
) -> bool:
    """Whether an id in the teacher's own list can be the platform's number."""
    if (
        roster.platform.name
        or not platforms.named(student.platform).numbers_are_in_class_lists
    ):
        return False
    namesakes = [
        other for other in roster.entries if name_key(student.name) in spellings(other)
    ]
    return not namesakes or entry in namesakes


def _may_be(student: Student, entry: RosterEntry, roster: Roster) -> bool:
    """Whether no number, id or address says that they are two people."""
    numbered = (
        student.platform == roster.platform.name and student.number and entry.number
    )
    if numbered and student.number != entry.number:
        return False
    if student.login.isdigit():  # A spreadsheet drops the zeros in front.
        numbers = {int(id) for id in entry.ids if id.isdecimal()}
        return not numbers or int(student.login) in numbers
    return not (
        "@" in student.login and "@" in entry.login and student.login != entry.login
    )


def _may_be_by_name(student: Student, entry: RosterEntry, roster: Roster) -> bool:
    return roster.platform.matches_by_name and _may_be(student, entry, roster)


def _lost_its_accents(student: Student, entry: RosterEntry, roster: Roster) -> bool:
    """Whether the two names may differ only by accents that nobody typed.

    Different accents make a different name, and a platform keeps its own.
    """
    one_platform = bool(student.platform) and student.platform == roster.platform.name
    bare = _name(student).isascii() or (entry.name or entry.label).isascii()
    return bare and not one_platform and _may_be_by_name(student, entry, roster)


_WAYS = [
    _Way(
        lambda student: [student.id.casefold()],
        lambda entry: [entry.same_as.casefold()],
        lambda *_: True,
    ),
    _Way(lambda student: [student.number], lambda entry: [entry.number], _same_number),
    _Way(
        lambda student: [student.id.casefold(), student.login],
        lambda entry: entry.ids,
        _may_be,
    ),
    _Way(
        lambda student: [student.number],
        lambda entry: entry.ids,
        _number_in_a_class_list,
    ),
    _Way(lambda student: [name_key(_name(student))], spellings, _may_be_by_name),
    _Way(
        lambda student: [squash(_name(student))],
        lambda entry: map(squash, spellings(entry)),
        _lost_its_accents,
    ),
]
