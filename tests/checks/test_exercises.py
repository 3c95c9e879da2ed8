"""Every exercise against right and wrong answers: in the notebook's way, and through
the grader.
"""

import contextlib
import copy
import pickle
import textwrap

import numpy as np
import pytest

import answers_project
import answers_rbm
import answers_ridge
from rbmcourse.checks import passing
from rbmcourse.checks.answer import LocalAnswer
from rbmcourse.checks.catalogue import catalogue, find
from rbmcourse.checks.exercise import Service
from rbmcourse.checks.judging import confirm, examine
from rbmcourse.checks.questions import VariableExercise
from rbmcourse.checks.recording import record
from rbmcourse.notebook.questions import questions
from support import (
    ASSIGNMENTS,
    Graded,
    cell,
    master,
    release,
    run_cell,
    solved,
    without_experiments,
)

ANSWERS = answers_ridge.ANSWERS | answers_rbm.ANSWERS | answers_project.ANSWERS
QUESTIONS = [
    name
    for name, exercise in catalogue().items()
    if isinstance(exercise, VariableExercise)
]
CHOICES = [name for name in QUESTIONS if find(name).replies]
NUMBERS = [name for name in QUESTIONS if name not in CHOICES and not find(name).inspect]
FUNCTIONS = [name for name in catalogue() if name not in QUESTIONS]
RELEASES = {name: release(name) for name in ASSIGNMENTS}
POINTS = {
    name: {q.name: q.points for q in questions(RELEASES[name]) if q.automatic}
    for name in ASSIGNMENTS
}
HOME = {exercise: name for name in ASSIGNMENTS for exercise in POINTS[name]}


def source(name, body):
    signature = cell(RELEASES[HOME[name]], name).source.partition("\n")[0]
    return f"{signature}\n{textwrap.indent(body, '    ')}"


def test_every_exercise_has_two_hints_and_several_right_and_wrong_answers():
    assert all(len(exercise.hints) >= 2 for exercise in catalogue().values())
    assert (
        ANSWERS.keys()
        == HOME.keys()
        == {name for name, e in catalogue().items() if not e.practice}
    )
    for name, answers in ANSWERS.items():
        wrong = sum(bool(mistake) for _, mistake in answers)
        assert wrong >= 2 and len(answers) - wrong >= 2, name


@pytest.mark.parametrize(
    ("name", "number"),
    [(name, i) for name in ANSWERS for i in range(len(ANSWERS[name]))],
)
@pytest.mark.slow
def test_diagnosis_and_verdict_on_other_seeds(name, number):
    body, mistake = ANSWERS[name][number]
    namespace = run_cell(
        cell(RELEASES[HOME[name]], "setup").source + "\n" + source(name, body), {}
    )
    assert passing.verdicts_in(namespace).judge(name).verdict.mistake == mistake
    answer = passing.verdicts_in(namespace).answer(name, namespace[name])
    assert {confirm(find(name), answer, False, str(seed)) for seed in range(2)} == {
        not mistake
    }


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.slow
def test_every_listed_mistake_is_refused_under_its_own_name(name):
    """Those with an imitation are tried here.

    The others need an answer above that makes them.
    """
    exercise, tried = find(name), {mistake for _, mistake in ANSWERS.get(name, [])}
    for mistake in exercise.mistakes:
        if mistake.imitate:
            answer = LocalAnswer(exercise, Service(name, mistake.imitate), {})
            assert examine(exercise, answer).verdict.mistake == mistake.name
        else:
            assert mistake.name in tried


@pytest.mark.parametrize(
    "name",
    [
        name
        for name in FUNCTIONS
        if not find(name).judge and name not in answers_project.ANSWERS
    ],
)
@pytest.mark.slow
def test_a_recording_gives_the_same_verdicts_and_names_the_same_mistakes(name):
    exercise = find(name)
    recorded = pickle.loads(pickle.dumps(record(exercise)))

    def verdict(function):
        return examine(
            recorded, LocalAnswer(recorded, Service(name, function), {})
        ).verdict

    assert verdict(exercise.solution).passed
    for mistake in exercise.mistakes:
        if mistake.imitate and not mistake.recognise:
            assert verdict(mistake.imitate).mistake == mistake.name


@pytest.mark.slow
@pytest.mark.parametrize("name", NUMBERS)
def test_a_number_is_judged_and_never_given_away(name):
    def verdict(value):
        return passing.verdicts_in({name: value}).judge(name).verdict

    question = find(name)
    assert verdict(float(f"{question.solution():.2g}")).passed
    assert [
        verdict(v).mistake for v in (None, "3", [1, 2], float("nan"), -1e9, 1e9)
    ] == [
        *(
            "not attempted",
            "not one number",
            "not one number",
            "not one number",
            "too low",
            "too high",
        )
    ]
    for mistake in question.mistakes:
        assert verdict(mistake.imitate()).mistake == f"perhaps {mistake.name}"


@pytest.mark.parametrize("name", CHOICES)
def test_one_letter_passes_and_each_has_its_reply(name):
    verdicts = [
        passing.verdicts_in({name: letter}).judge(name).verdict for letter in "abcz"
    ]
    assert (
        sum(v.passed for v in verdicts) == 1 and len({v.advice for v in verdicts}) == 4
    )


ROUNDS = [
    (assignment, number)
    for assignment in ASSIGNMENTS
    for number in range(max(len(ANSWERS[name]) for name in POINTS[assignment]))
    # Every answer is judged above. These rounds show that a kernel changes nothing.
    if number in ((0, 4) if assignment == "hw4_project" else (0, 2, 3, 5, 8))
]


@pytest.mark.parametrize(("assignment", "number"), ROUNDS)
@pytest.mark.slow
def test_scores_in_a_real_kernel(assignment, number):
    """Answer number `number` to every exercise, in one notebook, so each also sits on
    others' bugs.
    """
    points = POINTS[assignment]
    chosen = {
        name: ANSWERS[name][number] for name in points if number < len(ANSWERS[name])
    }
    submitted = solved(
        assignment, **{name: source(name, body) for name, (body, _) in chosen.items()}
    )
    graded = Graded(
        without_experiments(submitted), without_experiments(release(assignment))
    )
    expected = {name: mistake for name, (_, mistake) in chosen.items() if mistake}
    assert graded.mistakes == expected
    assert graded.scores == points | dict.fromkeys(expected, 0)


def kind(value):
    """What decides which operations work on a value."""
    if isinstance(value, np.ndarray):
        return "array", value.ndim, "f" if value.dtype.kind == "f" else "i"
    if isinstance(value, list | tuple):
        return type(value).__name__, kind(value[0]) if value else None
    return (
        "function"
        if callable(value)
        else "float"
        if isinstance(value, float)
        else type(value).__name__
    )


@pytest.mark.slow
@pytest.mark.parametrize("assignment", ["hw1_ridge", "hw2_rbm", "hw3_topology"])
def test_checks_use_every_type_that_the_experiments_do(assignment):
    used = set()

    def spy(name, function):
        def call(*arguments):
            used.update(
                zip(
                    [name] * 9,
                    find(name).parameters,
                    map(kind, arguments),
                    strict=False,
                )
            )
            return function(*arguments)

        return call

    namespace = {}
    for c in master(assignment).cells:
        if c.cell_type == "code" and not c.source.startswith(("check(", "scoreboard(")):
            run_cell(c.source.replace("plt.show()", "plt.close()"), namespace)
            namespace["stand_ins"] = contextlib.nullcontext
            if (name := c.metadata.nbgrader.grade_id) in HOME:
                namespace[name] = spy(name, namespace[name])
    checked = set()
    for name in POINTS[assignment]:
        for case in copy.deepcopy(find(name).draw("visible")):
            checked |= {
                (name, parameter, kind(value)) for parameter, value in case.items()
            }
    assert used and used - checked == set()
