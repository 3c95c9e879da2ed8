"""A kernel that comes back from the dead with the student's definitions in place."""

import contextlib
import time
from collections.abc import Callable
from typing import Any

from rbmcourse.grading.cells import definitions
from rbmcourse.grading.kernel import Kernel, Limits, Run, Stopped

_Step = Callable[[Kernel], object]


class Session:
    """Runs cells in order. If the kernel is lost, a new one repeats every step that had gone well."""

    def __init__(self, start: Callable[[], Kernel], limits: Limits) -> None:
        self._start, self._kernel = start, start()
        self.stopped = False  # Whether anything has run into a limit.
        self._steps: list[_Step] = []
        self._deadline = time.monotonic() + limits.notebook_timeout

    @property
    def overdue(self) -> bool:
        return time.monotonic() > self._deadline

    @property
    def kernel(self) -> Kernel:
        if not self._kernel.alive:
            self._kernel = self._start()
            for step in self._steps:
                with contextlib.suppress(Stopped):
                    step(self._kernel)
                if not self._kernel.alive:
                    raise RuntimeError("the kernel died again on code that had already run once")
        return self._kernel

    def close(self) -> None:
        self._kernel.close()

    def tell(self, function: str, *arguments: Any) -> None:
        """Call a function of `agent`, now and in any later kernel."""
        self.kernel.ask(function, *arguments)
        self._steps.append(lambda kernel: kernel.ask(function, *arguments))

    def run_cell(self, index: int, source: str, locked: bool, whole: bool = True) -> Run:
        """Run a cell. If it fails, its definitions still count: a bad line above them does not hide them."""
        if locked:
            self.tell("before_locked_cell")
        good_steps = len(self._steps)
        run = self._run(source) if whole else Run()
        if not whole or (run.failed and not locked):
            for definition in definitions(source):
                self._run(definition)
        try:
            self.tell("after_cell", index, locked)
        except Stopped:
            if not whole:
                raise
            self._kernel.close()  # The cell ended, but broke the kernel. Go on as if it had never run.
            del self._steps[good_steps:]
            self.run_cell(index, source, locked, whole=False)
            return Run(run.outputs, True, "left the kernel unable to answer")
        return run

    def _run(self, code: str) -> Run:
        run = self.kernel.run(code)
        self.stopped |= bool(run.stopped)
        if not run.stopped:
            self._steps.append(lambda kernel: kernel.run(code))
        return run
