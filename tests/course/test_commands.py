import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import nbformat
import pytest
from packaging.requirements import Requirement

from rbmcourse import kit
from rbmcourse.authoring.making import make_course
from rbmcourse.grading.run import isolation
from support import ASSIGNMENTS, install, master, run, solved

pytestmark = pytest.mark.slow


def test_start_never_overwrites_and_adds_solutions_on_request(tmp_path):
    run("rbmcourse", "start", "--no-lab", cwd=tmp_path)
    work = tmp_path / "workspace"
    assert not any(b"SOLUTION" in path.read_bytes() for path in kit.files_under(work))
    mine = work / "assignments" / "hw1_ridge" / "hw1_ridge.ipynb"
    mine.write_text("my work", encoding="utf-8")
    (work / kit.FIRST_LESSON).unlink()
    run("rbmcourse", "start", "--no-lab", "--solutions", cwd=tmp_path)
    assert (
        mine.read_text(encoding="utf-8") == "my work"
        and (work / kit.FIRST_LESSON).exists()
    )
    assert "Model answer" in (
        work / "solutions/hw1_ridge/SOLUTION_hw1_ridge.ipynb"
    ).read_text(encoding="utf-8")


def test_check_prints_each_score_and_fails_on_a_wrong_answer(tmp_path):
    notebook = solved(classify="def classify(predictions): return predictions > 0.5")
    notebook.metadata.kernelspec.name = "conda-env-unknown"
    nbformat.write(notebook, tmp_path / "mine (1).ipynb")
    before = (tmp_path / "mine (1).ipynb").read_bytes()
    printed = run("rbmcourse", "check", "mine (1).ipynb", cwd=tmp_path, expect=1)
    assert re.search(r"classify +0 / 0.25 +0.5 put in class 0", printed)
    assert "Autograded: 4.75 / 5." in printed
    assert (tmp_path / "mine (1).ipynb").read_bytes() == before


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("none.ipynb", "No such file"),
        ("README.md", "not a Jupyter"),
        (kit.FIRST_LESSON, "another"),
    ],
)
def test_check_explains_a_wrong_file(path, cause):
    printed = run("rbmcourse", "check", path, cwd=kit.ROOT, expect=2)
    assert cause in printed and "Traceback" not in printed


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(source, tmp_path, require):
    require(importlib.util.find_spec("pip"), "this environment has no pip")
    if source == "wheel":
        run("hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=kit.ROOT)
        python = install(next(tmp_path.glob("*.whl")), tmp_path / "env")
    else:
        require((kit.ROOT / ".git").exists(), "this is not a git clone")
        python = install(f"git+{kit.ROOT.as_uri()}", tmp_path / "env")
    where = subprocess.check_output(
        [python, "-c", "from rbmcourse import kit; print(kit.ROOT)"], cwd=tmp_path
    )
    assert b"site-packages" in where
    run(
        "rbmcourse",
        "start",
        "work",
        "--no-lab",
        "--solutions",
        cwd=tmp_path,
        python=python,
    )
    run("rbmcourse", "init", "class", cwd=tmp_path, python=python)
    assert (tmp_path / "class" / kit.CONFIG).read_bytes() == (
        kit.ROOT / kit.CONFIG
    ).read_bytes()
    if source == "wheel" and isolation.available():
        notebook = solved()
        packaged = (
            where.decode().strip() + "/assignments/source/hw1_ridge/hw1_ridge.ipynb"
        )
        assert Path(packaged).exists()
        notebook.cells.append(nbformat.v4.new_code_cell(f"open({packaged!r})"))
        nbformat.write(notebook, tmp_path / "s.ipynb")
        run(
            "rbmcourse",
            "grade",
            "hw1_ridge",
            tmp_path / "s.ipynb",
            cwd=tmp_path / "class",
            python=python,
        )
        graded = nbformat.read(
            tmp_path / "class/course/autograded/s/hw1_ridge/hw1_ridge.ipynb", 4
        )
        assert graded.cells[-1].outputs[0].ename == "FileNotFoundError"
    worked = "work/solutions/hw1_ridge/SOLUTION_hw1_ridge.ipynb"
    assert "Autograded: 5 / 5." in run(
        "rbmcourse", "check", worked, cwd=tmp_path, python=python
    )


def test_the_handout_installs_and_holds_no_solution(
    tmp_path, tmp_path_factory, require
):
    require(importlib.util.find_spec("pip"), "this environment has no pip")
    # Not from the clone itself, which would then record that its project has gone out.
    make_course(course := tmp_path_factory.mktemp("teacher") / "course")
    run("rbmcourse", "handout", "--output", tmp_path / "handout.zip", cwd=course)
    shutil.unpack_archive(tmp_path / "handout.zip", tmp_path / "unpacked")
    python = install(tmp_path / "handout.zip", tmp_path / "env")
    run("rbmcourse", "start", "work", "--no-lab", cwd=tmp_path, python=python)
    assert "no solutions" in run(
        "rbmcourse",
        "start",
        "--no-lab",
        "--solutions",
        cwd=tmp_path,
        python=python,
        expect=2,
    )
    assert len(list(tmp_path.glob("work/assignments/*/*.ipynb"))) == len(ASSIGNMENTS)
    assert (tmp_path / "unpacked/rbmcourse/course/launch.py").exists()

    def text_of(path):
        if path.suffix == ".ipynb":
            return "\n".join(c.source for c in nbformat.read(path, 4).cells)
        return path.read_text(encoding="utf-8", errors="replace")

    everything = " ".join(
        " ".join(text_of(path).split()) for path in kit.files_under(tmp_path)
    )
    for c in (
        c
        for name in ASSIGNMENTS
        for c in master(name).cells
        if c.metadata.get("nbgrader", {}).get("solution")
    ):
        secret = re.search(
            r"(?s)(?:BEGIN SOLUTION|answer\.\*\*)(.*?)(?:### END|\*\*Rubric)", c.source
        )[1]
        assert " ".join(secret.split()) not in everything, c.id


@pytest.fixture
def launch(tmp_path):
    """The launcher of a clone in a folder with an accent."""
    root = tmp_path / "Zoë"
    for name in ("course/launch.py", "requirements.txt", "pyproject.toml"):
        kit.copy_missing(kit.ROOT / name, root / name)
    spec = importlib.util.spec_from_file_location(
        "launch", root / "course" / "launch.py"
    )
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_the_environment_follows_the_clone_with_no_pth_file(launch):
    venv.create(launch.VENV, symlinks=os.name != "nt")
    launch.point_at_clone()
    (launch.ROOT / "rbmlib").mkdir()
    (launch.ROOT / "rbmlib" / "__init__.py").write_text(
        "from rbmlib import pulled", encoding="utf-8"
    )
    (launch.ROOT / "rbmlib" / "pulled.py").write_text(
        "print('added later')", encoding="utf-8"
    )
    assert b"added later" in subprocess.check_output(
        [launch.PYTHON, "-I", "-c", "import rbmlib"]
    )
    assert not list(launch.VENV.rglob("*.pth"))


def test_a_deep_folder_on_windows_gets_a_short_environment(launch):
    deep = Path("C:/", "OneDrive - A University" * 4)
    assert launch.environment(deep, windows=False).parent == deep
    assert launch.environment(deep, windows=True).is_relative_to(Path.home())
    assert launch.environment(Path("C:/course"), windows=True).name == ".venv"


def test_launcher_installs_once_and_again_only_when_the_requirements_change(
    launch, monkeypatch
):
    installs = []
    monkeypatch.setattr(
        launch.venv,
        "create",
        lambda *_, **__: kit.copy_missing(Path(sys.executable), launch.PYTHON),
    )
    monkeypatch.setattr(
        launch, "install_packages", lambda *arguments: installs.append(arguments)
    )
    counts = []
    for changed in ("README.md", "pyproject.toml", "requirements.txt"):
        with (launch.ROOT / changed).open("a", encoding="utf-8") as file:
            file.write("# changed")
        launch.install()
        counts.append(len(installs))
    assert counts == [1, 1, 2]


@pytest.mark.parametrize(
    ("uv", "status", "uses_pip"), [("uv", 0, False), ("uv", 2, True), (None, 0, True)]
)
def test_launcher_uses_pip_where_uv_is_missing_or_fails(
    launch, monkeypatch, uv, status, uses_pip
):
    with_uv, with_pip = [], []

    def pip(command, **_):
        with_pip.append(command)
        return subprocess.CompletedProcess(
            command, 0, "global.index-url='https://mirror.example/simple'\n"
        )

    monkeypatch.setattr(launch.shutil, "which", lambda *_, **__: uv)
    monkeypatch.setattr(
        launch.subprocess,
        "call",
        lambda command, **_: with_uv.append(command) or status,
    )
    monkeypatch.setattr(launch.subprocess, "run", pip)
    launch.install_packages("numpy")
    assert (with_pip[-1][-1] == "numpy") == uses_pip
    assert not uv or with_uv[-1][-2:] == ["https://mirror.example/simple", "numpy"]


@pytest.mark.parametrize(
    ("folder", "mode"), [("OneDrive - Université", "copy"), ("Documents", None)]
)
def test_uv_copies_inside_onedrive(launch, monkeypatch, folder, mode):
    settings = []
    monkeypatch.delenv("UV_LINK_MODE", raising=False)
    monkeypatch.setattr(launch, "VENV", Path("/users/ada", folder, "course/.venv"))
    monkeypatch.setattr(launch, "index_of_pip", list)
    monkeypatch.setattr(launch.shutil, "which", lambda *_, **__: "uv")
    monkeypatch.setattr(
        launch.subprocess, "call", lambda _, env: settings.append(env) or 0
    )
    launch.install_packages("numpy")
    assert settings[0].get("UV_LINK_MODE") == mode


def test_pins_satisfy_the_ranges():
    project = tomllib.loads((kit.ROOT / "pyproject.toml").read_text(encoding="utf-8"))[
        "project"
    ]
    students, testers = (
        re.findall(
            r"(?m)^([\w-]+)==(\S+)", (kit.ROOT / name).read_text(encoding="utf-8")
        )
        for name in ("requirements.txt", "tests/requirements.txt")
    )
    assert set(students) < set(testers)
    assert not {"playwright", "pytest", "hypothesis"} & dict(students).keys()
    needs = [(need, students) for need in project["dependencies"]]
    needs += [(need, testers) for need in project["optional-dependencies"]["test"]]
    for need, pins in needs:
        wanted = Requirement(need)
        versions = [version for name, version in pins if name == wanted.name]
        assert versions and all(version in wanted.specifier for version in versions), (
            wanted
        )
