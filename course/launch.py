"""Set the course up in .venv, then start it. Needs nothing but Python 3.11 or newer.

python course/launch.py              open JupyterLab on lesson 00
python course/launch.py update       bring your workspace up to date
                                     (with --from handout.zip, for a newer handout)
python course/launch.py test         run the tests
python course/launch.py COMMAND ...  run any rbmcourse command (--help lists them)
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
UV = "uv>=0.8,<1"
# Characters in the longest path that is installed. Windows allows 259 in all.
DEEPEST = 175

# Stands in site-packages for a package of the clone, which so follows `git pull` and a
# teacher's edits. A .pth file would too, but Python misreads an accented one on
# Windows, and skips one that iCloud has hidden.
SIGNPOST = """import importlib.util, sys
spec = importlib.util.spec_from_file_location(__name__, {path!a})
sys.modules[__name__] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[__name__])
"""


def environment(root: Path, windows: bool = os.name == "nt") -> Path:
    """`.venv`, or a shorter path if its files' would be too long for Windows."""
    if windows and len(str(root)) + DEEPEST > 259:
        return (
            Path.home()
            / ".rbmcourse"
            / hashlib.sha256(os.fsencode(root)).hexdigest()[:8]
        )
    return root / ".venv"


VENV = environment(ROOT)
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def is_installed(stamp: str, requirements: Path) -> bool:
    path = VENV / stamp
    return (
        PYTHON.exists()
        and path.exists()
        and path.read_text(encoding="ascii") == digest(requirements)
    )


def digest(requirements: Path) -> str:
    """The code is not part of it, so an update of the course alone installs nothing."""
    return hashlib.sha256(requirements.read_bytes() + os.fsencode(ROOT)).hexdigest()


def install() -> None:
    """Install the course, unless these requirements are installed already."""
    requirements = ROOT / "requirements.txt"
    if is_installed("installed.txt", requirements):
        return
    print(f"Installing the course in {VENV}. This happens once.", flush=True)
    if VENV.exists() and not PYTHON.exists():
        for path in (path for path in VENV.rglob("*") if not path.is_symlink()):
            path.chmod(0o700)  # Windows will not delete a read-only file.
        shutil.rmtree(VENV)
    print("1 of 3: making a Python environment", flush=True)
    point_at_clone()
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    print("2 of 3: fetching and unpacking the packages", flush=True)
    install_packages("--requirement", str(requirements), "--editable", str(ROOT))
    print("3 of 3: linking the course", flush=True)
    point_at_clone()
    (VENV / "installed.txt").write_text(digest(requirements), encoding="ascii")


def install_test_tools() -> None:
    requirements = ROOT / "tests" / "requirements.txt"
    if not requirements.exists():
        sys.exit("This copy of the course is for students, and has no tests.")
    if not is_installed("test_tools.txt", requirements):
        print("Installing what the tests need. This happens once.", flush=True)
        install_packages("--requirement", str(requirements))
        (VENV / "test_tools.txt").write_text(digest(requirements), encoding="ascii")


def install_packages(*arguments: str) -> None:
    """Install with uv, which is faster, or with pip if uv is absent or blocked."""
    pip = [
        str(PYTHON),
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-user",  # Whatever pip's settings say.
        "--no-compile",
        "--disable-pip-version-check",
    ]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if not shutil.which("uv"):
            subprocess.call(
                [*pip, "--quiet", "--only-binary=:all:", "--target", folder, UV]
            )
        uv = shutil.which("uv") or shutil.which("uv", path=Path(folder, "bin"))
        options = ["--python", str(PYTHON), "--no-deps", *index_of_pip()]
        # A campus may sign its own traffic.
        settings = {"UV_SYSTEM_CERTS": "1"} | dict(os.environ)
        if any("onedrive" in part.lower() for part in VENV.parts):
            settings.setdefault("UV_LINK_MODE", "copy")  # Hard links fail there.
        if (
            uv
            and subprocess.call(
                [uv, "pip", "install", *options, *arguments], env=settings
            )
            == 0
        ):
            return
    print("Going on with pip, which is slower.", flush=True)
    subprocess.run([*pip, *arguments], check=True)


def index_of_pip() -> list[str]:
    """uv does not read pip's settings, which on a campus may name a mirror."""
    command = [str(PYTHON), "-m", "pip", "config", "list"]
    settings = subprocess.run(
        command, capture_output=True, text=True, errors="replace"
    ).stdout
    addresses = re.findall(r"(?m)^[\w:]+\.index-url='(.*)'$", settings)
    return ["--default-index", addresses[0]] if addresses else []


def point_at_clone() -> None:
    """With signposts, in place of the .pth file of the editable install."""
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": VENV}))
    for file in packages.glob("*rbmcourse*.pth"):
        file.unlink()
    for source in (ROOT / "rbmlib", ROOT / "course" / "rbmcourse"):
        (packages / source.name).mkdir(parents=True, exist_ok=True)
        text = SIGNPOST.format(path=str(source / "__init__.py"))
        (packages / source.name / "__init__.py").write_text(text, encoding="ascii")


def finish_update(root: Path) -> None:
    """Move in the newer handout that `update --from` has left in `.update/`.

    This needs none of the course's code, which may be half replaced, and can be stopped
    and run again.
    """
    new = root / ".update"
    manifest = Path("course", "handout.json")
    if (new / manifest).exists():
        before = json.loads((root / manifest).read_bytes())["files"]
        after = json.loads((new / manifest).read_bytes())["files"]
        for name in before.keys() - after.keys():
            (root / name).unlink(missing_ok=True)
        for name in (*after, manifest):
            if (new / name).exists():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (new / name).replace(root / name)
    shutil.rmtree(new, ignore_errors=True)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(
            "The course needs Python 3.11 or newer, and this is "
            f"{sys.version.split()[0]}."
        )
    # Packages are installed uncompiled, so Python must keep what it compiles.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    try:
        finish_update(ROOT)
        install()
        if arguments[:1] == ["test"]:
            install_test_tools()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"The installation failed: {error}\n"
            "Fix the cause shown above, then run this again."
        )
    if arguments[:1] == ["test"]:
        return subprocess.call(
            [str(PYTHON), "-m", "pytest", "-nauto", "--dist=worksteal", *arguments[1:]],
            cwd=ROOT,
        )
    folder = None
    if not arguments or arguments[0] in ("--no-lab", "--solutions"):
        arguments = ["start", "workspace", *arguments]
        folder = ROOT
    command = subprocess.Popen([str(PYTHON), "-m", "rbmcourse", *arguments], cwd=folder)
    while True:
        try:
            return command.wait()
        except KeyboardInterrupt:
            # The command got the Ctrl-C too, and decides when to stop.
            continue


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
