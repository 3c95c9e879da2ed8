"""The commands that need the masters or the grader. A handout lacks this file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rbmcourse import kit
from rbmcourse.cli.common import ANYONE, INSTRUCTORS, Timeout, Weeks, app
from rbmcourse.workspace.lab import open_lab


@app.command(rich_help_panel=INSTRUCTORS)
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    old: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="OLD",
            help="Last year's course folder, to keep all but its students.",
        ),
    ] = None,
) -> None:
    """Make a course folder, with its configuration, assignments and lessons."""
    from rbmcourse.authoring.making import NEXT_STEPS, make_course, make_next_year

    if old:
        for line in make_next_year(folder, old):
            print(line)
    elif not make_course(folder):
        print(
            f"{folder.resolve()} is a course folder already. For the kit's "
            "corrections, run `rbmcourse update` in it."
        )
        return
    print(f"Your course folder is {folder.resolve()}.\n{NEXT_STEPS}")


@app.command(rich_help_panel=INSTRUCTORS)
def new(assignment: Annotated[str, Argument(metavar="NAME")]) -> None:
    """Make a master, with one example of each kind of question."""
    from rbmcourse.authoring import new_assignment
    from rbmcourse.course_folder import privacy, settings

    root = kit.find_course(Path.cwd())
    with privacy.protected(settings.load_course(root)):
        master, module = new_assignment.write(root, assignment)
    print(f"The master is {master}\nIts exercise is in {module}")
    print(
        "Edit it with `rbmcourse formgrader`, give it a week in c.Course.weeks, and "
        "run:"
    )
    print(f"  rbmcourse release {assignment}")


@app.command(rich_help_panel=INSTRUCTORS)
def release(assignment: str) -> None:
    """Check a master and make its release, before or after grading.

    If a check fails, nothing changes.
    """
    from rbmcourse.authoring import release
    from rbmcourse.course_folder import settings

    release.release(settings.load_course(kit.find_course(Path.cwd())), assignment)


@app.command(rich_help_panel=INSTRUCTORS)
def handout(
    output: Annotated[Path, Option(help="The zip to write.")] = Path("handout.zip"),
    colab: Annotated[
        bool,
        Option("--colab", help="Notebooks for Colab, and the wheel that they install."),
    ] = False,
    weeks: Weeks = None,
) -> None:
    """Make a zip from which a student can install and start, with no master in it."""
    from rbmcourse.authoring.handout import write_handout

    for line in write_handout(output, Path.cwd(), weeks, colab):
        print(line)
    print(f"Give your students {output.resolve()}")


@app.command(rich_help_panel=INSTRUCTORS)
def grade(
    assignment: str,
    submissions: Annotated[
        Path | None,
        Argument(
            help="A zip or a folder. Without it, what the course already has is used."
        ),
    ] = None,
    roster: Annotated[
        Path | None,
        Option(help="The platform's export, to fill in, or any CSV of the class."),
    ] = None,
    column: Annotated[
        str, Option(metavar="TEXT", help="Which of the export's columns to fill in.")
    ] = "",
    marks: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="A marking page's file, or a CSV of student, question and score. "
            "Repeat for more.",
        ),
    ] = None,
    reworded: Annotated[
        list[str] | None,
        Option(
            metavar="QUESTION",
            help="It still asks the same, so its marks hold. Repeat for more.",
        ),
    ] = None,
    groups: Annotated[
        bool | None,
        Option(
            "--groups/--no-groups", help="Group work, by the roster's column `group`."
        ),
    ] = None,
    autograded_only: Annotated[
        bool | None,
        Option(
            "--autograded-only/--no-autograded-only",
            help="Count the autograded points alone, if you will not mark the rest.",
        ),
    ] = None,
    due: Annotated[
        str,
        Option(
            metavar="DATE",
            help='Such as "2027-01-20 23:59", in the course\'s time zone, or "none".',
        ),
    ] = "",
    dismiss: Annotated[
        list[str] | None,
        Option(
            metavar="STUDENT",
            help='You have dealt with their CHECK: notes. Repeat, or give "all".',
        ),
    ] = None,
    jobs: Annotated[
        int | None,
        Option(
            min=1,
            help=(
                "Notebooks to run at once. The default is the number of cores, plus "
                "one."
            ),
        ),
    ] = None,
    timeout: Timeout = None,
    memory_mb: Annotated[
        int | None, Option(min=200, help="Memory allowed for each notebook.")
    ] = None,
    output_mb: Annotated[
        float | None, Option(min=0.1, help="Output allowed from each cell.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Regrade unchanged submissions too.")
    ] = False,
    no_isolation: Annotated[
        bool,
        Option(
            "--no-isolation",
            help="Run students' code with your own rights, where it has no sandbox.",
        ),
    ] = False,
) -> None:
    """Grade a class, and write grades.csv, feedback pages and a report.

    Run it again after marking.
    """
    from rbmcourse.course_folder import settings
    from rbmcourse.grading import pipeline

    options = {"timeout": timeout, "memory_mb": memory_mb, "output_mb": output_mb}
    if no_isolation:
        options["isolate"] = False
    course = settings.load_course(kit.find_course(Path.cwd()), options)
    request = pipeline.Request(
        submissions,
        roster,
        jobs,
        force,
        marks=marks or (),
        column=column,
        groups=groups,
        autograded_only=autograded_only,
        reworded=reworded or (),
        due=due,
        dismiss=dismiss or (),
    )
    pipeline.grade(course, assignment, request)


@app.command(rich_help_panel=INSTRUCTORS)
def mark(
    assignment: str,
    markers: Annotated[
        int, Option(min=1, help="Split the questions over this many pages.")
    ] = 1,
    names: Annotated[
        bool, Option("--names", help="Put students' names in the page, for its N key.")
    ] = False,
    browser: Annotated[
        bool, Option("--open/--no-open", help="Open the first page afterwards.")
    ] = True,
) -> None:
    """Write a page on which to mark the written answers, a question at a time.

    It needs no server.
    """
    import webbrowser

    from rbmcourse.course_folder import settings
    from rbmcourse.grading import marking

    course = settings.load_course(kit.find_course(Path.cwd()))
    pages = marking.write_pages(course, assignment, markers, names)
    for page in pages:
        print(f"{page} ({page.stat().st_size / 1e6:.1f} MB)")
    named = "with their names" if names else "without their names"
    print("If no browser opens, open that file in one.")
    print(f"A page is for markers: it holds model answers and students' work, {named}.")
    print(
        f"When it has saved its file of marks, run: rbmcourse grade {assignment} "
        "--marks FILE"
    )
    if browser:
        webbrowser.open(pages[0].as_uri())


@app.command(rich_help_panel=ANYONE)
def demo(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Make a small synthetic class and grade it."""
    kit.need_masters()
    from rbmcourse.authoring.demo import run_demo

    run_demo(folder.resolve())


@app.command(rich_help_panel=INSTRUCTORS)
def formgrader() -> None:
    """Open JupyterLab on this course folder.

    To mark written answers, choose Nbgrader > Formgrader.
    """
    root = kit.find_course(Path.cwd())
    open_lab(root, "/lab", root / "course")


@app.command(rich_help_panel=ANYONE)
def site(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="A new folder, or that of an earlier build.")
    ],
    url: Annotated[
        str,
        Option(
            metavar="ADDRESS", help="Where it will be. This adds editions for Colab."
        ),
    ] = "",
    weeks: Weeks = None,
) -> None:
    """Run the lessons, and build the course as a static site."""
    from rbmcourse.site import build

    for line in build(folder, Path.cwd(), url, weeks):
        print(line)
    print(
        f"Open {folder.resolve() / 'index.html'}, or give that folder to any web host."
    )
