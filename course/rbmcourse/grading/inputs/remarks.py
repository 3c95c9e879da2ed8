"""course/remarks.csv: last year's remarks, which the marking page offers again."""

import re
from pathlib import Path
from typing import NamedTuple

from rbmcourse.errors import CourseError
from rbmcourse.grading.edits import Remark
from rbmcourse.grading.sheets import number, read_sheet

PATH = "course/remarks.csv"
COLUMNS = ["assignment", "question", "points", "remark"]


class Offer(NamedTuple):
    assignment: str
    question: str
    remark: Remark


def read(root: Path) -> list[Offer]:
    if not (root / PATH).exists():
        return []
    sheet = read_sheet(root / PATH, COLUMNS)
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
