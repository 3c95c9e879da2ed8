"""`rbmcourse check`: run a notebook as the grader would, and store nothing."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode

from rbmcourse import kit, wording
from rbmcourse.checks import catalogue
from rbmcourse.checks.board import Board, Row
from rbmcourse.checks.errors import did_not_run
from rbmcourse.checks.exercise import Symptom, Verdict
from rbmcourse.errors import CourseError
from rbmcourse.notebook import history
from rbmcourse.notebook.cells import (
    Role,
    grade_id,
    headings,
    is_task,
    role,
    syntax_error,
)
from rbmcourse.notebook.history import Assignment, Outline
from rbmcourse.notebook.matching import Resemblance, resemblance, slots_of
from rbmcourse.notebook.parsing import parse_file
from rbmcourse.notebook.questions import (
    ALSO_ANSWERED_IN,
    Question,
    answer_cells,
    question,
)
from rbmcourse.notebook.repair.rebuild import rebuild
from rbmcourse.notes import Unusable
from rbmcourse.runner import advice
from rbmcourse.runner.execute import execute, exercises_for, own_modules
from rbmcourse.runner.kernel import KernelSetup
from rbmcourse.runner.results import Limits, QuestionResult, Result


def preview(
    path: Path, timeout: float | None = None, say: Callable[[str], object] = print
) -> Board:
    try:
        submitted = parse_file(path)
    except Unusable as error:
        raise CourseError(f"Cannot check {wording.sentences(error.notes)}.") from None
    # The instructor's own assignments, in a course folder.
    root = kit.course_or_kit(path.resolve().parent)
    outlines = history.of_course(root)
    name = _assignment_of(path.resolve(), submitted, outlines)
    release = (kit.releases(kit.ROOT) | kit.releases(root))[name]
    assignment = Assignment(
        name, history.read_notebook(release), outlines[name], kit.companions(release)
    )
    exercises = exercises_for(assignment, root / kit.EXERCISES)
    limits = Limits(timeout or Limits.timeout)
    setup = KernelSetup(
        limits,
        files=assignment.files,
        exercises=catalogue.for_kernel(own_modules(assignment, root / kit.EXERCISES)),
    )
    say(f"Checking {path.name} as {name}, in a fresh kernel.\n")
    result, notebook = execute(rebuild(assignment, submitted), exercises, setup)
    return Board(
        list(_rows(notebook, result)),
        [wording.sentence(n, flagged=False) for n in result.notes],
    )


def _assignment_of(
    path: Path, notebook: NotebookNode, outlines: Mapping[str, Sequence[Outline]]
) -> str:
    """Which assignment this is, by its cells, or by its name if two are alike."""

    def closeness(name: str) -> tuple[Resemblance, int, bool]:
        in_file_name = len(name) if name.casefold() in path.stem.casefold() else 0
        return (
            resemblance(slots_of(outlines[name]), notebook),
            in_file_name,
            name == path.parent.name,
        )

    ranks = {name: closeness(name) for name in outlines}
    best = max(ranks.values())
    if not (best[0].answers or best[0].mostly_there):
        raise CourseError(
            f"{path} has none of the assignments' answer cells. Is it another notebook?"
        )
    names = [name for name, rank in ranks.items() if rank == best]
    if len(names) > 1:
        raise CourseError(
            f"{path} could be {' or '.join(names)}. Put the right one in the file's "
            "name."
        )
    return names[0]


class _Trouble(NamedTuple):
    """What is wrong with a cell that fails."""

    state: str
    detail: str = ""
    symptom: Symptom | None = None


def _rows(notebook: NotebookNode, result: Result) -> Iterator[Row]:
    """A row for each question, each cell that fails, and each untested answer."""
    verdicts: dict[int, Verdict] = {}  # By the place of the cell that is tested.
    for tested, places in answer_cells(notebook):
        if tested.automatic:
            verdicts |= dict.fromkeys(
                places, advice.verdict(result.outcomes[tested.id])
            )

    for place, (cell, heading) in enumerate(
        zip(notebook.cells, headings(notebook), strict=True)
    ):
        asked = question(cell)
        trouble = _trouble(cell)
        if asked and asked.automatic:
            yield _tested_row(heading, asked, result.outcomes[asked.id])
        elif asked:
            is_blank = result.outcomes[asked.id].share is not None
            has_cells = ALSO_ANSWERED_IN in cell.metadata or not is_task(cell)
            if trouble:
                yield Row(
                    heading,
                    asked.name,
                    False,
                    trouble.state,
                    asked.points,
                    detail=trouble.detail,
                )
            elif has_cells and not is_blank:
                yield Row(heading, asked.name, True, "answered", asked.points)
            else:
                yield Row(heading, asked.name, False, "left blank", asked.points)
        elif trouble:
            if not _is_told_by_its_check(trouble, verdicts.get(place)):
                name = grade_id(cell) or "a cell of your own"
                yield Row(heading, name, False, trouble.state, detail=trouble.detail)
        elif role(cell) == Role.ANSWER and place not in verdicts:
            yield _untested_row(heading, cell)


def _tested_row(heading: str, asked: Question, outcome: QuestionResult) -> Row:
    verdict = advice.verdict(outcome)
    score = (outcome.share or 0) * asked.points
    row = Row(
        heading,
        asked.name,
        outcome.share == 1,
        verdict.mistake or "correct",
        asked.points,
        score,
    )
    if verdict.symptom != Symptom.NOT_ATTEMPTED:
        row = replace(row, detail=verdict.advice, evidence=verdict.evidence)
    if verdict.is_open:
        row = replace(row, fine=None, score=None, is_open=True)
    return row


def _untested_row(heading: str, cell: NotebookNode) -> Row:
    if not cell.source.startswith("# Figure"):
        return Row(heading, grade_id(cell), True, "runs")
    is_drawn = any("image/png" in output.get("data", {}) for output in cell.outputs)
    return Row(
        heading,
        grade_id(cell),
        is_drawn,
        "figure drawn" if is_drawn else "draws no figure",
    )


def _is_told_by_its_check(trouble: _Trouble, verdict: Verdict | None) -> bool:
    if verdict is None or trouble.symptom is None:
        return False
    return trouble.symptom in (Symptom.NOT_ATTEMPTED, verdict.symptom)


def _trouble(cell: NotebookNode) -> _Trouble | None:
    errors = [
        output for output in cell.get("outputs", []) if output.output_type == "error"
    ]
    if not errors:
        return None
    if error := syntax_error(cell.source):
        return _Trouble(
            f"syntax error on line {error.lineno}",
            did_not_run(error).advice,
            Symptom.SYNTAX_ERROR,
        )
    failure = errors[0]
    if failure.ename == "NotImplementedError":
        return _Trouble("not written", symptom=Symptom.NOT_ATTEMPTED)
    # Without its colours.
    traceback = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(failure.traceback))
    line = re.search(r"-> *(\d+) (.*)", traceback)
    where = f"Line {line[1]}: `{line[2].strip()}`\n" if line else ""
    return _Trouble(f"crashes with {failure.ename}", where + failure.evalue[:300])
