"""What goes back to a platform: the teacher's own export, filled in, and the feedback pages in a zip."""

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from rbmcourse.grading import platforms
from rbmcourse.grading.notes import Kind
from rbmcourse.grading.platforms import brightspace, canvas, moodle
from rbmcourse.grading.reports import tables
from rbmcourse.grading.sheets import Column, number, points, spelt
from rbmcourse.grading.values import Roster, Standing, Student
from rbmlib.storage import writing

_MATCHED_ON = {"identifier", "identifiant", "id", "username", "orgdefinedid", "sisuserid", "sisloginid"}


def grades(
    path: Path, roster: Roster, meant: Sequence[Column], standings: Sequence[Standing], max_score: float
) -> Iterator[str]:
    """Writes the file if it can, and says what to do with it. Students with no score are left out of it."""
    platform, sheet = platforms.ALL[roster.platform], roster.sheet
    if obstacle := _obstacle(roster, meant, standings):
        yield f"There is no upload.csv, because {obstacle}."
        return
    (column,) = meant
    assert column.maximum
    kept = [index for index in platform.kept(sheet, column) if sheet.keys[index] != "sameas"]
    verbatim = {i for i in kept if sheet.keys[i] in _MATCHED_ON}
    rows, locked, capped, changed = [sheet.header], list[str](), list[str](), list[str]()
    read = number if platform is moodle else points  # Moodle never groups thousands.
    rows += [canvas.points_row(sheet)] * (platform is canvas)
    for standing in sorted((s for s in standings if s.entry), key=lambda s: s.entry.row if s.entry else 0):
        if standing.score is None or not standing.entry or standing.entry.draft:
            continue
        who, cells = standing.student.name or standing.student.id, sheet.rows[standing.entry.row]
        cells = cells + [""] * (len(sheet.header) - len(cells))
        score = round(standing.score * column.maximum / (max_score or 1) + 1e-9, 2)
        if platform.CAPS and score > column.maximum:
            score, capped = column.maximum, [*capped, who]
        if platform.is_locked(sheet, standing.entry.row, column):
            locked.append(who)
            if platform is canvas:  # Canvas would take the grade, and so lift the excuse.
                continue
        elif read(cells[column.index]) not in (None, score):
            changed.append(who)
        cells = [
            cell if i in verbatim or cell == "-" else tables.as_text(cell) for i, cell in enumerate(cells)
        ]
        cells[column.index] = f"{score:.2f}"
        rows.append(cells)
    lines = [[dict(enumerate(row)).get(index, "") for index in kept] for row in rows]
    tables.write_rows(path, lines, "utf-8" if platform is brightspace else "utf-8-sig")
    yield f'Grades: upload.csv fills in "{column.title}", out of {column.maximum:g}. {platform.UPLOAD}'
    for names, words in [
        (changed, "It replaces a different grade of"),
        ([s.student.id for s in standings if s.handed_in_as and _is_draft(s)], "It lacks, as only a draft"),
        (capped, "Extra credit is cut to the maximum for"),
        (locked, "The platform's grade is locked or excused, and will not change, for"),
        (
            [s.student.id for s in standings if s.score is not None and not s.entry],
            "It lacks, as not on the roster",
        ),
    ]:
        if names:
            yield f"  {words}: {'; '.join(names[:10])}{f' and {len(names) - 10} more' * (len(names) > 10)}."


def _is_draft(standing: Standing) -> bool:
    return bool(standing.entry and standing.entry.draft)


def _obstacle(roster: Roster, meant: Sequence[Column], standings: Sequence[Standing]) -> str:
    scored = [standing for standing in standings if standing.score is not None]
    if not any(standing.entry and not standing.entry.draft for standing in scored):
        return _why_nobody(scored, roster)
    titles = ", ".join(f'"{column.title}"' for column in platforms.ALL[roster.platform].columns(roster.sheet))
    if not titles:
        return "the roster has no column of grades. Create the assignment on the platform, and export again"
    if len(meant) != 1:
        return f"it is not clear which column is this assignment's. Add --column TEXT, for one of: {titles}"
    if not meant[0].maximum:
        return (
            f'the export gives no clear maximum for "{meant[0].title}". Grade it in points, and export again'
        )
    return ""


def _why_nobody(scored: Sequence[Standing], roster: Roster) -> str:
    owners = [standing.handed_in_as for standing in scored if standing.handed_in_as and not standing.entry]
    if any(owner.platform == "canvas" and not owner.number for owner in owners):
        return canvas.ANONYMOUS
    if roster.platform == "moodle" and any(owner.platform == "moodle" for owner in owners):
        return "this worksheet numbers people otherwise than the download, so it may be another assignment's"
    return "nobody on the roster has a score yet"


def _for_moodle(standing: Standing, owner: Student) -> str:
    """Work that matches nobody gets no name: its number may be a group's, and equal to someone else's."""
    if not standing.entry:
        return "" if any(note.kind == Kind.NOT_ON_ROSTER for note in standing.notes) else _by_number(owner)
    in_the_groups_name = standing.group and spelt(owner.name) == spelt(standing.group)
    return _by_number(owner if in_the_groups_name and owner.platform == "moodle" else standing.student)


def _by_number(student: Student) -> str:
    return moodle.feedback_name(student) if student.platform == "moodle" else ""


def feedback(path: Path, pages: Path, standings: Sequence[Standing], platform: str) -> Iterator[str]:
    """Named as the platform's bulk upload needs, where it has one."""
    files, left_out = {}, 0
    for standing in (standing for standing in standings if standing.handed_in_as and not _is_draft(standing)):
        owner, page = standing.handed_in_as, pages / f"{standing.student.id}.html"
        assert owner
        name = page.name
        if platform == "brightspace":
            name = brightspace.feedback_name(owner)
        elif platform == "moodle":  # It copies a group's page to every member.
            name = _for_moodle(standing, owner)
        files[name] = page
        left_out += not name
    files.pop("", None)
    if not files:
        yield "Feedback: no page has a place in a zip for the platform. Send them from the folder feedback."
        return
    with writing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, page in files.items():
            archive.writestr(zipfile.ZipInfo(name), page.read_bytes())
    yield f"Feedback: {platforms.ALL[platform].FEEDBACK}"
    if left_out:
        yield f"  {left_out} page(s) have no place in it. Send those from the folder feedback."
