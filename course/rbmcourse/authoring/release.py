"""`rbmcourse release`: from a master to the notebook that students get."""

import contextlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from rbmcourse import kit
from rbmcourse.authoring import leaks, outgoing
from rbmcourse.authoring.trial import faults as faults_in_trial
from rbmcourse.course_folder import giving, masters
from rbmcourse.course_folder.folder import Folder, exclusive, private_seed, seed_file
from rbmcourse.course_folder.settings import Course
from rbmcourse.errors import CourseError
from rbmcourse.grading import rubric
from rbmcourse.grading.gradebook.opening import open_records
from rbmcourse.grading.outputs import publish, revision
from rbmcourse.grading.reading import TermReader
from rbmcourse.grading.run import dependencies, unused_settings
from rbmcourse.grading.scoring.grades import StudentGrade
from rbmcourse.grading.scoring.term import Term
from rbmcourse.notebook import history
from rbmcourse.notebook.cells import Role, exercise_of, grade_id, role
from rbmcourse.notebook.headings import wrong_totals
from rbmcourse.notebook.questions import questions
from rbmcourse.runner.execute import exercises_for


def release(
    course: CourseDirectory,
    name: str,
    say: Callable[[str], object] = print,
    trial: bool = True,
) -> None:
    """Check the master, and release it. Work may already have been graded.

    nbgrader's Generate asks for no `trial` run. One is still made if any file stays
    behind, to show that the assignment does not need it.
    """
    unused_settings.refuse(course.config)
    folder = Folder(course, name)
    giving.refuse_unused_entries(folder.root, Course.of(course.config))
    draft = masters.draft(folder, validate=True)
    exercises_for(draft.assignment, folder.root / kit.EXERCISES)
    others = [
        path
        for path in kit.files_under(folder.master.parent)
        if path.suffix == ".ipynb"
    ]
    others.remove(folder.master)
    faults = [
        *rubric.faults(draft.master),
        *wrong_totals(draft.release),
        *_faults_in_others(folder, draft, others),
        *_faults_in_text(draft.release),
        *_faults_in_files(folder, draft),
    ]
    if trial or draft.files.kept:
        say("Running the master and the blank release as the grader would.")
        faults += faults_in_trial(folder, draft)
    if faults:
        raise CourseError(
            "\n- ".join([f"{name} was not released, and nothing was changed.", *faults])
        )

    old = None
    with contextlib.suppress(FileNotFoundError, CourseError):
        old = history.read_notebook(folder.release)
    with exclusive(folder.root), open_records(course) as records:
        records.back_up()
        gradebook = records.gradebook(name)
        gradebook.take_in_formgrader()
        reader = TermReader(records)
        before = _grades(reader, folder)
        gradebook.register(draft.assignment.notebook, draft.master)
        if gradebook.records:  # Results from before this release are not final.
            seed = private_seed(seed_file(course))
            assignment = masters.with_cases(folder, draft.assignment)
            options = gradebook.options
            grader = dependencies.grader_digest(folder.root, assignment, seed, options)
            gradebook.store_options(grader.stored_in(options))
        if not masters.is_released(folder, draft):
            publish.withdraw(folder.results)
        masters.write(folder, draft)
        gradebook.commit()
        after = _grades(reader, folder)
    say(f"Released {folder.release}.")
    files = {
        "Students also get": list(draft.files.given),
        "For the grader alone": list(draft.for_grader_alone),
        "Stayed behind": [*draft.unused, *(path.name for path in others)],
    }
    for line in giving.report(files):
        say(line)
    for line in revision.describe(name, old, draft.release, before, after):
        say(line)
    exchange = Path(course.config.Exchange.get("root", ""), course.course_id)
    outbound = exchange / "outbound" / name / folder.file_name
    if outbound.exists() and outbound.read_bytes() != folder.release.read_bytes():
        say(
            f"For the exchange, run in course/: nbgrader release_assignment {name} "
            "--force"
        )


def _grades(reader: TermReader, folder: Folder) -> list[StudentGrade]:
    """Those of everyone who has handed the assignment in."""
    if not folder.students():
        return []
    grades = Term(reader.facts([folder.name])).grades[folder.name]
    return [grade for grade in grades if grade.handed_in_as]


def _faults_in_others(
    folder: Folder, draft: masters.Draft, others: list[Path]
) -> Iterator[str]:
    """Find other notebooks with questions, which would never be graded."""
    own = {cell.source for cell in draft.master.cells}
    ids = {question.id for question in questions(draft.master)}
    for path in others:
        other = history.read_notebook(path)
        asked = {question.id for question in questions(other)}
        shared_cells = sum(cell.source in own for cell in other.cells)
        is_copy = asked <= ids and 2 * shared_cells > len(other.cells)
        if asked and not is_copy:
            yield (
                f"{path.name} has questions too, and an assignment is one notebook. "
                f"Move its cells into {folder.file_name}, or move it to a folder of "
                f"its own, assignments/source/{path.stem}."
            )


def _faults_in_text(release: NotebookNode) -> Iterator[str]:
    for number, cell in enumerate(release.cells, start=1):
        name = grade_id(cell) or number
        if secret := leaks.MARKER.search(cell.source):
            yield f"Students would see `{secret[0]}`, in the cell {name}."
        calls_check = re.search(r"(?m)^check\(", cell.source)
        if role(cell) == Role.TEST and calls_check and not exercise_of(cell):
            yield (
                f'{name} has more in it than check("name"), so it would get no fresh '
                "inputs and no named mistakes. Move the rest to a test cell of its own."
            )


def _faults_in_files(folder: Folder, draft: masters.Draft) -> Iterator[str]:
    secrets = outgoing.secrets(folder.course)
    for name, path in draft.files.given.items():
        if found := leaks.leak(path.read_bytes(), secrets):
            yield f"Students would get {name}, and it holds {found}."
    code = giving.text_of([draft.release], "code")
    place = folder.master.parent.relative_to(folder.root).as_posix()
    yield from giving.unnamed_needs(
        code, giving.GivenFiles(draft.files.given, draft.unused), place
    )
