"""Reading a course's nbgrader_config.py, which is a Python program."""

from pathlib import Path

from traitlets.config import Config, PyFileConfigLoader

from rbmcourse import kit
from rbmcourse.errors import CourseError, located


def read_config(root: Path) -> Config:
    path = root / kit.CONFIG
    try:
        return PyFileConfigLoader(str(path)).load_config()
    except CourseError:
        raise
    except Exception as error:  # A teacher's file can raise anything.
        raise CourseError(
            f"The settings cannot be read. {located(path, error)}"
        ) from None
