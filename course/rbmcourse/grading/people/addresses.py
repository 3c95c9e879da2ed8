"""Where each student has a case of their own: whether the address that made it is theirs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rbmcourse.grading.notes import Kind, note
from rbmcourse.grading.records.grades import StudentGrade


def flag_addresses(people: Sequence[StudentGrade], addresses: Mapping[str, str]) -> list[StudentGrade]:
    """`addresses` is by submission. A group may use any member's."""
    flagged = []
    for person in people:
        address = addresses.get(person.source, "") if person.question_grades else ""
        team = [other for other in people if _work_together(person, other)]
        sharing = [
            other.student.id
            for other in people
            if address and addresses.get(other.source) == address and not _work_together(person, other)
        ]
        logins = [member.entry.login for member in team if member.entry and member.entry.login]
        notes = [note(Kind.SAME_CASE, *sharing, review=True)] if sharing else []
        if address and logins and not any(_could_be(address, login) for login in logins):
            notes.append(note(Kind.OTHER_ADDRESS, address, ", ".join(logins), review=True))
        flagged.append(replace(person, notes=(*person.notes, *notes)))
    return flagged


def _work_together(person: StudentGrade, other: StudentGrade) -> bool:
    return person.source == other.source or (bool(person.group) and person.group == other.group)


def _could_be(address: str, login: str) -> bool:
    """A user name or a number says nothing against an address."""
    return address == login or "@" not in login
