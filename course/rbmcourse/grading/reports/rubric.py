"""A master's written answer: `**Model answer.** … **Rubric.** 0.25: … 0.5: …`."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

from rbmcourse.grading.cells import question
from rbmcourse.grading.values import Item

_ITEM = re.compile(r"(?:^|(?<=[.;!?$)])\s+|\n)\s*(?:[-*] +)?([-−]?\d*[.,]?\d+) ?: ")


@dataclass(frozen=True)
class Key:
    model: str
    items: tuple[Item, ...]
    cell: NotebookNode


def keys(master: NotebookNode) -> dict[str, Key]:
    """For each question that a person marks. One with no rubric gets a single item."""
    found = {}
    for cell in master.cells:
        if (asked := question(cell)) and not asked.automatic:
            model, *rest = re.split(r"\*\*Rubric\W{0,2}\*\*\W?", cell.source, maxsplit=1)
            preamble, *parts = _ITEM.split("".join(rest).strip())
            points = [float(text.replace(",", ".").replace("−", "-")) for text in parts[::2]]
            items = tuple(Item(text.strip(), n) for n, text in zip(points, parts[1::2], strict=True))
            model = re.sub(r"\*\*Model answer\W{0,2}\*\*|(?m:^.*(BEGIN|END) SOLUTION.*$)", "", model).strip()
            model = f"{model}\n\n{preamble}".strip()
            found[asked.id] = Key(model, items or (Item("A right answer.", asked.points),), cell)
    return found
