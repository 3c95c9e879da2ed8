"""Markdown, maths and pictures as HTML that runs no script and needs no network."""

import base64
import html
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any
from urllib.parse import quote, unquote
from xml.etree import ElementTree

import mistune
import nh3
from bs4 import BeautifulSoup
from latex2mathml.converter import convert_to_element
from markupsafe import Markup
from nbconvert.filters.markdown_mistune import MarkdownWithMath, MathBlockParser

Attachments = Mapping[str, Mapping[str, str]]

# Characters, without the pictures. A longer text is shown as it was typed.
MAX_TEXT = 50_000
_MAX_FORMULA = 5_000
_MATH_TAGS = """
    math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle
    msub msubsup msup mtable mtd mtext mtr munder munderover
"""
_MATH_ATTRIBUTES = """
    accent columnalign display displaystyle fence form linethickness lspace mathvariant
    maxsize minsize movablelimits notation rspace scriptlevel separator stretchy width
"""
_TAGS = """
    a b blockquote br center code dd del details div dl dt em font h1 h2 h3 h4 h5 h6 hr
    i img li mark ol p pre s small span strong sub summary sup table tbody td th thead
    tr u ul
"""
_TAG = re.compile(
    rf"""(?i)</?({"|".join(_TAGS.split())})(\s+[\w-]+\s*=\s*("[^"]*"|'[^']*'|[^\s>]+))*\s*/?>"""
)
_CODE_OR_MATHS = re.compile(
    r"(```[^`]+```|`[^`\n]+`|\$\$[^$]+\$\$|\$[^$\s](?:[^$\n]*[^$\s])?\$(?!\d))"
)
_STRONG = re.compile(r"(?<!\S)\*\*(\w(?:[^*\n]*\S)?)\*\*(?![\w(])")
_INLINE_PICTURE = re.compile(r"data:(image/[\w.+-]+);base64,([A-Za-z0-9+/=]+)")
_CLEANER = nh3.Cleaner(
    tags={*_TAGS.split(), *_MATH_TAGS.split()},
    attributes={"a": {"href"}, "img": {"src", "alt", "width"}, "ol": {"start"}}
    | {tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()},
    url_schemes={"http", "https", "mailto", "data"},
    attribute_filter=lambda tag, _, value: (
        None if tag == "a" and not re.match("https?:|mailto:", value) else value
    ),
)


def render(text: str, attachments: Attachments | None = None) -> Markup:
    pictures = {unquote(name): bundle for name, bundle in (attachments or {}).items()}

    def attach(match: re.Match[str]) -> str:
        name = f"inline-{len(pictures)}"
        pictures[name] = {match[1]: match[2]}
        return f"attachment:{name}"

    for name in pictures:  # A space would end the address.
        text = text.replace(f"(attachment:{name})", f"(attachment:{quote(name)})")
    text = _INLINE_PICTURE.sub(attach, text)
    blocks = MathBlockParser()
    blocks.rules.remove("raw_html")  # So that every tag goes through `inline_html`.
    try:
        if len(text) <= MAX_TEXT:
            markdown = MarkdownWithMath(_Renderer(pictures), blocks)
            return Markup(_CLEANER.clean(markdown.render(text)))
    except RecursionError:
        pass
    return Markup("<pre>{}</pre>").format(text)


def as_typed(text: str) -> Markup:
    """A marker's words, with only `code`, $maths$ and **whole words** set.

    Markdown would take the stars out of X.T*X*w.
    """
    parts = []
    for place, part in enumerate(_CODE_OR_MATHS.split(text.strip())):
        if place % 2 == 0:
            words = _STRONG.sub(r"<strong>\1</strong>", html.escape(part, quote=False))
            parts.append(words.replace("\n", "<br>"))
        elif part.startswith("`"):
            tag = "pre" if "\n" in part else "code"
            parts.append(f"<{tag}>{html.escape(part.strip('`'))}</{tag}>")
        else:
            parts.append(maths(part.strip("$"), "block" if "$$" in part else "inline"))
    return Markup(_CLEANER.clean(f"<p>{''.join(parts)}</p>"))


def picture(bundle: Mapping[str, str]) -> str:
    """The `data:` address of the image in an attachment or an output, or ""."""
    for kind, data in bundle.items():
        if re.fullmatch(r"image/[\w.+-]+", kind):
            if "<" in data:  # An SVG is stored as text. As an image, it runs no script.
                data = base64.b64encode(data.encode(errors="replace")).decode()
            return f"data:{kind};base64,{''.join(data.split())}"
    return ""


@lru_cache(10_000)
def maths(latex: str, display: str) -> str:
    """LaTeX as MathML. What cannot be converted is shown as it was typed."""
    try:
        if len(latex) <= _MAX_FORMULA:
            source = re.sub(
                r"\{(aligned|align|eqnarray\*?|gather\*?|gathered|equation\*?)\}",
                "{align*}",
                latex,
            )
            source = re.sub(r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}", source)
            formula = convert_to_element(source, display=display)
            for element in formula.iter():
                element.text = element.text and html.unescape(element.text)
            _space_like_tex(formula)
            return ElementTree.tostring(
                formula, encoding="unicode", short_empty_elements=False
            )
    except Exception:
        # The converter has a class of its own for each way that LaTeX can be wrong.
        pass
    return f"<code>{html.escape(latex)}</code>"


def _space_like_tex(formula: ElementTree.Element) -> None:
    """Correct a browser's spacing of ‖w‖², ∂g/∂w, = −F and log Z."""
    for sign in formula.iter("mo"):
        if sign.text in ("‖", "|", "∂", "∇", "/", "⊤", "…"):
            stretches = str("minsize" in sign.attrib).lower()
            sign.attrib = {
                "lspace": "0",
                "rspace": "0",
                "stretchy": stretches,
            } | sign.attrib
        elif (sign.text or "").isalpha():  # A function's name.
            sign.attrib = {"lspace": "0", "rspace": "0.1em"} | sign.attrib
    for row in formula.iter("mrow"):
        for left, right in pairwise(row):
            if right.text == "−" and left.text in (
                "=",
                "≈",
                "<",
                ">",
                "≤",
                "≥",
                "(",
                "[",
                ",",
            ):
                right.set("form", "prefix")
            if left.tag == "mi" and len(left.text or "") > 1 and right.tag != "mo":
                left.text = f"{left.text}\N{THIN SPACE}"


class _Renderer(mistune.HTMLRenderer):
    def __init__(self, pictures: Attachments) -> None:
        super().__init__()
        self.pictures = pictures

    def inline_math(self, body: str) -> str:
        return maths(body, "inline")

    def block_math(self, body: str) -> str:
        return maths(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return maths(rf"\begin{{{name}}}{body}\end{{{name}}}", "block")

    def inline_html(self, tag: str) -> str:
        """Keep harmless tags. The rest stays text, as `a<b and c>d` must."""
        if tag[:4].lower() == "<img" and (
            image := BeautifulSoup(tag, "html.parser").img
        ):
            return self._image(
                str(image.get("src", "")),
                str(image.get("alt", "")),
                str(image.get("width", "")),
            )
        return tag if _TAG.fullmatch(tag) else html.escape(tag)

    def image(self, text: str, url: str, title: Any = None) -> str:
        return self._image(url, Markup(text).striptags(), "")

    def _image(self, address: str, alt: str, width: str) -> str:
        name = unquote(html.unescape(address)).removeprefix("attachment:")
        if not (source := picture(self.pictures.get(name, {}))):
            notice = (
                "<mark>[The picture {} is missing: it is not in the notebook.]</mark>"
            )
            return str(Markup(notice).format(name[:200]))
        size = Markup(' width="{}"').format(width) if width else ""
        return str(
            Markup('<img src="{}" alt="{}"{}>').format(
                source, alt or "A picture in the answer", size
            )
        )
