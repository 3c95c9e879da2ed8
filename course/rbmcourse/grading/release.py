"""`rbmcourse release`: from a master to what students get, before or after their work has been graded."""

import contextlib
import copy
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.grading import pipeline, rubric, settings, unused_settings
from rbmcourse.grading.cells import Role, defined_names, exercise_of, grade_id, questions, role
from rbmcourse.grading.records import history, masters
from rbmcourse.grading.records.course import open_records
from rbmcourse.grading.records.folder import Folder, exclusive
from rbmcourse.grading.repair.rebuild import rebuild
from rbmcourse.grading.reports import publish, revision, wording
from rbmcourse.grading.run.execute import execute, exercises_for
from rbmcourse.grading.run.pool import run_all
from rbmcourse.grading.values import Repaired

SECRET = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)|\*\*(Model answer|Rubric)")


def release(
    course: CourseDirectory, name: str, say: Callable[[str], object] = print, trial: bool = True
) -> None:
    """Without the `trial`, which runs the master and the blank release, this is nbgrader's Generate."""
    unused_settings.refuse(course.config)
    folder = Folder(course, name)
    draft = masters.draft(folder)
    exercises_for(draft.edition, folder.root / kit.EXERCISES)
    faults = [*rubric.faults(draft.master), *_other_notebooks(folder, draft, say)]
    if trial:
        faults += [*_faults_in_text(draft, say), *_faults_in_trial(folder, draft, say)]
    if faults:
        raise CourseError("\n- ".join([f"{name} was not released, and nothing was changed.", *faults]))

    old = None
    with contextlib.suppress(FileNotFoundError, CourseError):
        old = history.read_notebook(folder.release)
    with exclusive(folder.root), open_records(course) as records:
        records.back_up()
        students, ledger = folder.students(), records.ledger(name)
        before = pipeline.standings(records, name, students)
        ledger.register(draft.edition.notebook, draft.master)
        if not masters.is_released(folder, draft):
            publish.withdraw(folder.results)
        masters.write(folder, draft)
        ledger.commit()
        after = pipeline.standings(records, name, students)
    say(f"Released {folder.release}.")
    for line in revision.describe(name, old, draft.release, before, after):
        say(line)
    outbound = Path(
        course.config.Exchange.get("root", ""), course.course_id, "outbound", name, folder.file_name
    )
    if outbound.exists() and outbound.read_bytes() != folder.release.read_bytes():
        say(f"For the exchange, run in course/: nbgrader release_assignment {name} --force")


def _other_notebooks(folder: Folder, draft: masters.Draft, say: Callable[[str], object]) -> Iterator[str]:
    """Questions in another notebook would never be graded. A saved copy of the master has none of its own."""
    own = {cell.source for cell in draft.master.cells}
    ids = {question.id for question in questions(draft.master)}
    for path in sorted(folder.master.parent.rglob("[!.]*.ipynb")):
        if path == folder.master or ".ipynb_checkpoints" in path.parts:
            continue
        other = history.read_notebook(path)
        asked = {question.id for question in questions(other)}
        is_copy = asked <= ids and 2 * sum(cell.source in own for cell in other.cells) > len(other.cells)
        if asked and not is_copy:
            yield (
                f"{path.name} has questions too, and an assignment is one notebook. Move its cells into "
                f"{folder.file_name}, or move it to a folder of its own, assignments/source/{path.stem}."
            )
        else:
            say(f"Not released: {path.name}. Students get one notebook, {folder.file_name}.")


def _faults_in_text(draft: masters.Draft, say: Callable[[str], object]) -> Iterator[str]:
    for number, cell in enumerate(draft.release.cells, start=1):
        if secret := SECRET.search(cell.source):
            yield f"Students would see `{secret[0]}`, in the cell {grade_id(cell) or number}."
    for cell in draft.edition.notebook.cells:
        if (
            role(cell) == Role.TEST
            and not exercise_of(cell)
            and re.search(r"(?m)^[^#\n]*\bcheck\(", cell.source)
        ):
            say(
                f'Warning: {grade_id(cell)} has more in it than check("name"), so it is a plain test, with '
                "no fresh inputs and no named mistakes. Move the rest to a test cell of its own."
            )


def _faults_in_trial(folder: Folder, draft: masters.Draft, say: Callable[[str], object]) -> Iterator[str]:
    edition, solved = draft.edition, copy.deepcopy(draft.edition.notebook)
    worked = {grade_id(cell): cell.source for cell in draft.master.cells if role(cell) == Role.ANSWER}
    for cell in solved.cells:
        cell.source = worked.get(grade_id(cell), cell.source)
    works = {
        "master": Repaired(solved, frozenset(), (), defined_names(solved)),
        "blank": rebuild(edition, draft.release),
    }
    bench = settings.ExecuteChecks(config=folder.course.config).bench(folder.root, edition, "release")
    exercises = exercises_for(edition, bench.exercises)
    say("Running the master and the blank release as the grader would.")
    for which, found in run_all(
        lambda key: execute(works[key], exercises, bench), list(works), 2, bench.cancelled
    ):
        if isinstance(found, Exception):
            raise CourseError(f"The {which} could not be run here, and nothing was changed: {found}")
        result, notebook = found
        for question in (question for question in questions(notebook) if question.automatic):
            outcome = result.outcomes[question.id]
            earned = (
                f"earns {(outcome.share or 0) * question.points:g} of {question.points:g} for {question.name}"
            )
            if which == "blank" and outcome.share and question.points:
                yield f"The blank release {earned}, and should earn 0."
            if which == "master" and outcome.share != 1:
                why = _errors(notebook).get(question.id) or wording.verdict(outcome).message(question.name)
                yield f"The master {earned}, and not full marks. {why}"
        for cell, error in _errors(notebook).items() if which == "master" else ():
            say(f"Warning: in the master, the cell {cell} fails with {error}")


def _errors(notebook: NotebookNode) -> dict[str, str]:
    return {
        grade_id(cell) or cell.id: f"{output.ename}: {output.evalue}"
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if output.output_type == "error"
    }


def require_released(root: Path) -> None:
    """Refuse unless the releases are exactly those that the masters give."""
    course, names = settings.load_course(root), masters.names(root)
    for name in names:
        masters.released(Folder(course, name))
    for name in set(kit.releases(root)) - set(names) if names else ():
        raise CourseError(f"{name} has a release and no master. Restore the master, or delete the release.")
