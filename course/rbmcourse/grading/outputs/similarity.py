"""Finding answers that look copied. It changes no score, and no student sees it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from nbformat import NotebookNode

from rbmcourse.grading.rubric import MarkScheme
from rbmcourse.notebook.cells import STUDENTS_OWN, Role, grade_id, role

SHORT_ANSWER = 80  # Characters without spaces. Below this, anyone might write the same.
SHORT_CODE = 400  # The same, for all of a student's own code together.
SHORT_MODEL = 12  # Runs of three words.
# The share of the model answer's runs of three words that make a near match.
NEAR = 0.6
CODE = "all their code"

Texts = dict[str, str]  # What one student wrote, by grade id, and under CODE.


@dataclass(frozen=True)
class Similarity:
    # By submission and question: the share that matches.
    to_model: dict[tuple[str, str], float]
    # Submissions, and what is the same in all of them.
    twins: dict[tuple[str, ...], list[str]]

    def others(self, submission: str, question: str) -> list[str]:
        alike = (
            who
            for who, what in self.twins.items()
            if submission in who and question in what
        )
        return [other for who in alike for other in who if other != submission]


def own_texts(notebook: NotebookNode, release: NotebookNode) -> Texts:
    """What the student wrote, in lower case, without given lines or pictures."""
    given = _lines("\n".join(cell.source for cell in release.cells))
    texts = defaultdict[str, str](str)
    for cell in (cell for cell in notebook.cells if role(cell) in STUDENTS_OWN):
        lines = [line for line in cell.source.splitlines() if _tight(line) not in given]
        text = re.sub(
            r"!\[[^\]]*\]\([^)]*\)|<img[^>]*>", "", "\n".join(lines)
        ).casefold()
        texts[grade_id(cell) if role(cell) == Role.WRITTEN else CODE] += text
    return dict(texts)


def compare(
    texts: Mapping[str, Texts],
    groups: Mapping[str, str],
    schemes: Mapping[str, MarkScheme],
    release: NotebookNode,
) -> Similarity:
    """Compare every submission with the model answers, and with the others."""
    return Similarity(
        _near_the_model(texts, schemes, release), _twins(texts, groups, release)
    )


def _near_the_model(
    texts: Mapping[str, Texts], schemes: Mapping[str, MarkScheme], release: NotebookNode
) -> dict[tuple[str, str], float]:
    given = _runs(" ".join(cell.source for cell in release.cells))
    models = {question: _runs(key.model) - given for question, key in schemes.items()}
    found = {}
    for who, answers in texts.items():
        for question, text in answers.items():
            if question not in models:
                continue
            runs = _runs(text) - given
            shared = len(runs & models[question])
            if shared < SHORT_MODEL:
                continue
            of_model = shared / len(models[question])
            of_answer = shared / len(runs)
            if of_model >= NEAR or of_answer >= (1 + NEAR) / 2:
                found[who, question] = max(of_model, of_answer)
    return found


def _twins(
    texts: Mapping[str, Texts], groups: Mapping[str, str], release: NotebookNode
) -> dict[tuple[str, ...], list[str]]:
    """Submissions with the same answers, the most first. One group's do not count."""
    released = _tight("".join(cell.source for cell in release.cells))
    authors = defaultdict(list)
    for who, answers in texts.items():
        for question, text in answers.items():
            shortest = SHORT_CODE if question == CODE else SHORT_ANSWER
            tight = _tight(text)
            if len(tight) >= shortest and tight not in released:
                authors[question, tight].append(who)
    twins = defaultdict(list)
    for (question, _), people in authors.items():
        teams = {groups.get(who) or f"alone {who}" for who in people}
        if len(teams) > 1:
            twins[tuple(people)].append(question)
    return dict(sorted(twins.items(), key=lambda twin: -len(twin[1])))


@lru_cache(1)
def _lines(text: str) -> set[str]:
    return set(map(_tight, text.splitlines()))


def _tight(text: str) -> str:
    return "".join(text.casefold().split())


def _runs(text: str) -> set[tuple[str, ...]]:
    """Each run of three words. LaTeX commands go, as a copy from a page lacks them."""
    words = re.findall(r"[a-z0-9à-ÿ]+", re.sub(r"\\[a-z]+", " ", text.casefold()))
    return set(zip(words, words[1:], words[2:], strict=False))
