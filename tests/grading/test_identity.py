"""Nobody gets another's grade. All students here are synthetic."""

import pytest

from rbmcourse.course_folder.settings import load_course
from rbmcourse.errors import CourseError
from rbmcourse.grading.gradebook.opening import open_records
from rbmcourse.grading.inputs.roster import read_roster
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.scoring.people.directory import Cohort, Directory
from rbmcourse.grading.scoring.people.identity import match
from rbmcourse.grading.scoring.submission_record import SubmissionRecord
from small_course import (
    NAME,
    WRONG,
    N,
    answered,
    download,
    gradebook,
    grades,
    mark,
    results,
    write_folder,
)
from support import grade_class

pytestmark = pytest.mark.usefixtures("no_kernel")
MOODLE = (
    "Identifier,Full name,Email address,Grade,Maximum grade,Grade can be changed,same "
    "as"
)
CANVAS = "Student,ID,SIS Login ID,Lab (6)\nPoints Possible,,,20\n"


@pytest.fixture
def sheet(tmp_path):
    def write(text):
        (path := tmp_path / "roster.csv").write_text(text, encoding="utf-8")
        return path

    return write


def worksheet(*people):
    rows = [
        f"Participant {n},{name},{mail},,100,Yes,{''.join(same)}"
        for n, name, mail, *same in people
    ]
    return "\n".join([MOODLE, *rows])


def on_moodle(name, number):
    return Student(f"{name}_{number}", name, "moodle", str(number))


def in_download(name, number):
    return f"{name}_{number}_assignsubmission_file/{N}"


@pytest.mark.parametrize(
    ("student", "roster"),
    [
        (Student("liwei_11", "liwei", "canvas", "11"), CANVAS + '"Li, Wei",12,wl'),
        (on_moodle("Wei Li", 11), worksheet((12, "Wei Li", "w@x"))),
        (
            Student("Wei Li_1", "Wei Li", "brightspace", "1", "410231"),
            "Org Defined ID,Name\n410999,Wei Li",
        ),
        (on_moodle("王伟", 1), "name\n王薇"),
        (on_moodle("Trần Anh", 1), "name\nTrần Ánh"),
        (on_moodle("कमल", 1), "name\nकोमल"),
        (on_moodle("かとう", 1), "name\nがとう"),
    ],
    ids=range(7),
)
def test_a_sign_that_contradicts_beats_a_name(sheet, student, roster):
    assert match([student], read_roster(sheet(roster))) == {}


@pytest.mark.parametrize(
    "name", ["王伟", "Trần Ánh", "कोमल", "Иван Петров", "محمد علي"]
)
def test_a_name_in_any_script_finds_its_row(sheet, name):
    roster = read_roster(sheet(f"name\nSomeone Else\n{name}\n李娜"))
    assert [entry.name for entry in match([on_moodle(name, 1)], roster).values()] == [
        name
    ]


def test_one_person_is_one_student_though_moodle_numbers_them_anew(sheet):
    then = [
        (1, "A Un", ""),
        (2, "Same Name", "s@x"),
        (3, "Same Name", "t@x"),
        (4, "Old Name", "o@x"),
    ]
    then += [(5, "Two Of", ""), (6, "Two Of", ""), (7, "Left Us", "l@x")]
    now = [
        (21, "A Un", "a@x"),
        (22, "Same Name", "t@x"),
        (24, "New Name", "o@x"),
        (25, "Two Of", "u@x"),
    ]
    now += [(27, "Left Us", "new@x")]
    directory = Directory(
        [
            Cohort(
                name,
                [on_moodle(name, n) for n, name, _ in people],
                read_roster(sheet(worksheet(*people))),
            )
            for name, people in (("hw1", then), ("hw2", now))
        ]
    )
    assert {
        student.id: (p.id, tuple(one.id for one, _ in directory.doubts_of(p.id)))
        for p in directory.people
        for student in p.work.get("hw2", ())
    } == {
        "A Un_21": ("A Un_1", ()),
        "Same Name_22": ("Same Name_3", ()),
        "New Name_24": ("Old Name_4", ()),
        "Two Of_25": ("Two Of_25", ("Two Of_5", "Two Of_6")),
        "Left Us_27": ("Left Us_27", ("Left Us_7",)),
    }


def hand_in_earlier(root, *students):
    with open_records(load_course(root)) as records:
        earlier = records.gradebook("hw0")
        for student in students:
            write_folder(root, {f"course/submitted/{student.id}/hw0/.keep": b""})
            earlier.store(SubmissionRecord(student))
        earlier.commit()


def test_same_as_settles_a_doubt_moves_nothing_and_can_be_taken_back(
    small_course, sheet
):
    hand_in_earlier(small_course, on_moodle("Same Name", 1), on_moodle("Same Name", 2))
    unsettled = worksheet((21, "Same Name", "s@x"))
    download(
        small_course,
        {in_download("Same Name", 21): answered()},
        roster=sheet(unsettled),
    )
    assert "may be the same person" in grades(small_course)["Same Name_21"]["notes"]
    mark(small_course, "Same Name_21", 1)
    with pytest.raises(CourseError, match="fits 0 columns"):
        grade_class(small_course, NAME, column="quiz")

    for person in ("Same Name_1", "Same Name_2"):
        said = grade_class(
            small_course,
            NAME,
            roster=sheet(worksheet((21, "Same Name", "s@x", person))),
        )
        rows = grades(small_course)
        assert "0 to grade" in said and (list(rows), rows[person]["score"]) == (
            [person],
            "3",
        )
        assert (
            rows[person]["notes"] == ""
            and (results(small_course) / f"feedback/{person}.html").exists()
        )
    assert (
        (results(small_course) / "upload.csv")
        .read_text(encoding="utf-8")
        .endswith(",85.71,100,Yes\n")
    )
    assert (small_course / "course/submitted/Same Name_21" / NAME / N).exists()

    grade_class(
        small_course,
        NAME,
        marks=[sheet("student,question,score,replaces\nSame Name_2,proof,1.5,1")],
    )
    with gradebook(small_course) as book:
        assert book.find_submission(NAME, "Same Name_21").score == 3.5


def test_a_right_worksheet_mends_a_wrong_one(small_course, sheet):
    hand_in_earlier(small_course, on_moodle("A Un", 1), on_moodle("B Deux", 2))
    wrong = worksheet((1, "A Un", "a@x"), (2, "B Deux", "b@x"))
    download(small_course, {in_download("A Un", 21): answered()}, roster=sheet(wrong))
    assert not (results(small_course) / "upload.csv").exists()
    right = worksheet((21, "A Un", "a@x"), (22, "B Deux", "b@x"))
    download(
        small_course,
        {in_download("B Deux", 22): answered(**WRONG)},
        roster=sheet(right),
    )
    found = {
        id: (row["score"], row["notes"]) for id, row in grades(small_course).items()
    }
    assert found == {"A Un_1": ("2", ""), "B Deux_2": ("0.5", "")}


def test_groups_are_remembered_and_their_marks_must_agree(small_course, sheet):
    def scores():
        return [row["score"] for row in grades(small_course).values()]

    work = {"a.ipynb": answered(), "b.ipynb": answered()}
    with pytest.raises(CourseError, match="--groups needs a roster"):
        download(small_course, work, groups=True)
    assert "add --groups" in download(
        small_course, work, roster=sheet("id,group\na,1\nb,1\nc,1")
    )
    assert scores() == ["2", "2", ""]
    grade_class(small_course, NAME, groups=True)
    mark(small_course, "a", 1)
    mark(small_course, "b", 0.5)
    assert "got different marks" in grade_class(small_course, NAME)
    assert all(
        row["score"] and "CHECK" in row["notes"]
        for row in grades(small_course).values()
    )
    grade_class(small_course, NAME, groups=False)
    assert scores() == ["3", "2.5", ""]


@pytest.mark.parametrize("inside", ["old/timestamp.txt", "zz/timestamp.txt"])
def test_a_students_own_timestamp_is_not_the_time_of_submission(small_course, inside):
    files = {
        N: answered(),
        "timestamp.txt": b"2026-02-02 10:00:00 UTC",
        inside: b"2026-01-01 10:00:00 UTC",
    }
    download(
        small_course, {f"a/{NAME}/{name}": content for name, content in files.items()}
    )
    with gradebook(small_course) as book:
        assert str(book.find_submission(NAME, "a").timestamp) == "2026-02-02 10:00:00"


def test_a_groups_latest_version_counts_unless_the_teacher_names_one(
    small_course, sheet
):
    def export(same_as):
        header = "Student,ID,SIS Login ID,Group,same as"
        return sheet(f"{header}\nAda,101,ada,G1,{same_as}\nBo,102,bo,G1,")

    files = {f"g1_101_9001_{N}": answered(**WRONG), f"g1_102_9011_{N}": answered()}
    for same_as, score in (("", "2"), ("g1_101", "0.5")):
        download(small_course, files, roster=export(same_as))
        assert [row["score"] for row in grades(small_course).values()] == [score] * 2
