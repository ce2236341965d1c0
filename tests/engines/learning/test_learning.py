"""The learned player finds good play, repeats exactly, and sees only the options and the view."""

from dataclasses import replace
from itertools import product
from random import Random

import pytest
from helpers import DATA, assert_agrees, define, question_of, raw_outcomes, rule_of, setup_of
from marks import slow_except
from random_tables import random_table

import longodds
from longodds import BadInput, Refusal
from longodds.api.players import prepare_job
from longodds.api.question import read_question
from longodds.engines.learning import evidence, first_look
from longodds.engines.learning.learner import learn
from longodds.model.deck import dealt
from longodds.model.history import offer_digests
from longodds.reference.referee import Referee
from longodds.reporting import Listener, listening

QUESTIONS = DATA / "questions"
BANK = define("""
def rule(deck, player):
    total = 0
    while player.choose(["draw", "bank"], view=total) == "draw":
        total += min(deck.draw().rank, 10)
        if total > 21: return 0
    return total
""")
VARIED = define("""
def rule(deck, player):
    events, row, gain = deck.another("2 Sun, 1 Rain"), [1, 2, 3], 0.5
    deck.shuffle(row)
    for turn in range(2):
        card, hole = deck.draw(), deck.draw(face_down=True)
        options = [f"bet {stake}" for stake in range(turn + 2)]
        view = {"red": card.red, "seen": {events.draw(), None}, "top": row.pop()}
        if player.choose(options, view=view) != "bet 0":
            gain += (hole.rank < card.rank) - deck.roll(2, face_down=True) / 4
            deck.put_back([card])
    return gain
""")
PIG = """
@__import__("longodds").game(low_is_better=True)
def rule(deck, player):
    score = turns = 0
    while score < 100:
        turns, pot = turns + 1, 0
        while (die := deck.roll(6)) != 1:
            pot += die
            if score + pot >= 100 or player.choose(["roll", "hold"], view=(score, pot)) == "hold":
                score += pot
                break
    return turns
"""


def table_of(game, effort, compiles=True, threads=None, **deck):
    question = question_of(setup_of(game, **deck), "learned", effort=effort)
    return learn(question, compiles=compiles, threads=threads)


def learned(game, effort=None, games=20_000, **more):
    return longodds.simulate(game, player="learned", effort=effort, games=games, seed=1, **more)


def test_it_finds_the_best_play_of_a_small_game():
    result = learned(BANK, "200k", strategy=True)
    assert (result.player, result.play, result.effort) == ("learned", "fixed", 200_000)
    assert result.backend == "compiled"
    assert {int(cell.view[0]) for cell in result.chart if cell.best == ("draw",)} == {*range(12)}
    assert_agrees(result.mean, 33744048031 / 2107106820)


def test_learning_in_compiled_code_equals_learning_in_cpython():
    compiled, plain = (table_of(VARIED, 1200, compiles, ranks=3) for compiles in (True, False))
    assert compiled == plain
    assert len({cell.pick for cell in compiled.cells.values()}) > 1


@pytest.mark.parametrize("number", slow_except(range(12), 0))
def test_it_learns_and_plays_alike_in_both_on_random_rules(number):
    drawn = random_table(Random(f"learning {number}"), number % 2)
    rule = define(drawn.source)
    assert table_of(rule, 400, **drawn.deck) == table_of(rule, 400, False, **drawn.deck)
    assert_plays_as_in_cpython(question_of(setup_of(rule, **drawn.deck), "learned"))


def assert_plays_as_in_cpython(question):
    job, referee = prepare_job(question, 3000), Referee(question.setup)
    expected = [referee.play_deal(5, deal, job.seat) for deal in range(60)]
    assert raw_outcomes(job.runner(), 5, 0, 60) == expected


def test_the_compiled_table_plays_as_cpython_does_from_the_start_and_from_a_position():
    assert_plays_as_in_cpython(question_of(setup_of(VARIED, ranks=3), "learned"))
    under_way = read_question(setup_of(BANK), player="learned", after="2S 3H", choices=[0, 0])
    assert_plays_as_in_cpython(under_way.question)


def test_the_table_is_the_same_on_any_number_of_threads():
    assert table_of(BANK, 100_000, threads=1) == table_of(BANK, 100_000, threads=5)


def test_the_effort_that_it_reports_learns_the_same_table():
    question = question_of(setup_of(BANK), "learned")
    table = learn(question, work=2e6)
    assert learn(replace(question, effort=table.effort)) == table
    assert learn(replace(question, effort=table.effort // 2)).deals < table.deals


@pytest.mark.slow
def test_a_game_that_makes_many_texts_is_learned_alike_on_any_thread():
    rule = define("""
    def rule(deck, player):
        pick, log = player.choose(6, view=deck.roll(2)), ""
        for _ in range(60):
            log += f"You picked {pick}, and the die shows {deck.roll(6)}. "
        return pick + log.endswith("6. ")
    """)
    one, many = (table_of(rule, 3000, threads=threads) for threads in (1, 3))
    assert one == many
    assert {cell.pick for cell in one.cells.values()} == {5}


def test_it_does_not_see_a_face_up_card_that_the_view_leaves_out():
    lines = "card = deck.draw()", "return player.choose([True, False], view=VIEW) == card.red"
    blind, told = (
        rule_of(*(line.replace("VIEW", view) for line in lines))
        for view in ("card.rank", "card.red")
    )
    assert_agrees(learned(blind, "50k").probability, 0.5)
    assert learned(told, "50k").probability.value == 1


def test_its_pick_stays_the_same_when_all_but_the_view_and_options_change():
    setup = setup_of("blackjack")
    seat, picked = prepare_job(question_of(setup, "learned"), 30_000).seat, set()
    for deal in range(30):
        cards, picks = dealt(setup.pack, 1, deal), set()
        for other in range(6):
            cards[3:] = Random(other).sample(cards[3:], len(cards) - 3)
            deck = longodds.Deck(setup.pack, other, other, order=cards)
            deck._table.observations = seen = []
            Referee(setup).play(deck, seat(deck, other, other), "")
            picks.update([one.choice for one in seen if hasattr(one, "choice")][:1])
        assert len(picks) <= 1
        picked |= picks
    assert len(picked) == 3


@pytest.mark.parametrize("seed", [0, 1])
def test_it_is_judged_on_deals_that_it_did_not_learn_from(seed):
    # With far more views than games, a table that had seen these deals would win most of them.
    rule = rule_of("return player.choose(2, view=deck.roll(20_000)) == deck.roll(2) - 1")
    result = longodds.simulate(rule, player="learned", effort="40k", games=4000, seed=seed)
    assert_agrees(result.probability, 0.5)


def test_it_finds_a_prize_behind_a_long_run_of_right_picks():
    rule = rule_of(
        "for step in range(20):",
        "    if player.choose(3, view=step) != step * step % 7 % 3: return 1",
        "return 10",
    )
    assert learned(rule, "100k", 10).counts == {10: 10}


@pytest.mark.slow
def test_it_learns_the_views_that_its_own_play_avoids():
    # Until it knows how to finish from 20 or so, banking that much looks worse than going on.
    rule = define("""
    def rule(deck, player):
        banked = turns = 0
        while banked < 40:
            turns, pot = turns + 1, 0
            while (die := deck.roll(6)) != 1:
                pot += die
                if player.choose(["bank", "roll"], view=(banked, pot)) == "bank":
                    banked += pot
                    break
        return turns
    """)
    assert learned(rule, "1M", minimize=True).mean.high < 5.25  # Going for 40 at once takes 5.7.


def test_it_does_not_go_round_for_ever_where_that_seems_to_cost_nothing():
    rule = rule_of(
        'while player.choose(["wait", "go"], view=deck.roll(6)) == "wait": pass',
        "return deck.roll(6)",
    )
    for effort in ("5k", "20k", "80k"):
        assert not learned(rule, effort, 200).unfinished


def test_it_seeks_a_win_before_a_score_and_a_low_score_if_asked():
    rule = rule_of('return deck.roll(2) + 2 * (player.choose(["low", "high"], view=0) == "high")')
    assert learned(rule, 2000, 50).counts.keys() == {3, 4}
    assert learned(rule, 2000, 50, minimize=True).counts.keys() == {1, 2}
    assert learned(longodds.game(wins=2)(rule), 2000, 50).counts.keys() == {1, 2}


def test_a_condition_counts_neither_for_an_option_nor_against_it():
    rule = rule_of(
        "die = deck.roll(6)",
        'if player.choose(["sure", "sift"], view=0) == "sure": return 4',
        "deck.given(die > 4)",
        "return die",
    )
    assert learned(rule, "20k", 100).counts.keys() == {5, 6}


def test_a_view_that_is_too_varied_is_refused_with_advice(monkeypatch):
    with pytest.raises(Refusal, match=r"too varied.*only a few numbers.*view=\(total"):
        learned("golf")
    # Here the first look is deceived, since every game starts alike.
    monkeypatch.setattr(evidence, "MOST_CELLS", 500)
    rule = rule_of("player.choose(2)", "return player.choose(2, view=deck.deal(3))")
    with pytest.raises(first_look.TooVaried):
        learned(rule)


def test_choices_with_no_view_get_a_remark():
    result = learned(rule_of("return player.choose([deck.roll(6), deck.roll(6)])"), "20k")
    assert_agrees(result.mean, 161 / 36)
    assert "No choice has a view" in result.remarks[0]


def test_a_rule_that_does_not_compile_is_learned_in_cpython(capsys):
    rule = rule_of(
        "card = deck.draw()",
        'return eval("a == b", {"a": player.choose([False, True], view=card.red), "b": card.red})',
    )
    result = learned(rule, 500, 20)
    assert (result.backend, result.counts) == ("python", {1: 20})
    assert "learning in CPython" in capsys.readouterr().err


def test_it_reports_progress_and_goes_on_from_a_checkpoint(tmp_path):
    class Heard(Listener):
        texts = []  # noqa: RUF012

        def progress(self, text, done, total):
            self.texts.append(text)

    with listening(Heard()):
        whole = learned(BANK, 3000, 4000)
    assert sum(text.startswith("learning") for text in Heard.texts) > 3
    learned(BANK, 3000, 1000, checkpoint=tmp_path / "run")
    resumed = learned(BANK, None, 4000, checkpoint=tmp_path / "run")
    assert (resumed.counts, resumed.effort, resumed.resumed_games) == (whole.counts, 3000, 1000)
    best = max(whole.examples)
    run = {"seed": 1, "deal": whole.examples[best], "player": "learned", "effort": 3000}
    assert longodds.replay(BANK, **run).score == best


def test_what_cannot_be_done_with_it_is_refused():
    with pytest.raises(Refusal, match="--save-policy"):
        longodds.exact(BANK, player="learned")
    with pytest.raises(BadInput, match="only the players best and learned"):
        longodds.simulate(BANK, player="lookahead", strategy=True)


def test_odds_reports_the_table_unless_lookahead_beats_it(monkeypatch):
    monkeypatch.setattr("longodds.api.counting.worth_counting", lambda setup: False)
    run = {"games": 200, "seed": 1, "effort": 50}
    result = longodds.odds(BANK, **run)
    assert (result.player, result.backend) == ("learned", "compiled")
    assert "lower bound" in str(result)
    unshown = rule_of("card = deck.draw()", "return player.choose([True, False]) == card.red")
    result = longodds.odds(unshown, **run)
    assert (result.player, result.counts) == ("lookahead", {1: 200})


def test_odds_says_first_that_a_mean_is_too_uncertain():
    rule = rule_of("return player.choose([0, 1]) / 100 + deck.roll(21) - 11")
    vague, clear = (
        longodds.odds(rule, player="learned", effort=500, games=games, seed=1)
        for games in (300, 100_000)
    )
    assert "Mean score    too uncertain to be of use: " in str(vague)
    assert "too wide" in vague.to_json()["remarks"][0]
    assert "uncertain" not in str(clear)


@pytest.mark.slow
@pytest.mark.optimised
def test_it_learns_basic_strategy_and_marks_the_cells_where_it_differs():
    game = f"{QUESTIONS}/blackjack.py"
    result = learned(game, games="20M", strategy=True)
    basic = longodds.simulate(game, player="basic", games="20M", seed=1)
    assert abs(result.mean.value - basic.mean.value) < 0.0005
    assert len(result.chart) > 330
    assert sum(cell.close for cell in result.chart) <= len(result.chart) / 10
    for cell in (cell for cell in result.chart if not cell.close):
        view, options = (cell.view[0], *map(int, cell.view[1:])), ["stand", "hit", "double"]
        options += ["surrender"] + ["split"] * (view[0] == "pair")
        for best in cell.best:
            assert basic.setup.game.policy.function(options, view) == best or view[1] == 4
            options.remove(best)
    # The built-in game has the same rules, though it deals in another order.
    run = {"options": {"split": True, "surrender": True}, "packs": 6, "games": "20M", "seed": 1}
    built_in = longodds.simulate("blackjack", player=basic.setup.game.policy.function, **run)
    for score, games in basic.counts.items():
        assert abs(built_in.counts.get(score, 0) - games) < 6 * games**0.5 + 6


@pytest.mark.slow
@pytest.mark.optimised
def test_it_nears_best_play_in_games_of_other_kinds():
    three_card, goldfish = (f"{QUESTIONS}/{name}.py" for name in ("three_card", "goldfish"))
    q64 = longodds.simulate(three_card, player="q64", games="5M", seed=1)
    assert abs(learned(three_card, "20M", "5M").mean.value - q64.mean.value) < 0.001
    usual = longodds.simulate(goldfish, player="one_to_five", games="200k", seed=1)
    assert learned(goldfish, games="200k").mean.high < usual.mean.low
    assert learned(define(PIG), "5M", "1M").mean.high < 12.62
    assert learned("red-black", "10M", "200k", packs=8).mean.low > 7.2


def test_small_views_of_different_forms_have_different_digests():
    numbers = [None, *range(-2, 7)]
    views = [*numbers, *(view for size in range(4) for view in product(numbers, repeat=size))]
    views += [(view,) for view in views[len(numbers) :]] + [{number} for number in numbers]
    views += [(one, (other,)) for one, other in product(numbers, repeat=2)]
    assert len({offer_digests(None, view, hash).whole for view in views}) == len(views)
