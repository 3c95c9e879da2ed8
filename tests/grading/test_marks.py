"""Importing marks, and what the report says of written answers."""

import re

import pytest
from bs4 import BeautifulSoup

from note_kinds import flags, kinds
from rbmcourse.errors import CourseError
from rbmcourse.grading import rubric
from rbmcourse.grading.outputs import similarity
from rbmcourse.notebook.questions import answers
from rbmcourse.notes import Kind
from small_course import (
    NAME,
    N,
    answered,
    as_bytes,
    download,
    feedback,
    gradebook,
    grades,
    mark,
    replacing,
    results,
    revise,
    worth,
)
from support import ASSIGNMENTS, cell, grade_class, master, release, solved

MODEL = rubric.mark_schemes(master())["proof"].model
LONG = (
    "I expanded the square, took the derivative one term at "
    "a time, and set the whole of it to zero. It is a bowl."
)


pytestmark = pytest.mark.usefixtures("no_kernel")


@pytest.fixture
def root(small_course, no_kernel):
    proofs = {
        "a": LONG,
        "b": LONG.upper().replace(" ", "  "),
        "c": MODEL.replace("Therefore", "So"),
    }
    download(
        small_course,
        {f"{student}/{N}": answered(proof=proof) for student, proof in proofs.items()},
    )
    return small_course


def give(root, **texts):
    paths = [root / f"{name}.csv" for name in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        path.write_bytes(
            text
            if isinstance(text, bytes)
            else f"student,question,score,comment{text}".encode()
        )
    return grade_class(root, NAME, marks=paths)


def state(root, student="a"):
    row = grades(root)[student]
    return float(row["score"]) - 2, int(row["manual_pending"])


def test_a_spreadsheet_reaches_the_gradebook_and_the_feedback(root):
    sheet = (
        "Marks for hw1\r\n\r\nStudent;Question;Score;Comment\r\nA;Proof;1,25;Très "
        "bien; ok\r\n;;;\r\nb;proof;;Later\r\nc;proof;;"
    )
    give(
        root,
        sheet=sheet.replace("Très bien; ok", '"Très bien; <b>ok"').encode("cp1252"),
    )
    assert [state(root, student) for student in "abc"] == [(1.25, 0), (0, 1), (0, 1)]
    assert "Très bien" in feedback(root, "a") and "Later" in feedback(root, "b")
    with gradebook(root) as book:
        assert book.find_grade("proof", NAME, NAME, "a").manual_score == 1.25
        assert (
            book.find_comment("proof", NAME, NAME, "a").manual_comment
            == "Très bien; <b>ok"
        )
    give(root, sheet=",replaces\na,proof,1.5,,1.25\na,check_classify,0,Late")
    assert state(root) == (1.25, 0) and "Late" in feedback(root, "a")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("nobody,proof,1,", "'nobody' is not the id"),
        ("b,prof,1,", "no question 'prof'"),
        *((f"b,proof,{score},", "not a number from 0 to 1.5") for score in ("2", "-1")),
        *((f"b,proof,{score},", "is not a number") for score in ("nan", "good")),
        ("b,proof,0,5", "a comma seems"),
        ("b,proof,0,5,fine", "a comma seems"),
        ("a,proof,0.5,", "another score than .*row 2"),
    ],
)
def test_a_bad_row_is_named_and_stops_the_whole_import(root, row, cause):
    with pytest.raises(CourseError, match=rf"sheet.csv, row 4: .*{cause}"):
        give(root, sheet=f"\na,proof,1,\n\n{row}")
    assert state(root) == (0, 1)


def test_markers_who_disagree_are_reported_until_someone_settles_it(root):
    said = give(
        root, one="\na,proof,1,\nb,proof,1,Good", two="\na,proof,0.5,\nb,proof,1,Fine"
    )
    assert "markers disagree on proof (0.5 in two.csv, 1 in one.csv)" in said
    assert state(root) == (0, 1) and state(root, "b") == (1, 0)
    assert (
        "Good" in feedback(root, "b")
        and "Fine" in feedback(root, "b")
        and "disagree" not in feedback(root, "a")
    )
    assert "CHECK: markers disagree" in grade_class(root, NAME)
    mark(root, "a", 0.75)
    assert "markers disagree" not in give(
        root, one="\na,proof,1,", two="\na,proof,0.5,"
    ) and state(root) == (
        0.75,
        0,
    )


def test_a_file_does_not_overrule_formgrader_unless_it_says_so(root):
    mark(root, "a", 0.75)
    assert "0.75 in formgrader" in give(root, sheet="\na,proof,1,") and state(root) == (
        0,
        1,
    )
    give(root, sheet=",replaces\na,proof,1.5,,0.75 1")
    assert state(root) == (1.5, 0) and Kind.MARKERS_DISAGREE not in kinds(
        grades(root)["a"]["notes"]
    )


def test_a_mark_for_another_answer_is_never_final(root):
    give(root, page=",answer\na,proof,1,Old,#0123456789abcdef")
    assert state(root) == (1, 1) and Kind.MARKED_BEFORE in flags(
        grades(root)["a"]["notes"]
    )
    assert "comment, on an earlier version" in feedback(root, "a")
    give(root, sheet="\na,proof,0.5,")
    assert state(root) == (0.5, 0) and grades(root)["a"]["notes"] == ""
    download(
        root, {f"a/{N}": answered(proof="A new proof.")}, marks=[root / "sheet.csv"]
    )
    assert state(root)[1] == 1


def test_a_mark_may_come_before_the_download_that_has_its_answer(root):
    newer = answered(proof="A new proof.")
    give(root, sheet=f",answer\na,proof,1,,#{answers(newer)['proof']}")
    assert state(root)[1] == 1
    download(root, {f"a/{N}": newer})
    assert state(root) == (1, 0)


def test_after_a_resubmission_a_spreadsheet_has_to_say_which_answer_it_read(root):
    download(root, {f"a/{N}": answered(proof="A new proof.")})
    said = give(root, sheet="\na,proof,0,No attempt.\nb,proof,1,")
    assert (state(root), state(root, "b")) == ((0, 1), (1, 0))
    (version,) = re.findall(r"put (#\S+) on its row", said)
    give(root, sheet=f",answer\na,proof,1.5,,{version}")
    assert state(root) == (1.5, 0)


def test_the_same_spreadsheet_leaves_scaled_marks_alone(root):
    give(root, sheet="\na,proof,1,\nb,proof,1.5,")
    revise(root, worth(0.75))
    said = give(root, renamed="\nb,proof,1.5,\na,proof,1,")
    assert (state(root), state(root, "b")) == (
        (0.5, 0),
        (0.75, 0),
    ) and "2 had been imported before" in said


def test_a_dispute_is_settled_after_a_change_of_points(root):
    give(root, one="\na,proof,1,", two="\na,proof,0.5,")
    revise(root, worth(4))
    give(root, chair=",replaces\na,proof,3,,2.67 1.33")
    assert state(root) == (3, 0)


def test_another_question_under_an_old_id_inherits_nothing(root):
    give(root, sheet="\na,proof,1,\nb,proof,1.5,")
    revise(
        root,
        lambda master: cell(master, "ask_proof").update(
            source="What does a Gibbs step cost?"
        ),
    )
    assert (
        "2 student(s): CHECK: the question proof or its rubric has changed"
        in grade_class(root, NAME)
    )
    assert state(root)[1] == state(root, "b")[1] == 1

    mark(root, "a", 0.25)
    revise(root, replacing("ask_proof", "What does", "How much does"))
    grade_class(root, NAME, reworded=["proof"])
    assert (state(root), state(root, "b")[1]) == ((0.25, 0), 1)
    with pytest.raises(CourseError, match="no question 'prof'"):
        grade_class(root, NAME, reworded=["prof"])


def test_a_comment_on_a_check_reaches_the_feedback_by_either_of_its_names(root):
    give(
        root,
        sheet=(
            "\na,classify,,By its name.\na,check_add_ones,,By its id.\n"
            "a,test_double,,On a test."
        ),
    )
    grade_class(root, NAME)
    assert all(
        text in feedback(root, "a")
        for text in ("By its name.", "By its id.", "On a test.")
    )


def test_the_report_points_out_copies_and_nothing_else_does(root):
    report = BeautifulSoup(
        (results(root) / "report.html").read_text(encoding="utf-8"), "html.parser"
    )
    rows = report.find("h2", string="Answers that look copied").find_next("table")("tr")
    assert [[a.text for a in row("a")] for row in rows] == [["c"], ["a", "b"]]
    assert all((results(root) / link["href"]).exists() for link in report("a"))
    assert all(
        row["notes"] == "" and "model answer" not in feedback(root, s)
        for s, row in grades(root).items()
    )


def test_what_anyone_would_write_is_not_a_copy():
    given, keys = release(), rubric.mark_schemes(master())
    question = cell(given, "ask_proof").source
    notebooks = {
        "blank": given,
        "blank too": given,
        **{
            f"short {i}": solved(classify=f"x = {i}", proof="It is convex.")
            for i in "12"
        },
        **{
            f"quoting {i}": solved(
                classify=f"y = {i}", proof=question.replace("\n", " ")
            )
            for i in "12"
        },
        **{f"team {i}": solved(classify="z = 0", proof=LONG) for i in "12"},
    }
    texts = {
        who: similarity.own_texts(as_bytes(notebook), similarity.given_lines(given))
        for who, notebook in notebooks.items()
    }
    assert similarity.compare(
        texts, {"team 1": "A", "team 2": "A"}, keys, given
    ) == similarity.Similarity({}, {})
    assert similarity.compare(texts, {}, keys, given).twins == {
        ("team 1", "team 2"): [similarity.CODE, "proof"]
    }


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_every_rubric_becomes_items_that_add_up(name):
    for question, key in rubric.mark_schemes(master(name)).items():
        assert (
            sum(item.points for item in key.items)
            == cell(master(name), question).metadata.nbgrader.points
        )
        assert len(key.items) > 1 and "Rubric" not in key.model
