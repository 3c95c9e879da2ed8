"""Comparing, showing and transporting the values that answers return."""

import base64
import copy
import warnings
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

# Loose enough for any sound method, in single precision too. Known mistakes are off by far more.
TOLERANCE = 1e-4
MAX_NUMBERS = 1_000_000


def plain(value: Any, depth: int = 0) -> Any:
    """None, a float array, a list of such values, or else a short description."""
    if value is None:
        return None
    if isinstance(value, Real) or hasattr(value, "__array__") or isinstance(value, list | range):
        try:
            array = np.asarray(value)
            if array.dtype.kind in "biuf":
                return array.astype(float) if array.size <= MAX_NUMBERS else f"a huge {array.shape} array"
        except ValueError:  # A list of arrays of different shapes.
            pass
    if isinstance(value, list | tuple) and len(value) <= 10_000 and depth < 3:
        return [plain(item, depth + 1) for item in value]
    return f"a value of type {type(value).__name__}"


def as_array(value: Any) -> Any:
    """A plain value as one array, or None if it is not one."""
    array = plain(value) if isinstance(value, list) else value
    return array if isinstance(array, np.ndarray) else None


def parts(value: Any, count: int) -> list[Any] | None:
    """The `count` results in a plain value, whether they came as a tuple, a list or rows of an array."""
    several = isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim > 0)
    return (
        [plain(item) if isinstance(item, Real) else item for item in value]
        if several and len(value) == count
        else None
    )


def close(actual: Any, expected: Any) -> Any:
    """Entry by entry, for arrays of one shape."""
    with np.errstate(all="ignore"):
        near = abs(actual - expected) <= TOLERANCE * (abs(expected) + 0.1)
    return near & np.isfinite(expected) | (actual == expected)


def same(actual: Any, expected: Any) -> bool:
    """Whether two plain values have the same shape and nearly the same numbers."""
    if isinstance(expected, list):
        items = parts(actual, len(expected))
        return items is not None and all(map(same, items, expected))
    actual = as_array(actual)
    if actual is None or not isinstance(expected, np.ndarray) or actual.shape != expected.shape:
        return False
    return bool(close(actual, expected).all())


def result_of(function: Callable[..., Any], case: dict[str, Any]) -> Any:
    """The plain result of one of the course's own functions."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        return plain(function(*copy.deepcopy(case).values()))


def listing(words: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def show(value: Any) -> str:
    """A value as it could be typed, shortened if it is long."""
    if isinstance(value, np.ndarray) and value.ndim:
        whole = np.isfinite(value).all() and (value % 1 == 0).all() and (abs(value) < 1e9).all()
        value = value.astype(int) if whole else value
        return np.array2string(value, precision=4, separator=", ", threshold=40, suppress_small=True)
    if isinstance(value, np.ndarray | float):
        return f"{float(value):.6g}"
    if isinstance(value, list | tuple):
        items = [show(item) for item in value[:12]] + ["..."] * (len(value) > 12)
        text = ",\n".join(items).replace("\n", "\n ") if len("".join(items)) > 60 else ", ".join(items)
        return f"[{text}]" if isinstance(value, list) else f"({text})"
    return "a random generator" if isinstance(value, np.random.Generator) else str(value)


def to_json(value: Any) -> Any:
    """A plain value as JSON data. Results come from students' code, so they never travel as pickles."""
    if isinstance(value, np.ndarray):
        return {"shape": value.shape, "bytes": base64.b64encode(value.tobytes()).decode("ascii")}
    return [to_json(item) for item in value] if isinstance(value, list) else value


def from_json(data: Any) -> Any:
    if isinstance(data, dict):
        return np.frombuffer(base64.b64decode(data["bytes"])).reshape(data["shape"])
    if isinstance(data, list):
        return [from_json(item) for item in data]
    return None if data is None else str(data)
