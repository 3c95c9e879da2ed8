"""What only Windows and macOS do, played by stand-ins.

Neither system has run these tests.
"""

import os
import signal
import time

import psutil
import pytest

from rbmcourse.notes import Kind
from rbmcourse.runner import clock, kernel
from rbmcourse.runner.results import Limits


@pytest.mark.parametrize("error", [1, 125 / 3])
def test_the_clock_counts_true_seconds_though_psutil_reports_fewer(monkeypatch, error):
    worked = [50.0]
    monkeypatch.setattr(clock, "_cpu_seconds", lambda _: worked[0] / error)
    monkeypatch.setattr(time, "process_time", lambda: worked[0])
    monkeypatch.setattr(time, "monotonic", lambda: worked[0])
    clock._psutil_correction.cache_clear()
    watch = clock.Clock(psutil.Process())
    watch.look()
    worked[0] += 20
    watch.look()
    clock._psutil_correction.cache_clear()
    assert watch.seconds == pytest.approx(20)


@pytest.mark.skipif(os.name == "nt", reason="the real event is used there")
def test_a_kernel_with_an_interrupt_event_is_interrupted_through_it(monkeypatch):
    events = []
    running = kernel.Kernel(kernel.KernelSetup(Limits(timeout=1)))

    def send_interrupt(event):
        events.append(event)
        running._process.send_signal(signal.SIGINT)

    monkeypatch.setattr(kernel, "send_interrupt", send_interrupt)
    running._process.win32_interrupt_event = 7
    try:
        assert running.run("while True: pass").stop.kind == Kind.TOO_SLOW
        assert events == [7] and running.alive
    finally:
        running.close()
