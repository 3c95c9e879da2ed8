"""Each lesson in JupyterLab in Chromium: its time and memory, and each slider against
`interact`.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.measuring import resident_memory, row
from browser import open_page, run_all, serve
from rbmcourse import kit

# The same figure and the same update behind `interact`, which spares it the usual cost
# of rebuilding both.
TWINS = """
import gc, ipywidgets
from rbmlib.widgets import Explorer

def twin(explorer):
    def draw(**values):
        explorer.update(*values.values())
        display(explorer.figure)

    sliders = [ipywidgets.SelectionSlider(options=s.options, index=s.index) for s in explorer.sliders]
    ipywidgets.interact(draw, **{s.description: t for s, t in zip(explorer.sliders, sliders)})

for explorer in [thing for thing in gc.get_objects() if isinstance(thing, Explorer)]:
    twin(explorer)
"""

# From a key press on the slider's handle until the new picture is decoded and a frame
# has been drawn.
LATENCY = """async (box, key) => {
    const old = box.querySelector("img").src, start = performance.now();
    box.querySelector(".noUi-handle").dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    box.querySelector(".noUi-handle").dispatchEvent(new KeyboardEvent("keyup", {key, bubbles: true}));
    while ((box.querySelector("img")?.src ?? old) === old) {
        if (performance.now() - start > 5000) throw new Error("the picture did not change");
        await new Promise(done => setTimeout(done, 2));
    }
    await box.querySelector("img").decode();
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def latency(box):
    box.scroll_into_view_if_needed()
    times = []
    for key in ["ArrowRight", "ArrowLeft"] * 6:
        time.sleep(0.25)
        times.append(box.evaluate(LATENCY, key))
    return round(statistics.median(times))


def kernels():
    return [
        p
        for p in psutil.Process().children(recursive=True)
        if "ipykernel_launcher" in p.cmdline()
    ]


def measure(page, address, path, screenshots):
    page.goto(address.format(f"lab/tree/notebooks/{path.name}") + "&reset")
    page.locator(".jp-Notebook h1").wait_for()
    time.sleep(3)
    with resident_memory(kernels) as samples:
        start = time.perf_counter()
        run_all(page)
        seconds = time.perf_counter() - start
    time.sleep(1)
    assert page.locator(".jp-OutputArea [data-mime-type$='stderr']").count() == 0
    ours = {
        box.locator(".widget-label").first.inner_text(): latency(box)
        for box in page.locator(
            ".jp-OutputArea", has=page.locator(".widget-slider")
        ).all()
    }
    if screenshots:
        page.evaluate(
            "document.querySelectorAll('details').forEach(fold => fold.open = true)"
        )
        cells = page.locator(".jp-WindowedPanel-viewport").first
        page.set_viewport_size(
            {"width": 1300, "height": round(cells.bounding_box()["height"]) + 1000}
        )
        time.sleep(2)
        cells.screenshot(path=screenshots / f"{path.stem}.png")
        page.set_viewport_size({"width": 1300, "height": 1000})
    page.evaluate(
        """code => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.model.sharedModel.addCell({cell_type: "code", source: code});
            notebook.activeCellIndex = notebook.widgets.length - 1;
            return jupyterapp.commands.execute("notebook:run-cell").then(() => null);
        }""",
        TWINS,
    )
    page.locator(".widget-interact img").nth(len(ours) - 1).wait_for()
    for box in page.locator(".widget-interact").all():
        label, theirs = box.locator(".widget-label").first.inner_text(), latency(box)
        row(
            path.stem,
            round(seconds),
            round(max(samples)),
            label,
            ours[label],
            theirs,
            f"{theirs / ours[label]:.1f}×",
        )
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "lessons",
        nargs="*",
        default=["0", "1"],
        help="how their names start, such as 03",
    )
    parser.add_argument(
        "--screenshots", type=Path, help="a folder for a picture of each lesson"
    )
    options = parser.parse_args()
    row(
        "Lesson", "Seconds", "Peak MB", "Slider", "Ours (ms)", "interact (ms)", "Faster"
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        open_page(shutil.which("chromium")) as page,
    ):
        page.on("dialog", lambda dialog: dialog.accept())
        with serve(["start", "work"], folder, Path(folder, "home")) as address:
            for path in sorted((kit.ROOT / "notebooks").glob("*.ipynb")):
                if path.name.startswith(tuple(options.lessons)):
                    measure(page, address, path, options.screenshots)
