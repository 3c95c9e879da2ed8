import io
import unicodedata
import zipfile

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from rbmcourse.errors import CourseError
from rbmcourse.grading.cells import REVIEW
from rbmcourse.intake import attempts, files
from rbmcourse.intake.names import Student, sort_by_student
from rbmcourse.intake.roster import match, read_roster
from small_course import NAME, answered, as_bytes, small_release, write_folder, write_zip
from support import cell

N = f"{NAME}.ipynb"
LAYOUTS = {
    "canvas": {
        f"alpha_340934_208490284_{N}": "alpha_340934",
        "alpha_340935_208490285_hw1 (1)-1.ipynb": "alpha_340935",
        f"bêta_LATE_77_208490286_{N}": "bêta_77",
        "gamma_78_text.html": "gamma_78",
    },
    "moodle": {
        f"Élève Un_12345_assignsubmission_file_/{N}": "Élève Un_12345",
        f"Élève Un_12346_assignsubmission_file/{N}": "Élève Un_12346",
        f"O'Two [B]_9_assignsubmission_file_{N}": "O'Two [B]_9",
    },
    "blackboard": {
        f"Home_work 1_s_one_attempt_2016-01-30-20-30-10_{N}": "s_one",
        "Home_work 1_s_one_attempt_2016-01-30-20-30-10.txt": "s_one",
        "Home_work 1_two_attempt_2016-01-30-20-30-10_x.zip": "two",
    },
    "by file": {"a b [1].ipynb": "a b [1]", "é.IPYNB": "é", "c.ipynb.txt": "c", "d.zip": "d"},
    "by folder": {f"a/{N}": "a", "b/deep/final_1_2026_v2.ipynb": "b", "c/report.pdf": "c"},
    "collected": {f"a/{NAME}/{N}": "a", f"a/{NAME}/timestamp.txt": "a", f"b/{NAME}/{N}": "b"},
    "one folder": {f"a/{NAME}/{NAME} (1).ipynb": "a"},
}


@pytest.mark.parametrize(
    ("write", "wrapper"), [(write_zip, ""), (write_zip, "Downloads/hw 1/"), (write_folder, "")]
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_whose_file_is_it(layout, write, wrapper, tmp_path):
    expected = {wrapper + name: student for name, student in LAYOUTS[layout].items()}
    members = [*expected, "__MACOSX/._a.ipynb", f"{wrapper}.DS_Store", "readme.txt"]
    with files.listing(
        write(tmp_path / "in", {unicodedata.normalize("NFD", n): b"" for n in members})
    ) as found:
        bundles, strays = sort_by_student(found, NAME)
    assert {file.path: student.id for student, bundle in bundles.items() for file in bundle.files} == expected
    assert len(strays) == 2 and "2 system files" in strays[0] and "readme.txt" in strays[1]


def test_lookalike_and_unsafe_names_stay_apart_and_inside(tmp_path):
    names = ["ana", "Ana", "ana (1)", "a:b", "a?b", "..", "con", "x" * 300, "../../out", "a/../../out"]
    with files.listing(write_zip(tmp_path / "in", {f"{name}.ipynb": b"" for name in names})) as found:
        bundles, strays = sort_by_student(found, NAME)
    ids = [student.id for student in bundles]
    assert len({i.casefold() for i in ids}) == 8 and len(strays) == 2
    assert all((tmp_path / i).resolve().parent == tmp_path and len(i) < 200 and ":" not in i for i in ids)
    assert "may be the same person" in bundles[Student("ana (1)")].notes[0]


def test_names_that_macos_zips_without_the_utf8_flag(tmp_path):
    path = write_zip(tmp_path / "in", {"XX.ipynb": b""})
    path.write_bytes(path.read_bytes().replace(b"XX.", "é.".encode()))
    with files.listing(path) as found:
        assert found[0].path == "é.ipynb"


def chosen(tmp_path, members):
    with files.listing(write_zip(tmp_path / "in", members)) as found:
        choice = attempts.choose(found, small_release())
    return cell(choice.notebook, "proof").source, " | ".join(choice.notes)


OLD, NEW = answered(proof="old"), answered(proof="new")
OTHER = new_notebook(cells=[new_code_cell("print(1)")])


@pytest.mark.parametrize(
    ("members", "unsure"),
    [
        ({"a_1_1000_x.ipynb": NEW, "a_1_999_z.ipynb": OLD}, False),
        (
            {"p_a_attempt_2016-02-01-00-00-00_a.ipynb": NEW, "p_a_attempt_2016-01-30-20-30-10_z.ipynb": OLD},
            False,
        ),
        ({"hw (2).ipynb": NEW, "hw (1).ipynb": OLD, "hw.ipynb": OLD}, True),
        ({"a.ipynb": NEW, "z (1).ipynb": small_release(), "z.ipynb": OTHER, "numpy.py": b""}, False),
        ({"a.ipynb": NEW, "a (1).ipynb": b"{"}, True),
        ({"assignments/a.ipynb": NEW, "solutions/a.ipynb": OLD}, True),
    ],
)
def test_which_attempt_is_graded(tmp_path, members, unsure):
    answer, notes = chosen(tmp_path, members)
    assert answer == "new" and (REVIEW in notes) == unsure
    assert all(name in notes for name in list(members)[1:])


def test_a_zipped_notebook_and_one_with_a_byte_order_mark(tmp_path):
    inner = write_zip(io.BytesIO(), {f"work/{N}": b"\xef\xbb\xbf" + as_bytes(NEW), "__MACOSX/._x.ipynb": b""})
    assert chosen(tmp_path, {"a.zip": inner.getvalue()}) == ("new", "")


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ({"a.pdf": b"%PDF"}, "only: a.pdf"),
        ({N: b""}, "empty"),
        ({N: as_bytes(NEW)[:99]}, "cut short"),
        ({N: b'{"cells": [1]}'}, "not a Jupyter"),
        ({N: OTHER}, "not this assignment"),
        ({"a.zip": b"nonsense"}, "not a zip"),
        ({N: b" " * 50_000_001}, "limit of 50 MB"),
    ],
    ids=range(7),
)
def test_nothing_to_grade(tmp_path, members, reason):
    with pytest.raises(CourseError, match=reason):
        chosen(tmp_path, members)


def test_an_oversized_archive_is_refused_from_its_index(tmp_path):
    with zipfile.ZipFile(tmp_path / "in", "w") as archive:
        archive.writestr(N, b"")
        archive.infolist()[0].file_size = 10**11
    with pytest.raises(CourseError, match="limit"), files.listing(tmp_path / "in"):
        pass


def test_a_link_is_not_followed(tmp_path, require):
    write_folder(tmp_path, {"other.ipynb": NEW, "a/readme": b""})
    try:
        (tmp_path / "a" / N).symlink_to(tmp_path / "other.ipynb")
    except OSError:
        require(False, "this system does not allow links")
    with pytest.raises(CourseError, match="link"):
        attempts.choose_in(tmp_path / "a", small_release())


ROSTER = "Username,First name,Last name\ns1,Élève,Un\ns2,Élève,Deux\n"


@pytest.mark.parametrize(
    "data",
    [
        ROSTER.encode("utf-8-sig"),
        ROSTER.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        ROSTER.replace(",", "\t").encode("utf-16"),
        ("Class list, 2026\n,,\n" + ROSTER.replace("Username", " USERNAME ") + ",,\n\n").encode(),
        ("sep=;\n" + ROSTER.replace(",", ";").replace("\n", "\r")).encode(),
    ],
    ids=range(5),
)
def test_rosters_as_spreadsheets_save_them(tmp_path, data):
    (tmp_path / "r.csv").write_bytes(data)
    assert [(e.label, e.name) for e in read_roster(tmp_path / "r.csv")] == [
        ("s1", "Élève Un"),
        ("s2", "Élève Deux"),
    ]


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "no students"), (b"a,b\nc,d", "header"), (b"PK\3\4\0\0", "not a CSV")]
)
def test_unusable_rosters(tmp_path, data, cause):
    (tmp_path / "r.csv").write_bytes(data)
    with pytest.raises(CourseError, match=cause):
        read_roster(tmp_path / "r.csv")


def test_roster_matching_never_guesses_between_namesakes(tmp_path):
    text = 'Student,ID,SIS Login ID\nPoints Possible,,\n"Un, Élève",1,e1\n'
    text += "Same Name,2,e2\nSame Name,3,e3\nFour,4,E4\nFive,5,e5"
    (tmp_path / "r.csv").write_text(text, encoding="utf-8")
    students = [
        Student("m5", "Eleve Un", "moodle", "5"),
        Student("m6", "Same Name", "moodle", "6"),
        Student("e4"),
    ]
    matched, absent = match([*students, Student("c", "x", "canvas", "5")], read_roster(tmp_path / "r.csv"))
    assert {student: entry.label for student, entry in matched.items()} == {"m5": "e1", "e4": "E4", "c": "e5"}
    assert [entry.label for entry in absent] == ["e2", "e3"]
