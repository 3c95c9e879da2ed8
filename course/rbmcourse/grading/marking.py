"""`rbmcourse mark`: the pages on which written answers are marked. It changes no mark."""

import re
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from rbmcourse.errors import CourseError
from rbmcourse.grading import platforms, register, rubric, settings
from rbmcourse.grading.intake.notebooks import parse_notebook
from rbmcourse.grading.intake.submissions import attempt_in
from rbmcourse.grading.records import masters, privacy
from rbmcourse.grading.records.course import open_records
from rbmcourse.grading.records.folder import Folder, exclusive, private_seed
from rbmcourse.grading.records.gradebook import Gradebook
from rbmcourse.grading.records.grades import StudentGrade
from rbmcourse.grading.reports import marking, similarity
from rbmcourse.grading.reports.sections import sections
from rbmcourse.kit import put
from rbmcourse.notebook import history
from rbmcourse.notebook.cells import digest
from rbmcourse.notebook.matching import appraiser, earlier_wordings, slots_of


def write_pages(course: CourseDirectory, name: str, markers: int = 1, with_names: bool = False) -> list[Path]:
    folder = Folder(course, name)
    edition = masters.released(folder)
    slots, appraise = slots_of(edition.outlines), appraiser(name, {name: edition.outlines})
    release = history.read_notebook(folder.release)
    master = edition.master
    seed_file = Path(settings.ExecuteChecks(config=course.config).seed_file)
    with exclusive(folder.root), open_records(course) as records:
        gradebook = records.gradebook(name)
        gradebook.register(edition.notebook, master)  # Its rubric may have been corrected since the last run.
        gradebook.commit()
        found = register.people(
            records, folder, register.student_grades(folder, gradebook, folder.students())
        )
        graded = {
            student_grade.source: student_grade for student_grade in found if student_grade.question_grades
        }
        question_grades = [
            question_grade
            for student_grade in graded.values()
            for question_grade in student_grade.question_grades
        ]
        if not (question_grades and all(question_grade.outcome.answer for question_grade in question_grades)):
            raise CourseError(f"{name} has not been graded as it is now. First run: rbmcourse grade {name}")
        seed = private_seed(seed_file)
        aliases = {submission: _alias(gradebook, submission, seed) for submission in graded}
        gradebook.commit()
        names = {
            submission: _name(gradebook, student_grade)
            for submission, student_grade in graded.items()
            if with_names
        }
        work, texts, wordings = {}, {}, {}
        for submission in graded:
            notebook = folder.read_autograded(submission)
            _hide(gradebook.record(submission).result.address, notebook)
            work[submission], texts[submission] = sections(notebook), similarity.own_texts(notebook, release)
            attempt = attempt_in(folder.submitted(submission), appraise)
            cells = parse_notebook(attempt.data, attempt.upload.path).cells if attempt else []
            wordings[submission] = earlier_wordings(slots, cells)

    written = [question for question in gradebook.questions if not question.automatic]
    if markers > len(written):
        raise CourseError(f"{name} has {len(written)} written question(s): too few for {markers} marker(s).")
    keys = rubric.keys(master)
    alike = similarity.compare(texts, {who: s.group for who, s in graded.items()}, keys, release)
    course_id = digest("marking", seed)[:12]
    to_mark = marking.ToMark(
        name,
        course_id,
        release,
        keys,
        list(graded.values()),
        work,
        wordings,
        alike,
        gradebook.amendments,
        aliases,
        names,
    )
    paths = []
    for number, share in enumerate(marking.shares(to_mark, written, markers), start=1):
        part = f"-{number}" * (markers > 1)
        paths.append(folder.results / f"marking{part}.html")
        put(paths[-1], marking.page(to_mark, share, part).encode(errors="replace"))
    for path in set(folder.results.glob("marking*.html")) - set(paths):
        path.unlink()
    privacy.protect(course)
    return paths


def _alias(gradebook: Gradebook, submission: str, seed: str) -> str:
    """It is stored, so that a page's file still imports after a change of seed."""
    record = gradebook.record(submission)
    if not record.alias:
        record = replace(record, alias="#" + digest("alias", seed, gradebook.name, submission)[:12])
        gradebook.save(record)
    return record.alias


def _name(gradebook: Gradebook, student_grade: StudentGrade) -> str:
    """Anonymous work stays so, even if a roster says whose it is."""
    student = gradebook.record(student_grade.source).student
    is_anonymous = platforms.named(student.platform).can_hide_names and not student.name
    return student_grade.source if is_anonymous else student_grade.display_name


def _hide(address: str, notebook: NotebookNode) -> None:
    """The assignment made them type it, and it would say whose work this is."""
    if "@" not in address:
        return
    typed = re.compile(r"\s*".join(map(re.escape, address)), re.IGNORECASE)
    for cell in notebook.cells:
        cell.source = typed.sub("(their address)", cell.source)
        for output in cell.get("outputs", []):
            for holder, name in ((output, "text"), (output.get("data", {}), "text/plain")):
                if name in holder:
                    holder[name] = typed.sub("(their address)", holder[name])
