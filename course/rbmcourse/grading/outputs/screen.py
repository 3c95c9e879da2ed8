"""What a grading run tells the instructor as it goes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from rbmcourse.grading import platforms
from rbmcourse.grading.inputs.exceptions import PATH
from rbmcourse.grading.inputs.roster import Roster
from rbmcourse.grading.outputs import totals
from rbmcourse.grading.scoring.facts import AssignmentFacts
from rbmcourse.grading.scoring.finality import HOLDS, Hold, holds
from rbmcourse.grading.scoring.grades import StudentGrade, answers_to_mark
from rbmcourse.grading.scoring.submissions import Submission
from rbmcourse.grading.scoring.term import Term
from rbmcourse.grading.times import in_words
from rbmcourse.notes import Kind, Note
from rbmcourse.wording import sentence, some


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


def summary(term: Term, name: str, strays: Sequence[Note], results: Path) -> list[str]:
    student_grades = term.grades[name]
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
        line = f"Answers to mark, with `rbmcourse mark {results.name}`: {count}."
        answers = [each for grade in student_grades for each in grade.question_grades]
        if all(each.counts for each in answers):
            line += " If you will not mark them, add --autograded-only."
        lines.append(line)
    lines += _not_final(student_grades, term.assignments[name])
    return [
        *lines,
        f"grades.csv, report.html and the feedback pages are in {results}",
        f"The term's totals are beside that folder, in {totals.FILE}.",
    ]


_CURES = {
    Hold.SUPERSEDED: "Give a newer download, or accept this one with --dismiss.",
    Hold.PACKAGE: (
        "Install it and run this again, score the question with --marks, or accept "
        "the 0 with --dismiss."
    ),
}


def _not_final(grades: Sequence[StudentGrade], facts: AssignmentFacts) -> list[str]:
    by_hold = defaultdict(list)
    for grade in grades:
        for hold in holds(grade):
            by_hold[hold].append(grade)
    lines = []
    for hold, held in by_hold.items():
        ids = some([grade.student.id for grade in held], 10, "; ")
        cure = _cure(hold, held, facts)
        line = f"Not final, as their work {HOLDS[hold]}: {ids}. {cure}"
        lines.append(printable(line.strip()))
    return lines


def _cure(hold: Hold, held: Sequence[StudentGrade], facts: AssignmentFacts) -> str:
    if hold == Hold.TIME:
        path = f"course/submitted/{held[0].source}/{facts.name}/timestamp.txt"
        return (
            "If it is newer work on the platform, give a newer export. Otherwise write "
            f"when it came, as in 2027-01-20 20:30, in a file such as {path}, or "
            "accept it with --dismiss."
        )
    if hold != Hold.UNGRADABLE:
        return _CURES.get(hold, "")
    unscored = [
        f"{question.name} ({question.points:g})"
        for question in filter(facts.options.counts, facts.questions)
        if not all(_has_score(grade, question.id) for grade in held)
    ]
    return (
        "Give --marks a CSV file with the columns student, question and score. It "
        f"needs a row for each of these questions (and points): {', '.join(unscored)}."
    )


def _has_score(grade: StudentGrade, question: str) -> bool:
    own = [each for each in grade.question_grades if each.question.id == question]
    return any(not each.pending for each in own)


def misplaced(paths: Sequence[str]) -> list[str]:
    return [
        printable(f"{path} was not read. Extensions and excuses go in {PATH}.")
        for path in paths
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


def how_it_counts(term: Term, name: str) -> list[str]:
    assignment = term.assignments[name]
    lines = []
    if assignment.options.is_autograded_only:
        lines.append(
            f"Only its {assignment.max_score:g} autograded points count. "
            "--no-autograded-only undoes that."
        )
    if term.facts.weights and name not in term.facts.weights:
        lines.append(
            f"{name} is not in c.Course.weights, so it counts for nothing in the "
            "totals."
        )
    return lines


def lateness(term: Term, name: str) -> list[str]:
    grades = term.grades[name]
    due = term.due_date(name)
    lines = [f"Due on {in_words(due, term.facts.zone)}."] if due else []
    roster = term.assignments[name].roster
    exported = [entry.hand_in for entry in roster.entries] if roster else []
    owners = [grade.handed_in_as for grade in grades if grade.handed_in_as]
    is_left_to_platform = any(exported) or all(
        platforms.named(owner.platform).deducts_for_lateness for owner in owners
    )
    has_option = term.assignments[name].options.due
    lacks_due_date = term.facts.late_rule.is_set and not (
        has_option or is_left_to_platform
    )
    if lacks_due_date:
        lines.append(
            "The late rule was not applied, since there is no due date. Give --due, or "
            "--due none."
        )
    late = [each for each in grades if each.notes_of(Kind.LATE, Kind.MARKED_LATE)]
    unknown = sum(
        any(note.review for note in grade.notes_of(Kind.NO_TIME, Kind.OLD_EXPORT))
        for grade in grades
    )
    if late:
        line = f"Late: {some([grade.student.id for grade in late], 10, '; ')}."
        if not term.facts.late_rule.is_set:
            line += " The course has no late rule, so no points were taken off here."
        lines.append(printable(line))
    if unknown:
        lines.append(f"With no time to judge lateness by: {unknown}.")
    charged = defaultdict(list)
    for grade in grades:
        if grade.penalty and not grade.is_excused:
            caveats = grade.notes_of(Kind.UNSEEN_ON_PLATFORM, Kind.LATE_BY_DUE_ALONE)
            charged[tuple(caveats)].append(grade.student.id)
    for shared, ids in charged.items():
        advice = "".join(f" Note that {sentence(note)}." for note in shared)
        lines.append(printable(f"Charged for lateness: {some(ids, 20, '; ')}.{advice}"))
    return lines
