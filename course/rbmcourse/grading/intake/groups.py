"""Group work: which submissions count for several people, and what each member gets of them."""

from collections.abc import Sequence
from dataclasses import replace

from rbmcourse.grading.intake.identity import spellings
from rbmcourse.grading.notes import Kind, Note, note
from rbmcourse.grading.sheets import spelt
from rbmcourse.grading.values import Entry, Roster, Standing, Status, Student


def named_after(student: Student, roster: Roster, by_teacher: bool) -> str:
    """The group in whose name this came, if the platform gave that name or the teacher says `--groups`."""
    if not (student.platform or by_teacher):
        return ""
    name = spelt(student.name or student.id)
    groups = {entry.group.casefold() for entry in roster.entries if name and spelt(entry.group) == name}
    if len(groups) != 1 or any(student.id.casefold() in entry.ids for entry in roster.entries):
        return ""
    return groups.pop()


def handed_in_for(student: Student, entry: Entry, by_teacher: bool) -> str:
    """The group for which one member's submission counts. A column of tutorial groups makes none."""
    group = entry.group.casefold()
    if by_teacher:
        return group
    copy_names = {spelt(entry.group) + name for name in spellings(entry)}  # Older Moodle: `Group-Full Name`.
    return group if student.platform == "moodle" and spelt(student.name) in copy_names else ""


def share(entry: Entry, own: Standing | None, offers: Sequence[Standing]) -> Standing | None:
    """Where a person stands, given their own submission and their group's. None if there is neither."""
    if not offers:
        return own and _noted(own, *_unknown_group(own.student, entry))
    graded = [offer for offer in offers if offer.score is not None]
    ids = [offer.student.id for offer in graded]
    if len({tuple(line.outcome.answer for line in offer.lines) for offer in graded}) > 1:
        found = own or Standing(Student(entry.label), Status.MISSING, ())
        found = _noted(found, note(Kind.GROUP_DIVIDED, entry.group, *ids, review=True))
    elif own and (own.score is not None or not graded):
        found = own
    else:
        shared = min(graded, key=lambda offer: offer.pending, default=offers[0])
        found = _noted(shared, note(Kind.GROUP_WORK, entry.group, shared.student.id))
    if _marked_differently(graded):
        found = _noted(found, note(Kind.GROUP_MARKS_DIFFER, entry.group, *ids, review=True))
    return replace(found, group=entry.group)


def _marked_differently(copies: Sequence[Standing]) -> bool:
    for lines in zip(*(copy.lines for copy in copies), strict=True):
        same_answer = len({line.outcome.answer for line in lines}) == 1
        if same_answer and len({line.score for line in lines if not line.pending}) > 1:
            return True
    return False


def _unknown_group(student: Student, entry: Entry) -> list[Note]:
    """The download says that this is a group's, and the roster has no such group."""
    renamed = student.platform == "canvas" and student.name and "," in entry.name
    for_a_group = student.sender or (renamed and spelt(student.name) not in spellings(entry))
    return [note(Kind.GROUP_UNKNOWN, student.name, review=True)] if for_a_group else []


def _noted(standing: Standing, *notes: Note) -> Standing:
    return replace(standing, notes=(*standing.notes, *notes))
