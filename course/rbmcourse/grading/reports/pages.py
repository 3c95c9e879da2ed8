"""The feedback page and the class report. Templates escape everything, and the pages forbid scripts."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import jinja2
from nbformat import NotebookNode

from rbmcourse.checks.exercise import Exercise, Symptom
from rbmcourse.grading.notes import Note
from rbmcourse.grading.records.grades import QuestionGrade, StudentGrade
from rbmcourse.grading.reports import wording
from rbmcourse.grading.reports.rendering import render
from rbmcourse.grading.reports.sections import Section, output_of, sections
from rbmcourse.grading.reports.similarity import Similarity

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
)
TEMPLATES.filters |= {"number": lambda value: f"{value:g}", "render": render, "output": output_of}
TEMPLATES.filters |= {"sentence": wording.sentence, "explanation": wording.explanation}
TEMPLATES.globals["Symptom"] = Symptom


def feedback_page(name: str, student_grade: StudentGrade, notebook: NotebookNode | None) -> str:
    """Made of the student's work and our messages only: no test's source or traceback gets here."""
    return TEMPLATES.get_template("feedback.html").render(
        name=name,
        student_grade=student_grade,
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
    scores = [student_grade.score for student_grade in student_grades if student_grade.score is not None]
    by_question: dict[str, list[QuestionGrade]] = defaultdict(list)
    for question_grade in (
        question_grade for student_grade in student_grades for question_grade in student_grade.question_grades
    ):
        by_question[question_grade.question.name].append(question_grade)
    mistakes = Counter(
        (question, verdict.mistake)
        for question, question_grades in by_question.items()
        for question_grade in question_grades
        if (verdict := question_grade.outcome.verdict)
        and verdict.mistake
        and verdict.symptom != Symptom.NOT_ATTEMPTED
    )
    advice = {(e.name, m.name): m.advice for e in exercises.values() for m in reversed(e.mistakes)}
    pasted = defaultdict(list)
    for (who, question), share in alike.to_model.items():
        pasted[who].append(f"{question} ({share:.0%})")
    bins = Counter(min(math.floor(10 * score / (max_score or 1)), 9) for score in scores)
    return TEMPLATES.get_template("report.html").render(
        name=name,
        max_score=max_score,
        median=statistics.median(scores) if scores else None,
        statuses=Counter(student_grade.status for student_grade in student_grades),
        pending=sum(
            {student_grade.source: student_grade.pending for student_grade in student_grades}.values()
        ),
        bins=[(i * max_score / 10, (i + 1) * max_score / 10, bins[i]) for i in range(10)],
        tallest=max(bins.values(), default=1),
        passes={
            name: _pass_rate(question_grades)
            for name, question_grades in by_question.items()
            if question_grades[0].question.automatic
        },
        written={
            name: _marks(question_grades)
            for name, question_grades in by_question.items()
            if not question_grades[0].question.automatic
        },
        student_grades=student_grades,
        by_source={
            student_grade.source: student_grade
            for student_grade in reversed(student_grades)
            if student_grade.question_grades
        },
        pasted=pasted,
        twins=alike.twins,
        mistakes=[(*key, count, advice.get(key, "")) for key, count in mistakes.most_common(10)],
        attention=[student_grade for student_grade in student_grades if student_grade.needs_attention],
        strays=strays,
        unisolated=unisolated,
    )


def _pass_rate(question_grades: list[QuestionGrade]) -> tuple[int, int]:
    """How many have full marks, of those whose work was graded."""
    return sum(
        (question_grade.score or 0) >= question_grade.question.points for question_grade in question_grades
    ), len(question_grades)


def _marks(question_grades: list[QuestionGrade]) -> dict[str, Any]:
    scores = [question_grade.score or 0 for question_grade in question_grades if not question_grade.pending]
    judged = [
        question_grade
        for question_grade in question_grades
        if question_grade.is_itemised and not question_grade.pending
    ]
    earned = Counter[str]()
    for question_grade in judged:
        earned.update(
            {item.text: int(item.id in question_grade.mark.ticked) for item in question_grade.question.items}
        )
        earned.update(remark.text for remark in question_grade.mark.remarks)
    return {
        "points": question_grades[0].question.points,
        "left": len(question_grades) - len(scores),
        "mean": round(statistics.mean(scores), 2) if scores else None,
        "scores": sorted(Counter(scores).items(), reverse=True),
        "earned": earned.most_common(8),
        "judged": len(judged),
    }
