"""Which row of the roster a submission belongs to.

A number or an address that differs rules a row out, whatever else agrees.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable

from rbmcourse.grading import platforms
from rbmcourse.grading.intake.roster import Roster, RosterEntry
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.sheets import spelt, squash

Keys = Iterable[str]


def match(students: Collection[Student], roster: Roster) -> dict[str, RosterEntry]:
    """By student id, their row. The most reliable kind of key is tried first.

    A student and a row are paired only if neither fits any other.
    """
    matched: dict[str, RosterEntry] = {}

    def pair_by(
        of_student: Callable[[Student], Keys],
        of_entry: Callable[[RosterEntry], Keys],
        allowed: Callable[[Student, RosterEntry, Roster], bool],
    ) -> None:
        taken = set(matched.values())
        free = defaultdict(set)
        for entry in set(roster.entries) - taken:
            for key in filter(None, of_entry(entry)):
                free[key].add(entry)
        pairs = set()
        for student in students:
            if student.id not in matched:
                entries = {entry for key in of_student(student) for entry in free[key]}
                pairs |= {
                    (student.id, entry)
                    for entry in entries
                    if allowed(student, entry, roster)
                }
        counts = Counter(side for pair in pairs for side in pair)
        for id, entry in pairs:
            if counts[id] == 1 and counts[entry] == 1:
                matched[id] = entry

    pair_by(
        lambda student: [student.id], lambda entry: [entry.same_as], lambda *_: True
    )
    pair_by(
        lambda student: [student.number], lambda entry: [entry.number], _same_number
    )
    pair_by(
        lambda student: [student.id.casefold(), student.login],
        lambda entry: entry.ids,
        _may_be,
    )
    pair_by(
        lambda student: [student.number],
        lambda entry: entry.ids,
        _number_in_a_class_list,
    )
    pair_by(lambda student: [spelt(_name(student))], spellings, _may_be_by_name)
    pair_by(
        lambda student: [squash(_name(student))],
        lambda e: map(squash, spellings(e)),
        _lost_its_accents,
    )
    return matched


def spellings(entry: RosterEntry) -> set[str]:
    """The name in every rotation, since the family name may come first or last."""
    words = re.split(r"[\s,]+", entry.name or entry.label)
    return {spelt("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}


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
    return bool(entry.name) and spelt(student.name).endswith(tuple(spellings(entry)))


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
        other for other in roster.entries if spelt(student.name) in spellings(other)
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
