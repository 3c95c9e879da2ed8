"""Comparing, showing and transporting the values that answers return."""

import base64
import contextlib
import copy
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

# Loose enough for any sound method, in single precision too. Known mistakes are off by
# far more.
TOLERANCE = 1e-4
MAX_NUMBERS = 1_000_000
_DEEPEST = 6  # Lists and dicts, one inside another.


class Unreadable(str):
    """The description of a result that cannot be compared. It equals no result."""


def plain(value: Any, depth: int = 0) -> Any:
    """The value as None, a float array or a text, or a list, dict or set of those.

    The keys of a dict and the members of a set become text.
    """
    if value is None:
        return None
    if isinstance(value, str):
        return str(value) if len(value) <= MAX_NUMBERS else Unreadable("a huge text")
    if isinstance(value, Fraction | Decimal):
        value = float(value)
    if (
        isinstance(value, Real)
        or hasattr(value, "__array__")
        or isinstance(value, list | range)
    ):
        with contextlib.suppress(ValueError):  # A list of arrays of different shapes.
            array = np.asarray(value)
            if array.size > MAX_NUMBERS:
                return Unreadable(f"a huge {array.shape} array")
            if array.dtype.kind in "biuf":
                return array.astype(float)
            if array.dtype.kind in "UO" and array.ndim and not isinstance(value, list):
                value = array.tolist()
    holds_values = isinstance(value, Collection) and not hasattr(value, "__array__")
    if holds_values and depth < _DEEPEST and len(value) <= 10_000:
        if isinstance(value, Mapping):
            return {_as_key(key): plain(item, depth + 1) for key, item in value.items()}
        if isinstance(value, Set):
            return frozenset(map(_as_key, value))
        return [plain(item, depth + 1) for item in value]
    return Unreadable(f"a value of type {type(value).__name__}")


def _as_key(key: Any) -> str:
    """The key as text, the same for equal keys such as 1, 1.0 and numpy's 1."""
    if isinstance(key, np.generic):
        key = key.item()
    if isinstance(key, tuple):
        return f"({', '.join(map(_as_key, key))})"
    if isinstance(key, frozenset):
        return f"{{{', '.join(sorted(map(_as_key, key)))}}}"
    if isinstance(key, int) or (isinstance(key, float) and key.is_integer()):
        return str(int(key))
    return repr(key)


def as_array(value: Any) -> Any:
    """A plain value as one array, or None if it is not one."""
    array = plain(value) if isinstance(value, list) else value
    return array if isinstance(array, np.ndarray) else None


def parts(value: Any, count: int) -> list[Any] | None:
    """The `count` results in a tuple, a list or the rows of an array, or None."""
    is_array = isinstance(value, np.ndarray) and value.ndim > 0
    if not (isinstance(value, list) or is_array) or len(value) != count:
        return None
    return [plain(item) if isinstance(item, Real) else item for item in value]


def close(actual: Any, expected: Any) -> Any:
    """Entry by entry, for arrays of one shape."""
    with np.errstate(all="ignore"):
        near = abs(actual - expected) <= TOLERANCE * (abs(expected) + 0.1)
    return near & np.isfinite(expected) | (actual == expected)


def same(actual: Any, expected: Any) -> bool:
    """Whether two plain values are equal, allowing for rounding."""
    if expected is None or type(expected) in (str, frozenset):
        return type(actual) is type(expected) and actual == expected
    if isinstance(expected, dict):
        same_keys = isinstance(actual, dict) and actual.keys() == expected.keys()
        return same_keys and all(same(actual[key], expected[key]) for key in expected)
    if isinstance(expected, list):
        items = parts(actual, len(expected))
        return items is not None and all(map(same, items, expected))
    actual = as_array(actual)
    if (
        actual is None
        or not isinstance(expected, np.ndarray)
        or actual.shape != expected.shape
    ):
        return False
    return bool(close(actual, expected).all())


@dataclass(frozen=True)
class Replay:
    """What a function gave for each of some cases: a plain value, or an error."""

    results: list[tuple[dict[str, Any], Any]]

    def __call__(self, *_arguments: Any) -> Any:
        raise LookupError("There is no recorded result for this input.")


def result_of(function: Callable[..., Any], case: dict[str, Any]) -> Any:
    """The plain result of one of the course's own functions."""
    recorded = function.results if isinstance(function, Replay) else []
    for recorded_case, result in recorded:
        if recorded_case is case:
            if isinstance(result, Exception):
                raise result
            return result
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        return plain(function(*copy.deepcopy(case).values()))


def listing(words: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def show(value: Any) -> str:
    """A value as it could be typed, shortened if it is long."""
    if isinstance(value, np.ndarray) and value.ndim:
        if (
            np.isfinite(value).all()
            and (value % 1 == 0).all()
            and (abs(value) < 1e9).all()
        ):
            value = value.astype(int)
        return np.array2string(
            value, precision=4, separator=", ", threshold=40, suppress_small=True
        )
    if isinstance(value, np.ndarray | float):
        return f"{float(value):.6g}"
    if isinstance(value, list | tuple):
        items = _first_few(map(show, value))
        text = ", ".join(items)
        if len("".join(items)) > 60:
            text = ",\n".join(items).replace("\n", "\n ")
        return f"[{text}]" if isinstance(value, list) else f"({text})"
    if isinstance(value, frozenset):
        return "{" + ", ".join(_first_few(sorted(map(str, value)))) + "}"
    if isinstance(value, dict):
        entries = (f"{key}: {show(item)}" for key, item in value.items())
        return "{" + ", ".join(_first_few(entries)) + "}"
    if type(value) is str:
        return repr(value if len(value) <= 300 else f"{value[:300]}...")
    if isinstance(value, np.random.Generator):
        return "a random generator"
    return str(value)


def _first_few(texts: Iterable[str]) -> list[str]:
    first = list(islice(texts, 13))
    return [*first[:12], "..."] if len(first) > 12 else first


def to_json(value: Any) -> Any:
    """A plain value as JSON. A pickle from a student's kernel could run code."""
    if isinstance(value, np.ndarray):
        return {
            "shape": value.shape,
            "bytes": base64.b64encode(value.tobytes()).decode("ascii"),
        }
    if isinstance(value, Unreadable):
        return {"unreadable": value}
    if isinstance(value, frozenset):
        return {"members": sorted(value)}
    if isinstance(value, dict):
        return {"entries": {key: to_json(item) for key, item in value.items()}}
    return [to_json(item) for item in value] if isinstance(value, list) else value


def from_json(data: Any) -> Any:
    match data:
        case {"shape": shape, "bytes": numbers}:
            return np.frombuffer(base64.b64decode(numbers)).reshape(shape)
        case {"unreadable": description}:
            return Unreadable(description)
        case {"members": members}:
            return frozenset(members)
        case {"entries": entries}:
            return {key: from_json(item) for key, item in entries.items()}
        case list():
            return [from_json(item) for item in data]
    return None if data is None else str(data)
