"""Rebuilding a submission from the release, so that only the student's own words and code come from it.

Cells are recognised by grade id, then cell id, then content. The result has every cell of the release, in
order, holding the student's answers, and the student's extra cells after the cell that they followed.
"""

import ast
import copy
import re
from collections import defaultdict

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from rbmcourse.errors import CourseError
from rbmcourse.grading.cells import add_note, digest, grade_id, record, role, statements

Cells = list[NotebookNode]


def rebuild(release: NotebookNode, submitted: NotebookNode) -> NotebookNode:
    notebook = copy.deepcopy(release)
    record(notebook)["work"] = digest(submitted)
    slots: Cells = notebook.cells
    cells = _rejoined([cell for cell in submitted.cells if cell.source.strip() or grade_id(cell)], notebook)
    places = _match(slots, cells, notebook)
    if not any(role(slots[place]) in ("answer", "written") for place in places.values()):
        raise CourseError("none of this assignment's answer cells is in the notebook: is it another one?")
    if list(places.values()) != sorted(places.values()):
        add_note(notebook, "cells were put back in order")

    found = {place: cells[index] for index, place in places.items()}
    extras: dict[int, Cells] = defaultdict(list)  # By the slot that they follow; -1 is the top.
    anchor = -1
    for index, cell in enumerate(cells):
        if index in places:
            anchor = places[index]
        elif not _is_spare_copy(cell, slots):
            extras[anchor].append(cell)

    for place, slot in enumerate(slots):
        if role(slot) == "written":
            _fill_written(notebook, place, found, extras)
        elif place in found:
            extras[place - (role(slot) == "test")] += _fill(notebook, slot, found[place])
        elif role(slot) == "answer":
            add_note(notebook, f"the answer cell {grade_id(slot)} was missing")
        elif slot.cell_type == "code":
            add_note(notebook, "deleted cells were put back")
    notebook.cells = [
        cell
        for place in range(-1, len(slots))
        for cell in [*slots[place : place + 1], *map(_clean, extras[place])]
    ]
    for number, cell in enumerate(notebook.cells):
        cell.id = cell.id if any(cell is slot for slot in slots) else f"extra-{number}"
    return notebook


def _text(cell: NotebookNode) -> str:
    return " ".join(cell.source.split())


def _defined(cell: NotebookNode) -> set[str]:
    return set(re.findall(r"(?m)^def\s+(\w+)", cell.source)) if cell.cell_type == "code" else set()


def _rejoined(cells: Cells, notebook: NotebookNode) -> Cells:
    """Mend code cells that were split in the middle of a function."""
    joined: Cells = []
    for cell in cells:
        last = joined[-1] if joined else None
        if last and last.cell_type == cell.cell_type == "code" and _defined(last):
            ids = {grade_id(last), grade_id(cell)} - {""}
            unfinished = cell.source.lstrip("\r\n").startswith((" ", "\t")) or statements(last.source) is None
            whole = f"{last.source}\n{cell.source}"
            alone = statements(cell.source) is not None and not re.search(r"(?m)^\s*return\b", cell.source)
            continues = (
                unfinished and not _defined(cell) and (not alone or grade_id(cell) == grade_id(last) != "")
            )
            if len(ids) <= 1 and continues and statements(whole) is not None:
                keeper = last if grade_id(last) else cell
                joined[-1] = NotebookNode(keeper, source=whole)
                add_note(notebook, "a cell that was split inside a function was joined again")
                continue
        joined.append(cell)
    return joined


def _match(slots: Cells, cells: Cells, notebook: NotebookNode) -> dict[int, int]:
    """The slot that each recognised cell fills, in the order of the submission. The surest signs go first."""

    def by_grade_id(slot: NotebookNode, cell: NotebookNode) -> bool:
        return grade_id(slot) == grade_id(cell) != ""

    def by_cell_id(slot: NotebookNode, cell: NotebookNode) -> bool:
        return slot.id in (cell.get("id"), cell.metadata.get("id"))  # Colab keeps ids in the metadata.

    def by_text(slot: NotebookNode, cell: NotebookNode) -> bool:
        return role(slot) != "written" and _text(slot) == _text(cell)

    def by_function_or_title(slot: NotebookNode, cell: NotebookNode) -> bool:
        title = slot.source.partition("\n")[0]
        titled = title.startswith("#") and title == cell.source.partition("\n")[0].rstrip()
        return role(slot) == "answer" and (titled or bool(_defined(slot) & _defined(cell)))

    def by_both_ids(slot: NotebookNode, cell: NotebookNode) -> bool:
        return by_grade_id(slot, cell) and by_cell_id(slot, cell)

    places: dict[int, int] = {}
    for sign in (by_both_ids, by_grade_id, by_cell_id, by_text, by_function_or_title):
        for place in sorted(set(range(len(slots))) - set(places.values())):
            index = next((i for i, c in enumerate(cells) if i not in places and sign(slots[place], c)), None)
            if index is not None:
                places[index] = place
                if grade_id(slots[place]) and not by_grade_id(slots[place], cells[index]):
                    add_note(notebook, "cells had lost their metadata, and were recognised without it")
    for index, cell in enumerate(cells):
        if index not in places and grade_id(cell) and any(by_grade_id(slot, cell) for slot in slots):
            add_note(notebook, f"the cell {grade_id(cell)} was duplicated or split")
    return dict(sorted(places.items()))


def _is_spare_copy(cell: NotebookNode, slots: Cells) -> bool:
    """An unchanged copy of a cell of the release adds nothing, and a blank answer would undo a real one."""
    return not cell.source.strip() or any(_text(cell) == _text(slot) for slot in slots)


def _fill(notebook: NotebookNode, slot: NotebookNode, cell: NotebookNode) -> Cells:
    """Put an answer in its slot. For any other slot, return what the student added to it, as extra cells."""
    name = grade_id(slot) or slot.id
    if role(slot) == "answer" or (not role(slot) and slot.cell_type == "code"):
        slot.source = cell.source
        if cell.cell_type != "code":
            add_note(notebook, f"the cell {name} was turned back into code")
        return []
    if _text(cell) == _text(slot):
        return []
    if slot.cell_type != "code":
        add_note(notebook, f"the text of {name} was edited, and may hold an answer", review=True)
        return [new_markdown_cell(f"**The student's version of the cell above:**\n\n{cell.source}")]
    add_note(notebook, f"the locked cell {name} was edited, and has been restored")
    original = {ast.unparse(statement) for statement in statements(slot.source) or []}
    kept = [s for s in statements(cell.source) or [] if not isinstance(s, ast.Expr | ast.Assert | ast.Pass)]
    added = [code for code in map(ast.unparse, kept) if code not in original]
    return [new_code_cell("\n".join(added))] if added else []


def _fill_written(
    notebook: NotebookNode, place: int, found: dict[int, NotebookNode], extras: dict[int, Cells]
) -> None:
    """A written answer is its cell, any copies of it, and any text cells added right beside it.

    nbgrader gives 0 to an untouched cell without asking anyone, so text left outside would never be read.
    """
    slot = notebook.cells[place]
    own = [found[place]] if place in found and _text(found[place]) not in ("", _text(slot)) else []

    def take(anchor: int, nearby: bool) -> Cells:
        taken = [
            cell
            for cell in extras[anchor]
            if grade_id(cell) == grade_id(slot) or (nearby and cell.cell_type != "code")
        ]
        extras[anchor] = [cell for cell in extras[anchor] if not any(cell is other for other in taken)]
        return taken

    pieces = [*take(place - 1, True), *own, *take(place, True)]
    pieces += [cell for anchor in list(extras) for cell in take(anchor, False)]
    if pieces:
        slot.source = _inert("\n\n".join(dict.fromkeys(cell.source for cell in pieces)))
        if pictures := {name: data for cell in pieces for name, data in _pictures(cell).items()}:
            slot.attachments = pictures
    if len(pieces) > len(own):
        add_note(notebook, "written answers were gathered from neighbouring or copied cells")
    elif not pieces and (extras[place - 1] or extras[place]):
        add_note(notebook, f"{grade_id(slot)} is blank, but a code cell beside it may answer it", review=True)


def _clean(cell: NotebookNode) -> NotebookNode:
    """An extra cell, with no metadata, tags or outputs."""
    if cell.cell_type == "code":
        return new_code_cell(cell.source)
    pictures = _pictures(cell)
    return new_markdown_cell(_inert(cell.source), **({"attachments": pictures} if pictures else {}))


def _pictures(cell: NotebookNode) -> dict[str, dict[str, str]]:
    """Pasted photos, such as of a proof. Other attachments, SVG among them, could carry a script."""
    attachments = cell.get("attachments")
    return {
        name: {mime: re.sub(r"[^A-Za-z0-9+/=]", "", "".join(data))}
        for name, bundle in (attachments.items() if isinstance(attachments, dict) else ())
        for mime, data in bundle.items()
        if mime in ("image/png", "image/jpeg", "image/gif", "image/webp")
    }


def _inert(markdown: str) -> str:
    """formgrader shows HTML as it is, in the instructor's session. A space after `<` makes a tag into text,
    and changes nothing in a formula."""
    return re.sub(r"<(?=[a-zA-Z/!?])(?!/?(?:b|i|u|br|sub|sup) ?/?>)", "< ", markdown)


def resemblance(release: NotebookNode, submitted: NotebookNode) -> int:
    """How many answer cells of a release are in a notebook, to tell which assignment it is."""
    places = _match(release.cells, submitted.cells, NotebookNode(metadata={})).values()
    return sum(role(release.cells[place]) in ("answer", "written") for place in places)


def untouched(release: NotebookNode, submitted: NotebookNode) -> bool:
    return all(_is_spare_copy(cell, release.cells) for cell in submitted.cells)
