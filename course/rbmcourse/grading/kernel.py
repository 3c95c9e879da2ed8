"""One Python kernel, held to limits on time, memory and output.

This talks to the kernel through jupyter_client and never answers a widget. nbclient does, which is
what makes it stall on `interact` now and then, and what hides an error raised inside an `Output`.
"""

import base64
import contextlib
import os
import pickle
import queue
import re
import shutil
import site
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import KernelManager
from nbformat import NotebookNode
from nbformat.v4 import new_output

from rbmcourse import kit
from rbmcourse.grading import sandbox

_TICK = 0.05  # Seconds between looks at the clock and the memory.
_GRACE = 2.0  # Seconds that an interrupted kernel has to stop before it is killed.
# Nobody will debug or complete code in this kernel, and loading those tools slows every start.
_LAUNCH = (
    "import sys; sys.path.pop(0); sys.modules.update(debugpy=None, jedi=None); "
    "from ipykernel.kernelapp import launch_new_instance; launch_new_instance()"
)
_INERT = ("text/plain", "image/png", "image/jpeg")  # formgrader would run HTML, SVG and JavaScript.


@dataclass(frozen=True)
class Limits:
    timeout: float = 20.0  # Seconds for one cell, or for one check.
    memory_mb: int = 2000
    output_mb: float = 2.0  # For one cell.
    notebook_timeout: float = 300.0  # Past this, the student's cells contribute only their definitions.


@dataclass
class Run:
    outputs: list[NotebookNode] = field(default_factory=list)
    failed: bool = False
    stopped: str = ""  # The limit that it ran into, if any.
    reply: dict[str, Any] = field(default_factory=dict)


class Stopped(Exception):
    """A request to the kernel ran into a limit."""


class _OneSpec(KernelSpecManager):
    """This very Python, whatever kernel the notebook names or the machine has installed."""

    command: list[str]

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return KernelSpec(argv=self.command, language="python", interrupt_mode="message")


class Kernel:
    """A fresh kernel in an empty folder, plus `files`. It is isolated from `hidden` unless that is None."""

    def __init__(self, limits: Limits, hidden: Sequence[Path] | None, files: Sequence[Path] = ()) -> None:
        self.limits, self.alive = limits, True
        self._cleanup = contextlib.ExitStack()
        try:
            self._start(hidden, files)
            self.ask("prepare", limits.memory_mb * 10**6, timeout=120)
        except BaseException:
            self.close()
            raise

    def _start(self, hidden: Sequence[Path] | None, files: Sequence[Path]) -> None:
        folder = tempfile.TemporaryDirectory(prefix="rbm", ignore_cleanup_errors=True)
        scratch = Path(self._cleanup.enter_context(folder))
        (scratch / "work").mkdir()
        for path in files:
            kit.copy_missing(path, scratch / "work" / path.name)
        for fonts in _warm_caches():
            shutil.copy(fonts, scratch)
        command = [sandbox.PYTHON, "-c", _LAUNCH, "-f", "{connection_file}"]
        command += ["--HistoryManager.enabled=False"]
        specs = _OneSpec()
        specs.command = command if hidden is None else sandbox.wrap(command, scratch, hidden)
        sockets = {} if os.name == "nt" else {"transport": "ipc", "ip": str(scratch / "k")}
        self._manager = KernelManager(
            kernel_spec_manager=specs, connection_file=str(scratch / "kernel.json"), **sockets
        )
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._manager.start_kernel(cwd=str(scratch / "work"), env=_environment(scratch), **quiet)
        self._cleanup.callback(self._manager.shutdown_kernel, now=True)
        self._process = psutil.Process(self._manager.provisioner.pid)  # type: ignore[union-attr]
        self._client = self._manager.client()
        self._client.start_channels(stdin=False, hb=False, control=False)
        self._cleanup.callback(self._client.stop_channels)
        self._client.wait_for_ready(timeout=120)

    def close(self) -> None:
        self.alive = False
        self._cleanup.close()

    def ask(self, function: str, *arguments: Any, timeout: float | None = None) -> Any:
        """Call a function of `agent` in the kernel."""
        request = base64.b64encode(pickle.dumps((function, arguments))).decode("ascii")
        expression = f"__import__('rbmcourse.grading.agent').grading.agent.serve('{request}')"
        run = self.run("", timeout, silent=True, user_expressions={"answer": expression})
        answer = run.reply.get("user_expressions", {}).get("answer", {})
        if run.stopped or answer.get("status") != "ok":
            raise Stopped(run.stopped or f"was cut short by {answer.get('ename', 'the kernel')}")
        return answer["data"]["application/json"]["result"]

    def run(self, code: str, timeout: float | None = None, **options: Any) -> Run:
        """Run code. Past a limit it is interrupted, and the kernel is closed if that does not help."""
        run, size = Run(), 0
        request = self._client.execute(code, allow_stdin=False, stop_on_error=False, **options)
        deadline = time.monotonic() + (self.limits.timeout if timeout is None else timeout)
        next_look = time.monotonic() + _TICK
        while True:
            kind, content = self._next_message(request)
            if kind == "status" and content["execution_state"] == "idle":
                break
            run.failed |= kind == "error"
            if not run.stopped and (output := _output(kind, content)):
                size += len(str(output))
                run.outputs += [output] if size <= self.limits.output_mb * 1e6 else []
            now = time.monotonic()
            if now > next_look:
                next_look = now + _TICK
                if fatal := self._fatal_trouble() or (run.stopped if now > deadline else ""):
                    self.close()
                    return Run(run.outputs, True, run.stopped or fatal)
            if not run.stopped and (now > deadline or size > self.limits.output_mb * 1e6):
                slow = f"ran for more than {self.limits.timeout:g} s"
                run.stopped = slow if now > deadline else f"printed more than {self.limits.output_mb:g} MB"
                deadline = now + _GRACE
                self._manager.interrupt_kernel()
        if code and (fatal := self._fatal_trouble()):  # Now, or the next cell would be blamed for it.
            self.close()
            return Run(run.outputs, True, fatal)
        return self._finish(run, request)

    def _next_message(self, request: str) -> tuple[str, dict[str, Any]]:
        with contextlib.suppress(queue.Empty):
            message = self._client.get_iopub_msg(timeout=_TICK)
            if message["parent_header"].get("msg_id") == request:
                return message["msg_type"], message["content"]
        return "", {}

    def _finish(self, run: Run, request: str) -> Run:
        try:
            while (message := self._client.get_shell_msg(timeout=_GRACE))["parent_header"][
                "msg_id"
            ] != request:
                pass
        except queue.Empty:  # An interrupt that lands just as the code ends loses the reply.
            self.close()
            return Run(run.outputs, True, run.stopped or "left the kernel unable to answer")
        run.reply = message["content"]
        run.failed |= run.reply["status"] != "ok" or bool(run.stopped)
        return run

    def _fatal_trouble(self) -> str:
        if not self._manager.is_alive():
            return "killed the kernel"
        used = 0
        with contextlib.suppress(psutil.Error):
            for process in [self._process, *self._process.children(recursive=True)]:
                used += process.memory_info().rss
        limit = self.limits.memory_mb
        return f"needed more than {limit} MB of memory" if used > limit * 1e6 else ""


def _output(kind: str, content: dict[str, Any]) -> NotebookNode | None:
    """A message as a notebook output. Warnings go to stdout, because nbgrader takes stderr for failure."""
    if kind == "stream":
        return new_output("stream", name="stdout", text=content["text"])
    if kind == "error":
        return new_output("error", **{key: content[key] for key in ("ename", "evalue", "traceback")})
    if kind in ("display_data", "execute_result"):
        data = {mime: str(value) for mime, value in content["data"].items() if mime in _INERT}
        for mime in data.keys() - {"text/plain"}:
            data[mime] = re.sub(r"[^A-Za-z0-9+/=]", "", data[mime])
        return new_output(kind, data=data)
    return None


def _environment(scratch: Path) -> dict[str, str]:
    """Nothing of the instructor's environment but what Python needs, since it may hold passwords."""
    kept = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")
    folders = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "MPLCONFIGDIR", "IPYTHONDIR")
    threads = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
    return {
        **{name: os.environ[name] for name in kept if name in os.environ},
        **dict.fromkeys(folders, str(scratch)),
        **dict.fromkeys(threads, "1"),
        "PYTHONUSERBASE": site.getuserbase(),
        "NBGRADER_EXECUTION": "autograde",
        "PYTHONUTF8": "1",
        "PIP_NO_INDEX": "1",  # A leftover `%pip install` fails at once, and downloads nothing.
    }


@cache
def _warm_caches() -> list[Path]:
    """Matplotlib's font lists. Kernels cannot save these or compiled modules, so both are made once here."""
    import matplotlib

    fonts = Path(matplotlib.get_cachedir())
    launcher = find_spec("ipykernel.kernelapp")
    compiled = launcher and Path(cache_from_source(str(launcher.origin))).exists()
    if not (compiled and any(fonts.glob("fontlist*.json"))):
        imports = "import ipykernel.kernelapp, numpy.testing, rbmlib.plots, matplotlib.pyplot"
        subprocess.run([sys.executable, "-P", "-c", imports], capture_output=True)
    return list(fonts.glob("fontlist*.json"))
