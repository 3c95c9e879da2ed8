"""A master's written answer, `**Model answer.** … **Rubric.** 0.25: … 0.5: …`, from release to release."""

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
class Key:
    model: str
    items: tuple[Item, ...]
    cell: NotebookNode


def keys(master: NotebookNode) -> dict[str, Key]:
    """For each question that a person marks. One with no rubric gets a single item."""
    found = {}
    for cell in master.cells:
        asked = question(cell)
        if asked and not asked.automatic:
            found[asked.id] = _key(cell, asked.points)
    return found


def _key(cell: NotebookNode, points: float) -> Key:
    source = re.sub(r"(?m)^.*(BEGIN|END) MARK SCHEME.*$", "", cell.source)
    model, *rubric = re.split(r"\*\*Rubric\W{0,2}\*\*\W?", source, maxsplit=1)
    preamble, *parts = _ITEM.split(re.sub(_NOT_THE_ANSWER, "", "".join(rubric)).strip())
    items = []
    for number, text in zip(parts[::2], parts[1::2], strict=True):
        items.append(Item(text.strip(), float(number.replace(",", ".").replace("−", "-"))))
    model = re.sub(_NOT_THE_ANSWER, "", model).strip()
    return Key(f"{model}\n\n{preamble}".strip(), tuple(items) or (Item("A right answer.", points),), cell)


def faults(master: NotebookNode) -> Iterator[str]:
    """A right answer earns every item that is not a deduction, so those must give full marks."""
    for name, key in keys(master).items():
        points = float(key.cell.metadata.nbgrader.points)
        earned = _full_marks(key.items)
        if not math.isclose(earned, points, abs_tol=1e-6):
            parts = " + ".join(f"{item.points:g}" for item in key.items if item.points > 0) or "0"
            yield f"The rubric of {name} adds up to {earned:g} ({parts}), and the question has {points:g}."


def _full_marks(items: Sequence[Item]) -> float:
    return sum(item.points for item in items if item.points > 0)


def revised(before: Sequence[Question], release: NotebookNode, master: NotebookNode) -> list[Question]:
    """The release's questions with their rubrics. Items keep the ids that they had `before`."""
    earlier = {old.id: old for old in before}
    rubrics = keys(master)
    texts = wordings(release)
    found = []
    for new in questions(release):
        old = earlier.get(new.id, new)
        written = rubrics[new.id].items if new.id in rubrics else ()
        items = _follow(old, _to_scale(written, new.points), new.points)
        wording = digest(texts[new.id], sorted(item.origin for item in items))[:8]
        history = (*(other for other in old.wordings if other != wording), wording)
        found.append(replace(new, items=items, wordings=history))
    return found


def _to_scale(items: Sequence[Item], points: float) -> list[Item]:
    """A release made in format 2 may have changed a question's points, and left its rubric as it was."""
    earned = _full_marks(items)
    factor = points / earned if earned else 1.0
    return [replace(item, points=round(item.points * factor, 9)) for item in items]


def _follow(old: Question, items: Sequence[Item], points: float) -> tuple[Item, ...]:
    """An item that is wholly rewritten keeps its id too, in case the teacher says that it means the same."""
    corrected = recognise([item.text for item in items], old.items)
    others = [item for item in old.items if item not in corrected.values()]
    taken = {item.id for item in old.items}
    followed = []
    for place, item in enumerate(items):
        origin = corrected[place].origin if place in corrected else text_digest(item.text)
        before = corrected.get(place) or (others.pop(0) if others else None)
        if before:
            same_share = math.isclose(before.points * points, item.points * old.points, abs_tol=1e-6)
            revision = before.revision if same_share else before.revision + 1
            followed.append(replace(item, id=before.id, origin=origin, revision=revision))
        else:
            followed.append(replace(item, id=digest(origin, place, sorted(taken))[:6], origin=origin))
    return tuple(followed)


def recognise(texts: Sequence[str], items: Sequence[Item]) -> dict[int, Item]:
    """The item that each text is, or is a correction of, by the text's place. The closest pairs go first."""
    pairs = []
    for place, text in enumerate(texts):
        for item in items:
            pairs.append((_similarity(text, item.text), place, item))
    found: dict[int, Item] = {}
    for similarity, place, item in sorted(pairs, key=lambda pair: -pair[0]):
        if similarity >= _CORRECTED and place not in found and item not in found.values():
            found[place] = item
    return found


def _similarity(first: str, second: str) -> float:
    return SequenceMatcher(None, re.findall(r"\w+", first), re.findall(r"\w+", second), False).ratio()
