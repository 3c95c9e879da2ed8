"""A teacher's own exercises: they are graded and checked, and their code stays with the
teacher.
"""

import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from rbmcourse import kit
from rbmcourse.authoring.handout import write_handout
from rbmcourse.authoring.outgoing import exercises, material
from rbmcourse.course_folder.settings import load_course
from small_course import (
    NAME,
    N,
    answered,
    configure,
    download,
    feedback,
    grades,
    revise,
    write_folder,
)
from support import cell, run

OWN = b"""from rbmcourse.checks.exercise import Exercise, Mistake, Service, small
def cases(rng):
    return [{"x": small(rng, n)} for n in (3, 5)]
def cube(x):
    return x**3
EXERCISES = [
    Exercise("double", lambda x: x * 6 / 3, cases, ["Times two."],
             [Mistake("squared", "Add it to itself.", lambda x: x * x),
              Mistake("nothing", "Return it.", recognise=lambda case, outcome: outcome.value is None)]),
"""
MORE = b"""
    Exercise("quadruple", lambda x: 4 * x, cases, [], uses=["double"]),
    Exercise("larger", lambda x: x + 1, cases, [],
             judge=lambda case, outcome: "" if (outcome.value > case["x"]).all() else "too small"),
    Exercise("at_two", lambda f: f(2), lambda rng: [{"f": Service("f", cube)}], []),
"""


def adopt(root, module, test='check("double")'):
    write_folder(root, {f"{kit.EXERCISES}/mine.py": module + b"]"})
    revise(root, lambda master: cell(master, "test_double").update(source=test))


def hand_out(root, folder):
    """Returns what the teacher is told, and the student's folder of code."""
    said = write_handout(folder / "h.zip", root)
    shutil.unpack_archive(folder / "h.zip", folder / "student")
    return "\n".join(said), folder / "student/rbmcourse/course"


@pytest.mark.slow
def test_a_kernel_that_prints_the_exercises_finds_no_code(small_course):
    adopt(small_course, OWN)
    curious = answered()
    code = (
        "import os, pathlib\nfor p in "
        "pathlib.Path(os.environ['RBMCOURSE_EXERCISES']).iterdir():"
    )
    curious.cells.append(new_code_cell(f"{code} print(p.read_bytes())"))
    download(
        small_course,
        {"a.ipynb": curious, "b.ipynb": answered(double="def double(x): return x * x")},
    )
    assert [row["score"] for row in grades(small_course).values()] == ["2", "1.5"]
    assert "squared" in feedback(small_course, "b")
    printed = (small_course / "course/autograded/a" / NAME / N).read_text(
        encoding="utf-8"
    )
    assert "Times two" in printed and "6 / 3" not in printed


@pytest.mark.slow
def test_the_grader_still_has_a_stand_in_for_a_wrong_helper(small_course):
    adopt(small_course, OWN + MORE, 'check("quadruple")')
    work = answered(
        double="def double(x): return x * x\ndef quadruple(x): return double(double(x))"
    )
    download(small_course, {"a.ipynb": work})
    assert grades(small_course)["a"]["score"] == "2"


STUDENT = """from rbmcourse.checks import check, stand_ins
def attempt(name, source):
    exec(source, globals())
    try:
        check(name)
    except AssertionError as error:
        print(error)
attempt("double", "def double(x): return x * x")
attempt("quadruple", "def quadruple(x): return double(double(x))")
with stand_ins():
    print("experiment", double(3))
attempt("double", "def double(x): return 4 * x")
attempt("double", "def double(x): return x + x")
attempt("quadruple", "")
attempt("larger", "def larger(x): return x + 5")
attempt("larger", "def larger(x): raise NotImplementedError")
attempt("at_two", "def at_two(f): return f(2)")
"""


@pytest.mark.slow
def test_what_a_student_is_told_and_what_the_teacher_is_told_is_lost(
    small_course, tmp_path
):
    adopt(small_course, OWN + MORE)
    checks = "for name in ('quadruple', 'larger', 'at_two'):\n    check(name)"
    lesson = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(checks)])
    write_folder(small_course, {"notebooks/20_practice.ipynb": lesson})
    said, package = hand_out(small_course, tmp_path)
    for words in (
        "no stand-in",
        "the mistake “nothing”",
        "larger: its `judge`",
        "at_two: its inputs",
    ):
        assert words in said
    printed = run("mine", cwd=write_folder(package, {"mine.py": STUDENT.encode()}))
    verdicts = [
        line for line in printed.splitlines() if line.startswith(("✓", "✗", "?"))
    ]
    assert verdicts == [
        "✗ double: squared.",
        "✗ quadruple: waits for an earlier function.",
        "✗ double: off by a factor.",
        "✓ double: correct.",
        "✓ quadruple: correct.",
        "? larger: only the grader can judge it.",
        "✗ larger: not attempted.",
        "? at_two: only the grader can judge it.",
    ]
    assert "experiment 9\nNot passed yet, and with no stand-in" in printed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "total"), [("double", "2 / 2."), ("larger", "1.5 / 1.5. Only the grader")]
)
def test_the_check_command_in_a_handout(small_course, tmp_path, name, total):
    adopt(small_course, OWN + MORE, f'check("{name}")')
    package = hand_out(small_course, tmp_path)[1]
    nbformat.write(
        answered(double="def double(x): return x + x\ndef larger(x): return x + 5"),
        tmp_path / N,
    )
    assert f"Autograded: {total}" in run(
        "rbmcourse", "check", N, cwd=tmp_path, PYTHONPATH=str(package)
    )


@pytest.mark.parametrize(
    ("entry", "is_code"), [("course/exercises/mine.py", True), ("course/*", False)]
)
def test_a_module_goes_as_code_only_if_it_is_listed_by_name(
    small_course, entry, is_code
):
    write_folder(small_course, {f"{kit.EXERCISES}/mine.py": OWN + b"]"})
    configure(small_course, f"c.Course.files = [{entry!r}]")
    settings = load_course(small_course)
    contents = exercises(settings, material(settings))[0].values()
    assert any(b"6 / 3" in content for content in contents) == is_code
