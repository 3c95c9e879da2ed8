"""What a student's code can reach, tried on files and a loopback server that these tests make."""

import json
import socket

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from rbmcourse import kit
from rbmcourse.grading.run import sandbox
from small_course import NAME, answered, grades, write_folder
from support import grade_class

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
    require(sandbox.available(), "bubblewrap is not available")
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
        settings = {"port": server.getsockname()[1], "outside": str(tmp_path / "planted")}
        notebook.cells.append(
            new_code_cell(PROBE.format(paths={k: str(p) for k, p in paths.items()}, **settings))
        )
        grade_class(small_course, NAME, write_folder(tmp_path / "in", {"probe.ipynb": notebook}))
    graded = nbformat.read(small_course / "course/autograded/probe" / NAME / f"{NAME}.ipynb", 4)
    reached = {name for name, works in json.loads(graded.cells[-1].outputs[0].text).items() if works}
    assert reached == {"write in scratch"} | (set() if isolate else {*paths, "network", "write outside"})
    assert grades(small_course)["probe"]["score"] == "2"


def test_without_bubblewrap_it_says_so_once(monkeypatch, caplog):
    monkeypatch.setattr(sandbox.shutil, "which", lambda _: None)
    sandbox.available.cache_clear()
    answers = [sandbox.available(), sandbox.available()]
    sandbox.available.cache_clear()
    assert answers == [False, False] and caplog.text.count("no isolation") == 1


def test_apparmor_is_named_with_its_cure(monkeypatch, caplog, tmp_path):
    (setting := tmp_path / "setting").write_text("1\n", encoding="ascii")
    monkeypatch.setattr(sandbox, "_APPARMOR", setting)
    monkeypatch.setattr(sandbox.sys, "platform", "linux")
    monkeypatch.setattr(sandbox.shutil, "which", lambda _: "bwrap")
    monkeypatch.setattr(sandbox, "wrap", lambda *_: [sandbox.PYTHON, "-c", "exit('Permission denied')"])
    assert not sandbox.available.__wrapped__()
    assert "AppArmor" in caplog.text and "sudo sysctl" in caplog.text
