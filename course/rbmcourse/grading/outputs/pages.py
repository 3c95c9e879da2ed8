"""The feedback page and the class report.

The templates escape everything, and the pages forbid scripts.
"""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import jinja2
from markupsafe import Markup
from nbformat import NotebookNode

from rbmcourse import wording
from rbmcourse.checks.exercise import Exercise, Symptom
from rbmcourse.grading.outputs.rendering import as_typed, render
from rbmcourse.grading.outputs.sections import Section, output_of, sections
from rbmcourse.grading.outputs.similarity import Similarity
from rbmcourse.grading.scoring.finality import HOLDS, holds
from rbmcourse.grading.scoring.grades import (
    QuestionGrade,
    StudentGrade,
    answers_to_mark,
)
from rbmcourse.notes import Kind, Note
from rbmcourse.runner import advice

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.filters |= {
    "number": lambda value: f"{value:g}",
    "render": render,
    "as_typed": as_typed,
    "output": output_of,
}
TEMPLATES.filters |= {"sentence": wording.sentence, "explanation": advice.explanation}
TEMPLATES.globals["Symptom"] = Symptom


def feedback_page(
    name: str, grade: StudentGrade, notebook: NotebookNode | None, byline: str
) -> str:
    """A student's page. It never shows a test's source or traceback."""
    return TEMPLATES.get_template("feedback.html").render(
        name=name,
        byline=byline,
        student_grade=grade,
        is_provisional=bool(holds(grade)),
        sections=defaultdict(Section, sections(notebook) if notebook else {}),
    )


def class_report(
    name: str,
    student_grades: Sequence[StudentGrade],
    max_score: float,
    strays: Sequence[Note],
    exercises: Mapping[str, Exercise],
    alike: Similarity,
    unisolated: int,
) -> str:
    tested: dict[str, list[QuestionGrade]] = defaultdict(list)
    written: dict[str, list[QuestionGrade]] = defaultdict(list)
    by_source: dict[str, StudentGrade] = {}
    for student_grade in student_grades:
        for grade in student_grade.question_grades:
            by_question = tested if grade.question.automatic else written
            by_question[grade.question.name].append(grade)
        if student_grade.has_notebook:
            by_source.setdefault(student_grade.source, student_grade)

    pasted = defaultdict(list)
    for (who, question), share in alike.to_model.items():
        pasted[who].append(f"{question} ({share:.0%})")

    scores = [grade.score for grade in student_grades if grade.score is not None]
    tenths = Counter(
        min(math.floor(10 * score / (max_score or 1)), 9) for score in scores
    )
    bins = [
        (i * max_score / 10, (i + 1) * max_score / 10, tenths[i]) for i in range(10)
    ]
    return TEMPLATES.get_template("report.html").render(
        name=name,
        max_score=max_score,
        median=statistics.median(scores) if scores else None,
        statuses=Counter(grade.shown_status for grade in student_grades),
        pending=answers_to_mark(student_grades),
        bins=bins,
        tallest=max(tenths.values(), default=1),
        passes={name: _pass_rate(grades) for name, grades in tested.items()},
        written={name: _marks(grades) for name, grades in written.items()},
        student_grades=student_grades,
        by_source=by_source,
        pasted=pasted,
        twins=alike.twins,
        mistakes=_common_mistakes(tested, exercises),
        attention=[grade for grade in student_grades if grade.needs_attention],
        held={
            grade.student.id: [HOLDS[hold] for hold in holds(grade)]
            for grade in student_grades
        },
        caveats=list(
            dict.fromkeys(
                note
                for grade in student_grades
                for note in grade.notes_of(Kind.UNSEEN_ON_PLATFORM)
            )
        ),
        strays=strays,
        unisolated=unisolated,
    )


def _common_mistakes(
    tested: Mapping[str, list[QuestionGrade]], exercises: Mapping[str, Exercise]
) -> list[tuple[str, str, int, str]]:
    """For each, the most common first: its question, its name, a count and advice."""
    counts = Counter[tuple[str, str]]()
    for question, grades in tested.items():
        for grade in grades:
            verdict = grade.outcome.verdict
            if verdict and verdict.mistake and verdict.symptom != Symptom.NOT_ATTEMPTED:
                counts[question, verdict.mistake] += 1
    advice: dict[tuple[str, str], str] = {}
    for exercise in exercises.values():
        for mistake in exercise.mistakes:
            advice.setdefault((exercise.name, mistake.name), mistake.advice)
    return [(*key, count, advice.get(key, "")) for key, count in counts.most_common()]


def _pass_rate(grades: list[QuestionGrade]) -> tuple[int, int]:
    """How many have full marks, and how many were graded."""
    passed = sum((grade.score or 0) >= grade.question.points for grade in grades)
    return passed, len(grades)


def _marks(grades: list[QuestionGrade]) -> dict[str, Any]:
    """How the class did on one written question."""
    marked = [g for g in grades if g.score is not None and not g.in_doubt]
    scores = [grade.score or 0 for grade in marked]
    itemised = [grade for grade in marked if grade.is_itemised]
    earned = Counter[Markup]()
    for grade in itemised:
        for item in grade.question.items:
            earned[render(item.text)] += item.id in grade.mark.ticked
        earned.update(as_typed(remark.text) for remark in grade.mark.remarks)
    return {
        "points": grades[0].question.points,
        "left": len(grades) - len(marked),
        "mean": round(statistics.mean(scores), 2) if scores else None,
        "scores": sorted(Counter(scores).items(), reverse=True),
        "earned": earned.most_common(),
        "judged": len(itemised),
    }
