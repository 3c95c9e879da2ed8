"""What grading/patches.py takes for granted about nbgrader.

If one of these fails, read both again.
"""

import ast
import inspect
import re
from importlib import import_module
from pathlib import Path

import nbgrader
import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.converters import Autograde, GenerateAssignment

from rbmcourse.grading.nbgrader import patches

MODULES = {
    ".".join(
        path.relative_to(Path(nbgrader.__file__).parent).with_suffix("").parts
    ): path.read_text("utf-8")
    for path in Path(nbgrader.__file__).parent.rglob("*.py")
    if not {"tests", "docs"} & set(path.parts[-4:])
}


def test_every_module_that_globs_or_reads_a_time_is_accounted_for():
    globbing = {name for name, source in MODULES.items() if "glob.glob(" in source}
    assert globbing == {
        *patches.GLOBBING,
        "apps.validateapp",
        "exchange.default.exchange",
    }
    assert {
        use
        for name in patches.GLOBBING
        for use in re.findall(r"\bglob\.(\w+)\(", MODULES[name])
    } == {"glob"}
    timing = {
        name
        for name, source in MODULES.items()
        if re.search(r"(?<!utils\.)parse_utc\(", source)
    }
    assert timing == {*patches.READING_TIMESTAMPS, "utils", "apps.zipcollectapp"}


def test_nbgrader_still_misreads_an_offset():
    assert str(patches.parse_utc("2026-01-30 20:00:00 -0500")) == "2026-01-30 20:08:20"


@pytest.mark.parametrize(
    ("converter", "app"),
    [(Autograde, "autograde"), (GenerateAssignment, "generate_assignment")],
)
def test_commands_and_buttons_go_through_start(converter, app):
    command = inspect.getsource(
        import_module(f"nbgrader.apps.{app.replace('_', '')}app")
    )
    calls = [
        ast.unparse(node.func)
        for node in ast.walk(ast.parse(command))
        if isinstance(node, ast.Call)
    ]
    assert converter.__name__ in calls and "converter.start" in calls
    button = inspect.getsource(getattr(NbGraderAPI, app))
    assert f"{converter.__name__}(" in button and "capture_log(app)" in button
    assert "app.start()" in MODULES["utils"]
