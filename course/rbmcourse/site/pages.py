"""The site's source. Only what is named here is published, so never a master."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path

import jinja2

import rbmlib
from rbmcourse import kit
from rbmcourse.authoring.outgoing import Material, as_markdown
from rbmcourse.course_folder import giving
from rbmcourse.course_folder.settings import TITLE, WEEKS
from rbmcourse.kit import put
from rbmcourse.site import formulas, notebooks
from rbmcourse.site.decks import Deck
from rbmcourse.site.outputs import Outputs
from rbmcourse.workspace.folder import place_in_workspace

_HERE = Path(__file__).parent
_FOR_STUDENTS = ["students", "library", "scikit-learn", "results"]
_FOR_TEACHERS = [
    "instructors",
    "project",
    "grading",
    "privacy",
    "systems",
    "performance",
    "changelog",
    "contributing",
]
# The number of the first lesson of each part.
_PARTS = {"00": "I. Ridge regression", "06": "II. RBMs", "12": "III. Networks"}
_SLIDERS_OF_LAMBDA = ["lesson03-09", "lesson01-03", "lesson00-03"]  # The best first.
_SLIDERS_OF_SIZES = ["lesson07-14"]
_STEPS = """\
1. Download <a href="{top}handout.zip" download>handout.zip</a>, and unzip it.
2. Open a terminal in that folder. You need Python 3.11 or newer.
3. Run `python course/launch.py`. It installs once, and opens the first lesson.
"""


def write(
    source: Path,
    material: Material,
    runs: Mapping[str, Path],
    outputs: Outputs,
    decks: Sequence[Deck],
    has_colab: bool,
    is_the_kits: bool,
) -> None:
    """Laid out as a workspace, so that the lessons' own links hold.

    Only the kit's own site has the pages for teachers.
    """
    for name, path in kit.code().items():
        if name.startswith("rbmcourse/site/static/"):
            put(source / "_static" / path.name, path.read_bytes())
    put(source / "_static" / "mathjax.js", formulas.mathjax())
    title = material.settings.title or TITLE
    settings = (
        "from rbmcourse.site.configuration import *\n"
        f"project = html_title = {title!r}\n"
    )
    put(source / "conf.py", settings.encode())

    manual = _FOR_STUDENTS + _FOR_TEACHERS if is_the_kits else _FOR_STUDENTS
    _write_manual(source, manual)
    places = _write_notebooks(source, material, runs, has_colab)
    _write_reference(source / "reference")
    lessons = [place for place in places if place.startswith("notebooks/")]
    parts = {
        **_by_part(lessons),
        "Assignments": sorted(set(places) - set(lessons)),
        "Manual": [*(f"docs/{name}" for name in manual), "reference/index"],
    }
    sheets = [Path(place).stem for place in material.sheets]
    if decks or sheets:
        put(source / "lectures.md", _filled("lectures.md", decks=decks, sheets=sheets))
        parts["Manual"].insert(0, "lectures")
    if kit.GLOSSARY in material.files:
        parts["Manual"].insert(0, kit.GLOSSARY.removesuffix(".md"))
    if (source / "syllabus.md").exists():
        parts["Manual"].insert(0, "syllabus")

    front = _filled(
        "front.md",
        title=as_markdown(title),
        teacher=as_markdown(material.settings.teacher),
        first_lesson=next(iter(lessons), ""),
        lambda_sliders=_first_sliders(_SLIDERS_OF_LAMBDA, outputs),
        size_sliders=_first_sliders(_SLIDERS_OF_SIZES, outputs),
        steps=_STEPS.format(top=""),
        pages=parts["Manual"],
        repository=os.environ.get("RBMCOURSE_REPOSITORY"),
    )
    for caption, pages in parts.items():
        front += _tree(caption, pages).encode()
    put(source / "index.md", front)


def _by_part(lessons: list[str]) -> dict[str, list[str]]:
    """The menu's groups. A teacher's own lesson goes with the lesson before it."""
    of_the_kit = {name for week in WEEKS for name in week}
    groups: dict[str, list[str]] = {}
    caption = "Lessons"
    for place in lessons:
        name = Path(place).stem
        if name in of_the_kit:
            caption = _PARTS[max(first for first in _PARTS if first <= name)]
        groups.setdefault(caption, []).append(place)
    return groups


def _first_sliders(cells: list[str], outputs: Outputs) -> str:
    """For the front page. Empty if none of these cells' lessons is given."""
    for cell in cells:
        if outputs.has_sliders(cell):
            return outputs.shown(cell).replace('"../sliders/', '"sliders/')
    return ""


def _filled(template: str, **values: object) -> bytes:
    text = (_HERE / template).read_text(encoding="utf-8")
    return jinja2.Template(text, keep_trailing_newline=True).render(values).encode()


def _write_manual(source: Path, names: list[str]) -> None:
    """A link to a page that is not published becomes its plain words."""

    def published(link: re.Match[str]) -> str:
        is_left_out = link[2] in _FOR_TEACHERS and link[2] not in names
        return link[1] if is_left_out or link[2].startswith("../") else link[0]

    docs = kit.files_by_name(kit.ROOT / "docs")
    texts = {}
    for name in names:
        text = docs[f"{name}.md"].read_text(encoding="utf-8")
        texts[name] = re.sub(
            r"\[([^\]]*)\]\(([\w./-]+)\.md(?:#[\w-]*)?\)", published, text
        )
    for name in giving.named(docs, "\n".join(texts.values())):
        if name.removesuffix(".md") not in _FOR_STUDENTS + _FOR_TEACHERS:
            put(source / "docs" / name, docs[name].read_bytes())

    start = "## Start\n\n" + _STEPS.format(top="../") + "\n"
    texts["students"] = re.sub(
        r"(?s)## Start\n.*?```\n\n", lambda _: start, texts["students"], count=1
    )
    for name, text in texts.items():
        put(source / "docs" / f"{name}.md", text.encode())


def _write_notebooks(
    source: Path, material: Material, runs: Mapping[str, Path], has_colab: bool
) -> list[str]:
    """Returns their places on the site, in the order of the plan."""
    planned = [name for week in material.weeks for name in week]
    names = [Path(place).stem for place in material.notebooks]
    contents = material.contents()
    for place in material.files:
        put(source / place_in_workspace(place), contents[place])
    places = []
    for place, notebook in material.notebooks.items():
        name = Path(place).name
        alone = notebooks.to_take_away(notebook, material.beside("notebooks"))
        notebooks.write_download(source / "extra" / "downloads" / name, alone)
        page = place_in_workspace(place)
        put(source / page, notebooks.to_read(notebook, page, runs.get(name), has_colab))
        places.append(page)
    return sorted(places, key=lambda place: [*planned, *names].index(Path(place).stem))


def _write_reference(folder: Path) -> None:
    root = Path(rbmlib.__file__).parent
    paths = sorted(root.glob("**/[!_]*.py"), key=lambda path: (len(path.parts), path))
    paths = [path for path in paths if path.parent.name not in ("plumbing", "reading")]
    modules = [
        ".".join(path.relative_to(root.parent).with_suffix("").parts) for path in paths
    ]
    index = (
        "# rbmlib's reference\n\nEach entry links to its source.\n\n"
        "| Module | Holds |\n|---|---|\n"
    )
    for module in modules:
        lines = [
            module,
            "=" * len(module),
            "",
            f".. automodule:: {module}",
            "   :members:",
            "   :undoc-members:",
            "   :exclude-members: set",
        ]
        put(folder / f"{module}.rst", "\n".join(lines).encode())
        summary = (import_module(module).__doc__ or "").partition("\n")[0]
        index += f"| [{module}]({module}.rst) | {summary} |\n"
    put(folder / "index.md", (index + _tree("Modules", modules)).encode())


def _tree(caption: str, pages: Iterable[str]) -> str:
    entries = "\n".join(page.removesuffix(".ipynb") for page in pages)
    return f"\n```{{toctree}}\n:caption: {caption}\n:hidden:\n\n{entries}\n```\n"
