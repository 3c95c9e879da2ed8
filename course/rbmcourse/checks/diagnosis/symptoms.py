"""What the results themselves show: their form, their values, and which are right."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np

from rbmcourse.checks.diagnosis.wrong_answer import Finding, WrongAnswer, guess
from rbmcourse.checks.exercise import Outcome, Special, Symptom
from rbmcourse.checks.values import as_array, close, listing, parts, result_of, same

_REGIONS = {
    "first entry": (1, np.s_[:1]),
    "last entry": (1, np.s_[-1:]),
    "first row": (2, np.s_[:1]),
    "last row": (2, np.s_[-1:]),
    "first column": (2, np.s_[:, :1]),
    "last column": (2, np.s_[:, -1:]),
}


def no_result(outcome: Outcome) -> Finding | None:
    if outcome.error:
        return raised(outcome)
    if outcome.value is None:
        words = (
            "On this input it gives None. Perhaps no `return` is reached: printing a "
            "result does not return it. Or it returns what `print`, `sort` or `append` "
            "gives, which is None."
        )
        return Finding("returns nothing", words)
    return None


def raised(outcome: Outcome) -> Finding:
    if outcome.error == "NameError":
        advice = "Check its spelling, and run the cell that defines it."
        return Finding(
            Symptom.UNKNOWN_NAME.label,
            f"{outcome.detail}\n{advice}",
            Symptom.UNKNOWN_NAME,
        )
    if outcome.error in ("ImportError", "ModuleNotFoundError"):
        return Finding(
            Symptom.MISSING_PACKAGE.label,
            f"{outcome.detail}\nnumpy is all that you need.",
            Symptom.MISSING_PACKAGE,
        )
    return Finding(f"raises {outcome.error}", outcome.detail)


def form(
    actual: Any, expected: Any, names: list[str], subject: str = "Your result"
) -> Finding | None:
    if not isinstance(expected, list | np.ndarray):
        return _form_of_other_data(actual, expected, subject)
    both_lists = isinstance(expected, list) and isinstance(actual, list)
    if (
        both_lists
        and len(actual) != len(expected)
        and not names
        and as_array(expected) is None
    ):
        return Finding(
            "wrong length",
            f"{subject} has {len(actual)} items, and should have {len(expected)}.",
        )
    if isinstance(expected, list):
        names = names or [f"result {number + 1}" for number in range(len(expected))]
        if (items := parts(actual, len(expected))) is None:
            words = (
                f"Return {len(expected)} results, separated by commas: "
                f"{listing(names)}."
            )
            return Finding("wrong number of results", words, says_it_all=True)
        found = (
            form(a, e, [], f"Your {name}")
            for name, a, e in zip(names, items, expected, strict=False)
        )
        return next(filter(None, found), None)
    if (array := as_array(actual)) is None:
        what = (
            "several arrays of different shapes"
            if isinstance(actual, list)
            else _kind(actual)
        )
        an_array = f"an array of numbers, of shape {expected.shape}"
        wanted = an_array if expected.ndim else "a number"
        words = f"{subject} is {what}, and should be {wanted}."
        return Finding(
            "wrong type",
            f"{words} Print what you return: a function may give more than you want.",
        )
    if expected.ndim == 1 and array.shape == (len(expected), 1):
        shapes = (
            f"{subject} has shape {array.shape}, and should have {expected.shape}. "
        )
        return Finding(
            "column instead of flat array",
            shapes + "Mixing the two broadcasts into a square table.",
            says_it_all=True,
        )
    if array.shape != expected.shape:
        wanted = (
            f"have shape {expected.shape}" if expected.ndim else "be a single number"
        )
        has = f"has shape {array.shape}" if array.ndim else "is a single number"
        words = f"{subject} {has}, and should {wanted}."
        if array.ndim == 1 < expected.ndim and array.size > max(expected.shape):
            words += (
                " It has been flattened. `np.insert` and `np.append` do that, unless "
                "they are given an `axis`."
            )
        elif 0 < array.ndim < expected.ndim:
            words += (
                " An axis has gone. Look for a sum, an index or a squeeze that removes "
                "it."
            )
        return Finding("wrong shape", words)
    return None


def _form_of_other_data(actual: Any, expected: Any, subject: str) -> Finding | None:
    if type(actual) is not type(expected):
        return Finding(
            "wrong type",
            f"{subject} is {_kind(actual)}, and should be {_kind(expected)}.",
        )
    if isinstance(expected, str) and actual != expected:
        if "".join(actual.casefold().split()) == "".join(expected.casefold().split()):
            return Finding(
                "wrong spacing or case",
                f"{subject} differs only in its spaces or its capitals.",
            )
    elif isinstance(expected, dict | frozenset) and set(actual) != set(expected):
        what = "keys" if isinstance(expected, dict) else "members"
        lacking = ", ".join(sorted(set(expected) - set(actual))[:5])
        spare = ", ".join(sorted(set(actual) - set(expected))[:5])
        faults = [
            f"lacks {lacking}" if lacking else "",
            f"should not have {spare}" if spare else "",
        ]
        return Finding(
            f"wrong {what}", f"{subject} {', and '.join(filter(None, faults))}."
        )
    elif isinstance(expected, dict) and not same(actual, expected):
        wrong = listing(
            [key for key in expected if not same(actual[key], expected[key])][:5]
        )
        return Finding(
            "wrong values", f"{subject} has the right keys, and is wrong at {wrong}."
        )
    return None


def _kind(value: Any) -> str:
    kinds = {
        str: "a string",
        dict: "a dict",
        frozenset: "a set",
        list: "a list",
        np.ndarray: "numeric",
    }
    return kinds.get(type(value), str(value))


def special_case(answer: WrongAnswer) -> Finding | None:
    case = answer.failures[0][0]
    if not (answer.only_special and isinstance(case, Special)) or not case.about:
        return None
    control = answer.sample(case.control) if case.control else None
    if control and control.wrong:
        return None
    name = f"wrong when {case.condition.replace('`', '')}"
    return Finding(
        name,
        "It is right on the ordinary inputs tried, and wrong on one where "
        f"{case.about}.",
    )


def other_order(answer: WrongAnswer) -> Finding | None:
    count = len(answer.verdicts_by_part)
    names = answer.name_of
    pairs = [
        (parts(o.value, count), result_of(answer.exercise.solution, case))
        for case, o, _ in answer.trials
    ]
    for order in permutations(range(count)) if 1 < count < 5 else ():
        if all(
            actual and same([actual[place] for place in order], expected)
            for actual, expected in pairs
        ):
            words = (
                "All your results are right. Return them in this order: "
                f"{', '.join(map(names, range(count)))}."
            )
            return Finding("results in another order", words)
    return None


def right_parts(answer: WrongAnswer) -> Finding | None:
    verdicts = answer.verdicts_by_part
    if not any(verdicts):
        return None
    good = [answer.name_of(i) for i, is_right in enumerate(verdicts) if is_right]
    bad = [answer.name_of(i) for i, is_right in enumerate(verdicts) if not is_right]
    words = f"Your {_with_verb(good)} right, and your {_with_verb(bad)} not."
    return Finding(f"wrong {listing(bad)}", words)


def _with_verb(names: list[str]) -> str:
    verb = "are" if len(names) > 1 else "is"
    return f"{listing(names)} {verb}"


def right_entries(answer: WrongAnswer) -> Finding | None:
    samples = [
        sample
        for sample in answer.wrong
        if sample.comparable and sample.actual.size > 1
    ]
    if len(samples) < 2:
        return None
    masks = [close(sample.actual, sample.expected) for sample in samples]
    for words, (dimensions, region) in _REGIONS.items():
        fitting = [
            mask
            for mask in masks
            if mask.ndim == dimensions and mask[region].size < mask.size
        ]
        if len(fitting) > 1 and all(
            mask[region].all() for mask in masks if mask.ndim == dimensions
        ):
            rest = sum(mask.sum() - mask[region].size for mask in fitting)
            if 2 * rest < sum(mask.size - mask[region].size for mask in fitting):
                return Finding(
                    f"only the {words} is right",
                    f"{answer.subject} has its {words} right, and goes wrong "
                    "elsewhere.",
                )
        if len(fitting) > 1 and all(
            (~mask).sum() == (~mask[region]).sum() for mask in fitting
        ):
            return Finding(
                f"wrong {words}", f"{answer.subject} is right except for its {words}."
            )
    return next(_ranges(answer), None)


def _ranges(answer: WrongAnswer) -> Iterator[Finding]:
    """For a function of each entry alone, the entries that it gets wrong."""
    samples = [sample for sample in answer.samples if sample.comparable]
    for name in samples[0].case:
        if not all(
            isinstance(s.case[name], np.ndarray)
            and s.case[name].shape == s.actual.shape
            for s in samples
        ):
            continue
        entries = np.concatenate([sample.case[name].ravel() for sample in samples])
        right = np.concatenate(
            [close(sample.actual, sample.expected).ravel() for sample in samples]
        )
        for word, inside in (("wrong", ~right), ("right", right)):
            if min(inside.sum(), (~inside).sum()) >= 5:
                low = entries[inside].min()
                high = entries[inside].max()
                if not ((low <= entries[~inside]) & (entries[~inside] <= high)).any():
                    where = (
                        f"is {low:.4g}"
                        if low == high
                        else f"lies between {low:.4g} and {high:.4g}"
                    )
                    words = (
                        f"Of the entries tried, it gets {word} just those where "
                        f"`{name}` {where}."
                    )
                    yield Finding("wrong for some values", words)


def same_order(answer: WrongAnswer) -> Finding | None:
    samples = [sample for sample in answer.samples if sample.comparable]
    expected = np.concatenate([[], *(sample.expected.ravel() for sample in samples)])
    actual = np.concatenate([[], *(sample.actual.ravel() for sample in samples)])[
        expected.argsort()
    ]
    if len(set(actual)) < 12 or np.diff(actual).min() < -1e-9:
        return None
    words = "is larger exactly where the expected one is. " + guess(
        "the last step, for a function too many or too few"
    )
    return Finding("right order, wrong values", f"{answer.subject} {words}")


def one_sided(answer: WrongAnswer) -> Finding | None:
    """Which way it errs, and whether in size or only in sign."""
    wrong = [sample for sample in answer.wrong if sample.comparable]
    if len(wrong) < 6:
        return None
    if all(same(abs(sample.actual), abs(sample.expected)) for sample in wrong):
        words = (
            "has the right size, and at times the wrong sign. "
            f"{guess('any square, root or `abs`')}"
        )
        return Finding("wrong sign at times", f"{answer.subject} {words}")
    gaps = np.concatenate(
        [(s.actual - s.expected)[~close(s.actual, s.expected)] for s in wrong]
    )
    for word, is_so, cause in [
        ("low", gaps < 0, "leave out or take away"),
        ("high", gaps > 0, "add or count twice"),
    ]:
        if is_so.all():
            words = (
                f"is too {word} in every trial where it is wrong. "
                f"{guess(f'what you {cause}')}"
            )
            return Finding(f"too {word}", f"{answer.subject} {words}")
    return None


def odd_values(answer: WrongAnswer) -> Finding | None:
    samples = [sample for sample in answer.samples if sample.comparable]
    if not samples or not any(sample.wrong for sample in samples):
        return None
    actual = np.concatenate([np.ravel(sample.actual) for sample in samples])
    expected = np.concatenate([np.ravel(sample.expected) for sample in samples])
    subject = answer.subject
    tables = [
        sample for sample in samples if sample.actual.ndim and len(sample.actual) > 1
    ]
    if not np.isfinite(actual).all():
        words = (
            "holds NaN or infinity, on some inputs. Look for 0 / 0, the mean of "
            "nothing, an overflow, or the log or root of a negative."
        )
        return Finding("not a finite number", f"{subject} {words}")
    if (expected % 1).any() and not (actual % 1).any():
        words = (
            "holds whole numbers only. Look for a comparison, a rounding, `//`, or an "
            "array of integers."
        )
        return Finding("whole numbers only", f"{subject} {words}")
    if len(samples) > 2 and all(
        same(sample.actual, samples[0].actual) for sample in samples
    ):
        return Finding(
            "same result for every input",
            f"{subject} is the same on every input tried. Does it use the arguments, "
            "or notebook variables?",
            says_it_all=True,
        )
    if (
        len(tables) > 1
        and all((s.actual == s.actual[0]).all() for s in tables)
        and any((s.expected != s.expected[0]).any() for s in tables)
    ):
        what = "rows" if tables[0].actual.ndim > 1 else "entries"
        words = (
            f"has identical {what}. Look for a sum or a mean with no `axis`, or a loop "
            "that ignores its variable."
        )
        return Finding(f"identical {what}", f"{subject} {words}")
    at_most_one = expected.max(initial=0) <= 1
    is_outside = (actual < -1e-6).any() or (at_most_one and (actual > 1 + 1e-6).any())
    if len(expected) > 8 and expected.min() >= 0 and is_outside:
        if at_most_one:
            worst = actual[abs(actual - 0.5).argmax()]
            allowed = "lies between 0 and 1"
        else:
            worst = actual.min()
            allowed = "is 0 or more"
        return Finding(
            "impossible values",
            f"{subject} can be {worst:.4g}, while on the inputs tried every right "
            f"value {allowed}.",
        )
    if (abs(actual - expected) <= 0.01 * (abs(expected) + 0.1)).all():
        words = (
            "is always within about 1% of the right one, and not close enough. Look "
            "for rounding, a small constant that you add, or a loop that stops early."
        )
        return Finding("close, but not exact", f"{subject} {words}")
    return None
