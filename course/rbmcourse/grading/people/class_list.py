"""A grade for everyone on the roster: absent, working alone, or in a group."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from rbmcourse.grading.intake.roster import Roster, RosterEntry
from rbmcourse.grading.notes import Kind, note
from rbmcourse.grading.people import groups
from rbmcourse.grading.people.across_assignments import Link, Links
from rbmcourse.grading.people.identity import match
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.records.grades import Status, StudentGrade
from rbmcourse.grading.sheets import spelt


def grades_by_person(
    grades: Sequence[StudentGrade],
    roster: Roster | None,
    links: Links,
    known: Collection[Student] = (),
    group_work: bool = False,
) -> list[StudentGrade]:
    """Sorted by id, with the absent last. `known` are all the course's students."""
    if roster:
        people = _by_the_roster(grades, roster, links, known, group_work)
    else:
        people = [_linked(grade, links.get(grade.student.id)) for grade in grades]
    return sorted(
        people, key=lambda grade: (grade.status == Status.MISSING, grade.student.id)
    )


def _by_the_roster(
    grades: Sequence[StudentGrade],
    roster: Roster,
    links: Links,
    known: Collection[Student],
    group_work: bool,
) -> list[StudentGrade]:
    by_group = defaultdict(list)  # The submissions that count for each group.
    individual = []
    for grade in grades:
        if group := groups.named_after(grade.student, roster, group_work):
            by_group[group].append(grade)
        else:
            individual.append(grade)

    matched = match([grade.student for grade in individual], roster)
    own = {}
    strangers = []
    for grade in individual:
        if grade.student.id in matched:
            own[matched[grade.student.id]] = grade
        else:
            strangers.append(grade)
    for entry, grade in own.items():
        group = entry.group.casefold()
        if groups.handed_in_for(grade.student, entry, group_work) or group in by_group:
            by_group[group].append(grade)

    others = [entry for entry in roster.entries if entry not in own]
    filed = {grade.student.id for grade in grades}
    ids = _ids_of(others, roster, links, known, filed)
    people = []
    for entry in roster.entries:
        of_group = by_group.get(entry.group.casefold(), [])
        grade = groups.share(entry, own.get(entry), of_group) or _absent(
            entry, len(strangers)
        )
        owner = grade.student if grade.status != Status.MISSING else None
        student = own[entry].student if entry in own else Student(ids[entry])
        grade = replace(
            grade, student=_named(student, entry, roster), owner=owner, entry=entry
        )
        if entry.draft and owner:
            grade = grade.with_notes(note(Kind.DRAFT, review=True))
        if entry in own:
            grade = _linked(grade, links.get(student.id))
        people.append(grade)
    for grade in strangers:  # Work that matches nobody stays, and is flagged.
        flagged = grade.with_notes(note(Kind.NOT_ON_ROSTER, review=True))
        people.append(_linked(flagged, links.get(grade.student.id)))
    return people


def _linked(grade: StudentGrade, link: Link | None) -> StudentGrade:
    """The grade under the person's id in the course. The work stays where it is."""
    if not link:
        return grade
    if link.doubts:
        grade = grade.with_notes(note(Kind.UNCLEAR, *link.doubts, review=True))
    person = replace(grade.student, id=link.id)
    return replace(grade, student=person, owner=grade.owner or grade.student)


def _absent(entry: RosterEntry, strangers: int) -> StudentGrade:
    notes = [note(Kind.ABSENT, entry.name or entry.label)]
    if strangers:
        notes.append(note(Kind.STRANGERS, strangers, review=True))
    return StudentGrade(Student(entry.label), Status.MISSING, tuple(notes))


def _named(student: Student, entry: RosterEntry, roster: Roster) -> Student:
    student = replace(
        student, name=entry.name or student.name, login=entry.login or student.login
    )
    return (
        replace(student, platform=roster.platform.name, number=entry.number)
        if entry.number
        else student
    )


def _ids_of(
    entries: Sequence[RosterEntry],
    roster: Roster,
    links: Links,
    known: Collection[Student],
    filed: set[str],
) -> dict[RosterEntry, str]:
    """The ids of those who handed nothing in: the ones they have, or would get."""
    taken = {links[id].id if id in links else id for id in filed}
    elsewhere = [student for student in known if student.id not in taken]
    earlier = {entry: id for id, entry in match(elsewhere, roster).items()}
    ids = {}
    for entry in entries:
        id = links[entry].id if entry in links else earlier.get(entry, entry.label)
        names_no_file = id.startswith(".") or {*id} & {*'/\\<>:"|?*'}
        if id in taken or names_no_file:
            id = f"{spelt(id)}~row{entry.row}"
        taken.add(id)
        ids[entry] = id
    return ids
