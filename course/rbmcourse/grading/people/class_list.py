"""From where each submission stands to where each person does: absent, alone, or in a group."""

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
    student_grades: Sequence[StudentGrade],
    roster: Roster | None,
    links: Links,
    known: Collection[Student] = (),
    group_work: bool = False,
) -> list[StudentGrade]:
    """Those who handed work in come first. `known` are the course's students, for the ids of the absent."""
    if roster:
        called = _by_the_roster(student_grades, roster, links, known, group_work)
    else:
        called = [
            _linked(student_grade, links.get(student_grade.student.id)) for student_grade in student_grades
        ]
    return sorted(
        called, key=lambda student_grade: (student_grade.status == Status.MISSING, student_grade.student.id)
    )


def _by_the_roster(
    student_grades: Sequence[StudentGrade],
    roster: Roster,
    links: Links,
    known: Collection[Student],
    group_work: bool,
) -> list[StudentGrade]:
    offers = defaultdict(list)  # The submissions that count for each group.
    individual = []
    for student_grade in student_grades:
        if group := groups.named_after(student_grade.student, roster, group_work):
            offers[group].append(student_grade)
        else:
            individual.append(student_grade)
    matched = match([student_grade.student for student_grade in individual], roster)
    own = {matched[s.student.id]: s for s in individual if s.student.id in matched}
    strangers = [student_grade for student_grade in individual if student_grade.student.id not in matched]
    for entry, student_grade in own.items():
        group = groups.handed_in_for(student_grade.student, entry, group_work)
        if group or entry.group.casefold() in offers:
            offers[entry.group.casefold()].append(student_grade)

    others = [entry for entry in roster.entries if entry not in own]
    ids = _ids_of(
        others, roster, links, known, {student_grade.student.id for student_grade in student_grades}
    )
    called = []
    for entry in roster.entries:
        found = groups.share(entry, own.get(entry), offers.get(entry.group.casefold(), []))
        found = found or _absent(entry, len(strangers))
        owner = found.student if found.status != Status.MISSING else None
        student = own[entry].student if entry in own else Student(ids[entry])
        found = replace(found, student=_named(student, entry, roster), owner=owner, entry=entry)
        if entry.draft and owner:
            found = replace(found, notes=(*found.notes, note(Kind.DRAFT, review=True)))
        called.append(_linked(found, links.get(student.id)) if entry in own else found)
    for student_grade in strangers:  # Work that matches nobody stays, and is flagged.
        flagged = replace(student_grade, notes=(*student_grade.notes, note(Kind.NOT_ON_ROSTER, review=True)))
        called.append(_linked(flagged, links.get(student_grade.student.id)))
    return called


def _linked(student_grade: StudentGrade, link: Link | None) -> StudentGrade:
    """Under the id that the person has in the course. Their work stays filed under its own."""
    if not link:
        return student_grade
    notes = student_grade.notes
    if link.doubts:
        notes = (*notes, note(Kind.UNCLEAR, *link.doubts, review=True))
    person = replace(student_grade.student, id=link.id)
    return replace(
        student_grade, student=person, owner=student_grade.owner or student_grade.student, notes=notes
    )


def _absent(entry: RosterEntry, strangers: int) -> StudentGrade:
    notes = [note(Kind.ABSENT, entry.name or entry.label)]
    if strangers:
        notes.append(note(Kind.STRANGERS, strangers, review=True))
    return StudentGrade(Student(entry.label), Status.MISSING, tuple(notes))


def _named(student: Student, entry: RosterEntry, roster: Roster) -> Student:
    student = replace(student, name=entry.name or student.name, login=entry.login or student.login)
    return replace(student, platform=roster.platform.name, number=entry.number) if entry.number else student


def _ids_of(
    entries: Sequence[RosterEntry], roster: Roster, links: Links, known: Collection[Student], filed: set[str]
) -> dict[RosterEntry, str]:
    """For those who handed nothing in themselves, the id that they have in the course, or would get."""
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
