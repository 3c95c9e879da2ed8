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
