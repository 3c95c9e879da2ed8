"""Newer work is never replaced by older work or by none, and a mark belongs to the
answer that was read.
"""

import errno
import os
import shutil

import nbformat
import pytest

from note_kinds import flags
from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.grading.inputs import files
from rbmcourse.notebook.history import outline
from rbmcourse.notebook.matching import Effort, effort_measure
from rbmcourse.notes import Kind
from small_course import (
    NAME,
    WRONG,
    N,
    answered,
    as_bytes,
    download,
    feedback,
    gradebook,
    grades,
    mark,
    results,
    small_release,
    snapshot,
    summary,
    table,
    write_folder,
)
from support import grade_class, run, solved


def score(root, student):
    row = grades(root)[student]
    return row["score"], row["manual_pending"]


@pytest.mark.usefixtures("no_kernel")
def test_an_older_download_and_a_repeated_one_change_nothing(small_course):
    newer, older = (
        {f"name_11_902_{N}": answered()},
        {f"name_11_901_{N}": answered(**WRONG)},
    )
    download(small_course, newer)
    assert "0 to grade" in download(small_course, older)
    assert summary(grades(small_course)) == {"name_11": ("graded", "2")}

    by_hand = answered(double=WRONG["double"])
    write_folder(small_course, {f"course/submitted/name_11/{NAME}/{N}": by_hand})
    for members in (newer, older):
        download(small_course, members)
        assert summary(grades(small_course)) == {"name_11": ("graded", "1.5")}
    download(small_course, {f"name_11_903_{N}": answered(proof="Better.")})
    assert grades(small_course)["name_11"]["score"] == "2"
    assert (
        as_bytes(by_hand)
        in snapshot(small_course / "course/submitted/name_11/.replaced").values()
    )


@pytest.mark.usefixtures("no_kernel")
def test_work_that_comes_back_with_no_stamp_does_not_replace_its_successor(
    small_course,
):
    for notebook in (answered(**WRONG), answered(), answered(**WRONG)):
        download(small_course, {"a.ipynb": notebook})
    row = grades(small_course)["a"]
    assert row["score"] == "2" and Kind.KEPT_NEWER in flags(row["notes"])


@pytest.mark.usefixtures("no_kernel")
def test_another_assignments_download_is_refused(small_course):
    download(small_course, {f"a_1_901_{N}": answered(), f"b_2_902_{N}": answered()})
    before = snapshot(small_course)
    with pytest.raises(CourseError, match="another assignment"):
        download(
            small_course,
            {f"{name}_990_hw2.ipynb": solved("hw2_rbm") for name in ("a_1", "b_2")},
        )
    assert snapshot(small_course) == before


def test_assignments_from_one_template_are_told_apart_by_their_other_cells():
    first, second = small_release(), small_release()
    second.cells[0].source += " Second week."
    appraise = effort_measure(
        "two", {"one": [outline(first)], "two": [outline(second)]}
    )
    work = answered()
    assert appraise(work) == Effort.FOREIGN
    work.cells[0].source = second.cells[0].source
    assert appraise(work) == Effort.WORKED_ON


@pytest.mark.usefixtures("no_kernel")
def test_no_work_never_replaces_work(small_course):
    download(
        small_course, {f"{name}_901_{N}": answered() for name in ("a_1", "b_2", "c_3")}
    )
    later = {
        "a_1_990_report.pdf": b"%PDF",
        f"b_2_991_{N}": b"{",
        f"c_3_992_{N}": small_release(),
    }
    download(small_course, later)
    for row in grades(small_course).values():
        assert row["score"] == "2" and Kind.KEPT_EARLIER in flags(row["notes"])


@pytest.mark.usefixtures("no_kernel")
def test_a_full_disk_leaves_the_old_notebook_in_place(small_course, monkeypatch):
    download(small_course, {f"a_1_901_{N}": answered()})
    path, writing = small_course / "course/submitted/a_1" / NAME / N, kit.writing

    def full(target):
        if target == path:
            raise OSError(errno.ENOSPC, "No space left on device")
        return writing(target)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(kit, "writing", full)
        download(small_course, {f"a_1_902_{N}": answered(**WRONG)})
    assert path.read_bytes() == as_bytes(answered())
    download(small_course, {f"a_1_902_{N}": answered(**WRONG)})
    assert grades(small_course)["a_1"]["score"] == "0.5"


@pytest.mark.usefixtures("no_kernel")
def test_deleting_the_results_loses_nothing(small_course, tmp_path):
    (tmp_path / "r.csv").write_text("id,name\n1,a\n2,b\n3,absent", encoding="utf-8")
    download(
        small_course,
        {f"a_LATE_1_901_{N}": answered(), "b_2_902_x.pdf": b""},
        roster=tmp_path / "r.csv",
    )
    mark(small_course, "a_1", 1, "Good.")
    grade_class(small_course, NAME)
    before = snapshot(results(small_course))
    shutil.rmtree(small_course / "course/results")
    assert "0 to grade" in grade_class(small_course, NAME)
    assert snapshot(results(small_course)) == before
    assert grades(small_course)["a_1"]["score"] == "3"


@pytest.mark.slow
def test_marks_follow_answers_whichever_tool_graded_them(small_course):
    first = {
        f"course/submitted/{s}/{NAME}/{N}": answered(**WRONG)
        for s in ("same", "rewrote", "recoded")
    }
    write_folder(small_course, first)
    run("nbgrader", "autograde", NAME, cwd=small_course / "course")
    for student in ("same", "rewrote", "recoded"):
        mark(small_course, student, 1, "Well **argued**.")
        mark(small_course, student, 0.5, question="check_fit_ridge")
    second = {
        "same.ipynb": answered(
            proof="My  proof.\r\n", fit_ridge=WRONG["fit_ridge"] + "\n\n"
        ),
        "rewrote.ipynb": answered(proof="Another proof.", **WRONG),
        "recoded.ipynb": answered(
            fit_ridge="def fit_ridge(X, y, lam): pass", double=WRONG["double"]
        ),
    }
    download(small_course, second)
    assert {
        student: score(small_course, student) for student in grades(small_course)
    } == {
        "same": ("2.5", "0"),
        "rewrote": ("2", "1"),
        "recoded": ("2", "1"),
    }
    assert Kind.MARKED_BEFORE in flags(grades(small_course)["recoded"]["notes"])
    assert "Well <strong>argued</strong>" in feedback(small_course, "rewrote")
    with gradebook(small_course) as book:
        assert book.find_grade("proof", NAME, NAME, "rewrote").needs_manual_grade

    # The same mark again, as the Resolve button gives.
    mark(small_course, "rewrote", 1)
    mark(small_course, "recoded", None, question="check_fit_ridge")
    grade_class(small_course, NAME, force=True)
    assert (score(small_course, "rewrote"), score(small_course, "recoded")) == (
        ("2", "0"),
        ("1.5", "0"),
    )


@pytest.mark.usefixtures("no_kernel")
def test_a_changed_picture_is_a_changed_answer(small_course):
    def with_picture(data):
        notebook = answered(proof="![](attachment:p.png)")
        notebook.cells[5].attachments = {"p.png": {"image/png": data}}
        return {"a.ipynb": notebook}

    download(small_course, with_picture("AAAA"))
    mark(small_course, "a", 1)
    download(small_course, with_picture("BBBB"))
    assert score(small_course, "a") == ("3", "1")


@pytest.mark.usefixtures("no_kernel")
def test_a_resubmission_that_fails_shows_no_score_and_keeps_its_marks(small_course):
    download(small_course, {"a.ipynb": answered()})
    mark(small_course, "a", 1.5, "Good.")
    path = small_course / "course/submitted/a" / NAME / N
    path.write_bytes(b"{")
    grade_class(small_course, NAME)
    assert summary(grades(small_course)) == {"a": ("failed", "")}
    assert "could not be graded" in feedback(small_course, "a")
    with gradebook(small_course) as book:
        entry = book.find_submission(NAME, "a")
        assert (entry.score, entry.needs_manual_grade) == (0, True)

    nbformat.write(answered(), path)
    grade_class(small_course, NAME)
    assert score(small_course, "a") == ("3.5", "0") and "Good." in feedback(
        small_course, "a"
    )


@pytest.mark.slow
def test_check_loads_no_gradebook(tmp_path):
    nbformat.write(solved(), tmp_path / "a.ipynb")
    loaded = run(
        "rbmcourse",
        "check",
        tmp_path / "a.ipynb",
        cwd=kit.ROOT,
        PYTHONPROFILEIMPORTTIME="1",
    )
    assert "Autograded: 5 / 5" in loaded and "rbmcourse.runner" in loaded
    assert "rbmcourse.grading" not in loaded
    assert " nbgrader" not in loaded and "sqlalchemy" not in loaded


@pytest.mark.usefixtures("no_kernel")
def test_a_rerun_opens_no_submitted_notebook_unless_it_has_changed(
    small_course, monkeypatch
):
    root = small_course
    for step in ("source", "release"):
        notebook = root / "assignments" / step / NAME / N
        kit.copy_missing(notebook, root / "assignments" / step / "lab/lab.ipynb")
    download(root, {"ann.ipynb": answered(proof="Right.")})
    grade_class(
        root, "lab", write_folder(root.parent / "in", {"ann.ipynb": answered()})
    )

    opened = []
    read = files.File.read
    monkeypatch.setattr(
        files.File, "read", lambda file: opened.append(file.path) or read(file)
    )
    grade_class(root, "lab")
    assert opened == []

    # Another answer, in a file of the same size and the same date.
    path = root / "course/submitted/ann" / NAME / N
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"Right.", b"Wrong."))
    os.utime(
        path, ns=(before.st_atime_ns, before.st_mtime_ns + (os.name == "nt") * 1000)
    )
    grade_class(root, "lab")
    assert opened == [N]
    assert table(root / "course/results/totals.csv")["ann"][NAME] == ""
