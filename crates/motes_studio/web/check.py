"""Plays the WebGL2 build in headless Chromium: check.py SITE SHOTS [SCENE...].

The campfire must show flames, and lose them when its first slider is dragged to nothing, and its
download must have that edit. Any other scene must draw something, and no scene may log an error.
"""

import sys
from collections.abc import Callable
from pathlib import Path

from browser import PATIENCE, WEBGL2, Tab, open_tab, shows_something
from PIL import Image
from playwright.sync_api import Page

FIRST_SLIDER = ((1067, 243), (1000, 243))
DOWNLOAD = (52, 45)


def flames(picture: Image.Image) -> int:
    return sum(n for n, (r, g, b) in picture.getcolors(1 << 24) if r > 200 and g > 150 and b < r - 20)


def in_turn(page: Page, *actions: Callable[[], None]) -> None:
    for act in actions:
        act()
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def drag(page: Page, start: tuple[int, int], end: tuple[int, int]) -> None:
    in_turn(page, lambda: page.mouse.move(*start), page.mouse.down, lambda: page.mouse.move(*end), page.mouse.up)


def check_download(page: Page) -> None:
    with page.expect_download(timeout=1000 * PATIENCE) as download:
        in_turn(page, lambda: page.mouse.move(*DOWNLOAD), lambda: page.mouse.click(*DOWNLOAD))
    name, text = download.value.suggested_filename, Path(download.value.path()).read_text()
    if name != "campfire.effect.ron" or '"flames": (value: 0,' not in text:
        sys.exit(f"the download {name} lacks the edit")


def check(tab: Tab, scene: str, shots: Path) -> None:
    path, page = shots / f"{scene}.png", tab.page
    if scene != "campfire":
        for _ in range(2):
            tab.wait_for(path, "the scene", shows_something)
        return
    burning = flames(tab.wait_for(path, "flames", lambda it: flames(it) > 2000))
    drag(page, *FIRST_SLIDER)
    tab.wait_for(shots / "campfire-out.png", "the fire out", lambda it: flames(it) < burning / 3)
    check_download(page)


def main(site: str, shots: str, *scenes: str) -> None:
    Path(shots).mkdir(exist_ok=True)
    for scene in scenes or ["campfire", "ball-pit", "flag", "smoke"]:
        with open_tab(site, f"#{scene}", WEBGL2) as tab:
            check(tab, scene, Path(shots))
        print(f"{scene} plays: {shots}/{scene}.png", flush=True)


main(*sys.argv[1:])
