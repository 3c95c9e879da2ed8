"""Whose each row of course/exceptions.csv is."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from rbmcourse.grading.inputs.exceptions import ExceptionRow
from rbmcourse.grading.scoring.people.directory import Directory, Person
from rbmcourse.grading.sheets import squash


class Exceptions:
    def __init__(
        self, rows: Sequence[ExceptionRow], names: Collection[str], directory: Directory
    ) -> None:
        """`names` are those of the assignments."""
        self.days: dict[tuple[str, Person], float] = {}
        self.excused: set[tuple[str, Person]] = set()
        self.problems: list[str] = []  # A sentence about each row that is not used.
        self._unclear: dict[tuple[str | None, Person], list[str]] = defaultdict(list)
        # By assignment, the rows for someone whom it does not know by name.
        self._unplaced: dict[str, list[str]] = defaultdict(list)
        by_spelling = {squash(name): name for name in names}
        for row in rows:
            name = by_spelling.get(squash(row.assignment.removesuffix(".ipynb")))
            people = directory.find(row.student)
            if problem := self._add(row, name, people):
                self.problems.append(f"{row.place}: {problem}.")

    def _add(self, row: ExceptionRow, name: str | None, people: list[Person]) -> str:
        """Returns what is wrong with the row, or ""."""
        if not name or len(people) > 1:
            for person in people:
                self._unclear[name, person].append(row.place)
        if not name:
            return f"there is no assignment {row.assignment!r}"
        if not any(name in each.rows or name in each.work for each in people):
            self._unplaced[name].append(row.place)
        if not people:
            return f"{row.student!r} matches nobody so far"
        if len(people) > 1:
            return f"{row.student!r} matches {len(people)} students"
        key = (name, people[0])
        if row.days is None:
            self.excused.add(key)
            return ""
        other = self.days.get(key, row.days)
        self.days[key] = max(other, row.days)
        if other == row.days:
            return ""
        return (
            f"{row.student!r} has another extension for {name}, and the longer counts"
        )

    def unclear_rows(self, name: str, person: Person) -> list[str]:
        """The places of rows that were not used, and may be for this person's work."""
        return [
            *self._unclear.get((name, person), ()),
            *self._unclear.get((None, person), ()),
            *(self._unplaced.get(name, ()) if person.is_anonymous else ()),
        ]
