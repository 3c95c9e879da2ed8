"""Checking that a student's own case was made from their own e-mail address."""

from collections.abc import Mapping, Sequence

from rbmcourse.grading.scoring.grades import StudentGrade
from rbmcourse.notes import Kind, note


def flag_addresses(
    people: Sequence[StudentGrade], addresses: Mapping[str, str]
) -> list[StudentGrade]:
    """Flag shared and foreign addresses. A group may use any member's.

    `addresses` has the one that was typed in each submission.
    """
    flagged = []
    for person in people:
        address = addresses.get(person.source)
        if not (address and person.question_grades):
            flagged.append(person)
            continue
        sharing = []
        logins = []
        for other in people:
            if _work_together(person, other):
                if other.entry and other.entry.login:
                    logins.append(other.entry.login)
            elif addresses.get(other.source) == address:
                sharing.append(other.student.id)
        notes = []
        if sharing:
            notes.append(note(Kind.SAME_CASE, *sharing, review=True))
        if logins and not any(_could_be(address, login) for login in logins):
            notes.append(
                note(Kind.OTHER_ADDRESS, address, ", ".join(logins), review=True)
            )
        flagged.append(person.with_notes(*notes))
    return flagged


def _work_together(person: StudentGrade, other: StudentGrade) -> bool:
    return person.source == other.source or (
        bool(person.group) and person.group == other.group
    )


def _could_be(address: str, login: str) -> bool:
    """Only another address contradicts an address. A user name does not."""
    return address == login or "@" not in login
