"""Running a release before it goes out, as the grader and as a student would."""

import copy
from collections.abc import Iterator
from dataclasses import replace

from nbformat import NotebookNode

from rbmcourse import kit, wording
from rbmcourse.course_folder.folder import Folder
from rbmcourse.course_folder.masters import Draft
from rbmcourse.errors import CourseError
from rbmcourse.grading.run import isolation, settings
from rbmcourse.grading.run.pool import run_all
from rbmcourse.notebook.cells import Role, defined_names, grade_id, role
from rbmcourse.notebook.questions import Question, questions
from rbmcourse.notebook.repair.rebuild import Repaired, rebuild
from rbmcourse.notes import Kind
from rbmcourse.runner import advice
from rbmcourse.runner.execute import execute, exercises_for
from rbmcourse.runner.results import Result

_MASTER = "master"
_BLANK = "blank release"
_AS_GIVEN = "master, with only the files that students get,"


def faults(folder: Folder, draft: Draft) -> Iterator[str]:
    """Run the master and the blank release, and say what is wrong with either.

    The code is the teacher's own. It is isolated where that is possible, only so that
    it runs as students' code will.
    """
    assignment = draft.assignment
    options = settings.ExecuteChecks(config=folder.course.config)
    options.isolate = options.isolate and isolation.available()
    setup = options.setup(folder.root, assignment, "release")
    exercises = exercises_for(assignment, folder.root / kit.EXERCISES)
    runs = {
        _MASTER: (_solved(assignment.notebook, draft.master), setup),
        _BLANK: (rebuild(assignment, draft.release), setup),
    }
    if draft.for_grader_alone:
        runs[_AS_GIVEN] = (
            _solved(draft.release, draft.master),
            replace(setup, files=draft.files.given),
        )

    def run(which: str) -> tuple[Result, NotebookNode]:
        work, its_setup = runs[which]
        return execute(work, exercises, its_setup)

    failures: list[str] = []
    for which, found in run_all(run, list(runs), 2, setup.cancelled):
        if isinstance(found, Exception):
            raise CourseError(
                f"The {which} could not be run here, and nothing was changed: {found}"
            )
        if which == _BLANK:
            yield from _free_points(*found)
        else:
            failures += _failures(which, *found)
    yield from failures
    if failures and draft.files.kept:
        yield (
            f"Students would not get {', '.join(draft.files.kept)}. If they need one "
            "of these, name it in what they can read, or list it in c.Course.files. A "
            "hidden test names its own files."
        )


def _solved(notebook: NotebookNode, master: NotebookNode) -> Repaired:
    solved = copy.deepcopy(notebook)
    worked = {
        grade_id(cell): cell.source
        for cell in master.cells
        if role(cell) == Role.ANSWER
    }
    for cell in solved.cells:
        cell.source = worked.get(grade_id(cell), cell.source)
    return Repaired(solved, frozenset(), (), defined_names(solved))


def _free_points(result: Result, notebook: NotebookNode) -> Iterator[str]:
    for question in questions(notebook):
        if (
            question.automatic
            and question.points
            and result.outcomes[question.id].share
        ):
            yield f"The {_BLANK} {_earns(question, result)}, and should earn 0."


def _failures(which: str, result: Result, notebook: NotebookNode) -> Iterator[str]:
    errors = _errors(notebook)
    for found in result.notes:
        if found.kind == Kind.NO_KEY:
            yield f"In the {which} {wording.sentence(found, flagged=False)}."
    for question in questions(notebook):
        outcome = result.outcomes[question.id]
        if question.automatic and outcome.share != 1:
            why = errors.pop(question.id, "") or advice.verdict(outcome).message(
                question.name
            )
            yield f"The {which} {_earns(question, result)}, and not full marks. {why}"
    for cell, error in errors.items():
        yield f"The {which} fails in the cell {cell}, with {error}"


def _earns(question: Question, result: Result) -> str:
    earned = (result.outcomes[question.id].share or 0) * question.points
    return f"earns {earned:g} of {question.points:g} for {question.name}"


def _errors(notebook: NotebookNode) -> dict[str, str]:
    """Each cell's error, unless the cell is meant to fail. A missing file never is."""
    errors = {}
    for cell in notebook.cells:
        on_purpose = (
            "raises-exception" in cell.metadata.get("tags", [])
            and role(cell) != Role.ANSWER
        )
        for output in cell.get("outputs", []):
            if output.output_type == "error" and (
                "NotFound" in output.ename or not on_purpose
            ):
                errors[grade_id(cell) or cell.id] = f"{output.ename}: {output.evalue}"
    return errors
