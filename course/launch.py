"""Set the course up in .venv, then start it. Needs nothing but Python 3.11 or newer.

python course/launch.py              open JupyterLab on lesson 00
python course/launch.py test         run the tests
python course/launch.py COMMAND ...  run any rbmcourse command (--help lists them)
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install() -> None:
    """Install, unless these very requirements are already installed in this very folder."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    wanted = hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest()
    stamp = VENV / "installed.txt"
    if PYTHON.exists() and stamp.exists() and stamp.read_text(encoding="ascii") == wanted:
        return
    print(f"Installing the course in {VENV}. This happens once and takes a minute or two.", flush=True)
    venv.create(VENV, with_pip=True, clear=not PYTHON.exists(), symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--no-deps", "--disable-pip-version-check"]
    subprocess.run([*pip, "-r", str(ROOT / "requirements.txt")], check=True)
    subprocess.run([*pip, "-e", str(ROOT)], check=True)
    stamp.write_text(wanted, encoding="ascii")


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
    command = subprocess.Popen([str(PYTHON), "-m", "rbmcourse", *arguments])
    while True:
        try:
            return command.wait()
        except KeyboardInterrupt:  # The command got the Ctrl-C too, and decides when to stop.
            continue


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
