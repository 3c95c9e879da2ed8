"""Who is who: a submission on the roster, and a person from one assignment to the next. It never guesses."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from rbmcourse.grading.sheets import squash
from rbmcourse.grading.values import Entry, Roster, Student


def match(students: Iterable[Student], roster: Roster) -> dict[str, Entry]:
    """Each student's entry, by the surest sign first. A pair counts only if neither could be anyone else."""
    signs: list[tuple[Callable[[Student], Iterable[str]], Callable[[Entry], Iterable[str]]]] = [
        (lambda s: [s.id], lambda e: [e.same_as]),
        (lambda s: [s.number] * (s.platform == roster.platform), lambda e: [e.number]),
        (lambda s: [s.id.casefold(), s.login, s.number * (s.platform == "canvas")], lambda e: e.ids),
        (lambda s: [squash(s.sender or s.name or s.id)], spellings),
    ]
    matched: dict[str, Entry] = {}
    for step, (of_student, of_entry) in enumerate(signs):
        taken, free = set(matched.values()), defaultdict(set)
        for entry in (entry for entry in roster.entries if entry not in taken):
            for key in filter(None, of_entry(entry)):
                free[key].add(entry)
        pairs = {
            (student.id, entry)
            for student in students
            if student.id not in matched
            for key in of_student(student)
            for entry in free[key]
            if step != 1 or _bears_the_name(student, entry)
        }
        counts = Counter(side for pair in pairs for side in pair)
        matched |= {student: entry for student, entry in pairs if counts[student] == counts[entry] == 1}
    return matched


def _bears_the_name(student: Student, entry: Entry) -> bool:
    """On Moodle a group's id can equal a person's number. An older one puts the group before the name."""
    name = squash(student.name)
    return (
        student.platform != "moodle"
        or not name
        or bool(entry.name and name.endswith(tuple(spellings(entry))))
    )


def spellings(entry: Entry) -> set[str]:
    """The name in any rotation, since platforms disagree on whether the family name comes first."""
    words = re.split(r"[\s,]+", entry.name or entry.label)
    return {squash("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}


def lasting(
    students: Sequence[Student], known: Collection[Student], roster: Roster | None
) -> list[tuple[Student, list[str]]]:
    """Each under the id that the course already has for them, or else their own and those it might be.

    A known student from Moodle has a number only if it is for this assignment.
    """
    entries = match(students, roster) if roster else {}
    ids = {other.id: other for other in known}
    numbered = {(other.platform, other.number): other for other in known if other.number}
    free = [other for other in known if other.platform == "moodle" and not other.number]
    present = {s.number or s.id: s for s in [*numbered.values(), *students] if s.platform == "moodle"}
    twins = Counter(squash(student.name) for student in present.values())
    twins |= Counter(squash(entry.name) for entry in (roster.entries if roster else ()))

    def earlier(student: Student, entry: Entry | None) -> tuple[list[Student], bool]:
        if same := numbered.get((student.platform, student.number)):
            return [same], True
        if student.platform != "moodle" or student.id in ids:
            return [], False
        if entry and (same := ids.get(entry.same_as)) and not same.number:
            return [same], True
        login, name = entry.login if entry else "", squash(student.name)
        if found := [other for other in free if login and other.login == login]:
            return found, len(found) == 1
        found = [
            other for other in free if name and squash(other.name) == name and not (login and other.login)
        ]
        return found, len(found) == twins[name] == 1

    answers = []
    for student in students:
        found, sure = earlier(student, entries.get(student.id))
        same = replace(student, id=found[0].id, login=found[0].login) if sure else student
        answers.append((same, [] if sure else sorted(other.id for other in found)))
    return answers


def settled(
    here: Sequence[Student], doubtful: Collection[str], known: Collection[Student], roster: Roster | None
) -> dict[str, str]:
    """The right id for each student whom the teacher has named in `same as`, or whose doubt is now lifted."""
    if not roster:
        return {}
    entries, present = match(here, roster), {student.id for student in here}
    named = {id for id, entry in entries.items() if entry.same_as}
    moving = [s for s in here if s.platform == "moodle" and s.id in {*doubtful, *named}]
    others = [student for student in known if student.id not in {s.id for s in moving}]
    moves = {}
    for old, (new, doubts) in zip(moving, lasting(moving, others, roster), strict=True):
        if old.id in named and entries[old.id].same_as == old.id:
            moves[old.id] = old.id
        elif not doubts and old.id in entries and (new.id == old.id or new.id not in present):
            moves[old.id] = new.id
            present.add(new.id)
    return moves
