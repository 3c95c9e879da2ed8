"""Checks on arguments, kept here so that the other files can stick to the maths."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
Seed: TypeAlias = int | np.random.Generator


def as_numbers(values: ArrayLike, name: str, dtype: DTypeLike = np.float64) -> Array:
    """A non-empty array of finite numbers."""
    try:
        array = np.asarray(values, dtype=dtype)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must hold numbers, in rows of equal length ({error})."
        ) from None
    if array.size == 0:
        raise ValueError(f"{name} is empty: its shape is {array.shape}.")
    if not np.isfinite([array.min(), array.max()]).all():
        where = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        culprit = np.atleast_1d(array)[tuple(where)]
        kind = "NaN" if np.isnan(culprit) else "an infinite value"
        raise ValueError(
            f"{name} holds {kind} at index {where}. Remove or replace it first."
        )
    return array


def as_matrix(
    values: ArrayLike, name: str = "X", dtype: DTypeLike = np.float64
) -> Array:
    """An (n, d) array with one example per row."""
    array = as_numbers(values, name, dtype)
    if array.ndim != 2:
        fix = (
            f"{name}[:, None] for a single input"
            if array.ndim < 2
            else f"{name}.reshape(len({name}), -1)"
        )
        raise ValueError(
            f"{name} must have shape (examples, inputs), not {array.shape}. Try {fix}."
        )
    return array


def as_targets(values: ArrayLike, name: str = "y") -> Array:
    """An (n,) array, or (n, k) for k > 1 targets per example."""
    array = as_numbers(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        raise ValueError(
            f"{name} is a column of shape {array.shape}, "
            "which would broadcast against a flat array "
            f"of shape ({len(array)},) into a square table. Pass {name}.ravel()."
        )
    if array.ndim not in (1, 2):
        raise ValueError(
            f"{name} must have shape (examples,) or "
            f"(examples, targets), not {array.shape}."
        )
    return array


def precision(values: ArrayLike) -> DTypeLike:
    """float32 for numbers that come as that, and float64 for any others."""
    single = hasattr(values, "__array__") and np.asarray(values).dtype == np.float32
    return np.float32 if single else np.float64


def as_examples(
    X: ArrayLike, y: ArrayLike, dtype: DTypeLike = np.float64
) -> tuple[Array, Array]:
    """Inputs and targets with the same number of rows."""
    X, y = as_matrix(X, "X", dtype), as_targets(y)
    if len(X) != len(y):
        raise ValueError(
            f"X has {len(X)} rows but y has {len(y)}: "
            f"shapes {X.shape} and {y.shape} disagree."
        )
    return X, y


def as_pixels(values: ArrayLike, name: str = "X") -> Array:
    """A float32 matrix with entries in [0, 1], as an RBM needs."""
    array = as_matrix(values, name, np.float32)
    low, high = array.min(), array.max()
    if low < 0 or high > 1:
        advice = (
            " These look like 0–255 pixels: divide them by 255."
            if low >= 0 and high <= 255
            else ""
        )
        raise ValueError(
            f"{name} must lie between 0 and 1, but it "
            f"goes from {low:g} to {high:g}.{advice}"
        )
    return np.ascontiguousarray(array)


def as_states(values: ArrayLike, width: int, layer: str) -> Array:
    """One state of a layer, or one per row."""
    array = np.asarray(values)
    if array.ndim not in (1, 2) or array.shape[-1] != width:
        raise ValueError(
            f"The {layer} layer has {width} units, but "
            f"these states have shape {array.shape}."
        )
    return array


def as_count(value: int, name: str, least: int = 1) -> int:
    """A whole number that is at least `least`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, int | np.integer)
        or value < least
    ):
        raise ValueError(
            f"{name} must be a whole number, {least} or more, not {value!r}."
        )
    return int(value)


def as_amount(value: float, name: str) -> float:
    """A finite number that is zero or more."""
    if not 0 <= value < np.inf:
        raise ValueError(
            f"{name} must be a finite number, zero or more, not {value!r}."
        )
    return float(value)
