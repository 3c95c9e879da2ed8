"""Correcting an assignment after it is out."""

import copy

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from note_kinds import flags
from rbmcourse import kit
from rbmcourse.authoring.handout import write_handout
from rbmcourse.errors import CourseError
from rbmcourse.notebook import history
from rbmcourse.notebook.cells import exercise_of, grade_id
from rbmcourse.notebook.questions import questions
from rbmcourse.notebook.repair.rebuild import rebuild
from rbmcourse.notes import Kind
from small_course import (
    NAME,
    N,
    answered,
    download,
    edit_master,
    feedback,
    gradebook,
    graded_cell,
    grades,
    mark,
    replacing,
    revise,
    snapshot,
)
from support import (
    ASSIGNMENTS,
    assignment,
    cell,
    grade_class,
    position,
    release,
    run,
    solved,
)


def released(root):
    return nbformat.read(root / "assignments/release" / NAME / N, 4)


FAULTY = {
    "master earns 0 of 0.25 for classify": replacing("classify", ">=", ">"),
    "master earns 0 of 0.5 for test_double": replacing("test_double", "6354", "6355"),
    "blank release earns 0.5": replacing("test_double", "double", "(lambda x: 2 * x)"),
    "Did you mean classify": replacing("check_classify", "classify", "clasify"),
    "nbgrader cannot release": replacing("double", "### END SOLUTION", ""),
    "The rubric of proof adds up to 1.75": replacing("proof", "0.25: ", "0.375: "),
    "fails in the cell setup, with NameError": replacing(
        "setup", "stand_ins", "stand_ins\nundefined"
    ),
    "more in it than check": replacing("check_classify", "check(", "print(1)\ncheck("),
    "Students would see": lambda master: master.cells.append(
        new_markdown_cell("**Rubric.** 1: all")
    ),
}


@pytest.mark.parametrize("fault", FAULTY)
@pytest.mark.slow
def test_a_faulty_master_changes_nothing(small_course, fault):
    edit_master(small_course, FAULTY[fault])
    before = snapshot(small_course)
    said = run("rbmcourse", "release", NAME, cwd=small_course, expect=2)
    assert fault in said and snapshot(small_course) == before


@pytest.mark.slow
def test_a_notebook_is_named_after_its_folder(small_course):
    path = small_course / "assignments/source" / NAME / N
    path.rename(path.with_name("final.ipynb"))
    assert f"rename final.ipynb to {N}" in run(
        "rbmcourse", "release", NAME, cwd=small_course, expect=2
    )


@pytest.mark.parametrize(
    "source",
    ['check("f")  # 1 point', "# Run me\ncheck( 'f' );", 'check(\n  "f",\n)\n'],
)
def test_a_check_is_a_check_however_it_is_typed(source):
    assert exercise_of(graded_cell("t", source, grade=True)) == "f"


def test_a_model_answers_picture_stays_out_of_the_release(small_course):
    def illustrate(master):
        for name, data in (("proof", "U0VDUkVU"), ("ask_proof", "U0hPV04=")):
            cell(master, name).source += "\n![](attachment:my%20picture.png)"
            cell(master, name).attachments = {"my picture.png": {"image/png": data}}

    revise(small_course, illustrate)
    assert "U0VDUkVU" not in str(released(small_course)) and "U0hPV04=" in str(
        released(small_course)
    )


@pytest.mark.slow
def test_questions_come_and_go_after_marking(small_course):
    download(
        small_course,
        {"a.ipynb": answered(), "blank.ipynb": answered(proof="YOUR ANSWER HERE")},
    )
    mark(small_course, "a", 1.25, "Convexity?")

    def in_force(student="a"):
        grade_class(small_course, NAME)
        row = grades(small_course)[student]
        return row["status"], row["score"], row["max_score"], row["manual_pending"]

    said = revise(
        small_course, replacing("ask_proof", "**", "**Reworded: "), trial=True
    )
    assert "Reworded: ask_proof" in said and "--reworded proof" in said
    assert in_force() == ("repaired", "3.25", "3.5", "1")
    grade_class(small_course, NAME, reworded=["proof"])
    assert (in_force(), in_force("blank")) == (
        ("graded", "3.25", "3.5", "0"),
        ("graded", "2", "3.5", "0"),
    )

    kept = []
    said = revise(
        small_course,
        lambda master: kept.append(master.cells.pop(position(master, "proof"))),
    )
    assert "Dropped: proof" in said and "a: the score goes from 3.25 to 2" in said
    assert in_force() == ("graded", "2", "2", "0")
    with gradebook(small_course) as book:
        assert book.find_submission(NAME, "a").max_score == 2

    revise(
        small_course,
        lambda master: master.cells.insert(position(master, "part2"), kept[0]),
    )
    assert in_force() == ("graded", "3.25", "3.5", "0") and "Convexity?" in feedback(
        small_course, "a"
    )

    extra = copy.deepcopy(kept[0])
    extra.id = extra.metadata.nbgrader.grade_id = "second_proof"
    assert "Added: second_proof" in revise(
        small_course, lambda master: master.cells.append(extra)
    )
    assert in_force() == ("repaired", "3.25", "5", "0")
    assert Kind.NEW_QUESTION in flags(grades(small_course)["a"]["notes"])


@pytest.mark.parametrize("stripped", [False, True])
def test_our_corrections_are_not_taken_for_a_students_edits(stripped):
    old, new, work = release(), release(), solved(proof="YOUR ANSWER HERE")
    for c in new.cells:
        c.source += "\n# Corrected." * (c.source != "YOUR ANSWER HERE")
    del new.cells[position(new, "part2")]
    for number, c in enumerate(work.cells if stripped else []):
        c.metadata, c.id = {}, f"x{number}"
    repaired = rebuild(assignment(new, old), work)
    assert "proof" in repaired.blank and not any(note.review for note in repaired.notes)
    assert (
        len(repaired.notebook.cells) == len(new.cells)
        and bool(repaired.notes) == stripped
    )


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_first_release_is_remembered_and_its_ids_live_on(name):
    first = history.outlines(kit.ROOT, name, release(name))[-1]
    assert {(c.id, c.grade_id) for c in first} <= {
        (c.id, grade_id(c)) for c in release(name).cells
    }
    assert sum(question.points for question in questions(release(name))) == 10


@pytest.mark.slow
def test_nbgraders_generate_keeps_the_release_and_the_marks(small_course):
    download(small_course, {"a.ipynb": answered()})
    mark(small_course, "a", 1)
    edit_master(small_course, lambda master: master.cells.pop())
    run("nbgrader", "generate_assignment", NAME, "--force", cwd=small_course / "course")
    grade_class(small_course, NAME)
    assert (
        grades(small_course)["a"]["score"],
        grades(small_course)["a"]["max_score"],
    ) == ("2.5", "3")


def test_a_handout_never_has_a_stale_or_missing_release(small_course, tmp_path):
    edit_master(small_course, replacing("ask_proof", "**", "**New "))
    with pytest.raises(
        CourseError,
        match=f"changed since it was released. Run: rbmcourse release {NAME}",
    ):
        write_handout(tmp_path / "h.zip", small_course)
    (small_course / "assignments/release" / NAME / N).unlink()
    with pytest.raises(CourseError, match="has not been released"):
        write_handout(tmp_path / "h.zip", small_course)
    assert not (tmp_path / "h.zip").exists()
