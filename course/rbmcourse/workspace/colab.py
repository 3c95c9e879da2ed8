"""Colab editions of the notebooks, and the small wheel that their first cell installs.

A plain install would upgrade the packages that Colab itself runs on. So the wheel asks for none, and holds
only modules that import what Colab has.
"""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import nbformat
from nbformat import NotebookNode

import rbmlib
from rbmcourse import kit
from rbmcourse.checks import catalogue
from rbmcourse.errors import CourseError
from rbmcourse.grading.cells import INSTALLER
from rbmcourse.grading.records import history
from rbmcourse.grading.release import SECRET, require_released

_RELEASE = f"rbmcourse-{version('rbmcourse')}"
WHEEL = f"{_RELEASE}-py3-none-any.whl"
_INSTALL = f"""{INSTALLER} Run this cell first, and again whenever Colab has reset.
import importlib.util
import os

if not importlib.util.find_spec("rbmcourse"):
{{fetch}}    %pip install --quiet --no-deps "{{wheel}}"
    importlib.invalidate_caches()
"""
_ASK = f"""    if not os.path.exists("{WHEEL}"):
        print("Choose the file {WHEEL}, which came with this notebook.")
        importlib.import_module("google.colab.files").upload()
"""
_FILES = """if not os.path.exists({name!r}):
    importlib.import_module("rbmcourse.kit").unpack_companions({assignment!r})
"""


def public_notebooks(course: Path) -> dict[str, NotebookNode]:
    """The lessons and the releases, by their place in a workspace. None of them holds a solution."""
    require_released(course)
    paths = {f"notebooks/{path.name}": path for path in sorted(course.glob("notebooks/[!.]*.ipynb"))}
    paths |= {f"assignments/{name}/{path.name}": path for name, path in kit.releases(course).items()}
    for path in paths.values():
        if SECRET.search(path.read_text(encoding="utf-8")):
            raise CourseError(f"{path} holds a solution or a rubric, so nothing was written.")
    return {place: history.read_notebook(path) for place, path in paths.items()}


def files(course: Path, address: str = "") -> Iterator[tuple[str, bytes]]:
    """The wheel and the editions. With no `address` for the wheel's folder, Colab asks the student for it."""
    notebooks = public_notebooks(course)
    yield WHEEL, wheel(course)
    for place, notebook in notebooks.items():
        path = Path(place)
        setup = _INSTALL.format(fetch=_ASK * (not address), wheel=f"{address}/{WHEEL}" if address else WHEEL)
        if path.parts[0] == "assignments":
            for companion in kit.companions(kit.releases(course)[path.stem])[:1]:
                setup += _FILES.format(name=companion.name, assignment=path.stem)
        else:
            for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
                cell.source = with_pictures(cell.source, course / "notebooks")
                cell.source = re.sub(r"\[([^\]]*)\]\([\w./]+\.(?:ipynb|md)\)", r"\1", cell.source)
        notebook.cells.insert(0, nbformat.v4.new_code_cell(setup.strip(), id="colab"))
        yield path.name, nbformat.v4.writes(notebook).encode()


def with_pictures(text: str, folder: Path) -> str:
    """For a notebook that travels alone, with its diagrams inside it."""

    def inline(link: re.Match[str]) -> str:
        path = folder / link[2]
        if not path.is_file() or not path.resolve().is_relative_to(folder.resolve()):
            return link[0]
        kind = {".svg": "svg+xml", ".jpg": "jpeg"}.get(path.suffix, path.suffix[1:])
        return f"![{link[1]}](data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()})"

    return re.sub(r"!\[([^\]]*)\]\(([\w./-]+\.(?:svg|png|jpg))\)", inline, text)


def wheel(course: Path) -> bytes:
    """The library, the checks and the releases. It has no master, and none of the grader."""
    sources = {"rbmlib": Path(rbmlib.__file__).parent}
    for name in ("__init__.py", "errors.py", "kit.py", "checks", "exercises"):
        sources[f"rbmcourse/{name}"] = kit.PACKAGE / name
    for file in catalogue.own_files(course / kit.EXERCISES):
        sources[f"rbmcourse/exercises/{catalogue.OWN}{file.name}"] = file
    for name, release in kit.releases(course).items():
        for path in (release, *kit.companions(release)):
            sources[f"rbmcourse/kit/assignments/release/{name}/{path.name}"] = path
    members = {
        Path(name, path.relative_to(source)).as_posix(): path.read_bytes()
        for name, source in sources.items()
        for path in ([source] if source.is_file() else kit.files_under(source))
    }
    about = f"Metadata-Version: 2.1\nName: rbmcourse\nVersion: {version('rbmcourse')}\n"
    members[f"{_RELEASE}.dist-info/METADATA"] = about.encode()
    members[f"{_RELEASE}.dist-info/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = [f'"{name}",sha256={_hash(data)},{len(data)}' for name, data in members.items()]
    members[f"{_RELEASE}.dist-info/RECORD"] = "\n".join([*record, f"{_RELEASE}.dist-info/RECORD,,"]).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
