"""Set the course up in .venv, then start it. Needs nothing but Python 3.11 or newer.

python course/launch.py              open JupyterLab on lesson 00
python course/launch.py update       bring your workspace up to date
python course/launch.py test         run the tests
python course/launch.py COMMAND ...  run any rbmcourse command (--help lists them)
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DEEPEST = 175  # Characters in the longest path that is installed. Windows allows 259 in all.

# Stands in site-packages for a package of the clone, which so follows `git pull` and a teacher's edits.
# A .pth file would too, but Python misreads an accented one on Windows, and skips one that iCloud has hidden.
SIGNPOST = """import importlib.util, sys
spec = importlib.util.spec_from_file_location(__name__, {path!a})
sys.modules[__name__] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[__name__])
"""


def environment(root: Path, windows: bool = os.name == "nt") -> Path:
    """`.venv`, or somewhere shorter if its files' paths would be too long for Windows."""
    if windows and len(str(root)) + DEEPEST > 259 and not (root / ".venv" / "installed.txt").exists():
        return Path.home() / ".rbmcourse" / hashlib.sha256(os.fsencode(root)).hexdigest()[:8]
    return root / ".venv"


VENV = environment(ROOT)
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install() -> None:
    """Install, unless these very requirements are already installed in this very folder."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    wanted = hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest()
    stamp = VENV / "installed.txt"
    if PYTHON.exists() and stamp.exists() and stamp.read_text(encoding="ascii") == wanted:
        return
    print(f"Installing the course in {VENV}. This happens once and takes a minute or two.", flush=True)
    if VENV.exists() and not PYTHON.exists():
        for path in (path for path in VENV.rglob("*") if not path.is_symlink()):
            path.chmod(0o700)  # Windows will not delete a read-only file.
        shutil.rmtree(VENV)
    point_at_clone()
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--no-deps", "--disable-pip-version-check"]
    subprocess.run([*pip, "-r", str(ROOT / "requirements.txt")], check=True)
    subprocess.run([*pip, "-e", str(ROOT)], check=True)
    point_at_clone()
    stamp.write_text(wanted, encoding="ascii")


def point_at_clone() -> None:
    """With signposts, in place of the .pth file of the editable install."""
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": VENV}))
    for file in packages.glob("*rbmcourse*.pth"):
        file.unlink()
    for source in (ROOT / "rbmlib", ROOT / "course" / "rbmcourse"):
        (packages / source.name).mkdir(parents=True, exist_ok=True)
        text = SIGNPOST.format(path=str(source / "__init__.py"))
        (packages / source.name / "__init__.py").write_text(text, encoding="ascii")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"The course needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    try:
        install()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"The installation failed: {error}\nFix the cause shown above, then run this again.")
    if arguments[:1] == ["test"]:
        return subprocess.call(
            [str(PYTHON), "-m", "pytest", "-nauto", "--dist=worksteal", *arguments[1:]], cwd=ROOT
        )
    if not arguments or arguments[0] in ("--no-lab", "--solutions"):
        arguments = ["start", str(ROOT / "workspace"), *arguments]
    if arguments == ["update"]:
        arguments = ["update", str(ROOT / "workspace")]
    command = subprocess.Popen([str(PYTHON), "-m", "rbmcourse", *arguments])
    while True:
        try:
            return command.wait()
        except KeyboardInterrupt:  # The command got the Ctrl-C too, and decides when to stop.
            continue


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
