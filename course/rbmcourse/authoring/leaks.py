"""Finding a master's answers in a file that is about to go to students."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from nbformat import NotebookNode

from rbmcourse import kit
from rbmcourse.authoring.contents import CannotOpen, texts
from rbmcourse.notebook.cells import grade_id

MARKER = re.compile(
    r"BEGIN\s(SOLUTION|HIDDEN\sTESTS|MARK\sSCHEME)|\*\*(Model answer|Rubric)"
)
# In characters, without spaces.
_SHORTEST = 8  # A shorter line or phrase could be anyone's.
_TELLING = 40  # One so long was not written twice by chance.


@dataclass(frozen=True)
class Secret:
    """What a release leaves out of one cell, without its layout and markup."""

    name: str
    is_code: bool
    pieces: tuple[str, ...]  # Lines of code, or phrases.


def answers(name: str, master: NotebookNode, release: NotebookNode) -> Iterator[Secret]:
    visible = "\n".join(cell.source for cell in release.cells)
    squeezed = {is_code: _squeeze(visible, is_code) for is_code in (True, False)}
    for number, cell in enumerate(master.cells, start=1):
        is_code = cell.cell_type == "code"
        pieces = [
            piece
            for piece in _pieces(cell.source, is_code)
            if piece not in squeezed[is_code]
        ]
        if pieces:
            yield Secret(
                f"the cell {grade_id(cell) or number} of {name}'s master",
                is_code,
                tuple(pieces),
            )


def in_module(name: str, source: str) -> Secret:
    return Secret(name, True, tuple(_pieces(source, is_code=True)))


def _pieces(source: str, is_code: bool) -> list[str]:
    if is_code:
        lines = [line.partition("#")[0] for line in source.splitlines()]
        parts = [line for line in lines if re.search(r"[=(]|\breturn\b", line)]
    else:
        parts = re.split(r"[.?!:]\s|。|\n\s*\n|\$+[^$]*\$+", MARKER.sub("", source))
    squeezed = dict.fromkeys(_squeeze(part, is_code) for part in parts)
    return [piece for piece in squeezed if len(piece) >= _SHORTEST]


def _squeeze(text: str, is_code: bool) -> str:
    text = unicodedata.normalize("NFKC", text)
    if is_code:
        return re.sub(r"""[\s"'‘’“”]+""", "", text)
    return re.sub(r"[\W_]+", "", text.casefold())


def leak(data: bytes, secrets: Sequence[Secret], is_lesson: bool = False) -> str:
    """Which answer the file gives away, in words, or "" if none.

    A lesson teaches the answers, and shows the library's code. So it counts as a leak
    only if it holds most of an answer, not counting lines of rbmlib. Any other file
    counts if it holds one telling line or phrase, or half of an answer.
    """
    try:
        return _first_leak(texts(data), secrets, is_lesson)
    except CannotOpen:
        return (
            "parts that cannot be opened, and so cannot be searched for answers. If it "
            "is not damaged, save it with no password, and any archive as a zip"
        )


def _first_leak(
    contents: Iterable[str], secrets: Sequence[Secret], is_lesson: bool
) -> str:
    holds = _is_repeated if is_lesson else _is_quoted
    for text in contents:
        if marker := MARKER.search(text):
            return f"`{marker[0]}`"
        squeezed = {is_code: _squeeze(text, is_code) for is_code in (True, False)}
        for answer in secrets:
            found = [
                piece for piece in answer.pieces if piece in squeezed[answer.is_code]
            ]
            if found and holds(answer, found):
                kind = "code" if answer.is_code else "words"
                return f"{kind} from {answer.name}"
    return ""


def _is_quoted(answer: Secret, found: list[str]) -> bool:
    has_telling_piece = any(len(piece) >= _TELLING for piece in _not_public(found))
    is_half = (
        2 * _length(found) >= _length(answer.pieces) and _length(found) >= _TELLING
    )
    return has_telling_piece or is_half or len(found) == len(answer.pieces)


def _is_repeated(answer: Secret, found: list[str]) -> bool:
    length = _length(_not_public(found))
    return length >= _TELLING and 2 * length > _length(answer.pieces)


def _length(pieces: Iterable[str]) -> int:
    return sum(map(len, pieces))


def _not_public(pieces: Iterable[str]) -> list[str]:
    return [piece for piece in pieces if piece not in _library()]


@cache
def _library() -> str:
    sources = [
        path
        for name, path in kit.code().items()
        if name.startswith("rbmlib/") and path.suffix == ".py"
    ]
    return _squeeze(
        "\n".join(path.read_text(encoding="utf-8") for path in sources), is_code=True
    )
