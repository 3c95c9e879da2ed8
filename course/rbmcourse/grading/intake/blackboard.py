"""Blackboard names a file `TITLE_USER_attempt_TIME_FILE`, and adds a receipt to each attempt."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from itertools import takewhile

from rbmcourse.grading.intake.files import File
from rbmcourse.grading.notes import Unusable
from rbmcourse.grading.values import Student

NAME = re.compile(r"(?P<head>.+?)_attempt_(?P<stamp>\d{4}(?:-\d\d){5})(?:_|(?P<receipt>\.txt)$)")


def student(part: str, title: str) -> Student | None:
    match = NAME.match(part)
    return match and Student(match["head"].removeprefix(title))


def is_receipt(file: File) -> bool:
    return bool((match := NAME.match(file.parts[-1])) and match["receipt"])


def title(files: list[File], assignment: str, earlier: Mapping[str, str]) -> str:
    """Both the title and a user's name may hold underscores, so this finds where one ends.

    `earlier` gives each known id, with the path of the file that it last came from, if any.
    """
    heads = {head for file in files for head in _heads(file.path)}

    def guesses() -> Iterator[str]:
        yield from (head.removesuffix(id) for id, path in earlier.items() for head in _heads(path))
        for receipt in filter(is_receipt, files):
            with contextlib.suppress(Unusable):
                if user := re.match(rb".*\((.+)\)", receipt.read()):  # Name: Full Name (user)
                    yield _heads(receipt.path)[-1].removesuffix(user[1].decode(errors="replace"))
        yield f"{assignment}_"
        for id in sorted(earlier, key=len, reverse=True):
            yield from (head.removesuffix(id) for head in heads if head.endswith(f"_{id}"))

    words = zip(*(head.split("_")[:-1] for head in heads), strict=False)
    shared = "".join(f"{same[0]}_" for same in takewhile(lambda column: len(set(column)) == 1, words))
    return next((t for t in guesses() if t.endswith("_") and shared.startswith(t)), shared)


def _heads(path: str) -> list[str]:
    return [match["head"] for part in path.split("/") if (match := NAME.match(part))]
