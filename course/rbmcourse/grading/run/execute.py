"""Running a repaired notebook, cell by cell, for an outcome on each question."""

import contextlib
import copy
import difflib
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode

from rbmcourse.checks import catalogue
from rbmcourse.checks.errors import did_not_run
from rbmcourse.checks.exercise import Exercise, Symptom, Verdict
from rbmcourse.errors import CourseError
from rbmcourse.grading.notes import Kind, Note, note
from rbmcourse.grading.repair.rebuild import Repaired
from rbmcourse.grading.run.checking import Check
from rbmcourse.grading.run.kernel import KernelSetup, Run
from rbmcourse.grading.run.keys import read_variables, with_keys
from rbmcourse.grading.run.results import Outcome, Result
from rbmcourse.grading.run.session import Session
from rbmcourse.notebook.cells import Role, defined_names, exercise_of, grade_id, role, syntax_error
from rbmcourse.notebook.history import Assignment
from rbmcourse.notebook.questions import Question, answer_cells, answers

_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")


def exercises_for(edition: Assignment, folder: Path) -> dict[str, Exercise]:
    """The package's exercises and those in `folder`, provided that they include every one that is checked."""
    exercises = catalogue.load(folder)
    for name in set(map(exercise_of, edition.notebook.cells)) - {"", *exercises}:
        near = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(name, exercises, 1))
        raise CourseError(f'{edition.name} has check("{name}"), and no exercise has that name.{near}')
    return exercises


def execute(
    work: Repaired, exercises: Mapping[str, Exercise], setup: KernelSetup
) -> tuple[Result, NotebookNode]:
    """The result, and the notebook with the outputs of every cell but the checks."""
    notebook, notes = copy.deepcopy(work.notebook), list(work.notes)
    own = {index for index, cell in enumerate(notebook.cells) if role(cell) == Role.ANSWER}
    checks: dict[str, Check] = {}
    runs: dict[int, Run] = {}
    with contextlib.closing(Session(setup, work.asked_for, defined_names(notebook))) as session:
        for index, cell in enumerate(notebook.cells):
            if name := exercise_of(cell):
                checks[grade_id(cell)] = Check(exercises[name], session, own)
                checks[grade_id(cell)].first_look()
            elif cell.cell_type == "code":
                whole = role(cell) == Role.TEST or not session.overdue
                notes += [] if whole else [note(Kind.OUT_OF_TIME, review=True)]
                run = runs[index] = session.run_cell(index, cell.source, _is_given(cell), whole)
                cell.outputs = run.outputs
                if run.stop:
                    notes.append(replace(run.stop, about=(grade_id(cell),), review=bool(grade_id(cell))))
        for check in checks.values():
            check.last_look()
            notes += check.notes
        variables = read_variables(session, setup.keys)

    outcomes, digests = {}, answers(notebook)
    places = {grade_id(cell): index for index, cell in enumerate(notebook.cells)}
    errors = {index: run.error for index, run in runs.items() if not _is_given(notebook.cells[index])}
    for question, cells in answer_cells(notebook):
        if not question.automatic:
            outcomes[question.id] = Outcome(0.0 if question.id in work.blank else None, digests[question.id])
            continue
        if question.id in checks:
            verdict, stop = checks[question.id].verdict, checks[question.id].stop
            share = float(verdict.passed)
            notes += [replace(stop, about=(question.name,), review=not share)] if stop else []
        else:
            share, stop = _plain_test(runs[places[question.id]], question.points), None
            verdict = Verdict(True) if share else Verdict.of(Symptom.FAILED_TEST)
        test_error = "" if question.id in checks else runs[places[question.id]].error
        if doubt := _never_ran(question, verdict, test_error, cells, errors):
            notes.append(doubt)
            if verdict.symptom == Symptom.NOT_ATTEMPTED:
                error = next(filter(None, (syntax_error(notebook.cells[i].source) for i in cells)), None)
                verdict = did_not_run(error) if error else Verdict.of(Symptom.DID_NOT_RUN)
        outcomes[question.id] = Outcome(share, digests[question.id], verdict, stop)
    lacked_package = any(run.error in _IMPORT_ERRORS for run in runs.values()) or any(
        check.verdict.symptom == Symptom.MISSING_PACKAGE for check in checks.values()
    )
    limits = setup.limits if session.stopped or session.overdue else None
    result = Result(outcomes=outcomes, notes=tuple(notes), limits=limits, lacked_package=lacked_package)
    return with_keys(result, setup.keys, variables), notebook


def _is_given(cell: NotebookNode) -> bool:
    return role(cell) in (Role.TEST, Role.LOCKED)


def _plain_test(run: Run, points: float) -> float:
    """The share earned by a test made of asserts. As in nbgrader, a final number is partial credit."""
    results = [output for output in run.outputs if output.output_type == "execute_result"]
    final = results[-1].data.get("text/plain", "") if results else ""
    if run.failed or re.search(r"\b(False_?|nan)\b", final):
        return 0.0
    number = re.fullmatch(r"(?:np\.\w+\(|array\(\[*)?(-?(?:\d+\.?\d*(?:e[-+]?\d+)?|inf))\]*\)?", final)
    if not number:
        return 1.0
    return float(number[1]) / points if 0 < float(number[1]) <= points else 0.0


def _never_ran(
    question: Question, verdict: Verdict, test_error: str, cells: list[int], errors: Mapping[int, str]
) -> Note | None:
    """Points lost because a cell failed or a package is absent here, which says little about the answer."""
    if verdict.symptom == Symptom.MISSING_PACKAGE or test_error in _IMPORT_ERRORS:
        return note(Kind.DID_NOT_RUN, question.name, "ImportError", review=True)
    causes = [errors.get(index, "") for index in cells]
    if verdict.symptom == Symptom.UNKNOWN_NAME or test_error == "NameError":
        causes += [error for error in errors.values() if error in _IMPORT_ERRORS]
    elif verdict.symptom != Symptom.NOT_ATTEMPTED:
        return None
    cause = next((error for error in causes if error not in ("", "NotImplementedError")), None)
    return note(Kind.DID_NOT_RUN, question.name, cause, review=True) if cause else None
