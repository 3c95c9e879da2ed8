"""Which of an export's columns of grades is this assignment's.

Titles are compared as lists of words and numbers. So lab1 is "Lab 01", and is never
"Lab 10".
"""

import re

from rbmcourse.grading.inputs.roster import Roster
from rbmcourse.grading.sheets import Column, squash

_SYNONYMS = {"homework": "hw", "devoir": "hw", "assignment": "hw"}


def columns_meant(roster: Roster, assignment: str, text: str = "") -> list[Column]:
    """The columns that `text` names, or else those that are surely this assignment's.

    A column is used only if it is the one item of this list.
    """
    sheet = roster.sheet
    columns = roster.platform.columns(sheet)
    if text:
        wanted = _words(text)
        headings = {column: _words(sheet.header[column.index]) for column in columns}
        as_typed = [
            column
            for column in columns
            if text.strip() in (column.title, sheet.header[column.index])
        ]
        alike = [c for c in columns if wanted in (_words(c.title), headings[c])]
        return as_typed or alike or [c for c in columns if _holds(headings[c], wanted)]
    if roster.platform.exports_one_assignment:
        return columns

    name = _words(assignment)
    titles = {column: _words(column.title) for column in columns}
    same = [column for column in columns if titles[column] == name]
    longer = [column for column in columns if _starts_with(titles[column], name)]
    lone = [c for c in columns if len(columns) == 1 and _agrees(titles[c], name)]
    return same or longer or lone


def _words(title: str) -> list[str | int]:
    """ "Homework 01: Ridge" and hw1_ridge both give ["hw", 1, "ridge"]."""
    words: list[str | int] = []
    for word in map(squash, re.findall(r"\d+|[^\W\d_]+", title)):
        words.append(int(word) if word.isdecimal() else _SYNONYMS.get(word, word))
    return words


def _holds(title: list[str | int], words: list[str | int]) -> bool:
    runs = (title[start : start + len(words)] for start in range(len(title)))
    return bool(words) and words in runs


def _starts_with(title: list[str | int], name: list[str | int]) -> bool:
    """As "Lab 1: ridge" does with lab1. "Lab 1.2" and "Lab 1b" are other labs."""
    following = title[len(name) : len(name) + 1]
    is_subtitle = all(isinstance(word, str) and len(word) > 1 for word in following)
    return title[: len(name)] == name and is_subtitle


def _agrees(title: list[str | int], name: list[str | int]) -> bool:
    """Whether they share a word, and the title has no number that the name lacks."""
    shared = set(title) & set(name)
    numbers = {word for word in title if isinstance(word, int)}
    return numbers <= shared and bool(shared - numbers)
