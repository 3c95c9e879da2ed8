"""`c.ExecuteChecks`: the limits and the isolation under which students' code runs."""

from functools import partial
from pathlib import Path

from traitlets import Bool, Float, Integer, Unicode
from traitlets.config import Configurable

from rbmcourse import kit
from rbmcourse.checks import catalogue
from rbmcourse.grading.run import sandbox
from rbmcourse.notebook.history import Assignment
from rbmcourse.runner.execute import own_modules
from rbmcourse.runner.kernel import KernelSetup
from rbmcourse.runner.results import Limits


class ExecuteChecks(Configurable):
    timeout = Float(
        Limits.timeout,
        min=0.1,
        config=True,
        help="Seconds for a cell, or a call of an answer.",
    )
    memory_mb = Integer(
        Limits.memory_mb, min=200, config=True, help="Memory for one kernel."
    )
    output_mb = Float(
        Limits.output_mb, min=0.1, config=True, help="Output from one cell."
    )
    notebook_timeout = Float(
        Limits.notebook_timeout, config=True, help="Seconds for a whole notebook."
    )
    isolate = Bool(
        True, config=True, help="Run students' code in a sandbox, or not at all."
    )
    seed_file = Unicode(
        config=True, help="The file with the course's private seed, made on first use."
    )

    def setup(self, root: Path, assignment: Assignment, seed: str) -> KernelSetup:
        limits = Limits(
            self.timeout, self.memory_mb, self.output_mb, self.notebook_timeout
        )
        own_exercises = own_modules(assignment, root / kit.EXERCISES)
        return KernelSetup(
            limits=limits,
            seed=seed,
            files=assignment.files,
            exercises=catalogue.for_kernel(own_exercises),
            confine=partial(sandbox.wrap, hidden=[root]) if self.isolate else None,
            cases_seed=assignment.cases_seed,
            keys=catalogue.keys(own_exercises, assignment.name),
        )
