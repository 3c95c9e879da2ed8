"""The whole loop through nbgrader's buttons, mixed with our commands, with the network
blocked.
"""

import getpass
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from browser import serve
from rbmcourse import kit
from small_course import NAME, N, answered, download, grades, write_folder
from support import cell, grade_class

SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="3000" height="300"><circle cx="99" '
    'cy="99" r="80"/></svg>'
)
PROOF = (
    "Since $a<b$:\n\n$$\\frac{1}{n}$$ ![](attachment:my%20proof.svg) "
    "![](attachment:gone.png)"
)


def press(page, address, column, success=True):
    """A button in formgrader's table of assignments."""
    page.goto(address.format("formgrader/manage_assignments"))
    with page.expect_response(
        lambda response: response.request.method == "POST"
    ) as reply:
        page.locator(f"td.{column} a").click()
    assert reply.value.json()["success"] == success, reply.value.json()
    return reply.value.json().get("log", "")


def assignment_list(page, address):
    page.goto(address.format("lab"))
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.locator(".lm-Menu-itemLabel", has_text="Assignment List").click()


@pytest.mark.skipif(
    sys.platform == "win32", reason="nbgrader's exchange does not run on Windows"
)
def test_from_release_to_fetched_feedback(small_course, tmp_path, page):
    root, me = (
        small_course.rename(small_course.with_name("ML [fall] 100%")),
        getpass.getuser(),
    )
    work = tmp_path / "work"
    with serve(["formgrader"], root, tmp_path / "teacher") as teacher:
        press(page, teacher, "release")  # With no Generate before it.
        notebook = answered(proof=PROOF)
        cell(notebook, "proof").attachments = {"my proof.svg": {"image/svg+xml": SVG}}
        write_folder(work, {f"assignments/{NAME}/{N}": notebook})
        with serve(["start", work], root, tmp_path / "student") as student:
            assignment_list(page, student)
            page.get_by_role("button", name="Submit").click()
            expect(page.locator("#submitted_assignments_list")).to_contain_text(NAME)

            press(page, teacher, "collect")
            page.goto(teacher.format(f"formgrader/manage_submissions/{NAME}"))
            with page.expect_response(
                lambda response: response.request.method == "POST"
            ) as reply:
                page.locator("td.autograde a").click()
            assert reply.value.json()["success"], reply.value.json()
            download(root, {"by_email.ipynb": answered()})

            page.goto(teacher.format(f"formgrader/manage_submissions/{NAME}"))
            expect(
                page.locator("td.status", has_text="needs manual grading")
            ).to_have_count(2)
            page.goto(teacher.format(f"formgrader/manage_students/{me}/{NAME}"))
            page.get_by_role("link", name=NAME).last.click()
            answer = page.locator(".nbgrader_cell", has_text="Since")
            expect(answer.locator("mfrac")).to_be_visible()
            expect(answer).to_contain_text("gone.png is missing")
            assert (
                0
                < answer.locator("img").bounding_box()["width"]
                <= answer.bounding_box()["width"]
            )
            page.wait_for_function(
                "formgrader.grades?.loaded && formgrader.comments?.loaded && "
                "MathJax.loaded"
            )
            with page.expect_response(
                lambda response: response.request.method == "PUT"
            ):
                answer.get_by_text("Full credit").click()
            page.screenshot(path=tmp_path / "marking.png", full_page=True)

            grade_class(root, NAME, force=True)
            assert grades(root)[me]["score"] == "3.5"
            press(page, teacher, "generate-feedback")
            assert "by_email" in press(page, teacher, "release-feedback", success=False)
            assignment_list(page, student)
            page.get_by_role("button", name="Fetch Feedback").click()
            expect(page.get_by_text("view feedback")).to_be_visible()
            page.screenshot(path=tmp_path / "student.png")

        nbformat.write(
            nbformat.v4.new_notebook(), root / "course/submitted" / me / NAME / N
        )
        grade_class(root, NAME)
        page.goto(teacher.format(f"formgrader/manage_students/{me}/{NAME}"))
        page.get_by_role("link", name=NAME).last.click()
        expect(page.get_by_text("This submission has no score")).to_be_visible()

    (returned,) = work.glob(f"assignments/{NAME}/feedback/*/*.html")
    assert "3.5 / 3.5" in returned.read_text(encoding="utf-8")
    assert [path for path in kit.files_under(work) if path.name == N] == [
        work / "assignments" / NAME / N
    ]
    assert page.outside == []
