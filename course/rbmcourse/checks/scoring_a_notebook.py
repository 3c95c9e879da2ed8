"""`scoreboard()`, of the saved notebook or else of the functions in this kernel."""

import importlib.util
import json
import os
import re
import sys
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from rbmcourse import kit
from rbmcourse.checks import cards, passing
from rbmcourse.checks.board import Board, Row
from rbmcourse.checks.calling import Namespace
from rbmcourse.errors import CourseError


def scoreboard() -> None:
    """Show what the saved notebook would get if you handed it in now."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    namespace = sys._getframe(1).f_globals
    # The wheel for Colab has none.
    has_runner = importlib.util.find_spec("rbmcourse.runner")
    if has_runner and (path := _saved_notebook(namespace)):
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
    kit.skip_slow_import()
    # Imported here, since the runner itself imports the checks.
    from rbmcourse.runner.preview import preview

    try:
        board = preview(path, say=lambda _line: None)
    except Exception as error:  # A traceback would look like the student's own error.
        is_explained = isinstance(error, CourseError)
        cause = str(error) if is_explained else f"{type(error).__name__}: {error}"
        failure = Row("", path.name, False, "could not be checked", detail=cause)
        return Board([failure])
    verdicts = passing.verdicts_in(namespace)
    for row in board.rows:
        if row.score == 0 and verdicts.has_passed(row.name, namespace.get(row.name)):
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
        verdict = passing.verdicts_in(namespace).judge(name).verdict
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
