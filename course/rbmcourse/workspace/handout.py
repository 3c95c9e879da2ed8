"""`rbmcourse handout`: the course without its masters."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

from rbmcourse import kit
from rbmcourse.grading import outgoing
from rbmcourse.grading.settings import load_course
from rbmcourse.workspace import colab, exchange, manifest
from rbmlib.storage import writing

_FROM_KIT = ("pyproject.toml", "requirements.txt", ".gitignore", "course/launch.py")
_MANUAL = ("docs/students.md", "docs/library.md", "docs/scikit-learn.md")
# The synthetic class answers hw1's written questions.
_FOR_TEACHERS = ("rbmcourse/demo_answers.py",)
# Written afresh, since the teacher's own may hold anything.
_CONFIG = """from pathlib import Path

from rbmcourse.grading.configuration import configure

c = get_config()  # noqa: F821
configure(c, Path(__file__).resolve().parent)
c.CourseDirectory.course_id = "capacity"
"""


def write_colab_handout(path: Path, start: Path) -> list[str]:
    course = load_course(kit.course_or_kit(start))
    material = outgoing.checked(course)
    exercises, said = outgoing.exercises(course)
    readme = (kit.ROOT / "docs/students.md").read_bytes()
    _write_zip(path, {"README.md": readme, **dict(colab.files(material, exercises))})
    return outgoing.report(material) + said


def write_handout(path: Path, start: Path) -> list[str]:
    """From the course folder around `start`, if there is one.

    Returns what to tell the teacher.
    """
    root = kit.course_or_kit(start)
    course = load_course(root)
    material = outgoing.checked(course)
    exercises, said = outgoing.exercises(course)

    members = material.contents()
    for place in material.lessons | material.releases:
        for history in root.glob(f"{kit.HISTORY}/*.json"):
            if history.stem == Path(place).stem:
                members[f"{kit.HISTORY}/{history.name}"] = history.read_bytes()
    members |= {name: (kit.ROOT / name).read_bytes() for name in (*_FROM_KIT, *_MANUAL)}
    members["README.md"] = members["docs/students.md"]
    members[kit.CONFIG] = (
        f"{_CONFIG}c.Course.files = {list(material.files)!r}\n{exchange.settings(root)}"
    ).encode()
    code = {
        name: path.read_bytes()
        for name, path in kit.code().items()
        if name not in _FOR_TEACHERS
    }
    for name, content in (code | exercises).items():
        members[f"course/{name}" if name.startswith("rbmcourse/") else name] = content
    members[kit.MANIFEST] = manifest.describe(course.course_id, members)
    _write_zip(
        path, {f"rbmcourse/{name}": content for name, content in members.items()}
    )
    return outgoing.report(material) + said


def _write_zip(path: Path, members: Mapping[str, bytes]) -> None:
    with (
        writing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, content in members.items():
            archive.writestr(name, content)
