"""Finding a simple relation between the wrong results and the right ones.

It has to hold on every case.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import permutations, product
from typing import Any

import numpy as np

from rbmcourse.checks.diagnosis.changes import Change, quantities
from rbmcourse.checks.diagnosis.slips import scalings, slips
from rbmcourse.checks.diagnosis.wrong_answer import Finding, Sample, WrongAnswer
from rbmcourse.checks.values import same

# A name, words that complete "Your result", and what turns one result into the other.
_OF_EXPECTED: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("always 0", "is always 0. Perhaps two of its terms cancel", np.zeros_like),
    ("opposite sign", "is the expected one with its sign changed", np.negative),
    ("one minus the result", "is 1 minus the expected one", lambda e: 1 - e),
    ("square root of the result", "is the square root of the expected one", np.sqrt),
    ("square of the result", "is the square of the expected one", np.square),
    ("signs lost", "is the expected one without its signs", abs),
    ("reciprocal", "is 1 divided by the expected one", lambda e: 1 / e),
    ("logarithm", "is the logarithm of the expected one", np.log),
    ("exponential", "is the exponential of the expected one", np.exp),
    (
        "decimals lost",
        "is the expected one cut to whole numbers, as in an array of integers",
        np.trunc,
    ),
    ("rounded", "is the expected one rounded to whole numbers", np.round),
    ("transposed", "is the transpose of the expected one", np.transpose),
    ("reversed", "is the expected one in reverse order", lambda e: e[::-1]),
    ("sorted", "is the expected one in increasing order", np.sort),
    ("shifted by one place", "has the first entry last", lambda e: np.roll(e, -1, -1)),
    ("shifted by one place", "has the last entry first", lambda e: np.roll(e, 1, -1)),
    (
        "running total",
        "is a running total of the expected one. Perhaps a variable is never reset",
        np.cumsum,
    ),
    (
        "summed",
        "is the sum of all the expected entries. Look for a sum with no `axis`",
        np.sum,
    ),
    (
        "averaged",
        "is the mean of all the expected entries. Look for a mean with no `axis`",
        np.mean,
    ),
    ("summed", "is the sum of the expected rows", lambda e: e.sum(axis=0)),
    ("summed", "is the sum of each expected row", lambda e: e.sum(axis=1)),
    (
        "first entry only",
        "is the first expected entry alone. Perhaps `return` is inside a loop",
        lambda e: e[:1],
    ),
    (
        "first entry only",
        "is just the first expected entry. Perhaps `return` is inside a loop",
        lambda e: e[0],
    ),
    (
        "last entry only",
        "is the last expected entry alone. Perhaps a loop overwrites it",
        lambda e: e[-1:],
    ),
    (
        "last entry only",
        "is just the last expected entry. Perhaps a loop overwrites it",
        lambda e: e[-1],
    ),
    (
        "first entry missing",
        "lacks the first expected entry, and has the rest right",
        lambda e: e[1:],
    ),
    (
        "last entry missing",
        "lacks the last expected entry, and has the rest right",
        lambda e: e[:-1],
    ),
]
_OF_ACTUAL: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("not averaged", "is an array, whose mean is the expected number", np.mean),
    ("not summed", "is an array, whose sum is the expected number", np.sum),
    (
        "not summed",
        "is a table, whose rows add up to the expected entries",
        lambda a: a.sum(axis=1),
    ),
    (
        "every row with every row",
        "is a table with the expected entries on its diagonal",
        np.diagonal,
    ),
]
_SCALES: dict[str, Callable[[float], float]] = {
    "times {}": lambda n: n,
    "divided by {}": lambda n: 1 / n,
    "divided by the square root of {}": lambda n: n**-0.5,
    "times n / (n − 1), where n is {}": lambda n: n / (n - 1),
}


def relation(answer: WrongAnswer) -> Finding | None:
    samples = _finite(answer.samples)
    wrong = [sample for sample in samples if sample.wrong]
    if len(wrong) < 2 or 2 * len(wrong) < len(answer.wrong):
        return None
    for finding, guess in _guesses(answer, wrong):
        holds = partial(_holds, guess)
        if all(map(holds, [*wrong, *samples])) and all(
            map(holds, _finite(answer.variations))
        ):
            return Finding(finding.name, f"{answer.subject} {finding.words}.")
    return None


def _finite(samples: list[Sample]) -> list[Sample]:
    return [
        s
        for s in samples
        if s.actual is not None
        and s.expected is not None
        and np.isfinite(s.actual).all()
    ]


def _holds(guess: Callable[[Sample], tuple[Any, Any]], sample: Sample) -> bool:
    with contextlib.suppress(Exception), np.errstate(all="ignore"):
        actual, guessed = guess(sample)
        if guessed is None or np.iscomplexobj(guessed) or np.iscomplexobj(actual):
            return False
        return same(np.asarray(actual, float), np.asarray(guessed, float))
    return False


def _guesses(
    answer: WrongAnswer, wrong: list[Sample]
) -> Iterator[tuple[Finding, Callable[[Sample], Any]]]:
    """Possible findings, each with a function that gives two equal things if so."""
    for name, words, change in _OF_EXPECTED:
        # For example, the running total of one number is that number.
        changes_nothing = partial(_keeps_the_numbers, change)
        if all(_holds(changes_nothing, each) for each in wrong):
            continue
        yield (
            Finding(name, words),
            partial(lambda change, s: (s.actual, change(s.expected)), change),
        )
    reshaped = Finding(
        "right numbers, wrong shape", "has the right numbers, in the right order"
    )
    yield reshaped, lambda s: (s.actual.ravel(), s.expected.ravel())
    for name, words, change in _OF_ACTUAL:
        yield (
            Finding(name, words),
            partial(lambda change, s: (change(s.actual), s.expected), change),
        )
    comparable = all(sample.comparable for sample in wrong)
    if comparable:
        yield from _factors(wrong, "")
        yield from _shifts(wrong)
        for multiple, guess in _factors(
            [replace(s, actual=s.actual**2) for s in wrong], ""
        ):
            squared = partial(
                lambda guess, s: guess(replace(s, actual=s.actual**2)), guess
            )
            yield (
                Finding(
                    "square root of a multiple", f"has a square that {multiple.words}"
                ),
                squared,
            )
        # An update is a step away from one of its arguments.
        for name, value in wrong[0].case.items():
            if isinstance(value, np.ndarray) and all(
                np.shape(s.case[name]) == s.actual.shape for s in wrong
            ):
                yield (
                    Finding("unchanged", f"is just `{name}`, unchanged"),
                    partial(_unchanged, name),
                )
                yield from _factors(wrong, name)
    largest = max((sample.case for sample in wrong), key=lambda case: len(repr(case)))
    discrete = not any((sample.expected % 1).any() for sample in wrong)

    def with_slip(change: Change, sample: Sample) -> tuple[Any, Any]:
        return sample.actual, answer.expected(change(sample.case))

    possible = list(slips(largest))
    if not discrete:
        possible += scalings(largest)
    for slip in possible:
        name = f"as if for {slip.words}".replace("`", "")
        finding = Finding(name, f"is the right one for {slip.words}{slip.remark}")
        yield finding, partial(with_slip, slip.change)


def _keeps_the_numbers(change: Callable[[Any], Any], sample: Sample) -> tuple[Any, Any]:
    return np.ravel(change(sample.expected)), np.ravel(sample.expected)


def _unchanged(name: str, sample: Sample) -> tuple[Any, Any]:
    return sample.actual, sample.case[name]


def _scales(wrong: Sequence[Sample]) -> Iterator[tuple[str, Callable[[Sample], float]]]:
    """Factors that vary with the case."""

    def scale(formula: Callable[..., float], *names: str) -> Callable[[Sample], float]:
        return lambda sample: formula(
            *(float(quantities(sample.case)[name]) for name in names)
        )

    yield "", lambda _: 1.0
    known = [quantities(sample.case) for sample in wrong]
    varying = [
        name for name in known[0] if len({sizes.get(name) for sizes in known}) > 1
    ]
    for (words, formula), name in product(_SCALES.items(), varying):
        yield words.format(name), scale(formula, name)
    for above, below in permutations(varying, 2):
        yield (
            f"times {above} and divided by {below}",
            scale(lambda a, b: a / b, above, below),
        )


def _factors(
    wrong: list[Sample], start: str
) -> Iterator[tuple[Finding, Callable[[Sample], Any]]]:
    def guess(
        factor: Callable[[Sample], float], number: float, sample: Sample
    ) -> tuple[Any, Any]:
        origin = sample.case[start] if start else 0
        return sample.actual, origin + number * factor(sample) * (
            sample.expected - origin
        )

    first = wrong[-1]
    origin = first.case[start] if start else 0
    actual = np.ravel(first.actual - origin)
    expected = np.ravel(first.expected - origin)
    subject = (
        f"differs from `{start}` by the expected step"
        if start
        else "is the expected one"
    )
    for words, factor in _scales(wrong):
        with contextlib.suppress(ArithmeticError, ValueError, KeyError, TypeError):
            ratio = (
                float(actual @ expected) / float(expected @ expected) / factor(first)
            )
            number = Fraction(ratio).limit_denominator(100)
            if number and abs(number - ratio) < 1e-4:
                by = " and ".join(filter(None, [_in_words(number), words]))
                yield (
                    Finding("off by a factor", f"{subject} {by}"),
                    partial(guess, factor, float(number)),
                )


def _in_words(factor: Fraction) -> str:
    if factor == 1:
        return ""
    return f"divided by {1 / factor}" if factor.numerator == 1 else f"times {factor}"


def _shifts(wrong: list[Sample]) -> Iterator[tuple[Finding, Callable[[Sample], Any]]]:
    first = wrong[-1]
    gap = float(np.mean(first.actual - first.expected))
    words = (
        f"is always {abs(gap):.4g} {'above' if gap > 0 else 'below'} the expected one"
    )
    yield Finding("off by a constant", words), lambda s: (s.actual, s.expected + gap)
    for slope in (2, 0.5, -2):
        shift = float(np.mean(first.actual - slope * first.expected))
        words = (
            f"is {slope} times the expected one, {'plus' if shift > 0 else 'minus'} "
            f"{abs(shift):.4g}"
        )
        line = partial(
            lambda slope, shift, s: (s.actual, slope * s.expected + shift), slope, shift
        )
        yield Finding("stretched and shifted", words), line
    for name in first.case:
        for sign, word in ((1, "plus"), (-1, "minus")):
            guess = partial(
                lambda name, sign, s: (s.actual, s.expected + sign * s.case[name]),
                name,
                sign,
            )
            yield (
                Finding(f"off by {name}", f"is the expected one {word} `{name}`"),
                guess,
            )
