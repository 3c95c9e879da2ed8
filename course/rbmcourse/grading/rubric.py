"""Reading a master's model answers and rubrics, and following them across releases.

They are written as `**Model answer.** … **Rubric.** 0.25: … 0.5: …`.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from nbformat import NotebookNode

from rbmcourse.notebook.cells import digest, text_digest
from rbmcourse.notebook.questions import Item, Question, question, questions, wordings

_ITEM = re.compile(r"(?:^|(?<=[.;!?$)])\s+|\n)\s*(?:[-*] +)?([-−]?\d*[.,]?\d+) ?: ")
_NOT_THE_ANSWER = r"\*\*Model answer\W{0,2}\*\*|(?m:^.*(BEGIN|END) SOLUTION.*$)"
_CORRECTED = 0.6  # The share of an item's words that a mere correction leaves in place.


@dataclass(frozen=True)
class MarkScheme:
    """The model answer and the rubric of one written question."""

    model: str
    items: tuple[Item, ...]
    cell: NotebookNode


def mark_schemes(master: NotebookNode) -> dict[str, MarkScheme]:
    """By grade id. A question with no rubric gets one item, for all its points."""
    found = {}
    for cell in master.cells:
        asked = question(cell)
        if asked and not asked.automatic:
            found[asked.id] = _mark_scheme(cell, asked.points)
    return found


def _mark_scheme(cell: NotebookNode, points: float) -> MarkScheme:
    source = re.sub(r"(?m)^.*(BEGIN|END) MARK SCHEME.*$", "", cell.source)
    model, *rubric = re.split(r"\*\*Rubric\W{0,2}\*\*\W?", source, maxsplit=1)
    preamble, *parts = _ITEM.split(re.sub(_NOT_THE_ANSWER, "", "".join(rubric)).strip())
    items = []
    for number, text in zip(parts[::2], parts[1::2], strict=True):
        items.append(
            Item(text.strip(), float(number.replace(",", ".").replace("−", "-")))
        )
    model = re.sub(_NOT_THE_ANSWER, "", model).strip()
    if not items:
        items.append(Item("A right answer.", points))
    return MarkScheme(f"{model}\n\n{preamble}".strip(), tuple(items), cell)


def faults(master: NotebookNode) -> Iterator[str]:
    """Find rubrics whose items, without deductions, do not add up to full marks."""
    for name, key in mark_schemes(master).items():
        points = float(key.cell.metadata.nbgrader.points)
        earned = _full_marks(key.items)
        if not math.isclose(earned, points, abs_tol=1e-6):
            parts = (
                " + ".join(f"{item.points:g}" for item in key.items if item.points > 0)
                or "0"
            )
            yield (
                f"The rubric of {name} adds up to {earned:g} ({parts}), and the "
                f"question has {points:g}."
            )


def _full_marks(items: Sequence[Item]) -> float:
    return sum(item.points for item in items if item.points > 0)


def revised(
    before: Sequence[Question], release: NotebookNode, master: NotebookNode
) -> list[Question]:
    """The release's questions with their rubrics.

    Items keep the ids that they had `before`.
    """
    earlier = {old.id: old for old in before}
    rubrics = mark_schemes(master)
    texts = wordings(release)
    found = []
    for new in questions(release):
        old = earlier.get(new.id, new)
        written = rubrics[new.id].items if new.id in rubrics else ()
        items = _follow(old, _to_scale(written, new.points), new.points)
        wording = digest(texts[new.id], sorted(item.origin for item in items))[:8]
        history = (*(other for other in old.wordings if other != wording), wording)
        rubrics_before = _old_rubrics(old, items)
        found.append(
            replace(new, items=items, wordings=history, old_rubrics=rubrics_before)
        )
    return found


def _old_rubrics(old: Question, items: Sequence[Item]) -> dict[str, tuple[Item, ...]]:
    """If an item was added or dropped, earlier marks keep the rubric that they had."""
    rubrics = dict(old.old_rubrics)
    if {item.id for item in items} != {item.id for item in old.items}:
        for earlier in old.wordings:
            rubrics.setdefault(earlier, tuple(_to_scale(old.items, 1.0)))
    return rubrics


def _to_scale(items: Sequence[Item], points: float) -> list[Item]:
    """Scale the items to add up to `points`.

    A release in format 2 could change a question's points, and leave its rubric.
    """
    earned = _full_marks(items)
    factor = points / earned if earned else 1.0
    return [replace(item, points=round(item.points * factor, 9)) for item in items]


def _follow(old: Question, items: Sequence[Item], points: float) -> tuple[Item, ...]:
    """Give each item the id that it had in the `old` question.

    An item that is wholly rewritten keeps an id too, in case the teacher says that it
    means the same.
    """
    corrected = recognise([item.text for item in items], old.items)
    others = [item for item in old.items if item not in corrected.values()]
    taken = {item.id for item in old.items}
    followed = []
    for place, item in enumerate(items):
        before = corrected.get(place)
        origin = before.origin if before else text_digest(item.text)
        if not before and others:
            before = others.pop(0)
        if before:
            same_share = math.isclose(
                before.points * points, item.points * old.points, abs_tol=1e-6
            )
            revision = before.revision if same_share else before.revision + 1
            followed.append(
                replace(item, id=before.id, origin=origin, revision=revision)
            )
        else:
            followed.append(
                replace(
                    item, id=digest(origin, place, sorted(taken))[:6], origin=origin
                )
            )
    return tuple(followed)


def recognise(texts: Sequence[str], items: Sequence[Item]) -> dict[int, Item]:
    """For each text, by its place, the item that it is or corrects."""
    pairs = []
    for place, text in enumerate(texts):
        for item in items:
            pairs.append((_similarity(text, item.text), place, item))
    found: dict[int, Item] = {}
    for similarity, place, item in sorted(pairs, key=lambda pair: -pair[0]):
        if (
            similarity >= _CORRECTED
            and place not in found
            and item not in found.values()
        ):
            found[place] = item
    return found


def _similarity(first: str, second: str) -> float:
    first_words = re.findall(r"\w+", first)
    second_words = re.findall(r"\w+", second)
    return SequenceMatcher(a=first_words, b=second_words, autojunk=False).ratio()
