"""`scoreboard()`: every question of an assignment, its state and its points."""

import html
import importlib.util
import json
import os
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from rbmcourse import kit
from rbmcourse.checks import cards, passing
from rbmcourse.checks.calling import Namespace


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


def scoreboard() -> None:
    """Show what the saved notebook would get if you handed it in now."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    namespace = sys._getframe(1).f_globals
    # The wheel for Colab has none.
    has_grader = importlib.util.find_spec("rbmcourse.grading")
    if has_grader and (path := _saved_notebook(namespace)):
        saved = datetime.fromtimestamp(path.stat().st_mtime)
        minutes = (datetime.now() - saved).total_seconds() // 60
        age = "just now" if minutes < 1 else f"{minutes:.0f} min ago"
        source = (
            f"This is `{path.name}` as it was saved at {saved:%H:%M on %Y-%m-%d} "
            f"({age}), run as the grader will run it. If you have changed anything "
            "since, save, and run this again."
        )
        board = _of_file(path, namespace)
    else:
        source = (
            "No saved file was found, so this judges the functions that have been run "
            "in this kernel."
        )
        board = _of_kernel(namespace)
    cards.show(f"{source}\n\n{board.text()}", board.card(source))


def _saved_notebook(namespace: Namespace) -> Path | None:
    """The file of the notebook that this runs in, if it can be found."""
    told = [
        namespace.get("__vsc_ipynb_file__"),
        namespace.get("__session__"),
        os.environ.get("JPY_SESSION_NAME"),
    ]
    for name in filter(None, told):
        for path in (Path(name), Path(Path(name).name)):
            if path.suffix == ".ipynb" and path.is_file():
                return path
    # Editors do not tell a kernel when its notebook is renamed.
    beside = sorted(Path.cwd().glob("*.ipynb"), key=lambda path: -path.stat().st_mtime)
    return next((path for path in beside if b"scoreboard()" in path.read_bytes()), None)


def _of_file(path: Path, namespace: Namespace) -> Board:
    command = [
        sys.executable,
        "-P",
        "-m",
        "rbmcourse",
        "check",
        "--json",
        str(path.resolve()),
    ]
    done = subprocess.run(
        command,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        stdin=subprocess.DEVNULL,
    )
    if not done.stdout.startswith("{"):
        return Board(
            [
                Row(
                    "",
                    path.name,
                    False,
                    "could not be checked",
                    detail=done.stderr.strip()[-1000:],
                )
            ]
        )
    data = json.loads(done.stdout)
    board = Board([Row(**row) for row in data["rows"]], data["notes"])
    for row in board.rows:
        known = passing.judged.get(row.name)
        if (
            row.score == 0
            and known
            and known.passed
            and known.function is namespace.get(row.name)
        ):
            board.notes.append(
                f"{row.name} passes here, and not in the saved file. Have you saved it?"
            )
    return board


def _of_kernel(namespace: Namespace) -> Board:
    """Judge the assignment that has the most of its functions in the kernel."""
    releases = kit.releases(kit.ROOT) | kit.releases(kit.course_or_kit(Path.cwd()))
    asked = max(
        map(_questions, releases.values()),
        key=lambda questions: sum(name in namespace for name, _ in questions),
    )
    rows = []
    for name, entry in asked:
        points = entry["points"]
        if not name:
            rows.append(
                Row("", entry["grade_id"], None, "cannot be seen from here", points)
            )
            continue
        verdict = passing.judge(name, namespace).verdict
        state = verdict.mistake or "correct"
        score = points if verdict.passed else 0
        row = Row("", name, verdict.passed, state, points, score, verdict.advice)
        if verdict.is_open:
            row = replace(row, fine=None, score=None, is_open=True)
        rows.append(row)
    return Board(rows)


def _questions(release: Path) -> list[tuple[str, dict]]:
    """Each question's exercise, or "", and its nbgrader metadata."""
    found = []
    for cell in json.loads(release.read_bytes())["cells"]:
        entry = cell["metadata"].get("nbgrader", {})
        checked = re.match(r"""\s*check\(\s*["'](\w+)""", "".join(cell["source"]))
        if "points" in entry:
            found.append((checked[1] if checked else "", entry))
    return found
