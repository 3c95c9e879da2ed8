"""A grade for everyone in one assignment: absent, working alone, or in a group."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rbmcourse.grading import platforms
from rbmcourse.grading.inputs.roster import Roster, RosterEntry
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.scoring.facts import AssignmentFacts
from rbmcourse.grading.scoring.grades import Status, StudentGrade
from rbmcourse.grading.scoring.people import groups
from rbmcourse.grading.scoring.people.directory import Cohort, Person
from rbmcourse.grading.scoring.submissions import latest
from rbmcourse.notes import Kind, note


def cohort(assignment: AssignmentFacts) -> Cohort:
    students = []
    usernames = set()
    for work in assignment.work.values():
        student = work.record.student
        if not _group_named(student, assignment):
            students.append(student)
        sources = [platforms.of_path(each.path) for each in work.record.attempts]
        if not student.platform and any(platform.name for platform in sources):
            usernames.add(student.id)
    return Cohort(assignment.name, students, assignment.roster, frozenset(usernames))


def _group_named(student: Student, assignment: AssignmentFacts) -> str:
    roster = assignment.roster
    is_group_work = assignment.options.is_group_work
    return groups.named_after(student, roster, is_group_work) if roster else ""


def grades_by_person(
    assignment: AssignmentFacts,
    by_submission: Mapping[str, StudentGrade],
    people: Sequence[Person],
) -> list[StudentGrade]:
    """The rows of grades.csv, before lateness: sorted by id, with the absent last."""
    name = assignment.name
    own = {}
    for person in people:
        if work := person.work.get(name):
            grades = [by_submission[student.id] for student in work]
            own[person] = _counting(assignment, grades, person.rows.get(name))
    by_group = _by_group(assignment, by_submission, own)
    strangers = sum(name not in person.rows for person in own)

    found = []
    for person in people:
        entry = person.rows.get(name)
        grade = own.get(person)
        if entry and assignment.roster:
            of_group = by_group.get(entry.group.casefold(), [])
            grade = groups.share(entry, grade, of_group) or _absent(entry, strangers)
            student = own[person].student if person in own else Student(person.id)
            grade = _on_the_roster(grade, student, entry, assignment.roster)
        elif not grade:
            continue
        elif assignment.roster:  # Work that matches nobody stays, and is flagged.
            grade = grade.with_notes(note(Kind.NOT_ON_ROSTER, review=True))
        owner = grade.owner or (None if entry else grade.student)
        found.append(
            replace(grade, student=replace(grade.student, id=person.id), owner=owner)
        )
    return sorted(
        found, key=lambda grade: (grade.status == Status.MISSING, grade.student.id)
    )


def _counting(
    assignment: AssignmentFacts, own: Sequence[StudentGrade], entry: RosterEntry | None
) -> StudentGrade:
    """Which of one person's submissions counts, as when one came by e-mail."""
    if len(own) == 1:
        return own[0]
    same_as = entry.same_as.casefold() if entry else ""
    named = [grade for grade in own if grade.student.id.casefold() == same_as]
    # A notebook that has not been run yet is still a notebook.
    notebooks = [
        grade for grade in own if grade.has_notebook or grade.notes_of(Kind.NOT_GRADED)
    ]
    scored = [grade for grade in own if grade.score is not None]
    # `same as` may only say whose an anonymous PDF is, and a PDF replaces no notebook.
    named = [grade for grade in named if grade in notebooks or grade in scored]
    rivals = named or notebooks or scored or own
    are_alike = len({grade.answers for grade in rivals}) == 1
    chosen = min(
        rivals,
        key=lambda grade: (
            grade.pending if are_alike else 0,
            not grade.student.platform,
            grade.student.id,
        ),
    )
    others = [grade.student.id for grade in own if grade is not chosen]
    kind = Kind.SET_ASIDE if are_alike else Kind.TWO_SUBMISSIONS
    attempts = [each for id in others for each in assignment.work[id].record.attempts]
    if named and len({each.work for each in attempts} - {""}) > len(others):
        kind = Kind.REVISED_BUT_SET_ASIDE
    said = note(kind, chosen.student.id, *others, review=kind != Kind.SET_ASIDE)
    return replace(chosen.with_notes(said), copies=tuple(groups.same_work(chosen, own)))


def _by_group(
    assignment: AssignmentFacts,
    by_submission: Mapping[str, StudentGrade],
    own: Mapping[Person, StudentGrade],
) -> dict[str, list[StudentGrade]]:
    """The submissions that count for each group."""
    by_group = defaultdict(list)
    for grade in by_submission.values():
        if group := _group_named(grade.student, assignment):
            by_group[group].append(grade)
    is_group_work = assignment.options.is_group_work
    members = []
    for person, grade in own.items():
        if entry := person.rows.get(assignment.name):
            members.append((entry.group.casefold(), grade))
            if group := groups.handed_in_for(grade.student, entry, is_group_work):
                by_group.setdefault(group, [])
    for group, grade in members:
        if group in by_group:
            by_group[group].append(grade)
    return {
        group: _still_counting(assignment, group, grades)
        for group, grades in by_group.items()
    }


def _still_counting(
    assignment: AssignmentFacts, group: str, grades: list[StudentGrade]
) -> list[StudentGrade]:
    """Those that `same as` names, or else all but the group's own earlier versions."""
    entries = assignment.roster.entries if assignment.roster else ()
    named = {
        each.same_as.casefold() for each in entries if each.group.casefold() == group
    }
    chosen = [grade for grade in grades if grade.student.id.casefold() in named]
    # Canvas files each version under the member who handed it in.
    stamps = {}
    for grade in grades:
        if grade.has_notebook and _group_named(grade.student, assignment):
            attempts = assignment.work[grade.student.id].record.attempts
            stamps[grade.student.id] = latest(attempts).stamp
    last = max(stamps.values(), default="")
    counting = chosen or [
        grade for grade in grades if stamps.get(grade.student.id) in (None, "", last)
    ]
    answers = {grade.answers for grade in counting}
    return [grade for grade in grades if grade.answers in answers]


def _absent(entry: RosterEntry, strangers: int) -> StudentGrade:
    notes = [note(Kind.ABSENT, entry.name or entry.label)]
    if strangers:
        notes.append(note(Kind.STRANGERS, strangers, review=True))
    elif entry.hand_in and entry.hand_in.time and not entry.draft:
        notes.append(note(Kind.NOT_DOWNLOADED, review=True))
    return StudentGrade(Student(entry.label), Status.MISSING, tuple(notes))


def _on_the_roster(
    grade: StudentGrade, student: Student, entry: RosterEntry, roster: Roster
) -> StudentGrade:
    """The grade under the row's name and number. The work stays where it is filed."""
    owner = grade.student if grade.status != Status.MISSING else None
    student = replace(
        student, name=entry.name or student.name, login=entry.login or student.login
    )
    if entry.number:
        student = replace(student, platform=roster.platform.name, number=entry.number)
    grade = replace(grade, student=student, owner=owner, entry=entry)
    if entry.draft and owner and owner.platform:
        return grade.with_notes(note(Kind.DRAFT, review=True))
    return grade
