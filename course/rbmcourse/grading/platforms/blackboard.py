"""Blackboard names a file `TITLE_USER_attempt_TIME_FILE`, and adds a receipt to each attempt.

The word `attempt` is in the teacher's language.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile

from rbmcourse.grading.sheets import Column, Sheet, points
from rbmcourse.grading.values import Student

NAME = re.compile(r"(?P<head>.+?)_[^\W\d_]+_(?P<stamp>\d{4}(?:-\d\d){5})(?:_|(?P<receipt>\.txt)$)")
_COLUMN = re.compile(r"(?P<title>.*) \[[^\[\]]*?(?P<maximum>\d[\d.,\s]*)[^\[\]]*\] *\|\d+")
CAPS = False
EXPORT = "Blackboard: in the Grade Center, choose Work Offline, then Download."
UPLOAD = (
    "In the Grade Center, choose Work Offline, then Upload, with upload.csv (comma). Tick its one column."
)
FEEDBACK = (
    "Blackboard has no bulk upload, so attach each student's page from feedback.zip to their attempt's "
    "feedback, or e-mail it."
)


def student(part: str, title: str = "") -> Student | None:
    match = NAME.match(part)
    return match and Student(match["head"].removeprefix(title))


def stamp(part: str) -> str:
    return match["stamp"].zfill(20) if (match := NAME.match(part)) else ""


def is_receipt(part: str) -> bool:
    return bool((match := NAME.match(part)) and match["receipt"])


def title(
    paths: Iterable[str], receipts: Iterable[tuple[str, bytes]], assignment: str, earlier: Mapping[str, str]
) -> str:
    """Both the title and a user's name may hold underscores, so this finds where one ends.

    `earlier` gives each known id, with the path of the file that it last came from, if any.
    """
    heads = {head for path in paths for head in _heads(path)}

    def guesses() -> Iterator[str]:
        yield from (head.removesuffix(id) for id, path in earlier.items() for head in _heads(path))
        for path, text in receipts:
            if user := re.match(rb".*\((.+)\)", text):  # Name: Full Name (user)
                yield _heads(path)[-1].removesuffix(user[1].decode(errors="replace"))
        yield f"{assignment}_"
        for id in sorted(earlier, key=len, reverse=True):
            yield from (head.removesuffix(id) for head in heads if head.endswith(f"_{id}"))

    words = zip(*(head.split("_")[:-1] for head in heads), strict=False)
    shared = "".join(f"{same[0]}_" for same in takewhile(lambda column: len(set(column)) == 1, words))
    return next((t for t in guesses() if t.endswith("_") and shared.startswith(t)), shared)


def _heads(path: str) -> list[str]:
    return [match["head"] for part in path.split("/") if (match := NAME.match(part))]


def recognises(sheet: Sheet) -> bool:
    return bool(columns(sheet))


def participant(_sheet: Sheet, _row: int) -> str:
    return ""


def columns(sheet: Sheet) -> list[Column]:
    found = ((index, _COLUMN.fullmatch(name)) for index, name in enumerate(sheet.header))
    return [
        Column(index, match["title"], points(match["maximum"].rstrip("., ")))
        for index, match in found
        if match
    ]


def kept(sheet: Sheet, column: Column) -> list[int]:
    return [*range(columns(sheet)[0].index), column.index]


def is_locked(_sheet: Sheet, _row: int, _column: Column) -> bool:
    return False
