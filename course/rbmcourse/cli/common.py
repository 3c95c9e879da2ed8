"""The application that the commands are added to, and options that they share."""

from typing import Annotated

import typer
from typer import Option

from rbmcourse import __version__

app = typer.Typer(
    help=(
        "A course on choosing a model's capacity, from ridge regression to stacked "
        "RBMs."
    ),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
STUDENTS = "For students"
INSTRUCTORS = "For instructors"
ANYONE = "For anyone"
Timeout = Annotated[
    float | None,
    Option(min=0.1, help="Seconds allowed for each cell, and each call of an answer."),
]


Weeks = Annotated[
    int | None, Option(min=1, metavar="N", help="Only weeks 1 to N of c.Course.weeks.")
]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"rbmcourse {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        Option(
            "--version",
            callback=_print_version,
            is_eager=True,
            help="Show the version.",
        ),
    ] = False,
) -> None:
    pass
