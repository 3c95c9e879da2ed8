"""The marking page: one file that shows the class's answers, a question at a time.

This gathers its data. Its scripts are in templates/marking/.
"""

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

from rbmcourse.grading.edits import (
    Edit,
    Field,
    Mark,
    Remark,
    edits_of,
    in_force,
    rescored,
    with_id,
)
from rbmcourse.grading.outputs.pages import TEMPLATES
from rbmcourse.grading.outputs.rendering import render
from rbmcourse.grading.outputs.sections import Output, Section, asked_about, sections
from rbmcourse.grading.outputs.similarity import Similarity
from rbmcourse.grading.rubric import MarkScheme
from rbmcourse.grading.scoring.grades import Comment, QuestionGrade, StudentGrade
from rbmcourse.notebook.cells import digest
from rbmcourse.notebook.questions import Item, Question

_PNG = "data:image/png;base64,"
_MAX_PIXELS = 4_000_000  # A larger figure is never unpacked here.
_LONGEST_OUTPUT = 20_000  # Characters from one cell.
_SCRIPTS = ("storage", "marks", "format_2", "screen", "keys")


@dataclass(frozen=True)
class ToMark:
    """All that there is to mark."""

    name: str
    # Tells this course's unsaved marks from another's, in a browser's storage.
    course: str
    release: NotebookNode
    keys: Mapping[str, MarkScheme]
    student_grades: Sequence[StudentGrade]  # One for each submission.
    work: Mapping[str, Mapping[str, Section]]  # By submission, and then by question.
    # Likewise, where they were asked it in other words.
    wordings: Mapping[str, Mapping[str, str]]
    similarity: Similarity
    amendments: Sequence[Edit]  # The edits that belong to the questions.
    aliases: Mapping[str, str]  # By submission. An id would hold a name.
    names: Mapping[str, str]  # Likewise, and only if the teacher asks for them.
    remarks: Mapping[str, Sequence[Remark]]  # Last year's, by question.


class _Blocks(dict[str, int]):
    """Figures, outputs and code. The page holds each once, however many share it."""

    def number(self, block: str) -> int:
        return self.setdefault(block, len(self))


def shares(
    keys: Mapping[str, MarkScheme], questions: Sequence[Question], markers: int
) -> list[list[Question]]:
    """Divide the questions among the markers, with about as much reading for each.

    Each question goes to one marker, so that it is marked one way. The reading is
    judged by the model answers, so that new work never moves a question to another
    page.
    """

    def reading(question: Question) -> int:
        return 200 + min(len(keys[question.id].model), 2000)

    piles: list[list[Question]] = [[] for _ in range(markers)]
    for question in sorted(questions, key=reading, reverse=True):
        lightest = min(piles, key=lambda pile: (sum(map(reading, pile)), len(pile)))
        lightest.append(question)
    return [sorted(share, key=list(questions).index) for share in piles]


def page(to_mark: ToMark, questions: Sequence[Question], part: str = "") -> str:
    shared = _Blocks()
    asked = sections(to_mark.release)
    data = {
        "assignment": to_mark.name,
        "course": to_mark.course,
        "part": part,
        "hasNames": bool(to_mark.names),
        "questions": [
            _question(to_mark, question, asked[question.id], shared)
            for question in questions
        ],
    }
    folder = resources.files(__package__) / "templates" / "marking"
    script = "\n".join(
        (folder / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS
    )
    checksum = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    with ThreadPoolExecutor() as pool:
        blocks = list(pool.map(_compact, shared))
    return TEMPLATES.get_template("marking.html").render(
        data=data, shared=blocks, script=Markup(script), checksum=checksum
    )


def _compact(block: str) -> str:
    """Convert a figure to lossless WebP, which takes half the bytes."""
    if block.startswith(_PNG):
        # What Pillow cannot read is left for the browser to try.
        with contextlib.suppress(Exception):
            png = base64.b64decode(block.removeprefix(_PNG))
            image = Image.open(io.BytesIO(png), formats=["PNG"])
            if image.width * image.height <= _MAX_PIXELS:
                webp = io.BytesIO()
                image.save(webp, "WEBP", lossless=True, method=1, quality=0)
                return (
                    "data:image/webp;base64,"
                    + base64.b64encode(webp.getvalue()).decode()
                )
    return block


def _question(
    to_mark: ToMark, question: Question, asked: Section, blocks: _Blocks
) -> dict[str, Any]:
    groups: dict[str, dict[str, Any]] = {}
    by_alias = sorted(
        to_mark.student_grades, key=lambda grade: to_mark.aliases[grade.source]
    )
    for student_grade in by_alias:
        grades = student_grade.question_grades
        question_grade = next(
            each for each in grades if each.question.id == question.id
        )
        answer, student = _work(to_mark, student_grade, question_grade, asked, blocks)
        answer["mark"] = _mark(student_grade, question_grade)
        group = groups.setdefault(digest(_meaning(answer)), answer | {"students": []})
        group["students"].append(student)
    key = to_mark.keys[question.id]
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
        "items": [_item(item, question, to_mark.amendments) for item in question.items],
        "remarks": [asdict(each) for each in _remarks(to_mark, question)],
        "revised": {
            each.id: _remark(each, question, to_mark.amendments)
            for each in question.remarks
        },
        "answers": [groups[name] for name in order],
    }


def _work(
    to_mark: ToMark,
    student_grade: StudentGrade,
    question_grade: QuestionGrade,
    asked: Section,
    blocks: _Blocks,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """One answer's data: what a mark may depend on, and what else is shown."""
    name = question_grade.question.id
    work = to_mark.work[student_grade.source]
    section = work[name]
    earlier = [work[other] for other in takewhile(name.__ne__, work)]
    others = [
        output
        for other in work.values()
        for output in other.outputs
        if output not in section.outputs
    ]
    named = asked_about("\n".join(cell.source for cell in asked.text[-1:]), others)
    nearest = next((other.outputs for other in reversed(earlier) if other.outputs), [])
    in_view = [*section.outputs, *named] or nearest
    out_of_view = [
        output for other in earlier for output in other.outputs if output not in in_view
    ]

    wording = to_mark.wordings[student_grade.source].get(name, "")
    answer = {
        "html": "".join(map(_cell, section.answer)),
        "wording": blocks.number(render(wording) if wording else ""),
        "outputs": [_output(output, blocks) for output in in_view],
        "key": render(question_grade.outcome.key) if question_grade.outcome.key else "",
    }
    # It was left blank, though a figure may still earn something.
    if question_grade.outcome.share is not None:
        answer |= {"html": "", "wording": blocks.number("")}
    code = [
        cell
        for other in [*earlier, section]
        for cell in other.work
        if cell.cell_type == "code"
    ]
    twins = to_mark.similarity.others(student_grade.source, name)[:20]
    student = {
        "id": to_mark.aliases[student_grade.source],
        "name": to_mark.names.get(student_grade.source, ""),
        "read": f"{question_grade.outcome.answer}:{question_grade.question.wording}",
        "earlier": [_output(output, blocks) for output in out_of_view],
        "code": [blocks.number(cell.source) for cell in code],
        "model": to_mark.similarity.to_model.get((student_grade.source, name), 0),
        "twins": [to_mark.names.get(twin, "") for twin in twins],
    }
    return answer, student


def _meaning(answer: dict[str, Any]) -> dict[str, Any]:
    """The answer without differences of spacing that a browser would not show."""
    html = answer["html"]
    return (
        answer if "<pre" in html or "<code" in html else answer | {"html": html.split()}
    )


def _output(output: Output, blocks: _Blocks) -> dict[str, Any]:
    text = output.text
    if len(text) > _LONGEST_OUTPUT:
        half = _LONGEST_OUTPUT // 2
        text = (
            f"{text[:half]}\n[{len(text) - 2 * half} characters are left out here.]\n"
            f"{text[-half:]}"
        )
    return {
        "caption": output.caption or output.heading,
        "figures": [blocks.number(figure) for figure in output.figures],
        "text": blocks.number(text),
    }


def _item(item: Item, question: Question, amendments: Sequence[Edit]) -> dict[str, Any]:
    changes = [
        edit
        for edit in edits_of(amendments, question.id, Field.POINTS)
        if edit.answer == item.version
    ]
    return (
        asdict(item)
        | {"html": render(item.text), "version": item.version}
        | _seen(changes)
    )


def _remarks(to_mark: ToMark, question: Question) -> list[Remark]:
    """Last year's remarks, then the others in the order of their first use."""
    offered = [
        with_id(each, question.points) for each in to_mark.remarks.get(question.id, ())
    ]
    grades = [
        each
        for student_grade in to_mark.student_grades
        for each in student_grade.question_grades
        if each.question.id == question.id
    ]
    in_use = {remark.id for grade in grades for remark in grade.mark.remarks}
    history = sorted(
        (edit for grade in grades for edit in grade.history), key=lambda edit: edit.time
    )
    given = [
        remark for edit in history for remark in rescored(edit.mark, question).remarks
    ]
    found: dict[str, Remark] = {}
    for remark in [*offered, *(each for each in given if each.id in in_use)]:
        found.setdefault(remark.id, remark)
    return list(found.values())


def _remark(
    remark: Item, question: Question, amendments: Sequence[Edit]
) -> dict[str, Any]:
    revisions = edits_of(amendments, question.id, Field.REMARK)
    own = [edit for edit in revisions if edit.answer == remark.id]
    return {
        "text": remark.text,
        "points": remark.points,
        "disputed": remark.disputed,
    } | _seen(own)


def _seen(edits: Sequence[Edit]) -> dict[str, Any]:
    """The edits that the page starts from, and which of a browser's were imported."""
    return {
        "replaces": " ".join(sorted(f"#{edit.id}" for edit in edits)),
        "imported": sorted(
            f"{edit.field} {edit.marker} #{edit.time}" for edit in edits if edit.time
        ),
    }


def _mark(student_grade: StudentGrade, grade: QuestionGrade) -> dict[str, Any]:
    """The mark that the page starts with. A blank answer's automatic 0 is none."""
    name = grade.question.id
    warnings = []
    earlier = [edit for edit in grade.stale if edit.field == Field.MARK]
    if grade.dispute:
        sides = " against ".join(grade.sides)
        warnings.append(f"Markers disagree: {sides}. Your mark will settle it.")
    elif earlier:
        same_answer = earlier[0].answer == grade.outcome.answer
        what = "wording of the question" if same_answer else "version of the answer"
        warnings.append(
            f"This got {grade.mark.score:g}, perhaps for an earlier {what}. Mark it "
            "again."
        )
    comment = student_grade.comments.get(name, Comment("", False))
    if comment.stale:
        warnings.append("The comment was made on an earlier version.")

    fields = (Field.MARK, Field.COMMENT)
    edits = [edit for edit in grade.history if edit.field in fields]
    by_field = {}
    for field in fields:
        found = in_force(edits_of(edits, name, field))
        by_field[field] = [{"id": edit.id, "marker": edit.marker} for edit in found]
    mark = Mark() if earlier else grade.mark
    return {
        "score": mark.score,
        "byRubric": mark.by_rubric,
        "ticked": sorted(mark.ticked),
        "remarks": [asdict(remark) for remark in mark.remarks],
        "comment": comment.text,
        "warnings": warnings,
        "inForce": by_field,
        **_seen(edits),
    }


def _text(cells: Sequence[NotebookNode]) -> str:
    return "".join(map(_cell, cells))


def _cell(cell: NotebookNode) -> str:
    if cell.cell_type == "code":
        return Markup("<pre>{}</pre>").format(cell.source)
    return render(cell.source, cell.get("attachments"))
