"""The kinds of the notes in a row of grades.csv, so that tests outlast a rewording."""

import re

from rbmcourse.wording import _SENTENCES, REVIEW

_PATTERNS = {
    kind: re.compile(".*".join(map(re.escape, re.split(r"\{\w+\}", template))), re.S)
    for kind, template in _SENTENCES.items()
    if template != "{0}"
}


def kinds(notes):
    sentences = [each.removeprefix(REVIEW) for each in notes.split(" | ")]
    return {
        kind
        for kind, pattern in _PATTERNS.items()
        if any(map(pattern.match, sentences))
    }


def flags(notes):
    """The kinds of those that start with CHECK."""
    return kinds(" | ".join(s for s in notes.split(" | ") if s.startswith(REVIEW)))
