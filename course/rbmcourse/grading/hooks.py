"""What plain `nbgrader autograde` needs besides our preprocessors."""

import contextlib
import glob
import shutil
from functools import cache
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde, BaseConverter, NbGraderException

from rbmcourse.errors import CourseError
from rbmcourse.grading.assignment import exclusive


def adopt_renamed_notebook(notebooks: list[str], **_ids: Any) -> None:
    """nbgrader skips a notebook that is not named after the assignment, so give it a copy that is.

    Which of the student's files is graded is then up to `Rebuild`.
    """
    first = Path(notebooks[0])
    expected = first.with_name(f"{first.parent.name}.ipynb")
    if not expected.exists() and not first.is_symlink():
        shutil.copy2(first, expected)
        notebooks.append(str(expected))


@cache
def patch_converters() -> None:
    """Two faults that no setting or plugin can reach, mended by wrapping one method each."""
    start, init_notebooks = Autograde.start, BaseConverter.init_notebooks

    def start_alone(self: Autograde) -> None:
        """Two runs at once delete each other's notebooks."""
        root = Path(self.coursedir.root)
        try:
            with exclusive(root) if (root / "course").is_dir() else contextlib.nullcontext():
                start(self)
        except CourseError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def init_notebooks_literally(self: BaseConverter) -> None:
        """nbgrader takes the brackets in a folder's name for a pattern, and so skips that student."""
        course = self.coursedir
        pattern = self._format_source(course.assignment_id, course.student_id)
        folders = [pattern] if Path(pattern).is_dir() else glob.glob(pattern)  # noqa: PTH207
        found = {f: list(map(str, Path(f).glob(f"{course.notebook_id}.ipynb"))) for f in folders if "[" in f}
        found = {folder: notebooks for folder, notebooks in found.items() if notebooks}
        with contextlib.suppress(NbGraderException) if found else contextlib.nullcontext():
            init_notebooks(self)
        self.assignments.update(found)

    Autograde.start = start_alone
    BaseConverter.init_notebooks = init_notebooks_literally
