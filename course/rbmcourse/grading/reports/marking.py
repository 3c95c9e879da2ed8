"""The marking page: one file, with a question's answers across the class. templates/marking/ runs it."""

import base64
import contextlib
import hashlib
import io
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from importlib import resources
from itertools import takewhile
from typing import Any

from markupsafe import Markup
from nbformat import NotebookNode
from PIL import Image

from rbmcourse.grading import edits as table
from rbmcourse.grading.cells import Item, Question, digest
from rbmcourse.grading.edits import Edit, Field, Mark, of
from rbmcourse.grading.reports.likeness import Likeness
from rbmcourse.grading.reports.pages import TEMPLATES
from rbmcourse.grading.reports.rendering import render
from rbmcourse.grading.reports.sections import Output, Section, asked_about, sections
from rbmcourse.grading.rubric import Key
from rbmcourse.grading.values import Comment, Line, Standing

_PNG = "data:image/png;base64,"
_MAX_PIXELS = 4_000_000  # A larger figure is never unpacked here.
_LONGEST_OUTPUT = 20_000  # Characters from one cell.
_SCRIPTS = ("storage", "marks", "format_2", "screen", "keys")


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
    amendments: Sequence[Edit]  # The edits that belong to the questions.
    aliases: Mapping[str, str]  # By submission. An id would hold a name.
    names: Mapping[str, str]  # Likewise, and only if the teacher asks for them.


class _Blocks(dict[str, int]):
    """Figures, outputs and code, which the page holds once however many students have them."""

    def number(self, block: str) -> int:
        return self.setdefault(block, len(self))


def shares(pile: Pile, questions: Sequence[Question], markers: int) -> list[list[Question]]:
    """Whole questions, so that each is marked one way, and about as much reading for everyone."""

    def reading(question: Question) -> int:
        answers = (work[question.id].answer for work in pile.work.values())
        return sum(200 + min(len(cell.source), 2000) for cells in answers for cell in cells)

    piles: list[list[Question]] = [[] for _ in range(markers)]
    for question in sorted(questions, key=reading, reverse=True):
        min(piles, key=lambda share: (sum(map(reading, share)), len(share))).append(question)
    return [sorted(share, key=list(questions).index) for share in piles]


def page(pile: Pile, questions: Sequence[Question], part: str = "") -> str:
    shared = _Blocks()
    asked = sections(pile.release)
    data = {
        "assignment": pile.name,
        "course": pile.course,
        "part": part,
        "hasNames": bool(pile.names),
        "questions": [_question(pile, question, asked[question.id], shared) for question in questions],
    }
    folder = resources.files(__package__) / "templates" / "marking"
    script = "\n".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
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


def _question(pile: Pile, question: Question, asked: Section, blocks: _Blocks) -> dict[str, Any]:
    groups: dict[str, dict[str, Any]] = {}
    for standing in sorted(pile.standings, key=lambda standing: pile.aliases[standing.source]):
        line = next(line for line in standing.lines if line.question.id == question.id)
        answer, student = _work(pile, standing, line, asked, blocks)
        answer["mark"] = _mark(standing, line)
        groups.setdefault(digest(_meaning(answer)), answer | {"students": []})["students"].append(student)
    key = pile.keys[question.id]
    # In an order that says nothing of who wrote what.
    order = sorted(groups, key=lambda name: (bool(groups[name]["html"]), name))
    return {
        "id": question.id,
        "title": asked.title or question.id,
        "points": question.points,
        "wordings": [question.wording, *question.reworded],
        "html": _text(asked.text[-1:]),
        "context": _text(asked.text[:-1]),
        "model": _cell(NotebookNode(key.cell, source=key.model)),
        "items": [_item(item, question, pile.amendments) for item in question.items],
        "answers": [groups[name] for name in order],
    }


def _work(
    pile: Pile, standing: Standing, line: Line, asked: Section, blocks: _Blocks
) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a mark may depend on, and then what else the page shows of one student."""
    name = line.question.id
    work = pile.work[standing.source]
    section = work[name]
    earlier = [work[other] for other in takewhile(name.__ne__, work)]
    others = [output for other in work.values() for output in other.outputs if output not in section.outputs]
    named = asked_about("\n".join(cell.source for cell in asked.text[-1:]), others)
    nearest = next((other.outputs for other in reversed(earlier) if other.outputs), [])
    in_view = [*section.outputs, *named] or nearest
    out_of_view = [output for other in earlier for output in other.outputs if output not in in_view]

    wording = pile.wordings[standing.source].get(name, "")
    answer = {
        "html": "".join(map(_cell, section.answer)),
        "wording": blocks.number(render(wording) if wording else ""),
        "outputs": [_output(output, blocks) for output in in_view],
        "key": render(line.outcome.key) if line.outcome.key else "",
    }
    if line.outcome.share is not None:  # It was left blank, though a figure may still earn something.
        answer |= {"html": "", "wording": blocks.number("")}
    code = [cell for other in [*earlier, section] for cell in other.work if cell.cell_type == "code"]
    twins = pile.likeness.others(standing.source, name)[:20]
    student = {
        "id": pile.aliases[standing.source],
        "name": pile.names.get(standing.source, ""),
        "read": f"{line.outcome.answer}:{line.question.wording}",
        "earlier": [_output(output, blocks) for output in out_of_view],
        "code": [blocks.number(cell.source) for cell in code],
        "model": pile.likeness.to_model.get((standing.source, name), 0),
        "twins": [pile.names.get(twin, "") for twin in twins],
    }
    return answer, student


def _meaning(answer: dict[str, Any]) -> dict[str, Any]:
    """A browser shows a run of spaces as one, except in code."""
    html = answer["html"]
    return answer if "<pre" in html or "<code" in html else answer | {"html": html.split()}


def _output(output: Output, blocks: _Blocks) -> dict[str, Any]:
    text = output.text
    if len(text) > _LONGEST_OUTPUT:
        half = _LONGEST_OUTPUT // 2
        text = f"{text[:half]}\n[{len(text) - 2 * half} characters are left out here.]\n{text[-half:]}"
    return {
        "caption": output.caption or output.heading,
        "figures": [blocks.number(figure) for figure in output.figures],
        "text": blocks.number(text),
    }


def _item(item: Item, question: Question, amendments: Sequence[Edit]) -> dict[str, Any]:
    changes = [edit for edit in of(amendments, question.id, Field.POINTS) if edit.answer == item.version]
    return asdict(item) | {"html": render(item.text), "version": item.version} | _seen(changes)


def _seen(edits: Sequence[Edit]) -> dict[str, Any]:
    """What an edit made on this page will replace, and how a browser tells which of its own have arrived."""
    return {
        "replaces": " ".join(sorted(f"#{edit.id}" for edit in edits)),
        "imported": sorted(f"{edit.field} {edit.marker} #{edit.time}" for edit in edits if edit.time),
    }


def _mark(standing: Standing, line: Line) -> dict[str, Any]:
    """What the table holds. A blank answer's automatic 0 is not a marker's decision."""
    warnings = []
    earlier = [edit for edit in line.stale if edit.field == Field.MARK]
    if line.dispute:
        warnings.append(f"Markers disagree: {' against '.join(line.sides)}. Your mark will settle it.")
    elif earlier:
        what = (
            "wording of the question" if earlier[0].answer == line.outcome.answer else "version of the answer"
        )
        warnings.append(f"This got {line.mark.score:g}, perhaps for an earlier {what}. Mark it again.")
    comment = standing.comments.get(line.question.id, Comment("", False))
    if comment.stale:
        warnings.append("The comment was made on an earlier version.")

    mark = Mark() if earlier else line.mark
    edits = [edit for edit in line.history if edit.field in (Field.MARK, Field.COMMENT)]
    return {
        "score": mark.score,
        "byRubric": mark.by_rubric,
        "ticked": sorted(mark.ticked),
        "remarks": [asdict(remark) for remark in mark.remarks],
        "comment": comment.text,
        "warnings": warnings,
        "standing": {
            field: [
                {"id": edit.id, "marker": edit.marker}
                for edit in table.standing(of(edits, line.question.id, field))
            ]
            for field in (Field.MARK, Field.COMMENT)
        },
    } | _seen(edits)


def _text(cells: Sequence[NotebookNode]) -> str:
    return "".join(map(_cell, cells))


def _cell(cell: NotebookNode) -> str:
    if cell.cell_type == "code":
        return Markup("<pre>{}</pre>").format(cell.source)
    return render(cell.source, cell.get("attachments"))
