"""The `rbmcourse` command. Each subcommand imports what it needs, to start quickly."""

import atexit
import gc
import importlib
import io
import os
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
    # The launcher leaves packages to be compiled on first use. Many containers set
    # PYTHONDONTWRITEBYTECODE, and there every command would compile them again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # Collecting garbage less often, and not at the end, shortens every command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Not every Windows code page has λ and ✓.
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="rbmcourse")
    except (CourseError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
