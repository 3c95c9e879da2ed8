"""Sphinx's settings. Nothing on a page may come from another host."""

import inspect
import re
from dataclasses import is_dataclass
from functools import cached_property
from typing import Any

from docutils import nodes

from rbmcourse.site.formulas import formula

_FIELD = re.compile(r"(?m)((?:^    # .*\n)*)^    ([a-zA-Z]\w*): [^#\n]*(.*)")

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.viewcode"]
exclude_patterns = ["extra", "_static"]
suppress_warnings = ["myst.header", "toc.not_included"]
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_docstring_signature = False
autodoc_preserve_defaults = True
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


def _list_fields(
    _app: Any, kind: str, _name: str, thing: Any, _options: Any, lines: list[str]
) -> None:
    """A field's shape and meaning are in the comment above it or beside it."""
    if kind != "class" or not (is_dataclass(thing) or hasattr(thing, "_fields")):
        return
    if lines and lines[0].startswith(f"{thing.__name__}("):
        # Python's own description of a dataclass, which spells out numpy's types.
        lines.clear()
    lines.append("")
    for above, field, beside in _FIELD.findall(inspect.getsource(thing)):
        meaning = " ".join(f"{above} {beside}".replace("#", "").split())
        lines.append(f"- ``{field}``: {meaning}" if meaning else f"- ``{field}``")
    lines.append("")


def _skip_fields(
    _app: Any, kind: str, _name: str, member: Any, *_others: Any
) -> bool | None:
    """Their class lists them. None leaves the decision to Sphinx."""
    is_code = callable(member) or isinstance(member, property | cached_property)
    return True if kind == "class" and not is_code else None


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
    app.connect("autodoc-process-docstring", _list_fields)
    app.connect("autodoc-process-docstring", _as_typed)
    app.connect("autodoc-skip-member", _skip_fields)
