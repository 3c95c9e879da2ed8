"""The `rbmcourse` command. Each subcommand imports what it needs, to start quickly."""

import importlib
import io
import sys

from rbmcourse import kit
from rbmcourse.cli.common import app
from rbmcourse.errors import CourseError

# Importing each of these adds its commands.
importlib.import_module("rbmcourse.cli.students")
if kit.has_teachers_code():
    importlib.import_module("rbmcourse.cli.teachers")


def main() -> None:
    kit.skip_slow_import()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Not every Windows code page has λ and ✓.
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="rbmcourse")
    except (CourseError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
