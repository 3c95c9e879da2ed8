"""Reading polygons from text files, in the layouts that the 2008 assignment describes."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rbmlib.inputs import Array

MAX_BYTES = 50_000_000
_CLASSES = {"triangle": "0", "rectangle": "1"}
_LABEL_COLUMNS = {"label", "class", "classe", "category", "catégorie", "categorie", "target", "shape", "y"}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf")
_SPREADSHEET_ERROR = re.compile(r"#(n/a|div/0!|value!|ref!|name\?|num!|null!)")  # Not a comment.
_BINARY_FORMATS = {
    b"MATLAB": "a binary MATLAB file. In MATLAB or Octave, load it and run save('X.txt', 'X', '-ascii')",
    b"\x89HDF": "a binary HDF5 file. Export its matrix as text",
    b"\x93NUMPY": "a binary NumPy file. Read it with np.load, or write it as text with np.savetxt",
    b"PK\x03\x04": "a zip archive or a spreadsheet workbook. Unzip it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "a spreadsheet workbook. Save the sheet as CSV",
    b"\x1f\x8b": "compressed with gzip. Decompress it",
}


@dataclass
class _Table:
    """The rows of 0 and 1 in a file by line number, and the words on the last line above them."""

    path: Path
    rows: dict[int, list[int]]
    heading: list[str]


def load_polygons(path: str | Path, labels: str | Path | None = None) -> tuple[Array, Array]:
    """X (n, 100) and y (n,), from one file with each image after its label, or from two files.

    An image is one row of 100 pixels or ten rows of ten. Values are separated by spaces, tabs, commas
    or semicolons, or not at all. Titles, column names, `#` lines and empty rows are skipped. A PLearn
    size line (`rows cols` or `#size: rows cols`) is checked against the contents.
    """
    table = _read_table(Path(path))
    if labels is None:
        records = _records(table, labelled=True)
        return records[:, 1:].astype(float), records[:, 0]
    X, y = _records(table, labelled=False), _labels(_read_table(Path(labels)))
    if len(X) != len(y):
        raise ValueError(f"{path} holds {len(X)} images but {labels} holds {len(y)} labels.")
    return X.astype(float), y


def _labels(table: _Table) -> Array:
    for line, row in table.rows.items():
        if len(row) > 1 and len(table.rows) > 1:
            raise ValueError(f"{table.path}, line {line}: {len(row)} values where one label should be.")
    return np.concatenate(list(table.rows.values()))


def _records(table: _Table, labelled: bool) -> Array:
    """Join rows into images, refusing any row that would shift the pixels of those after it."""
    size = 100 + labelled
    values: list[int] = []
    for line, row in table.rows.items():
        missing = size - len(values) % size
        allowed = {101: (101, 11, 1), 100: (100, 10)}.get(missing, (10,))
        if len(row) not in allowed:
            advice = {
                (101, 100): " If the labels are in another file, pass it as labels=...",
                (100, 101): " If each row starts with its label, leave labels= out.",
                (101, 102): " If the first column numbers the rows, remove it.",
            }.get((missing, len(row)), "")
            expected = " or ".join(map(str, allowed))
            raise ValueError(f"{table.path}, line {line}: {len(row)} values, expected {expected}.{advice}")
        values += row
    if len(values) % size:
        raise ValueError(f"{table.path} ends in the middle of an image. It may have been cut short.")
    records = np.reshape(values, (-1, size))
    return records[:, _column_order(table.heading)] if len(table.heading) == size else records


def _column_order(names: list[str]) -> list[int]:
    """Where columns have names, the label goes first, then the pixels by the numbers in their names."""
    places = [(name not in _LABEL_COLUMNS, [int(n) for n in re.findall(r"\d+", name)]) for name in names]
    return sorted(range(len(names)), key=places.__getitem__)


def _read_table(path: Path) -> _Table:
    table = _Table(path, {}, [])
    declared = None
    for number, line in enumerate(_read_text(path).lower().splitlines(), start=1):
        words = _split(line)
        if size := re.match(r"\W*#\s*size:\W*(\d+)\W+(\d+)", line):
            declared = int(size[1]) * int(size[2])
        elif not words or (words[0].startswith(("#", "%")) and not _SPREADSHEET_ERROR.fullmatch(words[0])):
            continue
        elif not table.rows and len(words) == 2 and all(map(str.isdecimal, words)) and _is_size(words):
            declared = int(words[0]) * int(words[1])
        elif not table.rows and _is_heading(words):
            table.heading = words
        else:
            table.rows[number] = [bit for word in words for bit in _bits(word, path, number)]
    found = sum(map(len, table.rows.values()))
    if not found:
        raise ValueError(f"{path} holds no rows of 0 and 1: it is empty, or it is not a polygon file.")
    if declared not in (None, found):
        raise ValueError(f"{path}: the size header promises {declared} values, but there are {found}.")
    return table


def _split(line: str) -> list[str]:
    if ";" in line or "\t" in line:
        line = re.sub(r"(?<=\d),(?=\d)", ".", line)  # Between such separators, a comma is a decimal mark.
    return [_CLASSES.get(word, word) for word in re.findall(r"""[^\s,;|"']+""", line)]


def _is_size(words: list[str]) -> bool:
    """`200 101` is a size. `1 0011000000` is a label and pixels, and `0 1` is two labels."""
    return max(map(len, words)) < 10 and max(map(int, words)) > 1


def _is_heading(words: list[str]) -> bool:
    """A title or column names, as opposed to a first row of data with a typing mistake in it."""
    if len(words) > 2 and words == [str(i) for i in range(len(words))]:
        return True
    numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words)
    return numbers < len(words) and sum(set(word) <= set("01.e+") for word in words) < max(len(words) - 1, 2)


def _bits(word: str, path: Path, line: int) -> list[int]:
    if len(word) in (1, 10, 11, 100, 101) and set(word) <= {"0", "1"}:
        return [int(digit) for digit in word]
    if _NUMBER.fullmatch(word) and float(word) in (0, 1):
        return [int(float(word))]
    raise ValueError(f"{path}, line {line}: found {word[:30]!r}, but pixels and labels must be 0 or 1.")


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB for a polygon file.")
    data = path.read_bytes()
    for signature, description in _BINARY_FORMATS.items():
        if data.startswith(signature) and b"\0" in data:
            raise ValueError(f"{path} is {description}, then load the result.")
    if b"\0" in data:
        raise ValueError(f"{path} is a binary file or UTF-16 text. Save it as plain UTF-8 text.")
    return data.decode("utf-8-sig", errors="replace")  # Only titles and comments can hold accents.
