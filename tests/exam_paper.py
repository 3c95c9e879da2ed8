"""The paper of two hours, from the bank of questions. Run this from tests/ to write it."""

import re

from rbmcourse import kit
from rbmcourse.authoring import printing

EXAM = kit.ROOT / "course" / "exam"
# The bank's numbers, in the paper's order. They take about 105 minutes.
CHOSEN = [1, 3, 26, 6, 9, 10, 28, 11, 14, 30, 17, 32, 34, 36]
HEAD = f"""# Choosing a model's capacity: final exam

Name: ………………………………………………… Student number: ………………………………

You have two hours. Answer all {len(CHOSEN)} questions, on separate paper. Each is worth 4 points. You need no computer and no
calculator. Show your steps. In code, a slip of syntax costs nothing if the meaning is clear.
"""


def numbered(name):
    text = re.sub(r"(?m)^## .*\n", "", (EXAM / name).read_text(encoding="utf-8"))
    _, *parts = re.split(r"(?m)^\*\*(\d+)\.\*\* ", text)
    return dict(zip(map(int, parts[::2]), parts[1::2], strict=True))


def pages():
    found = {}
    heads = {
        "paper": HEAD,
        "paper_marking": "# Marking scheme of the final exam\n\nEach item earns 1 point.\n",
    }
    for (name, head), source in zip(
        heads.items(), ("questions.md", "marking.md"), strict=True
    ):
        bank = numbered(source)
        parts = [
            f"## Question {place}\n\n{bank[number]}"
            for place, number in enumerate(CHOSEN, 1)
        ]
        found[EXAM / f"{name}.html"] = printing.page("\n".join([head, *parts]))
    return found


if __name__ == "__main__":
    for path, content in pages().items():
        path.write_bytes(content)
