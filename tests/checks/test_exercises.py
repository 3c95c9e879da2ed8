"""Every exercise against right and wrong answers: in the notebook's way, and through the grader."""

import textwrap

import pytest

import answers_rbm
import answers_ridge
from rbmcourse.checks.calling import assistance, observe, replaced
from rbmcourse.checks.catalogue import catalogue, find
from rbmcourse.checks.judging import VISIBLE_SEED, examine
from support import (
    ASSIGNMENTS,
    cell,
    full_marks,
    grade,
    mistakes,
    release,
    scores,
    solved,
    without_experiments,
)

ANSWERS = answers_ridge.ANSWERS | answers_rbm.ANSWERS
RELEASES = {name: release(name) for name in ASSIGNMENTS}
HOME = {exercise: name for name, notebook in RELEASES.items() for exercise in full_marks(notebook)}


def source(name, body):
    signature = cell(RELEASES[HOME[name]], name).source.partition("\n")[0]
    return f"{signature}\n{textwrap.indent(body, '    ')}"


def verdict(name, body, seed):
    exercise, namespace = find(name), {}
    exec(cell(RELEASES[HOME[name]], "setup").source + "\n" + source(name, body), namespace)

    def call(cases, assisted):
        with replaced(namespace, assistance(exercise, namespace) if assisted else {}):
            return [observe(namespace[name], case) for case in cases]

    return examine(exercise, call, seed)


def test_every_exercise_has_hints_and_several_right_and_wrong_answers():
    assert ANSWERS.keys() == HOME.keys() == {name for name, e in catalogue().items() if not e.practice}
    for name, answers in ANSWERS.items():
        wrong = sum(bool(mistake) for _, mistake in answers)
        assert wrong >= 2 and len(answers) - wrong >= 2 and find(name).hints, name


@pytest.mark.parametrize(
    ("name", "number"), [(name, i) for name in ANSWERS for i in range(len(ANSWERS[name]))]
)
def test_diagnosis_and_verdict_on_other_seeds(name, number):
    body, mistake = ANSWERS[name][number]
    assert verdict(name, body, VISIBLE_SEED).mistake == mistake
    assert {verdict(name, body, str(seed)).passed for seed in range(3)} == {not mistake}


ROUNDS = [
    (assignment, number)
    for assignment in ASSIGNMENTS
    for number in range(max(len(ANSWERS[name]) for name in full_marks(RELEASES[assignment])))
]


@pytest.mark.parametrize(("assignment", "number"), ROUNDS)
def test_scores_in_a_real_kernel(assignment, number):
    """Answer number `number` to every exercise, in one notebook, so each also sits on others' bugs."""
    points = full_marks(RELEASES[assignment])
    chosen = {name: ANSWERS[name][number] for name in points if number < len(ANSWERS[name])}
    submitted = solved(assignment, **{name: source(name, body) for name, (body, _) in chosen.items()})
    graded = grade(without_experiments(submitted), without_experiments(release(assignment)))
    expected = {name: mistake for name, (_, mistake) in chosen.items() if mistake}
    assert mistakes(graded) == expected
    assert scores(graded) == points | dict.fromkeys(expected, 0)
