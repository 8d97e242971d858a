"""Chromium, and what tests ask of every page."""

import os
import shutil
from contextlib import contextmanager

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

from tests.needs import need

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
_QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync")
_WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
# Only the violations come back, since handing over all that passed takes long.
_AXE = "async options => (await axe.run(options)).violations"

expect.set_options(timeout=15_000)


@contextmanager
def launch(*flags):
    path = os.environ.get("REVIEWQUEUE_TEST_CHROMIUM") or next(
        filter(None, map(shutil.which, _NAMES)), None
    )
    need(path, "Chromium on PATH, or in REVIEWQUEUE_TEST_CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*_QUIET, *flags])
        yield browser
        browser.close()


def violations(page):
    """What axe finds against WCAG 2.2 AA on the open page, in both themes."""
    found = []
    page.evaluate(AXE_SCRIPT)
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        for violation in page.evaluate(_AXE, {"runOnly": _WCAG, "resultTypes": ["violations"]}):
            found += [
                f"{theme} {page.url}: {violation['id']}: {n['html']}" for n in violation["nodes"]
            ]
    return found


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


def cuts_a_table(page):
    page.evaluate("new Promise(requestAnimationFrame)")  # A resize is told with the next frame.
    is_cut = "boxes => boxes.some(box => box.scrollWidth > box.clientWidth)"
    return page.locator(".table").evaluate_all(is_cut)
