"""A notebook as a page to read, and as a file to take away."""

import copy
import html
import json
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote, unquote

import nbformat
from nbformat import NotebookNode

from rbmcourse import kit
from rbmcourse.authoring.colab import with_pictures
from rbmcourse.grading.outputs.rendering import picture
from rbmcourse.notebook.cells import without_progress


def write_download(path: Path, content: bytes) -> None:
    """A notebook also goes as a script, which static/page.js needs on a disk."""
    kit.put(path, content)
    if path.suffix == ".ipynb":
        script = f"saveNotebook({json.dumps(content.decode())});"
        kit.put(path.with_name(f"{path.name}.js"), script.encode())


def to_take_away(notebook: NotebookNode, files: Mapping[str, Path]) -> bytes:
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and "nbgrader" not in cell.metadata:
            cell.source = with_pictures(cell.source, files)
    return nbformat.v4.writes(notebook).encode()


def to_read(
    notebook: NotebookNode, place: str, run: Path | None, has_colab: bool
) -> bytes:
    """With the outputs of its `run`, and its links to download."""
    notebook = copy.deepcopy(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    results = nbformat.read(run / "code.ipynb", 4).cells if run else []
    for cell, result in zip(code, results, strict=False):
        cell.outputs = _tidied(result.outputs)
    texts = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    for cell in notebook.cells:
        _describe_figures(cell)
    for cell in texts:
        _inline_attachments(cell)
        cell.source = _with_svg_as_html(cell.source)
        cell.source = _as_jupyter_reads_it(cell.source)

    title = next((cell for cell in texts if cell.source.startswith("# ")), None)
    if not title:
        title = nbformat.v4.new_markdown_cell(f"# {Path(place).stem}")
        notebook.cells.insert(0, title)
    heading, _, rest = title.source.partition("\n")
    title.source = f"{heading}\n\n{_links(place, has_colab)}\n\n{rest}"
    notebook.metadata = {
        "language_info": {"name": "python", "pygments_lexer": "ipython3"}
    }
    return nbformat.v4.writes(notebook).encode()


def _links(place: str, has_colab: bool) -> str:
    top = "../" * place.count("/")
    address = quote(Path(place).name)
    name = html.escape(Path(place).stem)
    links = (
        f'To run its code, <a href="{top}index.html#get-the-course">get the '
        "course</a>. Or download "
    )
    links += (
        f'<a href="{top}downloads/{address}" download="{name}.ipynb">this notebook '
        "alone</a>"
    )
    if has_colab:
        links += (
            f', or <a href="{top}colab/{address}" download="{name}_colab.ipynb">its '
            "edition for Colab</a>"
        )
    return f'<p class="take-away">{links}.</p>'


def _inline_attachments(cell: NotebookNode) -> None:
    """MyST-NB does not show the pictures that are pasted into a cell."""
    pictures = {
        unquote(name): picture(bundle)
        for name, bundle in cell.pop("attachments", {}).items()
    }

    def address(found: re.Match[str]) -> str:
        return pictures.get(unquote(found[1]), found[0])

    cell.source = re.sub(
        r"""attachment:([^)"']+?)(?= ["']|[)"'])""", address, cell.source
    )


def _with_svg_as_html(text: str) -> str:
    """In Markdown, MyST takes an SVG's `data:` address for text."""

    def tag(image: re.Match[str]) -> str:
        return f'<img alt="{html.escape(image[1])}" src="{html.escape(image[2])}">'

    return re.sub(r"!\[([^\]]*)\]\((data:image/svg[^)\s]+)[^)]*\)", tag, text)


def _as_jupyter_reads_it(text: str) -> str:
    """MyST wants an environment such as `align` in a paragraph of its own."""
    parts = re.split(r"(?s)(```.*?```|\$\$.*?\$\$|`[^`\n]*`|\$[^$\n]*\$)", text)
    environment = r"(?s)\\begin\{([a-zA-Z]+\*?)\}.*?\\end\{\1\}"
    for place in range(0, len(parts), 2):
        parts[place] = re.sub(environment, r"\n\n$$\g<0>$$\n\n", parts[place])
    return "".join(parts)


def _describe_figures(cell: NotebookNode) -> None:
    """Keep only the `alt` of a cell's metadata, which says what its figure shows."""
    alt = cell.metadata.get("alt")
    cell.metadata = {}
    if not alt:
        return
    cell.metadata = {"mystnb": {"image": {"alt": alt}}}
    for output in cell.get("outputs", []):
        page = output.get("data", {}).get("text/html", "")
        if page.startswith('<div class="sliders"'):
            output.data["text/html"] = page.replace(
                ' alt="', f' alt="{html.escape(alt)} ', 1
            )


def _tidied(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Without progress bars, or a teacher's own widgets."""
    joined: list[NotebookNode] = []
    for output in outputs:
        output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
        if joined and "name" in output and output.name == joined[-1].get("name"):
            joined[-1].text += output.text
        else:
            joined.append(output)
    for output in joined:
        if "text" in output:
            output.text = without_progress(output.text)
    return [output for output in joined if output.get("text", "a picture").strip()]
