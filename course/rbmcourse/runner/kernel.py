"""One Python kernel, held to limits on time, memory and output.

This talks to the kernel through jupyter_client and never answers a widget. nbclient
does, which is what makes it stall on `interact` now and then, and what hides an error
raised inside an `Output`.
"""

import contextlib
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
import zmq
from jupyter_client.blocking import BlockingKernelClient
from jupyter_client.launcher import launch_kernel
from jupyter_client.win_interrupt import send_interrupt
from nbformat import NotebookNode

from rbmcourse import kit
from rbmcourse.checks.exercise import PREVIEW_SEED
from rbmcourse.checks.keys import Key
from rbmcourse.notes import Kind, Note, note
from rbmcourse.runner import launching
from rbmcourse.runner.agent_line import AgentLine
from rbmcourse.runner.clock import Clock, family
from rbmcourse.runner.outputs import as_output
from rbmcourse.runner.results import Limits

_TICK = 0.05  # Seconds between looks at the clock and the memory.
_GRACE = 2.0  # Seconds that an interrupted kernel has to stop before it is killed.
_STARTING = 120.0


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
    answer: dict[str, Any] = field(default_factory=dict)  # The agent's.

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
        for fonts in launching.warm_caches():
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
        self._agent = AgentLine(self._client, scratch)
        command = launching.command(connection)
        if self.setup.confine:
            command = self.setup.confine(command, scratch)
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        options: dict[str, Any] = {
            "cwd": str(scratch / "work"),
            "env": launching.environment(scratch),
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
        self._agent.send(function, arguments)
        run = self._wait(self._agent.serving, timeout or self.limits.timeout)
        if run.stop or not run.answer:
            raise Stopped(run.stop or note(Kind.BROKE_KERNEL))
        return run.answer["result"]

    def run(self, code: str) -> Run:
        """Run a cell."""
        self._agent.hang_up()
        request = self._client.execute(code, allow_stdin=False, stop_on_error=False)
        return self._wait(request, self.limits.timeout)

    def _wait(self, request: str, timeout: float) -> Run:
        """Wait for a cell to end, or for the agent to answer.

        Past a limit the kernel is interrupted, or killed if that fails.
        """
        run = Run()
        size = 0  # Of the output so far.
        largest = self.limits.output_mb * 1e6
        idle = False
        ended = False
        fatal = None
        deadline = self.clock.seconds + timeout
        while not (ended or run.answer or fatal):
            channel = self._client.shell_channel if idle else self._client.iopub_channel
            kind, content = self._next_message(channel, request)
            if kind == "answer":
                run.answer = content
            elif kind == "execute_reply":
                ended = True
                self._agent.hang_up()
            idle |= kind == "status" and content["execution_state"] == "idle"
            run.error = run.error or content.get("ename", "")
            if not run.stop and (output := as_output(kind, content)):
                size += len(str(output))
                if size <= largest:
                    run.outputs.append(output)
            # Look when a cell ends too, or the next one would get the blame.
            if self.clock.since_look() > _TICK or ended:
                fatal = self._fatal_trouble()
            late = self.clock.seconds > deadline
            if run.stop and late:
                fatal = run.stop
            elif not (run.stop or ended or run.answer) and (late or size > largest):
                if late:
                    run.stop = note(Kind.TOO_SLOW, self.limits.timeout)
                else:
                    run.stop = note(Kind.TOO_MUCH_OUTPUT, self.limits.output_mb)
                deadline = self.clock.seconds + _GRACE
                self._agent.hang_up()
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
        ready, _, _ = zmq.select([channel.socket, self._agent.socket], [], [], _TICK)
        if channel.socket in ready:
            message = channel.get_msg(timeout=_TICK)
            if message["parent_header"].get("msg_id") == request:
                return message["msg_type"], message["content"]
        elif ready:
            return "answer", self._agent.receive()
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
