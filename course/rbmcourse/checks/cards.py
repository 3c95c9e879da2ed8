"""Verdicts as small HTML cards. They suit any theme, and run no script."""

import html
import re
import sys
from typing import Any

import numpy as np

from rbmcourse.checks import values
from rbmcourse.checks.exercise import Exercise, Symptom
from rbmcourse.checks.judging import Examination

COLOURS = {"✓": "#009E73", "✗": "#D55E00", "": "#888888"}
_MONO = "font-family: var(--jp-code-font-family, monospace); font-size: 0.92em"
_MOST = 8  # Rows or columns of a table.


def shell() -> Any:
    """IPython, if this runs in it."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def show(text: str, page: str) -> None:
    if shell():
        sys.modules["IPython.display"].display(
            {"text/plain": text, "text/html": page}, raw=True
        )
    else:
        print(text)


def card(sign: str, title: str, *blocks: str) -> str:
    border = (
        "border: 1px solid rgba(128, 128, 128, 0.4); border-left: 5px solid "
        f"{COLOURS[sign]}"
    )
    head = f'<div style="font-weight: bold">{sign} {html.escape(title)}</div>'
    style = (
        f"{border}; border-radius: 4px; padding: 0.5em 0.9em; max-width: 56em; "
        "line-height: 1.45"
    )
    return (
        '<div class="rbmcourse-card tex2jax_ignore" '
        f'style="{style}">{head}{"".join(blocks)}</div>'
    )


def prose(text: str) -> str:
    """A block for each line, with `code` set as code."""
    lines = (
        re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(line))
        for line in text.splitlines()
    )
    return "".join(f'<div style="margin-top: 0.3em">{line}</div>' for line in lines)


def verdict(exercise: Exercise, found: Examination) -> str:
    said = found.verdict
    name = exercise.name
    if said.passed:
        return card("✓", f"{name}: correct.", prose(said.advice))
    if said.is_open:
        return card(
            "", f"{name}: {said.mistake}.", prose(said.advice), _hints(exercise)
        )
    if exercise.practice and said.symptom == Symptom.NOT_ATTEMPTED:
        return card("", f"{name}: your turn.", prose(said.advice), _hints(exercise))
    hints = (
        ""
        if said.symptom in (Symptom.SYNTAX_ERROR, Symptom.DID_NOT_RUN)
        else _hints(exercise)
    )
    return card(
        "✗",
        f"{name}: {said.mistake}.",
        prose(said.advice),
        _example(exercise, found),
        hints,
    )


def _hints(exercise: Exercise) -> str:
    """The hints, each inside the one before, so that they unfold one at a time."""
    page = ""
    for number, text in reversed(list(enumerate(exercise.hints, start=1))):
        summary = (
            f'<summary style="cursor: pointer">Hint {number} of '
            f"{len(exercise.hints)}</summary>"
        )
        page = (
            f'<details style="margin-top: 0.4em">{summary}{prose(text)}{page}</details>'
        )
    return page


def _example(exercise: Exercise, found: Examination) -> str:
    if not found.shown:
        return ""
    case, outcome = found.shown
    page = _row(
        "With this input:", *(_box(name, _value(value)) for name, value in case.items())
    )
    if outcome.error:
        return page
    if found.expected is None:
        return page + _row("", _box("yours", _value(outcome.value)))
    pairs = [("", found.expected, outcome.value)]
    if isinstance(found.expected, list) and (
        actual := values.parts(outcome.value, len(found.expected))
    ):
        names = exercise.results or [
            f"result {number + 1}" for number in range(len(actual))
        ]
        pairs = list(
            zip([f" {name}" for name in names], found.expected, actual, strict=False)
        )
    rows = ""
    for name, wanted, got in pairs:
        expected = _box(f"expected{name}", _value(wanted))
        yours = _box(f"yours:{name}" if name else "yours", _value(got, wanted))
        rows += _row("", expected, yours)
    style = "display: flex; flex-wrap: wrap; column-gap: 1.5em"
    return f'{page}<div style="{style}">{rows}</div>'


def _row(title: str, *boxes: str) -> str:
    row = (
        '<div style="display: flex; flex-wrap: wrap; column-gap: '
        f'1.2em">{"".join(boxes)}</div>'
    )
    return f'<div style="margin-top: 0.5em">{title}{row}</div>'


def _box(label: str, content: str) -> str:
    return (
        '<div style="margin-top: 0.2em"><div style="opacity: '
        f'0.75">{html.escape(label)}</div>{content}</div>'
    )


def _value(value: Any, expected: Any = None) -> str:
    array = values.as_array(values.plain(value))
    if isinstance(value, list | tuple) and array is None and 0 < len(value) <= _MOST:
        labels = getattr(
            value, "_fields", [f"[{index}]" for index in range(len(value))]
        )
        return _row("", *map(_box, labels, map(_value, value)))
    if array is None or array.ndim > 2 or not array.size:
        text = html.escape(values.show(value))
        return f'<div style="{_MONO}; white-space: pre-wrap">{text}</div>'
    return _table(array, expected)


def _table(array: Any, expected: Any) -> str:
    """The entries that differ from `expected` are marked with ≠ and a box."""
    comparable = isinstance(expected, np.ndarray) and expected.shape == array.shape
    wrong = (
        ~values.close(array, expected) if comparable else np.zeros(array.shape, bool)
    )
    table = np.atleast_2d(array)[:_MOST, :_MOST]
    wrong = np.atleast_2d(wrong)[:_MOST, :_MOST]
    cells = ""
    for number, is_wrong in zip(table.flat, wrong.flat, strict=True):
        style = "padding: 0 0.4em; text-align: right; "
        text = f"{number + 0.0:.5g}"  # Adding 0 turns -0 into 0.
        if is_wrong:
            style += "border: 1px solid; font-weight: bold"
            text = f"≠ {text}"
        cells += f'<span style="{style}">{text}</span>'

    is_cut = table.size < array.size
    remarks = []
    if array.ndim and not comparable and (is_cut or expected is not None):
        remarks.append(f"shape {array.shape}")
    if is_cut:
        remarks.append("in part")
    caption = ", ".join(remarks)
    grid = (
        f"display: inline-grid; grid-template-columns: repeat({table.shape[1]}, auto); "
        "gap: 1px"
    )
    shade = "background: rgba(128, 128, 128, 0.12); padding: 2px"
    page = f'<div style="{grid}; {_MONO}; {shade}">{cells}</div>'
    return f'{page}<div style="opacity: 0.75; font-size: 0.9em">{caption}</div>'
