"""Ways to make a case simpler, by changing one argument."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rbmcourse.checks.diagnosis.wrong_answer import is_data
from rbmcourse.checks.exercise import Case

Change = Callable[[Case], Case]


def quantities(case: Case) -> dict[str, float]:
    """The numbers that a result may have been multiplied or divided by."""
    found = sizes(case)
    for name, value in case.items():
        if isinstance(value, int | float):
            found[f"`{name}`"] = value
    return found


def sizes(case: Case) -> dict[str, float]:
    """The lengths of the arguments, by their descriptions. Tables come first."""
    found: dict[str, float] = {}
    for name in sorted(case, key=lambda name: -getattr(case[name], "ndim", 0)):
        value = case[name]
        ndim = getattr(value, "ndim", 0)
        if ndim == 2:
            found[f"the number of rows of `{name}`"] = value.shape[0]
            found[f"the number of columns of `{name}`"] = value.shape[1]
        elif ndim == 1 or isinstance(value, list):
            found[f"the length of `{name}`"] = len(value)
    return found


@dataclass(frozen=True)
class Place:
    """An argument, or one field of the named tuples in it."""

    label: str
    value: Any
    argument: str
    field: str = ""

    def changed_by(self, function: Callable[[Any], Any]) -> Change:
        def inside(value: Any) -> Any:
            if not self.field:
                return function(value)
            if isinstance(value, list):
                return [inside(item) for item in value]
            new = function(getattr(value, self.field))
            return value._replace(**{self.field: new})

        return lambda case: case | {self.argument: inside(case[self.argument])}


def places(case: Case) -> Iterator[Place]:
    for name, value in case.items():
        if not is_data(value):
            continue
        yield Place(f"`{name}`", value, name)
        is_list = isinstance(value, list)
        first = value[0] if is_list and value else value
        for field in getattr(first, "_fields", ()):
            label = f"`{field}` in `{name}`"
            if is_list:
                label = f"each {label}"
            yield Place(label, getattr(first, field), name, field)


@dataclass(frozen=True)
class Simplification:
    place: str  # The argument, or the field of one.
    words: str  # They complete "It is right when".
    look: str  # Where to look then.
    change: Change
    is_drastic: bool = False


def simplifications(case: Case) -> Iterator[Simplification]:
    rows = max(
        (len(value) for value in case.values() if getattr(value, "ndim", 0)), default=1
    )
    for place in places(case):
        label = place.label
        value = place.value
        by = place.changed_by
        when = partial(Simplification, label)
        enters = f"how {label} enters"
        if isinstance(value, float):
            yield when(f"{label} is 0", enters, by(lambda _: 0.0))
            scales = f"what is multiplied or divided by {label}"
            yield when(f"{label} is 1", scales, by(lambda _: 1.0), is_drastic=True)
        elif isinstance(value, int):
            larger = f"what changes when {label} is larger"
            yield when(f"{label} is at most 2", larger, by(lambda v: min(v, 2)))
            yield when(f"{label} is 1", larger, by(lambda _: 1), is_drastic=True)
            if rows > 1:
                smaller = f"what changes when {label} is smaller"
                yield when(
                    f"{label} is {rows}, enough for all the rows",
                    smaller,
                    by(lambda _: rows),
                )
        elif isinstance(value, list):
            several = f"what changes when {label} has several entries"
            yield when(f"{label} has a single entry", several, by(lambda v: v[:1]))
        elif isinstance(value, np.ndarray) and value.ndim:
            yield from _simpler_arrays(label, value.ndim, by)


def _simpler_arrays(
    label: str, ndim: int, by: Callable[..., Change]
) -> Iterator[Simplification]:
    when = partial(Simplification, label)
    yield when(
        f"{label} holds floats",
        "what is stored in an array of integers",
        by(lambda v: 1.0 * v),
    )
    # A table of zeros would wipe out the products, and most mistakes with them.
    if ndim == 1:
        yield when(
            f"{label} is all zeros",
            f"how {label} enters",
            by(np.zeros_like),
            is_drastic=True,
        )
        yield when(
            f"the first entry of {label} is 0",
            "how that entry enters",
            by(lambda v: np.r_[0, v[1:]]),
        )
        yield when(
            f"no entry of {label} is 0",
            "what happens to entries of 0",
            by(lambda v: v + (v == 0) / 16),
        )
        yield when(
            f"no entry of {label} is repeated",
            "what happens to equal entries",
            by(_all_different),
        )
        in_order = f"what you assume of the order of {label}"
        yield when(f"{label} is in increasing order", in_order, by(np.sort))
        yield when(
            f"{label} is in decreasing order", in_order, by(lambda v: np.sort(v)[::-1])
        )
    if ndim == 2:
        alike = by(lambda v: 0 * v + v[0])
        yield when(
            f"all the rows of {label} are equal",
            "which rows you take or pair up",
            alike,
        )
        centred = by(lambda v: v - v.mean(axis=0))
        yield when(
            f"each column of {label} has mean 0",
            f"what becomes of the mean of {label}",
            centred,
        )
    yield when(
        f"no entry of {label} is negative", "what happens to negative entries", by(abs)
    )
    yield when(
        f"{label} holds only 0 and 1",
        "what becomes of other values",
        by(_bits),
        is_drastic=True,
    )


def _all_different(vector: Any) -> Any:
    """Make equal entries differ. Zeros and integers have experiments of their own."""
    return (
        vector * (1 + np.arange(len(vector)) / 1000)
        if vector.dtype.kind == "f"
        else vector
    )


def _bits(array: Any) -> Any:
    return array.clip(0, 1).round()


def shrinkings(case: Case) -> Iterator[Simplification]:
    """Cut each size down to one, in every argument that has it."""
    axes = {1: [("entry", "entries")], 2: [("row", "rows"), ("column", "columns")]}
    arrays = [name for name, value in case.items() if isinstance(value, np.ndarray)]
    seen = set()
    for name in sorted(arrays, key=lambda name: -case[name].ndim):
        for axis, (one, several) in enumerate(axes.get(case[name].ndim, [])):
            size = case[name].shape[axis]
            if size in seen:
                continue
            seen.add(size)
            yield Simplification(
                place=f"`{name}`",
                words=f"`{name}` has a single {one}",
                look=f"how the {several} of `{name}` are combined or kept apart",
                change=partial(_shrunk, name, axis),
            )


def _shrunk(name: str, axis: int, case: Case) -> Case:
    shape = case[name].shape
    size = shape[axis]
    if shape.count(size) > 1:
        return case
    shapes = [value.shape for value in case.values() if isinstance(value, np.ndarray)]
    table_sizes = {length for other in shapes if len(other) > 1 for length in other}
    new_lengths = {size: 1}
    # A vector with one entry more, and no table to go with it, holds a bias too.
    if (size + 1,) in shapes and size + 1 not in table_sizes:
        new_lengths[size + 1] = 2

    def cut(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(cut, value))
        if hasattr(value, "_make"):  # A named tuple.
            return value._make(map(cut, value))
        if isinstance(value, np.ndarray):
            return value[
                tuple(slice(new_lengths.get(length)) for length in value.shape)
            ]
        return value

    return {key: cut(value) for key, value in case.items()}
