"""course/remarks.csv: last year's remarks, which the marking page offers again."""

import re
from pathlib import Path
from typing import NamedTuple

from nbgrader.coursedir import CourseDirectory

from rbmcourse.errors import CourseError
from rbmcourse.grading.edits import Remark
from rbmcourse.grading.records import scoring
from rbmcourse.grading.records.course import Records, open_records
from rbmcourse.grading.reports.tables import write_csv
from rbmcourse.grading.sheets import number, read_sheet, squash
from rbmcourse.grading.term import Term

PATH = "course/remarks.csv"
_COLUMNS = ["assignment", "question", "points", "remark"]
_SHORTEST_NAME = 3  # A shorter part of a name, such as "de", is an ordinary word too.


class Offer(NamedTuple):
    assignment: str
    question: str
    remark: Remark


def read(root: Path) -> list[Offer]:
    if not (root / PATH).exists():
        return []
    sheet = read_sheet(root / PATH, _COLUMNS)
    offers = []
    for row in sheet.rows:
        cells = sheet.cells(row)
        points = number(cells.get("points", "0"))
        if points is None or not {"assignment", "question", "remark"} <= cells.keys():
            raise CourseError(
                f"{PATH}, row {row}: it needs an assignment, a question, a number of "
                "points and a remark."
            )
        # Writing the file put ' before anything like a formula.
        text = re.sub(r"(^|[;\t\n])'(?=[\s\"]*[=+\-@])", r"\1", cells["remark"])
        offers.append(
            Offer(cells["assignment"], cells["question"], Remark(text, points))
        )
    return offers


def write(root: Path, offers: list[Offer]) -> None:
    rows = [
        (name, question, remark.points, remark.text)
        for name, question, remark in offers
    ]
    if rows:
        write_csv(root / PATH, [_COLUMNS, *rows])


def of_course(course: CourseDirectory) -> tuple[list[Offer], int]:
    """Those that it was offered or gave, and how many more name a student."""
    offers = read(Path(course.root))
    if not Path(course.root, course.submitted_directory).exists():
        return offers, 0
    with open_records(course) as records:
        offers = list(dict.fromkeys(offers + _given(records)))
        members = Term(records).directory.members
    names = set()
    for member in members:
        names |= _words(member.name) | _words(member.id.partition("@")[0])
        names |= {squash(key.partition("@")[0]) for key in member.keys}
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
        for student in gradebook.students():
            result = gradebook.record(student).result
            edits = gradebook.edits(student)
            for question in gradebook.questions:
                mark = scoring.question_grade(result, edits, question).mark
                offers += [Offer(name, question.id, remark) for remark in mark.remarks]
    return offers
