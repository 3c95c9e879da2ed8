"""`rbmcourse check`: the grader's repair and run steps, on a student's own machine. It records nothing."""

import textwrap
from pathlib import Path

from rbmcourse import kit
from rbmcourse.checks.exercise import Symptom
from rbmcourse.errors import CourseError
from rbmcourse.grading.cells import Question, questions
from rbmcourse.grading.intake.files import disk_file
from rbmcourse.grading.intake.notebooks import parse_notebook
from rbmcourse.grading.notes import Unusable
from rbmcourse.grading.records import history
from rbmcourse.grading.repair.matching import resemblance, slots_of
from rbmcourse.grading.repair.rebuild import rebuild
from rbmcourse.grading.reports import wording
from rbmcourse.grading.run.execute import execute, exercises_for
from rbmcourse.grading.run.kernel import Bench
from rbmcourse.grading.values import Edition, Limits, Result


def preview(path: Path, timeout: float | None = None) -> bool:
    """Print the score for each question, and return whether every check passes."""
    try:
        submitted = parse_notebook(disk_file(path.resolve(), (path.name,)).read(), path.name)
    except Unusable as error:
        raise CourseError(f"Cannot check {wording.sentences(error.notes)}.") from None
    root = kit.course_or_kit(path.resolve().parent)  # The instructor's own assignments, in a course folder.
    outlines = history.of_course(root)
    likeness = {name: resemblance(slots_of(outlines[name]), submitted) for name in outlines}
    if not likeness[name := max(likeness, key=likeness.__getitem__)]:
        raise CourseError(f"{path} has none of the assignments' answer cells. Is it another notebook?")
    release = (kit.releases(kit.ROOT) | kit.releases(root))[name]
    edition = Edition(name, history.read_notebook(release), outlines[name], kit.companions(release))
    bench = Bench(Limits(timeout or Limits.timeout), files=edition.files, exercises=root / kit.EXERCISES)
    print(f"Checking {path.name} as {name}, in a fresh kernel.\n", flush=True)
    result, _ = execute(rebuild(edition, submitted), exercises_for(edition, bench.exercises), bench)
    return _report(questions(edition.notebook), result)


def _report(asked: list[Question], result: Result) -> bool:
    earned = possible = by_hand = 0.0
    for question in asked:
        outcome, name, points = result.outcomes[question.id], question.name, question.points
        if question.automatic:
            score, mistake = (outcome.share or 0) * points, wording.verdict(outcome).mistake
            earned, possible = earned + score, possible + points
            print(f"{name:<26}{score:>5g} / {points:<5g} {mistake or 'correct'}")
            if mistake not in ("", Symptom.NOT_ATTEMPTED):
                print(textwrap.indent(wording.explanation(outcome), "    "))
        else:
            by_hand += points
            print(
                f"{name:<26}{'-':>5} / {points:<5g} {'answered' if outcome.share is None else 'left blank'}"
            )
    for note in result.notes:
        print(f"Note: {wording.sentence(note, flagged=False)}")
    print(f"\nAutograded: {earned:g} / {possible:g}. A person marks the other {by_hand:g} points.")
    return earned == possible
