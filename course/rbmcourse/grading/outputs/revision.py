"""What a corrected release changes, and for whom."""

from collections import Counter
from collections.abc import Iterator, Sequence

from nbformat import NotebookNode

from rbmcourse.grading.outputs.screen import printable
from rbmcourse.grading.scoring.grades import StudentGrade
from rbmcourse.notebook.cells import grade_id
from rbmcourse.notebook.questions import questions
from rbmcourse.notes import Kind
from rbmcourse.wording import some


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
            yield printable(
                f"{now.student.id}: the score goes from {was.score:g} to {now.score:g}."
            )
    notes = [note for grade in after for note in grade.notes]
    waiting = Counter(
        note.about[0] for note in notes if note.kind == Kind.QUESTION_CHANGED
    )
    for question, count in waiting.items():
        yield (
            f"{question} or its rubric has changed, so {count} mark(s) for it are "
            "pending. If it still asks the same, keep them all with: rbmcourse grade "
            f"{name} --reworded {question}"
        )
    if after:
        yield (
            f"{len(after)} student(s) have handed it in, and their marks and comments "
            f"are kept. Now run `rbmcourse grade {name}`: it regrades them if need be, "
            "and lists every score that changes."
        )


def _cells(
    old: NotebookNode, new: NotebookNode, grades: Sequence[StudentGrade]
) -> Iterator[str]:
    was = {question.id: question for question in questions(old)}
    now = {question.id: question for question in questions(new)}
    for question in (was | now).values():
        if question.id not in now:
            yield (
                f"Dropped: {question.name}. Any marks for it are kept, in case it "
                "returns."
            )
        elif question.id not in was:
            said = f"Added: {question.name}, for {question.points:g}."
            if grades:
                who = some([grade.student.id for grade in grades], most=10)
                said += f" Work handed in without it gets 0 and a CHECK: {who}."
            yield printable(said)
        elif was[question.id].points != question.points:
            points = was[question.id].points
            yield (
                f"Points: {question.name} goes from {points:g} to {question.points:g}. "
                "Marks are scaled."
            )

    old_texts = {grade_id(cell) or cell.get("id"): cell.source for cell in old.cells}
    reworded = []
    for cell in new.cells:
        name = grade_id(cell) or cell.get("id")
        if name and old_texts.get(name, cell.source) != cell.source:
            reworded.append(name)
    if reworded:
        yield f"Reworded: {', '.join(reworded)}."
