"""Nothing goes out before its week, and next year's folder loses nothing in silence."""

import io
import shutil
import zipfile
from pathlib import Path

import pytest

from rbmcourse import kit
from rbmcourse.authoring import making, outgoing
from rbmcourse.course_folder.settings import load_course
from rbmcourse.errors import CourseError
from small_course import configure, write_folder

EXAM = b"""from rbmcourse.checks.exercise import Exercise
EXERCISES = [Exercise("fit", lambda x: 7 * x, lambda rng: [{"x": 1.0}], hints=["Seven."])]
"""


def going_out(root, week):
    settings = load_course(root)
    material = outgoing.checked(settings, week)
    return {*material.files, *outgoing.exercises(settings, material)[0]}


@pytest.mark.parametrize("week", [1, None])
def test_an_exercise_goes_only_with_a_notebook_that_checks_it(course, week):
    write_folder(
        course,
        {"course/exercises/exam.py": EXAM, "course/exercises/draft.py": b"def ("},
    )
    assert not [name for name in going_out(course, week) if "exam" in name]


def test_a_file_goes_with_its_week_or_its_assignment(course):
    beside = "assignments/source/hw1_ridge/extra.csv"
    files = ["notebooks/always.csv", "notebooks/later.csv", beside]
    write_folder(course, dict.fromkeys(files, b"1"))
    shutil.copy(course / beside, course / "assignments/release/hw1_ridge")
    configure(
        course,
        f"c.Course.files = {files}",
        "c.Course.weeks = [['00_start_here'], ['hw1_ridge', 'notebooks/later.csv']]",
    )
    for week, expected in ((1, {"always"}), (2, {"always", "later", "extra"})):
        names = [name for name in going_out(course, week) if name.endswith(".csv")]
        assert {Path(name).stem for name in names} == expected


@pytest.mark.parametrize("damage", ["cut short", "a wrong checksum", "7z"])
def test_an_archive_that_cannot_be_read_whole_is_refused(course, damage):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "Some words.")
    whole = buffer.getvalue()
    data = {
        "cut short": whole[:-30],
        "a wrong checksum": whole.replace(b"Some", b"More"),
        "7z": b"7z\xbc\xaf\x27\x1c\x00\x04",
    }[damage]
    write_folder(
        course, {"notebooks/data.bin": data, "notebooks/keys.csv": b"PK,x\n1,2"}
    )
    configure(course, "c.Course.files = ['notebooks/keys.csv', 'notebooks/data.bin']")
    with pytest.raises(CourseError, match=r"data\.bin .* cannot be opened"):
        going_out(course, 1)


def test_next_year_copies_what_is_used_and_names_the_rest(course, tmp_path):
    used = {"course/rule.py": b"GRACE = 2", "course/exercises/tables/a.csv": b"1"}
    others = {"course/midterm.md": b"#", "notes/week1.txt": b"1"}
    module = EXAM + b"\nTABLES = 'course/exercises/tables/*.csv'"
    write_folder(course, used | others | {"course/exercises/exam.py": module})
    configure(course, "exec(Path(__file__).with_name('rule.py').read_text())")
    said = "\n".join(making.make_next_year(tmp_path / "next", course))
    assert all((tmp_path / "next" / name).exists() for name in used)
    assert "names them: course/midterm.md, notes/week1.txt\n" in said


@pytest.mark.parametrize("is_next_year", [False, True])
def test_an_init_that_failed_halfway_can_be_run_again(
    course, tmp_path, monkeypatch, is_next_year
):
    def init(folder):
        if is_next_year:
            return making.make_next_year(folder, course)
        return making.make_course(folder)

    def contents(folder):
        return {
            p.relative_to(folder): p.read_bytes()
            for p in folder.rglob("*.*")
            if p.is_file()
        }

    put, calls = kit.put, iter(range(20))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(kit, "put", lambda *what: (next(calls), put(*what)))
        init(tmp_path / "stopped")
    init(tmp_path / "stopped")
    init(tmp_path / "whole")
    assert contents(tmp_path / "stopped") == contents(tmp_path / "whole")


@pytest.mark.parametrize("commit", ["8ff1850", "5208814", "3757c4d"])
def test_next_year_from_a_folder_of_each_release(tmp_path, commit):
    archive = Path(__file__).parents[1] / f"grading/data/course_{commit}.zip"
    shutil.unpack_archive(archive, tmp_path / "old")
    shutil.rmtree(tmp_path / "old/course/results")
    making.make_next_year(tmp_path / "next", tmp_path / "old")
    material = outgoing.checked(load_course(tmp_path / "next"))
    assert "assignments/release/hw1_ridge/hw1_ridge.ipynb" in material.releases
