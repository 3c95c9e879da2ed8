"""Reading your own table from a CSV file, as spreadsheets really save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from rbmlib.datasets.tables import Table
from rbmlib.inputs import Array

MAX_BYTES = 100_000_000
MAX_CATEGORIES = 30
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-", "."}
_NUMBER = re.compile(r"[-+−]?(\d[\d.,\s]*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")
_AMOUNT = re.compile(r"\W*\d[\W\d]*")  # Such as $5, 12% or a date.
Rows = dict[int, list[str]]  # By line number.
Column = dict[int, str]


def load_table(
    path: str | Path,
    target: str,
    groups: str | None = None,
    drop: Sequence[str] = (),
    skip_incomplete: bool = False,
) -> Table:
    """Every column is an input but `target`, `groups` and those in `drop`.

    A column of a few words, such as a region, becomes a 0/1 column for each word.
    """
    path = Path(path).expanduser()
    separator, header, rows = _read(path, target)
    y_place = _place(target, header)
    group_place = _place(groups, header) if groups else None
    dropped = [_place(name, header) for name in _as_list(drop)]
    unnamed = [i for i, name in enumerate(header) if not name or "Unnamed: " in name]
    places = sorted({*range(len(header))} - {y_place, group_place, *dropped, *unnamed})

    notes = []
    if any(row[i] for row in rows.values() for i in unnamed):
        notes.append("Left out: a column with no name.")
    for i in list(places):
        if all(_is_missing(row[i]) for row in rows.values()):
            notes.append(f"Left out: {header[i]}, which is empty.")
            places.remove(i)
    needed = [i for i in (y_place, group_place, *places) if i is not None]
    complete = _complete(rows, {i: header[i] for i in needed}, skip_incomplete)
    if len(complete) < len(rows):
        notes.append(f"Left out: {len(rows) - len(complete):,} incomplete rows.")
    if not complete or not places:
        raise ValueError(f"{path.name} has no {'inputs' if complete else 'full rows'}.")

    def column(i: int) -> Column:
        return {line: row[i] for line, row in complete.items()}

    inputs = []
    for i in places:
        inputs += _encoded(header[i], column(i), separator)
    targets = _encoded(header[y_place], column(y_place), separator, is_target=True)
    ((target, y),) = targets
    labels = None
    if group_place is not None:
        labels = np.array([cell.casefold() for cell in column(group_place).values()])
    X = np.column_stack([values for _, values in inputs])
    if repeated := len(X) - len(np.unique(np.c_[X, y], axis=0)):
        notes.append(f"{repeated:,} rows repeat an earlier one. Are they copies?")
    return Table(X, y, labels, [name for name, _ in inputs], target, notes=tuple(notes))


def _as_list(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _read(path: Path, target: str) -> tuple[str, list[str], Rows]:
    """The header is the first row to name the target, and it gives the separator."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path.resolve()}.")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is past the limit of {MAX_BYTES // 10**6} MB.")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    text = unicodedata.normalize("NFC", text)
    if "\0" in text:
        raise ValueError(
            f"{path.name} is a workbook, an archive or UTF-16 text. "
            'Save it as "CSV UTF-8".'
        )
    tops = [
        (line, separator, cells)
        for separator in ";\t,|"
        for line, cells in _rows(text, separator, most=50).items()
        if sum(map(bool, cells)) > 1
    ]
    if not tops:
        raise ValueError(
            f"{path.name} is empty, or has no commas, semicolons or tabs in it."
        )
    tops.sort(key=lambda top: (-sum(map(bool, top[2])) // 2, top[0]))
    headers = [top for top in tops if any(_is_named(cell, target) for cell in top[2])]
    start, separator, header = (headers or tops)[0]
    _place(target, header)

    rows = {}
    for line, cells in _rows(text, separator).items():
        if line > start and any(cells[len(header) :]):
            raise ValueError(
                f"Line {line} has more cells than the header. "
                f"Is there a {separator!r} inside a number or a text?"
            )
        if line > start:
            rows[line] = cells + [""] * (len(header) - len(cells))
    return separator, header, rows


def _rows(text: str, separator: str, most: int | None = None) -> Rows:
    """Those that are not empty."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = {}
    try:
        for row in islice(reader, most):
            if any(cells := [cell.strip() for cell in row]):
                rows[reader.line_num] = cells
    except csv.Error:
        raise ValueError(
            f"A quote is left open before line {reader.line_num}."
        ) from None
    return rows


def _is_named(cell: str, name: str) -> bool:
    """A letter that was not saved as UTF-8 could be any."""
    pattern = re.escape(cell).replace("\ufffd", ".")
    return bool(re.fullmatch(pattern, name.strip(), re.IGNORECASE))


def _place(name: str, header: list[str]) -> int:
    exact = [i for i, cell in enumerate(header) if cell == name]
    places = exact or [i for i, cell in enumerate(header) if _is_named(cell, name)]
    if len(places) != 1:
        listed = ", ".join(header[:30]) + (", …" if len(header) > 30 else "")
        raise ValueError(
            f"{len(places) or 'No'} columns are called {name!r}. They are: {listed}"
        )
    return places[0]


def _is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def _complete(rows: Rows, needed: dict[int, str], skip: bool) -> Rows:
    gaps = {}
    for line, row in rows.items():
        if names := [name for i, name in needed.items() if _is_missing(row[i])]:
            gaps[line] = names[0]
    if gaps and not skip:
        line, name = next(iter(gaps.items()))
        raise ValueError(
            f"Line {line} has no value for {name!r}, and {len(gaps):,} of the "
            f"{len(rows):,} rows lack something. Fill them in, or leave those rows out "
            "with `skip_incomplete=True`."
        )
    return {line: row for line, row in rows.items() if line not in gaps}


def _encoded(
    name: str, column: Column, separator: str, is_target: bool = False
) -> list[tuple[str, Array]]:
    """The columns of numbers that stand for this one, with their names."""
    words = [line for line, cell in column.items() if not _NUMBER.fullmatch(cell)]
    if not words:
        return [(name, _numbers(name, column, separator))]
    advice = "" if is_target else f", or leave it out with `drop=[{name!r}]`"
    cells = np.array([cell.casefold() for cell in column.values()])
    categories = np.unique(cells)
    most = 2 if is_target else min(MAX_CATEGORIES, max(2, len(cells) // 2))
    are_amounts = all(map(_AMOUNT.fullmatch, categories))
    if 2 * len(words) <= len(cells) or len(categories) > most or are_amounts:
        raise ValueError(
            f"Line {words[0]} has {column[words[0]][:40]!r} for {name!r}, which holds "
            f"neither numbers nor a few categories. Make it plain numbers{advice}."
        )
    kept = categories[1:] if len(categories) == 2 else categories
    return [(f"{name} = {word}", (cells == word).astype(float)) for word in kept]


def _numbers(name: str, column: Column, separator: str) -> Array:
    """A comma is a decimal mark too. But 1,200 or 1.200 can also be in thousands."""
    with_comma = [cell for cell in column.values() if "," in cell]
    with_point = [cell for cell in column.values() if "." in cell]
    unusual = with_point if separator == ";" else with_comma
    is_mixed = with_comma and with_point
    if unusual and (is_mixed or all(map(_THOUSANDS.fullmatch, unusual))):
        raise ValueError(
            f"In {name!r}, {unusual[0]!r} could have decimals or thousands. Save it "
            "with decimal points, no mark for thousands, and commas between the cells."
        )
    numbers = []
    for line, cell in column.items():
        try:
            plain = "".join(cell.split()).replace(",", ".").replace("−", "-")
            numbers.append(float(plain))
        except ValueError:
            raise ValueError(
                f"Line {line} has {cell!r} for {name!r}, which is not a plain number. "
                f"Mend it, or leave the column out with `drop=[{name!r}]`."
            ) from None
    return np.array(numbers)
