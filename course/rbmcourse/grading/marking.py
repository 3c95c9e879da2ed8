"""`rbmcourse mark`: writing the marking pages. This changes no mark."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from rbmcourse.course_folder import masters, privacy
from rbmcourse.course_folder.folder import Folder, exclusive, private_seed, seed_file
from rbmcourse.errors import CourseError
from rbmcourse.grading import platforms, rubric
from rbmcourse.grading.gradebook.assignment import NOBODY, Gradebook
from rbmcourse.grading.gradebook.opening import open_records
from rbmcourse.grading.inputs import remarks
from rbmcourse.grading.inputs.attempts import choose_in
from rbmcourse.grading.outputs import marking, similarity
from rbmcourse.grading.outputs.sections import sections
from rbmcourse.grading.reading import AssignmentReader, TermReader
from rbmcourse.grading.scoring.grades import StudentGrade
from rbmcourse.grading.scoring.term import Term
from rbmcourse.kit import put
from rbmcourse.notebook.cells import digest
from rbmcourse.notebook.history import Assignment
from rbmcourse.notebook.matching import earlier_wordings, slots_of
from rbmcourse.notebook.parsing import parse_notebook


def write_pages(
    course: CourseDirectory, name: str, markers: int = 1, with_names: bool = False
) -> list[Path]:
    folder = Folder(course, name)
    assignment = masters.released(folder)
    with exclusive(folder.root), open_records(course) as records:
        gradebook = records.gradebook(name)
        gradebook.take_in_formgrader()
        # A rubric may have been corrected since the last grading.
        gradebook.register(assignment.notebook, assignment.master)
        gradebook.commit()
        reader = TermReader(records)
        graded = _graded(Term(reader.facts()), name)
        to_mark = _to_mark(reader.of(name), assignment, graded, with_names)

    written = [question for question in gradebook.questions if not question.automatic]
    if markers > len(written):
        raise CourseError(
            f"{name} has {len(written)} written question(s): too few for {markers} "
            "marker(s)."
        )
    paths = []
    for number, share in enumerate(
        marking.shares(to_mark.keys, written, markers), start=1
    ):
        part = f"-{number}" if markers > 1 else ""
        path = folder.results / f"marking{part}.html"
        put(path, marking.page(to_mark, share, part).encode(errors="replace"))
        paths.append(path)
    for path in set(folder.results.glob("marking*.html")) - set(paths):
        path.unlink()
    privacy.protect(course)
    return paths


def _graded(term: Term, name: str) -> dict[str, StudentGrade]:
    """The grade of each notebook that counts, provided that they are up to date."""
    graded = {}
    answers: list[str] = []
    for grade in term.grades.get(name, ()):
        if grade.has_notebook:
            graded[grade.source] = grade
            answers += grade.answers
    if not (answers and all(answers)):
        raise CourseError(
            f"{name} has not been graded as it is now. First run: rbmcourse grade "
            f"{name}"
        )
    return graded


def _to_mark(
    reader: AssignmentReader,
    assignment: Assignment,
    graded: dict[str, StudentGrade],
    with_names: bool,
) -> marking.ToMark:
    folder = reader.folder
    gradebook = reader.gradebook
    seed = private_seed(seed_file(folder.course))
    aliases = {submission: _alias(gradebook, submission, seed) for submission in graded}
    gradebook.commit()

    release = assignment.release
    given = similarity.given_lines(release)
    slots = slots_of(assignment.outlines)
    names = {}
    work = {}
    texts = {}
    wordings = {}
    for submission, grade in graded.items():
        if with_names:
            names[submission] = _name(gradebook, grade)
        notebook = folder.read_autograded(submission)
        _hide(gradebook.record(submission).result.address, notebook)
        work[submission] = sections(notebook)
        as_stored = folder.autograded(submission).read_bytes()
        texts[submission] = similarity.own_texts(as_stored, given)
        chosen = choose_in(folder.submitted(submission), reader.appraiser)
        cells = parse_notebook(chosen.data, chosen.attempt.path).cells
        wordings[submission] = earlier_wordings(slots, cells)

    offered = defaultdict(list)
    for offer in remarks.read(folder.root):
        if offer.assignment == folder.name:
            offered[offer.question].append(offer.remark)

    keys = rubric.mark_schemes(assignment.master)
    groups = {submission: grade.group for submission, grade in graded.items()}
    return marking.ToMark(
        name=folder.name,
        course=digest("marking", seed)[:12],
        release=release,
        keys=keys,
        student_grades=list(graded.values()),
        work=work,
        wordings=wordings,
        similarity=similarity.compare(texts, groups, keys, release),
        amendments=gradebook.edits(NOBODY),
        aliases=aliases,
        names=names,
        remarks=offered,
    )


def _alias(gradebook: Gradebook, submission: str, seed: str) -> str:
    """The code that marking pages use in place of a submission's id.

    It is stored, so that a page's file still imports after a change of seed.
    """
    record = gradebook.record(submission)
    if not record.alias:
        record = replace(
            record, alias="#" + digest("alias", seed, gradebook.name, submission)[:12]
        )
        gradebook.store(record)
    return record.alias


def _name(gradebook: Gradebook, grade: StudentGrade) -> str:
    """The name to show a marker. Anonymous work stays so, even with a roster."""
    student = gradebook.record(grade.source).student
    is_anonymous = platforms.named(student.platform).can_hide_names and not student.name
    return grade.source if is_anonymous else grade.display_name


def _hide(address: str, notebook: NotebookNode) -> None:
    """Remove the student's e-mail address from the notebook that a marker sees."""
    if "@" not in address:
        return
    typed = re.compile(r"\s*".join(map(re.escape, address)), re.IGNORECASE)
    for cell in notebook.cells:
        cell.source = typed.sub("(their address)", cell.source)
        for output in cell.get("outputs", []):
            for holder, name in (
                (output, "text"),
                (output.get("data", {}), "text/plain"),
            ):
                if name in holder:
                    holder[name] = typed.sub("(their address)", holder[name])
