"""What imported marks do to a dossier. Each marker's latest word on an answer is kept, as an opinion.

Opinions become the mark only while they agree, and are about the answer that is there now. A marker settles a
disagreement with a score that `replaces` the others, as the marking page gives, or in formgrader.
"""

from collections.abc import Sequence
from dataclasses import replace

from rbmcourse.grading.cells import Question
from rbmcourse.grading.records import scoring
from rbmcourse.grading.values import Dossier, Mark, MarkRow, Opinion

_FORMGRADER = "formgrader"


def take(dossier: Dossier, question: Question, rows: Sequence[MarkRow]) -> Dossier:
    now, before = scoring.now_reading(dossier, question), dossier.opinions.get(question.id, {})
    opinions, mark = dict(before), dossier.marks.get(question.id)
    if (
        mark
        and mark.score is not None
        and mark.read == now
        and not scoring.standing_opinions(dossier, question)
    ):
        opinions[_FORMGRADER] = Opinion(_FORMGRADER, mark.score, mark.points, "", mark.items, now)
    news = {}
    for row in sorted(rows, key=lambda row: row.opinion.time):
        if _is_news(row.opinion, before.get(row.marker)):
            news[row.marker] = row
    if not news:
        return dossier

    for marker, old in opinions.items():
        current = (row for row in news.values() if row.opinion.read in ("", now))
        if any(scoring.scaled(old, row.opinion.points) in row.replaces for row in current):
            opinions[marker] = replace(old, retired=True)
    opinions |= {marker: replace(row.opinion, read=row.opinion.read or now) for marker, row in news.items()}
    dossier = replace(dossier, opinions=dossier.opinions | {question.id: opinions})
    fresh = [opinions[marker] for marker in news if opinions[marker].read == now]
    if not fresh or scoring.disputed(dossier, question):
        return dossier

    if scored := [opinion for opinion in fresh if opinion.score is not None]:
        last = max(scored, key=lambda opinion: bool(opinion.items))
        mark = Mark(last.score, mark.extra_credit if mark else None, last.points, now, last.items)
        dossier = replace(dossier, marks=dossier.marks | {question.id: mark})
    agreed = [opinion for opinion in opinions.values() if opinion.read == now and not opinion.retired]
    comment = "\n\n".join(dict.fromkeys(opinion.comment for opinion in agreed if opinion.comment))
    comments = dict(dossier.comments)
    if comment or any(opinion.time for opinion in fresh):  # Only the page shows the comment that it clears.
        comments[question.name] = comment
    return replace(dossier, comments={name: text for name, text in comments.items() if text})


def _is_news(new: Opinion, old: Opinion | None) -> bool:
    """So that importing a file again, or an older one from the same marker, undoes nothing."""
    if not old:
        return True
    same = replace(new, source=old.source, read=new.read or old.read, retired=old.retired) == old
    return not same and new.time >= old.time
