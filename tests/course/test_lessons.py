"""What every lesson offers, and its exercises' solutions."""

import re
from xml.etree import ElementTree

import nbformat
import pytest

from claims import CLAIMS
from rbmcourse import kit
from rbmcourse.checks import passing
from rbmcourse.checks.catalogue import catalogue
from rbmcourse.checks.questions import VariableExercise
from rbmcourse.lesson_names import CAME_FROM
from rbmcourse.notebook import history
from rbmcourse.notebook.cells import exercise_of
from support import ASSIGNMENTS, master, run_cell

pytestmark = pytest.mark.slow
LESSONS = {
    path.stem: nbformat.read(path, 4)
    for path in sorted(kit.ROOT.glob("notebooks/*.ipynb"))
}
WORKED = list(LESSONS)[1:]


def prose(name):
    return "\n\n".join(
        c.source for c in LESSONS[name].cells if c.cell_type == "markdown"
    )


def exercises(name):
    """Each as its name, and its place in the lesson."""
    cells = enumerate(LESSONS[name].cells)
    return [
        (m[1], i)
        for i, c in cells
        if c.cell_type == "code" and (m := re.search(r'check\("(\w+)"', c.source))
    ]


@pytest.mark.parametrize("name", WORKED)
def test_each_exercise_has_a_short_solution_that_passes_and_nothing_depends_on_it(name):
    cells = LESSONS[name].cells
    setup = "FULL = False\n" + next(
        c.source for c in cells if "import numpy" in c.source
    )
    assert len(exercises(name)) >= 2
    for exercise, place in exercises(name):
        solution = re.search(
            r"(?s)<details>.*```python\n(.*)```", cells[place + 1].source
        )[1]
        if not isinstance(catalogue()[exercise], VariableExercise):
            assert 2 <= len(solution.splitlines()) - 1 <= 10
            assert solution.splitlines()[0] == cells[place].source.splitlines()[0]
        verdicts = passing.verdicts_in(run_cell(f"{setup}\n{solution}", {}))
        assert verdicts.judge(exercise).verdict.passed, exercise
        assert not any(
            f"{exercise}(" in c.source
            for c in cells[place + 1 :]
            if c.cell_type == "code"
        )


def test_the_lessons_hold_the_practice_exercises_and_no_homework():
    used = [exercise for name in LESSONS for exercise, _ in exercises(name)]
    assert sorted(used) == sorted(
        name for name, exercise in catalogue().items() if exercise.practice
    )
    assert not {
        exercise_of(c) for name in ASSIGNMENTS for c in master(name).cells
    } & set(used)


@pytest.mark.parametrize("name", WORKED)
def test_predictions_have_options_and_one_right_reply(name):
    questions = [
        part for c in LESSONS[name].cells for part in c.source.split("**Predict")[1:]
    ]
    assert len(questions) >= 2
    for question in questions:
        replies = re.findall(
            r"(?s)<summary><b>[A-D]\.</b>.*?</summary>\s+(.+?)</details>", question
        )
        assert (
            len(replies) >= 2
            and sum(reply.startswith("**Yes") for reply in replies) == 1
        ), question
        assert not re.search(r"</b> (Yes|No)\b", question), (
            "Its reply would be a second yes or no."
        )


@pytest.mark.parametrize("name", WORKED)
def test_a_diagram_and_where_to_go_next(name):
    ((alt, path),) = re.findall(r"!\[(.*)\]\((.*)\)", prose(name))
    assert len(alt) > 80 and ElementTree.parse(
        kit.ROOT / "notebooks" / path
    ).getroot().get("viewBox")
    assert 2 <= prose(name).partition("## Where next")[2].count("](https://") <= 3


@pytest.mark.parametrize("name", LESSONS)
def test_the_code_fits_a_laptops_screen(name):
    lines = [
        line
        for c in LESSONS[name].cells
        if c.cell_type == "code"
        for line in c.source.splitlines()
    ]
    assert [line for line in lines if len(line) > 100] == []


@pytest.mark.parametrize("name", LESSONS)
def test_every_released_cell_id_is_still_there(name):
    *_, first = history.outlines(kit.ROOT, name, LESSONS[name])
    takers = [taker for taker, giver in CAME_FROM.items() if giver == name]
    ids = {c.id for lesson in (name, *takers) for c in LESSONS[lesson].cells}
    assert {version.id for version in first} <= ids


def test_each_term_of_the_glossary_is_in_the_section_that_it_links_to():
    text = (
        (kit.ROOT / "notebooks/glossary.md").read_text("utf-8").partition("## Terms")[2]
    )
    text = text.partition("\n## ")[0]
    entries = re.findall(r"(?m)^\| ([^|]+) \|.*\[\d\d(?: §(\d))?\]\((\w+)\.ipynb", text)
    assert len(entries) == text.count("\n| ") - 1
    for term, section, name in entries:
        _, found, rest = prose(name).partition(f"## {section}. " if section else "#")
        taught = re.split(r"\n## \d", rest)[0]
        assert found and term.lower() in taught.lower(), term


def test_part_three_stands_without_part_two_apart_from_lesson_13():
    for name in ("12_backpropagation", "14_width", "15_capacity_today"):
        code = "\n".join(c.source for c in LESSONS[name].cells if c.cell_type == "code")
        assert not re.search("rbm\\b|stack\\b(?!\\()|RBM", code + prose(name)), name


def test_the_right_option_has_no_favourite_letter():
    for names in (WORKED[:5], WORKED[5:11], WORKED[11:]):
        letters = re.findall(
            r"<b>([A-C])\.</b>.*</summary>\s+\*\*Yes", "\n".join(map(prose, names))
        )
        assert max(map(letters.count, "ABC")) <= 0.6 * len(letters), letters


def test_the_map_gives_each_lessons_own_time():
    for name in WORKED:
        minutes = re.search(r"\*About (\d+) minutes", prose(name))[1]
        assert int(minutes) < 75 and re.search(
            rf"{name}.*\| {minutes} min", prose("00_start_here")
        )


def test_every_claim_belongs_to_a_cell():
    notebooks = [*LESSONS.values(), *map(master, ASSIGNMENTS)]
    assert CLAIMS.keys() <= {c.id for notebook in notebooks for c in notebook.cells}
