"""Calling a wrong answer on inputs chosen to locate its mistake."""

import contextlib
from collections.abc import Callable
from enum import Enum, auto
from itertools import product
from typing import Any

import numpy as np

from rbmcourse.checks.diagnosis.changes import Change, shrinkings, simplifications
from rbmcourse.checks.diagnosis.wrong_answer import (
    Finding,
    Sample,
    WrongAnswer,
    guess,
    is_data,
)
from rbmcourse.checks.exercise import Case
from rbmcourse.checks.values import listing, same

_REPEATS = 6  # Failing cases on which an experiment has to agree.
_ENOUGH = 3  # Trials that must bear a claim out, with none against it.
_DISTURBANCES: list[tuple[str, str, Callable[[Any], Any]]] = [
    (
        "1 is added to all of {}",
        "a step that takes its mean away, as a variance does",
        lambda v: v + 1,
    ),
    (
        "the order of {} is reversed",
        "a sum or a mean that is taken before its entries meet their partners",
        lambda v: v[::-1],
    ),
    (
        "{} changes sign",
        "a square, an absolute value, or a product of two of its entries",
        np.negative,
    ),
    (
        "{} is doubled",
        "a step that divides by its size, or keeps only its signs",
        lambda v: 2 * v,
    ),
]


def repeatability(answer: WrongAnswer) -> Finding | None:
    first = answer.wrong[0]
    again = answer.sample(first.case)
    is_finite = first.comparable and np.isfinite(first.actual).all()
    if again and is_finite and not same(again.actual, first.actual):
        words = (
            "Two calls on the same input give different results. Look for random "
            "numbers, `np.empty`, or a list that is kept between calls."
        )
        return Finding("differs from call to call", words)
    return None


def simpler_input(answer: WrongAnswer) -> Finding | None:
    """Find changes of input that end every failure, and do not make it trivial."""
    wrong = sorted(answer.wrong, key=lambda sample: -_variety(sample.case))
    tries = [*simplifications(wrong[0].case), *shrinkings(wrong[0].case)]
    cures = [tried for tried in tries if _cures(answer, wrong, tried.change)]
    mild = [cure for cure in cures if not cure.is_drastic]
    is_coarse = not any(
        (sample.actual % 1).any() for sample in wrong if sample.comparable
    )
    # A drastic change hides many a mistake.
    if mild or is_coarse or answer.only_special:
        cures = mild
    cures = list({cure.place: cure for cure in reversed(cures)}.values())[::-1]
    if not cures:
        return None
    when = listing([cure.words for cure in cures[:2]], "and also when")
    look = listing(list(dict.fromkeys(cure.look for cure in cures[:2])), "and at")
    words = f"{answer.subject} is right in every trial when {when}. {guess(look)}"
    return Finding(f"wrong, but right when {cures[0].words.replace('`', '')}", words)


def _variety(case: Case) -> int:
    """How many different sizes the case has. The more, the clearer an experiment."""
    arrays = [value for value in case.values() if isinstance(value, np.ndarray)]
    return len({size for array in arrays for size in array.shape if size > 1})


def _cures(answer: WrongAnswer, wrong: list[Sample], change: Change) -> bool:
    """Whether the change ends enough failures, and leaves none on any other input."""

    def tried(before: Case) -> Sample | None:
        with contextlib.suppress(ValueError, TypeError, AttributeError, IndexError):
            case = change(before)
            return answer.sample(case) if _changed(before, case) else None
        return None

    cured = 0
    for sample in wrong:
        if found := tried(sample.case):
            if found.wrong:
                return False
            cured += not _is_trivial(answer, sample.case, found.case)
    others = [case for case, _, _ in answer.trials]
    others += [_with_lists_reversed(case) for case in others]
    for case in (sample.case for sample in wrong[:_ENOUGH]):
        others += [
            other for name in _data(case) for other in answer.far_others(case, name)
        ]
    if cured < max(_ENOUGH, len(wrong) / 3) or any(
        found and found.wrong for found in map(tried, others)
    ):
        return False
    return not answer.is_out_of_time


def _with_lists_reversed(case: Case) -> Case:
    lists = [name for name, value in case.items() if isinstance(value, list)]
    return case | {
        name: case[name][::-1]
        for name in lists
        if all(isinstance(x, float) for x in case[name])
    }


def _is_trivial(answer: WrongAnswer, before: Case, case: Case) -> bool:
    """Whether nearly any code would be right on this case, as with a step of 0."""
    expected = answer.expected(case)
    arrays = [value for value in case.values() if isinstance(value, np.ndarray)]
    if not expected.any() or any(same(expected, array) for array in arrays):
        return True
    return bool(
        _ignored(answer, case) - _ignored(answer, before) - _changed(before, case)
    )


def _changed(before: Case, after: Case) -> set[str]:
    return {name for name in before if before[name] is not after[name]}


def _data(case: Case) -> list[str]:
    return [name for name, value in case.items() if is_data(value)]


def _ignored(answer: WrongAnswer, case: Case) -> set[str]:
    """The arguments on which the right result does not depend, here."""
    expected = answer.expected(case)
    if expected is None:
        return set()
    ignored = set()
    for name in _data(case):
        value = case[name]
        if isinstance(value, np.ndarray):
            others = [case | {name: 0.6 * value[::-1] + 0.1}]
        else:
            others = list(answer.others(case, name))
        results = [answer.expected(other) for other in others]
        if results and all(same(result, expected) for result in results):
            ignored.add(name)
    return ignored


def one_at_a_time(answer: WrongAnswer) -> Finding | None:
    """If the arguments are columns of one table, find the rows that it gets wrong."""
    case = max(
        (sample.case for sample in answer.wrong), key=lambda case: len(repr(case))
    )
    shapes = {getattr(value, "shape", ()) for value in case.values()}
    if len(shapes) > 1 or len(shapes.pop()) != 1:
        return None
    rows = list(zip(*case.values(), strict=True))[:40]
    tried = [
        answer.sample({name: np.array([x]) for name, x in zip(case, row, strict=True)})
        for row in rows
    ]
    usable = [sample for sample in tried if sample and sample.comparable]
    wrong = [sample for sample in usable if sample.wrong]
    right = [sample for sample in usable if not sample.wrong]
    if not wrong or 4 * len(right) < len(tried):
        return None

    def examples(samples: list[Sample]) -> str:
        pairs = (
            ", ".join(f"{value[0]:g}" for value in sample.case.values())
            for sample in samples
        )
        return listing([f"({pair})" for pair in list(dict.fromkeys(pairs))[:4]])

    names = ", ".join(f"`{name}`" for name in case)
    words = (
        f"Given one example at a time, it is wrong for ({names}) = {examples(wrong)}, "
    )
    return Finding(
        "wrong for some examples", words + f"and right for {examples(right)}."
    )


def blind_spot(answer: WrongAnswer) -> Finding | None:
    """Find a change to an array that moves the right result, and never this one."""
    wrong = [
        sample
        for sample in answer.wrong
        if sample.comparable and (sample.actual % 1).any()
    ][:_REPEATS]
    arrays = [
        name
        for name, value in answer.wrong[0].case.items()
        if isinstance(value, np.ndarray)
    ]
    for name, (words, look, change) in product(arrays, _DISTURBANCES):
        pairs = [
            (old, answer.sample(old.case | {name: change(old.case[name])}))
            for old in wrong
        ]
        due = [
            (old, new)
            for old, new in pairs
            if new and not same(new.expected, old.expected)
        ]
        if len(due) > 2 and all(same(new.actual, old.actual) for old, new in due):
            when = words.format(f"`{name}`")
            said = (
                f"{answer.subject} stays the same when {when}, and the right one does "
                "not."
            )
            return Finding(
                f"same when {words.format(name)}", f"{said} A guess: look for {look}."
            )
    return None


def influences(answer: WrongAnswer) -> tuple[Finding | None, Finding | None]:
    """Change each argument in turn.

    The first finding is an argument with the wrong influence. The second is what the
    error depends on.
    """
    samples = sorted(answer.samples, key=lambda sample: not sample.wrong)
    samples = [
        sample
        for sample in samples
        if sample.comparable and np.isfinite(sample.actual).all()
    ]
    if not any(sample.wrong for sample in samples):
        return None, None
    names: dict[_Role, list[str]] = {role: [] for role in _Role}
    for name in _data(samples[0].case):
        names[_role(answer, samples[: 2 * _REPEATS], name)].append(f"`{name}`")

    influence = None
    if idle := names[_Role.IDLE]:
        words = (
            f"does not change with {listing(idle, 'or')} in any trial, and the right "
            "one does."
        )
        influence = Finding(
            f"no effect of {listing(idle)}".replace("`", ""),
            f"{answer.subject} {words}",
        )
    elif meddling := names[_Role.MEDDLING]:
        words = (
            f"changes with {listing(meddling)}, and the right one does not in any "
            "trial."
        )
        influence = Finding(
            f"depends on {listing(meddling)}".replace("`", ""),
            f"{answer.subject} {words}",
        )
    if not names[_Role.CLEAR]:
        return influence, None
    involved = names[_Role.INVOLVED]
    look = (
        f"the terms with {listing(involved, 'or')}" if involved else "a constant term"
    )
    seen = (
        "The gap to the right result stays the same when "
        f"{listing(names[_Role.CLEAR], 'or')} changes."
    )
    return influence, Finding("partly right", f"{seen} {guess(look)}")


class _Role(Enum):
    IDLE = auto()  # It should move the result, and does not.
    MEDDLING = auto()  # It moves the result, and should not.
    CLEAR = auto()  # It moves the result as it should.
    INVOLVED = auto()
    UNKNOWN = auto()


def _role(answer: WrongAnswer, samples: list[Sample], name: str) -> _Role:
    yours = due = 0
    is_clear = True
    for old in samples:
        for other in answer.far_others(old.case, name):
            if not (new := answer.sample(other)):
                continue
            own_move = _move(old.actual, new.actual)
            due_move = _move(old.expected, new.expected)
            yours += not np.allclose(own_move, 0, atol=1e-7)
            due += not np.allclose(due_move, 0, atol=1e-7)
            is_clear &= own_move.shape == due_move.shape and np.allclose(
                own_move, due_move, atol=1e-7
            )
    if yours and due:
        return _Role.CLEAR if is_clear and due >= _ENOUGH else _Role.INVOLVED
    if due >= _ENOUGH:
        return _Role.IDLE
    return _Role.MEDDLING if yours >= _ENOUGH else _Role.UNKNOWN


def _move(old: Any, new: Any) -> Any:
    """NaN for a change of shape, or a crash."""
    return np.asarray(
        new - old if new is not None and new.shape == old.shape else np.nan
    )
