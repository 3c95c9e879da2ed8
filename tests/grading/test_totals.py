"""totals.csv, against sums made by hand, and the table of likely copies."""

import csv

import nbformat
import pytest

from rbmcourse.authoring import new_assignment
from rbmcourse.authoring.release import release
from rbmcourse.course_folder.settings import load_course
from small_course import (
    NAME,
    WRONG,
    answered,
    configure,
    download,
    mark,
    results,
    table,
    write_zip,
)
from support import cell, grade_class

pytestmark = pytest.mark.usefixtures("no_kernel")


def totals(root):
    return table(root / "course/results/totals.csv")


def grade_quiz(root, files, roster):
    """It has 5 points. These notebooks earn 2, and 3 more once their task is marked."""
    if not (root / "assignments/source/quiz").exists():
        new_assignment.write(root, "quiz")
        release(load_course(root), "quiz", lambda _: None, trial=False)
    work = nbformat.read(root / "assignments/release/quiz/quiz.ipynb", 4)
    cell(work, "centre").source = "def centre(values): return values - values.mean()"
    (root / "roster.csv").write_text(roster, encoding="utf-8")
    archive = write_zip(
        root / "quiz.zip", {name: content or work for name, content in files.items()}
    )
    grade_class(root, "quiz", archive, roster=root / "roster.csv")
    marks = "".join(
        f"\n{name.removesuffix('.ipynb')},comments,1"
        for name, content in files.items()
        if not content
    )
    (root / "marks.csv").write_text(f"student,question,score{marks}", encoding="utf-8")
    grade_class(root, "quiz", marks=[root / "marks.csv"])


def test_totals_by_hand(small_course):
    root = small_course
    roster = "username,name,email\n" + "".join(
        f"{id},={id.title()},{id}@example.org\n"
        for id in ("ada", "bo", "cy", "di", "ed")
    )
    (root / "first.csv").write_text(roster, encoding="utf-8")
    download(
        root,
        {
            "ada.ipynb": answered(),
            "bo.ipynb": answered(**WRONG),
            "di.ipynb": answered(),
            "ed.ipynb": answered(),
        },
        roster=root / "first.csv",
    )
    for student in ("ada", "bo", "ed"):
        mark(root, student, 1.5)

    # Ada has another id this time, and Flo has joined the course.
    later = roster.replace("ada,", "a.ames,") + "flo,Flo,flo@example.org"
    (root / "course/exceptions.csv").write_text(
        "student,assignment,days\nbo,quiz,excused\nflo,hw1_ridge,excused",
        encoding="utf-8",
    )
    grade_quiz(
        root,
        {
            "a.ames.ipynb": None,
            "cy.ipynb": None,
            "di.ipynb": None,
            "ed.ipynb": b"{",
            "flo.ipynb": None,
        },
        later,
    )
    rows = totals(root)
    assert list(rows["ada"]) == [
        "student",
        "name",
        "email",
        NAME,
        "quiz",
        "total",
        "notes",
    ]
    assert (rows["ada"]["name"], rows["ada"]["email"]) == ("'=Ada", "ada@example.org")
    assert {id: [row[NAME], row["quiz"], row["total"]] for id, row in rows.items()} == {
        "ada": ["3.5", "3", "76.47"],  # 6.5 of 8.5
        "bo": ["2", "excused", "57.14"],  # 2 of 3.5
        "cy": ["0", "3", "35.29"],
        "di": ["2", "3", "58.82"],
        "ed": ["3.5", "", ""],
        "flo": ["excused", "3", "60"],
    }
    assert [id for id, row in rows.items() if "NOT FINAL" in row["notes"]] == [
        "di",
        "ed",
    ]

    configure(root, 'c.Course.weights = {"hw1_ridge": 1, "quiz": 3}')
    grade_class(root, NAME)
    assert [totals(root)[id]["total"] for id in ("ada", "bo", "cy")] == [
        "70",
        "57.14",
        "45",
    ]


def test_copies_are_a_table_and_a_page(small_course):
    proof = (
        "The criterion is <script>convex</script>, so its only stationary point, where "
        "the gradient vanishes, is the minimum."
    )
    texts = {"ada": proof, "bo": proof.upper(), "cy": proof, "di": "Something else."}
    download(
        small_course,
        {f"{id}.ipynb": answered(proof=text) for id, text in texts.items()},
    )
    with (results(small_course) / "copies.csv").open(encoding="utf-8-sig") as file:
        pairs = {
            (row["student"], row["other"])
            for row in csv.DictReader(file)
            if "proof" in row["questions"]
        }
    assert pairs == {("ada", "bo"), ("ada", "cy"), ("bo", "cy")}
    page = (results(small_course) / "copies.html").read_text(encoding="utf-8")
    assert (
        page.count("stationary") == 2 and "STATIONARY" in page and "<script" not in page
    )


def test_where_many_share_an_answer_each_is_paired_with_the_first(small_course):
    work = answered(proof="A long answer, which the whole class has copied out. " * 3)
    download(small_course, {f"s{i:02}.ipynb": work for i in range(12)})
    with (results(small_course) / "copies.csv").open(encoding="utf-8-sig") as file:
        pairs = [(row["student"], row["other"]) for row in csv.DictReader(file)]
    assert pairs == [("s00", f"s{i:02}") for i in range(1, 12)]


def test_a_total_that_may_be_half_of_someones_is_not_final(small_course):
    root = small_course
    download(root, {f"amesada_1_1000_{NAME}.ipynb": answered()}, autograded_only=True)
    grade_quiz(root, {"aames.ipynb": None}, "username\naames")
    assert all(
        "may be the same person" in row["notes"] for row in totals(root).values()
    )
    (root / "export.csv").write_text(
        'Student,ID,SIS Login ID\n"Ames, Ada",1,aames', encoding="utf-8"
    )
    grade_class(root, NAME, roster=root / "export.csv")
    assert [(id, row["total"]) for id, row in totals(root).items()] == [
        ("amesada_1", "71.43")  # 2 of 2, and 3 of 5.
    ]
