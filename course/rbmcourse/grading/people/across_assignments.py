"""Following a person through the course, when a platform renumbers its students.

This is worked out from the rosters on every run, and never stored. So a correct roster
mends the effects of a wrong one.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rbmcourse.grading import platforms
from rbmcourse.grading.intake.roster import Roster, RosterEntry
from rbmcourse.grading.people.identity import match
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.sheets import spelt


@dataclass
class Person:
    id: str  # The one that they had in the first of their assignments.
    ids: set[str] = field(default_factory=set)  # Those of all their assignments.
    names: set[str] = field(default_factory=set)
    logins: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Link:
    """Who someone in one assignment is in the course."""

    id: str
    doubts: tuple[str, ...] = ()  # The ids of people whom they may be instead.


@dataclass(frozen=True)
class Cohort:
    """The students who handed in one assignment, and its roster."""

    students: Sequence[Student]
    roster: Roster | None


# By a submission's id, or by the row of someone who has none.
Links = dict[str | RosterEntry, Link]


def link(cohorts: dict[str, Cohort]) -> dict[str, Links]:
    """The links of each assignment, in the order in which they were first graded."""
    people: list[Person] = []
    return {name: _link_cohort(cohort, people) for name, cohort in cohorts.items()}


def _link_cohort(cohort: Cohort, people: list[Person]) -> Links:
    present = _present(cohort)
    namesakes = Counter(spelt(student.name) for student, _ in present.values())
    found = {
        key: _candidates(student, same_as, people)
        for key, (student, same_as) in present.items()
    }
    sure = {}
    for key, (candidates, by_name) in found.items():
        student, _ = present[key]
        if len(candidates) == 1 and not (
            by_name and namesakes[spelt(student.name)] > 1
        ):
            sure[key] = candidates[0]

    links: Links = {}
    claims = Counter(person.id for person in sure.values())
    own_ids = {student.id for student, _ in present.values()}
    for key, (student, _) in present.items():
        person = sure.get(key)
        if (
            person
            and person.id != student.id
            and (claims[person.id] > 1 or person.id in own_ids)
        ):
            person = None
        if person:
            links[key] = Link(person.id)
        else:
            links[key] = Link(
                student.id, tuple(sorted(other.id for other in found[key][0]))
            )
            person = Person(student.id)
            people.append(person)
        person.ids.add(student.id)
        person.names |= {spelt(student.name)} - {""}
        person.logins |= {student.login} - {""}
    return links


def _present(cohort: Cohort) -> dict[str | RosterEntry, tuple[Student, str]]:
    """Everyone who is numbered for this assignment only, with their `same as`."""
    roster = cohort.roster
    entries = match(cohort.students, roster) if roster else {}
    present: dict[str | RosterEntry, tuple[Student, str]] = {}
    for student in cohort.students:
        if not platforms.named(student.platform).renumbers:
            continue
        if entry := entries.get(student.id):
            named = replace(student, name=entry.name or student.name, login=entry.login)
            present[student.id] = named, entry.same_as
        else:
            present[student.id] = student, ""
    if roster and roster.platform.renumbers:
        matched = set(entries.values())
        for entry in roster.entries:
            if entry not in matched:
                id = roster.platform.id_for(entry.name, entry.number)
                absent = Student(id, entry.name, login=entry.login)
                present[entry] = absent, entry.same_as
    return present


def _candidates(
    student: Student, same_as: str, people: list[Person]
) -> tuple[list[Person], bool]:
    """The people whom this student may be, and whether only the name says so."""
    if same_as:
        named = [person for person in people if same_as in person.ids]
        if named or same_as == student.id:
            return named, False
    if same_login := [person for person in people if student.login in person.logins]:
        return same_login, False
    possible = [person for person in people if not (student.login and person.logins)]
    if same_id := [person for person in possible if student.id in person.ids]:
        return same_id, False
    return [person for person in possible if spelt(student.name) in person.names], True
