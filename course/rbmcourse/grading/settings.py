"""A course's settings, from its nbgrader_config.py."""

from collections.abc import Mapping
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from traitlets import Bool, Float, Integer, Unicode
from traitlets.config import Configurable, PyFileConfigLoader

from rbmcourse import kit
from rbmcourse.checks import catalogue
from rbmcourse.grading.run.kernel import KernelSetup
from rbmcourse.grading.run.results import Limits
from rbmcourse.notebook.history import Assignment


class ExecuteChecks(Configurable):
    timeout = Float(Limits.timeout, min=0.1, help="Seconds for a cell, or a call of an answer.").tag(
        config=True
    )
    memory_mb = Integer(Limits.memory_mb, min=200, help="Memory for one kernel.").tag(config=True)
    output_mb = Float(Limits.output_mb, min=0.1, help="Output from one cell.").tag(config=True)
    notebook_timeout = Float(Limits.notebook_timeout, help="Seconds for a whole notebook.").tag(config=True)
    isolate = Bool(True, help="Run students' code in a sandbox, or not at all.").tag(config=True)
    seed_file = Unicode(help="The file with the course's private seed, made on first use.").tag(config=True)

    def setup(self, root: Path, edition: Assignment, seed: str) -> KernelSetup:
        limits = Limits(self.timeout, self.memory_mb, self.output_mb, self.notebook_timeout)
        hidden = [root] if self.isolate else None
        own = root / kit.EXERCISES
        keys = catalogue.keys(own, edition.name)
        return KernelSetup(limits, seed, edition.files, catalogue.for_kernel(own), hidden, keys)


def load_course(root: Path, options: Mapping[str, float | None] | None = None) -> CourseDirectory:
    """The `options` that are not None take the place of the course's settings in c.ExecuteChecks."""
    config = PyFileConfigLoader(str(root / kit.CONFIG)).load_config()
    config.ExecuteChecks.update({key: value for key, value in (options or {}).items() if value is not None})
    return CourseDirectory(config=config)
