"""What a grading run tells the instructor as it goes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, tzinfo
from pathlib import Path

from rbmcourse.grading.dates import in_words
from rbmcourse.grading.intake.roster import Roster
from rbmcourse.grading.intake.submissions import Submission
from rbmcourse.grading.notes import Kind, Note
from rbmcourse.grading.records.grades import StudentGrade, answers_to_mark
from rbmcourse.grading.reports import totals
from rbmcourse.grading.reports.wording import sentence


def plan(submissions: Mapping[str, Submission], to_grade: int) -> str:
    unusable = sum(not submission.work for submission in submissions.values())
    counts = f"{to_grade} to grade, {len(submissions) - to_grade - unusable} unchanged"
    if unusable:
        counts += f", {unusable} unusable"
    return f"{len(submissions)} submissions: {counts}."


def changes(grades: Sequence[StudentGrade]) -> list[str]:
    lines = []
    for grade in grades:
        if grade.change:
            lines.append(
                f"{grade.student.id}: {sentence(grade.change, flagged=False)}."
            )
    return list(map(printable, lines))


def summary(
    student_grades: Sequence[StudentGrade], strays: Sequence[Note], results: Path
) -> list[str]:
    lines = [printable(f"Not graded: {sentence(note)}") for note in strays[:20]]
    if len(strays) > 20:
        lines.append(f"Not graded: {len(strays) - 20} more, listed in the report")
    statuses = Counter(grade.shown_status for grade in student_grades)
    lines.append(
        ", ".join(f"{count} {status}" for status, count in statuses.items()) + "."
    )
    if count := sum(grade.needs_attention for grade in student_grades):
        lines.append(f"Needing your attention: {count}. See report.html.")
    if count := answers_to_mark(student_grades):
        lines.append(
            "Scores are not final. Written answers to mark with `rbmcourse mark "
            f"{results.name}`: {count}."
        )
    return [
        *lines,
        f"grades.csv, report.html and the feedback pages are in {results}",
        f"The term's totals are beside that folder, in {totals.FILE}.",
    ]


def imported(count: int, new: int, files: int) -> str:
    said = f"Read {count} mark(s) and comment(s) from {files} file(s)."
    return (
        said
        if new == count
        else f"{said} {count - new} had been imported before, and change nothing."
    )


def doubtful_marks(student_grades: Sequence[StudentGrade]) -> list[str]:
    """A line for each doubtful mark, or one for all if the question is the cause."""
    lines = []
    shared = Counter[Note]()
    for grade in student_grades:
        for note in grade.notes:
            if note.kind in (
                Kind.MARKERS_DISAGREE,
                Kind.WHICH_ANSWER,
                Kind.GROUP_MARKS_DIFFER,
            ):
                lines.append(f"{grade.student.id}: {sentence(note)}.")
            elif note.kind in (Kind.QUESTION_CHANGED, Kind.POINTS_DISPUTED):
                shared[note] += 1
    lines += [
        f"{count} student(s): {sentence(note)}." for note, count in shared.items()
    ]
    return list(map(printable, lines))


def unused_groups(grades: Sequence[StudentGrade]) -> list[str]:
    """Advice, if some members of a group handed work in and others got nothing."""
    present: set[str] = set()
    absent: set[str] = set()
    for grade in grades:
        if grade.entry and grade.entry.group and not grade.group:
            groups = present if grade.handed_in_as else absent
            groups.add(grade.entry.group)
    if present & absent:
        return [
            "The roster's groups were not used. If this assignment is group work, add "
            "--groups."
        ]
    return []


def no_such_column(text: str, count: int, roster: Roster | None) -> str:
    columns = roster.platform.columns(roster.sheet) if roster else []
    titles = ", ".join(
        f'"{roster.sheet.header[column.index]}"' for column in columns if roster
    )
    choice = (
        f"Choose among {titles}" if titles else "Give a platform's export as --roster"
    )
    return printable(f"--column {text!r} fits {count} columns of grades. {choice}.")


def trouble(troubles: Mapping[str, Note]) -> str:
    lines = [
        printable(f"{student}: {sentence(note, flagged=False)}")
        for student, note in troubles.items()
    ]
    advice = (
        "No score was changed by this. Mend the cause, and run the same command again."
    )
    return "\n".join(
        [f"{len(lines)} submission(s) could not be run here.", *lines[:10], advice]
    )


def printable(text: str) -> str:
    """The text without control characters, which could steer a terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def lateness(
    grades: Sequence[StudentGrade],
    due: datetime | None,
    zone: tzinfo,
    lacks_due_date: bool,
) -> list[str]:
    lines = [f"Due on {in_words(due, zone)}."] if due else []
    if lacks_due_date:
        lines.append(
            "The late rule was not applied, since there is no due date. Give --due."
        )
    late = sum(bool(grade.notes_of(Kind.LATE, Kind.MARKED_LATE)) for grade in grades)
    unknown = sum(
        bool(grade.notes_of(Kind.NO_TIME, Kind.OLD_EXPORT)) for grade in grades
    )
    if late:
        lines.append(f"Late: {late}.")
    if unknown:
        lines.append(f"With no time to judge lateness by: {unknown}.")
    return lines
