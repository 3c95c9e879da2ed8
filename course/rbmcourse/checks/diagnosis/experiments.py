"""Calling a wrong answer on inputs chosen to locate its mistake."""

import contextlib
from collections.abc import Callable
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np

from rbmcourse.checks.diagnosis.changes import Change, shrinkings, simplifications
from rbmcourse.checks.diagnosis.inquiry import Finding, Inquiry, Sample, is_data
from rbmcourse.checks.exercise import Case
from rbmcourse.checks.values import listing, same

_REPEATS = 6  # Failing cases on which an experiment has to agree.
_ZEROS = "is all zeros"
_DISTURBANCES: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("1 is added to all of {}", "a step that takes its mean away, as a variance does", lambda v: v + 1),
    (
        "the order of {} is reversed",
        "a sum or a mean that is taken before its entries meet their partners",
        lambda v: v[::-1],
    ),
    ("{} changes sign", "a square, an absolute value, or a product of two of its entries", np.negative),
    ("{} is doubled", "a step that divides by its size, or keeps only its signs", lambda v: 2 * v),
]


def repeatability(inquiry: Inquiry) -> Finding | None:
    first = inquiry.wrong[0]
    again = inquiry.sample(first.case)
    if (
        again
        and first.comparable
        and np.isfinite(first.actual).all()
        and not same(again.actual, first.actual)
    ):
        words = "Two calls on the same input give different results. Look for random numbers, `np.empty`, "
        return Finding("differs from call to call", words + "or a list that is kept between calls.")
    return None


def simpler_input(inquiry: Inquiry) -> Finding | None:
    """The changes of input that make every failure go away."""
    wrong = sorted(inquiry.wrong, key=lambda sample: -_variety(sample.case))[:_REPEATS]
    tries = [*simplifications(wrong[0].case), *shrinkings(wrong[0].case)]
    cures = {words: (look, _cures(inquiry, wrong, change)) for words, look, change in tries}
    if not any(case for _, case in cures.values()):
        for (a, _, first), (b, _, second) in combinations([t for t in tries if t[0].endswith(_ZEROS)], 2):
            both = _cures(inquiry, wrong, partial(_chained, first, second))
            cures[f"{a} and {b}"] = "the terms that these two are in", both
    cured = {words: case for words, (_, case) in cures.items() if case}
    for words in list(cured):  # Of two cures by one argument, the more drastic says less.
        milder = [other for other in cured if other != words and words.split("`")[1] in other.split("`")]
        if milder and " and " not in words and words.endswith((_ZEROS, "is 1")):
            del cured[words]
    if not cured:
        return None
    # So does a change that makes other arguments irrelevant, as W = 0 does.
    harm = {words: len(_ignored(inquiry, case)) for words, case in cured.items()}
    best = [words for words in cured if harm[words] == min(harm.values())][:2]
    look = listing(list(dict.fromkeys(cures[words][0] for words in best)), "and at")
    words = f"{inquiry.subject} is right when {listing(best, 'and also when')}, so look at {look}."
    return Finding(f"wrong, but right when {best[0].replace('`', '')}", words)


def _chained(first: Change, second: Change, case: Case) -> Case:
    return second(first(case))


def still_wrong(inquiry: Inquiry) -> Finding | None:
    """An input so simple that a single argument matters, on which it fails all the same."""
    case = inquiry.wrong[0].case
    for words, _, change in simplifications(case):
        sample = inquiry.sample(change(case)) if words.endswith(_ZEROS) else None
        left = set(_data(case)) - _ignored(inquiry, change(case)) - set(words.split("`")) if sample else set()
        if sample and sample.wrong and len(left) == 1 and len(_data(case)) > 2:
            name = left.pop()
            said = f"{inquiry.subject} is wrong even when {words}, where only `{name}` matters."
            return Finding(f"wrong use of {name}", f"{said} So start with how `{name}` enters.")
    return None


def _variety(case: Case) -> int:
    """Where all sizes differ, an experiment on one of them is on that one alone."""
    return len(
        {size for value in case.values() if isinstance(value, np.ndarray) for size in value.shape if size > 1}
    )


def _cures(inquiry: Inquiry, wrong: list[Sample], change: Change) -> Case | None:
    """One of the changed cases, if all that are allowed and worth anything come out right."""
    cured = []
    for sample in wrong:
        case = sample.case
        with contextlib.suppress(ValueError, TypeError, AttributeError):
            case = change(case)
        if repr(case) == repr(dict(sample.case)) or _is_trivial(inquiry, case):
            continue
        if not (found := inquiry.sample(case)) or found.wrong:
            return None
        cured.append(case)
    return cured[0] if 2 * len(cured) >= len(wrong) else None


def _is_trivial(inquiry: Inquiry, case: Case) -> bool:
    """Whether nothing is left to get wrong, as with a step of 0, or the input is not allowed."""
    expected, arrays = inquiry.expected(case), [v for v in case.values() if isinstance(v, np.ndarray)]
    if expected is None or not expected.any() or any(same(expected, array) for array in arrays):
        return True
    return _ignored(inquiry, case) >= set(_data(case))


def _data(case: Case) -> list[str]:
    return [name for name, value in case.items() if is_data(value)]


def _ignored(inquiry: Inquiry, case: Case) -> set[str]:
    """The arguments on which the right result does not depend, here."""
    expected = inquiry.expected(case)
    ignored = set()
    for name in _data(case) if expected is not None else ():
        value = case[name]
        others = (
            [case | {name: 0.6 * value[::-1] + 0.1}]
            if isinstance(value, np.ndarray)
            else inquiry.others(case, name)
        )
        results = [inquiry.expected(other) for other in others]
        if results and all(same(result, expected) for result in results):
            ignored.add(name)
    return ignored


def one_at_a_time(inquiry: Inquiry) -> Finding | None:
    """Where the arguments are columns of one table, the examples that it gets wrong on their own."""
    case = max((sample.case for sample in inquiry.wrong), key=lambda case: len(repr(case)))
    shapes = {getattr(value, "shape", ()) for value in case.values()}
    if len(shapes) > 1 or len(shapes.pop()) != 1:
        return None
    rows = list(zip(*case.values(), strict=True))[:40]
    tried = [inquiry.sample({name: np.array([x]) for name, x in zip(case, row, strict=True)}) for row in rows]
    wrong, right = ([s for s in tried if s and s.comparable and s.wrong == side] for side in (True, False))
    if not wrong or 4 * len(right) < len(tried):
        return None

    def examples(samples: list[Sample]) -> str:
        pairs = (", ".join(f"{value[0]:g}" for value in sample.case.values()) for sample in samples)
        return listing([f"({pair})" for pair in list(dict.fromkeys(pairs))[:4]])

    names = ", ".join(f"`{name}`" for name in case)
    words = f"Given one example at a time, it is wrong for ({names}) = {examples(wrong)}, "
    return Finding("wrong for some examples", words + f"and right for {examples(right)}.")


def blind_spot(inquiry: Inquiry) -> Finding | None:
    """A change to a whole array that the right result follows, and this one never does."""
    wrong = [sample for sample in inquiry.wrong if sample.comparable and (sample.actual % 1).any()][:_REPEATS]
    arrays = [name for name, value in inquiry.wrong[0].case.items() if isinstance(value, np.ndarray)]
    for name, (words, look, change) in product(arrays, _DISTURBANCES):
        pairs = [(old, inquiry.sample(old.case | {name: change(old.case[name])})) for old in wrong]
        due = [(old, new) for old, new in pairs if new and not same(new.expected, old.expected)]
        if len(due) > 2 and all(same(new.actual, old.actual) for old, new in due):
            said = f"{inquiry.subject} stays the same when {words.format(f'`{name}`')}, and it should not."
            return Finding(f"same when {words.format(name)}", f"{said} Look for {look}.")
    return None


def influences(inquiry: Inquiry) -> tuple[Finding | None, Finding | None]:
    """Change each argument in turn. First what has the wrong influence, then what the error depends on."""
    wrong = [sample for sample in inquiry.wrong if sample.comparable and np.isfinite(sample.actual).all()]
    roles = {name: _role(inquiry, wrong[:_REPEATS], name) for name in (_data(wrong[0].case) if wrong else ())}
    idle, meddling, clear, involved = (
        [f"`{name}`" for name in roles if roles[name] == role]
        for role in ("idle", "meddling", "clear", "involved")
    )
    first = second = None
    said = [f"does not change with {listing(idle, 'or')}, and it should"] * bool(idle)
    said += [f"changes with {listing(meddling)}, which should play no part in it"] * bool(meddling)
    if said:
        name = f"{listing(idle)} not used" if idle else f"depends on {listing(meddling)}"
        first = Finding(name.replace("`", ""), f"{inquiry.subject} {'. It '.join(said)}.")
    if clear:
        good, bad = listing(clear), listing(involved)
        look = f"the term that has {bad} in it" if involved else "a constant term"
        words = f"{inquiry.subject} responds rightly to {good}: the error stays the same. So look at {look}."
        second = Finding("one term is wrong", words)
    return first, second


def _role(inquiry: Inquiry, wrong: list[Sample], name: str) -> str:
    pairs = [(old, inquiry.sample(other)) for old in wrong for other in inquiry.others(old.case, name)]
    moves = [
        (new.actual - old.actual, new.expected - old.expected)
        for old, new in pairs
        if new and new.comparable and new.actual.shape == old.actual.shape
    ]
    yours, due = (sum(abs(move[side]).max() > 1e-7 for move in moves) for side in (0, 1))
    if not (yours and due):
        return "idle" if due > 2 else "meddling" if yours > 2 else ""
    return "clear" if all(np.allclose(*move, atol=1e-7) for move in moves) else "involved"
