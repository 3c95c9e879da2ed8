"""`rbmcourse check`: the grader's repairs and checks, on a student's own machine."""

import textwrap
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import determine_grade

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.grading.cells import exercise_of, grade_id, parse_notebook, read_capped, record, role
from rbmcourse.grading.execute import execute
from rbmcourse.grading.kernel import Kernel, Limits
from rbmcourse.grading.rebuild import rebuild, resemblance


def preview(path: Path, timeout: float | None = None) -> bool:
    """Print the score for each question, and return whether every check passes."""
    try:
        with path.open("rb") as file:
            submitted = parse_notebook(read_capped(file))
        releases = {p: nbformat.read(p, 4) for p in _releases(path).values()}
        release = max(releases, key=lambda p: resemblance(releases[p], submitted))
        notebook = rebuild(releases[release], submitted)
    except CourseError as error:
        raise CourseError(f"Cannot check {path}: {error}") from None
    print(f"Checking {path.name} as {release.stem}, in a fresh kernel.\n", flush=True)
    limits = Limits(timeout) if timeout else Limits()
    execute(notebook, "preview", limits, lambda: Kernel(limits, None, kit.companions(release)))
    return _report(notebook)


def _releases(path: Path) -> dict[str, Path]:
    """The kit's assignments, or the instructor's own when the notebook is in a course folder."""
    try:
        return kit.releases(kit.ROOT) | kit.releases(kit.find_course(path.resolve().parent))
    except CourseError:
        return kit.releases(kit.ROOT)


def _report(notebook: NotebookNode) -> bool:
    earned = possible = by_hand = 0.0
    for cell in notebook.cells:
        if not cell.metadata.get("nbgrader", {}).get("grade"):
            continue
        score, points = determine_grade(cell)
        name = exercise_of(cell) or grade_id(cell)
        if role(cell) == "test":
            earned, possible = earned + score, possible + points
            print(f"{name:<26}{score:>5g} / {points:<5g} {record(cell).get('mistake') or 'correct'}")
            if score < points and record(cell).get("mistake") != "not attempted":
                print(textwrap.indent(record(cell).get("message", "").partition("\n")[2], "    "))
        else:
            by_hand += points
            print(f"{name:<26}{'-':>5} / {points:<5g} {'answered' if score is None else 'left blank'}")
    for note in record(notebook).get("notes", []):
        print(f"Note: {note}")
    print(f"\nAutograded: {earned:g} / {possible:g}. A person marks the other {by_hand:g} points.")
    return earned == possible
