"""For an answer that is right at times: what sets its failing inputs apart."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from rbmcourse.checks.diagnosis.wrong_answer import Finding, WrongAnswer, guess
from rbmcourse.checks.exercise import Case


def dividing_trait(answer: WrongAnswer) -> Finding | None:
    failing = [list(_traits(case)) for case, _, problem in answer.trials if problem]
    passing = [set(_traits(case)) for case, _, problem in answer.trials if not problem]
    if min(len(failing), len(passing)) < 3:
        return None
    for trait in failing[0]:
        if all(trait in traits for traits in failing) and not any(
            trait in traits for traits in passing
        ):
            words = (
                f"Of {len(answer.trials)} inputs tried, it is wrong on just those "
                f"where {trait}."
            )
            return Finding(f"wrong when {trait.replace('`', '')}", words)
    return None


def often_right(answer: WrongAnswer) -> Finding | None:
    right = len(answer.trials) - len(answer.failures)
    if 3 * right < len(answer.trials):
        return None
    seen = (
        f"It is right on {right} of {len(answer.trials)} inputs tried, so most of it "
        "works."
    )
    look = (
        "any `if`, early `return` or last step of a loop, and at what you assume that "
        "this input is like"
    )
    return Finding("right on some inputs only", f"{seen} {guess(look)}")


def _traits(case: Case) -> Iterator[str]:
    numbers = {
        name: value for name, value in case.items() if isinstance(value, int | float)
    }
    arrays = {
        name: value
        for name, value in case.items()
        if isinstance(value, np.ndarray) and value.size
    }
    for name, array in arrays.items():
        yield from (
            f"`{name}` {trait}" for trait, holds in _of_array(array).items() if holds
        )
    for name, number in numbers.items():
        traits = {
            "is 0": number == 0,
            "is 1": number == 1,
            "is negative": number < 0,
            "is above 0.5": number > 0.5,
        }
        yield from (f"`{name}` {trait}" for trait, holds in traits.items() if holds)
    for a, b in permutations(numbers, 2):
        if type(numbers[a]) is type(numbers[b]) and numbers[a] > numbers[b]:
            yield f"`{a}` is above `{b}`"
    for divisor in (
        name
        for name, number in numbers.items()
        if isinstance(number, int) and number > 1
    ):
        counts = {
            f"`{name}`": number
            for name, number in numbers.items()
            if isinstance(number, int)
        }
        counts |= {
            f"the length of `{name}`": len(array)
            for name, array in arrays.items()
            if array.ndim
        }
        for words, count in counts.items():
            if left := count % numbers[divisor]:
                yield f"{words} is no multiple of `{divisor}`"
                yield f"{words}, divided by `{divisor}`, leaves {left}"


def _of_array(array: np.ndarray) -> dict[str, bool]:
    is_table = array.ndim == 2
    return {
        "has a single entry": array.size == 1,
        "has a single row": is_table and len(array) == 1,
        "has a single column": is_table and array.shape[1] == 1,
        "is square": is_table and len(array) == array.shape[1],
        "has an entry of 0": bool((array == 0).any()),
        "has a negative entry": bool((array < 0).any()),
        "has equal entries": len(np.unique(array)) < array.size,
    }
