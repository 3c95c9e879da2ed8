"""Where people stand, and what a teacher decides between runs: who is who, and the marks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rbmcourse.grading.edits import Edit, Field
from rbmcourse.grading.intake.marks import MarkRow, refusal
from rbmcourse.grading.intake.roster import Roster, read_roster
from rbmcourse.grading.intake.submissions import submission_in
from rbmcourse.grading.people.across_assignments import Cohort, link
from rbmcourse.grading.people.addresses import flag_addresses
from rbmcourse.grading.people.class_list import grades_by_person
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.records import importing, scoring
from rbmcourse.grading.records.course import Records
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.records.gradebook import NOBODY, Gradebook
from rbmcourse.grading.records.grades import StudentGrade
from rbmcourse.notebook import history
from rbmcourse.notebook.matching import Effort, appraiser


def remembered_roster(folder: Folder) -> Roster | None:
    return read_roster(folder.roster) if folder.roster.exists() else None


def cohorts(records: Records) -> dict[str, Cohort]:
    found = {}
    for name, submission_records in records.submission_records().items():
        folder = Folder(records.course, name)
        students = [
            submission_records[id].student if id in submission_records else Student(id)
            for id in folder.students()
        ]
        found[name] = Cohort(students, remembered_roster(folder))
    return found


def ids_in_the_course(course: dict[str, Cohort]) -> dict[tuple[str, str], str]:
    """Each person's id, by an assignment and the id that their work on it is filed under."""
    ids = {}
    for name, links in link(course).items():
        for student in course[name].students:
            ids[name, student.id] = links[student.id].id if student.id in links else student.id
    return ids


def people(records: Records, folder: Folder, found: list[StudentGrade]) -> list[StudentGrade]:
    """From a standing for each submission to one for each person."""
    course = cohorts(records)
    ids = ids_in_the_course(course)
    known = {}
    for name, cohort in course.items():
        for student in cohort.students:
            known[ids[name, student.id]] = replace(student, id=ids[name, student.id])
    links = link(course).get(folder.name, {})
    everyone = grades_by_person(
        found, remembered_roster(folder), links, known.values(), folder.group_work.exists()
    )
    submission_records = records.submission_records().get(folder.name, {})
    return flag_addresses(
        everyone, {source: record.result.address for source, record in submission_records.items()}
    )


def student_grades(folder: Folder, gradebook: Gradebook, students: list[str]) -> list[StudentGrade]:
    releases = history.of_course(folder.root)
    appraise = appraiser(folder.name, releases) if folder.name in releases else lambda _: Effort.WORKED_ON
    found = []
    for student in students:
        record = gradebook.record(student)
        submission = submission_in(folder.submitted(student), record.uploads, appraise)
        edits = gradebook.edits(student)
        found.append(
            scoring.student_grade(record, edits, gradebook.questions, submission, gradebook.penalty(student))
        )
    return found


def take_marks(records: Records, folder: Folder, gradebook: Gradebook, rows: Sequence[MarkRow]) -> int:
    """All or none. Returns how many of the rows' edits were new."""
    everyone = people(records, folder, student_grades(folder, gradebook, folder.students()))
    ever_graded = {student for student in gradebook.students() if gradebook.record(student).readings}
    sources = {person.student.id: person.source for person in everyone if person.source in ever_graded}
    sources |= {source: source for source in sources.values()}
    sources |= {gradebook.record(source).alias or source: source for source in set(sources.values())}
    by_student = defaultdict(list)
    for row in rows:
        by_student[NOBODY if row.edit.field == Field.POINTS else _submission_of(row, sources)].append(row)

    new = {student: _new_edits(gradebook, student, own) for student, own in by_student.items()}
    gradebook.amend(new.get(NOBODY, []))
    for student in new.keys() - {NOBODY}:
        gradebook.save(gradebook.record(student), new[student])
    gradebook.commit()
    return sum(map(len, new.values()))


def _submission_of(row: MarkRow, sources: dict[str, str]) -> str:
    """A row names a submission, or anyone for whom it counts."""
    if row.student in sources:
        return sources[row.student]
    alike = {source for name, source in sources.items() if name.casefold() == row.student.casefold()}
    if not alike and row.student.startswith("#"):
        cure = "If the gradebook was restored from a backup, run `rbmcourse mark` and then import it again"
        raise refusal(row.place, f"{row.student} is nobody on this course's marking pages. {cure}")
    if len(alike) != 1:
        raise refusal(row.place, f"{row.student!r} is not the id of a graded student in grades.csv")
    return alike.pop()


def _new_edits(gradebook: Gradebook, student: str, rows: Sequence[MarkRow]) -> list[Edit]:
    record = gradebook.record(student)
    present = {edit.id for edit in gradebook.edits(student)}
    questions = {question.id: question for question in gradebook.questions}
    new = []
    for row in rows:
        if row.edit.id in present:
            continue
        question = questions.get(row.edit.question) or gradebook.dropped.get(row.edit.question)
        if not question:
            raise refusal(row.place, f"there is no question {row.edit.question!r}")
        edit = importing.completed(row.edit, row.ticks, record, question)
        highest = edit.mark.out_of
        lowest = -highest if edit.field == Field.POINTS else 0
        if not lowest <= (edit.mark.score or 0) <= highest:
            raise refusal(row.place, f"{edit.mark.score:g} is not a number from {lowest:g} to {highest:g}")
        new.append(edit)
    return new


def confirm_rewording(gradebook: Gradebook, name: str) -> None:
    """Let the marks that were given before this question was reworded count again."""
    question = next(question for question in gradebook.questions if question.id == name)
    edits = [edit for student in gradebook.students() for edit in gradebook.edits(student)]
    marked_under = {edit.wording for edit in edits if edit.question == name and edit.field == Field.MARK}
    gradebook.amend(importing.confirmation(question, marked_under))
    gradebook.commit()
