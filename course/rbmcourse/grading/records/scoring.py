"""From the facts in a dossier to where the student stands. It is worked out afresh each time."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rbmcourse.grading.cells import Question
from rbmcourse.grading.notes import Cause, Kind, Note, note
from rbmcourse.grading.values import (
    Dossier,
    Line,
    Mark,
    Opinion,
    Outcome,
    Reported,
    Standing,
    Status,
    Submission,
)

Penalty = Callable[[float], float]  # What lateness takes from a score.
_NOT_RUN = Outcome(None, "")  # A question that was added since the work last ran.


def reading(outcome: Outcome, question: Question) -> str:
    """What a mark is given to: the answer and, where it overrides a test, what the test said."""
    return f"{outcome.answer}/{outcome.share}" if question.automatic else outcome.answer


def automatic_score(dossier: Dossier, question: Question) -> float | None:
    share = dossier.result.outcomes.get(question.id, _NOT_RUN).share
    return None if share is None else round(share * question.points, 6)


def manual_score(dossier: Dossier, question: Question) -> float | None:
    """The mark, scaled to the points that the question has now."""
    mark = dossier.marks.get(question.id)
    return scaled(mark, question.points) if mark else None


def scaled(mark: Mark | Opinion, points: float) -> float | None:
    if mark.score is None or mark.points in (0, points):
        return mark.score
    return round(mark.score * points / mark.points, 6)


def now_reading(dossier: Dossier, question: Question) -> str:
    return reading(dossier.result.outcomes.get(question.id, _NOT_RUN), question)


def standing_opinions(dossier: Dossier, question: Question) -> list[Opinion]:
    """The scores that markers have given to the answer as it is, and that nobody has replaced."""
    opinions, now = dossier.opinions.get(question.id, {}).values(), now_reading(dossier, question)
    return [
        opinion
        for opinion in opinions
        if opinion.read == now and opinion.score is not None and not opinion.retired
    ]


def disputed(dossier: Dossier, question: Question) -> tuple[float, ...]:
    scores = {scaled(opinion, question.points) or 0.0 for opinion in standing_opinions(dossier, question)}
    return tuple(sorted(scores)) if len(scores) > 1 else ()


def doubts(dossier: Dossier, line: Line) -> list[Note]:
    """About imported marks that were not used, for as long as nothing has taken their place."""
    question, now = line.question, now_reading(dossier, line.question)
    if line.dispute:
        sides = [
            f"{scaled(o, question.points):g} in {o.source}" for o in standing_opinions(dossier, question)
        ]
        return [note(Kind.MARKERS_DISAGREE, question.name, *sides, review=True)]
    mark = dossier.marks.get(question.id)
    unused = [
        o for o in dossier.opinions.get(question.id, {}).values() if o.read not in (now, mark and mark.read)
    ]
    unmarked = line.mark is None or line.stale
    return [note(Kind.MARK_FOR_ANOTHER, question.name, o.source, review=True) for o in unused if unmarked]


def line(dossier: Dossier, question: Question) -> Line:
    outcome, mark = dossier.result.outcomes.get(question.id, _NOT_RUN), dossier.marks.get(question.id)
    automatic, manual = automatic_score(dossier, question), manual_score(dossier, question)
    score = automatic if manual is None else manual
    if mark and mark.extra_credit and score is not None:
        score += mark.extra_credit
    overridden = question.automatic and manual not in (None, automatic)
    stale = bool(mark and mark.read != reading(outcome, question))
    factor = question.points / mark.points if mark and mark.points else 1
    items = tuple(replace(item, points=round(item.points * factor, 6)) for item in mark.items) if mark else ()
    return Line(question, score, outcome, overridden, stale, manual, items, disputed(dossier, question))


def raw_score(dossier: Dossier, questions: Sequence[Question]) -> float:
    return round(sum(line(dossier, question).score or 0.0 for question in questions), 6)


def shifted(dossier: Dossier, shift: float, *causes: Cause) -> Dossier:
    """Remember that unchanged work has gained or lost points, until that has been reported."""
    if not (last := dossier.reported) or not round(shift, 6):
        return dossier
    causes = tuple(dict.fromkeys([*last.causes, *causes]))
    return replace(dossier, reported=replace(last, shift=last.shift + shift, causes=causes))


def _change(last: Reported | None, raw: float, penalty: Penalty) -> Note | None:
    """Both scores count today's marks, so that the difference is the work of the causes alone."""
    if not last:
        return None
    causes, lost = last.causes, penalty(raw - last.shift)
    if penalty(last.raw_score) != last.penalty:
        causes, lost = (*causes, Cause.LATENESS), (raw - last.shift) * last.penalty / (last.raw_score or 1)
    before, after = round(raw - last.shift - lost, 4), round(raw - penalty(raw), 4)
    return Note(Kind.SCORE_CHANGED, causes, (before, after), review=True) if before != after else None


def standing(
    dossier: Dossier, questions: Sequence[Question], submission: Submission, penalty: Penalty
) -> Standing:
    """There is no score unless it is for the work that the course holds now."""
    result = dossier.result
    if not submission.work or submission.work != result.work:
        waiting = [note(Kind.NOT_GRADED)] if submission.work else []
        return Standing(dossier.student, Status.FAILED, (*waiting, *submission.notes))
    lines, raw = tuple(line(dossier, question) for question in questions), raw_score(dossier, questions)
    stale = [note(Kind.MARKED_BEFORE, line.question.name, review=True) for line in lines if line.stale]
    notes = [*submission.notes, *result.notes, *stale]
    status = Status.REPAIRED if result.notes or any(note.review for note in notes) else Status.GRADED
    lost, change = penalty(raw), _change(dossier.reported, raw, penalty)
    notes += [doubt for line in lines for doubt in doubts(dossier, line)]
    notes += [*[note(Kind.PENALTY, lost)] * bool(lost), *dossier.changes, *([change] if change else [])]
    return Standing(
        dossier.student, status, tuple(notes), lines, lost, dossier.comments, result.notes, change
    )
