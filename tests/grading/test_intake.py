import contextlib
import io
import unicodedata
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from rbmcourse.errors import CourseError
from rbmcourse.grading.inputs import attempts, files
from rbmcourse.grading.inputs.roster import read_roster
from rbmcourse.grading.inputs.students import sort_by_student
from rbmcourse.grading.platforms.base import Student
from rbmcourse.grading.scoring.people.identity import match
from rbmcourse.grading.times import read_utc
from rbmcourse.notebook.history import outline
from rbmcourse.notebook.matching import effort_measure
from rbmcourse.notebook.parsing import parse_notebook
from rbmcourse.notes import Unusable
from rbmcourse.wording import REVIEW, sentence, sentences
from small_course import (
    NAME,
    N,
    answered,
    as_bytes,
    small_release,
    write_folder,
    write_zip,
)
from support import cell

APPRAISE = attempts.Appraiser(effort_measure(NAME, {NAME: [outline(small_release())]}))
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
    "by file": {
        "a b [1].ipynb": "a b [1]",
        "é.IPYNB": "é",
        "c.ipynb.txt": "c",
        "d.zip": "d",
    },
    "by folder": {
        f"a/{N}": "a",
        "b/deep/final_1_2026_v2.ipynb": "b",
        "c/report.pdf": "c",
    },
    "collected": {
        f"a/{NAME}/{N}": "a",
        f"a/{NAME}/timestamp.txt": "a",
        f"b/{NAME}/{N}": "b",
    },
    "one folder": {f"a/{NAME}/{NAME} (1).ipynb": "a"},
}


@pytest.mark.parametrize(
    ("write", "wrapper"),
    [(write_zip, ""), (write_zip, "Downloads/hw 1/"), (write_folder, "")],
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_whose_file_is_it(layout, write, wrapper, tmp_path):
    expected = {wrapper + name: student for name, student in LAYOUTS[layout].items()}
    members = [*expected, "__MACOSX/._a.ipynb", f"{wrapper}.DS_Store", "readme.txt"]
    with files.listing(
        write(tmp_path / "in", {unicodedata.normalize("NFD", n): b"" for n in members})
    ) as found:
        bundles, strays = sort_by_student(found, NAME, {})
    assert {
        file.path: student.id
        for student, bundle in bundles.items()
        for file in bundle.files
    } == expected
    assert (
        len(strays) == 2
        and "2 system files" in sentence(strays[0])
        and "readme.txt" in sentence(strays[1])
    )


def test_lookalike_and_unsafe_names_stay_apart_and_inside(tmp_path):
    names = [
        "ana",
        "Ana",
        "ana (1)",
        "a:b",
        "a?b",
        "..",
        "con",
        "x" * 300,
        "../../out",
        "a/../../out",
    ]
    with files.listing(
        write_zip(tmp_path / "in", {f"{name}.ipynb": b"" for name in names})
    ) as found:
        bundles, strays = sort_by_student(found, NAME, {})
    ids = [student.id for student in bundles]
    assert len({i.casefold() for i in ids}) == 8 and len(strays) == 2
    assert all(
        (tmp_path / i).resolve().parent == tmp_path and len(i) < 200 and ":" not in i
        for i in ids
    )
    assert "may be the same person" in sentences(bundles[Student("ana (1)")].notes)


def test_names_that_macos_zips_without_the_utf8_flag(tmp_path):
    path = write_zip(tmp_path / "in", {"XX.ipynb": b""})
    path.write_bytes(path.read_bytes().replace(b"XX.", "é.".encode()))
    with files.listing(path) as found:
        assert found[0].path == "é.ipynb"


def chosen(tmp_path, members):
    with files.listing(write_zip(tmp_path / "in", members)) as found:
        choice = attempts.choose(found, APPRAISE)
    return cell(
        parse_notebook(choice.data, choice.attempt.path), "proof"
    ).source, sentences(choice.attempt.notes)


OLD, NEW = answered(proof="old"), answered(proof="new")
OTHER = new_notebook(cells=[new_code_cell("print(1)")])


@pytest.mark.parametrize(
    ("members", "unsure"),
    [
        ({"a_1_1000_x.ipynb": NEW, "a_1_999_z.ipynb": OLD}, False),
        (
            {
                "p_a_attempt_2016-02-01-00-00-00_a.ipynb": NEW,
                "p_a_attempt_2016-01-30-20-30-10_z.ipynb": OLD,
            },
            False,
        ),
        ({"hw (2).ipynb": NEW, "hw (1).ipynb": OLD, "hw.ipynb": OLD}, True),
        (
            {
                "a.ipynb": NEW,
                "z (1).ipynb": small_release(),
                "z.ipynb": OTHER,
                "numpy.py": b"",
            },
            False,
        ),
        ({"a.ipynb": NEW, "a (1).ipynb": b"{"}, True),
        ({"assignments/a.ipynb": NEW, "solutions/a.ipynb": OLD}, True),
    ],
)
def test_which_attempt_is_graded(tmp_path, members, unsure):
    answer, notes = chosen(tmp_path, members)
    assert answer == "new" and (REVIEW in notes) == unsure
    assert all(name in notes for name in list(members)[1:])


def test_a_zipped_notebook_and_one_with_a_byte_order_mark(tmp_path):
    inner = write_zip(
        io.BytesIO(),
        {f"work/{N}": b"\xef\xbb\xbf" + as_bytes(NEW), "__MACOSX/._x.ipynb": b""},
    )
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
        (
            {N: b"<<<<<<< HEAD\n" + as_bytes(NEW) + b"\n=======\n>>>>>>> main"},
            "conflict markers",
        ),
        ({N: b"import numpy as np\ndef fit_ridge(X, y, lam): ..."}, "Python script"),
        ({N: b"<!DOCTYPE html>\n<html><pre>\nimport numpy</pre>"}, "HTML web page"),
    ],
    ids=range(9),
)
def test_nothing_to_grade(tmp_path, members, reason):
    with pytest.raises(Unusable) as error:
        chosen(tmp_path, members)
    assert reason in sentences(error.value.notes)


def test_format_3_and_large_saved_outputs_are_read(tmp_path):
    assert chosen(
        tmp_path, {N: nbformat.writes(answered(proof="new"), version=3).encode()}
    ) == ("new", "")
    heavy = answered(proof="new")
    cell(heavy, "fit_ridge").outputs = [
        nbformat.v4.new_output("stream", text="x" * 55_000_000)
    ]
    assert chosen(tmp_path, {N: heavy}) == ("new", "")


def test_a_file_past_the_limit_is_not_opened():
    with pytest.raises(Unusable) as error:
        files.File((N,), 200_000_001, 0, open=None).read()
    assert "limit of 200 MB" in sentences(error.value.notes)


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2026-01-30 20:30:10.5 UTC", "2026-01-30 20:30:10.500000"),
        ("2026-01-30 20:30:10 -0500\r\n", "2026-01-31 01:30:10"),
        ("2026-01-30T20:30:10+05:30", "2026-01-30 15:00:10"),
        ("2026-07-30 20:30 America/Toronto", "2026-07-31 00:30:00"),
        ("2026-07-30 20:30:10 EDT", "2026-07-31 00:30:10"),
        ("2026-07-30 20:30:10 CEST", "2026-07-30 18:30:10"),
        ("2026-07-30 20:30:10 CET", "2026-07-30 19:30:10"),
        ("2026-07-30 20:30:10 -03", "2026-07-30 23:30:10"),
        *(
            (text, "None")
            for text in (
                "",
                "yesterday",
                "03/04/2026",
                "2026-13-01 00:00",
                "2026-01-30 20:30 XYZ",
            )
        ),
    ],
)
def test_times(text, utc):
    assert str(read_utc(text)) == utc


@pytest.mark.parametrize(
    ("first", "late", "student"),
    [
        (["s1/final.ipynb", "s2/final.ipynb"], "s1/final.ipynb", "s1"),
        (["s1.ipynb", "s2.ipynb"], "late work/s1.ipynb", "s1"),
        (
            [
                "HW_1_first_last_attempt_2026-01-30-20-30-10_a.ipynb",
                "HW_1_b_attempt_2026-01-30-20-30-10_a.ipynb",
            ],
            "HW_1_first_last_attempt_2026-02-01-00-00-00_a.ipynb",
            "first_last",
        ),
        (["oldname_11_901_a.ipynb"], "newname_LATE_11_902_a.ipynb", "oldname_11"),
        (["ana.ipynb", "Ana.ipynb"], "ana.ipynb", None),
    ],
)
def test_a_late_download_of_one_student_keeps_their_id(tmp_path, first, late, student):
    def sort(names, known):
        with files.listing(
            write_zip(tmp_path / "in", dict.fromkeys(names, b""))
        ) as found:
            return {
                who: b.files[0].path
                for who, b in sort_by_student(found, NAME, known)[0].items()
            }

    known = sort(first, {})
    (who,) = sort([late], known)
    assert {other.id: path for other, path in known.items()}[who.id] == first[
        0
    ] and student in (who.id, None)


def test_an_oversized_archive_is_refused_from_its_index(tmp_path):
    with zipfile.ZipFile(tmp_path / "in", "w") as archive:
        archive.writestr(N, b"")
        archive.infolist()[0].file_size = 10**11
    with pytest.raises(Unusable) as error, files.listing(tmp_path / "in"):
        pass
    assert "limit" in sentences(error.value.notes)


def test_a_link_is_not_followed(tmp_path, require):
    write_folder(tmp_path, {"other.ipynb": NEW, "a/readme": b""})
    link = tmp_path / "a" / N
    with contextlib.suppress(OSError):  # Wine reports success, and makes none.
        link.symlink_to(tmp_path / "other.ipynb")
    require(link.is_symlink(), "this system does not allow links")
    with pytest.raises(Unusable) as error:
        attempts.choose_in(tmp_path / "a", APPRAISE)
    assert "link" in sentences(error.value.notes)


ROSTER = "Username,First name,Last name\ns1,Élève,Un\ns2,Élève,Deux\n"


@pytest.mark.parametrize(
    "data",
    [
        ROSTER.encode("utf-8-sig"),
        ROSTER.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        ROSTER.replace(",", "\t").encode("utf-16"),
        (
            "Class list, 2026\n,,\n"
            + ROSTER.replace("Username", " USERNAME ")
            + ",,\n\n"
        ).encode(),
        ("sep=;\n" + ROSTER.replace(",", ";").replace("\n", "\r")).encode(),
    ],
    ids=range(5),
)
def test_rosters_as_spreadsheets_save_them(tmp_path, data):
    (tmp_path / "r.csv").write_bytes(data)
    assert [(e.label, e.name) for e in read_roster(tmp_path / "r.csv").entries] == [
        ("s1", "Élève Un"),
        ("s2", "Élève Deux"),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "no students"), (b"a,b\nc,d", "header"), (b"PK\3\4\0\0", "not a CSV")],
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
    matched = match(
        [*students, Student("c", "x", "canvas", "5")], read_roster(tmp_path / "r.csv")
    )
    assert {student: entry.label for student, entry in matched.items()} == {
        "m5": "e1",
        "e4": "E4",
        "c": "e5",
    }
