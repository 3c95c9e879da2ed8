"""The `rbmcourse` command. Each subcommand imports what it needs, so that all of them start quickly."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.lab import open_lab

app = typer.Typer(
    help="A course on choosing a model's capacity, from ridge regression to stacked RBMs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
STUDENTS, INSTRUCTORS = "For students", "For instructors"
Timeout = Annotated[float | None, Option(min=0.1, help="Seconds allowed for each cell and each check.")]


@app.command(rich_help_panel=STUDENTS)
def start(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where your work is kept.")] = Path("workspace"),
    lab: Annotated[bool, Option(help="Open JupyterLab afterwards.")] = True,
    solutions: Annotated[bool, Option("--solutions", help="Add the worked assignments.")] = False,
) -> None:
    """Copy the lessons and assignments to DIR, never over your work, and open the first lesson."""
    added = kit.make_workspace(folder, solutions)
    print(f"Your workspace is {folder.resolve()} ({len(added)} files added).", flush=True)
    if solutions:
        print("The worked assignments are in its solutions folder.", flush=True)
    if lab:
        open_lab(folder, f"/lab/tree/{kit.FIRST_LESSON}")


@app.command(rich_help_panel=STUDENTS)
def check(notebook: Path, timeout: Timeout = None) -> None:
    """Run an assignment as the grader will, and print the score for each question."""
    from rbmcourse.grading.preview import preview

    raise typer.Exit(0 if preview(notebook, timeout) else 1)


@app.command(rich_help_panel=INSTRUCTORS)
def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Make a course folder: nbgrader's configuration, the assignments and the lessons."""
    added = kit.make_course(folder)
    print(f"Your course folder is {folder.resolve()} ({len(added)} files added).")


@app.command(rich_help_panel=INSTRUCTORS)
def formgrader() -> None:
    """Open JupyterLab on this course folder. To mark written answers, choose Nbgrader > Formgrader."""
    root = kit.find_course(Path.cwd())
    open_lab(root, "/lab", root / "course")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every Windows code page has λ and ✓.
    try:
        app(prog_name="rbmcourse")
    except (CourseError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
