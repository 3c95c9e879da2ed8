import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell

from rbmcourse.grading.outputs.rendering import render
from small_course import NAME, WRONG, answered, download, feedback, mark
from support import grade_class

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
SVG = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
PICTURES = {
    "a b.png": {"image/png": PNG},
    "é.svg": {"image/svg+xml": SVG},
    "5%25.png": {"image/png": PNG},
}


def soup(text):
    return BeautifulSoup(render(text, PICTURES), "html.parser")


@pytest.mark.parametrize(
    "text",
    [
        "![](attachment:a%20b.png)",
        "![x](<attachment:a b.png>)",
        "![x](attachment:a b.png)",
        "<img src='attachment:a b.png' width=400 onload=alert(1)>",
        '<div align="center">\n<IMG SRC="attachment:%C3%A9.svg"/>\n</div>',
        "![x][1]\n\n[1]: attachment:é.svg",
        "![](attachment:5%25.png)",
        f"![](data:image/png;base64,{PNG})",
    ],
)
def test_a_picture_is_shown_however_it_is_named(text):
    (image,) = soup(text)("img")
    assert image["src"].startswith("data:image/") and set(image.attrs) <= {
        "src",
        "alt",
        "width",
    }


@pytest.mark.parametrize(
    "address", ["attachment:gone.png", "photo.jpg", "https://example.org/a.png"]
)
def test_a_picture_that_is_not_in_the_notebook_is_said_to_be_missing(address):
    page = soup(f"![]({address})")
    assert (
        not page("img")
        and "missing" in page.text
        and address.removeprefix("attachment:") in page.text
    )


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script><style>p {}</style><iframe "
        "src=x></iframe><form><input></form>",
        "<b onclick='alert(1)' style='position:fixed' id='proof'>x</b></div></section>",
        "[x](javascript:alert(1)) <a href='data:text/html,x'>x</a> <a "
        "href='/api/shutdown'>x</a>",
        r"$\text{<script>alert(1)</script>} \href{javascript:alert(1)}{x} "
        r"\style{color:red}{x}$",
        "> " * 3000 + "x",
        "x" * 60_000 + "<script>",
    ],
    ids=range(6),
)
def test_everything_is_inert(text):
    page = soup(text)
    assert page.text.strip() and not page(
        ["script", "style", "iframe", "form", "input"]
    )
    assert not {name for tag in page() for name in tag.attrs} & {
        "onclick",
        "style",
        "href",
        "id",
        "src",
    }


def test_markdown_and_maths():
    page = soup(
        "**So** $a<b$ and x<y or z>w:\n\n"
        "$$\\begin{aligned} u &= \\frac{1}{2} \\\\ v &= 2 \\end{aligned}$$"
    )
    assert (
        page.strong.text == "So"
        and page.math.text == "a<b"
        and "x<y or z>w" in page.text
    )
    assert page.mfrac and len(page("mtr")) == 2 and "&" not in page.text
    assert soup(r"$\frac{1}{\left($").code.text == r"\frac{1}{\left("


def test_formulas_are_spaced_as_in_tex():
    page = soup(r"$\lVert w \rVert - \left| x \right| = -\log Z$")
    assert [bar["stretchy"] for bar in page("mo", string=["‖", "|"])] == [
        "false",
        "false",
        "true",
        "true",
    ]
    assert [minus.get("form") for minus in page("mo", string="−")] == [None, "prefix"]
    assert "log\N{THIN SPACE}Z" in page.text


@pytest.mark.slow
def test_feedback_has_figures_and_comments_and_respects_an_override(small_course):
    notebook = answered(proof="Since $x^2$", **WRONG)
    notebook.cells.insert(
        4, new_code_cell("import matplotlib.pyplot as plt; plt.plot([1, 2]);")
    )
    download(small_course, {"a.ipynb": notebook})
    mark(small_course, "a", 1, "**Why** is $H$ positive?")
    mark(small_course, "a", 1, question="check_fit_ridge")
    grade_class(small_course, NAME)
    _, proof, ridge, *_ = BeautifulSoup(feedback(small_course, "a"), "html.parser")(
        "section"
    )
    assert (
        proof.img
        and proof.find("strong", string="Why")
        and [m.text for m in proof("math")] == ["x2", "H"]
    )
    assert (
        "1 / 1" in ridge.text
        and "by hand" in ridge.text
        and "penalised" not in ridge.text
    )
