"""Each student's own case, and the key that their marker sees."""

import hashlib
import json
from collections import Counter, defaultdict
from dataclasses import replace

import nbformat
import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from note_kinds import kinds
from rbmcourse import kit
from rbmcourse.authoring.handout import write_handout
from rbmcourse.course_folder import own_cases
from rbmcourse.course_folder.settings import load_course
from rbmcourse.exercises._project import fits, problems
from rbmcourse.grading.marking import write_pages
from rbmcourse.notes import Kind
from rbmcourse.project import cases, my_case, my_digits, reveal
from rbmcourse.project.cases import Trap
from rbmcourse.project.for_markers import evidence
from rbmcourse.project.private import make_private
from small_course import NAME, answered, download, grades, mark, table, write_folder
from support import cell, grade_class, release, solved

PROJECT = "hw4_project"


def test_a_case_is_the_same_however_the_address_is_typed_and_in_every_version():
    first, second = my_case("ada@example.org"), my_case("  Ada @Example.ORG\n")
    assert np.array_equal(first.X, second.X) and first.story == second.story
    assert not np.array_equal(first.y, my_case("adb@example.org").y)
    # Stored notebooks answer these very data, so they must never change.
    numbers = np.rint(100 * np.c_[first.X, first.y, first.groups]).astype("<i8")
    assert hashlib.sha256(numbers.tobytes()).hexdigest()[:12] == "c21b5aeade97"
    assert my_digits("ADA@example.org").classes == [1, 2, 9]
    with pytest.raises(ValueError, match="in quotes"):
        my_case(None)


@pytest.mark.slow
def test_over_300_addresses_every_trap_shows_and_cases_are_alike():
    ratios, counts, floors = defaultdict(list), Counter(), []
    for number in range(300):
        case, world, clean = cases.make(f"student{number}@example.org")
        counts[len(world.traps)] += 1
        for trap, (without, cured) in evidence(case, world, clean).items():
            ratios[trap].append(cured / without)
        largest = (case.X[:, :24].max(axis=0) / np.median(case.X[:, :24], axis=0)).max()
        assert (largest > 100) if Trap.UNITS in world.traps else (largest < 3)
        if Trap.NOTHING not in world.traps and Trap.DRIFT not in world.traps:
            X, y = world.future(2000)
            floors.append(LinearRegression().fit(X, y).score(X, y))
    assert set(counts) == {1, 2} and all(len(ratios[trap]) > 50 for trap in Trap)
    assert (
        min(min(ratios[trap]) for trap in (Trap.LEAK, Trap.PEOPLE, Trap.DRIFT)) > 1.25
    )
    assert max(ratios[Trap.UNITS]) < 1 and min(ratios[Trap.NOTHING]) > 0.7
    assert 0.8 < min(floors) < max(floors) < 0.9


def test_a_problems_exact_error_is_that_of_new_rows():
    kind = replace(fits.DEMANDS[4].kind, n_rows=40_000)
    problem = problems.draw(kind, np.random.default_rng(0))
    X, y = problem.case["X"], problem.case["y"]
    theta = problems.choose_and_fit(X[:60], y[:60], np.arange(60))
    assert problem.error(theta) == pytest.approx(
        np.mean((theta[0] + X @ theta[1:] - y) ** 2), rel=0.03
    )


def test_the_key_is_revealed_only_after_answering_and_not_from_a_handout(monkeypatch):
    with pytest.raises(ValueError, match="`theta` must hold 27 numbers"):
        reveal("ada@example.org", None, 1, 1)
    monkeypatch.setattr(kit, "has_masters", lambda: False)
    assert "planted" not in reveal("ada@example.org", np.zeros(27), 1, 1).data


def answers_on_page(root, name):
    page = write_pages(load_course(root), name)[0].read_text(encoding="utf-8")
    questions = json.loads(page.split('id="data">')[1].split("</script>")[0])[
        "questions"
    ]
    return page, {question["id"]: question["answers"] for question in questions}


@pytest.mark.slow
def test_the_marker_gets_each_key_and_borrowed_addresses_are_flagged(course, tmp_path):
    def work(address, promised):
        model = f"theta, my_lambda, promised = np.r_[100, np.zeros(26)], 1, {promised}"
        return solved(
            PROJECT,
            email=f"email = {address!r}",
            model=model,
            choose_and_fit="",
            estimate_error="",
        )

    notebooks = {
        "ada.ipynb": work("Ada@example.org", 1),
        "bo.ipynb": work("ada@example.org ", None),
    }
    notebooks["cy.ipynb"] = release(PROJECT)
    roster = b"student,email\nada,ada@example.org\nbo,bo@example.org\ncy,cy@example.org"
    roster = write_folder(tmp_path, {"roster.csv": roster}) / "roster.csv"
    write_handout(tmp_path / "handout.zip", course)
    grade_class(
        course, PROJECT, write_folder(tmp_path / "in", notebooks), roster=roster
    )

    notes = {
        who: row["notes"]
        for who, row in table(
            course / "course/results" / PROJECT / "grades.csv"
        ).items()
    }
    assert "same address as that of bo" in notes[
        "ada"
    ] and Kind.OTHER_ADDRESS not in kinds(notes["ada"])
    assert "the roster has bo@example.org" in notes["bo"] and Kind.NO_KEY in kinds(
        notes["cy"]
    )
    page, answers = answers_on_page(course, PROJECT)
    seed, _ = own_cases.given(load_course(course))
    y = make_private("ada@example.org", seed)[1].future()[1]
    graded = course / "course/autograded/ada" / PROJECT / f"{PROJECT}.ipynb"
    told = cell(nbformat.read(graded, 4), "story").outputs[0].text
    assert told.strip() == make_private("ada@example.org", seed)[0].story
    shown = " ".join(answer["key"] for answer in answers["promise"])
    assert f"Promised 1. True error {np.mean((y - 100) ** 2):.3g}: not kept" in shown
    assert "no model to score" in shown and len(answers["promise"]) == 3
    assert "mean image" in " ".join(answer["key"] for answer in answers["control"])
    assert "Ada@example" not in page
    assert "planted" not in (
        course / "course/results" / PROJECT / "feedback/ada.html"
    ).read_text("utf-8")


@pytest.mark.slow
def test_the_manuals_own_key_and_a_mark_does_not_follow_to_another_address(
    small_course,
):
    manual = (kit.ROOT / "docs/project.md").read_text(encoding="utf-8")
    code = (
        manual.split("```python\n")[-1]
        .partition("```")[0]
        .replace("quiz", NAME)
        .replace('"why"', '"proof"')
    )
    write_folder(small_course, {f"{kit.EXERCISES}/keys.py": code.encode()})

    def work(address):
        return answered(
            double=f"email, my_mean = {address!r}, 3\ndouble = lambda x: 2 * x"
        )

    download(small_course, {"a.ipynb": work("a@example.org")})
    assert (
        "They found 3.00" in answers_on_page(small_course, NAME)[1]["proof"][0]["key"]
    )
    mark(small_course, "a", 1)
    grade_class(small_course, NAME)
    assert grades(small_course)["a"]["manual_pending"] == "0"
    download(small_course, {"a.ipynb": work("b@example.org")})
    assert grades(small_course)["a"]["manual_pending"] == "1"
    unset = answered(double="email = 'c@example.org'\ndouble = lambda x: 2 * x")
    download(small_course, {"c.ipynb": unset})
    assert "did not set" in answers_on_page(small_course, NAME)[0]
