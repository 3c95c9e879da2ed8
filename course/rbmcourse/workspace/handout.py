"""`rbmcourse handout`: the course without its masters."""

import zipfile
from pathlib import Path

import rbmlib
from rbmcourse import kit
from rbmcourse.checks import catalogue
from rbmcourse.errors import CourseError
from rbmcourse.grading.release import SECRET, require_released
from rbmcourse.workspace import colab, exchange
from rbmlib.storage import writing

_FROM_KIT = ("pyproject.toml", "requirements.txt", "docs/students.md", "course/launch.py")
_FROM_COURSE = ("notebooks", "assignments/release", kit.HISTORY, "course/syllabus.md")


def write_colab_handout(path: Path, start: Path) -> None:
    with writing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.md", (kit.ROOT / "docs/students.md").read_bytes())
        for name, data in colab.files(kit.course_or_kit(start)):
            archive.writestr(name, data)


def write_handout(path: Path, start: Path) -> None:
    """The lessons and releases come from the course folder around `start`, if there is one."""
    course = kit.course_or_kit(start)
    require_released(course)
    sources = {name: kit.ROOT / name for name in _FROM_KIT} | {name: course / name for name in _FROM_COURSE}
    sources |= {"README.md": kit.ROOT / "docs/students.md"}
    sources |= {"rbmlib": Path(rbmlib.__file__).parent, "course/rbmcourse": kit.PACKAGE}
    own = catalogue.own_files(course / kit.EXERCISES)
    sources |= {f"course/rbmcourse/exercises/{catalogue.OWN}{file.name}": file for file in own}
    config = (kit.ROOT / kit.CONFIG).read_text(encoding="utf-8") + exchange.settings(course)
    with (
        writing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        archive.writestr(f"rbmcourse/{kit.CONFIG}", config)
        for name, source in sources.items():
            for member in [source] if source.is_file() else kit.files_under(source):
                if source == kit.PACKAGE and member.is_relative_to(kit.PACKAGE / "kit"):
                    continue
                if member.suffix == ".ipynb" and SECRET.search(member.read_text(encoding="utf-8")):
                    raise CourseError(f"{member} holds a solution or a rubric, so no handout was made.")
                archive.write(member, Path("rbmcourse", name, member.relative_to(source)).as_posix())
