"""Plays the web build in headless Chromium: check.py SITE SHOTS [SCENE...].

The campfire must show flames, and lose them when its first slider is dragged to nothing. Any other
scene must draw something, and no scene may log an error.
"""

import functools
import http.server
import shutil
import sys
import threading
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

SIZE = {"width": 1280, "height": 720}
SCENE_AREA = (216, 0, 908, 570)
FIRST_SLIDER = ((1067, 243), (1000, 243))
PATIENCE = 180

errors = []


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def flames(picture):
    return sum(n for n, (r, g, b) in picture.getcolors(1 << 24) if r > 200 and g > 150 and b < r - 20)


def wait_for(page, path, what, test):
    """Takes screenshots until the scene's part of one passes `test`."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        page.wait_for_timeout(1500)
        page.screenshot(path=path, timeout=1000 * PATIENCE)
        if errors:
            sys.exit(f"{path.stem} logged an error: {errors[0]}")
        if test(picture := Image.open(path).convert("RGB").crop(SCENE_AREA)):
            return picture
    sys.exit(f"{path} never showed {what}")


def check(page, scene, shots):
    path = shots / f"{scene}.png"
    page.wait_for_selector("#status", state="detached", timeout=1000 * PATIENCE)
    if scene != "campfire":
        for _ in range(2):
            wait_for(page, path, "the scene", lambda it: len(it.getcolors(1 << 24)) > 20)
        return
    burning = flames(wait_for(page, path, "flames", lambda it: flames(it) > 2000))
    start, end = FIRST_SLIDER
    for act in [lambda: page.mouse.move(*start), page.mouse.down, lambda: page.mouse.move(*end), page.mouse.up]:
        act()
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    wait_for(page, shots / "campfire-out.png", "the fire out", lambda it: flames(it) < burning / 3)


def main(site, shots, *scenes):
    shots = Path(shots)
    shots.mkdir(exist_ok=True)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for scene in scenes or ["campfire", "ball-pit", "flag", "smoke"]:
            page = browser.new_page(viewport=SIZE)
            page.on("pageerror", lambda error: errors.append(error))
            page.on("console", lambda it: (it.type == "error" or "ERROR" in it.text) and errors.append(it.text))
            page.goto(f"http://127.0.0.1:{server.server_port}/#{scene}")
            check(page, scene, shots)
            page.close()
            print(f"{scene} plays: {shots / scene}.png", flush=True)


main(*sys.argv[1:])
