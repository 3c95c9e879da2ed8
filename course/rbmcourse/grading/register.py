"""Reading the class's grades from the gradebook, without running anything."""

from dataclasses import replace

from rbmcourse.grading.intake.roster import Roster, read_roster
from rbmcourse.grading.intake.submissions import Submission, submission_in
from rbmcourse.grading.people.across_assignments import Cohort, link
from rbmcourse.grading.people.addresses import flag_addresses
from rbmcourse.grading.people.class_list import grades_by_person
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.records.course import Records
from rbmcourse.grading.records.folder import Folder
from rbmcourse.grading.records.gradebook import Gradebook
from rbmcourse.grading.records.grades import StudentGrade
from rbmcourse.notebook import history
from rbmcourse.notebook.matching import Effort, appraiser


def remembered_roster(folder: Folder) -> Roster | None:
    return read_roster(folder.roster) if folder.roster.exists() else None


def cohorts(records: Records) -> dict[str, Cohort]:
    """By assignment, the students who handed it in, and its roster."""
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
    """Each person's id, by the assignment and the id that their work is filed under."""
    ids = {}
    for name, links in link(course).items():
        for student in course[name].students:
            ids[name, student.id] = (
                links[student.id].id if student.id in links else student.id
            )
    return ids


def people(
    records: Records, folder: Folder, found: list[StudentGrade]
) -> list[StudentGrade]:
    """From a grade for each submission to a grade for each person."""
    course = cohorts(records)
    ids = ids_in_the_course(course)
    known = {}
    for name, cohort in course.items():
        for student in cohort.students:
            known[ids[name, student.id]] = replace(student, id=ids[name, student.id])
    links = link(course).get(folder.name, {})
    everyone = grades_by_person(
        found,
        remembered_roster(folder),
        links,
        known.values(),
        folder.group_work.exists(),
    )
    submission_records = records.submission_records().get(folder.name, {})
    return flag_addresses(
        everyone,
        {
            source: record.result.address
            for source, record in submission_records.items()
        },
    )


def student_grades(
    folder: Folder, gradebook: Gradebook, students: list[str]
) -> list[StudentGrade]:
    """The grade of each of these submissions, as it is stored."""
    found = submissions(folder, gradebook, students)
    return [gradebook.grade(gradebook.record(id), found[id]) for id in students]


def submissions(
    folder: Folder, gradebook: Gradebook, students: list[str]
) -> dict[str, Submission]:
    releases = history.of_course(folder.root)
    appraise = (
        appraiser(folder.name, releases)
        if folder.name in releases
        else lambda _: Effort.WORKED_ON
    )
    found = {}
    for student in students:
        attempts = gradebook.record(student).attempts
        found[student] = submission_in(folder.submitted(student), attempts, appraise)
    return found
