"""Group work: which submissions count for several people."""

from collections.abc import Sequence
from dataclasses import replace

from rbmcourse.grading import platforms
from rbmcourse.grading.inputs.roster import Roster, RosterEntry
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.scoring.grades import Status, StudentGrade
from rbmcourse.grading.scoring.people.identity import spellings
from rbmcourse.grading.sheets import name_key
from rbmcourse.notes import Kind, Note, note


def named_after(student: Student, roster: Roster, by_teacher: bool) -> str:
    """The group whose name the submission bears, or "".

    That counts only if a platform gave the name, or the teacher says `--groups`.
    """
    if not (student.platform or by_teacher):
        return ""
    name = name_key(student.name or student.id)
    groups = {
        entry.group.casefold()
        for entry in roster.entries
        if name and name_key(entry.group) == name
    }
    if len(groups) != 1 or any(
        student.id.casefold() in entry.ids for entry in roster.entries
    ):
        return ""
    return groups.pop()


def handed_in_for(student: Student, entry: RosterEntry, by_teacher: bool) -> str:
    """The group that one member's submission counts for, or "".

    A roster's column of groups is not enough, since they may be tutorial groups.
    """
    group = entry.group.casefold()
    if by_teacher:
        return group
    if not platforms.named(student.platform).puts_group_before_name:
        return ""
    copy_names = {name_key(entry.group) + name for name in spellings(entry)}
    return group if name_key(student.name) in copy_names else ""


def share(
    entry: RosterEntry, own: StudentGrade | None, of_group: Sequence[StudentGrade]
) -> StudentGrade | None:
    """A person's grade, from their own submission and their group's, if any."""
    if not of_group:
        return own and own.with_notes(*_unknown_group(own.student, entry))
    graded = [grade for grade in of_group if grade.has_notebook]
    graded = graded or [grade for grade in of_group if grade.score is not None]
    ids = [grade.student.id for grade in graded]
    if len({grade.answers for grade in graded}) > 1:
        # What the platform files under the group's name is every member's own.
        shared = [
            each
            for each in graded
            if name_key(each.student.name) == name_key(entry.group)
        ]
        absent = StudentGrade(Student(entry.label), Status.MISSING, ())
        found = own or next(iter(shared), absent)
        found = found.with_notes(
            note(Kind.GROUP_DIVIDED, entry.group, *ids, review=True)
        )
    else:
        # The copy that is most marked, and their own among equals.
        candidates = graded or of_group
        found = min(candidates, key=lambda grade: (grade.pending, grade is not own))
        if found is not own:
            found = found.with_notes(
                note(Kind.GROUP_WORK, entry.group, found.student.id)
            )
    if _marked_differently(graded):
        found = found.with_notes(
            note(Kind.GROUP_MARKS_DIFFER, entry.group, *ids, review=True)
        )
    copies = same_work(found, of_group)
    return replace(found, group=entry.group, copies=(*found.copies, *copies))


def same_work(grade: StudentGrade, others: Sequence[StudentGrade]) -> list[str]:
    """The ids of the other submissions that have all the same answers."""
    return [
        other.student.id
        for other in others
        if grade.answers
        and other.answers == grade.answers
        and other.source != grade.source
    ]


def _marked_differently(copies: Sequence[StudentGrade]) -> bool:
    for grades in zip(*(copy.question_grades for copy in copies), strict=True):
        answers = {grade.outcome.answer for grade in grades}
        scores = {grade.score for grade in grades if not grade.pending}
        if len(answers) == 1 and len(scores) > 1:
            return True
    return False


def _unknown_group(student: Student, entry: RosterEntry) -> list[Note]:
    """A note, if the work is a group's and the roster has no such group."""
    renamed = (
        platforms.named(student.platform).names_file_after_group
        and student.name
        and "," in entry.name
    )
    for_a_group = student.sender or (
        renamed and name_key(student.name) not in spellings(entry)
    )
    return [note(Kind.GROUP_UNKNOWN, student.name, review=True)] if for_a_group else []
