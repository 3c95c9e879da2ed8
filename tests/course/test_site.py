"""The site of a teacher's course, cut down to one whole lesson, in Chromium with the
network blocked.
"""

import importlib.util
import re
import shutil
from urllib.parse import unquote, urlparse

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from rbmcourse import kit
from rbmcourse.teaching.making import make_course
from support import ASSIGNMENTS, master, run

pytestmark = pytest.mark.slow
LESSON = "notebooks/04_rbm_probabilities"
PRIVATE = (
    "course/submitted/s/hw1_ridge/hw1_ridge.ipynb",
    "course/results/hw1_ridge/grades.csv",
)


@pytest.fixture(scope="module")
def built(tmp_path_factory, require):
    require(importlib.util.find_spec("myst_nb"), "the extra `site` is not installed")
    root = tmp_path_factory.mktemp("site") / "my course é"
    make_course(root)
    for path in root.glob("notebooks/*.ipynb"):
        # The others keep their title, so that links to them hold.
        if path.name[:2] != "04":
            notebook = nbformat.read(path, 4)
            del notebook.cells[1:]
            nbformat.write(notebook, path)
    for name in PRIVATE:
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text("A student's secret", encoding="utf-8")
    run(
        "rbmcourse",
        "site",
        "out/under a path",
        "--url",
        "https://example.org/c/",
        cwd=root,
    )
    return root, root / "out" / "under a path"


def test_the_site(built, page, require):
    """One test, since the build takes a minute, and tests that run side by side would
    each repeat it.
    """
    root, site = built
    nothing_private(site)
    every_link_holds(site)
    it_works_from_disk(site, page)
    require(
        (axe := kit.ROOT / ".venv/axe/node_modules/axe-core/axe.min.js").exists(),
        "no axe-core",
    )
    it_is_accessible(site, page, axe)
    a_rebuild_runs_only_what_changed(root, site)


def nothing_private(site):
    texts = [
        path.read_text(encoding="utf-8", errors="replace")
        for path in kit.files_under(site)
    ]
    words = " ".join(re.findall(r"\w+", " ".join(texts)))
    assert "A student s secret" not in words
    for cell in (cell for name in ASSIGNMENTS for cell in master(name).cells):
        for sentence in (
            re.findall(r"[a-z][a-z ,]{50,}", cell.source)
            if "**Rubric" in cell.source
            else ()
        ):
            assert " ".join(re.findall(r"\w+", sentence)) not in words
    assert "https://example.org/c/colab/rbmcourse-" in (
        site / "colab/hw1_ridge.ipynb"
    ).read_text(encoding="utf-8")


def every_link_holds(site):
    pages = {
        path: BeautifulSoup(path.read_bytes(), "html.parser")
        for path in site.rglob("*.html")
    }
    for path, soup in pages.items():
        for tag in soup.select("a[href], link[href], [src]"):
            address = urlparse(tag.get("href") or tag["src"])
            assert tag.name == "a" or not address.netloc, (path, tag)
            if not address.scheme:
                target = (
                    (path.parent / unquote(address.path)).resolve()
                    if address.path
                    else path
                )
                assert target.is_file(), (path, tag)


def it_works_from_disk(site, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((site / f"{LESSON}.html").as_uri())
    assert (
        sum("/sliders/" in url for url in fetched) <= 1
        and page.locator("math").count() > 20
    )
    assert page.evaluate(
        "document.fonts.ready.then(fonts => [...fonts].map(f => f.status))"
    ) == ["loaded"]
    picture, slider = page.locator(".sliders img"), page.locator(".sliders input")
    before = picture.screenshot()
    slider.press("End")
    page.wait_for_function("document.querySelector('.sliders img').complete")
    expect(page.locator(".sliders span")).to_have_text("500")
    assert (
        picture.screenshot() != before
        and picture.evaluate("image => image.naturalWidth") > 500
    )
    reply = page.get_by_text("It collects two weights")
    expect(reply).to_be_hidden()
    page.get_by_text("only the left unit is on").click()
    expect(reply).to_be_visible()
    page.goto((site / "search.html").as_uri() + "?q=partition")
    expect(page.locator("#search-results a", has_text="04 ·").first).to_be_visible()
    assert page.outside == []


def it_is_accessible(site, page, axe):
    for width, scheme in [(1366, "light"), (375, "dark")]:
        page.set_viewport_size({"width": width, "height": 760})
        page.emulate_media(color_scheme=scheme)
        for name in [
            "index",
            LESSON,
            "assignments/hw2_rbm/hw2_rbm",
            "docs/instructors",
            "reference/rbmlib.rbm",
        ]:
            page.goto((site / f"{name}.html").as_uri())
            page.add_script_tag(path=axe)
            found = page.evaluate(
                "axe.run({preload: false}).then(result => result.violations)"
            )
            assert [
                (name, v["id"], v["nodes"][0]["html"])
                for v in found
                if v["impact"] in ("serious", "critical")
            ] == []
            assert page.evaluate("document.documentElement.scrollWidth") <= width, name


def a_rebuild_runs_only_what_changed(root, site):
    notebook = nbformat.read(path := root / f"{LESSON}.ipynb", 4)
    notebook.cells[0].source += "\n\nA teacher's own words."
    nbformat.write(notebook, path)
    own = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("print(6 * 7001)")])
    nbformat.write(own, root / "notebooks/10_own.ipynb")
    (site / "CNAME").write_text("example.org", encoding="utf-8")
    said = run("rbmcourse", "site", site, cwd=root)
    assert re.findall(r"Running (.*)", said) == ["10_own.ipynb"]
    assert "own words" in (site / f"{LESSON}.html").read_text(encoding="utf-8")
    assert "42006" in (site / "notebooks/10_own.html").read_text(encoding="utf-8")
    assert (site / "CNAME").exists() and not list(site.glob("colab/*"))


def test_a_master_among_the_lessons_and_a_used_folder_are_refused(course):
    pytest.importorskip("myst_nb")
    assert "folder of its own" in run(
        "rbmcourse", "site", "notebooks", cwd=course, expect=2
    )
    shutil.copy(
        course / "assignments/source/hw2_rbm/hw2_rbm.ipynb",
        course / "notebooks/20_rbm.ipynb",
    )
    assert "would go to students, and it holds" in run(
        "rbmcourse", "site", "out", cwd=course, expect=2
    )
    assert not (course / "out").exists()
