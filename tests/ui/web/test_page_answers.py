"""The page shows charts of play, grids, groups and bounds, and keeps what the user has typed."""

import re

import pytest
from browsing import Finger, Mouse, fault_of, is_in_view, press, settled
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
EXPORT = "Deck\n4 Jace, the Sculptor (WWK) 31\n10 Island (M21) 1\n6 Swamp (M21) 2\n20 Opt (M21) 59"


@pytest.mark.parametrize("way_back", ["Update", "Back to the best answer"])
def test_there_is_a_way_back_from_a_simulation(visit, way_back):
    page = settled(visit("game=frustration&seed=1&games=1000"))
    expect(page.locator("#method")).to_contain_text("Simulation")
    page.get_by_label("ranks").fill("10")
    press(page, way_back)
    expect(page.locator("#method")).to_contain_text("Exact")
    expect(page.locator("#heading")).to_contain_text("40 cards")


def test_blackjack_has_its_house_edge_and_a_chart_with_named_axes(visit):
    page = visit("game=blackjack")
    expect(page.locator(".headline")).to_have_text("0.333%house edge")
    expect(page.locator("#method")).to_contain_text("Exact")
    expect(page.locator(".strategy .axis")).to_have_text(["dealer", "hand, total"])


def test_a_learned_chart(visit):
    page = visit("game=red-black&view=strategy&ranks=1&seed=1")
    settled(page).get_by_label("play").select_option("learned")
    expect(page.locator("#method")).to_contain_text("a table learned from")
    last_card = page.locator(".strategy tr", has=page.get_by_role("rowheader", name="1"))
    expect(last_card.locator("td")).to_have_text(["", "Turn a card", "", "Stop", ""])


def test_an_export_is_read_and_its_cards_can_be_picked_and_grouped(visit):
    page = settled(visit("game=opening-hand"))
    page.get_by_label("deck", exact=True).fill(EXPORT)
    expect(page.locator("#reading")).to_contain_text("Read as 40 cards, 4 names")
    for name in ("Island", "Swamp"):
        page.get_by_label(f"group of {name}").fill("Land")
    page.locator('[name="o.second"]').select_option("Land")
    expect(page.locator("#heading")).to_contain_text("first Jace, the Sculptor, second Land")
    for one in (page, visit(page.url.partition("?")[2])):
        expect(one.locator("#heading")).to_contain_text("40 cards (3 names)")
        expect(one.get_by_label("group of Swamp")).to_have_value("Land")
        expect(one.locator(".fault:not(:empty)")).to_have_count(0)
    page.get_by_role("link", name="Compare").click()
    page.get_by_label("vary").select_option("first")
    page.get_by_label("over the values").fill("jace, the sculptor, Opt")
    press(page, "Compare")
    expect(page.locator(".point")).to_have_count(2)


def test_a_link_to_a_deck_without_the_usual_cards_takes_two_of_its_own(visit):
    page = visit("game=opening-hand&deck=4+Opt,+36+Island")
    expect(page.locator("#heading")).to_contain_text("first Opt, second Island")
    expect(page.locator(".fault:not(:empty)")).to_have_count(0)


def test_bounded_decimals_are_not_called_exact(visit):
    page = visit("game=house.squared&seed=1")
    expect(page.locator("#method")).to_contain_text("An approximation from the rules")
    expect(page.locator("dd").first).to_contain_text("and at least 5.9")
    expect(page.locator("#headline")).to_have_text("about 6.000")


def test_a_grid_has_a_line_for_each_value_and_outlasts_an_update(visit):
    page = settled(visit("game=frustration&view=compare"))
    page.get_by_label("over the values").fill("2..4")
    page.get_by_label("against").select_option("suits")
    page.get_by_label("with its values").fill("1,2")
    page.get_by_label("ranks", exact=True).fill("5")
    press(page, "Update")
    expect(page.get_by_label("over the values")).to_have_value("2..4")
    press(page, "Compare")
    expect(page.locator(".series .curve")).to_have_count(3)
    expect(page.locator(".point")).to_have_count(6)


def test_each_card_is_ranked(visit):
    page = settled(visit("game=opening-hand&view=compare"))
    page.get_by_label("vary").select_option("each card: one fewer")
    press(page, "Compare")
    for one in (settled(page), visit(page.url.partition("?")[2])):
        expect(one.locator(".figure")).to_have_count(3)
        expect(one.locator(".figure text").first).to_have_text("Other")


def test_groups_and_a_ratio_lead_to_a_replay(visit):
    page = visit("game=house.bet&seed=1")
    page.get_by_label("ratio").select_option("gain/stake")
    expect(page.locator("dl")).to_contain_text("Ratio gain/stake")
    page.get_by_label("split by").select_option("stake")
    row = page.locator("#groups tr").nth(2)
    expect(row).to_contain_text("50%")
    row.get_by_role("link", name="Replay").click()
    expect(page.locator("#verdict")).to_contain_text("stake: 2")


def test_a_score_with_no_bound_says_what_the_chart_leaves_out(visit):
    page = visit("game=house.waiting&seed=1")
    expect(page.locator("#headline")).to_have_text("6")
    expect(page.locator("main")).to_contain_text(re.compile(r"The chance of a score over \d+ is"))


def test_an_endless_loop_is_named_by_its_line(visit, site):
    line = site.rules.read_text().splitlines().index("    while card.rank:") + 1
    page = visit("game=house.endless&seed=1&games=20")
    expect(page.locator(".headline")).to_have_text("?no game finished")
    expect(page.locator("main")).to_contain_text(f"house.py, line {line}: in some games this loop")


@pytest.mark.parametrize("hand", [Mouse, Finger])
def test_a_chart_is_one_tab_stop_and_says_in_view_that_a_score_is_too_rare(visit, hand):
    page = settled(visit("game=frustration&seed=1"))
    expect(page.locator('.bar[tabindex="0"]')).to_have_count(1)
    page.locator('.bar[tabindex="0"]').press("ArrowRight")
    expect(page.locator('[data-score="1"]')).to_be_focused()
    page.get_by_text("Every score").click()
    (rarest := page.get_by_role("button", name="52", exact=True)).scroll_into_view_if_needed()
    hand(page).click(rarest)
    expect(page.locator(".toast")).to_contain_text("too rare to show")
    assert is_in_view(page, ".toast")


def test_an_empty_count_of_wins_is_asked_for(visit):
    page = settled(visit("game=frustration"))
    page.get_by_label("times").fill("")
    press(page, "How likely?")
    expect(fault_of(page, "won")).to_contain_text("give a number")
    expect(page.locator("#streak")).to_be_empty()


def test_a_file_that_asks_for_input_names_its_line_and_spoils_no_other(visit, spawn, write):
    good, sound = (
        write("def rule(deck): return deck.draw().red", "good.py"),
        "def rule(deck): return 7",
    )
    asking = write(sound, "asking.py")
    url = spawn("serve", asking, good, "--port", 0).stdout.readline().split()[3]
    write(f"name = input('Who? ')\n{sound}", "asking.py")
    page = visit("game=asking.rule", url=url)
    expect(page.locator(".banner")).to_contain_text(
        re.compile(r"^asking\.py, line 1: .* for input")
    )
    expect(visit("game=good.rule", url=url).locator("#headline")).to_have_text("50%")
    write(sound, "asking.py")
    expect(page.locator("#headline")).to_have_text("7")
