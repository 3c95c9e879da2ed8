"""A synthetic term, played with only the commands in docs/instructors.md."""

import shutil

import nbformat
import pytest

from small_course import configure, snapshot, table, write_zip
from support import allow_no_isolation, cell, run

HEADER = (
    "Last Name,First Name,Username,Email,Quiz 1 [Total Pts: 10 Score] |1,Quiz 2 [Total "
    "Pts: 10 Score] |2\n"
)
STUDENTS = {
    "amesada": "Ames,Ada",
    "bellbo": "Bell,Bo",
    "cruzcy": "Cruz,Cy",
    "dahldi": "Dahl,Di",
}


def work(root, name, is_right=True):
    """2 points from the tests, or 1. The 3 others are marked from a spreadsheet."""
    notebook = nbformat.read(root / f"assignments/release/{name}/{name}.ipynb", 4)
    error = "abs(predictions - y)" if is_right else "(predictions - y)"
    cell(
        notebook, "worst_error"
    ).source = f"def worst_error_{name}(predictions, y):\n    return {error}.max()"
    cell(
        notebook, "centre"
    ).source = "def centre(values):\n    return values - values.mean()"
    cell(notebook, "outlier").source = "One example decides it."
    return notebook


@pytest.mark.slow
def test_a_term_and_the_next(tmp_path):
    root = tmp_path / "2027"
    assert "rbmcourse handout" in run("rbmcourse", "init", root, cwd=tmp_path)
    allow_no_isolation(root)

    def teacher(*words):
        return run("rbmcourse", *words, cwd=root)

    for name in ("quiz1", "quiz2"):
        teacher("new", name)
        teacher("release", name)
    configure(
        root,
        'c.Course.title = "STAT 451"',
        'c.Course.time_zone = "Europe/Paris"',
        'c.Course.weeks = [["00_start_here", "quiz1"], ["01_closed_form", "quiz2"]]',
        'c.Course.weights = {"quiz1": 40, "quiz2": 60}',
        'c.LateSubmissionPlugin.penalty_method = "per_day"',
    )

    # A student starts from the first handout, and updates from the second.
    teacher("handout", "--weeks", "1")
    shutil.unpack_archive(root / "handout.zip", tmp_path)
    own = tmp_path / "STAT-451"
    paths = {"PYTHONPATH": str(own / "course")}
    run("rbmcourse", "start", "--no-lab", cwd=own, **paths)
    assert sorted(path.stem for path in own.glob("workspace/**/*.ipynb")) == [
        "00_start_here",
        "quiz1",
    ]
    answered = own / "workspace/assignments/quiz1/quiz1.ipynb"
    nbformat.write(work(root, "quiz1"), answered)
    teacher("handout", "--weeks", "2")
    run("rbmcourse", "update", "--from", root / "handout.zip", cwd=own, **paths)
    assert "2 / 2" in run("rbmcourse", "check", answered, cwd=own, **paths)
    first_lesson = (own / "workspace/notebooks/00_start_here.ipynb").read_text(
        encoding="utf-8"
    )
    assert (
        first_lesson.count("STAT 451") == 1
        and "](01_closed_form.ipynb)" in first_lesson
    )
    assert (own / "workspace/assignments/quiz2/quiz2.ipynb").exists()

    rows = [f"{name},{id},{id}@example.org,," for id, name in STUDENTS.items()]
    (root / "export.csv").write_text(HEADER + "\n".join(rows), encoding="utf-8")
    (root / "course/exceptions.csv").write_text(
        "student,assignment,days,reason\n"
        "cruzcy@example.org,quiz1,2,ill\n"
        "dahldi,quiz2,excused,\n",
        encoding="utf-8",
    )
    handed_in = {
        "quiz1": {
            "amesada": ("01-20-18-00-00", True),
            "bellbo": ("01-22-09-00-00", True),
            "cruzcy": ("01-22-09-00-00", False),
        },
        "quiz2": {
            "amesada": ("02-03-18-00-00", False),
            "bellbo": ("02-03-23-59-00", True),
        },
    }
    for (name, attempts), due in zip(
        handed_in.items(), ["2027-01-20 23:59", "2027-02-03 23:59"], strict=True
    ):
        files = {
            f"{name}_{id}_attempt_2027-{time}_{name}.ipynb": work(root, name, is_right)
            for id, (time, is_right) in attempts.items()
        }
        teacher(
            "grade",
            name,
            write_zip(root / "download.zip", files),
            "--roster",
            "export.csv",
            "--due",
            due,
        )
        assert (
            "NOT FINAL" in table(root / "course/results/totals.csv")["amesada"]["notes"]
        )
        marks = [
            f"{id},{question},1"
            for id in attempts
            for question in ("outlier", "comments")
        ]
        (root / "marks.csv").write_text(
            "\n".join(["student,question,score", *marks]), encoding="utf-8"
        )
        teacher("grade", name, "--marks", "marks.csv")

    totals = table(root / "course/results/totals.csv")
    assert {
        id: (row["quiz1"], row["quiz2"], row["total"]) for id, row in totals.items()
    } == {
        "amesada": ("4", "3", "68"),  # 40 × 4/5 + 60 × 3/5
        "bellbo": ("3.2", "4", "73.6"),  # Two days late: 40 × 3.2/5 + 60 × 4/5
        "cruzcy": ("3", "0", "24"),
        "dahldi": ("0", "excused", "0"),
    }
    assert not any("NOT FINAL" in row["notes"] for row in totals.values())
    upload = table(root / "course/results/quiz1/upload.csv", "Username")
    assert upload["bellbo"]["Quiz 1 [Total Pts: 10 Score] |1"] == "6.40"

    following = tmp_path / "2028"
    run("rbmcourse", "init", following, "--from", root, cwd=tmp_path)
    shutil.rmtree(root)
    everything = str(snapshot(following))
    assert not [id for id in STUDENTS if id in everything]
    assert "already up to date" in run("rbmcourse", "update", cwd=following)
    assert "quiz2" in run("rbmcourse", "handout", cwd=following)
