"""Finding out what is wrong with an answer. It says only what it has seen.

The rules know nothing of any one exercise, so they serve a teacher's own as well.
"""

import contextlib

import numpy as np

from rbmcourse.checks.diagnosis import experiments, symptoms
from rbmcourse.checks.diagnosis.known import known_mistake, two_known_mistakes
from rbmcourse.checks.diagnosis.relations import relation
from rbmcourse.checks.diagnosis.traits import dividing_trait, often_right
from rbmcourse.checks.diagnosis.wrong_answer import Finding, WrongAnswer
from rbmcourse.checks.exercise import Special
from rbmcourse.checks.values import result_of

UNKNOWN = Finding(
    "wrong result",
    "This is not a mistake the check knows. Work through this input step by step.",
)


def diagnose(answer: WrongAnswer) -> Finding:
    """Up to three findings as one, under the name of the most telling."""
    if not answer.failures:
        return Finding(
            "differs from call to call",
            "It failed on this input, and passed when it was called again.",
        )
    known = known_mistake(answer)
    if answer.crash:
        return _crash(answer, known)
    if known:
        return known
    found: list[Finding] = []
    # An exercise may hold what no rule foresaw. The verdict stands all the same.
    with contextlib.suppress(Exception), np.errstate(all="ignore"):
        found = [finding for finding in _findings(answer) if finding][:3]
    return (
        Finding(found[0].name, "\n".join(finding.words for finding in found))
        if found
        else UNKNOWN
    )


def _crash(answer: WrongAnswer, known: Finding | None) -> Finding:
    """Report a crash first, whatever else is wrong."""
    assert answer.crash
    case, outcome = answer.crash
    crash = symptoms.raised(outcome)
    if known:
        return Finding(
            known.name,
            f"It {crash.name}. {crash.words}\n"
            f"On the inputs where it runs: {known.words}",
        )
    if isinstance(case, Special) and case.about:
        return Finding(crash.name, f"{crash.words}\nIn this input, {case.condition}.")
    return crash


def _findings(answer: WrongAnswer) -> list[Finding | None]:
    exercise = answer.exercise
    case, outcome, problem = answer.failures[0]
    special = symptoms.special_case(answer)
    if failure := symptoms.no_result(outcome):
        return [failure, special]
    shape = symptoms.form(
        outcome.value, result_of(exercise.solution, case), list(exercise.results)
    )
    if exercise.judge:
        said = Finding(
            "not what the question asks for", f"{problem[0].upper()}{problem[1:]}"
        )
        return [shape] if shape else [special, said]
    if order := symptoms.other_order(answer):
        return [order]
    if (
        not answer.wrong
        or answer.wrong[0].expected is None
        or (shape and shape.says_it_all)
    ):
        return [shape, special]

    parts = symptoms.right_parts(answer)
    related = relation(answer)
    if special or related:
        return [special, related, shape, parts]
    if shape:
        return [
            shape,
            parts,
            experiments.simpler_input(answer) or dividing_trait(answer),
        ]
    if both := two_known_mistakes(answer):
        return [both]
    if unsteady := experiments.repeatability(answer):
        return [unsteady]
    odd = symptoms.odd_values(answer)
    influence, term = experiments.influences(answer)
    if odd and odd.says_it_all:
        return [odd]
    entries = symptoms.right_entries(answer) or experiments.one_at_a_time(answer)
    simpler = dividing_trait(answer) or experiments.simpler_input(answer) or term
    blind_spot = None if influence else experiments.blind_spot(answer)
    found = [influence, entries, simpler, blind_spot, odd]
    if not any(found):
        found = [
            symptoms.same_order(answer)
            or symptoms.one_sided(answer)
            or often_right(answer)
        ]
    return [parts, *found]
