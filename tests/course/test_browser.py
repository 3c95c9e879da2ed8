import json
import os
import signal

import pytest
from playwright.sync_api import expect

from browser import run_all, serve, wait_for_kernel
from support import run

PICTURE = ".jp-OutputArea .jp-RenderedImage img"


def test_first_lesson_in_jupyterlab(page, tmp_path):
    with serve(["start", tmp_path / "work"], tmp_path, tmp_path / "home") as address:
        page.goto(address.format(""))
        expect(page.locator("h1", has_text="00 · Start here")).to_be_visible()
        run_all(page)
        expect(
            page.locator(
                ".jp-OutputArea", has_text="✗ centre: one mean for the whole table"
            )
        ).to_be_visible()

        picture = page.locator(PICTURE)
        before, source = picture.screenshot(), picture.get_attribute("src")
        page.locator(".noUi-handle").first.drag_to(
            page.locator(".widget-readout").first
        )
        expect(page.locator(".widget-readout").first).to_have_text("1000")
        expect(picture).not_to_have_attribute("src", source)
        assert picture.screenshot() != before

        page.locator(".cm-line", has_text="return X - X.mean()").click()
        for key in ["End", "ArrowLeft", "0", "Shift+Enter", "Shift+Enter"]:
            page.keyboard.press(key)
        expect(
            page.locator(".jp-OutputArea", has_text="✓ centre: correct")
        ).to_be_visible()


def test_a_student_sees_no_instructors_tools_and_no_news(page, tmp_path):
    with serve(["start", tmp_path / "work"], tmp_path, tmp_path / "home") as address:
        page.goto(address.format("lab/tree/assignments/hw1_ridge/hw1_ridge.ipynb"))
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.isReady"
        )
        commands = page.evaluate("window.jupyterapp.commands.listCommands()")
        assert "notebook:run-all-cells" in commands and not [
            c for c in commands if "nbgrader" in c
        ]
        for words in ("Nbgrader", "Validate", "Jupyter news"):
            expect(page.get_by_text(words).locator("visible=true")).to_have_count(0)
        assert page.outside == []


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_the_last_picture_outlasts_three_starts_with_autosave_and_a_kernel_restart(
    page, tmp_path
):
    settings = tmp_path / (
        "home/lab/user-settings/@jupyterlab/docmanager-extension/plugin.jupyterlab-settings"
    )
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps({"autosaveInterval": 1}), encoding="utf-8")
    lesson = tmp_path / "work" / "notebooks" / "00_start_here.ipynb"
    for start in range(3):
        with serve(
            ["start", tmp_path / "work"], tmp_path, tmp_path / "home"
        ) as address:
            page.goto(address.format(""))
            if start == 0:
                run_all(page)
                first = page.locator(PICTURE).get_attribute("src")
                page.locator(".noUi-handle").first.press("ArrowRight")
                expect(page.locator(PICTURE)).not_to_have_attribute("src", first)
                last = page.locator(PICTURE).get_attribute("src")
                page.evaluate(
                    "jupyterapp.shell.currentWidget.sessionContext.restartKernel()"
                )
                expect(page.locator(".noUi-handle").first).to_be_hidden()
                said = "sliders => getComputedStyle(sliders, '::after').content"
                assert "run this cell" in page.locator(".rbmlib-sliders").evaluate(said)
            else:
                expect(
                    page.get_by_text(
                        "λ = 0.1, examples n = 5, noise σ = 1. To move the"
                    )
                ).to_be_visible()
            expect(page.locator(PICTURE)).to_have_attribute("src", last)
            expect(page.get_by_text("model not found")).to_have_count(0)

            wait_for_kernel(page)
            note = f"# Start {start}"
            cell = {"cell_type": "code", "source": note}
            page.evaluate(
                "c => { "
                "jupyterapp.shell.currentWidget.content.model.sharedModel.addCell(c) }",
                cell,
            )
            page.wait_for_function(
                "!jupyterapp.shell.currentWidget.context.model.dirty"
            )
            assert note in lesson.read_text(encoding="utf-8")
            page.goto("about:blank")
            serve.process.send_signal(signal.SIGINT)
            assert serve.process.wait(60) == 0


def test_update_refuses_while_jupyterlab_has_the_notebook(page, course, tmp_path):
    lesson = course / "notebooks" / "00_start_here.ipynb"
    work, home = tmp_path / "work", tmp_path / "home"

    def update(expect):
        return run(
            "rbmcourse",
            "update",
            cwd=work,
            expect=expect,
            JUPYTER_RUNTIME_DIR=str(home),
        )

    with serve(["start", work], course, home) as address:
        with page.expect_response(
            lambda reply: "notebook:notebooks/00" in (reply.request.post_data or "")
        ):
            page.goto(address.format(""))
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"
        )
        lesson.write_bytes(lesson.read_bytes().replace(b"Start here", b"Begin here"))
        assert "JupyterLab has 00_start_here.ipynb open" in update(2)
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        assert "JupyterLab has 00_start_here.ipynb open" in update(2)
        assert not (work / "before_update").exists()

        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        with page.expect_response(
            lambda reply: is_layout_without_notebook(reply.request)
        ):
            page.evaluate("jupyterapp.shell.currentWidget.dispose()")
        assert "  00 · Begin here" in update(0)


def is_layout_without_notebook(request):
    is_layout = request.method == "PUT" and "api/workspaces" in request.url
    return is_layout and "notebook:notebooks/00" not in request.post_data
