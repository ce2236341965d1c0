"""Drives the web page in Chromium."""

import os
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
DESK, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 640}
ON_ITS_SIDE, SHORT_PHONE = {"width": 844, "height": 390}, {"width": 375, "height": 553}
AT_REST = """() => Promise.allSettled(
    document.querySelector(".cloth")?.getAnimations({subtree: true}).map((one) => one.finished) ??
    []
).then(() => {})"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("no chromium on PATH, so the page is not tested")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def context(browser):
    """Opens a window with one blank tab. Tests share it, since a new window costs more."""
    context = browser.new_context(reduced_motion="reduce", viewport=DESK)
    context.new_page()
    return context


@pytest.fixture
def visit(context, site):
    """Returns a function that opens an address in a new tab.

    The test fails on a script error, or on a request to anywhere else.
    """
    faults = []

    def visit(query="", size=DESK, before=None, url=site.url):
        page = context.new_page()
        page.set_viewport_size(size)
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda sent: sent.url.startswith((url, "blob:")) or faults.append(sent.url)
        )
        if before:
            before(page)
        page.goto(f"{url}?{query}")
        return page

    yield visit
    blank, *visited = context.pages
    for page in visited:
        page.close()
    stored = {"origin": site.url.rstrip("/"), "storageTypes": "local_storage"}
    context.new_cdp_session(blank).send("Storage.clearDataForOrigin", stored)
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def settled(page):
    """Returns the page once it is waiting for nothing."""
    expect(page.locator(".waiting:visible, progress:visible, [aria-busy=true]")).to_have_count(0)
    return page


def saved(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).first.click()
    return Path(download.value.path()).read_text(encoding="utf-8")


def fault_of(page, field):
    return page.locator(f'[id="{field}-fault"]')


def slow_click(page, target):
    """Clicks with time for the page to change between the press and the release."""
    target.hover()
    page.mouse.down()
    page.wait_for_timeout(700)
    page.mouse.up()


def card(page, name):
    return page.locator(f'.felt [data-card="{name}"]')


def picks(page):
    return parse_qs(urlsplit(page.url).query).get("choices", [""])[0]


class Mouse:
    """Plays with real pointer events, on the corner that even a covered card shows."""

    def __init__(self, page):
        self.page = page

    def spot(self, target):
        target.wait_for()
        self.page.evaluate(AT_REST)
        box = target.bounding_box()
        return {"x": box["x"] + 9, "y": box["y"] + 7}

    def down(self, at):
        self.page.mouse.move(**at)
        self.page.mouse.down()

    def move(self, at):
        self.page.mouse.move(**at)

    def up(self):
        self.page.mouse.up()

    def click(self, target, times=1):
        at = self.spot(target)
        for _ in range(times):
            self.down(at)
            self.up()
        self.page.wait_for_timeout(60)  # A tap's click comes a moment after the finger lifts.
        return settled(self.page)

    def drag(self, source, target):
        start, end = self.spot(source), self.spot(target)
        self.down(start)
        for step in range(1, 6):
            self.move({side: start[side] + (end[side] - start[side]) * step / 5 for side in "xy"})
        self.up()
        self.page.wait_for_timeout(60)
        return settled(self.page)

    def click_both(self, source, target):
        self.click(source)
        return self.click(target)


class Finger(Mouse):
    """Makes the same gestures on a touch screen."""

    def __init__(self, page):
        super().__init__(page)
        self._session = page.context.new_cdp_session(page)
        self._session.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def _touch(self, kind, *points):
        self._session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [*points]})

    def down(self, at):
        self._touch("touchStart", at)

    def move(self, at):
        self._touch("touchMove", at)

    def up(self):
        self._touch("touchEnd")


def is_in_view(page, selector):
    return page.locator(selector).evaluate_all(
        """(all) => all.length > 0 && all.map((one) => one.getBoundingClientRect()).every((box) =>
            box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth
        )"""
    )
