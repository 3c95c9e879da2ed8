"""The manual's examples run as they stand, and its two libraries agree."""

import re

import numpy as np
import pytest

from rbmcourse import kit

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::rbmlib.NoPlateauWarning"),
]


def page(name):
    text = (kit.ROOT / "docs" / name).read_text(encoding="utf-8")
    return text, [
        code
        for code in re.findall(r"(?s)```python\n(.*?)```", text)
        if "distributed" not in code
    ]


def test_the_librarys_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    *others, sliders = page("library.md")[1]
    for code in others:
        exec(code, {})
    setup, _, last = sliders.partition("widgets.Explorer")
    exec(setup, names := {})
    explorer = eval(f"widgets.Explorer{last}", names)
    assert (
        len(
            {
                explorer.picture(*values)
                for values in [(1, "red"), (2, "red"), (2, "blue")]
            }
        )
        == 3
    )


def test_both_columns_of_the_bridge_agree():
    text, blocks = page("scikit-learn.md")
    exec("\n".join(blocks), names := {})
    rows = re.findall(r"(?m)^\| ([^|]+) \| `([^`]+)` \| `([^`]+)` \|$", text)
    assert len(rows) == 11
    for title, ours, theirs in rows:
        tolerance = 0.1 if "roughly" in title else 1e-6
        np.testing.assert_allclose(
            eval(ours, names), eval(theirs, names), tolerance, 1e-9, err_msg=title
        )
    assert 0 < len(names["kept"]) < 18
