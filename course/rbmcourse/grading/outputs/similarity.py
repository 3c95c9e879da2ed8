"""Finding answers that look copied. It changes no score, and no student sees it."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from nbformat import NotebookNode

from rbmcourse.grading.rubric import MarkScheme

SHORT_ANSWER = 80  # Characters without spaces. Below this, anyone might write the same.
SHORT_CODE = 400  # The same, for all of a student's own code together.
SHORT_MODEL = 12  # Runs of three words.
# The share of the model answer's runs of three words that make a near match.
NEAR = 0.6
CODE = "all their code"
_PICTURE = re.compile(r"!\[[^\]]*\]\([^)]*\)|<img[^>]*>")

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


def given_lines(release: NotebookNode) -> set[str]:
    return {_tight(line) for cell in release.cells for line in cell.source.splitlines()}


class _Cell(msgspec.Struct):
    cell_type: str
    source: list[str]
    metadata: dict[str, Any]


class _Notebook(msgspec.Struct):
    """The little that is needed of it, which is read many times faster than all."""

    cells: list[_Cell]


def own_texts(autograded: bytes, given: Collection[str]) -> Texts:
    """What the student wrote, in lower case, without `given` lines or pictures."""
    texts = defaultdict[str, str](str)
    for cell in msgspec.json.decode(autograded, type=_Notebook).cells:
        flags = cell.metadata.get("nbgrader", {})
        if not flags.get("solution"):
            continue
        lines = "".join(cell.source).splitlines()
        own = "\n".join(line for line in lines if _tight(line) not in given)
        question = CODE if cell.cell_type == "code" else flags["grade_id"]
        texts[question] += _PICTURE.sub("", own).casefold()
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


def _tight(text: str) -> str:
    return "".join(text.casefold().split())


def _runs(text: str) -> set[tuple[str, ...]]:
    """Each run of three words. LaTeX commands go, as a copy from a page lacks them."""
    words = re.findall(r"[a-z0-9à-ÿ]+", re.sub(r"\\[a-z]+", " ", text.casefold()))
    return set(zip(words, words[1:], words[2:], strict=False))
