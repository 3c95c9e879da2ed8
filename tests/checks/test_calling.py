import signal
import time

from rbmcourse.checks.calling import observe


def test_the_time_limit_holds_in_a_program_that_ignores_interrupts():
    def slow():
        for _ in range(3000):
            time.sleep(0.01)

    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        outcome = observe(slow, {}, patience=0.05)
        after = signal.getsignal(signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, before)
    assert outcome.error == "TimeoutError"
    assert after == signal.SIG_IGN
