"""`rbmcourse update` in a course folder: bringing in the kit's corrections."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import nbformat

from rbmcourse import kit
from rbmcourse.authoring import given, renumbering
from rbmcourse.authoring.corrections import merge
from rbmcourse.course_folder import own_cases
from rbmcourse.course_folder.folder import exclusive
from rbmcourse.errors import CourseError
from rbmcourse.lesson_names import as_it_was
from rbmcourse.notebook import history, moved
from rbmcourse.notebook.changes import Change
from rbmcourse.workspace.open_notebooks import refuse_if_open


def update_course(root: Path) -> Iterator[str]:
    """Yields a line on each change. A file is recorded only once it is written."""
    kit.need_masters()
    with exclusive(root):
        known = given.digests(root)
        behind = {}
        for place, source in given.kit_files().items():
            is_there = (root / place).exists() or moved.under_old_name(root / place)
            is_dropped = place in known and not is_there
            if not is_dropped and known.get(place) != [given.digest_of(source)]:
                behind[place] = source
        places = {*behind, *map(as_it_was, behind)}
        refuse_if_open([root / place for place in places])

        backups = (
            root
            / "course"
            / "backups"
            / f"before_update_{datetime.now():%Y-%m-%d_%H%M%S.%f}"
        )
        yield from renumbering.rename_lessons(root)
        for place, source in behind.items():
            yield from _bring_moved_cells(root, place, source, backups)

        known = given.digests(root)
        to_release = []
        for place, source in behind.items():
            try:
                lines = list(_update_file(root, place, known.get(place, []), backups))
            except CourseError as error:
                yield f"{error} It was left as it is."
                continue
            yield from lines
            given.remember(root, place, source)
            if lines and place.startswith("assignments/"):
                to_release.append(place.split("/")[2])
        yield from renumbering.rename_mentions(root, backups)
        if backups.exists():
            yield f"The files as they were are in {backups}."
        for name in dict.fromkeys(to_release):
            yield f"Now run: rbmcourse release {name}"
        if "hw4_project" in to_release and not own_cases.recorded(root):
            yield own_cases.STILL_PUBLIC


def _bring_moved_cells(
    root: Path, place: str, source: Path, backups: Path
) -> Iterator[str]:
    """Make a new lesson that took cells from another, with the teacher's edits."""
    giver = moved.giver(root / place)
    if giver is None:
        return
    current = history.read_notebook(source)
    outlines = given.outlines(root, source.with_name(giver.name))
    parts = moved.split(history.read_notebook(giver), outlines, current)
    if not parts.going.cells:
        return
    merged, changes = merge(current, parts.going, parts.outlines, had=[])
    kit.copy_missing(giver, backups / giver.relative_to(root))
    kit.put(root / place, nbformat.writes(merged).encode() + b"\n")
    given.remember(root, place, source)
    kit.put(giver, nbformat.writes(parts.staying).encode() + b"\n")
    yield f"{place}: new, with the cells that moved there from {giver.name}."
    if Change.KEPT in changes:
        kits_copy = backups / "from_the_kit" / place
        kit.copy_missing(source, kits_copy)
        yield f"  Your edits are kept. To compare, the kit's version is {kits_copy}."


def _update_file(
    root: Path, place: str, had: list[str], backups: Path
) -> Iterator[str]:
    """`had` are the digests of the versions that the folder may have been given."""
    source = kit.ROOT / place
    target = root / place
    if not target.exists():
        is_project = source.suffix == ".ipynb" and own_cases.asks_for_cases(
            history.read_notebook(source)
        )
        if is_project and not own_cases.recorded(root):  # So nobody has had it yet.
            own_cases.record(root, own_cases.Cases(are_private=True))
        kit.put(target, source.read_bytes())
        yield f"{place}: new."
        return
    if [given.digest_of(source)] in (had, [given.digest_of(target)]):
        return

    kits_copy = backups / "from_the_kit" / place
    if had and target.suffix == ".ipynb":
        theirs = history.read_notebook(target)
        outlines = given.outlines(root, source)
        merged, changes = merge(history.read_notebook(source), theirs, outlines, had)
        if changes:
            kit.copy_missing(target, backups / place)
            kit.put(target, nbformat.writes(merged).encode() + b"\n")
            yield f"{place}: corrected."
            yield from changes.lines()
        if Change.KEPT in changes:
            kit.copy_missing(source, kits_copy)
            yield f"  To compare, the kit's version is {kits_copy}."
    elif given.digest_of(target) in had:
        kit.copy_missing(target, backups / place)
        kit.put(target, source.read_bytes())
        yield f"{place}: replaced."
    elif given.digest_of(source) not in had:
        kit.copy_missing(source, kits_copy)
        yield f"{place}: yours is kept. The kit's has changed, and is {kits_copy}."
