"""The page's flip explorer can be played with the mouse and the keyboard."""

import re

import pytest
from browsing import DESK, PHONE, Finger, Mouse, is_in_view, press, settled, slow_click
from playwright.sync_api import expect

# The corners that a line of the walk touches, beside the two at its ends.
CROSSED = """() => [...document.querySelectorAll(".cube :is(.walked, .jump)")].flatMap((line) => {
    const apart = line.getTotalLength() / 200;
    const points = Array.from({ length: 201 }, (_, at) => line.getPointAtLength(apart * at));
    return [...document.querySelectorAll(".cube circle")].filter((circle) => {
        const [cx, cy, r] = ["cx", "cy", "r"].map((name) => +circle.getAttribute(name));
        const touches = ({ x, y }) => Math.hypot(x - cx, y - cy) < r + 3;
        return points.some(touches) && !touches(points[0]) && !touches(points[200]);
    });
}).length"""


def test_the_flip_explorer(visit):
    page = visit("game=flip&cards=3")
    expect(page.locator(".corner")).to_have_count(8)
    for card in (2, 1, 2, 3, 2, 1, 2):
        page.get_by_role("button", name=re.compile(f"Flip card {card}")).click()
    expect(page.locator("#verdict")).to_contain_text("7 flips: a shortest solution")
    page.locator('[data-corner="0"] circle').click()
    page.locator('[data-corner="7"] circle').click()
    expect(page.locator("#verdict")).to_contain_text("7 flips: a shortest solution")
    press(page, "One card more")
    page.locator('[data-corner="15"] circle').click()
    expect(page.locator(".flip .back")).to_have_count(0)
    press(page, "Play the shortest solution")
    expect(page.locator("#verdict")).to_contain_text("15 flips: a shortest solution")


@pytest.mark.slow
def test_one_flip_is_not_plural(visit):
    expect(visit("game=flip&cards=1&path=0.1").locator("#verdict")).to_contain_text("in 1 flip:")


@pytest.mark.slow
def test_the_solution_pauses_steps_undoes_and_hears_a_slow_click(visit):
    page = visit("game=flip&cards=7")
    press(page, "Play the shortest solution")
    expect(page.locator(".cube .visited")).not_to_have_count(0)
    press(page, "Pause")
    flips = page.locator(".cube .walked").count()
    for button, change in (("Step", 1), ("Undo", 0), ("Undo", -1)):
        press(page, button)
        expect(page.locator(".cube .walked")).to_have_count(flips + change)
    press(page, "Play the shortest solution")
    slow_click(page, last := page.locator('[data-flip="6"]'))
    expect(last).to_have_accessible_name("Flip card 7, face up")
    expect(last).to_be_focused()
    expect(page.get_by_role("button", name="Pause")).to_have_count(0)


@pytest.mark.slow
@pytest.mark.parametrize("screen", [DESK, PHONE])
def test_the_whole_walk_is_in_view_and_crosses_no_other_corner(visit, screen):
    walk = [step ^ step >> 1 for step in range(128)] + [5, 122, 40, 47, 0, 127]
    page = settled(visit(f"game=flip&cards=7&path={'.'.join(map(str, walk))}", screen))
    expect(page.locator(".cube .jump")).to_have_count(6)
    assert page.evaluate(CROSSED) == 0
    assert is_in_view(page, ".cube circle, .stage button, .legend")


@pytest.mark.slow
def test_the_cube_is_one_tab_stop(visit):
    page = visit("game=flip&cards=7")
    expect(page.locator('.cube [tabindex="0"]')).to_have_count(1)
    page.locator('.cube [tabindex="0"]').press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator(".cube .here")).to_have_attribute("data-corner", "1")


@pytest.mark.slow
@pytest.mark.parametrize("hand", [Mouse, Finger])
def test_a_step_goes_on_from_a_walk_by_hand_and_no_walk_is_lost(visit, hand):
    page = settled(visit("game=flip&cards=3&path=0.4"))
    hand(page).click(page.locator('[data-corner="6"] circle'))
    page.keyboard.press("ArrowRight")
    press(page, "Step")
    assert page.url.endswith("path=0.4.6.7.5")
    press(page, "Start again")
    page.keyboard.press("ArrowLeft")
    assert page.url.endswith("path=0.4.6.7.5")
