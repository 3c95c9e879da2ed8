"""Where the course keeps things, and where it plugs into nbgrader."""

import contextlib
from pathlib import Path

from traitlets.config import Config

from rbmcourse import kit
from rbmcourse.grading import hooks

_OURS = "rbmcourse.grading"
_STOCK = "nbgrader.preprocessors"


def configure(c: Config, folder: Path) -> None:
    """Set nbgrader up for the course whose nbgrader_config.py is in `folder`."""
    kit.put_scripts_on_path()  # nbgrader runs `alembic` to make a gradebook.
    c.CourseDirectory.root = str(folder.parent)
    c.CourseDirectory.db_url = f"sqlite:///{folder / 'gradebook.db'}"
    for step in ("source", "release"):
        c.CourseDirectory[f"{step}_directory"] = f"assignments/{step}"
    for step in ("submitted", "autograded", "feedback"):
        c.CourseDirectory[f"{step}_directory"] = f"{folder.name}/{step}"
    c.Exchange.root = str(folder / "exchange")
    with contextlib.suppress(OSError):  # Students on a shared machine read this file, and may not write here.
        (folder / "exchange").mkdir(exist_ok=True)

    c.ExecuteChecks.seed_file = str(folder / "private_seed.txt")
    c.Autograde.sanitize_preprocessors = [
        f"{_OURS}.preprocessors.Rebuild",
        f"{_STOCK}.OverwriteCells",  # Brings hidden tests back from the gradebook.
        f"{_STOCK}.CheckCellMetadata",
    ]
    c.Autograde.autograde_preprocessors = [
        f"{_OURS}.preprocessors.ExecuteChecks",
        f"{_STOCK}.LimitOutput",
        f"{_STOCK}.SaveAutoGrades",
        f"{_STOCK}.AssignLatePenalties",
        f"{_STOCK}.CheckCellMetadata",
    ]
    c.Autograde.pre_convert_hook = hooks.adopt_renamed_notebook
    c.GenerateFeedback.preprocessors = []
    c.GenerateFeedback.exporter_class = "rbmcourse.reports.plugins.FeedbackExporter"
    c.ExportApp.plugin_class = "rbmcourse.reports.plugins.GradesExport"
    hooks.patch_converters()
