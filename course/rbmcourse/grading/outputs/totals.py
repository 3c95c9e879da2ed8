"""The rows of totals.csv: each student's weighted total of what has been graded."""

from collections.abc import Iterator, Mapping

from rbmcourse.grading.outputs.tables import Row
from rbmcourse.grading.scoring.finality import HOLDS, holds
from rbmcourse.grading.scoring.grades import Status, StudentGrade
from rbmcourse.grading.scoring.term import Term
from rbmcourse.notes import Kind
from rbmcourse.wording import some

FILE = "totals.csv"


def rows(term: Term) -> Iterator[Row]:
    """The header, and a row for each student."""
    names = sorted(term.assignments)
    everyone = {name: term.for_everyone(name) for name in names}
    yield ["student", "name", "email", *names, "total", "notes"]
    for person in sorted(term.directory.people, key=lambda person: person.id):
        grades = {name: everyone[name][person.id] for name in names}
        doubts = []
        remarks = []
        for name, grade in grades.items():
            reasons = [HOLDS[hold] for hold in holds(grade)]
            if term.weight(name):
                doubts += [f"NOT FINAL: {name} {reason}" for reason in reasons]
            else:
                remarks += [f"{name} {reason}" for reason in reasons]
            remarks += [f"{name} {remark}" for remark in _remarks(grade)]
        if doubles := term.doubles(person):
            doubts.append(
                f"NOT FINAL: they may be the same person as {some(doubles)}. Give a "
                "roster that says who is who, with a column `same as` if need be"
            )
        cells = map(_cell, grades.values())
        notes = " | ".join(doubts + remarks)
        yield [
            person.id,
            person.name,
            person.email,
            *cells,
            _total(term, grades),
            notes,
        ]


def _cell(grade: StudentGrade) -> str | float | None:
    if grade.is_excused:
        return "excused"
    return 0.0 if grade.status == Status.MISSING else grade.score


def _total(term: Term, grades: Mapping[str, StudentGrade]) -> float | None:
    """Out of 100. None if any work has no score, or if nothing counts."""
    earned = 0.0
    possible = 0.0
    for name, grade in grades.items():
        points = term.assignments[name].max_score
        weight = term.weight(name)
        if grade.is_excused or not (weight and points):
            continue
        if grade.status == Status.FAILED:
            return None
        earned += weight * (grade.score or 0.0) / points
        possible += weight
    # The small number makes a half round up.
    return round(100 * earned / possible + 1e-9, 2) if possible else None


def _remarks(grade: StudentGrade) -> Iterator[str]:
    if grade.is_excused:
        return
    if grade.status == Status.MISSING:
        yield "is missing, and counts 0"
    if grade.notes_of(Kind.LATE):
        yield "was late"
    elif grade.notes_of(Kind.MARKED_LATE):
        yield "was late, and the platform's own penalty is not counted here"
    if grade.change:
        yield "has a new score, which its upload may lack"
