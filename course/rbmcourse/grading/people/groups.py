"""Group work: which submissions count for several people, and what each member gets of them."""

from collections.abc import Sequence
from dataclasses import replace

from rbmcourse.grading import platforms
from rbmcourse.grading.intake.roster import Roster, RosterEntry
from rbmcourse.grading.notes import Kind, Note, note
from rbmcourse.grading.people.identity import spellings
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.records.grades import Status, StudentGrade
from rbmcourse.grading.sheets import spelt


def named_after(student: Student, roster: Roster, by_teacher: bool) -> str:
    """The group in whose name this came, if the platform gave that name or the teacher says `--groups`."""
    if not (student.platform or by_teacher):
        return ""
    name = spelt(student.name or student.id)
    groups = {entry.group.casefold() for entry in roster.entries if name and spelt(entry.group) == name}
    if len(groups) != 1 or any(student.id.casefold() in entry.ids for entry in roster.entries):
        return ""
    return groups.pop()


def handed_in_for(student: Student, entry: RosterEntry, by_teacher: bool) -> str:
    """The group for which one member's submission counts. A column of tutorial groups makes none."""
    group = entry.group.casefold()
    if by_teacher:
        return group
    if not platforms.named(student.platform).puts_group_before_name:
        return ""
    copy_names = {spelt(entry.group) + name for name in spellings(entry)}
    return group if spelt(student.name) in copy_names else ""


def share(
    entry: RosterEntry, own: StudentGrade | None, offers: Sequence[StudentGrade]
) -> StudentGrade | None:
    """Where a person stands, given their own submission and their group's. None if there is neither."""
    if not offers:
        return own and _noted(own, *_unknown_group(own.student, entry))
    graded = [offer for offer in offers if offer.score is not None]
    ids = [offer.student.id for offer in graded]
    if (
        len(
            {
                tuple(question_grade.outcome.answer for question_grade in offer.question_grades)
                for offer in graded
            }
        )
        > 1
    ):
        found = own or StudentGrade(Student(entry.label), Status.MISSING, ())
        found = _noted(found, note(Kind.GROUP_DIVIDED, entry.group, *ids, review=True))
    elif own and (own.score is not None or not graded):
        found = own
    else:
        shared = min(graded, key=lambda offer: offer.pending, default=offers[0])
        found = _noted(shared, note(Kind.GROUP_WORK, entry.group, shared.student.id))
    if _marked_differently(graded):
        found = _noted(found, note(Kind.GROUP_MARKS_DIFFER, entry.group, *ids, review=True))
    return replace(found, group=entry.group)


def _marked_differently(copies: Sequence[StudentGrade]) -> bool:
    for question_grades in zip(*(copy.question_grades for copy in copies), strict=True):
        same_answer = len({question_grade.outcome.answer for question_grade in question_grades}) == 1
        if (
            same_answer
            and len(
                {question_grade.score for question_grade in question_grades if not question_grade.pending}
            )
            > 1
        ):
            return True
    return False


def _unknown_group(student: Student, entry: RosterEntry) -> list[Note]:
    """The download says that this is a group's, and the roster has no such group."""
    renamed = platforms.named(student.platform).names_file_after_group and student.name and "," in entry.name
    for_a_group = student.sender or (renamed and spelt(student.name) not in spellings(entry))
    return [note(Kind.GROUP_UNKNOWN, student.name, review=True)] if for_a_group else []


def _noted(student_grade: StudentGrade, *notes: Note) -> StudentGrade:
    return replace(student_grade, notes=(*student_grade.notes, *notes))
