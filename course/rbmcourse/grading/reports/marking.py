"""The marking page: one file, with a question's answers across the class. templates/marking.js runs it."""

import base64
import contextlib
import hashlib
import io
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from typing import Any

from markupsafe import Markup
from nbformat import NotebookNode
from PIL import Image

from rbmcourse.grading.cells import Question, digest
from rbmcourse.grading.reports.likeness import Likeness
from rbmcourse.grading.reports.pages import TEMPLATES
from rbmcourse.grading.reports.rendering import render
from rbmcourse.grading.reports.rubric import Key
from rbmcourse.grading.reports.sections import Section, sections
from rbmcourse.grading.values import Line, Standing

_PNG = "data:image/png;base64,"
_MAX_PIXELS = 4_000_000  # A larger figure is never unpacked here.


@dataclass(frozen=True)
class Pile:
    """All that there is to mark."""

    name: str
    course: str  # Tells this course's unsaved marks from another's, in a browser's storage.
    release: NotebookNode
    keys: Mapping[str, Key]
    standings: Sequence[Standing]  # One for each submission.
    work: Mapping[str, Mapping[str, Section]]  # By submission, and then by question.
    wordings: Mapping[str, Mapping[str, str]]  # Likewise, where they were asked it in other words.
    likeness: Likeness


def shares(pile: Pile, questions: Sequence[Question], markers: int) -> list[list[Question]]:
    """Whole questions, so that each is marked one way, and about as much reading for everyone."""

    def reading(question: Question) -> int:
        answers = (work[question.id].answers[-1:] for work in pile.work.values() if question.id in work)
        return sum(200 + min(len(cell.source), 2000) for cells in answers for cell in cells)

    piles: list[list[Question]] = [[] for _ in range(markers)]
    for question in sorted(questions, key=reading, reverse=True):
        min(piles, key=lambda share: (sum(map(reading, share)), len(share))).append(question)
    return [sorted(share, key=list(questions).index) for share in piles]


def page(pile: Pile, questions: Sequence[Question], part: str = "") -> str:
    shared: dict[str, int] = {}  # Figures, outputs and code, each once.
    asked = sections(pile.release)
    data = {
        "assignment": pile.name,
        "course": pile.course,
        "part": part,
        "questions": [_question(pile, question, asked[question.id], shared) for question in questions],
    }
    script = TEMPLATES.loader.get_source(TEMPLATES, "marking.js")[0] if TEMPLATES.loader else ""
    checksum = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    with ThreadPoolExecutor() as pool:
        blocks = list(pool.map(_compact, shared))
    return TEMPLATES.get_template("marking.html").render(
        data=data, shared=blocks, script=Markup(script), checksum=checksum
    )


def _compact(block: str) -> str:
    """Figures are most of the page. As lossless WebP they are the same pixels in half the bytes."""
    if block.startswith(_PNG):
        with contextlib.suppress(Exception):  # What Pillow cannot read is left for the browser to try.
            image = Image.open(io.BytesIO(base64.b64decode(block.removeprefix(_PNG))), formats=["PNG"])
            if image.width * image.height <= _MAX_PIXELS:
                image.save(webp := io.BytesIO(), "WEBP", lossless=True, method=1, quality=0)
                return "data:image/webp;base64," + base64.b64encode(webp.getvalue()).decode()
    return block


def _question(pile: Pile, question: Question, asked: Section, shared: dict[str, int]) -> dict[str, Any]:
    key, groups = pile.keys[question.id], dict[str, dict[str, Any]]()
    items = {(item.text, item.points): item for item in key.items}
    for standing in pile.standings:
        line = next(line for line in standing.lines if line.question.id == question.id)
        section = pile.work[standing.source].get(question.id, Section())
        mark, earned = _mark(standing, line), [item.text for item in line.items if item.earned]
        blank, wording = line.outcome.share is not None, pile.wordings[standing.source].get(question.id)
        answer = {
            "html": "" if blank else _answer(section),
            "wording": shared.setdefault(render(wording) if wording and not blank else "", len(shared)),
            "figures": [shared.setdefault(figure, len(shared)) for figure in section.figures],
            "mark": mark | {"earned": earned},
        }
        text = " ".join(cell.source for cell in section.answers[-1:])
        alike = "" if blank else line.outcome.answer if "attachment:" in text else text.split()
        group = groups.setdefault(digest(answer | {"html": alike}), answer | {"students": []})
        code = [cell.source for cell in section.answers[:-1] if cell.cell_type == "code"]
        group["students"].append(
            {
                "id": standing.source,
                "name": standing.display_name,
                "read": line.outcome.answer,
                "printed": shared.setdefault(section.printed[-3000:], len(shared)),
                "code": shared.setdefault("\n\n".join(code), len(shared)),
                "model": pile.likeness.to_model.get((standing.source, question.id), 0),
                "twins": pile.likeness.others(standing.source, question.id)[:20],
            }
        )
        items |= {(item.text, item.points): item for item in line.items}
    latest = {item.text: item for item in items.values()}  # A marker's change of points comes back too.
    return {
        "id": question.id,
        "title": asked.title or question.id,
        "points": question.points,
        "html": "".join(render(cell.source, cell.get("attachments")) for cell in asked.text[-1:]),
        "context": "".join(render(cell.source, cell.get("attachments")) for cell in asked.text[:-1]),
        "model": _cell(key.cell, key.model),
        "items": [asdict(item) | {"html": render(item.text)} for item in latest.values()],
        # In an order that says nothing of who wrote what.
        "answers": [groups[name] for name in sorted(groups, key=lambda n: (bool(groups[n]["html"]), n))],
    }


def _mark(standing: Standing, line: Line) -> dict[str, Any]:
    """What the gradebook holds. A blank answer's automatic 0 is not a marker's decision."""
    scores = sorted({*([line.mark] if line.mark is not None and not line.stale else []), *line.dispute})
    warning = f"Markers disagree: {' against '.join(f'{n:g}' for n in scores)}. Yours will settle it."
    return {
        "score": None if line.stale or line.dispute else line.mark,
        "comment": standing.comments.get(line.question.name, ""),
        "replaces": " ".join(f"{score:g}" for score in scores),
        "warning": warning
        if line.dispute
        else f"An earlier version of this answer got {line.mark}." * line.stale,
    }


def _answer(section: Section) -> str:
    return "".join(_cell(cell, cell.source) for cell in section.answers[-1:]) or "<p>See their work.</p>"


def _cell(cell: NotebookNode, text: str) -> str:
    if cell.cell_type == "code":
        return Markup("<pre>{}</pre>").format(text)
    return render(text, cell.get("attachments"))
