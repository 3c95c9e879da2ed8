"""Everyone in the course, once each, whichever ids their assignments gave them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rbmcourse.grading.records.grades import StudentGrade
from rbmcourse.grading.sheets import spelt


@dataclass(eq=False)
class Member:
    id: str
    name: str = ""
    email: str = ""
    keys: set[str] = field(default_factory=set)  # Their ids, in lower case.


class Directory:
    """Two ids are one person's if they have the same e-mail address."""

    def __init__(self, assignments: Iterable[list[StudentGrade]]) -> None:
        self.members: list[Member] = []
        self._by_id: dict[str, Member] = {}
        for grades in assignments:
            taken = {self._by_id.get(grade.student.id) for grade in grades}
            free = {
                each.email: each
                for each in self.members
                if each.email and each not in taken
            }
            for grade in grades:
                self._add(grade, free)

    def _add(self, grade: StudentGrade, free: dict[str, Member]) -> None:
        student = grade.student
        keys = {
            student.id.casefold(),
            student.login,
            *(grade.entry.ids if grade.entry else ()),
        }
        addresses = sorted(key for key in keys if "@" in key)
        email = student.login if "@" in student.login else next(iter(addresses), "")
        member = self._by_id.get(student.id) or free.pop(email, None)
        if not member:
            member = Member(student.id)
            self.members.append(member)
        self._by_id[student.id] = member
        member.name = student.name or member.name
        member.email = email or member.email
        member.keys |= keys - {""}

    def of(self, id: str) -> Member | None:
        return self._by_id.get(id)

    def find(self, text: str) -> list[Member]:
        """Those whom a teacher could mean by this id, address or name."""
        if text in self._by_id:
            return [self._by_id[text]]
        by_key = [each for each in self.members if text.casefold() in each.keys]
        by_name = [
            each
            for each in self.members
            if each.name and spelt(each.name) == spelt(text)
        ]
        return by_key or by_name
