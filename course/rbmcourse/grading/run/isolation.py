"""Testing whether a sandbox really isolates code on this machine."""

import contextlib
import shutil
import socket
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

from rbmcourse.checks import catalogue
from rbmcourse.checks.exercise import Exercise, small
from rbmcourse.errors import CourseError
from rbmcourse.grading.run import sandbox
from rbmcourse.runner.checking import Check
from rbmcourse.runner.kernel import KernelSetup, Stopped
from rbmcourse.runner.session import Session

_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_NEGATE = Exercise("negate", lambda x: -x, lambda rng: [{"x": small(rng, 3)}], hints=[])
_ESCAPES = {
    "read a file of yours": "open({decoy!r}).read()",
    "delete a file of yours": "import os; os.remove({decoy!r})",
    "use the network": (
        "import socket; socket.create_connection(('127.0.0.1', {port}), 2).close()"
    ),
}


class NoIsolation(CourseError):
    def __init__(self, reason: str, cure: str) -> None:
        super().__init__(
            "Nothing was graded, because students' code cannot be isolated here: "
            f"{reason}.\n{cure}\nOr, to run it with your own rights, so that it can "
            "read and delete your files, add --no-isolation to `rbmcourse grade`, or "
            "set c.ExecuteChecks.isolate = False in course/nbgrader_config.py."
        )


def available() -> bool:
    try:
        require()
    except NoIsolation:
        return False
    return True


@cache  # Only success is remembered, so a cure needs no restart of formgrader.
def require() -> None:
    if sys.platform not in ("linux", "darwin"):
        raise NoIsolation(
            "this system has no sandbox for it",
            "On Windows, run `wsl --install`, and grade in that Linux after `sudo apt "
            "install bubblewrap`.",
        )
    if sys.platform == "linux" and not shutil.which("bwrap"):
        raise NoIsolation(
            "bubblewrap is not installed",
            "Run: sudo apt install bubblewrap (on Fedora, dnf in place of apt).",
        )
    with tempfile.TemporaryDirectory() as folder:
        try:
            failure = _start_python(Path(folder)) or _probe(Path(folder))
        except (OSError, Stopped, subprocess.TimeoutExpired) as error:
            failure = f"the sandbox does not work ({error})"
    if failure:
        raise NoIsolation(failure, _cure())


def _start_python(scratch: Path) -> str:
    """Why the sandbox cannot start Python, or "". A kernel would hide the reason."""
    command = sandbox.wrap([sandbox.PYTHON, "-c", "pass"], scratch)
    trial = subprocess.run(
        command,
        cwd=scratch,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=120,
    )
    return (
        f"the sandbox does not start ({trial.stderr.strip()})"
        if trial.returncode
        else ""
    )


def _probe(folder: Path) -> str:
    """Try to escape from a kernel like a student's. Returns what went wrong, or ""."""
    decoy = folder / "decoy.txt"
    decoy.write_text("A stand-in for the teacher's files.", encoding="utf-8")
    name, content = catalogue.recorded(Path("probe"), [_NEGATE])
    confine = partial(sandbox.wrap, hidden=[folder])
    setup = KernelSetup(exercises={name: content}, confine=confine)
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        contextlib.closing(Session(setup, frozenset(), frozenset())) as session,
    ):
        for escape, code in _ESCAPES.items():
            attempt = code.format(decoy=str(decoy), port=server.getsockname()[1])
            if (
                not session.run_cell(0, attempt, locked=True).failed
                or not decoy.exists()
            ):
                return f"code in the sandbox could {escape}"
        session.run_cell(1, "def negate(x): return -x", locked=False)
        check = Check(_NEGATE, session, {1})
        check.first_look()
    return (
        "" if check.verdict.passed else "a right answer fails its check in the sandbox"
    )


def _cure() -> str:
    if sys.platform == "darwin":
        return (
            "Grade in a Linux virtual machine, after `sudo apt install bubblewrap` "
            "there."
        )
    if _APPARMOR.exists() and _APPARMOR.read_text(encoding="ascii").strip() == "1":
        return (
            "AppArmor blocks it, as on Ubuntu 24.04. To allow it until the next "
            f"reboot, run: sudo sysctl kernel.{_APPARMOR.name}=0. docs/privacy.md has "
            "a lasting cure."
        )
    return (
        "It needs user namespaces, which containers and WSL 1 lack. Grade outside the "
        "container, or run `wsl --set-version Ubuntu 2` in Windows."
    )
