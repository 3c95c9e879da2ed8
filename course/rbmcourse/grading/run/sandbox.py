"""Confining a command to Python, the system's programs and a scratch folder.

It has no network.
"""

import os
import site
import sys
from collections.abc import Sequence
from pathlib import Path

import rbmlib
from rbmcourse import kit
from rbmcourse.runner.launching import PYTHON

_LINUX_FOLDERS = [
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/fonts",
]
# Not all of /System, since /System/Volumes/Data holds every user's files.
_MAC_FOLDERS = [
    *(
        "/usr",
        "/bin",
        "/System/Library",
        "/System/Volumes/Preboot/Cryptexes",
        "/Library/Fonts",
    ),
    *(
        "/private/var/db/dyld",
        "/private/var/db/timezone",
        "/opt/homebrew/Cellar",
        "/opt/local/lib",
    ),
]
_MAC_RULES = """(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata
  ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom")
  (literal "/dev/zero"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
(allow system-socket (socket-domain AF_UNIX))
"""


def wrap(
    command: Sequence[str], scratch: Path, hidden: Sequence[Path] = ()
) -> list[str]:
    """`command`, with no view of `hidden`, and only `scratch` to write to."""
    secrets = [
        path.resolve() for path in (*hidden, Path.home(), kit.ROOT) if path.is_dir()
    ]
    if sys.platform == "darwin":
        return [*_sandbox_exec(scratch, secrets), *command]
    return [*_bubblewrap(scratch, secrets), *command]


def _bubblewrap(scratch: Path, secrets: list[Path]) -> list[str]:
    visible = [Path(name) for name in _LINUX_FOLDERS] + _python_folders()
    covered = _inside(visible, secrets)
    mounts = [(path, ["--ro-bind-try", str(path), str(path)]) for path in visible]
    mounts += [(path, ["--tmpfs", str(path)]) for path in covered]
    return [
        *(
            "bwrap",
            "--unshare-all",
            "--die-with-parent",
            "--new-session",
            "--cap-drop",
            "ALL",
        ),
        *("--proc", "/proc", "--dev", "/dev", "--bind", str(scratch), "/dev/shm"),
        # The kernel would look for this process, which it cannot see, and conclude that
        # it was orphaned.
        *("--unsetenv", "JPY_PARENT_PID"),
        *(
            word
            for _, words in sorted(mounts, key=lambda mount: len(mount[0].parts))
            for word in words
        ),
        *("--bind", str(scratch), str(scratch)),
        *(
            word
            for path in [*covered, "/", "/dev", "/proc"]
            for word in ("--remount-ro", str(path))
        ),
    ]


def _sandbox_exec(scratch: Path, secrets: list[Path]) -> list[str]:
    """The command for macOS. A later rule overrides an earlier one.

    Paths are passed as parameters, so that none is read as a rule.
    """
    visible = [
        path.resolve() for path in [*map(Path, _MAC_FOLDERS), *_python_folders()]
    ]
    rules = [(path, "allow file-read*") for path in visible]
    rules += [(path, "deny file-read-data") for path in _inside(visible, secrets)]
    rules.sort(key=lambda rule: len(rule[0].parts))
    # The kernel's sockets too.
    rules.append((scratch.resolve(), "allow file-read* file-write* network*"))
    profile = _MAC_RULES
    parameters = []
    for number, (path, rule) in enumerate(rules):
        profile += f'({rule} (subpath (param "PATH_{number}")))\n'
        parameters.append(f"-DPATH_{number}={path}")
    return ["/usr/bin/sandbox-exec", "-p", profile, *parameters, "--"]


def _inside(visible: list[Path], secrets: list[Path]) -> set[Path]:
    """The secrets inside a visible folder. The others cannot be seen anyway."""
    return {
        folder / secret.relative_to(folder.resolve())
        for secret in secrets
        for folder in visible
        if folder.resolve() in secret.parents
    }


def _python_folders() -> list[Path]:
    """The interpreter, through any chain of links, and its packages."""
    interpreter = Path(PYTHON)
    prefixes = {
        Path(sys.prefix),
        Path(sys.base_prefix),
        interpreter.resolve().parents[1],
    }
    while interpreter.is_symlink():
        interpreter = interpreter.parent / interpreter.readlink()
        prefixes.add(interpreter.parents[1])
    folders = {
        prefix / name
        for prefix in prefixes
        # python.org's Python for macOS is a framework, which also has the last two.
        for name in ("bin", "lib", "lib64", "pyvenv.cfg", "Python", "Resources")
    }
    # Homebrew's Python loads libraries from its other packages, wherever it is put.
    folders |= {each for each in interpreter.resolve().parents if each.name == "Cellar"}
    folders |= {
        Path(entry)
        for entry in sys.path
        if entry.endswith(("site-packages", "dist-packages"))
    }
    folders |= {
        Path(site.getusersitepackages()),
        kit.PACKAGE,
        Path(rbmlib.__file__).parent,
    }
    return sorted({Path(os.path.normpath(folder)) for folder in folders})
