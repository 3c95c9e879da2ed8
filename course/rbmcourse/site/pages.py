"""The site's source.

Only what is named here is published, so never a master or a student's work.
"""

import copy
import html
import re
from collections.abc import Iterable, Mapping
from importlib import import_module, resources
from pathlib import Path

import nbformat
from fontTools import subset
from nbformat import NotebookNode

import rbmlib
from rbmcourse import giving, kit
from rbmcourse.grading.outgoing import Material
from rbmcourse.kit import put
from rbmcourse.workspace.colab import with_pictures
from rbmcourse.workspace.folder import place_in_workspace

_HERE = Path(__file__).parent
_MANUAL = [
    "students",
    "instructors",
    "project",
    "grading",
    "privacy",
    "library",
    "scikit-learn",
    "results",
    "performance",
    "changelog",
    "contributing",
]


def write(source: Path, material: Material, runs: Mapping[str, Path], url: str) -> None:
    """Laid out as a workspace, so that the lessons' own links hold."""
    for name, path in kit.code().items():
        if name.startswith("rbmcourse/site/static/"):
            put(source / "_static" / path.name, path.read_bytes())
    _write_maths_font(source / "_static" / "maths.woff")
    put(source / "conf.py", b"from rbmcourse.site.configuration import *")
    manual = [kit.ROOT / "docs" / f"{name}.md" for name in _MANUAL]
    docs = kit.files_by_name(kit.ROOT / "docs")
    text = "\n".join(
        path.read_text(encoding="utf-8") for path in (*manual, _HERE / "front.md")
    )
    linked = giving.named(docs, text.replace("docs/", ""))
    for path in {*manual, *(docs[name] for name in linked)}:
        put(source / path.relative_to(kit.ROOT), path.read_bytes())
    for place, path in material.files.items():
        put(source / place_in_workspace(place), path.read_bytes())
    notebooks = {
        place_in_workspace(place): notebook
        for place, notebook in (material.lessons | material.releases).items()
    }
    for place, notebook in notebooks.items():
        name = Path(place).name
        put(
            source / "extra" / "downloads" / name,
            _to_take_away(notebook, material.beside("notebooks")),
        )
        put(source / place, _to_read(notebook, place, runs.get(name), url))

    modules = _modules()
    for module in modules:
        text = (
            f"{module}\n{'=' * len(module)}\n\n.. automodule:: "
            f"{module}\n   :members:\n   :undoc-members:\n   :exclude-members: set\n"
        )
        put(source / "reference" / f"{module}.rst", text.encode())
    rows = "".join(
        f"| [{name}]({name}.rst) | {about} |\n" for name, about in modules.items()
    )
    index = (
        "# rbmlib's reference\n\nEach entry links to its source.\n\n"
        "| Module | Holds |\n|---|---|\n"
        f"{rows}"
    )
    index += _tree("Modules", modules)
    put(source / "reference" / "index.md", index.encode())
    parts = {
        "Lessons": [place for place in notebooks if place.startswith("notebooks/")],
        "Assignments": [
            place for place in notebooks if place.startswith("assignments/")
        ],
        "Manual": [
            "syllabus",
            *(f"docs/{name}" for name in _MANUAL),
            "reference/index",
        ],
    }
    front = (_HERE / "front.md").read_text(encoding="utf-8")
    front = front.replace("FIRST_LESSON", next(iter(parts["Lessons"]), "syllabus.md"))
    for caption, pages in parts.items():
        front += _tree(caption, pages)
    put(source / "index.md", front.encode())


def _write_maths_font(path: Path) -> None:
    """STIX Two Math, cut down to letters and signs.

    Without such a font, brackets and roots do not stretch.

    Its names are all kept, since they hold its credit and its licence.
    """
    font = resources.files("ziamath") / "fonts" / "STIXTwoMath-Regular.ttf"
    signs = (
        "20-FF,2C6-30C,391-3F5,2016-2057,20D7,2102-2134,2190-21D4,"
        "2200-230B,23DE-23DF,27E8-27FA,1D400-1D755"
    )
    options = [f"--unicodes={signs}", "--name-IDs=*", "--no-hinting", "--flavor=woff"]
    subset.main([str(font), *options, f"--output-file={path}"])


def _tree(caption: str, pages: Iterable[str]) -> str:
    entries = "\n".join(page.removesuffix(".ipynb") for page in pages)
    return f"\n```{{toctree}}\n:caption: {caption}\n:hidden:\n\n{entries}\n```\n"


def _modules() -> dict[str, str]:
    """Each of the library's modules, with the first line of its docstring."""
    root = Path(rbmlib.__file__).parent
    paths = sorted(root.glob("**/[!_]*.py"), key=lambda path: (len(path.parts), path))
    names = [
        ".".join(path.relative_to(root.parent).with_suffix("").parts) for path in paths
    ]
    return {
        name: (import_module(name).__doc__ or "").partition("\n")[0] for name in names
    }


def _to_take_away(notebook: NotebookNode, files: Mapping[str, Path]) -> bytes:
    notebook = copy.deepcopy(notebook)
    for cell in (cell for cell in notebook.cells if "nbgrader" not in cell.metadata):
        cell.source = with_pictures(cell.source, files)
    return nbformat.v4.writes(notebook).encode()


def _to_read(notebook: NotebookNode, place: str, run: Path | None, url: str) -> bytes:
    notebook = copy.deepcopy(notebook)
    name = Path(place).name
    top = "../" * place.count("/")
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell, ran in zip(
        code, nbformat.read(run / "code.ipynb", 4).cells if run else [], strict=False
    ):
        cell.outputs = [output for output in ran.outputs if _tidy(output)]
    for cell in notebook.cells:
        _describe_figures(cell)
    links = [f'<a href="{top}downloads/{name}" download>Download this notebook</a>']
    if url:
        links.append(f'<a href="{top}colab/{name}" download>Download it for Colab</a>')
    note = (
        f'To run its code, see <a href="{top}docs/students.html">Taking the course</a>.'
    )
    title = next(
        (
            cell
            for cell in notebook.cells
            if cell.source.startswith("# ") and cell not in code
        ),
        None,
    )
    if not title:
        title = nbformat.v4.new_markdown_cell(f"# {Path(place).stem}")
        notebook.cells.insert(0, title)
    heading, _, rest = title.source.partition("\n")
    title.source = (
        f'{heading}\n\n<p class="take-away">{" · ".join(links)}. {note}</p>\n{rest}'
    )
    notebook.metadata = {
        "language_info": {"name": "python", "pygments_lexer": "ipython3"}
    }
    return nbformat.v4.writes(notebook).encode()


def _describe_figures(cell: NotebookNode) -> None:
    """A cell's `alt`, in its metadata, says what its figure shows.

    The rest of the metadata goes.
    """
    alt = cell.metadata.get("alt")
    cell.metadata = {"mystnb": {"image": {"alt": alt}}} if alt else {}
    for output in cell.get("outputs", []) if alt else ():
        if "text/html" in output.get("data", {}):
            described = f' alt="{html.escape(alt)} A figure that follows'
            output.data["text/html"] = output.data["text/html"].replace(
                ' alt="A figure that follows', described
            )


def _tidy(output: NotebookNode) -> bool:
    """Takes out progress bars and a teacher's own widgets.

    Says whether anything is left.
    """
    if output.output_type == "stream":
        output.text = re.sub(r"(?m)^.*\r.*\n?|\A\s+\Z", "", output.text)
        return bool(output.text)
    output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    return True
