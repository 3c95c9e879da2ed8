"""The command and the environment with which a kernel starts."""

import os
import site
import subprocess
import sys
from functools import cache
from importlib.util import cache_from_source, find_spec
from pathlib import Path

from rbmcourse.checks.catalogue import FOLDER_VARIABLE

# A `..` would lead through folders that a sandboxed kernel cannot see.
PYTHON = os.path.normpath(sys.executable)
# Nobody will debug or complete code in this kernel, and loading those tools slows every
# start. So does collecting garbage as often as Python would.
_LAUNCH = (
    "import gc, sys; gc.set_threshold(50_000); "
    "sys.path.pop(0); sys.modules.update(debugpy=None, jedi=None); "
    "from ipykernel.kernelapp import launch_new_instance; launch_new_instance()"
)
# Even under PYTHONDONTWRITEBYTECODE, which many containers set.
_COMPILE = (
    "import sys; sys.dont_write_bytecode = False; import ipykernel.kernelapp, "
    "numpy.testing, rbmlib.plots, rbmcourse.checks, matplotlib.pyplot"
)


def command(connection_file: str) -> list[str]:
    no_history = "--HistoryManager.enabled=False"
    return [PYTHON, "-c", _LAUNCH, "-f", connection_file, no_history]


def environment(scratch: Path) -> dict[str, str]:
    """The kernel's environment. The teacher's own may hold passwords."""
    kept = ("PATH", "PYTHONPATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")
    folders = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "MPLCONFIGDIR", "IPYTHONDIR")
    threads = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
    return {
        **{name: os.environ[name] for name in kept if name in os.environ},
        **dict.fromkeys(folders, str(scratch)),
        **dict.fromkeys(threads, "1"),
        FOLDER_VARIABLE: str(scratch / "exercises"),
        "PYTHONUSERBASE": site.getuserbase(),
        "NBGRADER_EXECUTION": "autograde",
        "PYTHONUTF8": "1",
        # A leftover `%pip install` fails at once, and downloads nothing.
        "PIP_NO_INDEX": "1",
    }


@cache
def warm_caches() -> list[Path]:
    """Compile the kernel's modules, and return matplotlib's font lists.

    A sandboxed kernel cannot save either, so they are made once, here.
    """
    import matplotlib

    fonts = Path(matplotlib.get_cachedir())
    launcher = find_spec("ipykernel.kernelapp")
    compiled = launcher and Path(cache_from_source(str(launcher.origin))).exists()
    if not (compiled and any(fonts.glob("fontlist*.json"))):
        subprocess.run([sys.executable, "-P", "-c", _COMPILE], capture_output=True)
    return list(fonts.glob("fontlist*.json"))


def most_at_once() -> int:
    """How many kernels the limit on open files leaves room for."""
    if sys.platform == "win32":
        return 60
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return max(1, (limit - 48) // 24) if limit > 0 else 1000
