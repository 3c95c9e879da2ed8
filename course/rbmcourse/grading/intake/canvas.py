"""Canvas names a file `name_[LATE_]USER_ATTACHMENT_FILE`. Attachments are numbered as they arrive."""

import re

from rbmcourse.grading.values import Student

NAME = re.compile(
    r"(?P<name>[^_]+?(?:_[^_\d]+)*?)_(?P<late>(?i:late)_)?(?P<number>\d+)_"
    r"(?:(?P<stamp>\d{3,})_.|(?:text|link)\.html$)"
)


def student(part: str) -> Student | None:
    match = NAME.match(part)
    return match and Student(f"{match['name']}_{match['number']}", match["name"], "canvas", match["number"])


def is_late(part: str) -> bool:
    return bool((match := NAME.match(part)) and match["late"])
