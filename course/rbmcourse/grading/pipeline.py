"""Grading a class. A run goes one way: it reads, runs, computes and writes.

`rbmcourse grade`, `nbgrader autograde` and formgrader's button all come here. A run can
be stopped at any point, and the next one carries on from what the gradebook holds.

To follow one student's score, read these three files next, from scoring/:

- submissions.py chooses which of their attempts counts;
- term.py turns the stored facts into their grade;
- lateness.py says how late the work is, and what that costs.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from nbgrader.coursedir import CourseDirectory

from rbmcourse import wording
from rbmcourse.course_folder import masters
from rbmcourse.course_folder.folder import Folder, exclusive
from rbmcourse.errors import CourseError
from rbmcourse.grading import storing
from rbmcourse.grading.gradebook import mark_import, recording
from rbmcourse.grading.gradebook.opening import open_records
from rbmcourse.grading.inputs.download import Download, open_download
from rbmcourse.grading.inputs.roster import Roster, read_roster
from rbmcourse.grading.outputs import publish, screen
from rbmcourse.grading.reading import AssignmentReader, TermReader, read_rules
from rbmcourse.grading.request import (
    Request,
    refuse_options_that_do_not_fit,
    refuse_unknown_weights,
)
from rbmcourse.grading.run import unused_settings
from rbmcourse.grading.run.notebooks import (
    Notebooks,
    refuse_first_run_without_isolation,
)
from rbmcourse.grading.scoring.grades import StudentGrade
from rbmcourse.grading.scoring.people import dismissals
from rbmcourse.grading.scoring.term import Term
from rbmcourse.kit import put
from rbmcourse.notebook import history
from rbmcourse.notebook.questions import questions
from rbmcourse.notes import Unusable


def grade(course: CourseDirectory, name: str, request: Request) -> list[StudentGrade]:
    """Grade the assignment `name`, and return the rows of its grades.csv."""
    # 1. Read. Bad input is refused before anything is stored.
    unused_settings.refuse(course.config)
    folder = Folder(course, name)
    assignment = masters.released(folder)
    asked = questions(assignment.notebook)
    rules = read_rules(course)
    refuse_unknown_weights(rules.weights, rules.names)
    request.refuse_bad_due_date(rules.zone)
    new_roster = read_roster(request.roster) if request.roster else None
    marks = request.read_marks(name, asked)
    reworded = request.reworded_ids(asked)
    refuse_first_run_without_isolation(folder, has_download=bool(request.source))

    with exclusive(folder.root), open_records(course) as records:
        reader = TermReader(records, rules)
        own = reader.of(name)
        gradebook = own.gradebook
        roster = new_roster or own.roster
        refuse_options_that_do_not_fit(request, roster, name, asked)
        notebooks = Notebooks(own, assignment, request.chosen, request.force)
        with _download(reader, own, roster, request) as download:
            notebooks.require_isolation(download.attempts if download else {})

            # Store what was read. Each student's latest attempt goes to their folder.
            records.take_in_formgrader()
            if request.dismiss:
                _dismiss(reader, name, request)
            _store_request(notebooks, new_roster, request)
            if download:
                storing.store_download(own, download, has_export=bool(new_roster))
        storing.store_times(own, has_export=bool(new_roster))
        strays = download.strays if download else []

        # 2. Run each notebook that is new or has changed, and store its result.
        troubles = notebooks.run(request.jobs, request.say)

        try:
            # A mark is for one version of an answer, so marks wait for the results.
            if request.marks:
                new = mark_import.take_marks(Term(reader.facts()), gradebook, marks)
                request.say(screen.imported(len(marks), new, len(request.marks)))
            for question in reworded:
                mark_import.confirm_rewording(gradebook, question)
        finally:  # A refused file of marks does not cost the rest of the run.
            # Markers may have gone on typing while the notebooks ran.
            gradebook.take_in_formgrader()
            storing.store_nbgrader_times(own, rules.zone)

            # 3. Compute every grade of the term, from the facts alone.
            term = Term(reader.facts())

            # 4. Write nbgrader's rows, then the results.
            storing.store_folders(reader)
            recording.show_grades(gradebook, term)
            for line in publish.results(
                folder, assignment, notebooks.exercises, term, strays
            ):
                request.say(line)
            records.back_up()

    if troubles:
        raise CourseError(screen.trouble(troubles))
    return term.grades[name]


def _dismiss(reader: TermReader, name: str, request: Request) -> None:
    """Dismiss the flags that the teacher has seen, before any new ones come."""
    as_seen = Term(reader.facts([name]))
    grades = as_seen.grades.get(name, [])
    flags = dismissals.flags_of(request.dismiss, grades, as_seen.directory)
    if request.source:
        request.say("--dismiss covers only the flags from before this download.")
    gradebook = reader.of(name).gradebook
    dismissed = tuple(sorted(flags.union(gradebook.options.dismissed)))
    gradebook.store_options(replace(gradebook.options, dismissed=dismissed))


def _store_request(
    notebooks: Notebooks, new_roster: Roster | None, request: Request
) -> None:
    """Store the options, the roster and the questions, which hold for later runs."""
    folder = notebooks.folder
    gradebook = notebooks.gradebook
    assignment = notebooks.assignment
    # The old tables go first, so that a run that is stopped leaves none.
    publish.withdraw(folder.results)
    if request.roster:
        put(folder.roster, request.roster.read_bytes())
        notebooks.reader.roster = new_roster
    options = request.applied_to(gradebook.options)
    gradebook.store_options(notebooks.grader.stored_in(options))
    history.remember(folder.root, folder.name, assignment.release)
    gradebook.register(assignment.notebook, assignment.master)
    gradebook.commit()


@contextlib.contextmanager
def _download(
    reader: TermReader, own: AssignmentReader, roster: Roster | None, request: Request
) -> Iterator[Download | None]:
    """The download, opened. None if the run is of what the course already holds."""
    folder = own.folder
    # The folders come first, since a notebook that one holds need not be parsed again.
    has_work = bool(own.on_file)
    if not (request.source and folder.is_outside(request.source)):
        if not has_work:
            raise CourseError(
                f"Nobody has handed in {folder.name} yet. Give the zip or the folder "
                "of them."
            )
        yield None
        return
    known = storing.known_students(reader.records, folder)
    try:
        with open_download(
            request.source, folder.name, known, own.appraiser, roster
        ) as download:
            yield download
    except Unusable as error:
        raise CourseError(f"Cannot use {wording.sentences(error.notes)}.") from None
