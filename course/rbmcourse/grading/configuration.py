"""Where the course keeps things, and where it plugs into nbgrader."""

import contextlib
from pathlib import Path

import sqlalchemy
from traitlets.config import Config

from rbmcourse import kit
from rbmcourse.grading.late_rule import LatePenalty
from rbmcourse.grading.nbgrader import patches, plugins


def configure(c: Config, folder: Path) -> None:
    """Set nbgrader up for the course whose nbgrader_config.py is in `folder`."""
    kit.put_scripts_on_path()  # nbgrader runs `alembic` to make a gradebook.
    c.CourseDirectory.root = str(folder.parent)
    gradebook = sqlalchemy.URL.create("sqlite", database=str(folder / "gradebook.db"))
    c.CourseDirectory.db_url = gradebook.render_as_string()
    for step in ("source", "release"):
        c.CourseDirectory[f"{step}_directory"] = f"assignments/{step}"
    for step in ("submitted", "autograded", "feedback"):
        c.CourseDirectory[f"{step}_directory"] = f"{folder.name}/{step}"
    c.Exchange.root = str(folder / "exchange")
    # Students on a shared machine read this file, and may not write here.
    with contextlib.suppress(OSError):
        (folder / "exchange").mkdir(exist_ok=True)

    c.ExecuteChecks.seed_file = str(folder / "private_seed.txt")
    c.AssignLatePenalties.plugin_class = LatePenalty
    c.GenerateFeedback.preprocessors = []
    c.GenerateFeedback.exporter_class = plugins.FeedbackExporter
    c.ExchangeFactory.release_assignment = plugins.ReleaseAssignment
    c.ExchangeFactory.collect = plugins.Collect
    c.ExchangeFactory.release_feedback = plugins.ReleaseFeedback
    c.ExportApp.plugin_class = plugins.GradesExport
    c.HTMLExporter.filters = {"markdown2html": plugins.text_cell}
    c.HTMLExporter.extra_template_paths = [
        str(kit.PACKAGE / "grading" / "outputs" / "templates")
    ]
    c.HTMLExporter.template_file = "formgrader.html.j2"
    patches.apply()
