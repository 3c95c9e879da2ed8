"""A secret is planted wherever a teacher might leave one, and nothing that leaves the
course has it.
"""

import importlib.util
import io
import json
import os
import re
import shutil
import stat
import subprocess
import tarfile
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from rbmcourse import kit
from rbmcourse.authoring.making import make_course
from rbmcourse.course_folder.settings import load_course
from rbmcourse.grading.marking import write_pages
from small_course import (
    NAME,
    N,
    answered,
    configure,
    download,
    edit_master,
    grades,
    write_folder,
    write_zip,
)
from support import allow_no_isolation, cell, grade_class, run

FOLDERS = [
    "",
    "course",
    "course/exercises",
    "docs",
    "docs/images",
    "notebooks",
    "notebooks/diagrams",
    "rbmlib",
]
FOLDERS += [
    "assignments",
    "assignments/history",
    "course/rbmcourse",
    "course/rbmcourse/site/static",
    "tests",
]
FOLDERS += [
    f"assignments/{step}{name}"
    for step in ("source", "release")
    for name in ("", f"/{NAME}", f"/{NAME}/a")
]
LEFT = [
    "notes.md",
    "class.csv",
    "scan.png",
    "sketch.svg",
    f"{NAME}.html",
    f"{N}.bak",
    f"{N}~",
    "key.json",
    ".env",
]
LEFT += [
    f".ipynb_checkpoints/{NAME}-checkpoint.ipynb",
    "old.zip",
    "README.md",
    "pyproject.toml.orig",
]
EXERCISE = """from rbmcourse.checks.exercise import Exercise, Mistake, small
def solution(x):
    return x + len("PLANTED in an exercise")
EXERCISES = [Exercise("shift", solution, lambda rng: [{"x": small(rng, 3)}], ["Add."],
                      [Mistake("less", "Add more.", lambda x: x - len("PLANTED in a mistake"))])]
"""


def planted(name, data):
    """Every secret in a file, however deep in archives.

    It shares no code with the course's own search.
    """
    if zipfile.is_zipfile(io.BytesIO(data)):
        archive = zipfile.ZipFile(io.BytesIO(data))
        return [
            found
            for inner in archive.namelist()
            for found in planted(f"{name}/{inner}", archive.read(inner))
        ]
    if name.endswith(".tar.gz"):
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            files = [member for member in tar if member.isfile()]
            return [
                found
                for file in files
                for found in planted(
                    f"{name}/{file.name}", tar.extractfile(file).read()
                )
            ]
    return [
        (name, secret.decode())
        for secret in re.findall(rb"PLANTED[\w ./-]*", data + name.encode())
    ]


def planted_under(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files, folder
    return [
        found
        for path in files
        for found in planted(str(path.relative_to(folder)), path.read_bytes())
    ]


@pytest.fixture
def clone(small_course):
    """The project's own files around a small course with one small lesson, as in a
    teacher's clone.
    """
    for name, path in kit.code().items():
        kit.copy_missing(
            path,
            small_course
            / (f"course/{name}" if name.startswith("rbmcourse/") else name),
        )
    for name in (
        "docs",
        "README.md",
        "pyproject.toml",
        "requirements.txt",
        "course/launch.py",
        "course/teaching.md",
        kit.SYLLABUS,
    ):
        kit.copy_missing(kit.ROOT / name, small_course / name)
    return small_course


def plant(root):
    printed = new_code_cell("print(open('table.txt').read())")
    printed.outputs = [new_output("stream", text="PLANTED in an output")]
    listing = new_code_cell(
        "import pathlib\nprint([p.read_bytes() for p in pathlib.Path().iterdir() if "
        "p.is_file()])"
    )
    cells = [new_markdown_cell("# A lesson"), new_markdown_cell("Text."), printed]
    files = {
        "notebooks/table.txt": b"for students",
        "notebooks/50_lesson.ipynb": new_notebook(cells=cells),
    }
    files["notebooks/51_listing.ipynb"] = new_notebook(cells=[listing])
    worked = new_notebook(
        cells=[*cells[:2], new_code_cell("'PLANTED in a worked copy'")]
    )
    for name in (
        "notebooks/50_lesson-Copy1",
        "notebooks/worked",
        f"assignments/source/{NAME}/worked",
    ):
        files[f"{name}.ipynb"] = worked
    for folder in FOLDERS:
        files |= {
            str(Path(folder, name)): f"PLANTED in {folder}/{name}".encode()
            for name in LEFT
        }
    del files["README.md"]
    files[f"assignments/source/{NAME}/hidden.txt"] = b"PLANTED for a hidden test"
    files[f"{kit.EXERCISES}/mine.py"] = EXERCISE.encode()
    files["course/private_seed.txt"] = b"PLANTED as the seed"
    write_folder(root, files)

    def change(master):
        master.metadata.widgets = {"state": "PLANTED in a widget"}
        cell(master, "double").outputs = printed.outputs
        cell(master, "test_double").source = cell(master, "test_double").source.replace(
            "### END", "assert open('hidden.txt').read()\n### END"
        )

    edit_master(root, change)


@pytest.mark.slow
def test_nothing_that_leaves_the_course_holds_a_secret(clone, tmp_path, require):
    require(
        importlib.util.find_spec("myst_nb"), "the site's packages are not installed"
    )
    out = tmp_path / "out"
    configure(clone, f"c.Exchange.root = {str(out / 'exchange')!r}")
    plant(clone)

    def do(module, *words, cwd=clone):
        return run(
            module,
            *words,
            cwd=cwd,
            PYTHONPATH=os.pathsep.join([str(clone), str(clone / "course")]),
        )

    do("rbmcourse", "release", NAME)
    assert list(kit.files_by_name(clone / "assignments/release" / NAME)) == [N]
    do("rbmcourse", "start", out / "workspace", "--no-lab")
    write_folder(
        clone / "assignments/release" / NAME, {"late.txt": b"PLANTED in the release"}
    )
    source = write_zip(
        clone / "download.zip",
        {"PLANTED student.ipynb": answered(proof="PLANTED in an answer")},
    )
    do("rbmcourse", "grade", NAME, source)
    do("rbmcourse", "mark", NAME, "--no-open")
    do("nbgrader", "export", cwd=clone / "course")
    assert grades(clone)["PLANTED student"]["score"] == "2"

    said = do("rbmcourse", "handout", "--output", out / "handout/h.zip")
    assert "notebooks/table.txt" in said.partition("Stayed behind")[0]
    assert "notebooks/worked.ipynb" in said.partition("Stayed behind")[2]
    do("rbmcourse", "handout", "--colab", "--output", out / "colab/h.zip")
    do("rbmcourse", "site", out / "site", "--url", "https://example.org")
    do("nbgrader", "release_assignment", NAME, cwd=clone / "course")
    # A package is for teachers.
    edit_master(clone, lambda master: master.update(metadata={}, cells=[]))
    do("hatchling", "build", "-d", out / "packages")
    assert {folder.name: planted_under(folder) for folder in out.iterdir()} == {
        name: []
        for name in ("handout", "colab", "workspace", "site", "exchange", "packages")
    }
    assert (out / "workspace/notebooks/table.txt").exists()
    assert "for students" in (out / "site/notebooks/50_lesson.html").read_text(
        encoding="utf-8"
    )
    assert planted("download.zip", source.read_bytes())  # The search can find one.


def git(root, *words):
    return subprocess.check_output(
        ["git", "-c", "core.quotepath=off", *words], cwd=root, encoding="utf-8"
    ).splitlines()


@pytest.mark.slow
def test_a_package_holds_all_of_the_kits_own_files(tmp_path, require):
    require((kit.ROOT / ".git").exists(), "this is not a git clone")
    run("hatchling", "build", "-t", "sdist", "-d", tmp_path, cwd=kit.ROOT)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as tar:
        packed = {name.partition("/")[2] for name in tar.getnames()}
    tracked = set(
        git(
            kit.ROOT, "ls-files", "rbmlib", "course", "docs", "notebooks", "assignments"
        )
    )
    assert not tracked - packed
    in_handout = {path.relative_to(kit.ROOT).as_posix() for path in kit.code().values()}
    assert {
        name for name in packed if name.startswith(("rbmlib/", "course/rbmcourse/"))
    } == in_handout
    assert not git(kit.ROOT, "ls-files", "--cached", "--ignored", "--exclude-standard")


FROM_PLATFORMS = [
    "submissions.zip",
    "submissions/lovelaceada_340934_208490284_hw1.ipynb",
    "lovelaceada_LATE_340934_208490284_hw1.ipynb",
    "anon_ab3Xy_208490284_hw1.ipynb",
    "2026-01-30T2030_Grades-STAT451.csv",
    "STAT451-Homework 1-1234/Ada Lovelace_12345_assignsubmission_file_/hw1.ipynb",
    "Grades-STAT451-Homework 1--1234.csv",
    "Notes-STAT451-Devoir 1--1234.csv",
    "Bewertungen-STAT451-Aufgabe 1--1234.csv",
    "STAT451 Grades.xlsx",
    "gradebook_STAT451_Homework/Homework_ada_attempt_2026-01-30-20-30-10.txt",
    "gc_STAT451_fullgc_2026-01-30-20-30-10.xls",
    "Homework 1 Download Jan 30/152711-351765 - Ada Lovelace - Jan 30, 2026 830 "
    "PM/hw1.ipynb",
    "STAT451_GradesExport_2026-01-30-20-30.csv",
    "marks-hw1_ridge (1).csv",
    "export.csv",
    "marking-2.html",
]


@pytest.mark.slow
def test_git_takes_the_course_and_nothing_of_its_students(tmp_path, require, no_kernel):
    require(shutil.which("git"), "git is not installed")
    root = write_folder(tmp_path / "class", {".gitignore": b"*.log"})
    for _ in range(2):
        make_course(root)
    assert (root / ".gitignore").read_bytes() == b"*.log\n" + (
        kit.ROOT / ".gitignore"
    ).read_bytes()
    write_folder(
        root,
        {
            f"{kit.EXERCISES}/mine.py": b"EXERCISES = []",
            "notebooks/data/heights.csv": b"1",
        },
    )
    course = {path.relative_to(root).as_posix() for path in kit.files_under(root)} | {
        ".gitignore"
    }
    download(
        allow_no_isolation(root),
        {"ada.ipynb": nbformat.read(kit.releases(root)[NAME], 4)},
    )
    for folder in (
        "",
        "course",
        "assignments",
        "assignments/source",
        f"assignments/source/{NAME}",
        "notebooks",
    ):
        write_folder(root / folder, dict.fromkeys(FROM_PLATFORMS, b"synthetic"))
    for folder in ("", "course", "assignments"):
        write_folder(
            root / folder,
            dict.fromkeys(
                ["ada.ipynb", "week 3/ada/hw1.ipynb", "class.txt"], b"synthetic"
            ),
        )
    git(root, "init", "--quiet")
    git(root, "add", "-A")
    assert set(git(root, "ls-files")) == course


def open_to(root, read, enter):
    """The files that someone with these permission bits can reach and read."""

    def has(path, bits):
        return path.stat().st_mode & bits == bits

    files = [path for path in root.rglob("*") if path.is_file() and has(path, read)]
    reached = [
        path
        for path in files
        if all(has(p, enter) for p in path.parents if p.is_relative_to(root))
    ]
    return {path.relative_to(root).as_posix() for path in reached}


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
@pytest.mark.parametrize("shared", [False, True])
def test_only_teachers_can_read_what_the_grader_writes(
    small_course, tmp_path, no_kernel, shared
):
    secrets = ("course/exam/marking.md", "course/teaching.md", "course/remarks.csv")
    write_folder(small_course, dict.fromkeys((*secrets, ".git/HEAD"), b""))
    # As a clone or an earlier version leaves them.
    for path in (small_course, *small_course.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    configure(small_course, f"c.CourseDirectory.groupshared = {shared}")
    roster = write_folder(tmp_path, {"roster.csv": b"student\nann"}) / "roster.csv"
    download(small_course, {"ann.ipynb": answered()}, roster=roster)
    write_pages(load_course(small_course), NAME)

    public = {
        ".gitignore",
        kit.CONFIG,
        f"assignments/release/{NAME}/{N}",
        f"{kit.HISTORY}/{NAME}.json",
    }
    assert open_to(small_course, stat.S_IROTH, stat.S_IXOTH) <= public
    if shared:
        for_group = open_to(small_course, stat.S_IRGRP | stat.S_IWGRP, stat.S_IRWXG)
        assert for_group >= set(kit.files_by_name(small_course))
    else:
        assert open_to(small_course, stat.S_IRGRP, stat.S_IXGRP) <= public


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_a_new_course_folder_is_its_owners_alone(course):
    assert stat.S_IMODE(course.stat().st_mode) == 0o700


def test_a_marking_page_has_names_only_if_asked_and_never_for_anonymous_work(
    small_course, tmp_path, no_kernel
):
    same = (
        "A synthetic answer that two students share, and that is long enough for them "
        "to be paired by it."
    )
    folders = ["Ada Lovelace_11001", "Emmy Noether_11002", "Participant_11003"]
    work = {
        f"{folder}_assignsubmission_file/{N}": answered(proof=same)
        for folder in folders
    }
    roster = (
        b"name,same as\nSofya Kovalevskaya,Participant_11003\n"
        b"Ada Lovelace,\nEmmy Noether,"
    )
    download(
        small_course,
        work,
        roster=write_folder(tmp_path, {"roster.csv": roster}) / "roster.csv",
    )
    assert "Kovalevskaya" in (
        small_course / "course/results" / NAME / "report.html"
    ).read_text("utf-8")
    course = load_course(small_course)
    named = write_pages(course, NAME, with_names=True)[0].read_text(encoding="utf-8")
    assert "Lovelace" in named and "Kovalevskaya" not in named
    page = write_pages(course, NAME)[0].read_text(encoding="utf-8")
    assert not re.search(r"Lovelace|Noether|Kovalevskaya|_1100\d", page)

    (question,) = json.loads(page.split('id="data">')[1].split("</script>")[0])[
        "questions"
    ]
    rows = [
        f"{student['id']},proof,1" for student in question["answers"][0]["students"]
    ]
    marks = (
        write_folder(
            tmp_path, {"m.csv": "\n".join(["student,question,score", *rows]).encode()}
        )
        / "m.csv"
    )
    (small_course / "course/private_seed.txt").unlink()
    grade_class(small_course, NAME, marks=[marks])
    assert [row["score"] for row in grades(small_course).values()] == ["3"] * 3
