"""A course's settings, and everything besides the student's work that a score depends on."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy
from nbgrader.coursedir import CourseDirectory
from traitlets import Bool, Float, Integer, Unicode
from traitlets.config import Configurable, PyFileConfigLoader

import rbmlib
from rbmcourse import kit
from rbmcourse.checks import catalogue
from rbmcourse.grading.cells import digest
from rbmcourse.grading.notes import Cause
from rbmcourse.grading.records.folder import checksum
from rbmcourse.grading.run.kernel import Bench
from rbmcourse.grading.values import Edition, Limits


class ExecuteChecks(Configurable):
    timeout = Float(Limits.timeout, min=0.1, help="Seconds for a cell, or a call of an answer.").tag(
        config=True
    )
    memory_mb = Integer(Limits.memory_mb, min=200, help="Memory for one kernel.").tag(config=True)
    output_mb = Float(Limits.output_mb, min=0.1, help="Output from one cell.").tag(config=True)
    notebook_timeout = Float(Limits.notebook_timeout, help="Seconds for a whole notebook.").tag(config=True)
    isolate = Bool(True, help="Run students' code in a sandbox, or not at all.").tag(config=True)
    seed_file = Unicode(help="The file with the course's private seed, made on first use.").tag(config=True)

    def bench(self, root: Path, edition: Edition, seed: str) -> Bench:
        limits = Limits(self.timeout, self.memory_mb, self.output_mb, self.notebook_timeout)
        hidden = [root] if self.isolate else None
        own = root / kit.EXERCISES
        keys = catalogue.keys(own, edition.name)
        return Bench(limits, seed, edition.files, catalogue.for_kernel(own), hidden, keys)


def load_course(root: Path, options: Mapping[str, float | None] | None = None) -> CourseDirectory:
    """The `options` that are not None take the place of the course's settings in c.ExecuteChecks."""
    config = PyFileConfigLoader(str(root / kit.CONFIG)).load_config()
    config.ExecuteChecks.update({key: value for key, value in (options or {}).items() if value is not None})
    return CourseDirectory(config=config)


def rules(root: Path, edition: Edition, bench: Bench) -> dict[Cause, str]:
    """A result stands for as long as these digests stay the same."""
    ours = [kit.PACKAGE / name for name in ("checks", "exercises", "grading", "project")]
    installed = sorted(path.name for path in Path(numpy.__file__).parents[1].glob("*.dist-info"))
    cells = [(cell.source, cell.metadata.get("nbgrader")) for cell in edition.notebook.cells]
    return {
        Cause.ASSIGNMENT: digest(cells),
        Cause.DATA: _digest(edition.files.values()),
        Cause.EXERCISES: _digest(catalogue.own_files(root / kit.EXERCISES)),
        Cause.PACKAGE: digest(_digest([*ours, Path(rbmlib.__file__).parent]), installed),
        Cause.SEED: digest(bench.seed),
    }


def _digest(paths: Iterable[Path]) -> str:
    files = [file for path in paths for file in (kit.files_under(path) if path.is_dir() else [path])]
    return digest([(file.name, checksum(file.read_bytes())) for file in files])
