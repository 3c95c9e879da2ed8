"""Answers that look copied. This is evidence for a teacher: it changes no score, and no student sees it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from nbformat import NotebookNode

from rbmcourse.grading.rubric import Key
from rbmcourse.notebook.cells import STUDENTS_OWN, Role, grade_id, role

SHORT_ANSWER = 80  # Characters without spaces. Below this, anyone might write the same.
SHORT_CODE = 400  # The same, for all of a student's own code together.
SHORT_MODEL = 12  # Runs of three words.
NEAR = 0.6  # The share of the model answer's runs of three words that make a near match.
CODE = "all their code"

Texts = dict[str, str]  # What one student wrote, by grade id, and under CODE.


@dataclass(frozen=True)
class Similarity:
    to_model: dict[tuple[str, str], float]  # By submission and question: the share that matches.
    twins: dict[tuple[str, ...], list[str]]  # Submissions, and what is the same in all of them.

    def others(self, submission: str, question: str) -> list[str]:
        alike = (who for who, what in self.twins.items() if submission in who and question in what)
        return [other for who in alike for other in who if other != submission]


def own_texts(notebook: NotebookNode, release: NotebookNode) -> Texts:
    """Without the lines that the release gave, the names of pictures, or case."""
    given = _lines("\n".join(cell.source for cell in release.cells))
    texts = defaultdict[str, str](str)
    for cell in (cell for cell in notebook.cells if role(cell) in STUDENTS_OWN):
        lines = [line for line in cell.source.splitlines() if _tight(line) not in given]
        text = re.sub(r"!\[[^\]]*\]\([^)]*\)|<img[^>]*>", "", "\n".join(lines)).casefold()
        texts[grade_id(cell) if role(cell) == Role.WRITTEN else CODE] += text
    return dict(texts)


def compare(
    texts: Mapping[str, Texts], groups: Mapping[str, str], keys: Mapping[str, Key], release: NotebookNode
) -> Similarity:
    """Members of one group may well hand in the same."""
    given = _runs(" ".join(cell.source for cell in release.cells))
    released = _tight("".join(cell.source for cell in release.cells))
    models = {question: _runs(key.model) - given for question, key in keys.items()}
    to_model, same = {}, defaultdict(list)
    for who, answers in texts.items():
        for question, text in answers.items():
            runs, model = _runs(text) - given if question != CODE else set(), models.get(question, set())
            if len(runs & model) >= SHORT_MODEL:
                whole, part = len(runs & model) / len(model), len(runs & model) / len(runs)
                if whole >= NEAR or part >= (1 + NEAR) / 2:
                    to_model[who, question] = max(whole, part)
            tight = _tight(text)
            if len(tight) >= (SHORT_CODE if question == CODE else SHORT_ANSWER) and tight not in released:
                same[question, tight].append(who)
    twins = defaultdict(list)
    for (question, _), people in same.items():
        if len({groups.get(who) or f"alone {who}" for who in people}) > 1:
            twins[tuple(people)].append(question)
    return Similarity(to_model, dict(sorted(twins.items(), key=lambda twin: -len(twin[1]))))


@lru_cache(1)
def _lines(text: str) -> set[str]:
    return set(map(_tight, text.splitlines()))


def _tight(text: str) -> str:
    return "".join(text.casefold().split())


def _runs(text: str) -> set[tuple[str, ...]]:
    """Without LaTeX's commands, which a copy from the rendered page lacks."""
    words = re.findall(r"[a-z0-9à-ÿ]+", re.sub(r"\\[a-z]+", " ", text.casefold()))
    return set(zip(words, words[1:], words[2:], strict=False))
