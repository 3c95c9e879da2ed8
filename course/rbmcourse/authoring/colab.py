"""Colab editions of the notebooks, and the small wheel that their first cell installs.

A plain install would upgrade the packages that Colab itself runs on. So the wheel asks
for none, and holds only modules that import what Colab has.
"""

import base64
import copy
import hashlib
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import nbformat

from rbmcourse import __version__, kit
from rbmcourse.authoring.outgoing import Material
from rbmcourse.errors import CourseError
from rbmcourse.notebook.cells import INSTALLER

_MODULES = (
    "rbmlib/",
    *(
        f"rbmcourse/{name}"
        for name in (
            "__init__.py",
            "errors.py",
            "kit.py",
            "checks/",
            "exercises/",
            "project/",
        )
    ),
)
_RELEASE = f"rbmcourse-{__version__}"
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
_RUN_ALL = 'importlib.import_module("rbmcourse.checks.run_all").go_past_failures()'


def files(
    material: Material, exercises: Mapping[str, bytes], address: str = ""
) -> Iterator[tuple[str, bytes]]:
    """The wheel and the notebooks. With no `address`, Colab asks for the wheel."""
    yield WHEEL, wheel(material, exercises)
    for place, original in (material.lessons | material.releases).items():
        notebook = copy.deepcopy(original)
        folder, _, name = place.rpartition("/")
        beside = material.beside(folder)
        if address:
            setup = _INSTALL.format(fetch="", wheel=f"{address}/{WHEEL}")
        else:
            setup = _INSTALL.format(fetch=_ASK, wheel=WHEEL)
        for needed in _data_of(place, material)[:1]:
            assignment = Path(name).stem if place in material.releases else ""
            setup += _FILES.format(name=needed, assignment=assignment)
        if place in material.releases:
            setup += _RUN_ALL
        else:
            texts = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
            for cell in texts:
                cell.source = with_pictures(cell.source, beside)
                cell.source = re.sub(
                    r"\[([^\]]*)\]\([\w./]+\.(?:ipynb|md)\)", r"\1", cell.source
                )
        notebook.cells.insert(0, nbformat.v4.new_code_cell(setup.strip(), id="colab"))
        yield name, nbformat.v4.writes(notebook).encode()


def _data_of(place: str, material: Material) -> list[str]:
    """The files that a notebook needs beside it. A lesson's diagrams are inside it."""
    names = material.beside(place.rpartition("/")[0])
    return [
        name
        for name in names
        if place in material.releases or not name.endswith(".svg")
    ]


def with_pictures(text: str, files: Mapping[str, Path]) -> str:
    """The text with its diagrams inside it, for a notebook that travels alone."""

    def inline(link: re.Match[str]) -> str:
        path = files.get(link[2].removeprefix("./"))
        if not path:
            return link[0]
        kind = "jpeg" if path.suffix == ".jpg" else "png"
        picture = _as_png(path) if path.suffix == ".svg" else path.read_bytes()
        data = base64.b64encode(picture).decode()
        return f"![{link[1]}](data:image/{kind};base64,{data})"

    return re.sub(r"!\[([^\]]*)\]\(([\w./-]+\.(?:svg|png|jpg))\)", inline, text)


def _as_png(svg: Path) -> bytes:
    """Colab and VS Code refuse an SVG inside a notebook (colabtools#2092)."""
    import matplotlib
    import resvg_py

    # For a machine that has none of the diagram's own fonts.
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    try:
        return bytes(
            resvg_py.svg_to_bytes(
                svg_path=str(svg),
                background="white",
                zoom=1.25,
                dpi=96,
                font_dirs=[str(fonts)],
                sans_serif_family="DejaVu Sans",
            )
        )
    except ValueError as error:
        raise CourseError(f"{svg} cannot be drawn: {error}") from None


def wheel(material: Material, exercises: Mapping[str, bytes]) -> bytes:
    """The library, the checks, the releases and the data, with no master or grader."""
    members = {
        name: path.read_bytes()
        for name, path in kit.code().items()
        if name.startswith(_MODULES)
    }
    members |= exercises
    contents = material.contents()
    for place in material.releases:
        members[f"rbmcourse/kit/{place}"] = contents[place]
    for place in material.lessons | material.releases:
        folder = place.rpartition("/")[0]
        for name in _data_of(place, material):
            members[f"rbmcourse/kit/{folder}/{name}"] = contents[f"{folder}/{name}"]
    about = f"Metadata-Version: 2.1\nName: rbmcourse\nVersion: {__version__}\n"
    members[f"{_RELEASE}.dist-info/METADATA"] = about.encode()
    members[f"{_RELEASE}.dist-info/WHEEL"] = (
        b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    record = [
        f'"{name}",sha256={_hash(data)},{len(data)}' for name, data in members.items()
    ]
    members[f"{_RELEASE}.dist-info/RECORD"] = "\n".join(
        [*record, f"{_RELEASE}.dist-info/RECORD,,"]
    ).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
