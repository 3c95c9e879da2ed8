"""`rbmcourse check`: the grader's repair and run steps, on a student's own machine. It records nothing."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode

from rbmcourse import kit
from rbmcourse.checks import catalogue
from rbmcourse.checks.board import Board, Row
from rbmcourse.checks.errors import did_not_run
from rbmcourse.checks.exercise import Symptom
from rbmcourse.errors import CourseError
from rbmcourse.grading.cells import (
    ALSO_ANSWERED_IN,
    Outline,
    Role,
    answer_cells,
    grade_id,
    headings,
    is_task,
    question,
    role,
    syntax_error,
)
from rbmcourse.grading.intake.files import disk_file
from rbmcourse.grading.intake.notebooks import parse_notebook
from rbmcourse.grading.notes import Unusable
from rbmcourse.grading.records import history
from rbmcourse.grading.repair.matching import Resemblance, resemblance, slots_of
from rbmcourse.grading.repair.rebuild import rebuild
from rbmcourse.grading.reports import wording
from rbmcourse.grading.run.execute import execute, exercises_for
from rbmcourse.grading.run.kernel import Bench
from rbmcourse.grading.values import Edition, Limits, Result

_UNWRITTEN = "not written"


def preview(path: Path, timeout: float | None = None, say: Callable[[str], object] = print) -> Board:
    try:
        submitted = parse_notebook(disk_file(path.resolve(), (path.name,)).read(), path.name)
    except Unusable as error:
        raise CourseError(f"Cannot check {wording.sentences(error.notes)}.") from None
    root = kit.course_or_kit(path.resolve().parent)  # The instructor's own assignments, in a course folder.
    outlines = history.of_course(root)
    name = _assignment_of(path.resolve(), submitted, outlines)
    release = (kit.releases(kit.ROOT) | kit.releases(root))[name]
    edition = Edition(name, history.read_notebook(release), outlines[name], kit.companions(release))
    exercises = exercises_for(edition, root / kit.EXERCISES)
    limits = Limits(timeout or Limits.timeout)
    bench = Bench(limits, files=edition.files, exercises=catalogue.for_kernel(root / kit.EXERCISES))
    say(f"Checking {path.name} as {name}, in a fresh kernel.\n")
    result, notebook = execute(rebuild(edition, submitted), exercises, bench)
    return Board(list(_rows(notebook, result)), [wording.sentence(n, flagged=False) for n in result.notes])


def _assignment_of(path: Path, notebook: NotebookNode, outlines: Mapping[str, Sequence[Outline]]) -> str:
    """By its cells. One assignment may be a copy of another, and then only its name tells them apart."""

    def closeness(name: str) -> tuple[Resemblance, int, bool]:
        in_file_name = len(name) if name.casefold() in path.stem.casefold() else 0
        return resemblance(slots_of(outlines[name]), notebook), in_file_name, name == path.parent.name

    ranks = {name: closeness(name) for name in outlines}
    best = max(ranks.values())
    if not (best[0].answers or best[0].mostly_there):
        raise CourseError(f"{path} has none of the assignments' answer cells. Is it another notebook?")
    names = [name for name, rank in ranks.items() if rank == best]
    if len(names) > 1:
        raise CourseError(f"{path} could be {' or '.join(names)}. Put the right one in the file's name.")
    return names[0]


def _rows(notebook: NotebookNode, result: Result) -> Iterator[Row]:
    tested = {place for asked, places in answer_cells(notebook) if asked.automatic for place in places}
    for place, (cell, heading) in enumerate(zip(notebook.cells, headings(notebook), strict=True)):
        if (asked := question(cell)) and asked.automatic:
            outcome = result.outcomes[asked.id]
            score, mistake = (outcome.share or 0) * asked.points, wording.verdict(outcome).mistake
            detail = "" if mistake == Symptom.NOT_ATTEMPTED else wording.explanation(outcome)
            row = Row(
                heading, asked.name, outcome.share == 1, mistake or "correct", asked.points, score, detail
            )
            yield replace(row, fine=None, score=None) if mistake == Symptom.LEFT_TO_GRADER else row
        elif asked:
            answered = result.outcomes[asked.id].share is None and (
                ALSO_ANSWERED_IN in cell.metadata or not is_task(cell)
            )
            state, detail = _trouble(cell) or ("answered" if answered else "left blank", "")
            yield Row(heading, asked.name, state == "answered", state, asked.points, detail=detail)
        elif cell.cell_type == "code" and (trouble := _trouble(cell)):
            if place not in tested or not (trouble[0] == _UNWRITTEN or _named_by_its_check(cell, result)):
                yield Row(
                    heading, grade_id(cell) or "a cell of your own", False, trouble[0], detail=trouble[1]
                )
        elif role(cell) == Role.ANSWER and place not in tested:
            drawn = any("image/png" in output.get("data", {}) for output in cell.outputs)
            if cell.source.startswith("# Figure"):
                yield Row(heading, grade_id(cell), drawn, "figure drawn" if drawn else "draws no figure")
            else:
                yield Row(heading, grade_id(cell), True, "runs")


def _named_by_its_check(cell: NotebookNode, result: Result) -> bool:
    verdicts = [outcome.verdict for outcome in result.outcomes.values() if outcome.verdict]
    error = syntax_error(cell.source)
    return bool(error and any(did_not_run(error).advice in verdict.advice for verdict in verdicts))


def _trouble(cell: NotebookNode) -> tuple[str, str] | None:
    """The state of a cell that fails, and the detail."""
    failure = next((output for output in cell.get("outputs", []) if output.output_type == "error"), None)
    if not failure:
        return None
    if error := syntax_error(cell.source):
        return f"syntax error on line {error.lineno}", did_not_run(error).advice
    if failure.ename == "NotImplementedError":
        return _UNWRITTEN, ""
    line = re.search(r"-> *(\d+) (.*)", re.sub(r"\x1b\[[\d;]*m", "", "\n".join(failure.traceback)))
    where = f"Line {line[1]}: `{line[2].strip()}`\n" if line else ""
    return f"crashes with {failure.ename}", where + failure.evalue[:300]
