"""Everyone in the course, once each, whichever ids their assignments gave them.

Each row of a roster, and each submission that fits no row, starts as a person. Those
who share a key are then joined, the most reliable kind of key first. This is worked out
on every run and never stored, so a correct roster mends the effects of a wrong one.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from rbmcourse.grading import platforms
from rbmcourse.grading.inputs.roster import Roster, RosterEntry
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.scoring.people.identity import match, spellings
from rbmcourse.grading.sheets import name_key


@dataclass(frozen=True)
class Cohort:
    """Who handed in one assignment, apart from groups, and its roster."""

    name: str
    students: Sequence[Student]
    roster: Roster | None
    # The ids that are a platform's user names, and not just the names of files.
    usernames: frozenset[str] = frozenset()


@dataclass(eq=False)
class Person:
    rows: dict[str, RosterEntry] = field(default_factory=dict)  # By assignment.
    work: dict[str, list[Student]] = field(default_factory=dict)  # Likewise.
    # What is known of them, by its kind: "email", "username", or a platform's number.
    marks: dict[Hashable, set[str]] = field(default_factory=lambda: defaultdict(set))
    ids: set[str] = field(
        default_factory=set
    )  # Any that a download gave or would give.
    names: set[str] = field(default_factory=set)  # As `name_key`, in either order.
    id: str = ""  # Their first, which they keep all term.
    name: str = ""
    email: str = ""

    @property
    def is_anonymous(self) -> bool:
        """Whether a platform has hidden everything that could say who this is."""
        work = [each for own in self.work.values() for each in own]
        is_numbered = any(entry.number for entry in self.rows.values())
        is_hidden = is_numbered or any(each.platform for each in work)
        is_settled = any(entry.same_as for entry in self.rows.values())
        kinds = [kind for kind in self.marks if isinstance(kind, str)]
        return is_hidden and not (self.names or kinds or is_settled)


class Directory:
    def __init__(self, cohorts: Sequence[Cohort]) -> None:
        self.cohorts = cohorts
        self.people = [person for cohort in cohorts for person in _people_of(cohort)]
        self._join(self._same_as(), is_sure=True)
        self._join(_numbers, is_sure=True)
        self._join(lambda person: person.marks.get("email", ()), is_sure=True)
        self._join(_usernames, is_sure=True)
        self._join(self._rows_that_fit())
        self._join(lambda person: person.ids)
        self._join(lambda person: person.names)
        self._name_everyone()
        self._by_id = {person.id: person for person in self.people}
        self._doubts = defaultdict(list)
        for one, other in combinations(filter(self._has_a_gap, self.people), 2):
            if _may_be_one(one, other):
                self._doubts[one.id].append((one, other))
                self._doubts[other.id].append((one, other))

    def doubts_of(self, id: str) -> list[tuple[Person, Person]]:
        """The pairs with this person in them who may be one, the earlier first."""
        return self._doubts.get(id, [])

    def of(self, id: str) -> Person:
        return self._by_id[id]

    def find(self, text: str) -> list[Person]:
        """Those whom a teacher could mean by this id, address or name."""
        if text in self._by_id:
            return [self._by_id[text]]
        if not text:
            return []
        wanted = text.casefold()
        by_id = []
        by_row = []
        for person in self.people:
            if wanted in {
                id.casefold() for id in (person.id, person.email, *person.ids)
            }:
                by_id.append(person)
            elif any(wanted in entry.ids for entry in person.rows.values()):
                by_row.append(person)
        by_name = [person for person in self.people if name_key(text) in person.names]
        return by_id or by_row or by_name

    def _join(
        self, keys_of: Callable[[Person], Iterable[Hashable]], is_sure: bool = False
    ) -> None:
        """Join those who share a key, unless any two of them are known to differ.

        A sure key outweighs a different address or user name.
        """
        holders = defaultdict(list)
        for person in self.people:
            for key in set(keys_of(person)):
                holders[key].append(person)
        places = {person: place for place, person in enumerate(self.people)}
        joined_to: dict[Person, Person] = {}
        for key in sorted(holders, key=repr):
            sharing = {_follow(person, joined_to) for person in holders[key]}
            first, *others = sorted(sharing, key=places.__getitem__)
            pairs = combinations(sharing, 2)
            if not any(_differ(one, other, is_sure) for one, other in pairs):
                for other in others:
                    _absorb(first, other)
                    joined_to[other] = first
        self.people = [person for person in self.people if person not in joined_to]

    def _same_as(self) -> Callable[[Person], Iterable[Hashable]]:
        """The teacher's word, on a row, that its student is the one with another id."""

        def words_of(person: Person) -> set[str]:
            return {entry.same_as.casefold() for entry in person.rows.values()} - {""}

        named = {word for person in self.people for word in words_of(person)}
        return lambda person: (
            words_of(person) | ({id.casefold() for id in person.ids} & named)
        )

    def _rows_that_fit(self) -> Callable[[Person], Iterable[Hashable]]:
        """Match work that has no row in its own assignment with the other rosters."""
        keys: dict[Person, list[Hashable]] = {}
        rowless = []
        for person in self.people:
            keys[person] = [(name, entry.row) for name, entry in person.rows.items()]
            for name, work in person.work.items():
                if name not in person.rows:
                    rowless += [(person, name, student) for student in work]
        for cohort in self.cohorts:
            for other in self.cohorts:
                theirs = [each for each in rowless if each[1] == other.name]
                if not (cohort.roster and theirs and cohort is not other):
                    continue
                students = [lasting(student) for _, _, student in theirs]
                entries = match(students, cohort.roster)
                for person, _, student in theirs:
                    if student.id in entries:
                        keys[person].append((cohort.name, entries[student.id].row))
        return keys.__getitem__

    def _name_everyone(self) -> None:
        taken = Counter[str]()
        # Those with work choose first, since a page of feedback is named after the id.
        for person in sorted(self.people, key=lambda person: not person.work):
            first_id = self._first_id(person)
            taken[first_id.casefold()] += 1
            count = taken[first_id.casefold()]
            person.id = first_id if count == 1 else f"{first_id}~{count}"
            for cohort in self.cohorts:
                entry = person.rows.get(cohort.name)
                for student in person.work.get(cohort.name, ()):
                    person.name = person.name or student.name
                if entry:
                    person.name = entry.name or person.name
                    person.email = entry.login if "@" in entry.login else person.email
            person.email = person.email or min(person.marks.get("email", [""]))

    def _first_id(self, person: Person) -> str:
        for cohort in self.cohorts:
            entry = person.rows.get(cohort.name)
            if work := person.work.get(cohort.name):
                return min(work, key=lambda each: (not each.platform, each.id)).id
            if entry and cohort.roster and cohort.roster.platform.renumbers:
                return cohort.roster.platform.id_for(entry.name, entry.number)
        entry = next(iter(person.rows.values()))
        names_no_file = entry.label.startswith(".") or {*entry.label} & {*'/\\<>:"|?*'}
        return (
            f"{name_key(entry.label)}~row{entry.row}" if names_no_file else entry.label
        )

    def _has_a_gap(self, person: Person) -> bool:
        """Whether some assignment has no work of theirs."""
        return len(self.cohorts) > 1 and len(person.work) < len(self.cohorts)


def _people_of(cohort: Cohort) -> list[Person]:
    roster = cohort.roster
    matched = match(cohort.students, roster) if roster else {}
    by_row = {}
    for entry in roster.entries if roster else ():
        assert roster
        by_row[entry] = _person_on(entry, roster, cohort.name)
    people = list(by_row.values())
    for student in cohort.students:
        person = _person_behind(student, cohort)
        if student.id in matched:
            # The row's name is the one to go by: a file may bear its group's too.
            entry = matched[student.id]
            _absorb(
                by_row[entry], replace(person, names=set()) if entry.name else person
            )
        else:
            people.append(person)
    return people


def _person_on(entry: RosterEntry, roster: Roster, assignment: str) -> Person:
    person = Person(rows={assignment: entry})
    platform = roster.platform
    person.marks["row", assignment].add(str(entry.row))
    _add_number(person, platform.name, entry.number, assignment)
    for address in (id for id in entry.ids if "@" in id):
        person.marks["email"].add(address)
    if entry.usernames:
        person.marks["username"] |= entry.usernames
    if platform.renumbers:
        person.ids.add(platform.id_for(entry.name, entry.number))
    elif entry.label != entry.name:
        person.ids.add(entry.label)
    if entry.name:
        person.names |= spellings(entry)
    return person


def _person_behind(student: Student, cohort: Cohort) -> Person:
    person = Person(work={cohort.name: [student]}, ids={student.id})
    if not student.sender:  # Otherwise the number and the name are their group's.
        _add_number(person, student.platform, student.number, cohort.name)
        if student.name and not platforms.named(student.platform).squeezes_names:
            person.names.add(name_key(student.name))
    if "@" in student.id:
        person.marks["email"].add(student.id.casefold())
    elif student.id in cohort.usernames:
        person.marks["username"].add(student.id.casefold())
    return person


def _add_number(person: Person, platform: str, number: str, assignment: str) -> None:
    if number:
        renumbers = platforms.named(platform).renumbers
        person.marks[(platform, assignment) if renumbers else platform].add(number)


def _absorb(person: Person, other: Person) -> None:
    person.rows |= other.rows
    for name, work in other.work.items():
        person.work[name] = [*person.work.get(name, ()), *work]
    for kind, values in other.marks.items():
        person.marks[kind] |= values
    person.ids |= other.ids
    person.names |= other.names


def _follow(person: Person, joined_to: dict[Person, Person]) -> Person:
    while person in joined_to:
        person = joined_to[person]
    return person


def lasting(student: Student) -> Student:
    """Without a number that holds for one assignment only."""
    renumbers = platforms.named(student.platform).renumbers
    return replace(student, number="") if renumbers else student


def _numbers(person: Person) -> Iterator[tuple[str, str]]:
    for platform in platforms.ALL:
        for number in person.marks.get(platform.name, ()):
            yield platform.name, number


def _usernames(person: Person) -> Iterator[str]:
    yield from person.marks.get("username", ())
    for work in person.work.values():
        yield from (student.id.casefold() for student in work if not student.platform)


def _differ(one: Person, other: Person, is_sure: bool = False) -> bool:
    """Whether they are two rows of a roster, or have two marks of one kind."""
    kinds = one.marks.keys() & other.marks.keys()
    if is_sure:  # People do change their address, or their user name.
        kinds -= {"email", "username"}
    return any(one.marks[kind].isdisjoint(other.marks[kind]) for kind in kinds)


def is_faint(one: Person, other: Person) -> bool:
    """Whether only the totals need doubt: a name is hidden, or an address differs."""
    return one.is_anonymous or other.is_anonymous or _differ(one, other)


def _may_be_one(one: Person, other: Person) -> bool:
    """Whether nothing tells them apart, and each lacks what the other handed in."""
    if _differ(one, other, is_sure=True) or one.work.keys() & other.work.keys():
        return False
    if any(entry.same_as for entry in other.rows.values()) and not one.is_anonymous:
        return False
    if one.names and other.names:
        return bool(one.names & other.names)
    if _differ(one, other):
        return False
    if one.is_anonymous or other.is_anonymous:
        return True
    if not (one.work and other.work):
        return False
    students = [
        each for who in (one, other) for work in who.work.values() for each in work
    ]
    are_files = not any(student.platform for student in students)
    if are_files and not (one.rows or other.rows or one.marks or other.marks):
        # All the teacher's files may be named in one way, so only likeness is a doubt.
        shorter, longer = sorted((name_key(one.id), name_key(other.id)), key=len)
        return len(shorter) >= 3 and shorter in longer
    return True
