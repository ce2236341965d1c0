"""The web page, driven in Chromium."""

import json
import os
import re
import shutil
from pathlib import Path
from urllib.request import urlopen

import pytest
from accordion_values import DEALS
from helpers import wait_for
from playwright.sync_api import expect, sync_playwright

import longodds

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
pytestmark = pytest.mark.skipif(
    not CHROMIUM, reason="no chromium on PATH, so the page is not tested"
)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, site):
    """Open an address. The test fails on a script error or a request to anywhere else."""
    context, faults = browser.new_context(reduced_motion="reduce"), []

    def visit(query=""):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request",
            lambda sent: sent.url.startswith((site.url, "blob:")) or faults.append(sent.url),
        )
        page.goto(f"{site.url}?{query}")
        return page

    yield visit
    context.close()
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_the_gallery_shows_headline_odds_and_keeps_text_as_text(visit):
    page = visit()
    expect(page.locator(".tile", has_text="Frustration")).to_contain_text("1 in 61.6")
    expect(page.locator(".tile", has_text="Keep the card")).to_contain_text("<img src=x")
    assert page.locator("img").count() == 0


def test_a_game_page_and_its_link(visit):
    page = visit("game=frustration")
    expect(page.locator(".fraction")).to_contain_text("46105075447502881")
    expect(page.locator("pre")).to_contain_text("1 + 16x + 72x^2")
    expect(page.locator("#streak")).to_contain_text("At least 3 in 500: 98.79")
    page.get_by_label("calls").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator("#headline")).to_have_text("1 in 122")
    expect(visit(page.url.partition("?")[2]).locator("#headline")).to_have_text("1 in 122")
    for name, text in (("CSV", "score,chance"), ("JSON", '"formula"'), ("Save chart", "<svg")):
        with page.expect_download() as saved:
            page.get_by_role("button", name=name).first.click()
        assert text in Path(saved.value.path()).read_text(encoding="utf-8")


def test_bad_input_is_explained_beside_its_control(visit):
    page = visit("game=accordion&view=replay&o.reach=0")
    expect(page.locator(".field", has_text="reach").get_by_role("alert")).to_contain_text(
        "1 or more"
    )
    page = visit("game=accordion&view=replay&cards=AS+<b>")
    expect(page.locator("#cards-fault")).to_contain_text("<b>, is not a card")


def test_a_live_simulation_narrows_stops_and_ends_with_its_tab(visit, site):
    def jobs():
        return json.load(urlopen(f"{site.url}api/status"))["jobs"]

    page = visit("game=accordion&games=1e10&seed=1")
    expect(page.locator("#method")).to_contain_text("Simulation of")
    expect(page.locator("#method")).not_to_have_text(page.locator("#method").inner_text())
    press(page, "Stop")
    wait_for(lambda: jobs() == 0)
    expect(page.locator("dl")).to_contain_text("95% interval")
    press(page, "Simulate")
    wait_for(lambda: jobs() == 1)
    page.close()
    wait_for(lambda: jobs() == 0)


@pytest.mark.parametrize(
    "game, score, ending", [("accordion&games=1e5", 1, "Won"), ("frustration", 9, "Hits: 9")]
)
def test_a_score_leads_to_a_game_that_ended_so(visit, game, score, ending):
    page = visit(f"game={game}&seed=1")
    expect(page.locator("#streak")).to_contain_text("At least")
    page.locator(f'[data-score="{score}"]').press("Enter")
    expect(page.locator("#verdict")).to_contain_text(ending)


def test_a_replay_of_pasted_cards_steps_back_and_plays(visit):
    page = visit("game=accordion&view=replay")
    page.get_by_label("or paste cards").fill("10♥ A♠ Q♦ 2♣ 2♥")
    press(page, "Deal")
    expect(page.locator("#verdict")).to_contain_text("Piles: 3")
    press(page, "Step")
    expect(page.get_by_role("img", name="ace of spades")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".felt .card")).to_have_count(1)
    press(page, "Play")
    expect(page.locator("#caption")).to_contain_text("2H onto TH")
    expect(page.locator(".felt .card")).to_have_count(3)


def test_klondike_shows_its_first_move_and_a_solution(visit):
    page = visit("game=klondike-dead&view=replay&seed=1")
    expect(page.locator("#caption")).to_contain_text("A legal move")
    expect(page.locator(".marked").first).to_be_visible()
    expect(page.locator(".card.back")).to_have_count(21)
    page = visit("game=klondike&view=solve&seed=1")
    expect(page.locator("#verdict")).to_contain_text("Won")
    press(page, "End")
    expect(page.locator('[data-row="foundations"] .count')).to_have_text(["13"] * 4)


def test_accordion_is_played_and_its_score_is_rated(visit):
    page = visit("game=accordion&view=play&seed=1&cards=AC+2D+3H+AH")
    page.get_by_role("button", name="AH onto AC").click()
    expect(page.locator(".felt .card").first).to_have_attribute("data-card", "AH")
    expect(page.locator("#turn")).to_contain_text("Piles: 3 (exceptional)")
    expect(page.locator("#turn")).to_contain_text("This good or better: 4.1")


def test_memory_is_played_against_the_mean(visit):
    cards = longodds.replay("memory", seed=1, deal=0, options={"pairs": 3}).cards
    page = visit("game=memory&view=play&seed=1&o.pairs=3")
    for place in sorted(range(6), key=cards.__getitem__):
        spot = page.locator(".felt button").nth(place)
        spot.click()
        expect(spot.locator("[data-card]")).to_have_attribute("data-card", cards[place])
    expect(page.locator("#verdict")).to_have_text(
        "Done in 3 moves. A perfect memory takes 4.333 on average."
    )


def test_any_rule_is_played_with_advice_and_edits_show_up(visit, site):
    cards = "2C " + DEALS[0][0].replace("2C ", "")
    page = visit(f"game=house.higher&view=play&cards={cards}")
    press(page, "What is best?")
    expect(page.locator("#turn")).to_contain_text("Best: Choice 1")
    page.locator("button.best").click()
    expect(page.locator("#verdict")).to_have_text("Lost.")
    site.rules.write_text(site.rules.read_text().replace("bar=7", "bar=3"))
    expect(page.locator("#verdict")).to_have_text("Won.")


def test_the_flip_explorer(visit):
    page = visit("game=flip&cards=3")
    expect(page.locator(".corner")).to_have_count(8)
    for card in (2, 1, 2, 3, 2, 1, 2):
        page.get_by_role("button", name=re.compile(f"Flip card {card}")).click()
    expect(page.locator("#verdict")).to_contain_text("7 flips: a shortest solution")
    press(page, "One card more")
    page.locator('[data-corner="15"] circle').click()
    expect(page.locator(".flip .back")).to_have_count(0)
    press(page, "Play the shortest solution")
    expect(page.locator("#verdict")).to_contain_text("15 flips: a shortest solution")


@pytest.mark.parametrize(
    "query", ["", "game=frustration", "game=klondike&view=replay", "game=flip&cards=7"]
)
def test_pages_fit_a_phone_in_the_dark(visit, query):
    page = visit(query)
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".tile, .chart, .felt .card").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 24, 22)"
