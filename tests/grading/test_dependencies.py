"""A grade follows everything that it depends on, and never changes unannounced."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell

import rbmlib
from note_kinds import flags
from rbmcourse import kit
from rbmcourse.authoring import new_assignment
from rbmcourse.grading.run import dependencies
from rbmcourse.notes import Kind
from small_course import (
    NAME,
    N,
    answered,
    configure,
    download,
    feedback,
    gradebook,
    graded_cell,
    grades,
    mark,
    revise,
    summary,
    table,
    worth,
    write_folder,
)
from support import cell, grade_class, run

ZERO = 'c.LateSubmissionPlugin.penalty_method = "zero"'


def handed_in(**times):
    members = {f"{student}/{NAME}/{N}": answered() for student in times}
    return members | {
        f"{s}/{NAME}/timestamp.txt": time.encode() for s, time in times.items() if time
    }


def set_due(root, time):
    with gradebook(root) as book:
        book.update_or_create_assignment(NAME, duedate=time)


def scores(root):
    return {student: row["score"] for student, row in grades(root).items()}


@pytest.mark.usefixtures("no_kernel")
def test_lateness_follows_the_due_date_extensions_and_the_rule(small_course):
    configure(small_course, ZERO)
    set_due(small_course, "2026-01-30 19:00:00 -0500")  # Midnight in UTC.
    times = {
        "early": "2026-01-31 00:59:00 +0100",
        "late": "2026-01-30 19:01:00 -0500",
        "bad": "noon",
        "none": "",
    }
    said = download(small_course, handed_in(**times))
    assert scores(small_course) == {"early": "2", "late": "0", "bad": "2", "none": "2"}
    assert Kind.BAD_TIMESTAMP in flags(grades(small_course)["bad"]["notes"])
    assert "With no time to judge lateness by: 2" in said
    assert "unchanged work" not in said

    def again():
        said = grade_class(small_course, NAME)
        assert "0 to grade" in said
        return said

    with gradebook(small_course) as book:
        book.grant_extension(NAME, "late", hours=1)
    assert "late: the score of unchanged work went from 0 to 2" in again()
    assert "unchanged work" not in again()
    assert (
        "the score of unchanged work went from 0 to 2"
        in grades(small_course)["late"]["notes"]
    )

    set_due(small_course, "2026-01-29 23:30:00 UTC")
    configure(
        small_course,
        ZERO.replace("zero", "per_day"),
        "c.LateSubmissionPlugin.percent_per_day = 25",
    )
    mark(small_course, "late", 1)
    assert "late: the score of unchanged work went from 3 to 2.25" in again()
    assert scores(small_course) == {
        "early": "1",
        "late": "2.25",
        "bad": "2",
        "none": "2",
    }
    assert "after a late penalty of 0.75" in feedback(small_course, "late")

    mark(small_course, "late", 1.5)
    run("nbgrader", "export", cwd=small_course / "course")
    row = table(small_course / "course/grades.csv", "student_id")["late"]
    assert (row["raw_score"], row["late_submission_penalty"], row["score"]) == (
        "3.5",
        "0.875",
        "2.625",
    )
    assert "unchanged work" not in again()
    with gradebook(small_course) as book:
        assert book.find_submission(NAME, "late").late_submission_penalty == 0.875


@pytest.mark.slow
def test_a_corrected_data_file_regrades_and_says_who_changed(small_course):
    write_folder(small_course, {f"assignments/source/{NAME}/data/limit.txt": b"10"})
    test = graded_cell(
        "t",
        "assert double(2) < int(open('data/limit.txt').read())",
        grade=True,
        points=1,
    )
    revise(small_course, lambda master: master.cells.append(test))
    download(
        small_course,
        {"a.ipynb": answered(), "b.ipynb": answered(double="def double(x): return 0")},
    )
    write_folder(small_course, {f"assignments/source/{NAME}/data/limit.txt": b"3"})
    revise(small_course, lambda _: None)
    said = grade_class(small_course, NAME)
    assert "a: the score of unchanged work went from 3 to 2" in said
    assert "2 to grade" in said and "b:" not in said
    assert summary(grades(small_course)) == {
        "a": ("graded", "2"),
        "b": ("graded", "2.5"),
    }
    # The teacher made this change, so it is noted, and not flagged for checking.
    notes = grades(small_course)["a"]["notes"]
    assert notes == "the score of unchanged work went from 3 to 2"
    assert "unchanged" not in feedback(small_course, "a")


@pytest.mark.slow
def test_a_corrected_library_or_check_regrades(small_course, tmp_path, monkeypatch):
    library = shutil.copytree(Path(rbmlib.__file__).parent, tmp_path / "rbmlib")
    monkeypatch.setattr(
        dependencies, "rbmlib", SimpleNamespace(__file__=library / "__init__.py")
    )
    download(small_course, {"a.ipynb": answered()})
    with (library / "ridge.py").open("a", encoding="utf-8") as file:
        file.write("# A comment changes no result.\n")
    assert "0 to grade" in grade_class(small_course, NAME)
    write_folder(library, {"ridge.py": b"corrected = True"})
    assert "1 to grade" in grade_class(small_course, NAME)

    own = "from rbmcourse.checks.exercise import Exercise\n"
    own += (
        "EXERCISES = [Exercise('classify', lambda p: p * 0, lambda rng: [{'p': "
        "rng.random(50)}], ['x'])]"
    )
    write_folder(small_course, {f"{kit.EXERCISES}/strict.py": own.encode()})
    assert "from 2 to 1.75" in grade_class(small_course, NAME)


@pytest.mark.usefixtures("no_kernel")
def test_marks_scale_with_the_points(small_course):
    download(small_course, {"a.ipynb": answered()})
    mark(small_course, "a", 0.75)
    said = revise(small_course, worth(0.5))
    assert (
        "proof goes from 1.5 to 0.5" in said
        and "a: the score goes from 2.75 to 2.25" in said
    )
    assert "from 2.75 to 2.25" in grade_class(small_course, NAME)
    assert (
        "0.25 / 0.5" in feedback(small_course, "a")
        and grades(small_course)["a"]["manual_pending"] == "0"
    )
    with gradebook(small_course) as book:
        grade = book.find_grade("proof", NAME, NAME, "a")
        assert (grade.score, grade.max_score) == (0.25, 0.5)


@pytest.mark.slow
def test_raising_a_limit_regrades_only_those_who_met_one(small_course):
    slow = answered(
        double="def double(x):\n    import time; time.sleep(1.5)\n    return 2 * x"
    )
    download(
        small_course,
        {"quick.ipynb": answered(), "slow.ipynb": slow},
        limits={"timeout": 2},
    )
    assert scores(small_course) == {"quick": "2", "slow": "1.5"}
    said = grade_class(small_course, NAME)
    assert "1 to grade" in said and "from 1.5 to 2" in said


@pytest.mark.slow
def test_a_new_package_reruns_only_those_who_lacked_one(
    small_course, tmp_path, monkeypatch
):
    needy = answered(double="import twice\ndef double(x): return twice.of(x)")
    download(small_course, {"plain.ipynb": answered(), "needy.ipynb": needy})
    assert scores(small_course)["needy"] == "1.5" and "0 to grade" in grade_class(
        small_course, NAME
    )
    package = {
        "twice.py": b"def of(x): return 2 * x",
        "twice-1.dist-info/METADATA": b"Name: twice\nVersion: 1",
    }
    monkeypatch.syspath_prepend(write_folder(tmp_path / "site-packages", package))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
    assert (
        "1 to grade" in grade_class(small_course, NAME)
        and scores(small_course)["needy"] == "2"
    )


@pytest.mark.usefixtures("no_kernel")
def test_rewording_the_graders_messages_reruns_nobody(
    small_course, tmp_path, monkeypatch
):
    package = shutil.copytree(kit.PACKAGE, tmp_path / "rbmcourse")
    monkeypatch.setattr(kit, "PACKAGE", package)
    download(small_course, {"a.ipynb": answered()})

    def to_grade_after(file, old, new):
        text = (package / file).read_text(encoding="utf-8")
        assert old in text
        (package / file).write_text(text.replace(old, new), encoding="utf-8")
        return "1 to grade" in grade_class(small_course, NAME)

    assert not to_grade_after("wording.py", "the file is empty", "it is empty")
    assert not to_grade_after(
        "runner/kernel.py", "a kernel did not start", "no kernel started"
    )
    assert to_grade_after("runner/execute.py", "return 1.0", "return 0.5")


OWN = b"""from pathlib import Path
from rbmcourse.checks.exercise import Exercise
RATE = float(Path(__file__).with_name("rate.txt").read_text())
EXERCISES = [Exercise("double", lambda x: RATE * x, lambda rng: [{"x": 1.0}], hints=["Add."])]
"""


@pytest.mark.usefixtures("no_kernel")
def test_a_result_depends_on_its_own_exercises_and_their_data_alone(small_course):
    folder = small_course / kit.EXERCISES
    write_folder(folder, {"mine.py": OWN, "rate.txt": b"3"})
    revise(
        small_course, lambda m: cell(m, "test_double").update(source='check("double")')
    )
    download(small_course, {"a.ipynb": answered()})
    new_assignment.write(small_course, "later")
    write_folder(folder, {"next_week.py": b"def broken(:", "other.txt": b"1"})
    assert "0 to grade" in grade_class(small_course, NAME)
    write_folder(folder, {"rate.txt": b"2"})
    assert "1 to grade" in grade_class(small_course, NAME)


def test_a_change_of_folder_and_a_masters_empty_cell_cost_nothing(small_course):
    def change(master):
        cell(master, "test_double").source += '\nassert open("data.txt").read() == "6"'
        master.cells.append(new_code_cell("", id="empty"))

    write_folder(small_course, {f"assignments/source/{NAME}/data.txt": b"6"})
    revise(small_course, change)
    work = answered()
    change(work)
    cell(work, "test_double").source = cell(
        nbformat.read(small_course / "assignments/release" / NAME / N, 4), "test_double"
    ).source
    work.cells.insert(2, new_code_cell("%cd .."))
    download(small_course, {"a.ipynb": work})
    assert summary(grades(small_course)) == {"a": ("graded", "2")}
