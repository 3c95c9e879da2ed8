"""A table as a spreadsheet saves it: a roster, a platform's export, or marks."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from bs4 import UnicodeDammit

from rbmcourse.errors import CourseError

MAX_MB = 50


@lru_cache(50_000)
def squash(text: str) -> str:
    """Letters and digits only, without case or accents: enough for a column's title, and not for a name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


@lru_cache(50_000)
def spelt(name: str) -> str:
    """Without case, spaces or punctuation. Accents, tones and vowel signs stay: they tell names apart."""
    signs = unicodedata.normalize("NFKC", name.casefold())
    return "".join(sign for sign in signs if unicodedata.category(sign)[0] in "LMN")


def number(text: str) -> float | None:
    """With a decimal point or a decimal comma."""
    plain = re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", text.strip())
    return float(text.replace(",", ".")) if plain else None


def points(text: str) -> float | None:
    """A number from a platform that groups thousands, in any language. None for one such as 2,125."""
    text = re.sub(r"[\s'’]", "", text)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):  # No platform ends three decimals with a zero.
        return float(re.sub("[.,]", "", text)) if text.endswith("0") else None
    return number(re.sub(r"[.,](?=\d{3}[.,])", "", text))


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: dict[int, list[str]]  # By their number in a spreadsheet, without the empty ones.

    @cached_property
    def keys(self) -> list[str]:
        return list(map(squash, self.header))

    def cells(self, row: int) -> dict[str, str]:
        """Those that are not empty, by their column's squashed name."""
        return {
            key: cell.strip() for key, cell in zip(self.keys, self.rows[row], strict=False) if cell.strip()
        }


@dataclass(frozen=True)
class Column:
    """Of grades, in an export."""

    index: int
    title: str
    maximum: float | None


def read_sheet(path: Path, known: Collection[str], limit_mb: int = MAX_MB) -> Sheet:
    """The header is the row, under any separator, with the most `known` names. With none, it is empty."""
    if path.stat().st_size > limit_mb * 10**6:
        raise CourseError(f"{path} is larger than the limit of {limit_mb} MB.")
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise CourseError(f"{path} is not a CSV file. In your spreadsheet, save it as CSV.")
    text, best = unicodedata.normalize("NFC", text), (0, 0, 0, "")

    def rows(separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)

    try:
        for separator in ",;\t|":
            for place, row in zip(range(1, 51), rows(separator), strict=False):
                best = max(best, (len(set(known) & set(map(squash, row))), len(row), -place, separator))
        found, _, place, separator = best
        table = {n: row for n, row in enumerate(rows(separator or ","), start=1) if "".join(row).strip()}
    except csv.Error as error:
        raise CourseError(f"{path} cannot be read as CSV: {error}.") from None
    if not found:
        return Sheet([], table)
    header = [name.strip() for name in table[-place]]
    return Sheet(header, {n: row for n, row in table.items() if n > -place and row != table[-place]})
