"""Real JupyterLab on the loopback interface, in a real Chromium."""

import contextlib
import json
import os
import re
import subprocess
import sys
import time

import psutil
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@contextlib.contextmanager
def open_page(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1300, "height": 1000})
        # The network is blocked, and these are the addresses that were asked for.
        page.outside = []
        page.context.route(
            re.compile(r"^https?://(?!127\.0\.0\.1)"),
            lambda route: (page.outside.append(route.request.url), route.abort()),
        )
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        yield page
        browser.close()


@contextlib.contextmanager
def serve(arguments, cwd, home):
    """Run an rbmcourse command that opens JupyterLab.

    Yields the server's address, with `{}` for a path.
    """
    settings = home / "lab" / "user-settings" / "@jupyterlab"
    tracker = settings / "notebook-extension" / "tracker.jupyterlab-settings"
    tracker.parent.mkdir(parents=True, exist_ok=True)
    tracker.write_text(json.dumps({"windowingMode": "none"}), encoding="utf-8")
    config = {
        "LabApp": {"open_browser": False, "expose_app_in_browser": True},
        "ServerApp": {"port": 0},
    }
    (home / "jupyter_lab_config.json").write_text(json.dumps(config), encoding="utf-8")
    folders = dict.fromkeys(
        ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"], str(home)
    )
    with (home / "server.log").open("w", encoding="utf-8") as log:
        command = [sys.executable, "-m", "rbmcourse", *map(str, arguments)]
        server = subprocess.Popen(
            command, cwd=cwd, env=os.environ | folders, stdout=log, stderr=log
        )
    try:
        for _ in range(PATIENCE // 100):
            assert server.poll() is None, (home / "server.log").read_text(
                encoding="utf-8"
            )
            with contextlib.suppress(StopIteration, ValueError):
                info = json.loads(
                    next(home.glob("jpserver-*.json")).read_text(encoding="utf-8")
                )
                break
            time.sleep(0.1)
        serve.process = server
        yield f"http://127.0.0.1:{info['port']}/{{}}?token={info['token']}"
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for process in [
                *psutil.Process(server.pid).children(recursive=True),
                server,
            ]:
                process.kill()
        server.wait()
        for file in home.glob("jpserver-*.json"):
            file.unlink()


def wait_for_kernel(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status "
        "=== 'idle'"
    )


def run_all(page):
    """Run every cell of the open notebook, and wait for the last."""
    wait_for_kernel(page)
    page.evaluate(
        "window.jupyterapp.commands.execute('notebook:run-all-cells').catch(() => null)"
    )
