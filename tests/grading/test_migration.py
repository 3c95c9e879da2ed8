"""data/course_8ff1850.zip is a format 1 course folder, written by that commit for a synthetic class."""

import shutil
from pathlib import Path

import pytest

from small_course import NAME, N, answered, download, feedback, gradebook, grades, results, table
from support import grade_class, run

COLUMNS = ("status", "score", "max_score", "manual_pending")


@pytest.fixture
def old_course(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "data" / "course_8ff1850.zip", tmp_path / "old")
    return tmp_path / "old"


def essentials(rows):
    return {student: [row[column] for column in COLUMNS] for student, row in rows.items()}


def test_it_exports_what_it_did_with_nothing_run(old_course):
    before = essentials(table(old_course / "course/grades.csv", "student_id"))
    run("nbgrader", "export", cwd=old_course / "course")
    assert essentials(table(old_course / "course/grades.csv", "student_id")) == before
    assert len(list(old_course.glob("course/backups/*.db"))) == 1


def test_it_opens_whole(old_course):
    rows, canvas = grades(old_course), table(results(old_course) / "canvas.csv", "ID")
    for _ in range(2):
        assert "unchanged work" not in grade_class(old_course, NAME)
        now = grades(old_course)
        assert essentials({student: now[student] for student in rows}) == essentials(rows)
        assert {id: row for id, row in table(results(old_course) / "canvas.csv", "ID").items() if id} == {
            id: row for id, row in canvas.items() if id
        }
        assert now["collected"]["score"] == "2.75" and "cut short" in now["broken_14"]["notes"]
        assert "late" in now["overridden_12"]["notes"] and "marked before" in now["rewritten_13"]["notes"]
        assert "Convexity?" in feedback(old_course, "marked_11")
        assert "Nearly." in feedback(old_course, "overridden_12")
        shutil.rmtree(old_course / "course/results")
    with gradebook(old_course) as book:
        assert book.find_submission(NAME, "collected").timestamp


def test_its_marks_belong_to_the_answers_that_were_read(old_course):
    (replaced,) = old_course.glob("course/submitted/rewritten_13/.replaced/*/*")
    later = {f"marked_11_999_{N}": answered(proof="New."), f"rewritten_13_100_{N}": replaced.read_bytes()}
    download(old_course, later)
    assert essentials(grades(old_course))["marked_11"] == ["repaired", "3.25", "3.5", "1"]
    assert "seems older" in grades(old_course)["rewritten_13"]["notes"]


def test_a_score_that_the_upgrade_changes_is_announced(old_course):
    with gradebook(old_course) as book:  # As if the old check had passed what today's refuses.
        book.find_grade("test_double", NAME, NAME, "overridden_12").auto_score = 0.5
        book.db.commit()
    said = grade_class(old_course, NAME)
    assert (
        "overridden_12: the score of unchanged work went from 1.5 to 1, because the course's package" in said
    )


def test_an_empty_state_file_loses_no_mark(old_course):
    (results(old_course) / ".state/marked_11.json").write_bytes(b"")
    grade_class(old_course, NAME)
    assert essentials(grades(old_course))["marked_11"] == ["graded", "3.25", "3.5", "0"]
