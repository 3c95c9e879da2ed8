"""Isolating a kernel with bubblewrap. It sees Python, the system's programs and its scratch folder."""

import logging
import os
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import rbmlib
from rbmcourse import kit

PYTHON = os.path.normpath(sys.executable)  # A `..` would lead through folders that the kernel cannot see.
_SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/fonts"]
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_CURE = (
    " AppArmor blocks it, as on Ubuntu 24.04. To allow it until the next reboot, run: "
    f"sudo sysctl kernel.{_APPARMOR.name}=0. docs/grading.md has a lasting cure"
)


def wrap(command: Sequence[str], scratch: Path, hidden: Sequence[Path] = (), memory_mb: int = 1) -> list[str]:
    """`command`, with no network, no view of `hidden`, and only `scratch` and shared memory to write to."""
    visible = [Path(name) for name in _SYSTEM] + _python_folders()
    # Nothing else is mounted, so only secrets that lie inside a visible folder need covering.
    secrets = [path.resolve() for path in (*hidden, Path.home(), kit.ROOT) if path.is_dir()]
    covered = {
        folder / secret.relative_to(folder.resolve())
        for secret in secrets
        for folder in visible
        if folder.resolve() in secret.parents
    }
    mounts = [(path, ["--ro-bind-try", str(path), str(path)]) for path in visible]
    mounts += [(path, ["--tmpfs", str(path)]) for path in covered]
    return [
        *("bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *("--proc", "/proc", "--dev", "/dev", "--size", str(memory_mb * 10**6), "--tmpfs", "/dev/shm"),
        # The kernel would look for this process, which it cannot see, and conclude that it was orphaned.
        *("--unsetenv", "JPY_PARENT_PID"),
        *(word for _, words in sorted(mounts, key=lambda mount: len(mount[0].parts)) for word in words),
        *("--bind", str(scratch), str(scratch)),
        *(word for path in [*covered, "/", "/dev", "/proc"] for word in ("--remount-ro", str(path))),
        *command,
    ]


def _python_folders() -> list[Path]:
    """The interpreter, through any chain of links, and its packages."""
    interpreter = Path(PYTHON)
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), interpreter.resolve().parents[1]}
    while interpreter.is_symlink():
        interpreter = interpreter.parent / interpreter.readlink()
        prefixes.add(interpreter.parents[1])
    folders = {prefix / name for prefix in prefixes for name in ("bin", "lib", "lib64", "pyvenv.cfg")}
    folders |= {Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))}
    folders |= {Path(site.getusersitepackages()), kit.PACKAGE, Path(rbmlib.__file__).parent}
    return sorted({Path(os.path.normpath(folder)) for folder in folders})


@cache
def available() -> bool:
    """Whether kernels can be isolated here. If they cannot, this says so, once."""
    reason = "that needs Linux with the bubblewrap package"
    if sys.platform == "linux" and shutil.which("bwrap"):
        with tempfile.TemporaryDirectory() as scratch:
            command = wrap([PYTHON, "-c", "pass"], Path(scratch))
            trial = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if trial.returncode == 0:
            return True
        reason = f"bubblewrap does not start: {trial.stderr.strip()}"
        if _APPARMOR.exists() and _APPARMOR.read_text(encoding="ascii").strip() == "1":
            reason += f".{_APPARMOR_CURE}"
    logging.getLogger(__name__).warning(
        "There is no isolation on this machine (%s). Students' code runs with your rights.", reason
    )
    return False
