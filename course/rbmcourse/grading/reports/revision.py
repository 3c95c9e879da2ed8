"""What a corrected release changes, and for whom."""

from collections import Counter
from collections.abc import Iterator, Sequence

from nbformat import NotebookNode

from rbmcourse.grading.notes import Kind
from rbmcourse.grading.records.grades import StudentGrade
from rbmcourse.grading.reports.screen import printable
from rbmcourse.notebook.cells import grade_id
from rbmcourse.notebook.questions import questions


def describe(
    name: str,
    old: NotebookNode | None,
    new: NotebookNode,
    before: Sequence[StudentGrade],
    after: Sequence[StudentGrade],
) -> Iterator[str]:
    if old:
        yield from _cells(old, new, before)
    for was, now in zip(before, after, strict=True):
        if was.score != now.score and was.score is not None and now.score is not None:
            yield printable(f"{now.student.id}: the score goes from {was.score:g} to {now.score:g}.")
    waiting = Counter(n.about[0] for now in after for n in now.notes if n.kind == Kind.QUESTION_CHANGED)
    for question, count in waiting.items():
        yield (
            f"{question} or its rubric has changed, so {count} mark(s) for it are pending. If it still asks "
            f"the same, keep them all with: rbmcourse grade {name} --reworded {question}"
        )
    if after:
        yield (
            f"{len(after)} student(s) have handed it in, and their marks and comments are kept. Now run "
            f"`rbmcourse grade {name}`: it regrades them if need be, and lists every score that changes."
        )


def _cells(old: NotebookNode, new: NotebookNode, student_grades: Sequence[StudentGrade]) -> Iterator[str]:
    was, now = ({question.id: question for question in questions(notebook)} for notebook in (old, new))
    for question in (was | now).values():
        if question.id not in now:
            yield f"Dropped: {question.name}. Any marks for it are kept, in case it returns."
        elif question.id not in was:
            who = [student_grade.student.id for student_grade in student_grades]
            listed = ", ".join(who[:10]) + f" and {len(who) - 10} more" * (len(who) > 10)
            warning = f" Work handed in without it gets 0 and a CHECK: {listed}." * bool(who)
            yield printable(f"Added: {question.name}, for {question.points:g}.{warning}")
        elif (points := was[question.id].points) != question.points:
            yield f"Points: {question.name} goes from {points:g} to {question.points:g}. Marks are scaled."
    texts = {grade_id(cell) or cell.get("id"): cell.source for cell in old.cells}
    keys = {grade_id(cell) or cell.get("id"): cell.source for cell in new.cells}
    if reworded := [str(key) for key, text in keys.items() if key and texts.get(key, text) != text]:
        yield f"Reworded: {', '.join(reworded)}."
