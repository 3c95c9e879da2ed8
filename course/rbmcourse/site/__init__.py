"""`rbmcourse site`: the course as static pages, for any address or a disk.

The lessons are run (`running`), laid out as Sphinx's source (`pages`), and built with
MyST-NB.
"""

import importlib.util
import re
import shutil
import subprocess
import sys
from pathlib import Path

from rbmcourse import kit
from rbmcourse.errors import CourseError
from rbmcourse.grading import outgoing
from rbmcourse.grading.settings import load_course
from rbmcourse.site import pages, running
from rbmcourse.workspace import colab

_EXTRA = ["myst_nb", "furo", "ziamath"]
# Lists the files of the last build, which are the only ones that a rebuild removes.
_MARK = ".rbmcourse-site"


def build(
    target: Path, start: Path, url: str = "", last_week: int | None = None
) -> list[str]:
    """Returns what to tell the teacher."""
    if not all(map(importlib.util.find_spec, _EXTRA)):
        command = f'"{sys.executable}" -m pip install {" ".join(_EXTRA)}'
        raise CourseError(f"The site needs more packages. Run: {command}")
    if url and not re.fullmatch(r"https?://[\w.:-]+(/[\w.~%/+-]*)?", url):
        raise CourseError(
            "--url is where the site will be, such as https://example.org/course, not "
            f"{url!r}."
        )
    if (
        target.exists()
        and not (target / _MARK).exists()
        and any(kit.files_under(target))
    ):
        raise CourseError(
            f"{target} holds other files. The site needs a folder of its own."
        )
    course = kit.course_or_kit(start)
    settings = load_course(course)
    material = outgoing.checked(settings, last_week)
    exercises, said = outgoing.exercises(settings, material)
    work = (course if course != kit.PACKAGE / "kit" else start) / ".site_cache"
    source = work / "source"
    built = work / "html"
    for folder in (source, built):
        shutil.rmtree(folder, ignore_errors=True)

    runs = running.run_lessons(course, material, exercises, work / "lessons")
    pages.write(source, material, runs, url)
    if subprocess.call(
        [
            sys.executable,
            "-m",
            "sphinx",
            "-q",
            "-d",
            source / ".doctrees",
            source,
            built,
        ]
    ):
        raise CourseError("Sphinx could not build the site. Its message is above.")
    shutil.rmtree(built / "_sources", ignore_errors=True)
    for run in runs.values():
        if (run / "sliders").exists():
            kit.copy_missing(run / "sliders", built / "sliders" / run.name)
    for name, data in (
        colab.files(material, exercises, f"{url.rstrip('/')}/colab") if url else ()
    ):
        kit.put(built / "colab" / name, data)
    _publish(built, target)
    return outgoing.report(material) + said


def _publish(built: Path, target: Path) -> None:
    earlier = (
        (target / _MARK).read_text(encoding="utf-8").splitlines()
        if (target / _MARK).exists()
        else []
    )
    names = [path.relative_to(built).as_posix() for path in kit.files_under(built)]
    kit.put(target / _MARK, "\n".join(dict.fromkeys([*earlier, *names])).encode())
    for name in names:
        kit.put(target / name, (built / name).read_bytes())
    for path in kit.files_under(target):
        if (
            name := path.relative_to(target).as_posix()
        ) in earlier and name not in names:
            path.unlink()
    # Or GitHub Pages would leave out the folders that start with _.
    kit.put(target / ".nojekyll", b"")
    kit.put(target / _MARK, "\n".join(names).encode())
