"""From where each submission stands to where each person does: absent, alone, or in a group."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from rbmcourse.grading.intake import groups
from rbmcourse.grading.intake.identity import match
from rbmcourse.grading.intake.people import Link, Links
from rbmcourse.grading.notes import Kind, note
from rbmcourse.grading.sheets import spelt
from rbmcourse.grading.values import Entry, Roster, Standing, Status, Student


def call_roll(
    standings: Sequence[Standing],
    roster: Roster | None,
    links: Links,
    known: Collection[Student] = (),
    group_work: bool = False,
) -> list[Standing]:
    """Those who handed work in come first. `known` are the course's students, for the ids of the absent."""
    if roster:
        called = _by_the_roster(standings, roster, links, known, group_work)
    else:
        called = [_linked(standing, links.get(standing.student.id)) for standing in standings]
    return sorted(called, key=lambda standing: (standing.status == Status.MISSING, standing.student.id))


def _by_the_roster(
    standings: Sequence[Standing], roster: Roster, links: Links, known: Collection[Student], group_work: bool
) -> list[Standing]:
    offers = defaultdict(list)  # The submissions that count for each group.
    individual = []
    for standing in standings:
        if group := groups.named_after(standing.student, roster, group_work):
            offers[group].append(standing)
        else:
            individual.append(standing)
    matched = match([standing.student for standing in individual], roster)
    own = {matched[s.student.id]: s for s in individual if s.student.id in matched}
    strangers = [standing for standing in individual if standing.student.id not in matched]
    for entry, standing in own.items():
        group = groups.handed_in_for(standing.student, entry, group_work)
        if group or entry.group.casefold() in offers:
            offers[entry.group.casefold()].append(standing)

    others = [entry for entry in roster.entries if entry not in own]
    ids = _ids_of(others, roster, links, known, {standing.student.id for standing in standings})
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
    for standing in strangers:  # Work that matches nobody stays, and is flagged.
        flagged = replace(standing, notes=(*standing.notes, note(Kind.NOT_ON_ROSTER, review=True)))
        called.append(_linked(flagged, links.get(standing.student.id)))
    return called


def _linked(standing: Standing, link: Link | None) -> Standing:
    """Under the id that the person has in the course. Their work stays filed under its own."""
    if not link:
        return standing
    notes = standing.notes
    if link.doubts:
        notes = (*notes, note(Kind.UNCLEAR, *link.doubts, review=True))
    person = replace(standing.student, id=link.id)
    return replace(standing, student=person, owner=standing.owner or standing.student, notes=notes)


def _absent(entry: Entry, strangers: int) -> Standing:
    notes = [note(Kind.ABSENT, entry.name or entry.label)]
    if strangers:
        notes.append(note(Kind.STRANGERS, strangers, review=True))
    return Standing(Student(entry.label), Status.MISSING, tuple(notes))


def _named(student: Student, entry: Entry, roster: Roster) -> Student:
    student = replace(student, name=entry.name or student.name, login=entry.login or student.login)
    return replace(student, platform=roster.platform, number=entry.number) if entry.number else student


def _ids_of(
    entries: Sequence[Entry], roster: Roster, links: Links, known: Collection[Student], filed: set[str]
) -> dict[Entry, str]:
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
