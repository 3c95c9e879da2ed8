"""The marking page in Chromium, from disk, by keyboard alone."""

import base64
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from PIL import Image
from playwright.sync_api import expect

from engines import address_of
from rbmcourse.course_folder.settings import load_course
from rbmcourse.errors import CourseError
from rbmcourse.grading.marking import write_pages
from rbmcourse.grading.outputs.marking import _compact
from small_course import (
    NAME,
    N,
    answered,
    download,
    feedback,
    graded_cell,
    grades,
    mark,
    replacing,
    results,
    revise,
    worth,
)
from support import allow_no_isolation, cell, grade_class, run

HOSTILE = (
    "</script><script>window.hit = 1</script><img src=x onerror='window.hit = 1'> "
    "hostile $x^2$"
)
FIGURE = "from PIL import Image\nImage.new('L', (9, 9))"
FILL_THE_STORE = """for (let size = 2 ** 22, n = 0; size > 100; n++) {
  try { localStorage.setItem("other " + n, "x".repeat(size)); } catch { size /= 2; }
}"""
CUT_OFF = """[...document.querySelectorAll("main, aside, section, .rendered_html, figure")]
  .filter((pane) => pane.scrollWidth > pane.clientWidth + 1).map((pane) => pane.id || pane.tagName)"""
pytestmark = pytest.mark.slow
PROOFS = {
    "ana": "Same words.",
    "bob": "Same  words.",
    "cid": HOSTILE,
    "=dee": "",
    "eve": "",
}


@pytest.fixture(scope="module")
def _graded(_small_course, tmp_path_factory):
    root = shutil.copytree(_small_course, tmp_path_factory.mktemp("page") / "course")
    notebooks = {student: answered(proof=proof) for student, proof in PROOFS.items()}
    notebooks["fay"] = answered(proof="Same words.")
    notebooks["fay"].cells.insert(5, new_code_cell(FIGURE))
    download(
        root, {f"{student}/{N}": notebook for student, notebook in notebooks.items()}
    )
    return root


@pytest.fixture
def root(_graded, tmp_path):
    return shutil.copytree(_graded, tmp_path / "course")


def visit(page, root):
    expect.set_options(timeout=10_000)
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.goto(write_pages(load_course(root), NAME, with_names=True)[0].as_uri())


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def find(page, student):
    press(page, "n")
    for _ in range(len(PROOFS) + 3):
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
        student: (float(row["score"]) - 2, row["manual_pending"])
        for student, row in grades(root).items()
    }


def add_remark(page, text, points):
    press(page, "r")
    page.keyboard.type(text)
    page.fill("#remark-points", points)
    press(page, "Enter")


def total(page):
    return page.inner_text("#total").partition(" /")[0].partition(",")[0]


def test_from_the_page_to_the_feedback(page, root):
    visit(page, root)
    expect(page.locator("#progress")).to_have_text("0 of 4 marked")
    expect(page.locator("#place")).to_contain_text("from 2 students")
    assert (
        "=dee" not in page.inner_text("body")
        and page.locator("#model math").count() > 3
    )
    press(page, "0 Enter")
    find(page, "ana")
    press(page, "1 2 3 u")
    add_remark(page, "Neat <u>layout", "0,25")
    press(page, "c")
    page.keyboard.type("- see 1, 2")
    press(page, "Escape")
    assert total(page) == "1.25"
    find(page, "fay")
    expect(page.locator("#figures img")).to_have_js_property("naturalWidth", 9)
    press(page, "1 p 0 . 2 5 Enter")
    expect(page.locator("#rubric-warnings")).to_contain_text("add up to 1.25")
    find(page, "cid")
    assert (
        page.evaluate("window.hit") is None
        and page.locator("#answer math").count() == 1
    )
    press(page, "s 1 5")
    expect(page.locator("#rubric-warnings")).to_contain_text("from 0 to 1.5")
    assert total(page) == "Not marked"
    press(page, "Backspace Backspace 0 , 1 Enter")
    expect(page.locator("#progress")).to_contain_text("All marked")

    page.reload()
    expect(page.locator("#save")).to_contain_text("9 change(s) not saved")
    file = save(page, root / "marks.csv")
    expect(page.locator("#save")).to_have_text("Nothing unsaved")
    assert '"\'- see 1, 2"' in file.read_text(encoding="utf-8") and page.outside == []
    run("rbmcourse", "grade", NAME, "--marks", file, cwd=root)
    scores = {
        "ana": 1,
        "bob": 1,
        "fay": 0.25,
        "cid": pytest.approx(0.1),
        "'=dee": 0,
        "eve": 0,
    }
    assert written(root) == {student: (score, "0") for student, score in scores.items()}
    told = feedback(root, "bob")
    assert (
        told.count("✓ 0.") == 3
        and told.count("✗ missing") == 2
        and "see 1, 2" in told
        and "Neat" in told
    )
    assert "Neat" not in feedback(root, "fay") and "✗ missing" not in feedback(
        root, "cid"
    )
    assert "the right gradient" in (results(root) / "report.html").read_text(
        encoding="utf-8"
    )

    visit(page, root)
    expect(page.locator("#progress")).to_contain_text("All marked")
    find(page, "ana")
    press(page, "2")
    later = save(page, root / "later.csv")
    visit(page, root)  # The correction is saved, and not yet imported.
    assert total(page) == "0.5"
    grade_class(root, NAME, marks=[later])
    grade_class(root, NAME, marks=[file])
    assert written(root)["ana"] == (0.5, "0")


def test_a_disagreement_and_a_changed_answer_come_back_to_the_page(page, root):
    visit(page, root)
    for student in ("ana", "cid"):
        find(page, student)
        press(page, "a")
    (root / "other.csv").write_text(
        "student,question,score\nana,proof,1", encoding="utf-8"
    )
    files = [save(page, root / "marks.csv"), root / "other.csv"]
    assert "ana: CHECK: markers disagree" in download(
        root, {f"cid/{N}": answered(proof="New.")}, marks=files
    )
    assert written(root)["cid"][1] == "1"
    visit(page, root)
    find(page, "cid")
    assert total(page) == "Not marked"
    find(page, "ana")
    expect(page.locator("#warnings")).to_contain_text(
        "disagree: 1 in other.csv against 1.5 in marks.csv"
    )
    press(page, "1")
    grade_class(root, NAME, marks=[save(page, root / "settled.csv")])
    assert written(root)["ana"] == (0.5, "0")


def test_undo_after_an_import_reaches_the_gradebook_and_formgraders_comment_stays(
    page, root
):
    visit(page, root)
    find(page, "cid")
    press(page, "1 2")
    mark(root, "cid", None, "See me.")
    for number, expected in enumerate([(1, "0"), (0.5, "0"), (0, "1")]):
        grade_class(root, NAME, marks=[save(page, root / f"{number}.csv")])
        assert written(root)["cid"] == expected and "See me." in feedback(root, "cid")
        press(page, "u")


def test_the_browser_keeps_neither_points_nor_a_rubric(page, root):
    visit(page, root)
    find(page, "cid")
    press(page, "1 2")
    find(page, "fay")
    press(page, "s 0 . 7 5 Enter")
    revise(root, worth(3))
    revise(root, replacing("proof", "the right gradient", "the correct gradient"))
    grade_class(root, NAME)
    visit(page, root)
    assert total(page) == "1.5" and page.locator(".item").count() == 4
    find(page, "cid")
    press(page, "c x Escape")
    assert total(page) == "2" and "the correct gradient" in page.inner_text("#items")
    grade_class(root, NAME, marks=[save(page, root / "marks.csv")])
    assert (written(root)["cid"], written(root)["fay"]) == ((2, "0"), (1.5, "0"))


def test_remarks_and_ticks(page, root):
    visit(page, root)
    find(page, "cid")
    press(page, "1 1")
    assert total(page) == "Not marked"
    add_remark(page, "Too much", "2")
    expect(page.locator("#rubric-warnings")).to_contain_text("refused")
    press(page, "Escape p 9 Enter")
    expect(page.locator(".points").first).to_have_value("0.5")
    add_remark(page, "A slip", "-0,25")
    assert total(page) == "Not marked"
    for number in range(5):
        add_remark(page, f"Remark {number}", "0")
    press(page, "0 a")
    assert total(page) == "1.25" and page.locator("#items :checked").count() == 10

    find(page, "fay")
    press(page, "a 5 ArrowUp Space")
    page.get_by_label("Reword or remove remark 1").click()
    page.keyboard.type("A sign is wrong")
    press(page, "Enter")
    page.get_by_label("Reword or remove remark 2").click()
    page.get_by_text("Remove from everyone").click()
    grade_class(root, NAME, marks=[save(page, root / "marks.csv")])
    assert written(root)["cid"] == written(root)["fay"] == (1.25, "0")
    for student, remarks in (("cid", ["1", "2", "3", "4"]), ("fay", ["4"])):
        told = feedback(root, student)
        assert "A sign is wrong" in told and "A slip" not in told
        assert re.findall(r"Remark (\d)", told) == remarks


def test_typing_is_never_taken_for_commands_or_lost(page, root):
    visit(page, root)
    find(page, "cid")
    press(page, "1 c")
    page.keyboard.type("Good.\nAlso say why.")
    press(page, "Escape p 0 . 1 Escape")
    assert total(page) == "0.5"
    assert page.input_value("#comment") == "Good.\nAlso say why."
    save(page, root / "marks.csv")
    press(page, "r")
    page.keyboard.type("Use X.T*X*w, not __w__")
    press(page, "Escape ArrowRight ArrowLeft")
    page.reload()
    expect(page.locator("#save")).to_contain_text("A remark is typed and not kept")
    press(page, "r Enter")
    grade_class(root, NAME, marks=[save(page, root / "marks.csv")])
    expect(page.locator("#save")).to_have_text("Nothing unsaved")
    for text in (
        feedback(root, "cid"),
        (results(root) / "report.html").read_text("utf-8"),
    ):
        assert "Use X.T*X*w, not __w__" in text


def test_an_edit_replaces_only_what_the_screen_showed(page, root):
    visit(page, root)
    find(page, "cid")
    press(page, "a")
    add_remark(page, "A slpi", "-0.25")
    grade_class(root, NAME, marks=[save(page, root / "first.csv")])
    press(page, "c")
    page.keyboard.type("Mien.")
    mark(root, "cid", 1, "From formgrader.")
    grade_class(root, NAME)

    # First on the old page, which knows nothing of formgrader, and then on a new one.
    for wording in ("A slp", "A slip"):
        page.get_by_label("Reword or remove remark 1").click()
        page.keyboard.type(wording)
        press(page, "Enter")
        visit(page, root)
    page.fill("#comment", "Mine.")
    press(page, "Escape")
    grade_class(root, NAME, marks=[save(page, root / "second.csv")])
    assert written(root)["cid"] == (1, "0")
    told = feedback(root, "cid")
    assert all(text in told for text in ("A slip", "Mine.", "From formgrader."))


def test_a_new_page_keeps_the_answer_and_the_keys(page, root):
    visit(page, root)
    find(page, "cid")
    for text in ("Zebra", "Apple"):
        add_remark(page, text, "0")
    grade_class(root, NAME, marks=[save(page, root / "marks.csv")])
    download(root, {f"s{n}/{N}": answered(proof=f"Proof {n}.") for n in range(6)})
    for _ in ("this browser", "another"):
        visit(page, root)
        assert re.findall("Zebra|Apple", page.inner_text("#items")) == [
            "Zebra",
            "Apple",
        ]
        if _ == "this browser":
            expect(page.locator("#answer")).to_contain_text("hostile")
        page.evaluate("localStorage.clear()")


def test_a_browser_that_cannot_keep_marks_says_so_at_once(page, root):
    visit(page, root)
    expect(page.locator("#storage")).to_contain_text("private window")
    page.evaluate("sessionStorage.clear()")  # As closing the window does.
    page.reload()
    expect(page.locator("#storage")).to_be_hidden()
    page.evaluate(FILL_THE_STORE)
    page.reload()
    expect(page.locator("#storage")).to_contain_text("cannot keep your marks")
    press(page, "a")
    assert "1.5" in save(page, root / "marks.csv").read_text(encoding="utf-8")


def test_nothing_is_cut_off_at_1280_pixels(page, root):
    table = "|" + "unbreakable_heading|" * 14 + "\n|" + "-|" * 14 + "\n|" + "1|" * 14
    formula = "+".join(f"x_{{{n}}}^2" for n in range(40))
    notebook = answered(proof=f"{table}\n\n$${formula}$$\n\n- So ${formula}$")
    notebook.cells.insert(5, new_code_cell("print('0.12345 ' * 24)"))
    download(root, {f"wide/{N}": notebook})
    page.set_viewport_size({"width": 1280, "height": 720})
    visit(page, root)
    find(page, "wide")
    assert page.locator("main table, main math, main .printed").count() == 4
    assert page.evaluate(CUT_OFF) == []


def test_a_very_long_printed_line_is_wrapped_and_not_shrunk(page, root):
    notebook = answered()
    notebook.cells.insert(5, new_code_cell("print('0.12345 ' * 300)"))
    download(root, {f"long/{N}": notebook})
    visit(page, root)
    find(page, "long")
    assert page.locator("main .printed").evaluate("text => text.style.zoom") == ""
    assert page.evaluate(CUT_OFF) == []


def test_only_answers_that_mean_the_same_are_one(root):
    code = "```\nif a:\n    b\n{}c\n```"
    proofs = [
        code.format(""),
        code.format("    "),
        "a\n\n- b",
        "a - b",
        "X",
        "x",
        "not able",
        "notable",
    ]
    download(
        root, {f"s{n}/{N}": answered(proof=proof) for n, proof in enumerate(proofs)}
    )
    text = write_pages(load_course(root), NAME, with_names=True)[0].read_text(
        encoding="utf-8"
    )
    (question,) = json.loads(text.split('id="data">')[1].split("</script>")[0])[
        "questions"
    ]
    groups = [
        sorted(student["name"] for student in answer["students"])
        for answer in question["answers"]
    ]
    assert sorted(group for group in groups if len(group) > 1) == [
        ["=dee", "eve"],
        ["ana", "bob"],
    ]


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
    assert (
        "backwards" not in page.inner_text("#asked")
        and page.locator("#asked math").count() > 0
    )


def test_markers_share_the_questions(root):
    def ask_more(notebook):
        more = graded_cell(
            "more", "**Model answer.** Yes.", grade=True, solution=True, points=1
        )
        notebook.cells.append(
            new_markdown_cell(more.source, id="more", metadata=more.metadata)
        )

    assert "marking.html" in run("rbmcourse", "mark", NAME, "--no-open", cwd=root)
    revise(root, ask_more)
    with pytest.raises(CourseError, match="First run: rbmcourse grade"):
        write_pages(load_course(root), NAME)
    grade_class(root, NAME)
    pages = [
        path.read_text(encoding="utf-8")
        for path in write_pages(load_course(root), NAME, 2)
    ]
    assert [('"id": "proof"' in text, '"id": "more"' in text) for text in pages] == [
        (True, False),
        (False, True),
    ]
    assert not (results(root) / "marking.html").exists()
    assert "too few for 3" in run(
        "rbmcourse", "mark", NAME, "--markers", 3, cwd=root, expect=2
    )


def test_a_figure_keeps_its_pixels_and_an_odd_one_is_left_alone():
    def address(pixels):
        Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
        return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()

    pixels = np.random.default_rng(0).integers(1, 256, (30, 40, 4), dtype=np.uint8)
    kind, data = _compact(address(pixels)).split(",")
    assert kind == "data:image/webp;base64"
    assert np.array_equal(Image.open(io.BytesIO(base64.b64decode(data))), pixels)
    for odd in (
        address(np.zeros((2001, 2000), np.uint8)),
        address(pixels)[:200],
        "printed text",
    ):
        assert _compact(odd) == odd


@pytest.mark.parametrize("in_doubt", [False, True])
def test_marks_that_the_page_of_format_2_left_in_the_browser_are_taken_up(
    page, tmp_path, in_doubt
):
    """The JSON file is what that page stored, when it was used on the course of that
    format.
    """
    data = Path(__file__).with_name("data")
    shutil.unpack_archive(data / "course_5208814.zip", root := tmp_path / "old")
    visit(page, allow_no_isolation(root))
    stored = json.loads((data / "browser_5208814.json").read_bytes())
    if in_doubt:  # Someone else had Gus's words, with another figure.
        key = next(key for key in stored if key.endswith("sheet/proof"))
        sheet = json.loads(stored[key])
        sheet["marks"]["#twin"] = sheet["marks"]["#Gus Later_17"] | {
            "time": "#0",
            "done": False,
            "comment": "",
        }
        stored[key] = json.dumps(sheet)
    page.evaluate("stored => Object.assign(localStorage, stored)", stored)
    page.reload()
    find(page, "Gus")
    assert (total(page) == "0.85" and page.input_value("#comment") == "hi") != in_doubt
    grade_class(root, NAME, marks=[save(page, root / "marks.csv")])
    rows = grades(root)
    assert (rows["Gus Later_17"]["score"], rows["Dee Disputed_14"]["score"]) == (
        "2.85",
        "3.2",
    )
    assert "Own item" in feedback(root, "Gus Later_17")


@pytest.mark.parametrize("served", [False, True])
def test_in_other_engines_marks_outlast_the_browser_and_a_new_page(
    engine, served, root, tmp_path
):
    progress = "document.getElementById('progress').textContent"
    with address_of(results(root), served) as top:
        for key, before, after in (("1", 0, 1), ("2", 1, 2)):
            write_pages(load_course(root), NAME)
            with engine(tmp_path / "profile") as browser:
                browser.open(f"{top}/feedback/cid.html")
                assert (
                    browser.value(
                        "document.querySelector('math').getBoundingClientRect().width"
                    )
                    > 5
                )
                assert browser.value("window.hit") is None

                browser.open(f"{top}/marking.html")
                assert browser.value(progress) == f"{before} of 4 marked"
                browser.press("Enter", key, "Enter")
                assert browser.value(progress) == f"{after} of 4 marked"
