"""nbgrader's own commands, with the course's configuration."""

import csv
import getpass
import sys

import nbformat
import pytest

from support import release, run, solved

pytestmark = pytest.mark.slow
PENALISED = """def fit_ridge(X, y, lam):
    A = add_ones(X)
    return np.linalg.solve(A.T @ A + lam * np.eye(A.shape[1]), A.T @ y)"""


@pytest.mark.skipif(
    sys.platform == "win32", reason="nbgrader's exchange does not run on Windows"
)
def test_from_release_to_export(course, tmp_path):
    folder, home = course / "course", tmp_path / "student"
    home.mkdir()
    as_student = {
        "cwd": home,
        "JUPYTER_CONFIG_PATH": str(folder),
        "JUPYTER_DATA_DIR": str(home / "data"),
    }
    run("nbgrader", "generate_assignment", "hw1_ridge", "--force", cwd=folder)
    run("nbgrader", "release_assignment", "hw1_ridge", cwd=folder)
    run("nbgrader", "fetch_assignment", "hw1_ridge", **as_student)
    fetched = home / "hw1_ridge" / "hw1_ridge.ipynb"
    assert nbformat.read(fetched, 4) == release()
    nbformat.write(solved(figures=True), fetched)
    run("nbgrader", "submit", "hw1_ridge", **as_student)
    run("nbgrader", "collect", "hw1_ridge", cwd=folder)
    for student, notebook in {
        "blank": release(),
        "partly": solved(fit_ridge=PENALISED),
    }.items():
        (folder / "submitted" / student / "hw1_ridge").mkdir(parents=True)
        nbformat.write(
            notebook, folder / "submitted" / student / "hw1_ridge" / "hw1_ridge.ipynb"
        )

    run("nbgrader", "autograde", "hw1_ridge", cwd=folder)
    run("nbgrader", "generate_feedback", "hw1_ridge", cwd=folder)
    run("nbgrader", "export", cwd=folder)
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        grades = {
            row["student_id"]: (float(row["score"]), float(row["max_score"]))
            for row in csv.DictReader(file)
        }
    assert grades == {getpass.getuser(): (5, 10), "blank": (0, 10), "partly": (4, 10)}
    feedback = (folder / "feedback/partly/hw1_ridge/hw1_ridge.html").read_text(
        encoding="utf-8"
    )
    assert "penalised bias" in feedback and "Rubric" not in feedback
    assert (folder / "private_seed.txt").read_text(encoding="utf-8") not in feedback
