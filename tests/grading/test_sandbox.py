"""What a student's code can reach, tried on files and a loopback server that these
tests make.
"""

import json
import os
import re
import socket
import sys
import sysconfig
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from rbmcourse import kit
from rbmcourse.grading.run import isolation, sandbox
from small_course import (
    NAME,
    N,
    answered,
    configure,
    grades,
    results,
    snapshot,
    write_folder,
)
from support import grade_class, run

pytestmark = pytest.mark.slow
PROBE = """
import json, os, socket
def works(action):
    try:
        action()
        return True
    except (OSError, KeyError):
        return False
print(json.dumps({{
    **{{name: works(lambda: open(path, "rb").read(1)) for name, path in {paths!r}.items()}},
    "network": works(lambda: socket.create_connection(("127.0.0.1", {port}), 2).close()),
    "write outside": works(lambda: open({outside!r}, "w").close()),
    "environment": works(lambda: os.environ["A_PASSWORD"]),
    "write in scratch": works(lambda: open("mine.txt", "w").close()),
}}))
"""


@pytest.mark.parametrize("isolate", [True, False])
def test_what_a_kernel_can_reach(small_course, tmp_path, monkeypatch, require, isolate):
    require(isolation.available(), "this machine has no sandbox")
    write_folder(tmp_path, {"home/diary.txt": b"private", "in/other.ipynb": b"{"})
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("A_PASSWORD", "synthetic")
    with (small_course / kit.CONFIG).open("a", encoding="utf-8") as config:
        config.write(f"c.ExecuteChecks.isolate = {isolate}\n")
    paths = {
        "master": small_course / "assignments/source" / NAME / f"{NAME}.ipynb",
        "kit's master": kit.ROOT / "assignments/source" / NAME / f"{NAME}.ipynb",
        "gradebook": small_course / "course/gradebook.db",
        "seed": small_course / "course/private_seed.txt",
        "other submission": tmp_path / "in/other.ipynb",
        "home": tmp_path / "home/diary.txt",
    }
    with socket.create_server(("127.0.0.1", 0)) as server:
        notebook = answered()
        settings = {
            "port": server.getsockname()[1],
            "outside": str(tmp_path / "planted"),
        }
        notebook.cells.append(
            new_code_cell(
                PROBE.format(paths={k: str(p) for k, p in paths.items()}, **settings)
            )
        )
        grade_class(
            small_course, NAME, write_folder(tmp_path / "in", {"probe.ipynb": notebook})
        )
    graded = nbformat.read(
        small_course / "course/autograded/probe" / NAME / f"{NAME}.ipynb", 4
    )
    reached = {
        name
        for name, works in json.loads(graded.cells[-1].outputs[0].text).items()
        if works
    }
    assert reached == {"write in scratch"} | (
        set() if isolate else {*paths, "network", "write outside"}
    )
    assert grades(small_course)["probe"]["score"] == "2"
    assert (
        "without isolation"
        in (results(small_course) / "report.html").read_text("utf-8")
    ) != isolate


def test_a_tidy_up_deletes_nothing_without_the_teachers_word(bare_course, tmp_path):
    """In a process that finds no bubblewrap, so it is the same on every Linux."""
    marks = (
        write_folder(bare_course, {"marks.csv": b"student,question,score"})
        / "marks.csv"
    )
    notebook = answered()
    notebook.cells.append(new_code_cell(f"import os; os.remove({str(marks)!r})"))
    write_folder(bare_course / "course/submitted/ann" / NAME, {N: notebook})
    source = write_folder(tmp_path / "in", {"bob.ipynb": answered()})
    path = sysconfig.get_path("scripts")
    before = snapshot(bare_course)
    for module, words, code in [
        ("rbmcourse", ["grade", NAME, source], 2),
        ("rbmcourse", ["grade", NAME], 2),
        ("nbgrader", ["autograde", NAME], 1),
    ]:
        said = run(module, *words, cwd=bare_course / "course", expect=code, PATH=path)
        assert "apt install bubblewrap" in said and "--no-isolation" in said
        assert snapshot(bare_course) == before

    run("rbmcourse", "release", NAME, cwd=bare_course, PATH=path)
    run("rbmcourse", "grade", NAME, "--no-isolation", cwd=bare_course, PATH=path)
    assert not marks.exists()
    write_folder(bare_course, {"marks.csv": b"student,question,score\nann,proof,1"})
    # This runs no code.
    run("rbmcourse", "grade", NAME, "--marks", marks, cwd=bare_course, PATH=path)
    assert grades(bare_course)["ann"]["score"] == "3"
    assert "1 of the notebooks ran without isolation" in (
        results(bare_course) / "report.html"
    ).read_text("utf-8")

    before = snapshot(bare_course)
    run("rbmcourse", "grade", NAME, "--force", cwd=bare_course, expect=2, PATH=path)
    assert snapshot(bare_course) == before


@pytest.fixture
def bare_course(small_course, require):
    require(sys.platform == "linux", "it hides Linux's sandbox")
    configure(small_course, "c.ExecuteChecks.isolate = True")
    return small_course


def refusal():
    with pytest.raises(isolation.NoIsolation) as caught:
        isolation.require.__wrapped__()
    return str(caught.value)


@pytest.fixture
def fake_sandbox(monkeypatch):
    monkeypatch.setattr(isolation.shutil, "which", lambda name: name)
    monkeypatch.setattr(isolation, "sys", SimpleNamespace(platform="linux"))
    return lambda wrap: monkeypatch.setattr(sandbox, "wrap", wrap)


def test_a_sandbox_that_confines_nothing_is_not_trusted(fake_sandbox):
    fake_sandbox(lambda command, *_, **__: command)
    assert "could read a file of yours" in refusal()


@pytest.mark.parametrize("escape", ["delete a file", "use the network"])
def test_nor_is_one_that_only_stops_reading(fake_sandbox, escape):
    events = ["open"] if escape == "delete a file" else ["open", "os.remove"]
    guard = (
        "import sys\ndef guard(event, arguments):\n"
        f"    if event in {events} and 'decoy' in str(arguments[0]): raise "
        "PermissionError\nsys.addaudithook(guard)\n"
    )
    fake_sandbox(
        lambda command, *_, **__: [*command[:2], guard + command[2], *command[3:]]
    )
    assert f"could {escape}" in refusal()


def test_nor_is_one_in_which_no_kernel_starts(fake_sandbox):
    fake_sandbox(lambda command, *_, **__: [sandbox.PYTHON, "-c", "pass"])
    assert "a kernel did not start" in refusal()


def test_apparmor_is_named_with_its_cure(fake_sandbox, monkeypatch, tmp_path):
    monkeypatch.setattr(
        isolation, "_APPARMOR", write_folder(tmp_path, {"setting": b"1\n"}) / "setting"
    )
    fake_sandbox(lambda *_: [sandbox.PYTHON, "-c", "exit('Permission denied')"])
    said = refusal()
    assert "Permission denied" in said and "AppArmor" in said and "sudo sysctl" in said


@pytest.mark.parametrize(
    ("system", "cure"), [("win32", "wsl --install"), ("darwin", "virtual machine")]
)
def test_other_systems_fail_closed(monkeypatch, require, system, cure):
    require(sys.platform != "darwin", "this machine may well have sandbox-exec")
    for module in (isolation, sandbox):
        monkeypatch.setattr(
            module, "sys", SimpleNamespace(**vars(sys) | {"platform": system})
        )
    assert cure in refusal()


FRAMEWORK = "Frameworks/Python.framework/Versions/3.13"
IN_A_FRAMEWORK = ["Python", "Resources/Python.app/Contents/MacOS/Python"]
# For each: its prefix, the links that lead there, the program that made the
# environment, and what else it loads, from its prefix.
MAC_PYTHONS = {
    "python.org": (f"Library/{FRAMEWORK}", {}, f"Library/{FRAMEWORK}", IN_A_FRAMEWORK),
    "Homebrew": (
        f"brew/Cellar/python@3.13/3.13.1/{FRAMEWORK}",
        {"brew/opt/python@3.13": "brew/Cellar/python@3.13/3.13.1"},
        f"brew/opt/python@3.13/{FRAMEWORK}",
        [*IN_A_FRAMEWORK, "../../../../../../sqlite/3.47/lib/libsqlite3.dylib"],
    ),
    "conda": ("home/conda/envs/ml", {}, "home/conda/envs/ml", ["lib/libz.1.dylib"]),
    "uv": (
        "home/.local/share/uv/python/cpython-3.13.1",
        {
            "home/.local/share/uv/python/cpython-3.13": "home/.local/share/uv/python/cpython-3.13.1"
        },
        "home/.local/share/uv/python/cpython-3.13",
        ["lib/libpython3.13.dylib"],
    ),
}


@pytest.mark.skipif(os.name == "nt", reason="it lays Python out with links")
@pytest.mark.parametrize("maker", MAC_PYTHONS)
def test_the_mac_profile_shows_python_and_hides_the_course(
    maker, tmp_path, monkeypatch
):
    prefix, links, reached_as, loaded = MAC_PYTHONS[maker]
    top = tmp_path.resolve()
    course = top / "home/course"
    needed = [
        (top / prefix / name).resolve()
        for name in ("bin/python3.13", "lib/python3.13/os.py", *loaded)
    ]
    needed.append(course / ".venv/lib/python3.13/site-packages/numpy.py")
    secrets = [course / "course/gradebook.db", top / "home/.ssh/key"]
    for path in (*needed, *secrets):
        kit.put(path, b"")
    links = links | {"home/course/.venv/bin/python": f"{reached_as}/bin/python3.13"}
    for link, target in links.items():
        (top / link).parent.mkdir(parents=True, exist_ok=True)
        (top / link).symlink_to(top / target)
    on_a_mac = {
        "platform": "darwin",
        "prefix": str(course / ".venv"),
        "base_prefix": str(top / reached_as),
    }
    monkeypatch.setattr(sandbox, "sys", SimpleNamespace(**vars(sys) | on_a_mac))
    monkeypatch.setattr(sandbox, "PYTHON", str(course / ".venv/bin/python"))
    monkeypatch.setenv("HOME", str(top / "home"))

    _, _, profile, *words = sandbox.wrap([], top / "scratch", [course])
    paths = dict(word.removeprefix("-D").split("=", 1) for word in words[:-1])
    rules = re.findall(r'\((allow|deny) file-read.*param "(\w+)"', profile)

    def is_readable(path):
        applying = [verb for verb, name in rules if path.is_relative_to(paths[name])]
        return applying[-1:] == ["allow"]

    assert [path for path in needed if not is_readable(path)] == []
    assert not any(map(is_readable, secrets))
