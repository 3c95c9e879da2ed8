"""`rbmcourse handout`: the course without its masters."""

import contextlib
import re
import zipfile
from pathlib import Path

import rbmlib
from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmlib.storage import writing

_FROM_KIT = ("pyproject.toml", "requirements.txt", "docs/students.md", "course/launch.py", kit.CONFIG)
_FROM_COURSE = ("notebooks", "assignments/release", "course/syllabus.md")
_SECRET = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)|\*\*(Model answer|Rubric)")


def write_handout(path: Path, start: Path) -> None:
    """The lessons and releases come from the course folder around `start`, if there is one."""
    course = kit.ROOT
    with contextlib.suppress(CourseError):
        course = kit.find_course(start)
    sources = {name: kit.ROOT / name for name in _FROM_KIT} | {name: course / name for name in _FROM_COURSE}
    sources |= {"README.md": kit.ROOT / "docs/students.md"}
    sources |= {"rbmlib": Path(rbmlib.__file__).parent, "course/rbmcourse": kit.PACKAGE}
    with (
        writing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for name, source in sources.items():
            for member in kit.files_under(source) if source.is_dir() else [source]:
                if source == kit.PACKAGE and member.is_relative_to(kit.PACKAGE / "kit"):
                    continue
                if member.suffix == ".ipynb" and _SECRET.search(member.read_bytes()):
                    raise CourseError(f"{member} holds a solution or a rubric, so no handout was made.")
                archive.write(member, Path("rbmcourse", name, member.relative_to(source)).as_posix())
