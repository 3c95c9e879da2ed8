"""A scoreboard: every question of an assignment, its state and its points."""

import html
import textwrap
from dataclasses import dataclass, field

from rbmcourse.checks import cards


@dataclass
class Row:
    heading: str
    name: str
    fine: bool | None  # None if it cannot be seen.
    state: str
    points: float | None = None  # None for a cell that carries none itself.
    score: float | None = None  # None if a person marks it, or only the grader can.
    detail: str = ""
    evidence: str = ""  # The input that failed. Only the terminal shows it.
    is_open: bool = False  # Only the grader can judge it.


@dataclass
class Board:
    rows: list[Row]
    notes: list[str] = field(default_factory=list)

    @property
    def full_marks(self) -> bool:
        return all(
            row.score == row.points for row in self.rows if row.score is not None
        )

    @property
    def total(self) -> str:
        earned = sum(row.score or 0 for row in self.rows)
        automatic = sum(row.points or 0 for row in self.rows if row.score is not None)
        unjudged = sum(row.points or 0 for row in self.rows if row.is_open)
        by_hand = sum(row.points or 0 for row in self.rows) - automatic - unjudged
        left = sum(row.fine is False for row in self.rows)
        text = f"Autograded: {earned:g} / {automatic:g}."
        if unjudged:
            text += f" Only the grader can judge {unjudged:g} more."
        text += f" A person marks the other {by_hand:g} points."
        if left:
            text += f" Still to do or to mend: {left}."
        return text

    def text(self) -> str:
        lines = []
        for row in self.rows:
            score = "-" if row.score is None else f"{row.score:g}"
            points = "" if row.points is None else f"{score:>5} / {row.points:g}"
            lines.append(f"{row.name:<26}{points:<13} {row.state}")
            for text in filter(None, (row.detail, row.evidence)):
                lines.append(textwrap.indent(text, "    "))
        lines += [f"Note: {note}" for note in self.notes]
        return "\n".join([*lines, "", self.total])

    def card(self, source: str) -> str:
        lines = []
        for row in self.rows:
            sign = {True: "✓", False: "✗", None: "?"}[row.fine]
            state = html.escape(row.state)
            if row.detail:
                detail = cards.prose(row.detail)
                detail = f'<div style="font-weight: normal">{detail}</div>'
                state = (
                    '<details><summary style="cursor: '
                    f'pointer">{state}</summary>{detail}</details>'
                )
            score = "–" if row.score is None else f"{row.score:g}"
            points = "" if row.points is None else f"{score} / {row.points:g}"
            cells = [
                sign,
                html.escape(row.heading),
                f"<code>{html.escape(row.name)}</code>",
                points,
                state,
            ]
            weight = "font-weight: bold" if row.fine is False else ""
            lines += [f'<div style="{weight}">{cell}</div>' for cell in cells]
        grid = (
            "display: grid; grid-template-columns: "
            "auto auto auto max-content 1fr; gap: 2px 1em; margin-top: 0.5em"
        )
        sign = "✗" if any(row.fine is False for row in self.rows) else "✓"
        notes = cards.prose("\n".join(f"Note: {note}" for note in self.notes))
        return cards.card(
            sign,
            self.total,
            cards.prose(source),
            f'<div style="{grid}">{"".join(lines)}</div>',
            notes,
        )
