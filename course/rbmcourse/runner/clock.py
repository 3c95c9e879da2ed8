"""A stopwatch for a kernel, which a pause or a busy machine does not move.

It counts the time that the kernel works, and the time that it chooses to wait, as in
`time.sleep`. It leaves out the time that the kernel is ready to work and is not let.
"""

import contextlib
import sys
import time
from functools import cache

import psutil

# Seconds. A longer gap between two looks means that the grader itself was held up.
_LONGEST_LOOK = 0.25
# Seconds between searches for new processes, which read the whole process table.
_RECOUNT = 1.0
# The share of any other time that counts, so that nothing can hang for ever.
_CREEP = 0.02
_HELD_UP = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED)


class Clock:
    def __init__(self, process: psutil.Process) -> None:
        self.seconds = 0.0
        self.memory = 0  # Bytes, at the last look.
        self._process = process
        self._looked = time.monotonic()
        self._work: dict[int, float] = {}  # Seconds of processor time, by process.
        self._family = [process]
        self._counted = 0.0

    def recount(self) -> None:
        """Find the kernel's processes. In a sandbox, it is not the first of them."""
        self._family = family(self._process)
        self._counted = self._looked

    def since_look(self) -> float:
        return time.monotonic() - self._looked

    def look(self) -> None:
        """Update the time and the memory, for the kernel and its child processes."""
        work = {}
        states = set()
        self.memory = 0
        if self._looked - self._counted > _RECOUNT:
            self.recount()
        for process in self._family:
            with contextlib.suppress(psutil.Error), process.oneshot():
                work[process.pid] = _cpu_seconds(process) * _psutil_correction()
                states.add(process.status())
                self.memory += process.memory_info().rss
        worked = sum(
            max(0, seconds - self._work.get(pid, 0)) for pid, seconds in work.items()
        )
        passed = self.since_look()
        awake = min(passed, _LONGEST_LOOK)
        # Only Linux tells a process that waits for the processor from one that sleeps.
        on_linux = sys.platform == "linux"
        sleeping = states.isdisjoint(_HELD_UP) if on_linux else worked < _CREEP * passed
        waited = awake if sleeping else _CREEP * awake
        self.seconds += max(min(worked, passed), waited)
        self._looked = self._looked + passed
        self._work = work


def _cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


@cache
def _psutil_correction() -> float:
    """The factor that corrects psutil's times. It is 1 on most machines.

    For Intel Python on Apple silicon they are 42 times too low (psutil#2411). It is
    measured on this process, whose true time Python knows.
    """
    reported = _cpu_seconds(psutil.Process())
    ratio = time.process_time() / reported if reported else 1.0
    return ratio if ratio > 2 else 1.0


def family(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []
