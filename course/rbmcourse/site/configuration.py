"""Sphinx's settings. Nothing on a page may come from another host."""

import inspect
import pkgutil
import re
from typing import Any

from docutils import nodes
from sphinx import addnodes

from rbmcourse.site.formulas import formula

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.viewcode"]
exclude_patterns = ["extra", "_static"]
suppress_warnings = ["myst.header", "toc.not_included"]
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
myst_enable_extensions = ["dollarmath", "attrs_block", "html_image"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_merge_streams = True
nb_render_image_options = {
    "alt": (
        "The figure that the code above draws. The text around it says what it shows."
    )
}

html_theme = "furo"
html_math_renderer = "mathml"
html_static_path = ["_static"]
html_extra_path = ["extra"]
html_css_files = ["course.css"]
html_js_files = [
    (name, {"defer": "defer"}) for name in ("sliders.js", "maths.js", "page.js")
]
html_copy_source = html_show_copyright = html_show_sphinx = False
html_theme_options = {"top_of_page_buttons": list[str]()}
pygments_style = "a11y-high-contrast-light"
pygments_dark_style = "a11y-high-contrast-dark"


def _inline(writer: Any, node: nodes.Element) -> None:
    writer.body.append(formula(node.astext(), "inline"))
    raise nodes.SkipNode


def _block(writer: Any, node: nodes.Element) -> None:
    writer.body.append(f'<div class="formula">{formula(node.astext(), "block")}</div>')
    raise nodes.SkipNode


def _as_typed(
    _app: Any, _kind: str, _name: str, _thing: Any, _options: Any, lines: list[str]
) -> None:
    """The docstrings are plain text, in which w* and |x| are maths."""
    lines[:] = [line.replace("*", r"\*").replace("|", r"\|") for line in lines]


def _describe_field(
    _app: Any, kind: str, name: str, _thing: Any, _options: Any, lines: list[str]
) -> None:
    """A field's shape and meaning are in the comment at the end of its line."""
    if kind != "attribute":
        return
    owner, _, field = name.rpartition(".")
    source = inspect.getsource(pkgutil.resolve_name(owner))
    comment = re.search(rf"(?m)^    {field}\b.*  # (.*)", source)
    lines[:] = [comment[1]] if comment else []


def _plain_types(_app: Any, tree: Any) -> None:
    """Say `array`, where Python would spell out numpy's whole type."""
    for annotation in tree.findall(addnodes.desc_annotation):
        text = annotation.astext()
        plain = re.sub(r"(ndarray\[.*?dtype\[\w+\]\]|NDArray\[\w+\])", "array", text)
        if plain != text:
            annotation.children = []
            annotation += nodes.Text(plain)


def _level_captions(
    _app: Any, _page: str, _template: str, context: dict[str, Any], _tree: Any
) -> None:
    """Give the sidebar's captions the heading level that screen readers need."""
    tree = context.get("furo_navigation_tree", "")
    context["furo_navigation_tree"] = tree.replace(
        'role="heading"', 'role="heading" aria-level="2"'
    )


def setup(app: Any) -> None:
    app.add_html_math_renderer("mathml", (_inline, None), (_block, None))
    app.connect("html-page-context", _level_captions, priority=900)
    app.connect("autodoc-process-docstring", _describe_field)
    app.connect("autodoc-process-docstring", _as_typed)
    app.connect("doctree-read", _plain_types)
