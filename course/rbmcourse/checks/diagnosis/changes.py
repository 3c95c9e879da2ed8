"""Ways to change one argument of a case: to make the problem simpler, or to make a slip on purpose."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from rbmcourse.checks.diagnosis.wrong_answer import is_data
from rbmcourse.checks.exercise import Case

Change = Callable[[Case], Case]


def quantities(case: Case) -> dict[str, float]:
    """The numbers that a result may have been multiplied or divided by."""
    found: dict[str, float] = {}
    for name, value in sorted(case.items(), key=lambda item: -getattr(item[1], "ndim", 0)):
        if isinstance(value, np.ndarray) and value.ndim == 2:
            found |= {
                f"the number of rows of `{name}`": len(value),
                f"the number of columns of `{name}`": len(value.T),
            }
        elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim == 1):
            found[f"the length of `{name}`"] = len(value)
        elif isinstance(value, int | float):
            found[f"`{name}`"] = value
    return found


def _applied(name: str, field: str, change: Callable[[Any], Any], case: Case) -> Case:
    """To an argument, or to that `field` of each named tuple in it."""

    def inside(value: Any) -> Any:
        if isinstance(value, list):
            return [inside(item) for item in value]
        return value._replace(**{field: change(getattr(value, field))})

    return case | {name: inside(case[name]) if field else change(case[name])}


def _places(case: Case) -> Iterator[tuple[str, Any, Callable[[Callable[[Any], Any]], Change]]]:
    """Each argument, and each field inside one: its label, its value, and how to change it."""
    for name, value in case.items():
        first = value[0] if isinstance(value, list) and value else value
        for field in ("", *getattr(first, "_fields", ())) if is_data(value) else ():
            label = f"{'each ' * isinstance(value, list)}`{field}` in `{name}`" if field else f"`{name}`"
            yield label, getattr(first, field) if field else value, partial(partial, _applied, name, field)


@dataclass(frozen=True)
class Simplification:
    place: str  # The argument, or the field of one.
    words: str  # They complete "It is right when".
    look: str  # Where to look then.
    change: Change
    is_drastic: bool = False


def simplifications(case: Case) -> Iterator[Simplification]:
    rows = max((len(value) for value in case.values() if getattr(value, "ndim", 0)), default=1)
    for label, value, by in _places(case):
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
                yield when(f"{label} is {rows}, enough for all the rows", smaller, by(lambda _: rows))
        elif isinstance(value, list):
            several = f"what changes when {label} has several entries"
            yield when(f"{label} has a single entry", several, by(lambda v: v[:1]))
        elif isinstance(value, np.ndarray) and value.ndim:
            yield from _simpler_arrays(label, value.ndim, by)


def _simpler_arrays(label: str, ndim: int, by: Callable[..., Change]) -> Iterator[Simplification]:
    when = partial(Simplification, label)
    yield when(f"{label} holds floats", "what is stored in an array of integers", by(lambda v: 1.0 * v))
    if ndim == 1:  # A table of zeros would wipe out the products, and most mistakes with them.
        yield when(f"{label} is all zeros", f"how {label} enters", by(np.zeros_like), is_drastic=True)
        yield when(f"the first entry of {label} is 0", "how that entry enters", by(lambda v: np.r_[0, v[1:]]))
        yield when(
            f"no entry of {label} is 0", "what happens to entries of 0", by(lambda v: v + (v == 0) / 16)
        )
        yield when(f"no entry of {label} is repeated", "what happens to equal entries", by(_all_different))
        in_order = f"what you assume of the order of {label}"
        yield when(f"{label} is in increasing order", in_order, by(np.sort))
        yield when(f"{label} is in decreasing order", in_order, by(lambda v: np.sort(v)[::-1]))
    if ndim == 2:
        alike = by(lambda v: 0 * v + v[0])
        yield when(f"all the rows of {label} are equal", "which rows you take or pair up", alike)
        centred = by(lambda v: v - v.mean(axis=0))
        yield when(f"each column of {label} has mean 0", f"what becomes of the mean of {label}", centred)
    yield when(f"no entry of {label} is negative", "what happens to negative entries", by(abs))
    yield when(f"{label} holds only 0 and 1", "what becomes of other values", by(_bits), is_drastic=True)


def _all_different(vector: Any) -> Any:
    """Entries of 0 stay, and so does the type, since they have experiments of their own."""
    return vector * (1 + np.arange(len(vector)) / 1000) if vector.dtype.kind == "f" else vector


def _bits(array: Any) -> Any:
    return array.clip(0, 1).round()


def shrinkings(case: Case) -> Iterator[Simplification]:
    """The same for each dimension, cut down to one wherever it occurs."""
    seen = set()
    arrays = [(name, value) for name, value in case.items() if isinstance(value, np.ndarray)]
    for name, value in sorted(arrays, key=lambda item: -item[1].ndim):
        for axis, word in enumerate({1: ["entry"], 2: ["row", "column"]}.get(value.ndim, [])):
            if value.shape[axis] not in seen:
                seen |= {value.shape[axis]}
                plural = "entries" if word == "entry" else f"{word}s"
                look = f"how the {plural} of `{name}` are combined or kept apart"
                words = f"`{name}` has a single {word}"
                yield Simplification(f"`{name}`", words, look, partial(_shrunk, name, axis))


def _shrunk(name: str, axis: int, case: Case) -> Case:
    shape = case[name].shape
    size, shapes = shape[axis], [value.shape for value in case.values() if isinstance(value, np.ndarray)]
    if shape.count(size) > 1:
        return case
    # A vector with one entry more, and no table to go with it, holds a bias too.
    biased = (size + 1,) in shapes and not any(size + 1 in other for other in shapes if len(other) > 1)

    def cut(value: Any) -> Any:
        if isinstance(value, list) or hasattr(value, "_make"):
            return getattr(value, "_make", list)(map(cut, value))
        if not isinstance(value, np.ndarray):
            return value
        lengths = {size: 1} | ({size + 1: 2} if biased else {})
        return value[tuple(slice(lengths.get(length)) for length in value.shape)]

    return {key: cut(value) for key, value in case.items()}


def slips(case: Case) -> Iterator[tuple[str, Change]]:
    """Words that complete "the right one for", and the change. The simplest come first."""
    for label, value, by in _places(case):
        if isinstance(value, list):
            yield f"{label} in reverse order", by(lambda v: v[::-1])
            yield f"the first entry of {label} alone", by(lambda v: v[:1])
            yield f"the last entry of {label} alone", by(lambda v: v[-1:])
            yield f"{label} without its first entry", by(lambda v: v[1:])
            yield f"{label} without its last entry", by(lambda v: v[:-1])
            yield f"{label} in increasing order", by(sorted)
            yield f"the first entry of {label} throughout", by(lambda v: v[:1] * len(v))
            yield f"the last entry of {label} throughout", by(lambda v: v[-1:] * len(v))
        if isinstance(value, int):
            yield f"{label} − 1", by(lambda v: v - 1)
            yield f"{label} + 1", by(lambda v: v + 1)
        if isinstance(value, int | float):
            yield from (
                (f"{label} = {k}, whatever it really is", by(partial(_constant, k))) for k in (0, 1, 2)
            )
        if isinstance(value, float | np.ndarray):
            yield f"{label} with its sign changed", by(lambda v: -v)
            yield f"{label} at 0, as if it were left out", by(lambda v: 0 * v)
            yield f"twice {label}", by(lambda v: 2 * v)
            yield f"half of {label}", by(lambda v: v / 2)
            yield f"{label} squared", by(lambda v: v**2)
            yield f"the square root of {label}", by(np.sqrt)
            yield f"1 − {label}", by(lambda v: 1 - v)
        if isinstance(value, np.ndarray) and value.ndim:
            yield f"{label} transposed", by(np.transpose)
            yield (
                f"{label} reshaped where it needs transposing, which puts its entries in another order",
                by(_refilled),
            )
            yield f"{label} in reverse order", by(lambda v: v[::-1])
            yield f"{label} rounded", by(np.round)
            yield f"{label} without its decimals", by(np.trunc)
            yield f"{label} without its signs", by(abs)
            yield f"the first row or entry of {label} throughout", by(lambda v: 0 * v + v[0])
            yield f"the mean of {label} in place of each entry", by(lambda v: 0 * v + v.mean())
            yield f"the sum of {label} in place of each entry", by(lambda v: 0 * v + v.sum())
    names = [name for name, value in case.items() if is_data(value)]
    for a, b in permutations(names, 2):
        yield f"`{b}` in place of `{a}`", partial(_copied, {a: b})
        yield f"`{a}` and `{b}` swapped", partial(_copied, {a: b, b: a})


def scalings(case: Case) -> Iterator[tuple[str, Change]]:
    """More slips, so many that one would fit a result of whole numbers by chance."""
    for name in (name for name in case if isinstance(case[name], float | np.ndarray)):
        for size in (words for words in quantities(case) if words[0] != "`"):
            for factor, words in ((1, ""), (2, "twice "), (0.5, "half of ")):
                yield f"{words}`{name}` times {size}", partial(_scaled, name, factor, size, 1)
                yield f"{words}`{name}` divided by {size}", partial(_scaled, name, factor, size, -1)


def _constant(number: int, value: float) -> float:
    return type(value)(number)


def _refilled(table: Any) -> Any:
    return table.reshape(table.shape[::-1]).T


def _copied(sources: dict[str, str], case: Case) -> Case:
    return case | {name: case[source] for name, source in sources.items()}


def _scaled(name: str, factor: float, size: str, power: int, case: Case) -> Case:
    return case | {name: case[name] * factor * float(quantities(case)[size]) ** power}
