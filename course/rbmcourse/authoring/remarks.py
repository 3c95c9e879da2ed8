"""Carrying this year's remarks over to next year, without any that name a student."""

import re
from dataclasses import replace
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from rbmcourse.grading.gradebook.opening import Records, open_records
from rbmcourse.grading.inputs.remarks import COLUMNS, PATH, Offer, read
from rbmcourse.grading.outputs.tables import write_csv
from rbmcourse.grading.reading import TermReader
from rbmcourse.grading.scoring.one_submission import question_grade
from rbmcourse.grading.scoring.people.class_list import cohort
from rbmcourse.grading.scoring.people.directory import Directory
from rbmcourse.grading.sheets import squash

_SHORTEST_NAME = 3  # A shorter part of a name, such as "de", is an ordinary word too.


def write(root: Path, offers: list[Offer]) -> None:
    rows = [
        (name, question, remark.points, remark.text)
        for name, question, remark in offers
    ]
    if rows:
        write_csv(root / PATH, [COLUMNS, *rows])


def of_course(course: CourseDirectory) -> tuple[list[Offer], int]:
    """Those that it was offered or gave, and how many more name a student."""
    offers = read(Path(course.root))
    if not Path(course.root, course.submitted_directory).exists():
        return offers, 0
    with open_records(course) as records:
        records.take_in_formgrader()
        offers = list(dict.fromkeys(offers + _given(records)))
        # Only who is who is needed, so a fault in exceptions.csv stops nothing.
        cohorts = list(map(cohort, TermReader(records).assignments()))
    names = set()
    for person in Directory(cohorts).people:
        names |= _words(person.name) | _words(person.id.partition("@")[0])
        keys = [*person.ids, *(id for row in person.rows.values() for id in row.ids)]
        names |= {squash(key.partition("@")[0]) for key in keys}
    names = {name for name in names if len(name) >= _SHORTEST_NAME}
    kept = [
        offer
        for offer in offers
        if not names & _words(offer.remark.text)
        and "@" not in offer.remark.text.replace(" @ ", "")
    ]
    return kept, len(offers) - len(kept)


def _words(text: str) -> set[str]:
    return set(map(squash, re.findall(r"[^\W_]+", text) + text.split()))


def _given(records: Records) -> list[Offer]:
    offers = []
    for name in records.assignments():
        gradebook = records.gradebook(name)
        for student, record in gradebook.records.items():
            result = record.result
            edits = gradebook.edits(student)
            for question in gradebook.questions:
                mark = question_grade(result, edits, question).mark
                for remark in mark.remarks:
                    offers.append(Offer(name, question.id, replace(remark, id="")))
    return offers
