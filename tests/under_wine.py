"""The course with a Windows Python, under Wine. `.ci/windows` sets that up, and runs this.

Only the browser, and the making of the student's handout, are on Linux.
"""

import contextlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from browser import run_all, wait_for_kernel
from engines import until
from rbmcourse import kit
from small_course import edit_master, replacing, summary, table, write_zip
from support import run, solved

DRIVE = Path(os.environ["WINEPREFIX"], "drive_c")
TOP = DRIVE / "Cours d'été"
JUPYTER = TOP / "jupyter"
HW1 = "assignments/hw1_ridge/hw1_ridge.ipynb"
ENDLESS = "def classify(p):\n    while True:\n        pass"


def on_windows(path):
    path = Path(path)
    if path.is_relative_to(DRIVE):
        return f"C:/{path.relative_to(DRIVE)}"
    return f"Z:{path}"


def environment():
    """This one, with certificates by their Windows paths, and no other Unix folder."""
    found = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PIP_", "SSL_", "PYTHON", "UV_", "PYTEST", "RBM"))
    }
    for name in {"PIP_CERT", "SSL_CERT_FILE"} & os.environ.keys():
        found[name] = on_windows(os.environ[name])
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"):
        found[name] = on_windows(JUPYTER)
    return found


def start(kit_folder, *arguments, cwd=None):
    """`python course/launch.py ...`. Wine wants a pipe, and not a file, for output."""
    launcher = on_windows(kit_folder / "course/launch.py")
    return subprocess.Popen(
        [os.environ["WINE"], "C:/Python/python.exe", launcher, *arguments],
        cwd=cwd or kit_folder,
        env=environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="cp1252",
        errors="replace",
    )


def launch(kit_folder, *arguments, cwd=None, status=0):
    process = start(kit_folder, *arguments, cwd=cwd)
    said, _ = process.communicate()
    print(said)
    assert process.returncode == status
    return said


def emptied(folder):
    """The folder, with nothing in it but an environment from an earlier run."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        if path.name != ".venv":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return folder


@contextlib.contextmanager
def jupyterlab(folder):
    """Yields its address, with `{}` for a path."""
    settings = {"open_browser": False, "expose_app_in_browser": True}
    config = {"LabApp": settings, "ServerApp": {"port": 0}}
    kit.put(emptied(JUPYTER) / "jupyter_lab_config.json", json.dumps(config).encode())
    tracker = (
        "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    )
    kit.put(JUPYTER / tracker, b'{"windowingMode": "none"}')
    server = start(folder)
    with (JUPYTER / "server.log").open("wb") as log:
        subprocess.Popen(["cat"], stdin=server.stdout, stdout=log)
    try:
        found = until(lambda: list(JUPYTER.glob("jpserver-*-open.html")), "JupyterLab")
        info = json.loads(
            Path(str(found[0]).replace("-open.html", ".json")).read_bytes()
        )
        yield f"http://127.0.0.1:{info['port']}/{{}}?token={info['token']}"
    finally:
        subprocess.run(["/usr/lib/wine/wineserver", "--kill"])
        server.wait()


def test_a_student(course, page, tmp_path):
    run("rbmcourse", "handout", "--weeks", "2", cwd=course)
    folder = emptied(TOP / "Zoë Ames")
    shutil.unpack_archive(course / "handout.zip", tmp_path / "unzipped")
    shutil.copytree(tmp_path / "unzipped/rbmcourse", folder, dirs_exist_ok=True)
    assert "Your workspace is" in launch(folder, "--no-lab")
    homework = folder / "workspace" / HW1
    nbformat.write(solved(classify=ENDLESS), homework)

    edit_master(course, replacing("ask_classify", "otherwise", "otherwise (corrected)"))
    run("rbmcourse", "release", "hw1_ridge", cwd=course)
    run("rbmcourse", "handout", "--weeks", "3", cwd=course)
    update = ["update", "--from", on_windows(course / "handout.zip")]

    with jupyterlab(folder) as address:
        page.goto(address.format(""))
        expect(page.locator("h1", has_text="00 · Start here")).to_be_visible()
        run_all(page)
        output = page.locator(".jp-OutputArea")
        expect(output.filter(has_text="✗ centre: one mean")).to_be_visible()
        picture = page.locator(".jp-OutputArea .jp-RenderedImage img")
        before = picture.get_attribute("src")
        page.locator(".noUi-handle").first.press("End")
        expect(picture).not_to_have_attribute("src", before)

        page.goto(address.format(f"lab/tree/{HW1}") + "&reset")
        expect(page.locator(".cm-line", has_text="while True")).to_be_attached()
        wait_for_kernel(page)
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        stopped = output.filter(has_text="Look for a loop that never ends")
        expect(stopped.first).to_be_attached(timeout=300_000)
        board = output.filter(has_text="Autograded: 4.75 / 5")
        expect(board).to_contain_text("as it was saved at", timeout=600_000)

        assert "hw1_ridge.ipynb open" in launch(folder, *update, status=2)
    assert "hw1_ridge.ipynb: corrected" in launch(folder, *update)
    text = homework.read_text(encoding="utf-8")
    assert "(corrected)" in text and "while True" in text
    assert (folder / "workspace/notebooks/04_real_data.ipynb").exists()


@pytest.fixture(scope="module")
def clone():
    folder = emptied(TOP / "le clone")
    archive = subprocess.check_output(["git", "archive", "HEAD"], cwd=kit.ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def test_a_teacher(clone):
    root = emptied(TOP / "Année 2027")
    launch(clone, "init", ".", cwd=root)
    assert "Released" in launch(clone, "release", "hw1_ridge", cwd=root)
    launch(clone, "handout", "--weeks", "2", cwd=root)
    assert (root / "handout.zip").exists()

    folder = "{}_assignsubmission_file/hw1_ridge.ipynb"
    work = {
        folder.format("Zoë Ames_1"): solved(),
        folder.format("李 Bo_2"): solved(classify=ENDLESS),
        folder.format("Cy Cole_3"): b"",
    }
    write_zip(root / "devoirs rendus.zip", work)
    grade = ["grade", "hw1_ridge", "devoirs rendus.zip"]
    assert "cannot be isolated" in launch(clone, *grade, cwd=root, status=2)
    launch(clone, *grade, "--no-isolation", cwd=root)
    assert summary(table(root / "course/results/hw1_ridge/grades.csv")) == {
        "Zoë Ames_1": ("graded", "5"),
        "李 Bo_2": ("repaired", "4.75"),
        "Cy Cole_3": ("failed", ""),
    }
    assert "0 to grade" in launch(clone, *grade, "--no-isolation", cwd=root)
    launch(clone, "mark", "hw1_ridge", "--no-open", cwd=root)


def test_the_quick_tests(clone):
    launch(clone, "test", "-m", "not slow", "-q", "--tb=short")
