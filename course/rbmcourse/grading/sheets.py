"""Reading a table as a spreadsheet saves it: a roster, an export or marks."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from rbmcourse.errors import CourseError

MAX_MB = 50


@lru_cache(50_000)
def squash(text: str) -> str:
    """The text's letters and digits, without case or accents, to compare titles."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


@lru_cache(50_000)
def spelt(name: str) -> str:
    """A person's name without case, spaces or punctuation, to compare names.

    Accents, tones and vowel signs stay, because they tell names apart.
    """
    signs = unicodedata.normalize("NFKC", name.casefold())
    return "".join(sign for sign in signs if unicodedata.category(sign)[0] in "LMN")


def number(text: str) -> float | None:
    """Read a number with a decimal point or a decimal comma, or give None."""
    plain = re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", text.strip())
    return float(text.replace(",", ".")) if plain else None


def points(text: str) -> float | None:
    """Read a number that may group its thousands, or give None.

    One such as 2,125 could be read in two ways, so it gives None.
    """
    text = re.sub(r"[\s'’]", "", text)
    # No platform ends three decimals with a zero.
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return float(re.sub("[.,]", "", text)) if text.endswith("0") else None
    return number(re.sub(r"[.,](?=\d{3}[.,])", "", text))


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    # By their number in a spreadsheet, without the empty ones.
    rows: dict[int, list[str]]

    @cached_property
    def keys(self) -> list[str]:
        return list(map(squash, self.header))

    def cells(self, row: int) -> dict[str, str]:
        """The row's cells that are not empty, by the `keys` of their columns."""
        return {
            key: cell.strip()
            for key, cell in zip(self.keys, self.rows[row], strict=False)
            if cell.strip()
        }


@dataclass(frozen=True)
class Column:
    """A column of grades in a platform's export."""

    index: int
    title: str
    maximum: float | None


def read_sheet(path: Path, known: Collection[str], limit_mb: int = MAX_MB) -> Sheet:
    """Read a CSV file. Its header is empty if no row has a `known` column name."""
    if path.stat().st_size > limit_mb * 10**6:
        raise CourseError(f"{path} is larger than the limit of {limit_mb} MB.")
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    text = unicodedata.normalize("NFC", decoded.unicode_markup or "")
    if "\0" in text:
        raise CourseError(
            f"{path} is not a CSV file. In your spreadsheet, save it as CSV."
        )
    try:
        separator, header_row = _find_header(text, set(known))
        rows = {
            number: row
            for number, row in _rows(text, separator)
            if "".join(row).strip()
        }
    except csv.Error as error:
        raise CourseError(f"{path} cannot be read as CSV: {error}.") from None
    if not header_row:
        return Sheet([], rows)
    header = rows[header_row]
    below = {
        number: row
        for number, row in rows.items()
        if number > header_row and row != header
    }
    return Sheet([name.strip() for name in header], below)


def _find_header(text: str, known: set[str]) -> tuple[str, int]:
    """The separator and the row that give the most known names. Row 0 means none."""
    candidates = []
    for separator in ",;\t|":
        for number, row in islice(_rows(text, separator), 50):
            names = len(known.intersection(map(squash, row)))
            # In a tie, the widest row wins, and then the first.
            candidates.append((names, len(row), -number, separator))
    names, _, minus_number, separator = max(candidates, default=(0, 0, 0, ","))
    return separator, -minus_number if names else 0


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline=None)
    return enumerate(
        csv.reader(lines, delimiter=separator, skipinitialspace=True), start=1
    )
