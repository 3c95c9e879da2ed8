"""The marking page in Chromium, for a course that `benchmarks.grading --keep`
has made.
"""

import shutil
import statistics
import sys
import time
from pathlib import Path

from benchmarks.measuring import row
from browser import open_page
from support import run

# From the key to the frame after the one in which the next answer's figures are
# decoded.
NEXT = """async () => {
  const start = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
  await Promise.all([...document.images].map((image) => image.decode()));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""

if __name__ == "__main__":
    root, start = Path(sys.argv[1]).resolve(), time.perf_counter()
    run("rbmcourse", "mark", "hw1_ridge", "--no-open", cwd=root)
    written, path = (
        time.perf_counter() - start,
        root / "course/results/hw1_ridge/marking.html",
    )
    with open_page(shutil.which("chromium")) as page:
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("#progress:has-text('marked')")
        opened, delays = time.perf_counter() - start, []
        for _ in range(9):
            for _ in range(15):
                page.keyboard.press("1")
                delays.append(page.evaluate(NEXT))
            page.keyboard.press("q")
    row(
        "Written in (s)",
        "MB",
        "Opens in (s)",
        "Next answer, median (ms)",
        "Slowest (ms)",
    )
    row(
        written,
        path.stat().st_size / 1e6,
        opened,
        statistics.median(delays),
        max(delays),
    )
