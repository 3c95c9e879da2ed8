"""Moodle names a folder or a file `Full Name_NUMBER_assignsubmission_file_`, for the last attempt."""

import re

from rbmcourse.grading.values import Student

NAME = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_(?:file|onlinetext)(?:_|$)")


def student(part: str) -> Student | None:
    match = NAME.match(part)
    return match and Student(f"{match['name']}_{match['number']}", match["name"], "moodle", match["number"])
