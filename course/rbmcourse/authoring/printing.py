"""Problem sheets, and other Markdown for paper, as pages that need no other file."""

import html
import re
from collections.abc import Collection
from pathlib import Path

from rbmcourse import kit
from rbmcourse.grading.outputs.rendering import render

# The lectures are written with these two kinds of line too.
LESSON_LINE = re.compile(r"(?m)^<!-- *lesson +(\S+) *-->$")
PICTURE_LINE = re.compile(r"(?m)^!\[([^\]]*)\]\(([^)]+)\)$")
_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
@page {{ margin: 18mm; }}
body {{ font: 11pt/1.45 Georgia, serif; max-width: 44em; margin: 2em auto; }}
body {{ padding: 0 1em; background: #fff; color: #000; }}
h1 {{ font-size: 1.5em; }}
h2 {{ font-size: 1.1em; margin: 1.4em 0 .3em; }}
p {{ margin: .5em 0; }}
section {{ break-inside: avoid; }}
img {{ display: block; width: 10cm; max-width: 100%; }}
table {{ border-collapse: collapse; }}
th, td {{ border: 1px solid #999; padding: .15em .7em; }}
pre {{ font-size: 9.5pt; border-left: 3px solid #999; padding-left: 1em; }}
@media print {{ body {{ margin: 0; padding: 0; max-width: none; }} }}
</style>
{body}
</html>
"""


def page(text: str) -> bytes:
    """Each heading starts a section, which a printer keeps on one sheet of paper."""
    text = LESSON_LINE.sub("", text)
    title = re.search(r"(?m)^# (.*)", text)
    sections = []
    for section in re.split(r"(?m)^(?=## )", text):
        first, *rest = PICTURE_LINE.split(section)
        parts = [str(render(first))]
        for words, name, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            parts.append(f'<img src="{html.escape(name)}" alt="{html.escape(words)}">')
            parts.append(render(after))
        sections.append(f"<section>\n{''.join(parts)}</section>")
    heading = html.escape(title[1] if title else "")
    return _PAGE.format(title=heading, body="\n".join(sections)).encode()


def sheets(
    root: Path, given: Collection[str], last_week: int | None
) -> dict[str, bytes]:
    """The problem sheets that students get, by their paths from the course folder.

    A sheet goes once all the lessons that it names have. One that names no lesson goes
    in the week of its own number.
    """
    found = {}
    for week, path in by_week(root / kit.PROBLEMS).items():
        text = path.read_text(encoding="utf-8-sig")
        lessons = LESSON_LINE.findall(text)
        is_due = bool(lessons) or week <= (last_week or week)
        if is_due and set(lessons) <= set(given):
            found[f"{kit.PROBLEMS}/{path.stem}.html"] = page(text)
    return found


def by_week(folder: Path) -> dict[int, Path]:
    """The files named week1.md, week2.md and so on, in order."""
    found = {}
    for path in folder.glob("week*.md"):
        if number := re.fullmatch(r"week(\d+)", path.stem):
            found[int(number[1])] = path
    return dict(sorted(found.items()))


def solutions(root: Path) -> dict[str, bytes]:
    """The worked solutions of the sheets, by the names of their pages."""
    paths = sorted((root / kit.PROBLEM_SOLUTIONS).glob("week*.md"))
    return {
        f"{path.stem}.html": page(path.read_text(encoding="utf-8-sig"))
        for path in paths
    }
