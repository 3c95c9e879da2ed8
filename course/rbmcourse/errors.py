"""The one exception that the command shows as a message, with no traceback."""

import traceback
from pathlib import Path


class CourseError(Exception):
    """Something that the user can put right. The message says how."""


def located(path: Path, error: Exception) -> str:
    """The error, after the last line of the teacher's file that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    words = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines.append(error.lineno)
        words = f"SyntaxError: {error.msg}"
    return f"{path}, line {lines[-1]}: {words}" if lines else f"{path}: {words}"
