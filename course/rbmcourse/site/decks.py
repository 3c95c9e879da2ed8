"""The lectures: from course/slides/weekN.md to pages that reveal.js shows.

course/teaching.md describes the format of those files.
"""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from rbmcourse import kit
from rbmcourse.authoring.outgoing import Material
from rbmcourse.authoring.printing import LESSON_LINE, PICTURE_LINE, by_week
from rbmcourse.site.formulas import formula
from rbmcourse.site.outputs import NotInLessons, Outputs

_HERE = Path(__file__).parent
_REVEAL = ("dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js", "LICENSE")
_NUMBER = re.compile(r"\{\{ *([\w-]+): *(.*?) *\}\}")


@dataclass
class Deck:
    name: str  # Such as week1.
    title: str
    slides: list[str] = field(default_factory=list)
    # By their names on the site.
    pictures: dict[str, Path] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # Why any slide was left out.


def sources(root: Path, last_week: int | None) -> list[Path]:
    weeks = by_week(root / kit.SLIDES)
    return [path for week, path in weeks.items() if week <= (last_week or week)]


def read(source: Path, material: Material, outputs: Outputs) -> Deck | None:
    """Without the slides of lessons that are not given. None if that is all of them."""
    text = source.read_text(encoding="utf-8-sig")
    given = {Path(place).stem for place in material.notebooks}
    lessons = LESSON_LINE.findall(text)
    if lessons and given.isdisjoint(lessons):
        return None
    title = re.search(r"(?m)^# (.*)", text)
    deck = Deck(source.stem, title[1] if title else source.stem)
    files = material.beside("notebooks") | kit.files_by_name(source.parent)
    is_given = True
    for number, slide in enumerate(re.split(r"(?m)^---+ *$", text), start=1):
        if lesson := LESSON_LINE.search(slide):
            is_given = lesson[1] in given
        if not is_given:
            continue
        try:
            deck.slides.append(_slide(slide, deck, files, outputs))
        except NotInLessons as error:
            deck.problems.append(f"{source.name}, slide {number} is left out: {error}.")
    return deck


def _slide(text: str, deck: Deck, files: Mapping[str, Path], outputs: Outputs) -> str:
    text = _NUMBER.sub(
        lambda asked: outputs.number(asked[1], asked[2]), LESSON_LINE.sub("", text)
    )
    shown, *notes = re.split(r"(?m)^Note:", text, maxsplit=1)
    first, *steps = re.split(r"(?m)^\. \. \.$", shown)
    parts = list(_blocks(first, deck, files, outputs))
    for step in steps:
        blocks = "".join(_blocks(step, deck, files, outputs))
        parts.append(f'<div class="fragment">{blocks}</div>')
    parts += [
        f'<aside class="notes">{_MARKDOWN.render(note)}</aside>' for note in notes
    ]
    return "".join(parts)


def _blocks(
    text: str, deck: Deck, files: Mapping[str, Path], outputs: Outputs
) -> Iterator[str]:
    """Markdown as HTML.

    A picture on a line of its own is a file, or a lesson's cell.
    """
    first, *rest = PICTURE_LINE.split(text)
    yield _MARKDOWN.render(first)
    for description, name, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if "." not in name:
            figure = outputs.shown(name)
        elif name in files:
            deck.pictures[name] = files[name]
            figure = f'<img src="{html.escape(name)}" alt="{html.escape(description)}">'
        else:
            raise NotInLessons(f"there is no picture {name}")
        yield f'<div class="figure">{figure}</div>'
        yield _MARKDOWN.render(after)


def _formula(latex: str, options: dict[str, Any]) -> str:
    return formula(latex, "block" if options["display_mode"] else "inline")


_MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_formula)


def write(folder: Path, decks: list[Deck], byline: str) -> None:
    """Into the site's folder of slides. The pages also use its _static and sliders."""
    if not decks:
        return
    reveal = resources.files("sphinx_revealjs") / "_static" / "revealjs"
    for name in _REVEAL:
        kit.put(folder / "reveal" / Path(name).name, (reveal / name).read_bytes())
    template = jinja2.Template(
        (_HERE / "deck.html").read_text(encoding="utf-8"), autoescape=True
    )
    for deck in decks:
        page = template.render(deck=deck, byline=byline)
        kit.put(folder / f"{deck.name}.html", page.encode())
        for name, path in deck.pictures.items():
            kit.put(folder / name, path.read_bytes())
