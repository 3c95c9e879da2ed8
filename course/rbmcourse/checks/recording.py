"""A teacher's exercise as students get it: its inputs and results, with no code."""

import pickle
import pickletools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rbmcourse.checks.exercise import (
    PREVIEW_SEED,
    VISIBLE_SEEDS,
    Case,
    Exercise,
    Recorded,
)
from rbmcourse.checks.values import Replay, result_of

OWN_MODULES = "rbmcourse.exercises.own_"  # How the names of a teacher's modules start.


def record(exercise: Exercise) -> Recorded:
    """The exercise as data. Pickle stores only the names of functions, never code."""
    draws = {seed: exercise.draw(seed) for seed in (*VISIBLE_SEEDS, PREVIEW_SEED)}
    if inputs_hold_code(exercise):
        draws = {seed: [] for seed in draws}
    cases = [case for drawn in draws.values() for case in drawn]
    left_to_grader = bool(exercise.judge) or not cases
    if left_to_grader:
        cases = []

    mistakes = []
    for mistake in exercise.mistakes:
        if mistake.imitate and not mistake.recognise:
            mistakes.append(
                replace(mistake, imitate=_imitation(mistake.imitate, cases))
            )
    return Recorded(
        name=exercise.name,
        solution=Replay([(case, result_of(exercise.solution, case)) for case in cases]),
        cases=Replay([]),
        hints=exercise.hints,
        mistakes=mistakes,
        uses=exercise.uses,
        random=exercise.random,
        in_place=exercise.in_place,
        practice=exercise.practice,
        results=exercise.results,
        draws=draws,
        left_to_grader=left_to_grader,
    )


def _imitation(imitate: Callable[..., Any], cases: Sequence[Case]) -> Replay:
    """A mistake's results and errors. Where it fails helps to recognise it."""
    results: list[tuple[Case, Any]] = []
    for case in cases:
        try:
            results.append((case, result_of(imitate, case)))
        except np.linalg.LinAlgError:
            results.append((case, np.linalg.LinAlgError()))
        except (ValueError, IndexError):
            results.append((case, ValueError()))
    return Replay(results)


def inputs_hold_code(exercise: Exercise) -> bool:
    """Whether a case holds something that only the teacher's module defines."""
    stored = pickle.dumps([exercise.draw(seed) for seed in VISIBLE_SEEDS])
    texts = [
        argument
        for _, argument, _ in pickletools.genops(stored)
        if isinstance(argument, str)
    ]
    return any(text.startswith(OWN_MODULES) for text in texts)


def losses(exercise: Exercise) -> Iterator[str]:
    """What else a student's check loses when the exercise goes as a recording."""
    if inputs_hold_code(exercise):
        yield "its inputs hold your code, so only the grader can run it"
    elif exercise.judge:
        yield (
            "its `judge` is code, so students see only that it runs, and the grader "
            "judges it"
        )
    else:
        for mistake in exercise.mistakes:
            if mistake.recognise:
                yield (
                    "`recognise` is code, so only the grader names the mistake "
                    f"“{mistake.name}”"
                )
