import nbformat
import pytest

from note_kinds import kinds
from rbmcourse.course_folder.folder import exclusive
from rbmcourse.errors import CourseError
from rbmcourse.grading.outputs.tables import write_csv
from rbmcourse.notes import Kind
from small_course import (
    NAME,
    WRONG,
    N,
    answered,
    feedback,
    grades,
    results,
    summary,
    table,
    write_folder,
    write_zip,
)
from support import cell, grade_class, run


@pytest.mark.slow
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
    (tmp_path / "r.csv").write_text(
        "id;name\n1;a\n2;b\n3;c\n4;Stripped B\n5;Absent\n", encoding="utf-8"
    )
    printed = run(
        "rbmcourse",
        "grade",
        NAME,
        download,
        "--roster",
        tmp_path / "r.csv",
        cwd=small_course,
    )
    rows = grades(small_course)
    assert summary(rows) == {
        "élève_1": ("graded", "2"),
        "wrong_2": ("graded", "0.5"),
        "'=sum(1)_3": ("failed", ""),
        "Stripped [B]_44": ("repaired", "2"),
        "5": ("missing", ""),
    }
    assert list(rows["5"]) == [
        "student",
        "status",
        "score",
        "max_score",
        "manual_pending",
        "notes",
    ]
    assert (rows["élève_1"]["max_score"], rows["élève_1"]["manual_pending"]) == (
        "3.5",
        "1",
    )
    assert (
        Kind.CUT_SHORT in kinds(rows["'=sum(1)_3"]["notes"])
        and "late" in rows["wrong_2"]["notes"]
    )
    assert "notes.txt" in printed and download.read_bytes() == before
    folder = results(small_course)
    assert (folder / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert not (folder / "upload.csv").exists()
    assert "with the platform's export as --roster" in printed
    page = feedback(small_course, "wrong_2")
    assert "penalised bias" in page and not any(
        secret in page for secret in ("3177", "Rubric", "J[0, 0]")
    )
    report = (folder / "report.html").read_text(encoding="utf-8")
    assert "<td>1</td><td>fit_ridge</td><td>penalised bias</td>" in report
    assert "2 of 3" in report and "notes.txt" in report and "cut short" in report


@pytest.mark.slow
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
    expected = {
        "a [1]": ("graded", "2"),
        "b": ("repaired", "0.5"),
        "c": ("graded", "2"),
    }
    assert summary(grades(small_course)) == expected

    for path in folder.glob("autograded/*/*/*.ipynb"):
        path.unlink()
    write_folder(submitted, {f"c/{NAME}/{N}": b"{"})
    with exclusive(small_course):
        assert "Another grading run" in run(
            "nbgrader", "autograde", NAME, "--force", cwd=folder, expect=1
        )
    run("nbgrader", "autograde", NAME, "--force", cwd=folder, expect=1)
    run("nbgrader", "export", cwd=folder)
    assert summary(table(folder / "grades.csv", "student_id")) == expected | {
        "c": ("failed", "")
    }


def test_mistakes_in_the_command_are_explained(small_course, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes(b"PK")
    for name, source, cause in [
        ("hw9", None, f"There are: {NAME}"),
        (NAME, None, "Nobody has handed in"),
        (NAME, tmp_path / "none.zip", "does not exist"),
        (NAME, tmp_path / "empty", "no submissions"),
        (NAME, tmp_path / "cut.zip", "not a zip"),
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
    write_csv(
        tmp_path / "t.csv", [["=1", " +1", "-1", "@a", "a;=1", "a-b", -1.5, None]]
    )
    assert (tmp_path / "t.csv").read_text(
        encoding="utf-8-sig"
    ).strip() == "'=1,' +1,'-1,'@a,a;'=1,a-b,-1.5,"


@pytest.mark.slow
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
