"""Driving the real dashboard in headless Chromium. Benchmarks and scripts use this too."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
MODEL = "Bokeh.documents.at(-1).get_model_by_name"


def find_chromium(playwright):
    """$CHROMIUM, one on the PATH, or Playwright's own. None if there is none."""
    names = [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    names.append(playwright.chromium.executable_path)
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(playwright), args=QUIET)


@contextlib.contextmanager
def running(*arguments, env=None):
    """Run Python with these arguments, in which {port} is a free one, until the block ends."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, *(str(argument).format(port=port) for argument in arguments)]
    with tempfile.NamedTemporaryFile("a+") as log:
        process = subprocess.Popen(command, cwd=ROOT, stdout=log, stderr=log, env=env)
        process.url, process.log = f"http://127.0.0.1:{port}", Path(log.name).read_text
        try:
            _wait_for(process, port)
            yield process
        finally:
            process.terminate()
            process.wait()


def dashboard(app="apps/explorer.py", *options):
    address = ["--address", "127.0.0.1", "--port", "{port}"]
    origin = ["--allow-websocket-origin", "127.0.0.1:{port}"]
    return running("-m", "panel", "serve", app, *address, *origin, *options)


def _wait_for(process, port):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    raise RuntimeError(f"the server did not start:\n{process.log()}")


class Visitor:
    """One browser tab. It notes console errors and requests to anywhere but the server."""

    def __init__(self, browser, url, width=1280, height=720, **context):
        self.url, self.faults = url, []
        self.page = browser.new_page(viewport={"width": width, "height": height}, **context)
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._note_console)
        self.page.route(lambda target: not target.startswith(url), self._block)

    def open(self, query=""):
        self.page.goto(f"{self.url}/explorer?{query}")
        self.page.locator(".sentence:not(:empty), .stale").first.wait_for()
        return self

    def control(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true")

    def type(self, label, text):
        box = self.control(f"{label}, typed")
        box.fill(str(text))
        box.press("Enter")

    def choose(self, label, value):
        self.control(label).select_option(value)

    def click(self, label):
        self.page.get_by_role("button", name=label, exact=True).click()

    def sentence(self):
        return self.page.locator(".sentence")

    def number(self, key):
        return self.page.locator(f"[data-number={key}] td:last-child")

    def column(self, source, name):
        """A column of the named Bokeh data source, as the browser holds it."""
        return self.page.evaluate(f"Array.from({MODEL}('{source}').data['{name}'])")

    def pixel(self, figure, x, y):
        """Where on the page the named figure draws the point (x, y)."""
        script = f"""([x, y]) => {{
            const view = Bokeh.index.find_one({MODEL}('{figure}'))
            const box = view.el.getBoundingClientRect(), {{x_scale, y_scale}} = view.frame
            return [box.left + x_scale.compute(x), box.top + y_scale.compute(y)]
        }}"""
        return self.page.evaluate(script, [float(x), float(y)])

    def _note_console(self, message):
        if message.type == "error":
            self.faults.append(message.text)

    def _block(self, route):
        self.faults.append(f"outside request: {route.request.url}")
        route.abort()
