"""Sphinx's settings.

Nothing may come from another host, so maths becomes MathML, which browsers draw.
"""

from typing import Any

from docutils import nodes

from rbmcourse.grading.reports.rendering import maths

project = html_title = "Choosing a model's capacity"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.viewcode"]
exclude_patterns = ["extra", "_static"]
suppress_warnings = ["myst.header", "toc.not_included"]
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
myst_enable_extensions = ["dollarmath", "attrs_block"]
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
html_js_files = [("sliders.js", {"defer": "defer"})]
html_copy_source = html_show_copyright = html_show_sphinx = False
html_theme_options = {"top_of_page_buttons": list[str]()}
pygments_style = "a11y-high-contrast-light"
pygments_dark_style = "a11y-high-contrast-dark"


def _inline(writer: Any, node: nodes.Element) -> None:
    writer.body.append(maths(node.astext(), "inline"))
    raise nodes.SkipNode


def _block(writer: Any, node: nodes.Element) -> None:
    writer.body.append(f'<div class="formula">{maths(node.astext(), "block")}</div>')
    raise nodes.SkipNode


def _as_typed(
    _app: Any, _kind: str, _name: str, _thing: Any, _options: Any, lines: list[str]
) -> None:
    """The docstrings are plain text, in which w* and |x| are maths."""
    lines[:] = [line.replace("*", r"\*").replace("|", r"\|") for line in lines]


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
    app.connect("autodoc-process-docstring", _as_typed)
