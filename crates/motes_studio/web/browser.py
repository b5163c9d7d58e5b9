"""Serves a site on this machine, and takes pictures of it in headless Chromium."""

import contextlib
import functools
import http.server
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

SIZE = {"width": 1280, "height": 720}
SCENE_AREA = (216, 0, 908, 570)
PATIENCE = 180

# Software rendering, so that no GPU is needed.
WEBGL2 = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
WEBGPU = [*WEBGL2, "--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-webgpu-adapter=swiftshader"]


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@dataclass
class Tab:
    page: Page
    log: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def wait_for(self, path: Path, what: str, test: Callable[[Image.Image], bool], may_log_errors: bool = False) -> Image.Image:
        """Takes screenshots until the scene's part of one passes `test`."""
        self.page.wait_for_selector("#status", state="detached", timeout=1000 * PATIENCE)
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            self.page.wait_for_timeout(1500)
            self.page.screenshot(path=path, timeout=1000 * PATIENCE)
            if self.errors and not may_log_errors:
                sys.exit(f"{path.stem} logged an error: {self.errors[0]}")
            if test(picture := Image.open(path).convert("RGB").crop(SCENE_AREA)):
                return picture
        sys.exit("\n".join([f"{path} never showed {what}", *self.log[:20]]))

    def has_logged(self, words: str) -> bool:
        return any(words in line for line in self.log)


def shows_something(picture: Image.Image) -> bool:
    return len(picture.getcolors(1 << 24)) > 20


@contextlib.contextmanager
def open_tab(site: str, address: str, flags: list[str], script: str = "") -> Iterator[Tab]:
    """Opens a page of the folder `site`. `script` runs before the page's own."""
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        tab = Tab(browser.new_page(viewport=SIZE))
        tab.page.on("pageerror", lambda error: tab.errors.append(str(error)))
        tab.page.on("console", lambda it: tab.log.append(it.text))
        tab.page.on("console", lambda it: (it.type == "error" or "ERROR" in it.text) and tab.errors.append(it.text))
        if script:
            tab.page.add_init_script(script)
        tab.page.goto(f"http://127.0.0.1:{server.server_port}/{address}")
        yield tab
        server.shutdown()
