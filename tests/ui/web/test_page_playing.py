"""Games are played on the page as on a solitaire site, with a mouse or a finger."""

import pytest
from browsing import (
    DESK,
    ON_ITS_SIDE,
    SHORT_PHONE,
    Finger,
    Mouse,
    card,
    is_in_view,
    picks,
    press,
    settled,
)
from marks import slow
from playwright.sync_api import expect

import longodds

KLONDIKE, FREECELL = (f"game={game}&view=play&seed=1" for game in ("klondike", "freecell"))
EITHER_HAND = pytest.mark.parametrize("hand", [Mouse, slow(Finger)])
TOPS = (
    "(piles) => piles.map((pile) => [...pile.querySelectorAll('[data-card]')].at(-1)?.dataset.card)"
)


def place(page, row, number):
    return page.locator(f'[data-row="{row}"] .pile').nth(number).locator(".card").last


def tops(page, row):
    return page.locator(f'[data-row="{row}"] .pile').evaluate_all(TOPS)


def made(page):
    return len(picks(page).split(",")) if picks(page) else 0


@EITHER_HAND
@pytest.mark.parametrize("gesture", ["drag", slow("click_both")])
def test_a_card_lands_in_the_cell_that_was_picked_and_stays_there(visit, hand, gesture):
    page = settled(visit(FREECELL))
    move = getattr(hand(page), gesture)
    expect(page.locator(".how")).to_contain_text("Drag a card, or click it and then where it goes")
    move(card(page, "TS"), place(page, "cells", 3))
    assert (tops(page, "cells"), made(page)) == ([None, None, None, "TS"], 1)
    move(card(page, "AH"), place(page, "cells", 1))
    move(card(page, "9S"), place(page, "cells", 2))
    move(card(page, "AH"), place(page, "foundations", 0))
    for one in (page, settled(visit(page.url.partition("?")[2]))):
        assert tops(one, "cells") == [None, None, "9S", "TS"]
        assert tops(one, "foundations") == ["AH", None, None, None]


@EITHER_HAND
def test_one_click_only_selects_and_a_double_click_goes_to_the_foundation(visit, hand):
    page = settled(visit(KLONDIKE))
    hand = hand(page)
    hand.click(card(page, "6D"))  # It has just one move.
    expect(card(page, "6D")).to_have_attribute("data-look", "chosen")
    hand.drag(card(page, "6D"), card(page, "KC"))
    assert made(page) == 0
    hand.click(card(page, "AS"), times=2)
    assert ("AS" in tops(page, "foundations"), made(page)) == (True, 1)


@pytest.mark.slow
@EITHER_HAND
def test_a_run_is_dragged_to_the_empty_column_that_was_picked(visit, hand):
    cards = "3S AC AD 4C 2H 2C 2D 4D 3C 3D 3H 2S 4H 4S AH AS"
    page = settled(visit(f"{FREECELL}&ranks=4&o.columns=12&cards={cards}"))
    hand = hand(page)
    for name in ("AS", "AH", "2H", "3H", "2S"):
        page.get_by_role("button", name=f"{name[0]}{'♠♥'[name[1] == 'H']} to its found").click()
        settled(page)
    hand.drag(card(page, "4H"), place(page, "columns", 11))
    assert tops(page, "columns")[4::7] == [None, "4H"]
    expect(page.locator("#caption")).to_contain_text("to column 12")
    hand.drag(card(page, "3C"), card(page, "4H"))
    hand.drag(card(page, "2D"), card(page, "3C"))
    hand.drag(card(page, "3C"), place(page, "columns", 10))
    assert tops(page, "columns")[10:] == ["2D", "4H"]
    press(page, "Undo")
    assert tops(settled(page), "columns")[10:] == [None, "2D"]


@pytest.mark.slow
@EITHER_HAND
def test_pairs_and_plain_cards_are_dragged_too(visit, hand):
    page = settled(visit("game=pyramid&view=play&seed=1"))
    assert made(hand(page).click(card(page, "2D"))) == 0
    assert made(hand(page).drag(card(page, "2D"), card(page, "JS"))) == 1
    page = settled(visit("game=golf&view=play&seed=1"))
    assert tops(hand(page).drag(card(page, "JC"), place(page, "waste", 0)), "waste") == ["JC"]


@pytest.mark.slow
@EITHER_HAND
@pytest.mark.parametrize("game, clicks", [("klondike", 28), ("canfield", 27)])
def test_going_through_the_stock_does_not_end_a_game_with_a_move(visit, hand, game, clicks):
    page = settled(visit(f"game={game}&view=play&seed=1"))
    hand(page).click(place(page, "stock", 0), times=clicks)
    assert made(page) == clicks
    expect(page.locator("#verdict")).to_have_text("Deal 0 of seed 1")
    press(page, "What is best?")
    expect(page.locator(".note")).to_contain_text("Lookahead suggests")


def test_solve_starts_from_the_game_in_progress_and_play_goes_on_with_it(visit):
    page = settled(visit(f"{KLONDIKE}&deal=2"))
    Mouse(page).drag(card(page, "AC"), place(page, "foundations", 2))
    Mouse(page).click(place(page, "stock", 0))
    before = picks(page)
    page.get_by_role("link", name="Solve").click()
    expect(page.locator("#verdict")).to_contain_text("after your 2 moves. Won")
    expect(page.locator("#caption")).to_contain_text("3 of")
    press(page, "End")
    assert tops(page, "foundations")[2] == "KC"
    for tab in ("Rare", "Play"):
        page.get_by_role("link", name=tab, exact=True).click()
    expect(page.locator("#caption")).to_contain_text("3 of 3")
    assert (picks(page), tops(page, "foundations")[2]) == (before, "AC")


@pytest.mark.slow
def test_a_control_keeps_its_meaning_and_its_focus(visit):
    page = settled(visit(KLONDIKE))
    turn = page.get_by_role("button", name="Turn the stock", exact=True)
    turn.focus()
    for _ in range(12):
        page.keyboard.press("Enter")
    expect(page.locator(".moves li")).to_have_count(13)
    expect(page.locator(".moves li", has_text="Turn the")).to_have_count(12)
    expect(turn).to_be_focused()
    page = visit(
        "game=accordion&view=play&seed=1&deal=2",
        before=lambda page: page.emulate_media(reduced_motion="no-preference"),
    )
    settled(page).get_by_role("button", name="Skip to my turn").dblclick()
    expect(page.locator(".choice").first).to_be_visible()
    assert made(settled(page)) == 0


@pytest.mark.slow
def test_a_hint_can_be_stopped_and_gives_its_reason(visit):
    page = settled(visit(KLONDIKE))
    page.route("**/api/advice", lambda held: None)
    press(page, "What is best?")
    press(page, "Stop")
    expect(page.locator(".note")).to_have_text("Stopped.")
    page.unroute("**/api/advice")
    press(page, "What is best?")
    expect(page.locator(".note")).to_contain_text("stock once costs nothing")
    expect(page.locator(".note")).to_contain_text("A♠ to its foundation can wait")


@EITHER_HAND
def test_a_face_down_card_is_clicked_with_no_guess_about_it(visit, hand):
    page = settled(visit("game=house.blind&view=play&seed=1"))
    labels = [f"Choice {at}: take card {at + 1} from the row" for at in range(3)]
    expect(page.locator(".choice")).to_have_text(labels)
    assert picks(hand(page).click(place(page, "row", 1))) == "1"


@EITHER_HAND
def test_the_piles_of_a_dict_have_their_names(visit, hand):
    page = settled(visit("game=house.compass&view=play&seed=1"))
    expect(page.locator(".number")).to_have_text(["north", "south"])
    assert picks(hand(page).click(place(page, "piles", 1))) == "1"
    expect(page.locator("#caption")).to_contain_text("from south")


@pytest.mark.slow
def test_a_list_of_cells_shows_each_card(visit):
    page = settled(visit("game=house.parking&view=play&cards=AC+2C+3C+4C&choices=0,1"))
    assert tops(page, "cells") == ["2C", "4C"]


@pytest.mark.slow
@pytest.mark.parametrize("view", ["play", "replay"])
def test_a_few_pasted_cards_are_not_called_a_whole_deck(visit, view):
    page = settled(visit(f"game=accordion&view={view}&cards=5H+9C+KD"))
    expect(page.locator(".setting")).to_contain_text("these 3 cards")
    assert page.locator("#verdict").inner_text().endswith("Piles: 3.")


@pytest.mark.slow
@EITHER_HAND
def test_memory_hears_quick_clicks_and_counts_lucky_pairs_as_such(visit, hand):
    options = {"pairs": 2, "count": "lucky"}
    cards = longodds.replay("memory", seed=1, options=options).cards
    page, held = settled(visit("game=memory&view=play&seed=1&o.pairs=2&o.count=lucky")), []
    hand = hand(page)
    page.route("**/api/table", lambda route: held.append(route), times=1)
    for at in sorted(range(4), key=cards.__getitem__):
        hand.down(hand.spot(page.locator(".felt button").nth(at)))
        hand.up()
    held[0].continue_()
    expect(page.locator("#verdict")).to_have_text(
        "Done, with 2 lucky pairs. A perfect memory gets 0.6667 lucky pairs on average."
    )


@pytest.mark.slow
@pytest.mark.parametrize("screen", [DESK, ON_ITS_SIDE, SHORT_PHONE])
def test_each_shape_of_screen_is_playable(visit, screen):
    page = settled(visit(FREECELL, screen))
    assert is_in_view(page, ".felt .card, .buttons button, .how, .tabs a")
    assert card(page, "TS").bounding_box()["width"] >= 38
    assert made(Finger(page).drag(card(page, "TS"), place(page, "cells", 3))) == 1
    page = settled(visit("game=flip", screen))
    assert is_in_view(page, ".cube circle, .stage button, .how")
    assert page.locator(".cube").bounding_box()["height"] >= 200
