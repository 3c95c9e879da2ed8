import os
import signal

import pytest
from playwright.sync_api import expect

from browser import run_all, serve


def test_first_lesson_in_jupyterlab(page, tmp_path):
    with serve(["start", tmp_path / "work"], tmp_path, tmp_path / "home") as address:
        page.goto(address.format(""))
        expect(page.locator("h1", has_text="00 · Start here")).to_be_visible()
        run_all(page)
        expect(
            page.locator(".jp-OutputArea", has_text="✗ centre: one mean for the whole table")
        ).to_be_visible()

        picture = page.locator("img.widget-image")
        before, source = picture.screenshot(), picture.get_attribute("src")
        page.locator(".noUi-handle").first.drag_to(page.locator(".widget-readout").first)
        expect(page.locator(".widget-readout").first).to_have_text("1000")
        expect(picture).not_to_have_attribute("src", source)
        assert picture.screenshot() != before

        page.locator(".cm-line", has_text="return X - X.mean()").click()
        for key in ["End", "ArrowLeft", "0", "Shift+Enter", "Shift+Enter"]:
            page.keyboard.press(key)
        expect(page.locator(".jp-OutputArea", has_text="✓ centre: correct")).to_be_visible()


def test_a_student_sees_no_instructors_tools_and_no_news(page, tmp_path):
    with serve(["start", tmp_path / "work"], tmp_path, tmp_path / "home") as address:
        page.goto(address.format("lab/tree/assignments/hw1_ridge/hw1_ridge.ipynb"))
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.isReady")
        commands = page.evaluate("window.jupyterapp.commands.listCommands()")
        assert "notebook:run-all-cells" in commands and not [c for c in commands if "nbgrader" in c]
        for words in ("Nbgrader", "Validate", "Jupyter news"):
            expect(page.get_by_text(words).locator("visible=true")).to_have_count(0)
        assert page.outside == []


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_sliders_keep_their_picture_after_one_ctrl_c_and_a_restart(page, tmp_path):
    arguments = ["start", tmp_path / "work"], tmp_path, tmp_path / "home"
    with serve(*arguments) as address:
        page.goto(address.format(""))
        run_all(page)
        expect(page.locator("img.widget-image")).to_be_visible()
        page.evaluate("window.jupyterapp.commands.execute('docmanager:save')")
        page.goto("about:blank")
        serve.process.send_signal(signal.SIGINT)
        assert serve.process.wait(60) == 0
    with serve(*arguments) as address:
        page.goto(address.format(""))
        page.wait_for_function("document.querySelector('img.widget-image')?.naturalWidth > 100")
        expect(page.get_by_text("model not found")).to_have_count(0)
