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
from rbmcourse.grading.reports import wording
from rbmcourse.grading.reports.likeness import Likeness
from rbmcourse.grading.reports.rendering import render
from rbmcourse.grading.reports.sections import Section, output_of, sections
from rbmcourse.grading.values import Line, Standing

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
)
TEMPLATES.filters |= {"number": lambda value: f"{value:g}", "render": render, "output": output_of}
TEMPLATES.filters |= {"sentence": wording.sentence, "explanation": wording.explanation}
TEMPLATES.globals["Symptom"] = Symptom


def feedback_page(name: str, standing: Standing, notebook: NotebookNode | None) -> str:
    """Made of the student's work and our messages only: no test's source or traceback gets here."""
    return TEMPLATES.get_template("feedback.html").render(
        name=name, standing=standing, sections=defaultdict(Section, sections(notebook) if notebook else {})
    )


def class_report(
    name: str,
    standings: Sequence[Standing],
    max_score: float,
    strays: Sequence[Note],
    exercises: Mapping[str, Exercise],
    alike: Likeness,
    unisolated: int,
) -> str:
    scores = [standing.score for standing in standings if standing.score is not None]
    by_question: dict[str, list[Line]] = defaultdict(list)
    for line in (line for standing in standings for line in standing.lines):
        by_question[line.question.name].append(line)
    mistakes = Counter(
        (question, verdict.mistake)
        for question, lines in by_question.items()
        for line in lines
        if (verdict := line.outcome.verdict) and verdict.mistake not in ("", Symptom.NOT_ATTEMPTED)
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
        statuses=Counter(standing.status for standing in standings),
        pending=sum({standing.source: standing.pending for standing in standings}.values()),
        bins=[(i * max_score / 10, (i + 1) * max_score / 10, bins[i]) for i in range(10)],
        tallest=max(bins.values(), default=1),
        passes={
            name: _pass_rate(lines) for name, lines in by_question.items() if lines[0].question.automatic
        },
        written={
            name: _marks(lines) for name, lines in by_question.items() if not lines[0].question.automatic
        },
        standings=standings,
        by_source={standing.source: standing for standing in reversed(standings) if standing.lines},
        pasted=pasted,
        twins=alike.twins,
        mistakes=[(*key, count, advice.get(key, "")) for key, count in mistakes.most_common(10)],
        attention=[standing for standing in standings if standing.needs_attention],
        strays=strays,
        unisolated=unisolated,
    )


def _pass_rate(lines: list[Line]) -> tuple[int, int]:
    """How many have full marks, of those whose work was graded."""
    return sum((line.score or 0) >= line.question.points for line in lines), len(lines)


def _marks(lines: list[Line]) -> dict[str, Any]:
    scores = [line.score or 0 for line in lines if not line.pending]
    judged = [line for line in lines if line.is_itemised and not line.pending]
    earned = Counter[str]()
    for line in judged:
        earned.update({item.text: int(item.id in line.mark.ticked) for item in line.question.items})
        earned.update(remark.text for remark in line.mark.remarks)
    return {
        "points": lines[0].question.points,
        "left": len(lines) - len(scores),
        "mean": round(statistics.mean(scores), 2) if scores else None,
        "scores": sorted(Counter(scores).items(), reverse=True),
        "earned": earned.most_common(8),
        "judged": len(judged),
    }
