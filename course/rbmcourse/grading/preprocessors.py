"""Our two steps in `nbgrader autograde`: rebuild the submission, then run it under limits."""

import contextlib
import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Bool, Float, Integer, Unicode

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.grading import sandbox
from rbmcourse.grading.execute import execute
from rbmcourse.grading.kernel import Kernel, Limits
from rbmcourse.grading.rebuild import rebuild
from rbmcourse.intake.attempts import choose_in

Resources = dict[str, Any]


class _InCourse(NbGraderPreprocessor):
    def release(self, resources: Resources) -> Path:
        course, names = CourseDirectory(config=self.config), resources["nbgrader"]
        folder = course.format_path(course.release_directory, ".", names["assignment"])
        return Path(folder, f"{names['notebook']}.ipynb")


class Rebuild(_InCourse):
    """Put the student's answers and extra cells into a clean copy of the release."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        course, names = CourseDirectory(config=self.config), resources["nbgrader"]
        release = nbformat.read(self.release(resources), 4)
        folder = Path(course.format_path(course.submitted_directory, names["student"], names["assignment"]))
        choice = choose_in(folder, release)  # nbgrader goes by the name alone, and the work may be in a copy.
        return rebuild(release, choice.notebook), resources


class ExecuteChecks(_InCourse):
    """Takes the place of nbgrader's Execute."""

    timeout = Float(Limits.timeout, min=0.1, help="Seconds for one cell or one check.").tag(config=True)
    memory_mb = Integer(Limits.memory_mb, min=200, help="Memory for one kernel.").tag(config=True)
    output_mb = Float(Limits.output_mb, min=0.1, help="Output from one cell.").tag(config=True)
    notebook_timeout = Float(Limits.notebook_timeout, help="Seconds for a whole notebook.").tag(config=True)
    isolate = Bool(True, help="Run kernels under bubblewrap where it is available.").tag(config=True)
    seed_file = Unicode(help="The file with the course's private seed, made on first use.").tag(config=True)

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.memory_mb, self.output_mb, self.notebook_timeout)

    def seed(self) -> str:
        path = Path(self.seed_file)
        with contextlib.suppress(FileExistsError), path.open("x", encoding="utf-8") as file:
            path.chmod(0o600)
            file.write(secrets.token_hex(16))
        if not (seed := path.read_text(encoding="utf-8-sig").strip()):
            raise CourseError(f"{path} is empty. Delete it to get a new seed.")
        return seed

    def kernel_starter(self, release: Path) -> Callable[[], Kernel]:
        isolated = self.isolate and sandbox.available()
        hidden = [Path(CourseDirectory(config=self.config).root)] if isolated else None
        return partial(Kernel, self.limits, hidden, kit.companions(release))

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        execute(nb, self.seed(), self.limits, self.kernel_starter(self.release(resources)))
        return nb, resources
