"""From where each submission stands to where each person does: absent, alone, or in a group."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from rbmcourse.grading.intake.identity import lasting, match, spellings
from rbmcourse.grading.notes import Kind, Note, note
from rbmcourse.grading.platforms import moodle
from rbmcourse.grading.sheets import squash
from rbmcourse.grading.values import Entry, Roster, Standing, Status, Student


def call_roll(standings: Sequence[Standing], roster: Roster, known: Collection[Student]) -> list[Standing]:
    """Those who handed work in come first. Work that matches nobody stays, and is flagged."""
    groups = {s.student.id: group for s in standings if (group := _group_named(s.student, roster))}
    matched = match([s.student for s in standings if s.student.id not in groups], roster)
    own = {matched[s.student.id]: s for s in standings if s.student.id in matched}
    offers = defaultdict(list)
    for standing in standings:
        entry = matched.get(standing.student.id)
        offers[entry.group.casefold() if entry else groups.get(standing.student.id, "")].append(standing)
    strangers = [s for s in standings if s.student.id not in matched and s.student.id not in groups]
    others = _people([entry for entry in roster.entries if entry not in own], roster, known, standings)

    called = []
    for entry in [*own, *others]:
        person = _named(own[entry].student, entry, roster) if entry in own else others[entry]
        found = _standing(entry, own.get(entry), offers[entry.group.casefold()] if entry.group else [])
        if not found:
            doubt = [note(Kind.STRANGERS, len(strangers), review=True)] * bool(strangers)
            found = Standing(person, Status.MISSING, (note(Kind.ABSENT, entry.name or entry.label), *doubt))
        owner = found.student if found.status != Status.MISSING else None
        called.append(replace(found, student=person, owner=owner, entry=entry))
    for standing in strangers:  # Its number may be a group's, which in moodle.csv would grade someone else.
        person = (
            replace(standing.student, number="", platform="")
            if roster.platform == "moodle"
            else standing.student
        )
        notes = (*standing.notes, note(Kind.NOT_ON_ROSTER, review=True))
        called.append(replace(standing, student=person, owner=standing.student, notes=notes))
    return sorted(called, key=lambda standing: (standing.status == Status.MISSING, standing.student.id))


def _group_named(student: Student, roster: Roster) -> str:
    name = squash(student.name or student.id)
    groups = {entry.group.casefold() for entry in roster.entries if name and squash(entry.group) == name}
    a_person = groups and any(student.id.casefold() in entry.ids for entry in roster.entries)
    return groups.pop() if len(groups) == 1 and not a_person else ""


def _standing(entry: Entry, own: Standing | None, offers: list[Standing]) -> Standing | None:
    graded = [offer for offer in offers if offer.score is not None]
    if len({tuple(line.outcome.answer for line in offer.lines) for offer in graded}) > 1:
        doubt = note(Kind.GROUP_DIVIDED, entry.group, *(offer.student.id for offer in graded), review=True)
        mine = own or Standing(Student(entry.label), Status.MISSING, ())
        return replace(mine, notes=(*mine.notes, doubt))
    if own and (own.score is not None or not graded):
        return replace(own, notes=(*own.notes, *_unknown_group(own.student, entry)))
    if not offers:
        return None
    shared = [*graded, *offers][0]
    return replace(shared, notes=(*shared.notes, note(Kind.GROUP_WORK, entry.group, shared.student.id)))


def _unknown_group(student: Student, entry: Entry) -> list[Note]:
    renamed = student.platform == "canvas" and student.name and "," in entry.name
    for_group = student.sender or (renamed and squash(student.name) not in spellings(entry))
    return [note(Kind.GROUP_UNKNOWN, student.name, review=True)] * bool(for_group and not entry.group)


def _named(student: Student, entry: Entry, roster: Roster) -> Student:
    student = replace(student, name=entry.name or student.name, login=entry.login or student.login)
    return replace(student, platform=roster.platform, number=entry.number) if entry.number else student


def _people(
    entries: list[Entry], roster: Roster, known: Collection[Student], standings: Sequence[Standing]
) -> dict[Entry, Student]:
    """For those who handed nothing in themselves, the id that they have in the course, or would get."""
    taken = {standing.student.id for standing in standings}
    free = [student for student in known if student.id not in taken]
    people = [_named(Student(entry.label), entry, roster) for entry in entries]
    if roster.platform == "moodle":
        people = [replace(person, id=moodle.folder(person.name, person.number)) for person in people]
        people = [person for person, _ in lasting(people, free, roster)]
    else:
        earlier = {entry: id for id, entry in match(free, roster).items()}
        people = [replace(p, id=earlier.get(entry, p.id)) for entry, p in zip(entries, people, strict=True)]
    for place, (entry, person) in enumerate(zip(entries, people, strict=True)):
        if person.id in taken or person.id.startswith(".") or {*person.id} & {*'/\\<>:"|?*'}:
            people[place] = replace(person, id=f"{squash(person.id)}~row{entry.row}")
        taken.add(people[place].id)
    return dict(zip(entries, people, strict=True))
