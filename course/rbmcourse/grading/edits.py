"""Marks are stored as edits, which are added and never changed.

An edit is in force unless the author of another had seen it. That depends only on which
edits there are. So the order of imports cannot matter, and a second import of the same
file does nothing.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto

from rbmcourse.notebook.cells import digest
from rbmcourse.notebook.questions import Item, Question

FORMGRADER = "formgrader"
_ROUNDING = 0.005  # A person who names a score gives two decimals.


class Field(StrEnum):
    """What an edit sets. The gradebook stores these by name."""

    MARK = auto()
    COMMENT = auto()
    EXTRA_CREDIT = auto()
    # These two belong to the question, and to no student.
    POINTS = auto()  # Of a rubric's item.
    # The teacher's word that an earlier wording asks the same as a later one.
    WORDING = auto()


@dataclass(frozen=True)
class Remark:
    """A marker's own addition to the rubric."""

    text: str
    points: float


@dataclass(frozen=True)
class Mark:
    score: float | None = None  # As the marker saw it. None is "not marked".
    out_of: float = 0.0
    ticked: tuple[str, ...] = ()  # The ids of the rubric's items.
    remarks: tuple[Remark, ...] = ()
    # Then the score follows the points of its items. Otherwise it is a free score.
    by_rubric: bool = False


@dataclass(frozen=True)
class Edit:
    # A grade id. Formgrader also takes comments on answer cells that carry no points.
    question: str
    field: Field
    # A digest of the answer that was read, or "" if that is not known. For POINTS, the
    # item.
    answer: str
    wording: str  # A digest of the question as it was then.
    mark: Mark = Mark()  # For a comment, the score that was given with it.
    text: str = ""  # The comment. For WORDING, the later wording.
    saw: tuple[str, ...] = ()  # The ids of the edits that its author had seen.
    replaces: tuple[float, ...] = ()  # A spreadsheet knows no ids, so it names scores.
    marker: str = ""
    time: str = ""  # From the marking page only, as text that sorts.
    source: str = FORMGRADER  # Or the name of a file.
    id: str = ""


def identified(edit: Edit) -> Edit:
    """The edit with its id, which is a digest of what its author said.

    The name of the file is left out, so a renamed file gives the same edits.
    """
    said = [
        edit.question,
        edit.field,
        edit.answer,
        edit.wording,
        edit.mark.score,
        edit.text,
        edit.marker,
    ]
    occasion = (
        [edit.time]
        if edit.time
        else [edit.mark.out_of, sorted(edit.saw), sorted(edit.replaces)]
    )
    return replace(edit, id=digest(said, occasion)[:12])


def of(edits: Collection[Edit], question: str, field: Field) -> list[Edit]:
    """The edits of one field of one question, sorted by id."""
    found = [
        edit for edit in edits if edit.question == question and edit.field == field
    ]
    return sorted(found, key=lambda edit: edit.id)


def in_force(edits: Sequence[Edit]) -> list[Edit]:
    """The edits of one field that no other edit replaces."""
    unseen = [
        edit for edit in edits if not any(_supersedes(other, edit) for other in edits)
    ]
    # Spreadsheets can replace each other's scores in a circle.
    return unseen or list(edits)


def _supersedes(new: Edit, old: Edit) -> bool:
    if _had_seen(new, old):
        return True
    if _had_seen(old, new) or not _names_the_score(new, old):
        return False
    named_by_new = set(new.replaces)
    named_by_old = set(old.replaces)
    # Each would replace the other. The one that knew of more came later.
    if _names_the_score(old, new):
        return named_by_new > named_by_old
    # Two that name the same were written side by side.
    return named_by_new != named_by_old


def _had_seen(new: Edit, old: Edit) -> bool:
    """Whether the author of `new` had seen `old`.

    A browser always shows a marker their own earlier edit, imported or not.
    """
    same_page = new.marker == old.marker and new.answer == old.answer
    return old.id in new.saw or (same_page and "" < old.time < new.time)


def _names_the_score(new: Edit, old: Edit) -> bool:
    score = scaled(old.mark, new.mark.out_of)
    return score is not None and any(
        abs(score - named) <= _ROUNDING for named in new.replaces
    )


def scaled(mark: Mark, points: float) -> float | None:
    """The mark's score, scaled to be out of `points`."""
    if mark.score is None or not mark.out_of:
        return mark.score
    return round(mark.score * points / mark.out_of, 6)


def rescored(mark: Mark, question: Question) -> Mark:
    """The mark under the points and the rubric that the question has now."""
    factor = question.points / mark.out_of if mark.out_of else 1.0
    remarks = tuple(
        Remark(remark.text, round(remark.points * factor, 6)) for remark in mark.remarks
    )
    score = scaled(mark, question.points)
    if mark.by_rubric:
        earned = [item.points for item in question.items if item.id in mark.ticked]
        score = total(
            [*earned, *(remark.points for remark in remarks)], question.points
        )
    return Mark(score, question.points, mark.ticked, remarks, mark.by_rubric)


def total(parts: Sequence[float], maximum: float) -> float:
    return round(min(max(sum(parts), 0.0), maximum), 6)


def amended(question: Question, edits: Collection[Edit]) -> Question:
    """The question with markers' changes of points, and confirmed rewordings."""
    changes = of(edits, question.id, Field.POINTS)
    items = tuple(
        _with_points(item, question.points, changes) for item in question.items
    )

    confirmations = of(edits, question.id, Field.WORDING)
    alike = {question.wording}
    while (
        earlier := {edit.wording for edit in confirmations if edit.text in alike}
        - alike
    ):
        alike |= earlier
    return replace(
        question, items=items, reworded=tuple(sorted(alike - {question.wording}))
    )


def _with_points(item: Item, out_of: float, changes: Sequence[Edit]) -> Item:
    own = [edit for edit in changes if edit.answer == item.version]
    proposed = {scaled(edit.mark, out_of) or 0.0 for edit in in_force(own)}
    if len(proposed) == 1:
        return replace(item, points=proposed.pop())
    return replace(item, disputed=tuple(sorted(proposed)))
