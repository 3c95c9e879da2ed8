"""A kernel that is restarted if it dies, with the student's definitions in place."""

import contextlib
from collections.abc import Callable
from typing import Any

from rbmcourse.notes import Kind, note
from rbmcourse.runner.kernel import Kernel, KernelSetup, Run, Stopped
from rbmcourse.runner.salvage import is_quick, pieces


class Session:
    """Runs cells in order.

    If the kernel is lost, a new one repeats every step that had gone well.

    A step during which the kernel dies gets a second try, since the system may have
    killed it.
    """

    def __init__(
        self, setup: KernelSetup, asked_for: frozenset[str], in_answers: frozenset[str]
    ) -> None:
        self.setup = setup
        self._kernel = Kernel(setup)
        self._asked_for = asked_for  # The names that the master's answers define.
        self._in_answers = in_answers  # Those that the student's do.
        self.stopped = False  # Whether anything has run into a limit.
        self._steps: list[Callable[[Kernel], object]] = []
        self._earlier = 0.0  # Seconds in the kernels that were lost.

    @property
    def seconds(self) -> float:
        return self._earlier + self._kernel.clock.seconds

    @property
    def overdue(self) -> bool:
        return self.seconds >= self.setup.limits.notebook_timeout

    def _live_kernel(self) -> Kernel:
        if not self._kernel.alive:
            self._earlier = self.seconds
            self._kernel = Kernel(self.setup)
            for step in self._steps:
                with contextlib.suppress(Stopped):
                    step(self._kernel)
                if not self._kernel.alive:
                    raise OSError("the kernel died on code that had already run once")
        return self._kernel

    def close(self) -> None:
        self._kernel.close()

    def ask(self, function: str, *arguments: Any) -> Any:
        """Call a function of `agent`."""
        try:
            return self._live_kernel().ask(function, *arguments)
        except Stopped as error:
            if error.stop.kind != Kind.KILLED_KERNEL:
                raise
        return self._live_kernel().ask(function, *arguments)

    def tell(self, function: str, *arguments: Any) -> Any:
        """Call a function of `agent`, now and in any later kernel."""
        reply = self.ask(function, *arguments)
        self._steps.append(lambda kernel: kernel.ask(function, *arguments))
        return reply

    def run_cell(
        self, index: int, source: str, locked: bool, whole: bool = True
    ) -> Run:
        """Run a cell, or just its definitions.

        If a student's cell fails, each of its statements is then run alone.
        """
        if locked:
            self.tell("before_locked_cell", self._asked_for)
        good_steps = len(self._steps)
        run = self._run(source) if whole else Run()
        if (
            locked
            and run.error
            and not run.stop
            and self.tell("undo_strays", self._in_answers)
        ):
            second_try = self._run(source)
            run = run if second_try.failed else second_try
        if not whole or (run.failed and not locked):
            hurry = not whole or bool(run.stop)
            for piece in pieces(source):
                if is_quick(piece) or not (hurry or piece.strip() == source.strip()):
                    hurry |= bool(self._run(piece).stop)
        try:
            self.tell("after_cell", index, locked)
        except Stopped:
            if not whole:
                raise
            # The cell ended, but broke the kernel. Go on as if it had never run.
            self._kernel.close()
            del self._steps[good_steps:]
            self.run_cell(index, source, locked, whole=False)
            return Run(run.outputs, stop=note(Kind.BROKE_KERNEL))
        return run

    def _run(self, code: str) -> Run:
        run = self._live_kernel().run(code)
        if run.stop == note(Kind.KILLED_KERNEL):
            run = self._live_kernel().run(code)
        self.stopped |= bool(run.stop)
        if not run.stop:
            self._steps.append(lambda kernel: kernel.run(code))
        return run
