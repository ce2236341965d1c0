"""The page shows each kind of answer, and puts each error beside its cause."""

import json
import re
import signal
from urllib.parse import quote
from urllib.request import urlopen
from xml.etree import ElementTree

import pytest
from accordion_values import DEALS
from browsing import fault_of, is_in_view, press, saved, settled, slow_click
from helpers import wait_for
from marks import slow
from playwright.sync_api import expect

import longodds
from longodds.results.numbers import chance_text

TWO_DEALS = quote(f"Deal 1\n{DEALS[0][0]}\nDeal 2\n{DEALS[1][0]}")


@pytest.fixture
def edit(site):
    """Change the served rule file, until the test ends."""
    written = site.rules.read_text()
    yield lambda old, new: site.rules.write_text(written.replace(old, new))
    site.rules.write_text(written)


def jobs(site):
    return json.load(urlopen(f"{site.url}api/status"))["jobs"]


@pytest.mark.slow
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
        assert text in saved(page, name)


@pytest.mark.slow
def test_a_saved_chart_has_its_titles(visit):
    chart = ElementTree.fromstring(saved(visit("game=frustration&o.calls=3"), "Save chart"))
    texts = [one.text for one in chart.findall("{*}text")]
    assert texts[:2] == ["How games end", "Frustration: 52 cards, calls 3"]


@pytest.mark.parametrize(
    "query, field, cause",
    [
        ("game=accordion&view=replay&o.reach=0", "o.reach", "1 or more"),
        slow("game=accordion&view=replay&cards=AS+<b>", "cards", "<b>, is not a card"),
        slow("game=frustration&packs=100&o.calls=3", "packs", "limit is 4,000"),
        slow("game=klondike&ranks=100", "ranks", "13 ranks"),
        slow("game=mulligan&deck=Spell,+20+Land&o.lands=2", "deck", "no count"),
        slow("game=golf&o.columns=11&view=play", "o.columns", "the deck has 52"),
        slow("game=blackjack&view=play&cards=AS+2S+3S+4S", "cards", "the deck is worth 10"),
        slow("game=clock&seed=x", "seed", "seed"),
        slow("game=clock&view=replay&deal=x", "deal", "deal"),
        ("game=clock&view=rare&event=at_least&value=1x", "value", "must be a number"),
        slow("game=war&view=compare&over=ranks&values=5", "values", "two values"),
        slow(f"game=accordion&view=play&cards={TWO_DEALS}", "cards", "one deal"),
        slow(f"game=accordion&view=solve&cards={TWO_DEALS}", "cards", "one deal"),
    ],
)
def test_an_error_is_beside_its_control_with_no_flag_or_path(visit, query, field, cause):
    page = visit(query)
    expect(fault_of(page, field)).to_contain_text(cause)
    assert is_in_view(page, ".fault:not(:empty)")
    expect(page.locator(".fault:not(:empty)")).to_have_count(1)
    assert not re.search(r"--|\.py", page.locator("main").inner_text())


@pytest.mark.slow
@pytest.mark.parametrize("deck", ['"Bolt, 20 Land"', '["a"]'])
def test_a_bad_rule_file_spoils_only_its_own_game_until_it_is_mended(visit, site, edit, deck):
    line = site.rules.read_text().splitlines().index("def hand(deck):") + 4
    edit(
        "def hand(",
        f"import longodds\n@longodds.game(\n    score='aces',\n    deck={deck},\n)\ndef hand(",
    )
    page = visit("game=house.hand")
    expect(page.locator(".banner")).to_contain_text(re.compile(rf"^house\.py, line {line}: "))
    expect(visit("game=clock").locator("#headline")).to_have_text("1 in 13")
    expect(visit("game=house.higher").locator("#headline")).to_have_text("71.5%")
    edit("", "")
    expect(page.locator("#headline")).to_have_text("50%")


@pytest.mark.slow
def test_a_renamed_option_leaves_the_address(visit, edit):
    page = visit("game=house.higher&o.bar=12")
    expect(page.locator("#heading")).to_contain_text("bar 12")
    edit("bar", "limit")
    expect(page.locator("#heading")).to_have_text("higher: 52 cards, limit 7")
    assert "o.bar" not in page.url


def test_simulate_takes_what_the_form_shows_and_a_bad_count_is_not_kept(visit):
    page = settled(visit("game=memory&seed=1"))
    page.get_by_label("games", exact=True).fill("lots")
    press(page, "Simulate")
    expect(fault_of(page, "games")).to_contain_text("lots")
    page.get_by_label("pairs", exact=True).fill("10")
    press(page, "Update")
    expect(page.locator("#heading")).to_contain_text("pairs 10")
    expect(page.locator(".fault:not(:empty)")).to_have_count(0)
    page.get_by_label("pairs", exact=True).fill("4")
    page.get_by_label("games", exact=True).fill("1000")
    press(page, "Simulate")
    expect(page.locator("#method")).to_contain_text("Simulation of 1,000")
    expect(page.locator("#heading")).to_contain_text("pairs 4")
    expect(page.locator("main")).not_to_contain_text("The exact answer")


@pytest.mark.slow
def test_a_live_simulation_narrows_stops_and_ends_with_its_tab(visit, site):
    page = visit("game=accordion&games=1e10&seed=1")
    expect(page.locator("#method")).to_contain_text("Simulation of")
    expect(page.locator("#method")).not_to_have_text(page.locator("#method").inner_text())
    with page.expect_download():
        slow_click(page, page.get_by_role("button", name="Save chart").first)
    expect(page.get_by_role("button", name="Save chart").first).to_be_focused()
    press(page, "Stop")
    wait_for(lambda: jobs(site) == 0)
    expect(page.locator("dl")).to_contain_text("95% interval")
    stopped = page.locator("#method").inner_text()
    expect(page.locator("#streak")).to_contain_text(stopped)
    page.get_by_role("link", name="Replay").click()
    settled(page).go_back()
    expect(page.locator("#method")).to_have_text(stopped)
    expect(page.get_by_role("button", name="Stop")).to_be_hidden()
    press(page, "Simulate")
    wait_for(lambda: jobs(site) == 1)
    page.close()
    wait_for(lambda: jobs(site) == 0)


@pytest.mark.slow
def test_a_stop_leaves_the_exact_answer(visit):
    page = settled(visit("game=frustration&seed=1"))
    page.get_by_label("games", exact=True).fill("1e11")
    press(page, "Simulate")
    expect(page.locator("#method")).to_contain_text("Simulation of")
    expect(page.locator("main")).to_contain_text("The exact answer: 1 in 61.6")
    press(page, "Stop")
    expect(page.locator("#method")).to_contain_text("Exact")
    expect(page.locator("#streak")).to_contain_text("98.79")


@pytest.mark.slow
def test_k_of_n_keeps_to_its_event(visit):
    page = visit("game=memory&seed=1")
    expect(page.locator("#streak")).to_contain_text("The event is moves: 26 or lower. Exact")
    page.get_by_label("games", exact=True).fill("1000")
    press(page, "Simulate")
    expect(page.locator("#method")).to_contain_text("Simulation")
    expect(page.locator("#streak")).to_contain_text("The event is moves: 26 or lower. Exact")
    page.locator("[name=about]").select_option("moves: 41 or lower")
    expect(page.locator("#streak")).to_contain_text("in 500: over 99.999999999% (at 95%)")


@pytest.mark.slow
def test_k_of_n_in_klondike_is_of_wins_and_not_of_winnable_deals(visit):
    page = visit("game=klondike&seed=1&ranks=4&o.columns=3")
    expect(page.locator("#streak")).to_contain_text("The event is a win by the simple policy")
    page.locator("[name=about]").select_option("winnable")
    expect(page.locator("#streak")).to_contain_text("The event is a winnable deal")


@pytest.mark.slow
def test_a_large_memory_gives_its_data_or_the_reason(visit):
    page = settled(visit("game=memory&o.pairs=100"))
    assert len(saved(page, "CSV").splitlines()) == 1 + 100
    expect(page.locator("#streak")).to_contain_text("At least 3 in 500")
    page = visit("game=memory&o.pairs=400")
    expect(page.locator("#streak")).to_contain_text("no chance for each score")
    assert saved(page, "CSV").startswith("probability,mean\n,644.9")


@pytest.mark.slow
@pytest.mark.parametrize(
    "game, score, ending", [("accordion&games=1e5", 1, "Won"), ("frustration", 9, "Hits: 9")]
)
def test_a_score_leads_to_a_game_that_ended_so(visit, game, score, ending):
    page = visit(f"game={game}&seed=1")
    expect(page.locator("#streak")).to_contain_text("At least")
    page.locator(f'[data-score="{score}"]').press("Enter")
    expect(page.locator("#verdict")).to_contain_text(ending)


def test_a_pasted_deck_list_is_shown_as_it_was_read(visit):
    page = visit("game=mulligan")
    page.get_by_label("deck", exact=True).fill(
        "Deck\n17x Land\n23 <i>Bolt</i>\n\nSideboard\n2 Duress"
    )
    press(page, "Update")
    expect(page.locator("#reading")).to_contain_text("Read as 40 cards, 2 names")
    expect(page.locator("#reading td")).to_have_text(["17", "Land", "", "23", "<i>Bolt</i>", ""])
    expect(page.locator("#reading")).to_contain_text("left out")
    expect(page.locator("#heading")).to_contain_text("40 cards")


@pytest.mark.slow
def test_each_measure_has_a_chart_that_leads_to_a_game(visit):
    page = visit("game=house.hand&seed=1")
    expect(page.locator(".panel", has_text="end: colour").locator(".bar")).to_contain_text(
        ["black", "red"]
    )
    page.locator(".panel", has_text="end: aces").locator('[data-score="2"]').press("Enter")
    expect(page.locator("#verdict")).to_contain_text("aces: 2")


def test_a_comparison_is_a_chart_and_its_link_gives_it_again(visit):
    page = visit("game=opening-hand&view=compare")
    page.get_by_label("vary").select_option("Spark")
    page.get_by_label("target").fill("30%")
    press(page, "Compare")
    for one in (settled(page), visit(page.url.partition("?")[2])):
        expect(one.locator(".point")).to_have_count(5)
        expect(one.locator(".point.nearest title")).to_contain_text("5: 30.9")


@pytest.mark.slow
def test_a_comparison_has_the_player_of_the_odds_and_takes_a_card_to_make_room(visit):
    page = settled(visit("game=red-black&view=compare&over=ranks&values=1,2"))
    expect(page.locator("#method")).to_contain_text("Exact. Best play")
    page = visit("game=opening-hand&view=compare")
    page.get_by_label("vary").select_option("Spark")
    page.get_by_label("card that makes room").fill("Oter")
    press(page, "Compare")
    expect(fault_of(page, "room")).to_contain_text("Did you mean Other")
    page.get_by_label("card that makes room").fill("other")
    press(page, "Compare")
    expect(page.locator(".point")).to_have_count(5)


@pytest.mark.optimised
def test_a_rare_event_comes_with_its_deal(visit):
    page = visit("game=frustration&view=rare&seed=1")
    page.get_by_label("score or name").fill("17")
    press(page, "Measure")
    chance = longodds.rare("frustration", at_least=17, seed=1).probability
    expect(page.locator("#headline")).to_have_text(
        re.search(r"1 in [\d,]+", chance_text(chance))[0]
    )
    expect(page.locator(".chart .band")).to_be_visible()
    expect(page.locator(".strip .card")).to_have_count(52)
    page.get_by_role("link", name="Replay this deal").click()
    expect(page.locator("#verdict")).to_contain_text(re.compile(r"Hits: (1[789]|2\d)"))


def test_the_strategy_chart(visit):
    page = visit("game=red-black&view=strategy&ranks=1")
    rows = page.locator(".strategy tr")
    expect(rows.first.locator("th")).to_have_text(["View", "-2", "-1", "0", "1", "2"])
    last_card = rows.filter(has=page.get_by_role("rowheader", name="1"))
    expect(last_card.locator("td")).to_have_text(["", "Turn a card", "", "Stop", ""])


@pytest.mark.slow
def test_a_stopped_server_is_said_plainly_and_the_link_stays_true(visit, spawn):
    server = spawn("serve", "--port", 0)
    page = settled(visit("game=golf&view=play&seed=1", url=server.stdout.readline().split()[3]))
    server.send_signal(signal.SIGINT)
    server.wait(30)
    link = page.url
    page.locator(".choice").first.click()
    expect(page.locator(".note")).to_contain_text("The server is not answering")
    assert page.url == link


def test_blocked_storage_stops_nothing(visit):
    block = """for (const name of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, name, { get() { throw new DOMException("no"); } })"""
    page = visit(before=lambda page: page.add_init_script(block))
    press(page, "Switch between light and dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator(".tile", has_text="Keep the card")).to_contain_text("71.5%")


@pytest.mark.slow
@pytest.mark.parametrize(
    "query, task, sign",
    [
        ("game=flip", "cube", "Drawing the cube"),
        ("game=accordion&view=play&cards=AS+2H", "rating", "Working out how rare"),
    ],
)
def test_a_wait_has_a_sign_of_work(visit, query, task, sign):
    page = visit(query, before=lambda page: page.route(f"**/api/{task}", lambda held: None))
    expect(page.locator(".waiting")).to_contain_text(sign)


@pytest.mark.slow
def test_a_dark_theme_is_set_before_anything_is_drawn(visit):
    press(visit("game=flip"), "Switch between light and dark")
    page = visit("game=flip", before=lambda page: page.route("**/app.js", lambda one: one.abort()))
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 24, 22)"


@pytest.mark.parametrize(
    "query",
    [slow(""), "game=frustration", slow("game=golf&view=replay"), slow("game=flip&cards=7")],
)
def test_pages_fit_a_narrow_phone_in_the_dark(visit, query):
    page = visit(query, {"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".tile, .chart, .felt .card").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert is_in_view(page, ".masthead a, .tabs a")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 24, 22)"
