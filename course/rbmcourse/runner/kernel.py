"""One Python kernel, held to limits on time, memory and output.

This talks to the kernel through jupyter_client and never answers a widget. nbclient
does, which is what makes it stall on `interact` now and then, and what hides an error
raised inside an `Output`.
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
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from typing import Any

import psutil
import zmq
from jupyter_client.blocking import BlockingKernelClient
from jupyter_client.launcher import launch_kernel
from jupyter_client.win_interrupt import send_interrupt
from nbformat import NotebookNode
from nbformat.v4 import new_output

from rbmcourse import kit
from rbmcourse.checks.catalogue import FOLDER_VARIABLE
from rbmcourse.checks.exercise import PREVIEW_SEED
from rbmcourse.checks.keys import Key
from rbmcourse.notes import Kind, Note, note
from rbmcourse.runner.clock import Clock, family
from rbmcourse.runner.results import Limits

# A `..` would lead through folders that a sandboxed kernel cannot see.
PYTHON = os.path.normpath(sys.executable)
_TICK = 0.05  # Seconds between looks at the clock and the memory.
_GRACE = 2.0  # Seconds that an interrupted kernel has to stop before it is killed.
_STARTING = 120.0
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
# formgrader would run HTML, SVG and JavaScript.
_INERT = ("text/plain", "image/png", "image/jpeg")


@dataclass(frozen=True)
class KernelSetup:
    """What kernels are run with."""

    limits: Limits = field(default_factory=Limits)
    seed: str = PREVIEW_SEED  # Checks draw their fresh inputs from it.
    # Copied beside the notebook, by these names.
    files: Mapping[str, Path] = field(default_factory=dict)
    # The files of the course's own.
    exercises: Mapping[str, bytes] = field(default_factory=dict)
    # From a command and its scratch folder, the command that runs it in a sandbox.
    confine: Callable[[Sequence[str], Path], list[str]] | None = None
    keys: Sequence[Key] = ()
    cases_seed: str = ""  # For the keys. It never goes to a kernel.
    cancelled: threading.Event = field(default_factory=threading.Event)


@dataclass
class Run:
    outputs: list[NotebookNode] = field(default_factory=list)
    error: str = ""  # The class of the first exception.
    stop: Note | None = None  # The limit that it ran into.
    reply: dict[str, Any] = field(default_factory=dict)

    @property
    def failed(self) -> bool:
        return bool(self.error or self.stop)


class Stopped(Exception):
    """A request to the kernel ran into a limit."""

    def __init__(self, stop: Note) -> None:
        super().__init__(stop.kind.value)
        self.stop = stop


class Kernel:
    """A fresh kernel of this very Python, in a folder of its own."""

    def __init__(self, setup: KernelSetup) -> None:
        self.setup = setup
        self.limits = setup.limits
        self.alive = True
        self._cleanup = contextlib.ExitStack()
        try:
            self._start()
            self.ask("prepare", self.limits.memory_mb * 10**6, timeout=_STARTING)
        except BaseException as error:
            self.close()
            if isinstance(error, Stopped):  # No student's code has run yet.
                raise OSError(f"a kernel did not start ({error.stop.kind})") from None
            raise

    def _start(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="rbm", ignore_cleanup_errors=True)
        scratch = Path(self._cleanup.enter_context(folder))
        (scratch / "work").mkdir()
        for name, path in self.setup.files.items():
            kit.copy_missing(path, scratch / "work" / name)
        for name, content in self.setup.exercises.items():
            kit.put(scratch / "exercises" / name, content)
        for fonts in _warm_caches():
            shutil.copy(fonts, scratch)

        context = zmq.Context()
        self._cleanup.callback(context.destroy, linger=0)
        sockets = (
            {"ip": "127.0.0.1"}
            if os.name == "nt"
            else {"transport": "ipc", "ip": str(scratch / "k")}
        )
        connection = str(scratch / "kernel.json")
        self._client = BlockingKernelClient(
            context=context, connection_file=connection, **sockets
        )
        self._client.write_connection_file()
        command = [
            PYTHON,
            "-c",
            _LAUNCH,
            "-f",
            connection,
            "--HistoryManager.enabled=False",
        ]
        if self.setup.confine:
            command = self.setup.confine(command, scratch)
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        options: dict[str, Any] = {
            "cwd": str(scratch / "work"),
            "env": _environment(scratch),
            **quiet,
        }
        self._process = launch_kernel(command, **options)
        process = psutil.Process(self._process.pid)
        self._cleanup.callback(self._kill, process)
        self.clock = Clock(process)
        self._client.start_channels(stdin=False, hb=False)
        self._cleanup.callback(self._client.stop_channels)
        while not self._client.iopub_channel.socket.poll(100):
            self._client.kernel_info()
            if self._fatal_trouble() or self.clock.seconds > _STARTING:
                raise OSError("a kernel did not start")
        self.clock.recount()

    def _kill(self, process: psutil.Process) -> None:
        for member in family(process):
            with contextlib.suppress(psutil.Error):
                member.kill()
        self._process.wait()

    def close(self) -> None:
        self.alive = False
        self._cleanup.close()

    def ask(self, function: str, *arguments: Any, timeout: float | None = None) -> Any:
        """Call a function of `agent` in the kernel."""
        request = base64.b64encode(pickle.dumps((function, arguments))).decode("ascii")
        agent = f"__import__('importlib').import_module('{__package__}.agent')"
        expression = f"{agent}.serve('{request}')"
        run = self.run(
            "", timeout, silent=True, user_expressions={"answer": expression}
        )
        answer = run.reply.get("user_expressions", {}).get("answer", {})
        if run.stop or answer.get("status") != "ok":
            raise Stopped(run.stop or note(Kind.BROKE_KERNEL))
        return answer["data"]["application/json"]["result"]

    def run(self, code: str, timeout: float | None = None, **options: Any) -> Run:
        """Run code. Past a limit it is interrupted, or killed if that fails."""
        run = Run()
        size = 0  # Of the output so far.
        largest = self.limits.output_mb * 1e6
        idle = False
        fatal = None
        request = self._client.execute(
            code, allow_stdin=False, stop_on_error=False, **options
        )
        deadline = self.clock.seconds + (timeout or self.limits.timeout)
        while not (run.reply or fatal):
            channel = self._client.shell_channel if idle else self._client.iopub_channel
            kind, content = self._next_message(channel, request)
            if kind == "execute_reply":
                run.reply = content
            idle |= kind == "status" and content["execution_state"] == "idle"
            run.error = run.error or content.get("ename", "")
            if not run.stop and (output := _output(kind, content)):
                size += len(str(output))
                if size <= largest:
                    run.outputs.append(output)
            # Look when a cell ends too, or the next one would get the blame.
            if self.clock.since_look() > _TICK or (code and run.reply):
                fatal = self._fatal_trouble()
            late = self.clock.seconds > deadline
            if run.stop and late:
                fatal = run.stop
            elif not run.stop and not run.reply and (late or size > largest):
                if late:
                    run.stop = note(Kind.TOO_SLOW, self.limits.timeout)
                else:
                    run.stop = note(Kind.TOO_MUCH_OUTPUT, self.limits.output_mb)
                deadline = self.clock.seconds + _GRACE
                self._interrupt()
        if fatal:
            run.stop = run.stop or fatal
            self.close()
        return run

    def _interrupt(self) -> None:
        """Interrupt the kernel. On Windows it watches an event, not messages."""
        if event := getattr(self._process, "win32_interrupt_event", None):
            send_interrupt(event)
        else:
            self._client.control_channel.send(
                self._client.session.msg("interrupt_request", {})
            )

    def _next_message(self, channel: Any, request: str) -> tuple[str, dict[str, Any]]:
        if self.setup.cancelled.is_set():
            raise InterruptedError("grading was interrupted")
        with contextlib.suppress(queue.Empty):
            message = channel.get_msg(timeout=_TICK)
            if message["parent_header"].get("msg_id") == request:
                return message["msg_type"], message["content"]
        return "", {}

    def _fatal_trouble(self) -> Note | None:
        self.clock.look()
        if self._process.poll() is not None:
            return note(Kind.KILLED_KERNEL)
        limit = self.limits.memory_mb
        return (
            note(Kind.TOO_MUCH_MEMORY, limit)
            if self.clock.memory > limit * 1e6
            else None
        )


def _output(kind: str, content: dict[str, Any]) -> NotebookNode | None:
    """A kernel's message as a notebook output.

    Warnings go to stdout, because nbgrader takes anything on stderr for a failure.
    """
    if kind == "stream":
        return new_output("stream", name="stdout", text=content["text"])
    if kind == "error":
        return new_output(
            "error", **{key: content[key] for key in ("ename", "evalue", "traceback")}
        )
    if kind in ("display_data", "execute_result"):
        data = {
            mime: str(value)
            for mime, value in content["data"].items()
            if mime in _INERT
        }
        for mime in content["data"].keys() & {"text/markdown", "text/latex"}:
            # Which would tell a marker nothing.
            if data.get("text/plain", "").startswith("<IPython"):
                data["text/plain"] = str(content["data"][mime])
        for mime in data.keys() - {"text/plain"}:
            data[mime] = re.sub(r"[^A-Za-z0-9+/=]", "", data[mime])
        return new_output(kind, data=data)
    return None


def _environment(scratch: Path) -> dict[str, str]:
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
def _warm_caches() -> list[Path]:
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
    return max(1, (limit - 48) // 20) if limit > 0 else 1000
