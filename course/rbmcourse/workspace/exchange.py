"""Telling a student's JupyterLab about the course's exchange, where it has one."""

from pathlib import Path

from jupyter_core.paths import jupyter_config_path

from rbmcourse.config_file import read_config

_HEADER = (
    "# Written by `rbmcourse start`, for Nbgrader > Assignment List. Remove this line "
    "to keep your changes.\n"
)


def settings(root: Path) -> str:
    """Lines for a student's nbgrader_config.py, or "" if no exchange is in use."""
    config = read_config(root)
    exchange = config.Exchange.get("root")
    course_id = config.CourseDirectory.get("course_id", "")
    if not exchange:
        return ""
    is_usual = Path(exchange) == root.resolve() / "course" / "exchange"
    if is_usual and not Path(exchange, course_id).is_dir():
        return ""
    return (
        f"c.Exchange.root = {str(exchange)!r}\n"
        f"c.CourseDirectory.course_id = {course_id!r}\n"
    )


def connect(workspace: Path, root: Path) -> bool:
    """Point Fetch and Submit at the workspace. Returns whether there is an exchange."""
    path = workspace / "nbgrader_config.py"
    lines = settings(root)
    if path.exists() and not path.read_text(encoding="utf-8").startswith(_HEADER):
        return True
    if not lines and not any(
        Path(folder, path.name).exists() for folder in jupyter_config_path()
    ):
        return path.exists()
    folder = (
        "c.Exchange.assignment_dir = str(Path(__file__).resolve().parent / "
        '"assignments")\n'
    )
    text = (
        f"{_HEADER}from pathlib import Path\n\n"
        "c = get_config()  # noqa: F821\n"
        f"{folder}{lines}"
    )
    path.write_text(text, encoding="utf-8")
    return True
