"""Best play uses only what the player knows, from the start or `after` a position."""

from fractions import Fraction

import pytest
from brute_force import BruteForce, mean
from helpers import DATA, assert_agrees, define, setup_of

import longodds
from longodds import BadInput, Refusal

DRAFTS = DATA / "drafts"
BLACKJACK = f"{DRAFTS}/table.py:blackjack"
GUESS = """
def rule(deck, player):
    card = deck.draw({down})
    {more}
    return player.choose([True, False], view={view}) == card.red
"""


def guess(down="face_down=True", more="", view="None"):
    return define(GUESS.format(down=down, more=more, view=view))


@pytest.mark.parametrize("in_cpython", ["", "import re; re.compile('')"])
@pytest.mark.parametrize(
    "more, view, chance",
    [
        ("pass", "None", "1/2"),
        ("deck.turn(card)", "None", "1"),
        ("deck.draw()", "None", "2/3"),
        ("deck.draw(face_down=True)", "None", "1/2"),
        ("pass", "card.suit == 1", "3/4"),
        ("if card.suit == 0: return False", "None", "1/2"),
        ("card.red and deck.roll(1)", "None", "1"),
    ],
)
def test_the_player_learns_only_from_what_is_shown(more, view, chance, in_cpython):
    rule = guess(more=f"{in_cpython}\n    {more}", view=view)
    result = longodds.exact(rule, ranks=1)
    is_replayed = any("cannot be merged" in remark for remark in result.remarks)
    assert (result.probability, is_replayed) == (Fraction(chance), bool(in_cpython))


def test_which_of_two_like_cards_is_offered_gives_a_hidden_one_away():
    rule = guess(more="one, other = deck.deal(2)", view="one if card.red else other")
    assert longodds.exact(rule, ranks=2).probability == 1


def test_blackjack_on_a_small_deck_equals_brute_force():
    source = (
        (DRAFTS / "table.py").read_text().replace("min(c.rank, 10)", "(0, 1, 10, 10, 7)[c.rank]")
    )
    setup = setup_of(define(source, "blackjack"), deck="1 Ace, 2 Ten, 2 King, 3 Seven")
    exact = longodds.exact(setup.game, deck=setup.pack.deck_list)
    assert exact.mean == mean(BruteForce(setup).endings(Fraction), Fraction)


def test_a_card_that_no_offer_shows_is_named_whenever_it_is_read():
    for more in ("", "card.rank"):
        result = longodds.exact(guess(down="", more=more))
        (said,) = result.remarks
        assert result.probability == 1
        assert "Best play sees card (" in said and "line 2)" in said and "face_down=True" in said
    for quiet in (guess(), guess(down="", view="card")):
        assert not longodds.exact(quiet).remarks
    assert not longodds.exact(guess(down=""), player="random").remarks


def test_hidden_cards_that_nobody_has_read_need_no_belief():
    rule = define(
        """
        def rule(deck, player):
            cards = deck.deal(20, face_down=True)
            return cards[player.choose(20)].rank - cards[0].rank
        """
    )
    assert longodds.exact(rule, max_states=3000).mean == 0


@pytest.mark.slow
def test_too_many_hidden_cards_are_refused_with_the_line():
    rule = define(
        """
        def rule(deck, player):
            cards = deck.deal(20, face_down=True)
            hint = sum(card.rank * place for place, card in enumerate(cards)) % 2
            return cards[player.choose(20, view=hint)].rank + cards[0].rank * cards[7].rank
        """
    )
    with pytest.raises(Refusal, match="line 2: best play weighs every way"):
        longodds.exact(rule, max_states=3000, seconds=5)


def test_one_rule_serves_fixed_best_and_open_play():
    assert longodds.exact(guess(), player="first").probability == Fraction(1, 2)
    assert longodds.solve(guess(), games=200, seed=1).probability.value == 1
    best = longodds.simulate(guess(more="deck.draw()"), ranks=1, player="best", games=3000, seed=1)
    assert_agrees(best.probability, Fraction(2, 3))


def test_sixteen_against_a_ten():
    result = longodds.exact(BLACKJACK, after="10S 6H 10D")
    # The published single-deck values, given that the dealer has no blackjack.
    assert [round(float(one), 6) for one in result.advice.means] == [
        -0.542952,
        -0.506929,
        -1.013858,
    ]
    assert (result.advice.choice, result.advice.options) == (1, ["stand", "hit", "double"])
    assert result.mean == Fraction(45, 49) * result.advice.means[1] - Fraction(4, 49)
    assert "may end the game before that choice" in str(result)


@pytest.mark.slow
def test_simulation_goes_on_from_a_position(cli):
    where = {"after": "TS 2H TD 4C", "choices": [1]}
    exact = longodds.exact(BLACKJACK, player="first", **where)
    runs = [
        longodds.simulate(BLACKJACK, games=4000, seed=1, backend=backend, threads=1, **where)
        for backend in ("python", "compiled")
    ]
    assert runs[0].counts == runs[1].counts
    assert_agrees(runs[0].mean, exact.mean)
    for sampled, counted in zip(runs[0].advice.means, exact.advice.means, strict=True):
        assert_agrees(sampled, counted)
    words = str(runs[0]).rpartition("longodds ")[2].replace("'TS 2H TD 4C'", "TS,2H,TD,4C").split()
    assert cli(*words, "--json").json["score"] == 1


@pytest.mark.optimised
@pytest.mark.slow
def test_one_video_poker_hand_is_answered():
    result = longodds.simulate(
        f"{DRAFTS}/hands.py:video_poker", after="4S 9H JH QH 9D", games=60_000, seed=1
    )
    assert result.advice.choice == 18
    assert_agrees(result.advice.means[18], Fraction(4452, 5405))


def test_unseen_cards_stay_unknown_without_being_listed_one_by_one():
    rule = define(
        """
        def rule(deck):
            down = deck.deal(30, face_down=True)
            up = deck.deal(2)
            return sum(card.rank == 1 for card in down + up)
        """
    )
    result = longodds.simulate(rule, after="AS AH", games=20_000, seed=1, backend="compiled")
    assert set(result.counts) == {2, 3, 4}
    assert_agrees(result.mean, 2 + 2 * 30 / 50)


def test_rolls_are_listed_and_a_forced_pick_need_not_be(cli):
    run = cli("odds", f"{DRAFTS}/table.py:roll_or_card", "--after", "d6=3", "--json")
    assert run.json["advice"] == {
        "choice": 1,
        "means": [{"value": 6.0, "fraction": "6"}, {"value": 7.0, "fraction": "7"}],
        "options": ["keep", "card"],
    }
    assert longodds.exact("red-black", ranks=1, suits=2, after="AC").mean == 0


def test_a_formula_gives_way_to_the_position():
    assert longodds.odds("frustration", ranks=2, suits=1, after="2C").probability == 1


@pytest.mark.parametrize(
    "after, choices, cause",
    [
        ("TS TS", None, "appears twice"),
        ("TS 6H TD 4C", None, "--choices"),
        ("TS 6H TD", [5], "not one of the 3 choices"),
        ("TS 6H", [0], "draws another card before its next choice"),
        ("TS 6H TD KC 2C", [1], "the game is over by then"),
        ("TS d6=2", None, "d6=2 is listed next, but the rule draws"),
    ],
)
def test_a_position_that_cannot_come_up_is_refused(after, choices, cause):
    with pytest.raises(BadInput, match=cause):
        longodds.exact(BLACKJACK, after=after, choices=choices)


def test_a_checkpoint_knows_the_position(write):
    longodds.simulate("first-ace", after="2C", games=10, checkpoint="run.json")
    for after in (None, "3C"):
        with pytest.raises(Refusal, match="another run"):
            longodds.simulate("first-ace", after=after, games=20, checkpoint="run.json")


def test_a_strategy_with_hidden_cards_can_be_asked_and_shown():
    result = longodds.exact(guess(more="deck.draw()"), ranks=1, strategy=True)
    assert result.strategy.ask("AH") == (1, [Fraction(1, 3), Fraction(2, 3)])
    assert "card = ??" in str(result)


def test_no_advice_is_averaged_over_views_that_the_player_can_tell_apart(capsys):
    result = longodds.exact(guess(more="deck.draw()", view="card.red"), after="AS")
    assert (result.probability, result.advice) == (1, None)
    assert "the view depend on a face-down card" in capsys.readouterr().err


@pytest.mark.slow
def test_a_notice_says_when_too_many_peeks_leave_no_advice(capsys):
    rule = guess(more="deck.draw(); max(deck.deal(5, face_down=True))")
    assert longodds.simulate(rule, after="AS", games=10).advice is None
    assert "too many face-down cards" in capsys.readouterr().err


def test_a_die_whose_size_gives_a_card_away_is_named_in_the_answer():
    result = longodds.exact(guess(more="deck.roll(1 + card.red)"))
    assert result.probability == 1 and "how many sides a die has" in result.remarks[0]


@pytest.mark.slow
def test_many_cards_before_the_first_choice_do_not_empty_the_deck():
    rule = define("""
    def rule(deck, player):
        secret = deck.draw(face_down=True)
        piles = [[deck.draw(face_down=True), deck.draw(), deck.draw()] for _ in range(3)]
        card = player.choose([pile[-1] for pile in piles])
        for pile in piles:
            if pile[-1] is card:
                pile.pop()
                deck.turn(pile[-1])
        return card.rank > deck.turn(secret).rank
    """)
    assert longodds.odds(rule, ranks=3, games=100, seed=1).probability.low > 0
