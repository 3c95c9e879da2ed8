"""Many notebooks at once. Each thread drives one kernel."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

import joblib

from rbmcourse.runner.launching import most_at_once
from rbmlib.plumbing.threads import one_thread

T = TypeVar("T")


def run_all(
    task: Callable[[str], T],
    students: Sequence[str],
    jobs: int | None,
    cancelled: threading.Event,
) -> Generator[tuple[str, T | Exception], None, None]:
    """Each student's result, as it comes. Close the iterator to stop its kernels.

    Whatever a student's code does is a result. An exception is trouble on this machine,
    perhaps from running too much at once, so the task gets another try when the rest
    are done.
    """
    again = []
    pool = ThreadPoolExecutor(min(jobs or joblib.cpu_count() + 1, most_at_once()))
    try:
        with one_thread():
            futures = {pool.submit(task, student): student for student in students}
            for future in as_completed(futures):
                student = futures.pop(future)
                if future.exception():
                    again.append(student)
                else:
                    yield student, future.result()
            for student in again:
                future = pool.submit(task, student)
                error = future.exception()
                yield (
                    student,
                    error if isinstance(error, Exception) else future.result(),
                )
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
