"""Common slips, made on purpose to a case's arguments, to compare with an answer."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations, product
from typing import Any, NamedTuple

import numpy as np

from rbmcourse.checks.diagnosis.changes import Change, Place, places, sizes
from rbmcourse.checks.diagnosis.wrong_answer import is_data
from rbmcourse.checks.exercise import Case


class Slip(NamedTuple):
    words: str  # They complete "Your result is the right one for".
    change: Change
    remark: str = ""  # It follows the words, and is left out of the mistake's name.


def slips(case: Case) -> Iterator[Slip]:
    """The simplest come first."""
    for place in places(case):
        if isinstance(place.value, list):
            yield from _of_list(place)
        else:
            yield from _of_numbers(place)
        if isinstance(place.value, np.ndarray) and place.value.ndim:
            yield from _of_array(place)
    names = [name for name, value in case.items() if is_data(value)]
    for a, b in permutations(names, 2):
        yield Slip(f"`{b}` in place of `{a}`", partial(_copied, {a: b}))
        yield Slip(f"`{a}` and `{b}` swapped", partial(_copied, {a: b, b: a}))


def _of_list(place: Place) -> Iterator[Slip]:
    label = place.label
    by = place.changed_by
    yield Slip(f"{label} in reverse order", by(lambda v: v[::-1]))
    yield Slip(f"the first entry of {label} alone", by(lambda v: v[:1]))
    yield Slip(f"the last entry of {label} alone", by(lambda v: v[-1:]))
    yield Slip(f"{label} without its first entry", by(lambda v: v[1:]))
    yield Slip(f"{label} without its last entry", by(lambda v: v[:-1]))
    yield Slip(f"{label} in increasing order", by(sorted))
    yield Slip(f"the first entry of {label} throughout", by(lambda v: v[:1] * len(v)))
    yield Slip(f"the last entry of {label} throughout", by(lambda v: v[-1:] * len(v)))


def _of_numbers(place: Place) -> Iterator[Slip]:
    label = place.label
    by = place.changed_by
    if isinstance(place.value, int):
        yield Slip(f"{label} − 1", by(lambda v: v - 1))
        yield Slip(f"{label} + 1", by(lambda v: v + 1))
    if isinstance(place.value, int | float):
        for number in (0, 1, 2):
            constant = by(partial(_constant, number))
            yield Slip(f"{label} = {number}", constant, ", whatever it really is")
    if isinstance(place.value, float | np.ndarray):
        yield Slip(f"{label} with its sign changed", by(lambda v: -v))
        yield Slip(f"{label} at 0", by(lambda v: 0 * v), ", as if it were left out")
        yield Slip(f"twice {label}", by(lambda v: 2 * v))
        yield Slip(f"half of {label}", by(lambda v: v / 2))
        yield Slip(f"{label} squared", by(lambda v: v**2))
        yield Slip(f"the square root of {label}", by(np.sqrt))
        yield Slip(f"1 − {label}", by(lambda v: 1 - v))


def _of_array(place: Place) -> Iterator[Slip]:
    label = place.label
    by = place.changed_by
    yield Slip(f"{label} transposed", by(np.transpose))
    yield Slip(
        f"{label} reshaped where it needs transposing",
        by(_refilled),
        ", which puts its entries in another order",
    )
    yield Slip(f"{label} in reverse order", by(lambda v: v[::-1]))
    yield Slip(f"{label} rounded", by(np.round))
    yield Slip(f"{label} without its decimals", by(np.trunc))
    yield Slip(f"{label} without its signs", by(abs))
    yield Slip(
        f"the first row or entry of {label} throughout", by(lambda v: 0 * v + v[0])
    )
    yield Slip(
        f"the mean of {label} in place of each entry", by(lambda v: 0 * v + v.mean())
    )
    yield Slip(
        f"the sum of {label} in place of each entry", by(lambda v: 0 * v + v.sum())
    )


def scalings(case: Case) -> Iterator[Slip]:
    """More slips, so many that one would fit a result of whole numbers by chance."""
    names = [name for name in case if isinstance(case[name], float | np.ndarray)]
    factors = {"": 1, "twice ": 2, "half of ": 0.5}
    for name, size, times in product(names, sizes(case), factors):
        scaled = partial(_scaled, name, factors[times], size)
        yield Slip(f"{times}`{name}` times {size}", partial(scaled, 1))
        yield Slip(f"{times}`{name}` divided by {size}", partial(scaled, -1))


def _constant(number: int, value: float) -> float:
    return type(value)(number)


def _refilled(table: Any) -> Any:
    return table.reshape(table.shape[::-1]).T


def _copied(sources: dict[str, str], case: Case) -> Case:
    return case | {name: case[source] for name, source in sources.items()}


def _scaled(name: str, factor: float, size: str, power: int, case: Case) -> Case:
    return case | {name: case[name] * factor * float(sizes(case)[size]) ** power}
