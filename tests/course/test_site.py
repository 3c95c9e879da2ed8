"""The site of a teacher's course, cut down to one whole lesson, in Chromium with the
network blocked.
"""

import base64
import importlib.util
import io
import re
import shutil
import zipfile
from urllib.parse import unquote, urlparse

import filelock
import nbformat
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from playwright.sync_api import expect

from engines import address_of
from rbmcourse import kit
from rbmcourse.authoring.making import make_course
from support import ASSIGNMENTS, master, run

pytestmark = pytest.mark.slow
LESSON = "notebooks/06_rbm_probabilities"
PRIVATE = (
    "course/submitted/s/hw1_ridge/hw1_ridge.ipynb",
    "course/results/hw1_ridge/grades.csv",
)


@pytest.fixture(scope="module")
def root(tmp_path_factory, require, worker_id):
    """The course, with its site. The build takes a minute, so workers share it."""
    require(importlib.util.find_spec("myst_nb"), "the extra `site` is not installed")
    shared = tmp_path_factory.getbasetemp()
    if worker_id != "master":
        shared = shared.parent
    root = shared / "site" / "my course é"
    with filelock.FileLock(shared / "site.lock"):
        if not root.exists():
            build(root)
    return root


@pytest.fixture
def site(root):
    return root / "out" / "under a path"


def build(root):
    make_course(root)
    for path in root.glob("notebooks/*.ipynb"):
        # The others keep their prose, which is quick to build.
        if path.name[:2] != "06":
            notebook = nbformat.read(path, 4)
            notebook.cells = [c for c in notebook.cells if c.cell_type == "markdown"]
            nbformat.write(notebook, path)
    for path in (root / kit.SLIDES).glob("*.md"):
        if path.name != "week4.md":
            path.unlink()
    for name in PRIVATE:
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text("A student's secret", encoding="utf-8")
    said = run(
        "rbmcourse",
        "site",
        "out/under a path",
        "--url",
        "https://example.org/c/",
        cwd=root,
    )
    assert "week4.md, slide 8 is left out: no lesson has the cell lesson05-" in said


def test_nothing_private(site):
    texts = [
        path.read_text(encoding="utf-8", errors="replace")
        for path in kit.files_under(site)
    ]
    words = " ".join(re.findall(r"\w+", " ".join(texts)))
    assert "A student s secret" not in words
    with zipfile.ZipFile(site / "handout.zip") as handout:
        assert not [name for name in handout.namelist() if "exam/" in name]
    assert (
        (kit.ROOT / "course/exam/questions.md").read_text("utf-8").count("Ana chooses")
    )
    assert "Ana chooses" not in words
    assert not list(site.glob("docs/instructors*")) + list(site.glob("docs/contrib*"))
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


def test_every_link_holds(site):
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


def test_it_works_from_disk(site, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((site / f"{LESSON}.html").as_uri())
    page.evaluate("formulasDrawn")
    assert page.locator("mjx-container svg").count() > 20
    assert page.locator("[data-mml-node=merror]").count() == 0
    assert sum("/sliders/" in url for url in fetched) <= 1
    picture, slider = page.locator(".sliders img"), page.locator(".sliders input")
    before = picture.screenshot()
    slider.press("End")
    page.wait_for_function("document.querySelector('.sliders img').complete")
    expect(page.locator(".sliders label span")).to_have_text("500")
    assert picture.screenshot() != before
    assert picture.evaluate("image => image.naturalWidth") > 500
    reply = page.get_by_text("It collects two weights")
    expect(reply).to_be_hidden()
    page.get_by_text("only the left unit is on").click()
    expect(reply).to_be_visible()
    assert page.outside == []


def test_search_leads_to_sections(site, page):
    search = (site / "search.html").as_uri()
    page.goto(f"{search}?q=partition function")
    page.locator("#search-results a", has_text="From energy to probability").click()
    assert page.url.endswith("from-energy-to-probability")
    assert "It collects two weights" not in (site / "searchindex.js").read_text("utf-8")


def test_the_course_can_be_had(site, page):
    page.goto((site / f"{LESSON}.html").as_uri())
    names = []
    for words in ("this notebook alone", "its edition for Colab"):
        with page.expect_download() as download:
            page.get_by_role("link", name=words).click()
        names.append(download.value.suggested_filename)
        notebook = nbformat.read(download.value.path(), 4)
        drawn = re.findall(r"image/(\w+)[+\w]*;base64,([^)]+)", str(notebook))
        assert drawn and {kind for kind, _ in drawn} == {"png"}
        diagram = Image.open(io.BytesIO(base64.b64decode(drawn[0][1]))).convert("L")
        assert diagram.width > 500 and diagram.getextrema()[0] < 50
    assert names == ["06_rbm_probabilities.ipynb", "06_rbm_probabilities_colab.ipynb"]
    captions = page.locator(".sidebar-tree .caption").all_text_contents()
    assert [caption.split()[0] for caption in captions[:3]] == ["I.", "II.", "III."]
    lectures = (site / "lectures.html").read_text(encoding="utf-8")
    assert lectures.count('href="problems/week') == 8
    page.get_by_role("link", name="get the course").click()
    expect(page.locator("#get-the-course li")).to_have_count(3)
    for name in ("index", "docs/students"):
        assert 'handout.zip"' in (site / f"{name}.html").read_text(encoding="utf-8")
    with zipfile.ZipFile(site / "handout.zip") as handout:
        assert any(name.endswith("course/launch.py") for name in handout.namelist())


def test_the_reference_is_plain(site):
    texts = {
        path.stem: BeautifulSoup(path.read_bytes(), "html.parser").article.get_text()
        for path in site.glob("reference/*.html")
    }
    assert "weights: W, (hidden, visible)" in texts["rbmlib.rbm"]
    assert [name for name, text in texts.items() if "numpy." in text] == []


def test_no_formula_is_cut_off(site, page):
    page.set_viewport_size({"width": 1280, "height": 720})
    cut_off = """() => {
      for (const reply of document.querySelectorAll("details")) reply.open = true;
      const room = document.querySelector("article").getBoundingClientRect().right;
      return [...document.querySelectorAll("article mjx-container > svg")]
        .filter(formula => formula.getBoundingClientRect().right > room + 1)
        .map(formula => formula.parentNode.textContent);
    }"""
    count = 0
    for path in [*site.glob("notebooks/*.html"), *site.glob("assignments/*/*.html")]:
        page.goto(path.as_uri())
        page.evaluate("formulasDrawn")
        count += page.locator("mjx-container").count()
        assert page.evaluate(cut_off) == [], path.name
    assert count > 500


def test_the_speakers_slider_moves_the_projectors(site, page):
    page.goto((site / "slides/week4.html").as_uri())
    page.wait_for_function("Reveal.isReady()")
    page.evaluate(
        "Reveal.slide(Reveal.getSlides().findIndex(s => s.querySelector('.sliders')))"
    )
    projected = page.locator("section.present input")
    width = projected.bounding_box()["width"]
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    frame = opened.value.frame_locator("#current-slide iframe")
    frame.locator("section.present input").press("End")
    expect(projected).to_have_value(projected.get_attribute("max"))
    assert projected.bounding_box()["width"] == width
    opened.value.close()
    page.get_by_role("link", name="Back to the course").click()
    assert page.url.endswith("lectures.html")


def test_a_lecture_can_be_given(site, page):
    page.set_viewport_size({"width": 1280, "height": 720})
    deck = (site / "slides/week4.html").as_uri()
    page.goto(deck)
    page.wait_for_function("Reveal.isReady()")
    slide = page.locator("section.present .slide")
    size = "slide => [slide.scrollWidth, slide.scrollHeight]"
    seen = set()
    while not page.evaluate("Reveal.isLastSlide()"):
        assert slide.evaluate(size) == [1280, 720], slide.inner_text()
        if slide.locator("ol + .fragment:not(.visible)").count():
            seen.add("a vote")
            expect(slide.locator(".fragment")).to_be_hidden()
        if slide.locator(".sliders").count():
            seen.add("a slider")
            before = slide.locator("img").get_attribute("src")
            slide.locator("input").first.press("End")
            assert slide.locator("img").get_attribute("src") != before
            expect(slide.locator(".stale")).to_have_count(0)
        page.keyboard.press("PageDown")  # As a clicker does.
    assert seen == {"a vote", "a slider"}
    slides = page.evaluate("Reveal.getTotalSlides()")
    page.goto(f"{deck}?print-pdf")
    expect(page.locator(".speaker-notes-pdf")).to_have_count(slides)
    assert page.outside == []


def test_it_works_on_a_phone(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site / f"{LESSON}.html").as_uri())
    expect(page.locator(".sidebar-drawer a").first).to_be_hidden()  # Even from Tab.
    page.get_by_role("button", name="Menu").press("Enter")
    expect(page.locator(".sidebar-drawer a").first).to_be_in_viewport()
    page.keyboard.press("Escape")
    picture = page.locator(".sliders img")
    picture.click()
    assert picture.bounding_box()["width"] > 600
    page.locator(".sliders input").press("End")
    expect(page.locator(".sliders .caption")).to_contain_text("= 500")


def test_a_slow_line_shows(site, page):
    """The site is served from here, with the sliders' pictures held back."""
    held = []

    def serve(route):
        path = site / unquote(urlparse(route.request.url).path)[1:]
        if path.suffix == ".webp":
            held.append((route, path))
        else:
            route.fulfill(path=path)

    page.route("http://site.test/**", serve)
    page.goto(f"http://site.test/{LESSON}.html", wait_until="domcontentloaded")
    slider = page.locator(".sliders input")
    slider.scroll_into_view_if_needed()
    slider.press("End")
    expect(page.locator(".sliders.stale")).to_have_count(1)
    left = "picture => getComputedStyle(picture, '::after').left"
    assert page.locator(".stale .picture").evaluate(left) == "0px"
    wanted = {path.name for path in site.glob("sliders/*/*.webp")}
    for _ in range(200):
        page.wait_for_timeout(20)
        while held:
            route, path = held.pop()
            route.fulfill(path=path)
            wanted.discard(path.name)
    assert wanted == set(), "they should be loaded ahead"
    expect(page.locator(".sliders.stale")).to_have_count(0)
    page.goto("about:blank")


def test_it_is_accessible(site, page, require):
    axe = kit.ROOT / ".venv/axe/node_modules/axe-core/axe.min.js"
    require(axe.exists(), "no axe-core")
    for width, scheme in [(1366, "light"), (375, "dark")]:
        page.set_viewport_size({"width": width, "height": 760})
        page.emulate_media(color_scheme=scheme)
        for name in [
            "index",
            LESSON,
            "assignments/hw2_rbm/hw2_rbm",
            "docs/students",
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


@pytest.mark.parametrize("served", [False, True])
def test_a_lesson_and_a_deck_in_other_engines(site, engine, served, tmp_path):
    with address_of(site, served) as top, engine(tmp_path / "profile") as browser:
        browser.open(f"{top}/{LESSON}.html")
        browser.wait_for("document.querySelectorAll('mjx-container svg').length > 20")
        assert browser.value("document.querySelector('[data-mml-node=merror]')") is None
        move_a_slider(browser, ".sliders")

        browser.open(f"{top}/slides/week4.html")
        browser.wait_for("window.Reveal?.isReady()")
        browser.value(
            "Reveal.slide(Reveal.getSlides().findIndex(s => s.querySelector('.sliders')))"
        )
        move_a_slider(browser, "section.present .sliders")


def move_a_slider(browser, figure):
    picture = f"document.querySelector('{figure} img')"
    slider = f"document.querySelector('{figure} input')"
    browser.value(f"{slider}.scrollIntoView()")
    before = browser.value(f"{picture}.src")
    browser.value(f"{slider}.value = {slider}.max")
    browser.value(f"{slider}.dispatchEvent(new Event('input', {{bubbles: true}}))")
    browser.wait_for(f"{picture}.src !== {before!r} && {picture}.naturalWidth > 500")


def test_a_rebuild_runs_only_what_changed(root, tmp_path):
    root = shutil.copytree(root, tmp_path / root.name)
    site = root / "out" / "under a path"
    notebook = nbformat.read(path := root / f"{LESSON}.ipynb", 4)
    notebook.cells[0].source += "\n\nA teacher's own words."
    nbformat.write(notebook, path)
    shutil.copy(root / "notebooks/diagrams/rbm.svg", root / "notebooks/beside.svg")
    picture = base64.b64encode((root / "notebooks/beside.svg").read_bytes()).decode()
    text = nbformat.v4.new_markdown_cell(
        "![beside](beside.svg) ![pasted](attachment:pasted.svg) So $$x = 1$$ and\n"
        "\\begin{align}\na &= b \\\\\nc &= d\n\\end{align}",
        attachments={"pasted.svg": {"image/svg+xml": picture}},
    )
    code = nbformat.v4.new_code_cell("print('First\\n50%\\r   \\r', 6 * 7001)")
    own = nbformat.v4.new_notebook(cells=[text, code])
    nbformat.write(own, root / "notebooks/20_own.ipynb")
    (site / "CNAME").write_text("example.org", encoding="utf-8")
    said = run("rbmcourse", "site", site, cwd=root)
    assert re.findall(r"Running (.*)", said) == ["20_own.ipynb"]
    assert "own words" in (site / f"{LESSON}.html").read_text(encoding="utf-8")
    own = BeautifulSoup((site / "notebooks/20_own.html").read_bytes(), "html.parser")
    assert own.select_one(".output").get_text().split() == ["First", "42006"]
    beside, pasted = (image["src"] for image in own.select("article img"))
    assert (site / "notebooks" / beside).exists() and pasted.startswith("data:")
    assert len(own.select("math")) == 2 and len(own.select("mtr")) == 2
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
