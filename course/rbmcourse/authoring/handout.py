"""`rbmcourse handout`: the course without its masters."""

import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from rbmcourse import kit
from rbmcourse.authoring import colab, outgoing
from rbmcourse.authoring.outgoing import Material, as_markdown
from rbmcourse.course_folder.settings import TITLE, load_course
from rbmcourse.workspace import exchange, manifest

_FROM_KIT = ("pyproject.toml", "requirements.txt", ".gitignore", "course/launch.py")
_MANUAL = ("docs/students.md", "docs/library.md", "docs/scikit-learn.md")
_STEPS = """## Start

You need Python 3.11 or newer. Unzip this folder, open a terminal in it, and run:

```
python course/launch.py
```

On macOS the command may be `python3`, and on Windows `py`. The first start installs
what the course needs, and then JupyterLab opens. Your work is kept in `workspace/`.

## When your teacher posts a newer handout

Keep this folder. Close your notebooks, and run this in it. Your answers stay.

```
python course/launch.py update --from PATH/TO/handout.zip
```

[Taking the course](docs/students.md) covers checks, handing in, and what to do when
something goes wrong.
"""
_COLAB_STEPS = """## Start

1. In Colab, choose *File ▸ Upload notebook*, and choose one of these notebooks.
2. Run its first cell. When it asks for a file, choose the `.whl` from this folder.
3. To hand in, choose *File ▸ Download ▸ Download .ipynb*.
"""


def write_handout(
    path: Path, start: Path, last_week: int | None = None, for_colab: bool = False
) -> list[str]:
    """From the course folder around `start`, if any.

    Returns what to tell the teacher.
    """
    course = load_course(kit.course_or_kit(start))
    material = outgoing.checked(course, last_week)
    exercises, said = outgoing.exercises(course, material)
    if for_colab:
        members = dict(colab.files(material, exercises))
        for place, page in material.sheets.items():
            members[place.removeprefix("course/")] = page
        members["README.md"] = _readme(material, _COLAB_STEPS)
        kit.put(path, _zipped(members))
    else:
        kit.put(path, as_zip(course, material, exercises))
    return outgoing.report(material) + said


def as_zip(
    course: CourseDirectory, material: Material, exercises: Mapping[str, bytes]
) -> bytes:
    root = Path(course.root)
    members = material.contents()
    given = {Path(place).stem for place in material.notebooks}
    for history in root.glob(f"{kit.HISTORY}/*.json"):
        if history.stem in given:
            members[f"{kit.HISTORY}/{history.name}"] = history.read_bytes()
    members |= {name: (kit.ROOT / name).read_bytes() for name in (*_FROM_KIT, *_MANUAL)}
    members["pyproject.toml"] = _without_teachers_own(members["pyproject.toml"])
    members["README.md"] = _readme(material, _STEPS)
    members[kit.CONFIG] = _config(course).encode()

    code = {name: path.read_bytes() for name, path in kit.students_code().items()}
    for name, content in (code | dict(exercises)).items():
        members[f"course/{name}" if name.startswith("rbmcourse/") else name] = content
    members[kit.MANIFEST] = manifest.describe(course.course_id, members)

    # A long name would bring the installed files' paths nearer to Windows' limit.
    words = re.sub(r"\W+", "-", material.settings.title)
    folder = words[:40].strip("-") or "rbmcourse"
    return _zipped({f"{folder}/{name}": content for name, content in members.items()})


def _without_teachers_own(pyproject: bytes) -> bytes:
    """pip cannot build a package whose pyproject.toml demands a file that is absent."""
    demands = tuple(f'"{name}" ='.encode() for name in kit.TEACHERS_OWN)
    lines = pyproject.splitlines(keepends=True)
    return b"".join(line for line in lines if not line.startswith(demands))


def _config(course: CourseDirectory) -> str:
    """Written afresh, since the teacher's own may hold anything."""
    settings = exchange.settings(Path(course.root))
    course_id = f"c.CourseDirectory.course_id = {course.course_id!r}\n"
    return "c = get_config()  # noqa: F821\n" + (settings or course_id)


def _readme(material: Material, steps: str) -> bytes:
    lines = [f"# {as_markdown(material.settings.title or TITLE)}", ""]
    if material.settings.teacher:
        lines += [f"Taught by {as_markdown(material.settings.teacher)}.", ""]
    lines += ["This handout holds:", ""]
    unplanned = [Path(place).stem for place in material.notebooks]
    for number, week in enumerate(material.weeks, start=1):
        if week:
            lines.append(f"- Week {number}: {_listed(week)}")
        unplanned = [name for name in unplanned if name not in week]
    if unplanned:
        lines.append(f"- {_listed(unplanned)}")
    return "\n".join([*lines, "", steps]).encode()


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _zipped(members: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
