"""Marks are stored as edits, which are added and never changed.

An edit is in force unless the author of another had seen it. That depends only on which
edits there are. So the order of imports cannot matter, and a second import of the same
file does nothing.
"""

import re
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
    # These three belong to the question, and to no student.
    POINTS = auto()  # Of a rubric's item.
    REMARK = auto()  # The new text and points of a remark, for all who have it.
    # The teacher's word that an earlier wording asks the same as a later one.
    WORDING = auto()


@dataclass(frozen=True)
class Remark:
    """A marker's own addition to the rubric."""

    text: str
    points: float
    id: str = ""  # It outlasts changes of the text and of the points.


def with_id(remark: Remark, out_of: float) -> Remark:
    """Until it is changed, a remark is known by its text and its share of the points.

    The marking page makes the same id, in remarkId.
    """
    thousandths = int(1000 * remark.points / (out_of or 1) + 1000.5)
    first_id = f"{thousandths}-" + re.sub(r"[:\s]", "_", remark.text)
    return replace(remark, id=remark.id or first_id)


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
    # item, and for REMARK, the remark.
    answer: str
    wording: str  # A digest of the question as it was then.
    mark: Mark = Mark()  # For a comment, the score that was given with it.
    text: str = ""  # The comment or the remark. For WORDING, the later wording.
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


def edits_of(edits: Collection[Edit], question: str, field: Field) -> list[Edit]:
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


def rescored(mark: Mark, question: Question, wording: str = "") -> Mark:
    """The mark under the points, the rubric and the remarks that the question has now.

    `wording` is the one that was marked. If an item has been added or dropped since,
    the ticks no longer fit the rubric, so the mark keeps its score and loses its ticks.
    """
    factor = question.points / mark.out_of if mark.out_of else 1.0
    given = [with_id(remark, mark.out_of) for remark in mark.remarks]
    given = [replace(each, points=round(each.points * factor, 6)) for each in given]
    remarks = tuple(_as_revised(each, question, mark.by_rubric) for each in given)
    remarks = tuple(remark for remark in remarks if remark.text)

    old_rubric = _old_rubric(mark, question, wording)
    if old_rubric is None:
        earned = [item.points for item in question.items if item.id in mark.ticked]
    else:
        shares = [item.points for item in old_rubric if item.id in mark.ticked]
        earned = [share * question.points for share in shares]
    score = scaled(mark, question.points)
    if mark.by_rubric and old_rubric != ():
        parts = [*earned, *(remark.points for remark in remarks)]
        kept = {remark.id for remark in remarks}
        lost_points = any(each.points > 0 for each in given if each.id not in kept)
        # A mark that rested on a remark alone goes when that remark is removed.
        is_unmarked = lost_points and not any(part > 0 for part in parts)
        score = None if is_unmarked else total(parts, question.points)
    if old_rubric is not None or score is None:
        ticked = mark.ticked if old_rubric is None else ()
        return Mark(score, question.points, ticked, remarks)
    return Mark(score, question.points, mark.ticked, remarks, mark.by_rubric)


def _old_rubric(
    mark: Mark, question: Question, wording: str
) -> tuple[Item, ...] | None:
    """The rubric that was ticked, or None for today's. An empty one is not known."""
    old = question.old_rubrics.get(wording)

    def fits(items: Sequence[Item]) -> bool:
        return set(mark.ticked) <= {item.id for item in items}

    # A release can go back to an earlier wording.
    is_back = wording == question.wording and fits(question.items)
    return None if is_back or (old and not fits(old)) else old


def _as_revised(remark: Remark, question: Question, counts: bool) -> Remark:
    """Beside a free score, a remark's points do not count, so only its text changes."""
    for revised in question.remarks:
        if revised.id == remark.id:
            points = revised.points if counts else remark.points
            return Remark(revised.text, points, remark.id)
    return remark


def total(parts: Sequence[float], maximum: float) -> float:
    return round(min(max(sum(parts), 0.0), maximum), 6)


def amended(question: Question, edits: Collection[Edit]) -> Question:
    """The question with markers' changes to its rubric, and confirmed rewordings."""
    changes = edits_of(edits, question.id, Field.POINTS)
    items = tuple(
        _with_points(item, question.points, changes) for item in question.items
    )
    old_rubrics = {
        wording: tuple(_with_points(item, 1.0, changes) for item in rubric)
        for wording, rubric in question.old_rubrics.items()
    }
    revisions = edits_of(edits, question.id, Field.REMARK)
    remarks = tuple(
        _revised_remark([edit for edit in revisions if edit.answer == id], question)
        for id in sorted({edit.answer for edit in revisions})
    )

    confirmations = edits_of(edits, question.id, Field.WORDING)
    alike = {question.wording}
    while (
        earlier := {edit.wording for edit in confirmations if edit.text in alike}
        - alike
    ):
        alike |= earlier
    return replace(
        question,
        items=items,
        old_rubrics=old_rubrics,
        remarks=remarks,
        reworded=tuple(sorted(alike - {question.wording})),
    )


def _revised_remark(revisions: Sequence[Edit], question: Question) -> Item:
    """Of two markers' words for it, the later count. Their points have to agree."""
    current = in_force(revisions)
    last = max(current, key=lambda edit: edit.time)
    proposed = {scaled(edit.mark, question.points) or 0.0 for edit in current}
    points = scaled(last.mark, question.points) or 0.0
    disputed = tuple(sorted(proposed)) if len(proposed) > 1 else ()
    return Item(last.text, points, last.answer, disputed=disputed)


def _with_points(item: Item, out_of: float, changes: Sequence[Edit]) -> Item:
    own = [edit for edit in changes if edit.answer == item.version]
    proposed = {scaled(edit.mark, out_of) or 0.0 for edit in in_force(own)}
    if len(proposed) == 1:
        return replace(item, points=proposed.pop())
    return replace(item, disputed=tuple(sorted(proposed)))
