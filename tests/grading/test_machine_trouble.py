"""Trouble on the grader's machine is never a student's score, and never loses marks."""

import contextlib
import re
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from nbformat.v4 import new_code_cell

from note_kinds import flags
from rbmcourse.errors import CourseError
from rbmcourse.grading.run import notebooks
from rbmcourse.notes import Kind
from small_course import (
    NAME,
    N,
    answered,
    configure,
    download,
    grades,
    mark,
    results,
    snapshot,
    summary,
    table,
    write_folder,
)
from support import grade_class, run

pytestmark = pytest.mark.slow
posix = pytest.mark.skipif(
    sys.platform == "win32", reason="needs POSIX signals and limits"
)


def start(root, *arguments, setup=lambda: None):
    command = [sys.executable, "-m", "rbmcourse", "grade", NAME, *map(str, arguments)]
    return subprocess.Popen(command, cwd=root, preexec_fn=setup)


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None
        time.sleep(0.02)


@posix
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_finishes_next_time(small_course, tmp_path, how):
    slow = answered()
    slow.cells.append(new_code_cell("import time; time.sleep(2)"))
    work = {"a.ipynb": answered(), "b.ipynb": answered(), "c.ipynb": slow}
    folder = write_folder(tmp_path / "in", work)
    with start(
        small_course,
        folder,
        "--jobs",
        1,
        setup=lambda: signal.signal(2, signal.SIG_DFL),
    ) as process:
        # By then a's result is stored. That of b follows its notebook by a moment.
        wait_for(small_course / "course/autograded/b" / NAME / N, process)
        with pytest.raises(CourseError, match="Another grading run"):
            grade_class(small_course, NAME, folder)
        process.send_signal(getattr(signal, how))
    assert process.returncode and not (results(small_course) / "grades.csv").exists()
    assert re.search("[12] to grade", grade_class(small_course, NAME, folder))
    assert summary(grades(small_course)) == dict.fromkeys("abc", ("graded", "2"))


@posix
@pytest.mark.parametrize("who", ["everything", "the kernel", "the grader"])
def test_a_pause_does_not_count_against_a_student(small_course, tmp_path, who):
    configure(small_course, "c.ExecuteChecks.isolate = False")
    working = (
        "    end = time.process_time() + 0.3\n"
        "    while time.process_time() < end: pass\n"
    )
    double = (
        f"import time\ndef double(x):\n    open({str(tmp_path / 'began')!r}, 'w')\n"
        f"{working}    return 2 * x"
    )
    folder = write_folder(tmp_path / "in", {"a.ipynb": answered(double=double)})
    with start(small_course, folder, "--timeout", 3) as process:
        wait_for(tmp_path / "began", process)
        grader = psutil.Process(process.pid)
        paused = [grader] * (who != "the kernel") + grader.children(True) * (
            who != "the grader"
        )
        for action in ("suspend", "resume"):
            for member in paused:
                with contextlib.suppress(psutil.NoSuchProcess):
                    getattr(member, action)()
            time.sleep(6 * (action == "suspend"))
    assert summary(grades(small_course)) == {"a": ("graded", "2")}


def test_code_that_hangs_without_working_is_stopped(small_course):
    hang = "def classify(p):\n    import threading; threading.Event().wait()"
    download(small_course, {"a.ipynb": answered(classify=hang)}, limits={"timeout": 2})
    row = grades(small_course)["a"]
    assert (
        row["score"] == "1.75"
        and "CHECK: classify ran for more than 2 s" in row["notes"]
    )


@posix
def test_few_open_files_mean_fewer_kernels(small_course, tmp_path):
    import resource

    folder = write_folder(
        tmp_path / "in", {f"s{i}.ipynb": answered() for i in range(8)}
    )
    limit = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (96, 96))  # noqa: E731
    assert start(small_course, folder, "--jobs", 32, setup=limit).wait() == 0
    assert list(summary(grades(small_course)).values()) == [("graded", "2")] * 8


def test_a_fault_of_the_machine_changes_no_score_and_fails_the_command(
    small_course, monkeypatch
):
    download(small_course, {"old.ipynb": answered()})
    mark(small_course, "old", 1)

    def refuse(*_):
        raise OSError("Too many open files")

    with (
        monkeypatch.context() as patch,
        pytest.raises(CourseError, match=r"(?s)2 submission.*Too many open"),
    ):
        patch.setattr(notebooks, "execute", refuse)
        download(small_course, {"new.ipynb": answered()}, force=True)
    assert summary(grades(small_course)) == {
        "old": ("graded", "3"),
        "new": ("failed", ""),
    }
    assert Kind.TROUBLE in flags(grades(small_course)["new"]["notes"])
    assert "2 to grade" in grade_class(small_course, NAME)  # Both runs are still owed.
    assert grades(small_course)["new"]["notes"] == ""


def test_an_interruption_stops_only_what_grading_started(small_course, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    endless = answered(classify="def classify(p):\n    while True: pass")
    monkeypatch.setattr(notebooks.recording, "store_result", interrupt)
    before = set(psutil.Process().children())
    with subprocess.Popen(
        [sys.executable, "-c", "input()"], stdin=subprocess.PIPE
    ) as bystander:
        with pytest.raises(KeyboardInterrupt):
            download(
                small_course,
                {"a.ipynb": answered(), "b.ipynb": endless},
                limits={"timeout": 600},
            )
        assert [child.pid for child in set(psutil.Process().children()) - before] == [
            bystander.pid
        ]
        bystander.communicate(b"\n")
    assert bystander.returncode == 0


@pytest.mark.parametrize("damage", ["emptied", "truncated", "deleted", "overwritten"])
def test_a_damaged_gradebook_stops_everything_and_can_be_restored(small_course, damage):
    download(small_course, {"a.ipynb": answered()})
    mark(small_course, "a", 1)
    grade_class(small_course, NAME)
    path = small_course / "course/gradebook.db"
    path.write_bytes(
        {"truncated": path.read_bytes()[:20_000], "overwritten": b"text" * 99}.get(
            damage, b""
        )
    )
    if damage == "deleted":
        path.unlink()
    before, latest = snapshot(small_course), max(path.parent.glob("backups/*.db"))
    said = run("rbmcourse", "grade", NAME, cwd=small_course, expect=2)
    assert (
        str(latest) in said
        and "Traceback" not in said
        and snapshot(small_course) == before
    )
    shutil.copyfile(latest, path)
    grade_class(small_course, NAME)
    assert grades(small_course)["a"]["score"] == "3"


def test_only_a_few_backups_are_kept(small_course):
    download(small_course, {"a.ipynb": answered()})
    write_folder(
        small_course,
        {"course/backups/gradebook-2020-01-01_000000.db": b"last of its day"},
    )
    for tenths in range(7):
        mark(small_course, "a", tenths / 10)
        grade_class(small_course, NAME)
    assert (
        len(kept := snapshot(small_course / "course/backups")) == 6
        and b"last of its day" in kept.values()
    )


@pytest.mark.parametrize(
    "name", ["what? #1" if sys.platform != "win32" else "#1", "ML [fall] 100%", "a%20b"]
)
def test_a_course_folder_can_have_any_name(small_course, name):
    root = small_course.rename(small_course.with_name(name))
    download(root, {"a.ipynb": answered()})
    mark(root, "a", 1)
    for command in (["autograde", NAME], ["generate_feedback", NAME], ["export"]):
        run("nbgrader", *command, cwd=root / "course")
    assert table(root / "course/grades.csv", "student_id")["a"]["score"] == "3"
    assert (root / "course/feedback/a" / NAME / f"{NAME}.html").exists()
    assert list(root.parent.rglob("gradebook.db")) == [root / "course/gradebook.db"]
    assert not [path for path in root.parent.iterdir() if path.is_file()]
