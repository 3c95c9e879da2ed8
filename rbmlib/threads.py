"""One thread for loops of small matrix products.

BLAS splits each product over the cores, and waits for the slowest. A small product
gains little by that, and on a busy machine the waiting takes most of the time.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit holds for the whole process, so the last to leave lifts it."""
    global _users
    with _lock:
        if _users == 0:
            _limit.enter_context(_blas().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limit.close()


def keep_to_one_thread() -> None:
    """From now on, for loops that are not ours, as in a student's notebook."""
    _blas().limit(limits=1)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
