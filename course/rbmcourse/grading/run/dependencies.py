"""What a result depends on, besides the student's work.

When any of it changes, the work is run again.
"""

import ast
import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import rbmlib
from rbmcourse import kit
from rbmcourse.course_folder import giving
from rbmcourse.course_folder.folder import checksum
from rbmcourse.grading.scoring.options import Options
from rbmcourse.notebook.cells import digest
from rbmcourse.notebook.history import Assignment
from rbmcourse.runner.execute import own_modules
from rbmcourse.runner.results import Limits, Result

# The code that repairs, runs and judges a notebook. The rest only files and reports the
# results.
_JUDGING = ("checks", "exercises", "project", "notebook", "runner")
_NOT_JUDGING = (
    *("advice.py", "board.py", "cards.py", "changes.py"),
    *("moved.py", "preview.py", "scoring_a_notebook.py"),
)
_ALWAYS_USED = {"numpy", "matplotlib"}


class GraderDigest(NamedTuple):
    """A digest of all that an assignment's results depend on."""

    meaning: str
    exact: str  # Of every byte, comments included.

    def stored_in(self, options: Options) -> Options:
        return replace(options, grader=self.meaning, grader_exactly=self.exact)


def grader_digest(
    root: Path, assignment: Assignment, seed: str, last: Options
) -> GraderDigest:
    """`last` are the assignment's options, with the digest from the last time."""
    cells = [
        (cell.source, cell.metadata.get("nbgrader"))
        for cell in assignment.notebook.cells
    ]
    ours = [
        path for folder in _JUDGING for path in kit.files_under(kit.PACKAGE / folder)
    ]
    ours = [path for path in ours if path.name not in _NOT_JUDGING]
    ours.append(kit.PACKAGE / "grading" / "run" / "sandbox.py")
    library = kit.files_under(Path(rbmlib.__file__).parent)
    modules = own_modules(assignment, root / kit.EXERCISES)
    code = [*ours, *library, *modules, *giving.read_by(modules, root)]
    data = {
        name: checksum(path.read_bytes()) for name, path in assignment.files.items()
    }
    versions = _versions_used(source for source, _ in cells)
    contents = [(path.read_bytes(), path.suffix) for path in code]

    # Parsing all the code takes a second, so that is done only if a byte has changed.
    checksums = [checksum(content) for content, _ in contents]
    exact = digest(cells, data, checksums, versions, seed, sys.version)
    if exact == last.grader_exactly:
        return GraderDigest(last.grader, exact)
    meanings = [_meaning(content, suffix) for content, suffix in contents]
    return GraderDigest(digest(cells, data, meanings, versions, seed), exact)


def packages_digest() -> str:
    return digest(
        sorted(
            f"{package.name} {package.version}" for package in metadata.distributions()
        )
    )


def is_outdated(result: Result, grader: str, limits: Limits) -> bool:
    """Whether a stored result may no longer be right.

    A higher limit matters only to work that ran into the limit, and a new package only
    to work that lacked one.
    """
    if result.grader != grader:
        return True
    if result.limits and any(
        vars(limits)[name] > old for name, old in vars(result.limits).items()
    ):
        return True
    return result.lacked_package and result.packages != packages_digest()


@lru_cache(1000)
def _meaning(content: bytes, suffix: str) -> str:
    """A digest of a file.

    For code, it leaves out layout, comments, docstrings and the words of errors.
    """
    if suffix != ".py":
        return checksum(content)
    try:
        tree = ast.parse(content)
    except SyntaxError:  # A file that is only mentioned, and never run.
        return checksum(content)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value = ast.Constant(None)
        elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            node.exc.args = [
                part
                for part in node.exc.args
                if not isinstance(part, ast.Constant | ast.JoinedStr)
            ]
    return digest(ast.dump(tree))


def _versions_used(sources: Iterable[str]) -> dict[str, str]:
    """The versions of the packages that the assignment imports."""
    imported = set(re.findall(r"(?m)^\s*(?:import|from) (\w+)", "\n".join(sources)))
    others = imported - _ALWAYS_USED - sys.stdlib_module_names - {"rbmlib", "rbmcourse"}
    packages = set(_ALWAYS_USED)
    if others:  # The search is slow.
        providers = metadata.packages_distributions()
        packages.update(
            package for module in others for package in providers.get(module, ())
        )
    return {package: metadata.version(package) for package in packages}
