"""Lets Colab's Run all reach the end of an unfinished assignment.

In Jupyter, the tag `raises-exception` does that. Colab may ignore the tag, and stop at
a cell that shows an error or reports one. So here a cell does neither.
"""

import sys
from types import TracebackType
from typing import Any

from rbmcourse.checks import cards
from rbmcourse.checks.catalogue import NoSuchExercise
from rbmcourse.checks.notebook import CheckFailed


def go_past_failures() -> None:
    """From now on, errors are printed. A syntax error or an interrupt stops the run."""
    shell = cards.shell()
    shell.set_custom_exc((Exception,), _print_error)
    # Importing the checks registered their own watcher, so it sees the error first.
    shell.events.register("post_run_cell", _report_success)


def _print_error(
    shell: Any,
    kind: type[Exception],
    error: Exception,
    traceback: TracebackType,
    tb_offset: int | None = None,
) -> None:
    if isinstance(error, CheckFailed):
        return  # Its card has said it all.
    if isinstance(error, NoSuchExercise):
        print(error)
        return
    if isinstance(error, NotImplementedError) and not error.args:
        print("This is not written yet.")
        return
    formatter = shell.InteractiveTB
    parts = formatter.structured_traceback(kind, error, traceback, tb_offset=tb_offset)
    print(formatter.stb2text(parts), file=sys.stderr)


def _report_success(result: Any) -> None:
    if result and isinstance(result.error_in_exec, Exception):
        result.error_in_exec = None
