"""What goes back to a platform: upload.csv and feedback.zip."""

import zipfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from rbmcourse.grading import platforms
from rbmcourse.grading.inputs.roster import Roster
from rbmcourse.grading.outputs import tables
from rbmcourse.grading.platforms.base import Platform
from rbmcourse.grading.scoring.finality import holds
from rbmcourse.grading.scoring.grades import StudentGrade
from rbmcourse.grading.sheets import Column, Sheet
from rbmcourse.notes import Kind
from rbmcourse.wording import some
from rbmlib.plumbing.files import writing


def for_platform(
    results: Path,
    student_grades: Sequence[StudentGrade],
    max_score: float,
    roster: Roster | None,
    columns: Sequence[Column],
) -> list[str]:
    """Write both files, where possible. Returns what the teacher is to do next."""
    said: list[str] = []
    if roster and roster.platform.name:
        platform = roster.platform
        said += _grades(
            results / "upload.csv", roster, columns, student_grades, max_score
        )
    else:
        platform = _platform_of_download(student_grades)
        said.append(
            "For a file of grades to upload, run this again with the platform's export "
            "as --roster."
        )
        possible = [platform] if platform.name else platforms.ALL
        said += [f"  {each.how_to_export}" for each in possible]
    if platform.name:
        said += _feedback(
            results / "feedback.zip", results / "feedback", student_grades, platform
        )
    return said


def _platform_of_download(student_grades: Sequence[StudentGrade]) -> Platform:
    owners = [grade.handed_in_as for grade in student_grades]
    names = {owner.platform for owner in owners if owner and owner.platform}
    return platforms.named(names.pop() if len(names) == 1 else "")


def _grades(
    path: Path,
    roster: Roster,
    columns: Sequence[Column],
    student_grades: Sequence[StudentGrade],
    max_score: float,
) -> Iterator[str]:
    """Write upload.csv, which is the platform's export with the scores filled in.

    Students with no final score are left out, so the platform keeps what it has.
    """
    if obstacle := _obstacle(roster, columns, student_grades):
        yield f"There is no upload.csv, because {obstacle}."
        return
    platform = roster.platform
    sheet = roster.sheet
    (column,) = columns
    assert column.maximum

    rows = platform.rows_above_students(sheet)
    changed = []
    capped = []
    locked = []
    excused = []
    unpenalised = []
    by_row = {
        each.entry.row: each for each in student_grades if _leaves(each) and each.entry
    }
    for row, grade in sorted(by_row.items()):
        name = grade.student.name or grade.student.id
        cells = _cells(sheet, row, platform.id_columns)
        if grade.is_excused and platform.excused_grade:
            cells[column.index] = platform.excused_grade
            rows.append(cells)
        elif grade.is_excused:
            excused.append(name)
        if grade.score is None:
            continue
        score = grade.score
        if (
            platform.deducts_for_lateness
            and grade.penalty
            and grade.notes_of(Kind.MARKED_LATE)
        ):
            score += grade.penalty
            unpenalised.append(name)
        # The small number makes a half round up.
        score = round(score * column.maximum / (max_score or 1) + 1e-9, 2)
        if platform.caps_grades and score > column.maximum:
            score = column.maximum
            capped.append(name)
        if platform.is_locked(sheet, row, column):
            locked.append(name)
            if platform.unlocks_on_upload:
                continue
        elif platform.read_grade(cells[column.index]) not in (None, score):
            changed.append(name)
        cells[column.index] = f"{score:.2f}"
        rows.append(cells)

    kept = [
        index
        for index in platform.columns_to_upload(sheet, column)
        if sheet.keys[index] != "sameas"
    ]
    table = [[row[index] if index < len(row) else "" for index in kept] for row in rows]
    tables.write_rows(path, table, platform.encoding)

    yield (
        f'Grades: upload.csv fills in "{column.title}", out of {column.maximum:g}. '
        f"{platform.how_to_upload}"
    )
    strangers = [
        each.student.id
        for each in student_grades
        if each.score is not None and not each.entry
    ]
    held = [
        each.student.id
        for each in student_grades
        if each.entry and each.handed_in_as and holds(each)
    ]
    remarks = {
        "It replaces a different grade of": changed,
        "It lacks, as not final": held,
        "Extra credit is cut to the maximum for": capped,
        "The platform's grade is locked or excused, and will not change, for": locked,
        "It lacks, as not on the roster": strangers,
        "It has no grade for those excused, so excuse them on the platform": excused,
        "It has no late penalty, since the platform takes its own, for": unpenalised,
    }
    for words, names in remarks.items():
        if names:
            yield f"  {words}: {some(names, 10, '; ')}."


def _cells(sheet: Sheet, row: int, id_columns: Collection[str]) -> list[str]:
    """A row of the export, at its full width, and safe to open in a spreadsheet."""
    given = sheet.rows[row]
    cells = []
    for index, key in enumerate(sheet.keys):
        cell = given[index] if index < len(given) else ""
        cells.append(cell if key in id_columns or cell == "-" else tables.as_text(cell))
    return cells


def _leaves(grade: StudentGrade) -> bool:
    """Whether the upload has something to say of this student."""
    has_result = grade.score is not None or grade.is_excused
    return has_result and not holds(grade)


def _obstacle(
    roster: Roster, columns: Sequence[Column], student_grades: Sequence[StudentGrade]
) -> str:
    """Why upload.csv cannot be written, or "" if it can."""
    scored = [each for each in student_grades if each.score is not None]
    if not any(each.entry for each in scored):
        return _why_nobody_has_a_score(scored, roster)
    titles = ", ".join(
        f'"{column.title}"' for column in roster.platform.columns(roster.sheet)
    )
    if not titles:
        return (
            "the roster has no column of grades. Create the assignment on the "
            "platform, and export again"
        )
    if len(columns) != 1:
        return (
            "it is not clear which column is this assignment's. Add --column TEXT, for "
            f"one of: {titles}"
        )
    if not columns[0].maximum:
        return (
            f'the export gives no clear maximum for "{columns[0].title}". Grade it in '
            "points, and export again"
        )
    leaving = [each for each in student_grades if each.entry and _leaves(each)]
    takes_excuses = roster.platform.excused_grade
    if not any(each.score is not None or takes_excuses for each in leaving):
        return "no score is final yet"
    return ""


def _why_nobody_has_a_score(scored: Sequence[StudentGrade], roster: Roster) -> str:
    strangers = [
        each.handed_in_as for each in scored if each.handed_in_as and not each.entry
    ]
    for platform in platforms.ALL:
        own = [student for student in strangers if student.platform == platform.name]
        if own and (reason := platform.why_nobody_matches(own, roster.platform)):
            return reason
    return "nobody on the roster has a score yet"


def _feedback(
    path: Path, pages: Path, student_grades: Sequence[StudentGrade], platform: Platform
) -> Iterator[str]:
    files = {}
    left_out = 0
    for grade in student_grades:
        owner = grade.handed_in_as
        if not owner or grade.notes_of(Kind.DRAFT):
            continue
        is_stranger = any(note.kind == Kind.NOT_ON_ROSTER for note in grade.notes)
        name = platform.feedback_name(grade.student, owner, grade.group, is_stranger)
        if name:
            files[name] = pages / f"{grade.student.id}.html"
        else:
            left_out += 1
    if not files:
        yield (
            "Feedback: no page has a place in a zip for the platform. Send them from "
            "the folder feedback."
        )
        return
    with writing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, page in files.items():
            archive.writestr(zipfile.ZipInfo(name), page.read_bytes())
    yield f"Feedback: {platform.how_to_return_feedback}"
    if left_out:
        yield (
            f"  {left_out} page(s) have no place in it. Send those from the folder "
            "feedback."
        )
