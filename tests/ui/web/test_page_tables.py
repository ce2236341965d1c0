"""Games are replayed, solved and played on the page's table."""

import shutil
from itertools import permutations

import pytest
from accordion_values import DEALS
from browsing import (
    DESK,
    ON_ITS_SIDE,
    PHONE,
    SHORT_PHONE,
    Mouse,
    card,
    is_in_view,
    picks,
    press,
    settled,
)
from helpers import wait_for
from playwright.sync_api import expect

import longodds
from longodds.catalogue import NAMES

# A pile's badge counts it whole. Without one, every card of it is drawn.
COUNT_CARDS = """(piles) => piles.reduce((sum, pile) => {
    const drawn = pile.querySelectorAll(".card:not(.gap)").length;
    return sum + +(pile.querySelector(".count")?.textContent ?? drawn);
}, 0)"""


def click(page, target, times=1):
    return Mouse(page).click(target, times)


SHAPES = ["accordion", "clock", "black-hole", "tripeaks", "war", "house.columns"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "games", [SHAPES, sorted({*NAMES} - {*SHAPES})], ids=["each shape", "the rest"]
)
def test_every_table_has_each_card_once_and_fits_the_screen(visit, games):
    page = visit("game=flip")
    for game in games:
        page.goto(f"{page.url.partition('?')[0]}?game={game}&view=replay&seed=1")
        size = int(settled(page).locator(".setting").inner_text().split(": ")[1].split()[0])
        for screen, button in (
            (DESK, "Step"),
            (ON_ITS_SIDE, "Step"),
            (SHORT_PHONE, "End"),
            (PHONE, "End"),
        ):
            page.set_viewport_size(screen)
            press(page, button)
            wait_for(lambda: is_in_view(page, ".felt .card, .stage button"))
            assert page.locator(".pile").evaluate_all(COUNT_CARDS) == size, game


@pytest.mark.slow
def test_aces_up_is_the_real_game(visit):
    page = settled(visit("game=aces-up&seed=1&view=play"))
    expect(page.locator(".spread h3")).to_have_text(["stock", "discards", "piles"])
    names = page.locator(".felt [data-card]").evaluate_all(
        "(all) => all.map((one) => one.dataset.card)"
    )
    assert len(names) == len(set(names))
    expect(page.locator(".moves")).to_contain_text("Discard")
    expect(page.locator(".choice").first).to_contain_text("to pile")


def test_a_replay_of_pasted_cards_steps_back_and_plays(visit):
    page = visit("game=accordion&view=replay&seed=1")
    page.get_by_label("or paste cards").fill("10♥ A♠ Q♦ 2♣ 2♥")
    press(page, "Deal")
    expect(page.locator("#verdict")).to_contain_text("Piles: 3")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("img", name="ace of spades")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".felt [data-card]")).to_have_count(1)
    press(page, "Play")
    expect(page.locator("#caption")).to_contain_text("2♥ onto 10♥")
    expect(page.locator(".felt [data-card]")).to_have_count(3)
    page.get_by_label("deal number").fill("3")
    press(page, "Deal")
    expect(page.locator("#verdict")).to_contain_text("Deal 3 of seed 1")


@pytest.mark.slow
def test_arrow_keys_need_no_focus(visit):
    page = settled(visit("game=clock&view=replay&seed=1"))
    page.keyboard.press("ArrowRight")
    expect(page.locator("#caption")).to_contain_text("2 of")


def test_klondike_shows_its_first_move_and_a_solution(visit):
    page = visit("game=klondike-dead&view=replay&seed=1")
    expect(page.locator("#caption")).to_contain_text("A legal move")
    expect(page.locator(".marked").first).to_be_visible()
    expect(page.locator(".card.back")).to_have_count(21)
    page = visit("game=klondike&view=solve&seed=1")
    expect(page.locator("#verdict")).to_contain_text("Won")
    press(page, "End")
    expect(page.locator('[data-row="foundations"] .count')).to_have_text(["13"] * 4)


def test_klondike_is_played_by_clicking_and_hides_its_face_down_cards(visit):
    sent = []
    page = visit(
        "game=klondike&view=play&seed=1&deal=2",
        before=lambda page: page.on("response", sent.append),
    )
    cards = longodds.replay("klondike", seed=1, deal=2).cards
    expect(card(page, "AC")).to_be_visible()
    text = "".join(one.text() for one in sent if "/api/play" in one.url)
    face_up = [cards[place] for place in (0, 7, 13, 18, 22, 25, 27)]
    assert [name for name in cards if name in text] == face_up
    click(page, card(page, "AC"), times=2)
    expect(page.locator('[data-row="foundations"] [data-card]')).to_have_attribute(
        "data-card", "AC"
    )
    click(page, card(page, "TS"))
    expect(page.locator(".choice")).to_have_text(
        ["Turn the stock", "10♠ to column 3", "10♠ to column 5"]
    )
    click(page, card(page, "JH"))
    expect(page.locator("#caption")).to_contain_text("10♠ from column 6 onto J♥")
    click(page, page.locator('[data-row="stock"] .back'))
    expect(page.locator("#caption")).to_contain_text("Turn the stock, showing J♠")
    press(page, "Undo")
    expect(page.locator("#caption")).to_contain_text("10♠ from column 6")
    press(page, "Can this still be won?")
    expect(page.locator(".note")).to_contain_text("Yes")


@pytest.mark.slow
@pytest.mark.parametrize("screen", [DESK, PHONE])
def test_freecell_is_played_and_nothing_jumps(visit, screen):
    page = settled(visit("game=freecell&view=play&seed=1&deal=2", screen))
    fixed = page.locator('.felt, .buttons button, [data-card="AC"]')
    before = [one.bounding_box() for one in fixed.all()]
    click(page, card(page, "AH"))
    click(page, page.locator('[data-row="cells"] .gap').last)
    expect(page.locator('[data-row="cells"] [data-card]')).to_have_attribute("data-card", "AH")
    press(page, "Can this still be won?")
    expect(page.locator(".note")).to_contain_text("Yes")
    assert [one.bounding_box() for one in fixed.all()] == before
    assert is_in_view(page, ".felt .card, .buttons button")


@pytest.mark.slow
@pytest.mark.parametrize("game", ["accordion", "golf", "aces-up"])
def test_a_hint_always_answers(visit, game):
    page = settled(visit(f"game={game}&view=play&seed=1&deal=2"))
    press(page, "What is best?")
    expect(page.locator(".note")).to_contain_text("Lookahead suggests")
    page.locator("button.best").click()
    assert picks(settled(page))


@pytest.mark.slow
def test_a_late_answer_does_not_replace_a_newer_one(visit):
    held = []
    page = settled(visit("game=golf&view=play&seed=1&deal=2"))
    page.route("**/api/advice", lambda route: held.append(route))
    press(page, "What is best?")
    press(page, "Can this still be won?")
    expect(page.locator(".note")).to_contain_text("No:")
    with page.expect_response("**/api/advice") as late:
        held[0].continue_()
    late.value.finished()
    page.wait_for_timeout(200)
    assert page.locator(".note").inner_text().startswith("No:")


@pytest.mark.slow
def test_options_that_do_not_fit_have_a_sign(visit):
    page = settled(visit("game=freecell&view=play&seed=1&deal=2", PHONE))
    for _ in range(9):
        if page.locator(".more").is_visible():
            page.locator(".more").click()
            page.wait_for_timeout(50)
    expect(page.get_by_role("button", name="Give up")).to_be_in_viewport()


@pytest.mark.slow
def test_a_short_deck_is_rated_against_its_own_orders(visit):
    cards = ["AC", "2D", "3H", "AH"]
    page = visit(f"game=accordion&view=play&seed=1&cards={'+'.join(cards)}")
    press(page, "What is best?")
    expect(page.locator(".note")).to_contain_text("Best: A♥ onto")
    expect(page.locator("main")).to_contain_text("playing these 4 cards as the whole deck")
    click(page, card(page, "AH"))
    click(page, card(page, "AC"))
    expect(page.locator(".felt [data-card]").first).to_have_attribute("data-card", "AH")
    expect(page.locator("#verdict")).to_contain_text("Piles: 3.")
    best = [
        longodds.solve("accordion", cards=order).deals[0].score for order in permutations(cards)
    ]
    share = sum(score <= 3 for score in best) / len(best)
    expect(page.locator(".note")).to_contain_text(f"with these 4 cards: {share * 100:.6g}%")


@pytest.mark.slow
@pytest.mark.parametrize(
    "game, option, value", [("aces-up", "fill", "aces"), ("accordion", "prefer", "far")]
)
def test_the_options_shown_are_those_played(visit, game, option, value):
    page = visit(f"game={game}&view=play&seed=1&deal=2")
    expect(page.locator(".setting")).to_contain_text(f"{option} choose")
    expect(page.get_by_label(option)).to_have_value("choose")
    page.get_by_label(option).select_option(value)
    score = longodds.replay(game, seed=1, deal=2, options={option: value}).score
    expect(page.locator("#verdict")).to_contain_text(f": {score}")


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


@pytest.mark.slow
def test_memory_shows_its_known_cards_and_hints(visit):
    page = visit("game=memory&view=play&seed=1&o.pairs=1&o.known=1")
    expect(page.locator(".known [data-card]")).to_have_attribute("data-card", "AC")
    for _ in range(2):
        press(settled(page), "What is best?")
        page.locator("[data-look=hinted]").click()
    expect(page.locator("#verdict")).to_contain_text("Done in 1 move.")
    assert is_in_view(settled(visit("game=memory&view=play", PHONE)), ".felt .card, .stage button")


@pytest.mark.slow
def test_a_rule_that_chooses_by_number_is_played_by_clicking(visit):
    page = settled(visit("game=house.columns&view=play&cards=AC+2C+3C+4H+5C+6C+7C+8D+9D"))
    expect(page.locator(".choice").nth(1)).to_have_text(
        "Choice 1: move 4♥ from pile 2 to the waste"
    )
    assert "8♦" not in page.locator("main").inner_text()
    click(page, card(page, "4H"))
    click(page, page.locator('[data-row="stock"] .back'))
    expect(page.locator("#verdict")).to_have_text("Score: 2.")
    assert picks(page) == "1,3"


def test_any_rule_is_played_with_advice_and_edits_show_up(visit, site):
    cards = "2C " + DEALS[0][0].replace("2C ", "")
    page = visit(f"game=house.higher&view=play&cards={cards}")
    press(page, "What is best?")
    expect(page.locator("#turn")).to_contain_text("Best: Choice 1")
    page.locator("button.best").click()
    expect(page.locator("#verdict")).to_have_text("Lost.")
    site.rules.write_text(site.rules.read_text().replace("bar=7", "bar=3"))
    expect(page.locator("#verdict")).to_have_text("Won.")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("firefox-esr"), reason="no firefox-esr on PATH")
def test_firefox_shows_odds_and_plays_a_card(site, tmp_path):
    from marionette_driver import By, Wait
    from marionette_driver.marionette import Marionette

    def found(selector):
        return Wait(firefox, 60).until(lambda _: firefox.find_elements(By.CSS_SELECTOR, selector))[
            0
        ]

    details = {
        "headless": True,
        "port": 0,
        "gecko_log": str(tmp_path / "log"),
        "workspace": str(tmp_path),
    }
    firefox = Marionette(bin=shutil.which("firefox-esr"), **details)
    try:
        firefox.start_session()
        firefox.navigate(f"{site.url}?game=frustration")
        assert found("#headline").text == "1 in 61.6"
        firefox.navigate(f"{site.url}?game=klondike&view=play&seed=1&deal=2")
        found('[data-card="AC"][data-look]').click()
        found('[data-row="foundations"] [data-look]').click()
        assert found('[data-row="foundations"] [data-card]').get_attribute("data-card") == "AC"
    finally:
        firefox.cleanup()
