"""Reading a table as a spreadsheet saves it: a roster, an export or marks."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from rbmcourse.errors import CourseError
from rbmlib.plumbing.csv_files import read_csv

MAX_MB = 50


@lru_cache(50_000)
def squash(text: str) -> str:
    """The text's letters and digits, without case or accents, to compare titles."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


@lru_cache(50_000)
def name_key(name: str) -> str:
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
    try:
        file = read_csv(path, known, squash, limit_mb)
    except ValueError as error:
        raise CourseError(str(error)) from None
    return Sheet(file.header if file.has_known_name else [], file.rows)
