"""data/ has course folders of formats 1 to 3, with synthetic classes, as the commits
named wrote them.
"""

import shutil
import sqlite3
from pathlib import Path

import pytest

from note_kinds import kinds
from rbmcourse.errors import CourseError
from rbmcourse.notes import Kind
from small_course import (
    NAME,
    N,
    answered,
    download,
    feedback,
    gradebook,
    grades,
    results,
    table,
)
from support import allow_no_isolation, grade_class, run

COLUMNS = ("status", "score", "max_score", "manual_pending")


@pytest.fixture
def old_course(tmp_path):
    shutil.unpack_archive(
        Path(__file__).parent / "data" / "course_8ff1850.zip", tmp_path / "old"
    )
    return allow_no_isolation(tmp_path / "old")


def essentials(rows):
    return {
        student: [row[column] for column in COLUMNS] for student, row in rows.items()
    }


@pytest.mark.slow
def test_it_exports_what_it_did_with_nothing_run(old_course):
    before = essentials(table(old_course / "course/grades.csv", "student_id"))
    run("nbgrader", "export", cwd=old_course / "course")
    assert essentials(table(old_course / "course/grades.csv", "student_id")) == before
    assert len(list(old_course.glob("course/backups/*.db"))) == 1


@pytest.mark.slow
def test_it_opens_whole(old_course):
    rows = grades(old_course)
    for _ in range(2):
        assert "unchanged work" not in grade_class(old_course, NAME)
        now = grades(old_course)
        assert essentials({student: now[student] for student in rows}) == essentials(
            rows
        )
        assert not (results(old_course) / "canvas.csv").exists()
        assert now["collected"]["score"] == "2.75" and Kind.CUT_SHORT in kinds(
            now["broken_14"]["notes"]
        )
        assert "late" in now["overridden_12"]["notes"] and Kind.MARKED_BEFORE in kinds(
            now["rewritten_13"]["notes"]
        )
        assert "Convexity?" in feedback(old_course, "marked_11")
        assert "Nearly." in feedback(old_course, "overridden_12")
        shutil.rmtree(old_course / "course/results")
    with gradebook(old_course) as book:
        assert book.find_submission(NAME, "collected").timestamp


@pytest.mark.usefixtures("no_kernel")
def test_its_marks_belong_to_the_answers_that_were_read(old_course):
    (replaced,) = old_course.glob("course/submitted/rewritten_13/.replaced/*/*")
    later = {
        f"marked_11_999_{N}": answered(proof="New."),
        f"rewritten_13_100_{N}": replaced.read_bytes(),
    }
    download(old_course, later)
    assert essentials(grades(old_course))["marked_11"] == [
        "repaired",
        "3.25",
        "3.5",
        "1",
    ]
    assert Kind.KEPT_NEWER in kinds(grades(old_course)["rewritten_13"]["notes"])


@pytest.mark.slow
def test_a_score_that_the_upgrade_changes_is_announced(old_course):
    # As if the old check had passed what today's refuses.
    with gradebook(old_course) as book:
        book.find_grade("test_double", NAME, NAME, "overridden_12").auto_score = 0.5
        book.db.commit()
    said = grade_class(old_course, NAME)
    assert "overridden_12: the score of unchanged work went from 1.5 to 1." in said


@pytest.mark.usefixtures("no_kernel")
def test_an_empty_state_file_loses_no_mark(old_course):
    (results(old_course) / ".state/marked_11.json").write_bytes(b"")
    grade_class(old_course, NAME)
    assert essentials(grades(old_course))["marked_11"] == ["graded", "3.25", "3.5", "0"]


@pytest.mark.usefixtures("no_kernel")
def test_format_1_needs_the_files_that_say_whose_work_it_is(old_course):
    state = results(old_course) / ".state"
    state.rename(aside := old_course / "aside")
    with pytest.raises(
        CourseError, match=r"\.state, which says whose each submission is"
    ):
        grade_class(old_course, NAME)
    aside.rename(state)
    grade_class(old_course, NAME)
    assert essentials(grades(old_course))["marked_11"] == ["graded", "3.25", "3.5", "0"]


@pytest.fixture
def format_2(tmp_path, no_kernel):
    """Ana's test_double has been set to 0.2 in formgrader since the last run."""
    shutil.unpack_archive(
        Path(__file__).parent / "data" / "course_5208814.zip", tmp_path / "old"
    )
    return allow_no_isolation(tmp_path / "old")


def marks(root, name=NAME):
    rows = table(root / "course/results" / name / "grades.csv")
    return {
        student.split()[0]: (row["score"], row["manual_pending"])
        for student, row in rows.items()
    }


def test_format_2_opens_whole_and_its_files_change_nothing(format_2):
    expected = marks(format_2) | {"Ana": ("2.55", "0")}
    for files in ([], [format_2 / "page_imported.csv", format_2 / "sheet.csv"]):
        grade_class(format_2, NAME, marks=files)
        assert marks(format_2) == expected
        ana, bob = feedback(format_2, "Ana Page_11"), feedback(format_2, "Bob Sheet_12")
        assert all(
            text in ana
            for text in ("A neat layout.", "Name your steps.", "See me.", "✓ 0.25")
        )
        assert "From a sheet." in bob and "By hand." in bob and "neat" not in bob
        assert "From formgrader." in feedback(format_2, "Cid Formgrader_13")
        assert Kind.MARKERS_DISAGREE in kinds(
            grades(format_2)["Dee Disputed_14"]["notes"]
        )

    before = marks(format_2, "hw2")
    grade_class(format_2, "hw2")
    assert marks(format_2, "hw2") == before and "Ana Page_11" in table(
        format_2 / "course/results/hw2/grades.csv"
    )


def test_a_file_that_the_page_of_format_2_saved_is_imported(format_2):
    grade_class(format_2, NAME, marks=[format_2 / "page_not_imported.csv"])
    assert (marks(format_2)["Ana"], marks(format_2)["Gus"]) == (
        ("2.8", "0"),
        ("2.5", "0"),
    )


def test_a_migration_that_lacks_a_master_stops_and_loses_nothing(format_2):
    master = format_2 / "assignments/source/hw2"
    master.rename(format_2 / "aside")
    with pytest.raises(CourseError, match=r"hw2.ipynb, for its questions and rubrics"):
        grade_class(format_2, NAME)
    (format_2 / "aside").rename(master)
    grade_class(format_2, NAME)
    assert marks(format_2)["Ana"] == ("2.55", "0")


def test_format_3_opens_whole_and_keeps_its_options(tmp_path, no_kernel):
    """Dee was marked in formgrader after the last run. hw2's rubric has been split."""
    root = tmp_path / "old"
    shutil.unpack_archive(Path(__file__).parent / "data" / "course_3757c4d.zip", root)
    allow_no_isolation(root)
    expected = marks(root) | {"Dee": ("2.5", "0")}
    for files in ([], [root / "page.csv", root / "sheet.csv"]):
        said = grade_class(root, NAME, marks=files)
        assert marks(root) == expected and "2027-01-20 at 23:59 EST" in said
        assert not any("CHECK" in row["notes"] for row in grades(root).values())
        assert Kind.LATE_RESUBMISSION in kinds(grades(root)["Cid Again_13"]["notes"])
        assert "Name your steps." in feedback(root, "Ana Page_11")
        assert "From formgrader." in feedback(root, "Dee Form_14")

    said = grade_class(root, "hw2", reworded=["proof"])
    assert 'fills in "Second"' in said
    assert marks(root, "hw2") == {
        "Ana": ("3.5", "0"),
        "Bob": ("3.5", "0"),
        "Cid": ("1.6", "1"),
        "Dee": ("1.6", "1"),
    }


def test_a_newer_format_is_refused(small_course, no_kernel):
    download(small_course, {"a.ipynb": answered()})
    path = small_course / "course/gradebook.db"
    database = sqlite3.connect(path)
    assert (
        database.execute(
            "UPDATE rbmcourse_format SET number = 5 WHERE number = 4"
        ).rowcount
        == 1
    )
    database.commit()
    database.close()
    before = path.read_bytes()
    with pytest.raises(CourseError, match="has format 5"):
        grade_class(small_course, NAME)
    assert path.read_bytes() == before
