"""The marking page in Chromium, from disk, by keyboard alone."""

import base64
import io
import shutil

import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from PIL import Image
from playwright.sync_api import expect

from rbmcourse.errors import CourseError
from rbmcourse.grading.marking import write_pages
from rbmcourse.grading.reports.marking import _compact
from rbmcourse.grading.settings import load_course
from small_course import NAME, N, answered, download, feedback, graded_cell, grades, results, revise
from support import cell, grade_class, run

HOSTILE = "</script><script>window.hit = 1</script><img src=x onerror='window.hit = 1'> hostile $x^2$"
FIGURE = "from PIL import Image\nImage.new('L', (9, 9))"
PROOFS = {"ana": "Same words.", "bob": "Same  words.", "cid": HOSTILE, "=dee": "", "eve": ""}


@pytest.fixture(scope="module")
def _graded(_small_course, tmp_path_factory):
    root = shutil.copytree(_small_course, tmp_path_factory.mktemp("page") / "course")
    notebooks = {student: answered(proof=proof) for student, proof in PROOFS.items()}
    notebooks["fay"] = answered(proof="Same words.")
    notebooks["fay"].cells.insert(5, new_code_cell(FIGURE))
    download(root, {f"{student}/{N}": notebook for student, notebook in notebooks.items()})
    return root


@pytest.fixture
def root(_graded, tmp_path):
    return shutil.copytree(_graded, tmp_path / "course")


def visit(page, root):
    expect.set_options(timeout=10_000)
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.goto(write_pages(load_course(root), NAME)[0].as_uri())


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def find(page, student):
    press(page, "n")
    for _ in range(len(PROOFS) + 1):
        if student in page.inner_text("#name"):
            return press(page, "n")
        press(page, "ArrowRight")
    pytest.fail(f"{student} is not on the page")


def save(page, path):
    with page.expect_download() as saved:
        press(page, "w")
    saved.value.save_as(path)
    return path


def written(root):
    return {
        student: (float(row["score"]) - 2, row["manual_pending"]) for student, row in grades(root).items()
    }


def test_from_the_page_to_the_feedback(page, root):
    visit(page, root)
    expect(page.locator("#progress")).to_have_text("0 of 4 marked")
    expect(page.locator("#place")).to_contain_text("from 2 students")
    assert "=dee" not in page.inner_text("body") and page.locator("#model math").count() > 3
    press(page, "0 Enter")
    find(page, "ana")
    press(page, "1 2 3 u i")
    page.keyboard.type("Neat <u>layout")
    press(page, "Tab 0 , 2 5 Enter c")
    page.keyboard.type("- see 1, 2")
    press(page, "Enter")
    expect(page.locator("#total")).to_have_text("1.25 / 1.5")
    find(page, "fay")
    expect(page.locator("#figures img")).to_have_js_property("naturalWidth", 9)
    press(page, "1 p 0 . 2 5 Enter")
    find(page, "cid")
    assert page.evaluate("window.hit") is None and page.locator("#answer math").count() == 1
    press(page, "s 9")
    expect(page.locator("#total")).to_contain_text("from 0 to 1.5")
    press(page, "Backspace 0 , 1 Enter")
    expect(page.locator("#progress")).to_contain_text("All marked")

    page.reload()
    expect(page.locator("#save")).to_contain_text("6 mark(s) not saved")
    file = save(page, root / "marks.csv")
    expect(page.locator("#save")).to_have_text("Nothing unsaved")
    assert '"\'=dee"' in file.read_text(encoding="utf-8") and page.outside == []
    run("rbmcourse", "grade", NAME, "--marks", file, cwd=root)
    scores = {"ana": 1, "bob": 1, "fay": 0.25, "cid": pytest.approx(0.1), "'=dee": 0, "eve": 0}
    assert written(root) == {student: (score, "0") for student, score in scores.items()}
    told = feedback(root, "bob")
    assert told.count("✓ 0.") == 3 and told.count("✗ missing") == 2 and "see 1, 2" in told and "Neat" in told
    assert "the right gradient" in (results(root) / "report.html").read_text(encoding="utf-8")

    visit(page, root)
    expect(page.locator("#progress")).to_contain_text("All marked")
    find(page, "ana")
    press(page, "2")
    grade_class(root, NAME, marks=[save(page, root / "later.csv")])
    grade_class(root, NAME, marks=[file])
    assert written(root)["ana"] == (0.5, "0")


def test_a_disagreement_and_a_changed_answer_come_back_to_the_page(page, root):
    visit(page, root)
    for student in ("ana", "cid"):
        find(page, student)
        press(page, "a")
    (root / "other.csv").write_text("student,question,score\nana,proof,1", encoding="utf-8")
    files = [save(page, root / "marks.csv"), root / "other.csv"]
    said = download(root, {f"cid/{N}": answered(proof="New.")}, marks=files)
    assert (
        "ana: CHECK: markers disagree" in said
        and "cid: CHECK: the mark for proof in marks.csv was not used" in said
    )
    visit(page, root)
    find(page, "cid")
    expect(page.locator("#total")).to_contain_text("Not marked")
    find(page, "ana")
    expect(page.locator("#warnings")).to_contain_text("disagree: 1 against 1.5")
    press(page, "1")
    grade_class(root, NAME, marks=[save(page, root / "settled.csv")])
    assert written(root)["ana"] == (0.5, "0")


def test_an_answer_is_shown_with_the_wording_that_its_student_had(page, root):
    def reword(notebook):
        cell(notebook, "ask_proof").source = "Prove it **backwards**."

    revise(root, reword)
    reword(new := answered(proof=PROOFS["ana"]))
    download(root, {f"gus/{N}": new})
    visit(page, root)
    find(page, "gus")
    expect(page.locator("#asked")).to_have_text("Prove it backwards.")
    assert "earlier wording" not in page.inner_text("#warnings")
    find(page, "ana")
    expect(page.locator("#warnings")).to_contain_text("earlier wording")
    assert "backwards" not in page.inner_text("#asked") and page.locator("#asked math").count() > 0


def test_markers_share_the_questions(root):
    def ask_more(notebook):
        more = graded_cell("more", "**Model answer.** Yes.", grade=True, solution=True, points=1)
        notebook.cells.append(new_markdown_cell(more.source, id="more", metadata=more.metadata))

    assert "marking.html" in run("rbmcourse", "mark", NAME, "--no-open", cwd=root)
    revise(root, ask_more)
    with pytest.raises(CourseError, match="First run: rbmcourse grade"):
        write_pages(load_course(root), NAME)
    grade_class(root, NAME)
    pages = [path.read_text(encoding="utf-8") for path in write_pages(load_course(root), NAME, 2)]
    assert [('"id": "proof"' in text, '"id": "more"' in text) for text in pages] == [
        (True, False),
        (False, True),
    ]
    assert not (results(root) / "marking.html").exists()
    assert "too few for 3" in run("rbmcourse", "mark", NAME, "--markers", 3, cwd=root, expect=2)


def test_a_figure_keeps_its_pixels_and_an_odd_one_is_left_alone():
    def address(pixels):
        Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
        return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()

    pixels = np.random.default_rng(0).integers(1, 256, (30, 40, 4), dtype=np.uint8)
    kind, data = _compact(address(pixels)).split(",")
    assert kind == "data:image/webp;base64"
    assert np.array_equal(Image.open(io.BytesIO(base64.b64decode(data))), pixels)
    for odd in address(np.zeros((2001, 2000), np.uint8)), address(pixels)[:200], "printed text":
        assert _compact(odd) == odd
