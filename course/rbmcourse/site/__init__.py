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
from rbmcourse.authoring import colab, handout, outgoing
from rbmcourse.course_folder.settings import Course, load_course
from rbmcourse.errors import CourseError

_EXTRA = ["myst_nb", "furo", "sphinx_revealjs", "sphinx-mathjax-offline"]
# Lists the files of the last build, which are the only ones that a rebuild removes.
_MARK = ".rbmcourse-site"


def build(
    target: Path, start: Path, url: str = "", last_week: int | None = None
) -> list[str]:
    """Returns what to tell the teacher."""
    _refuse_bad_request(target, url)
    # These need the extra packages.
    from rbmcourse.site import decks, notebooks, pages, running, search
    from rbmcourse.site.outputs import Outputs

    root = kit.course_or_kit(start)
    course = load_course(root)
    is_the_kits = root == kit.ROOT and not Course.of(course.config).byline
    material = outgoing.checked(course, last_week, is_public=is_the_kits)
    exercises, said = outgoing.exercises(course, material)
    work = (root if root != kit.PACKAGE / "kit" else start) / ".site_cache"
    source = work / "source"
    built = work / "html"
    for folder in (source, built):
        shutil.rmtree(folder, ignore_errors=True)

    runs = running.run_lessons(root, material, exercises, work / "lessons")
    outputs = Outputs(running.with_outputs(material, runs))
    lectures = []
    for path in decks.sources(root, last_week):
        if deck := decks.read(path, material, outputs):
            files = {
                each.name: each.read_bytes() for each in (path, *deck.pictures.values())
            }
            outgoing.refuse_answers(course, files, lessons=[path.name])
            lectures.append(deck)
            said += deck.problems
    pages.write(source, material, runs, outputs, lectures, bool(url), is_the_kits)
    sphinx = [sys.executable, "-m", "sphinx", "-q", "-d", str(source / ".doctrees")]
    if subprocess.call([*sphinx, source, built]):
        raise CourseError("Sphinx could not build the site. Its message is above.")
    shutil.rmtree(built / "_sources", ignore_errors=True)
    search.replace_index(built)

    for run in runs.values():
        if (run / "sliders").exists():
            kit.copy_missing(run / "sliders", built / "sliders" / run.name)
    decks.write(built / "slides", lectures, material.settings.byline)
    for place, page in material.sheets.items():
        kit.put(built / place.removeprefix("course/"), page)
    kit.put(built / "handout.zip", handout.as_zip(course, material, exercises))
    if url:
        for name, data in colab.files(material, exercises, f"{url.rstrip('/')}/colab"):
            notebooks.write_download(built / "colab" / name, data)
    _publish(built, target)
    return outgoing.report(material) + said


def _refuse_bad_request(target: Path, url: str) -> None:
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
