"""Firefox and WebKit, with a profile that outlasts them, as a marker's does.

Playwright drives only its own builds of these, and WebKit's WebDriver stores nothing.
"""

import base64
import contextlib
import functools
import http.server
import json
import os
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

PATIENCE = 60  # Seconds.
SYSTEMS_PYTHON = "/usr/bin/python3"  # Only it has Debian's bindings for WebKit.
QUIET_FIREFOX = {
    "marionette.port": 0,
    # Marionette would let all local files share one storage, which Firefox does not.
    "remote.prefs.recommended": False,
    "browser.shell.checkDefaultBrowser": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    # No name is looked up, so nothing but the loopback is reached.
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


@contextlib.contextmanager
def address_of(folder, served):
    """The folder's address, on disk or from a server on the loopback."""
    if not served:
        yield folder.as_uri()
        return
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still waiting for {what}"
        time.sleep(0.1)
    return found


class Browser(contextlib.AbstractContextManager):
    def value(self, expression):
        """The value of a JavaScript expression, by way of JSON."""
        return json.loads(self.run(f"JSON.stringify(({expression}) ?? null)"))

    def wait_for(self, expression):
        until(lambda: self.value(expression), expression)

    def press(self, *keys):
        for key in keys:
            event = f"new KeyboardEvent('keydown', {{key: {key!r}, bubbles: true}})"
            self.value(f"document.activeElement.dispatchEvent({event})")

    def __exit__(self, *_error):
        try:
            self.quit()
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()


class Firefox(Browser):
    """Driven by Marionette, whose messages are JSON after their length and a colon."""

    @staticmethod
    def is_installed():
        return shutil.which("firefox-esr") or shutil.which("firefox")

    def __init__(self, profile):
        profile.mkdir(exist_ok=True)
        settings = [
            f"user_pref({json.dumps(name)}, {json.dumps(value)});"
            for name, value in QUIET_FIREFOX.items()
        ]
        (profile / "user.js").write_text("\n".join(settings), encoding="utf-8")
        port = profile / "MarionetteActivePort"
        port.unlink(missing_ok=True)
        self.process = subprocess.Popen(
            [self.is_installed(), "--headless", "--marionette", "--profile", profile],
            env=os.environ | {"HOME": str(profile)},
        )
        number = until(lambda: port.exists() and port.read_bytes(), "Firefox")
        connection = socket.create_connection(("127.0.0.1", int(number)), PATIENCE)
        self.stream = connection.makefile("rwb")
        connection.close()  # The stream keeps it open.
        self._receive()
        self._command("WebDriver:NewSession")
        self._command("WebDriver:SetWindowRect", width=1300, height=900)

    def _receive(self):
        length = b""
        while (byte := self.stream.read(1)) not in (b":", b""):
            length += byte
        return json.loads(self.stream.read(int(length)))

    def _command(self, name, **parameters):
        message = json.dumps([0, 1, name, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def open(self, address):
        self._command("WebDriver:Navigate", url=address)

    def run(self, expression):
        script = f"return {expression}"
        return self._command("WebDriver:ExecuteScript", script=script, args=[])["value"]

    def screenshot(self, path):
        picture = self._command("WebDriver:TakeScreenshot", full=False)["value"]
        Path(path).write_bytes(base64.b64decode(picture))

    def quit(self):
        self._command("Marionette:Quit")
        self.stream.close()


class WebKit(Browser):
    """Driven by webkit_window.py, on a virtual screen."""

    @staticmethod
    def is_installed():
        typelibs = Path("/usr/lib").glob("*/girepository-1.0/WebKit2-4.1.typelib")
        return shutil.which("xvfb-run") and any(typelibs)

    def __init__(self, profile):
        window = Path(__file__).with_name("webkit_window.py")
        self.process = subprocess.Popen(
            ["xvfb-run", "--auto-servernum", SYSTEMS_PYTHON, "-I", window, profile],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def _command(self, name, argument):
        print(json.dumps([name, argument]), file=self.process.stdin, flush=True)
        # Under xvfb-run, WebKit's warnings come in the same stream.
        reply = next(line for line in self.process.stdout if line.startswith("reply "))
        error, result = json.loads(reply.removeprefix("reply "))
        assert not error, error
        return result

    def open(self, address):
        self._command("open", address)

    def run(self, expression):
        return self._command("run", expression)

    def screenshot(self, path):
        self._command("screenshot", str(path))

    def quit(self):
        self.process.communicate(timeout=PATIENCE)
