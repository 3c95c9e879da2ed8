import signal
import subprocess
import sys
import time

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook

from rbmcourse.errors import CourseError
from rbmcourse.grading import batch
from rbmcourse.grading.assignment import exclusive
from rbmcourse.grading.batch import grade_class
from rbmcourse.reports.tables import write_csv
from small_course import NAME, WRONG, answered, grades, results, summary, table, write_folder, write_zip
from support import cell, run

N = f"{NAME}.ipynb"


def mark(root, student, score, comment):
    with Gradebook(f"sqlite:///{root / 'course' / 'gradebook.db'}") as book:
        grade = book.find_grade("proof", NAME, NAME, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        book.find_comment("proof", NAME, NAME, student).manual_comment = comment
        book.db.commit()


def feedback(root, student):
    return (results(root) / "feedback" / f"{student}.html").read_text(encoding="utf-8")


def test_a_class_from_zip_to_results(small_course, tmp_path):
    stripped = answered()
    for c in stripped.cells:
        c.metadata = {}
    members = {
        f"élève_1_101_{N}": answered(),
        "wrong_LATE_2_102_hw (1).ipynb": answered(**WRONG),
        f"=sum(1)_3_103_{N}": b"{",
        f"Stripped [B]_44_assignsubmission_file_/{N}": stripped,
        "notes.txt": b"",
    }
    download = write_zip(tmp_path / "in.zip", members)
    before = download.read_bytes()
    (tmp_path / "r.csv").write_text("id;name\n1;a\n2;b\n3;c\n4;Stripped B\n5;Absent\n", encoding="utf-8")
    printed = run("rbmcourse", "grade", NAME, download, "--roster", tmp_path / "r.csv", cwd=small_course)
    rows = grades(small_course)
    assert summary(rows) == {
        "élève_1": ("graded", "2"),
        "wrong_2": ("graded", "0.5"),
        "'=sum(1)_3": ("failed", ""),
        "Stripped [B]_44": ("repaired", "2"),
        "5": ("missing", ""),
    }
    assert list(rows["5"]) == ["student", "status", "score", "max_score", "manual_pending", "notes"]
    assert (rows["élève_1"]["max_score"], rows["élève_1"]["manual_pending"]) == ("3.5", "1")
    assert "cut short" in rows["'=sum(1)_3"]["notes"] and "late" in rows["wrong_2"]["notes"]
    assert "notes.txt" in printed and download.read_bytes() == before
    folder = results(small_course)
    assert (folder / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert table(folder / "canvas.csv", "ID")["2"][NAME] == "0.5" and "3" not in table(
        folder / "canvas.csv", "ID"
    )
    assert table(folder / "moodle.csv", "Identifier")["Participant 44"]["Grade"] == "2"
    page = feedback(small_course, "wrong_2")
    assert "penalised bias" in page and not any(secret in page for secret in ("3177", "Rubric", "J[0, 0]"))
    report = (folder / "report.html").read_text(encoding="utf-8")
    assert "<td>1</td><td>fit_ridge</td><td>penalised bias</td>" in report
    assert "2 of 3" in report and "notes.txt" in report and "cut short" in report


def test_reruns_skip_regrade_and_keep_manual_marks(small_course, tmp_path, capsys, monkeypatch):
    def again(members, **options):
        grade_class(small_course, NAME, write_folder(tmp_path / "in", members), **options)
        return capsys.readouterr().out, summary(grades(small_course))

    again({"a.ipynb": answered(), "b.ipynb": answered(**WRONG)})
    mark(small_course, "a", 1.5, "Well <b>argued</b>.")
    mark(small_course, "b", 1, "")
    printed, rows = again({})
    assert "0 to grade" in printed and rows == {"a": ("graded", "3.5"), "b": ("graded", "1.5")}

    printed, rows = again({"b.ipynb": answered()})
    assert "1 to grade" in printed and rows["b"] == ("graded", "3")
    assert grades(small_course)["b"]["manual_pending"] == "0"

    assert again({"a.ipynb": b"broken"})[1]["a"] == ("failed", "")
    assert "could not be graded" in feedback(small_course, "a")
    assert again({"a.ipynb": answered(proof="Rewritten.")})[1]["a"] == ("repaired", "3.5")
    assert "marked before" in grades(small_course)["a"]["notes"]
    assert "Well &lt;b&gt;argued" in feedback(small_course, "a")
    assert len(list(small_course.glob("course/submitted/*/.replaced/*/*"))) == 2

    monkeypatch.setattr(batch, "execute", lambda *_: 1 / 0)
    assert again({}, force=True)[1] == {"a": ("failed", ""), "b": ("failed", "")}
    assert "ZeroDivisionError" in grades(small_course)["b"]["notes"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_finishes_next_time(small_course, tmp_path, how, capsys):
    slow = answered()
    slow.cells.append(new_code_cell("import time; time.sleep(2)"))
    folder = write_folder(tmp_path / "in", {"a.ipynb": answered(), "b.ipynb": slow})
    command = [sys.executable, "-m", "rbmcourse", "grade", NAME, folder, "--jobs", "1"]
    with subprocess.Popen(
        command, cwd=small_course, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)
    ) as process:
        while not (small_course / "course/autograded/a" / NAME / N).exists():
            assert process.poll() is None
            time.sleep(0.02)
        with pytest.raises(CourseError, match="Another grading run"):
            grade_class(small_course, NAME, folder)
        process.send_signal(getattr(signal, how))
    assert process.returncode and not (results(small_course) / "grades.csv").exists()
    grade_class(small_course, NAME, folder)
    assert "1 to grade" in capsys.readouterr().out
    assert summary(grades(small_course)) == {"a": ("graded", "2"), "b": ("graded", "2")}


def test_plain_nbgrader_gets_the_repairs_and_exports_no_stale_score(small_course):
    folder, submitted = small_course / "course", small_course / "course" / "submitted"
    doubled = answered(**WRONG)
    doubled.cells.append(cell(doubled, "fit_ridge"))
    members = {
        f"a [1]/{NAME}/hw (1).ipynb": answered(),
        f"b/{NAME}/{N}": doubled,
        f"c/{NAME}/{N}": answered(),
    }
    write_folder(submitted, members | {f"b/{NAME}/numpy.py": b"raise SystemExit"})
    grade_class(small_course, NAME, submitted)
    expected = {"a [1]": ("graded", "2"), "b": ("repaired", "0.5"), "c": ("graded", "2")}
    assert summary(grades(small_course)) == expected

    for path in folder.glob("autograded/*/*/*.ipynb"):
        path.unlink()
    write_folder(submitted, {f"c/{NAME}/{N}": b"{"})
    with exclusive(small_course):
        assert "Another grading run" in run("nbgrader", "autograde", NAME, "--force", cwd=folder, expect=1)
    run("nbgrader", "autograde", NAME, "--force", cwd=folder, expect=1)
    run("nbgrader", "export", cwd=folder)
    assert summary(table(folder / "grades.csv", "student_id")) == expected | {"c": ("failed", "")}


def test_mistakes_in_the_command_are_explained(small_course, tmp_path):
    (tmp_path / "empty").mkdir()
    for name, source, cause in [
        ("hw9", None, f"There are: {NAME}"),
        (NAME, None, "Nobody has handed in"),
        (NAME, tmp_path / "none.zip", "does not exist"),
        (NAME, tmp_path / "empty", "no submissions"),
        (NAME, small_course, "overlaps"),
    ]:
        with pytest.raises(CourseError, match=cause):
            grade_class(small_course, name, source)
    path = small_course / "assignments/source" / NAME / N
    notebook = nbformat.read(path, 4)
    cell(notebook, "proof").metadata.nbgrader.points = 9
    nbformat.write(notebook, path)
    with pytest.raises(CourseError, match="has changed since it was released"):
        grade_class(small_course, NAME)


def test_text_never_becomes_a_formula(tmp_path):
    write_csv(tmp_path / "t.csv", [["=1", " +1", "-1", "@a", "a;=1", "a-b", -1.5, None]])
    assert (tmp_path / "t.csv").read_text(encoding="utf-8-sig").strip() == "'=1,' +1,'-1,'@a,a;'=1,a-b,-1.5,"


def test_demo(tmp_path):
    run("rbmcourse", "demo", "demo", cwd=tmp_path)
    assert summary(grades(tmp_path / "demo")) == {
        "endlessloop_101": ("repaired", "4"),
        "allright_102": ("graded", "5"),
        "penalisedbias_103": ("graded", "4"),
        "threemistakes_104": ("graded", "3.5"),
        "métadonnéesperdues_105": ("repaired", "5"),
        "twoversions_106": ("repaired", "5"),
        "cutshort_107": ("failed", ""),
        "absent": ("missing", ""),
    }
