"""The commands that a handout has."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from rbmcourse import kit
from rbmcourse.cli.common import ANYONE, STUDENTS, Timeout, app
from rbmcourse.workspace.lab import FOR_AN_EXCHANGE, FOR_INSTRUCTORS, open_lab

if TYPE_CHECKING:
    from rbmcourse.workspace.folder import Workspace


def _workspace(folder: Path) -> "Workspace":
    """The workspace, with what it is filled from: a handout, or a course folder."""
    from rbmcourse.workspace import supply
    from rbmcourse.workspace.folder import Workspace

    if not kit.has_teachers_code():
        return Workspace(folder, supply.of_handout(kit.ROOT))
    from rbmcourse.authoring.supplying import workspace_at

    return workspace_at(folder, Path.cwd())


@app.command(rich_help_panel=STUDENTS)
def start(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="Where your work is kept.")
    ] = Path("workspace"),
    lab: Annotated[bool, Option(help="Open JupyterLab afterwards.")] = True,
    solutions: Annotated[
        bool, Option("--solutions", help="Add the worked assignments.")
    ] = False,
) -> None:
    """Copy the lessons and assignments to DIR, and open the first lesson.

    It never replaces your work.
    """
    from rbmcourse.workspace import exchange

    workspace = _workspace(folder)
    added = workspace.fill(solutions)
    print(
        f"Your workspace is {workspace.folder} ({len(added)} files added).", flush=True
    )
    if solutions:
        print("The worked assignments are in its solutions folder.", flush=True)
    if outdated := workspace.outdated():
        print(
            f"There is an update to {len(outdated)} of its files, which keeps your "
            "work. To get it, run:"
        )
        print(f'  python course/launch.py update "{workspace.folder}"', flush=True)
    hidden = FOR_INSTRUCTORS
    course = kit.course_or_kit(Path.cwd()) if kit.has_teachers_code() else kit.ROOT
    if not exchange.connect(folder, course):
        hidden = FOR_INSTRUCTORS + FOR_AN_EXCHANGE
    if lab:
        open_lab(folder, f"/lab/tree/{workspace.supply.first_lesson}", folder, hidden)


@app.command(rich_help_panel=STUDENTS)
def update(
    folder: Annotated[
        Path | None,
        Argument(
            metavar="DIR",
            help="A workspace or a course folder. The default is the one you are in.",
        ),
    ] = None,
    handout: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="ZIP",
            help="A newer handout, which replaces the code too.",
        ),
    ] = None,
) -> None:
    """Bring in corrections, keeping your work and the old files.

    Close your notebooks first. A course folder gets those of the installed kit.
    """
    from rbmcourse.workspace.folder import course_to_update, find_workspace
    from rbmcourse.workspace.newer_handout import update_from

    course = None if handout else course_to_update(folder or Path.cwd())
    if course and (not folder or folder.resolve() == course):
        kit.need_masters()
        from rbmcourse.authoring.updating import update_course

        what = "course folder"
        lines = update_course(course)
    else:
        what = "workspace"
        workspace = _workspace(folder or find_workspace(Path.cwd()))
        if handout:
            raise typer.Exit(update_from(handout, workspace))
        lines = workspace.update()
    state = "was already"
    for line in lines:
        print(line, flush=True)
        state = "is"
    print(f"Your {what} {state} up to date.")


@app.command(rich_help_panel=STUDENTS)
def check(
    notebook: Path,
    timeout: Timeout = None,
) -> None:
    """Run an assignment as the grader will, and print the score for each question."""
    from rbmcourse.runner.preview import preview

    board = preview(notebook, timeout, lambda line: print(line, flush=True))
    print(board.text())
    raise typer.Exit(0 if board.full_marks else 1)


@app.command(rich_help_panel=ANYONE)
def reproduce(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="Run it again on the same one to resume.")
    ],
    quick: Annotated[
        bool, Option("--quick", help="Small models on the shipped sample, in seconds.")
    ] = False,
    mnist: Annotated[
        Path | None,
        Option(help="A folder with the four MNIST files, to skip the download."),
    ] = None,
    seeds: Annotated[
        int, Option(min=1, help="How many times to repeat everything.")
    ] = 3,
    rate: Annotated[
        list[float] | None,
        Option(help="A learning rate; repeat for more. The first is drawn."),
    ] = None,
) -> None:
    """Redo the topology paper's figures 3 to 9, and the numbers behind them."""
    from rbmcourse.reproduce import run

    run(folder, quick, mnist, seeds, rate)
    print(f"The figures, numbers.csv and claims.md are in {folder.resolve()}.")
