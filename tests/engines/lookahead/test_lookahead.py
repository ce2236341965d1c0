"""The lookahead player plays well, and uses no hidden card. RANDOM_RULES=300 makes the run long."""

import os
from random import Random

import pytest
from helpers import DATA, define, job_of, question_of, setup_of
from marks import slow, slow_except
from random_tables import random_table

import longodds
from longodds.api.players import prepare_job
from longodds.model.deck import dealt
from longodds.model.history import History
from longodds.reference.referee import Referee

DRAFTS = DATA / "drafts"
RULES = range(int(os.environ.get("RANDOM_RULES", 8)))
SHUFFLED = """
def rule(deck, player):
    hand, total = deck.deal(3), 0
    deck.shuffle(hand)
    while hand:
        card = hand.pop()
        move = player.choose(["take", "pass"], view={card, (0.5, None)})
        if move == "take": total += card.rank - 2
    return total
"""


def sampling(setup, effort, backend=None):
    """With no counting, however small the game is."""
    return job_of(setup, "lookahead", backend=backend, effort=effort)


def mean_of(job, games):
    return job.result(1, job.runner().play(1, 0, games), "games").mean


def assert_twins_agree(setup, effort=60, deals=6):
    referee, outcomes = Referee(setup), []
    for backend in ("compiled", "python"):
        seat = sampling(setup, effort, backend).seat
        lookahead, totals = seat.__self__, []
        make_deals = lookahead.trials.decision
        lookahead.trials.decision = lambda *arguments, make=make_deals, kept=totals: (
            kept.append(make(*arguments)) or kept[-1]
        )
        scores = [referee.play_deal(4, deal, seat) for deal in range(deals)]
        outcomes.append((lookahead.style, scores, [one.totals[:4] for one in totals]))
    assert outcomes[0] == outcomes[1]
    return sum(any(totals) for totals, *_ in outcomes[0][2]), len(outcomes[0][2])


@pytest.mark.optimised
@pytest.mark.parametrize("number", slow_except(RULES, 0, 1))
def test_compiled_trials_equal_plain_ones_on_random_rules(number):
    drawn = random_table(Random(f"lookahead {number}"), number % 2)
    assert_twins_agree(setup_of(define(drawn.source), **drawn.deck))


@pytest.mark.parametrize(
    "game, deck, effort",
    [
        slow("blackjack", {}, 300),
        slow("golf", {"ranks": 10}, 300),
        ("mulligan", {}, 60),
        (define(SHUFFLED), {"ranks": 3}, 60),
    ],
)
def test_compiled_trials_equal_plain_ones(game, deck, effort):
    fitted, decisions = assert_twins_agree(setup_of(game, **deck), effort, 3)
    assert fitted == decisions > 0


@pytest.mark.parametrize(
    "game, effort, seen",
    [("golf", 600, 36), ("blackjack", 100, 3), (f"{DRAFTS}/table.py:guess_the_colour", 100, 0)],
)
def test_its_pick_stays_the_same_when_the_hidden_cards_change(game, effort, seen):
    setup = setup_of(game)
    seat, referee, picked = sampling(setup, effort).seat, Referee(setup), set()
    for deal in range(8):
        cards, picks = dealt(setup.pack, 1, deal), set()
        for other in range(5):
            cards[seen:] = Random(other).sample(cards[seen:], len(cards) - seen)
            deck = longodds.Deck(setup.pack, other, other, order=cards)
            referee.play(deck, player := seat(deck, other, other), "")
            # In Golf, its first choice may come after a card of the stock.
            if player.history.turns and player.history.turns[0].cards == seen:
                picks.add(player.history.picks[0])
        assert len(picks) <= 1
        picked |= picks
    assert len(picked) >= (2 if seen else 1)


def test_klondike_is_played_alike_until_a_changed_card_is_turned():
    setup = setup_of("klondike")
    seat, referee = sampling(setup, 100).seat, Referee(setup)
    deepest = [4, 5, 6]  # the bottom cards of the last three columns
    for deal in range(4):
        cards, games = dealt(setup.pack, 1, deal), []
        for _ in range(2):
            deck = longodds.Deck(setup.pack, order=cards)
            table = deck._table
            table.observations, table.history = [], History(hash, False)
            referee.play(deck, seat(deck, 0, 0), "")
            changed = [cards[place] for place in deepest]
            turned = (
                at for at, observation in enumerate(table.observations) if observation in changed
            )
            games.append(table.observations[: next(turned, None)])
            cards[4], cards[5], cards[6] = cards[5], cards[6], cards[4]
        assert games[0] == games[1]
        assert len(games[0]) > 50


def test_it_uses_what_the_rule_gives_away_about_a_hidden_card():
    rule = define("""
def rule(deck, player):
    hole = deck.draw(face_down=True)
    if hole.rank < 7: player.choose(["carry on"])
    return player.choose(["low", "high"]) == ("low" if hole.rank < 7 else "high")
""")
    assert mean_of(sampling(setup_of(rule), 40), 50).value == 1


def test_it_does_not_count_the_cards_that_are_drawn_face_down():
    rule = define("""
def rule(deck, player):
    hole = deck.draw(face_down=True)
    if hole.red: deck.draw(face_down=True)
    deck.turn(deck.draw(face_down=True))
    return player.choose([True, False]) == hole.red
""")
    assert mean_of(sampling(setup_of(rule), 100), 300).high < 0.62


@pytest.mark.slow
def test_it_works_out_which_face_down_cards_were_turned():
    rule = define("""
def rule(deck, player):
    row, right = deck.deal(deck.size, face_down=True), 0
    while row:
        guess = player.choose([True, False])
        right += deck.turn(row.pop(len(row) // 2)).red == guess
    return right
""")
    setup = setup_of(rule, ranks=2)
    fitted, decisions = assert_twins_agree(setup, 200, 3)
    assert fitted == decisions
    assert mean_of(sampling(setup, 2000), 200).low > 4.8  # of a best 373/70, and 4 at random


def test_it_gets_out_of_a_game_that_can_loop():
    rule = define("""
def rule(deck, player):
    card = deck.draw()
    while player.choose(["wait", "shuffle along", "go"]) != "go": pass
    return card.rank
""")
    job = sampling(setup_of(rule), 50)
    assert job.runner().play(1, 0, 40).unfinished == 0


@pytest.mark.optimised
@pytest.mark.slow
def test_golf_is_won_several_times_as_often_as_by_the_first_choice():
    result = longodds.simulate("golf", player="lookahead", games=300, seed=1, threads=1)
    assert (result.play, result.effort, result.backend) == ("fixed", 6000, "compiled")
    assert result.probability.low > 0.07
    assert result.counts[0] == 32  # a seed keeps its counts, so no pick may change


@pytest.mark.optimised
@pytest.mark.slow
def test_klondike_is_won_several_times_as_often_as_by_the_simple_policy():
    result = longodds.simulate(
        "klondike", player="lookahead", effort=200, games=80, seed=1, threads=1
    )
    assert result.probability.low > 0.15
    assert result.counts == {0: 47, 1: 33}  # which a seed keeps


def test_it_follows_best_play_where_that_is_quick_to_count():
    ahead, best = (
        longodds.simulate("red-black", player=one, games=3000, seed=1)
        for one in ("lookahead", "best")
    )
    assert ahead.counts == best.counts
    assert (ahead.play, ahead.player) == ("fixed", "lookahead")


@pytest.mark.optimised
@pytest.mark.slow
def test_a_seed_gives_the_same_counts_in_processes_and_from_a_checkpoint(tmp_path, monkeypatch):
    from longodds.runtime import processes

    run = {"player": "lookahead", "effort": 200, "seed": 3}
    whole = longodds.simulate("golf", games=600, threads=1, **run)
    monkeypatch.setattr(processes, "SOLO_SECONDS", 0)
    longodds.simulate("golf", games=50, checkpoint=tmp_path / "run", **run)
    resumed = longodds.simulate("golf", games=600, threads=2, checkpoint=tmp_path / "run", **run)
    assert (resumed.counts, resumed.resumed_games) == (whole.counts, 50)
    with pytest.raises(longodds.Refusal, match="effort is 200 there"):
        longodds.simulate("golf", checkpoint=tmp_path / "run", **run | {"effort": 300})
    best = min(whole.examples)
    assert longodds.replay("golf", deal=whole.examples[best], **run).score == best


@pytest.mark.optimised
def test_odds_gives_lookahead_as_a_lower_bound_with_open_play_beside_it():
    result = longodds.odds(
        "golf",
        ranks=6,
        options={"columns": 4, "depth": 3},
        games=300,
        effort=500,
        seed=1,
        threads=1,
    )
    (ceiling,) = result.related
    assert (result.player, ceiling.play) == ("lookahead", "open")
    assert result.probability.low < ceiling.probability.high
    assert "lower bound" in str(result)


@pytest.mark.optimised
def test_advice_by_lookahead_has_an_interval_for_each_option():
    result = longodds.odds(
        "blackjack", packs=6, after="TS 9H 6D", games=400, effort=100, seed=1, player="lookahead"
    )
    stand, hit, _ = result.advice.means
    assert result.advice.options[result.advice.choice] == "stand"
    assert hit.high < stand.low


def test_a_rule_that_does_not_compile_is_looked_ahead_in_cpython(capsys):
    rule = define("""
def rule(deck, player):
    card = deck.draw()
    return eval("a == b", {"a": player.choose([False, True]), "b": card.red})
""")
    result = longodds.simulate(rule, player="lookahead", effort=10, games=20)
    assert (result.backend, result.counts) == ("python", {1: 20})


def test_a_card_that_was_meant_to_be_hidden_is_named_in_the_answer():
    rule = define("""
def rule(deck, player):
    card = deck.draw()
    return player.choose([True, False]) == card.red
""")
    (remark,) = longodds.simulate(rule, player="lookahead", games=10).remarks
    assert remark.startswith("Lookahead sees card (") and "line 2)" in remark


@pytest.mark.optimised
def test_efforts_can_be_compared():
    compared = longodds.compare("golf", over="effort=20,500", games=60, seed=1, threads=1)
    assert [row.effort for row in compared.related] == [20, 500]
    assert compared.related[1].mean.value < compared.related[0].mean.value


@pytest.mark.slow
def test_klondike_is_advised_by_its_own_lookahead(monkeypatch):
    monkeypatch.delattr("longodds.api.counting.count")  # since that would be hopeless
    result = longodds.odds("klondike", after="2C AS KC 7S 2D 6D 2H", games=6, seed=1, threads=1)
    assert (result.player, result.effort) == ("lookahead", 200)
    assert result.advice.options[0] == "AS to its foundation"
    assert not result.unfinished


def test_the_texts_of_earlier_options_leave_room_for_later_ones():
    rule = define("""
    def rule(deck, player):
        pick, log = player.choose(20), ""
        for _ in range(100):
            log += f"You picked {pick}, and the die shows {deck.roll(6)}. "
        return pick + log.endswith("6. ")
    """)
    setup = setup_of(rule)
    seat = sampling(setup, 100).seat
    assert min(Referee(setup).play_deal(1, deal, seat) for deal in range(2)) >= 19


def test_equal_cards_of_a_further_deck_lie_alike_in_compiled_and_plain_trials():
    rule = define("""
    def rule(deck, player):
        events = deck.another("3 A, 3 B")
        deck.roll(100)
        events.draw(face_down=True)
        return player.choose(["A", "B"]) == events.draw().name
    """)
    assert assert_twins_agree(setup_of(rule), 30, 10) == (10, 10)


QUESTIONS = DATA / "questions"
HAND_OF_FOUR = """
def rule(deck, player):
    cards = list(range(30))
    deck.shuffle(cards)
    hand, score = [cards.pop() for _ in range(4)], 0
    for _ in range(3):
        card = player.choose(hand, view=sorted(hand))
        score += card == max(hand)
        hand.remove(card)
        hand.append(cards.pop())
    return score
"""


def played(job, games):
    return job.result(1, job.runner().play(1, 0, games), "games")


def test_it_finds_shuffles_that_fit_what_the_offers_have_shown():
    result = played(sampling(setup_of(define(HAND_OF_FOUR)), 2000), 10)
    assert result.counts == {3: 10}
    assert "fell back" not in str(result)


def test_the_search_for_a_shuffle_is_the_same_in_cpython():
    rule = define("""
def rule(deck, player):
    cards, score = list(range(6)), 0
    for _ in range(2):
        deck.shuffle(cards)
        score += player.choose(cards[:3], view={cards[3], deck.roll(2, face_down=True)})
    return score
""")
    fitted, decisions = assert_twins_agree(setup_of(rule), 100, 2)
    assert fitted == decisions == 4


def test_it_learns_nothing_of_the_part_of_a_shuffle_that_was_not_shown():
    rule = define("""
def rule(deck, player):
    cards = list(range(12))
    deck.shuffle(cards)
    shown = cards[:5]
    rest = [card for card in range(12) if card not in shown]
    return player.choose(rest, view=shown) == cards[5]
""")
    assert mean_of(sampling(setup_of(rule), 200), 300).high < 0.23  # A guess is right 1 time in 7.


def test_it_goes_by_what_is_left_in_a_shuffled_list():
    rule = define("""
def rule(deck, player):
    cards = list(range(10))
    deck.shuffle(cards)
    return player.choose([True, False], view=cards[:7]) == (cards[7] % 2 == 0)
""")
    assert mean_of(sampling(setup_of(rule), 400), 300).low > 0.62  # Best play gets 13/18 right.


def test_the_answer_says_how_often_it_fell_back():
    rule = define("""
def rule(deck, player):
    player.choose(2)
    return player.choose(2, view=deck.roll(60_000, face_down=True))
""")
    (remark,) = (one for one in played(sampling(setup_of(rule), 4), 5).remarks if "fell" in one)
    assert "at 5 of its 10 choices (50%)" in remark


def test_a_longer_loss_guides_it_in_a_game_that_says_only_won_or_lost():
    rule = define("""
def rule(deck, player):
    for step in range(25):
        if player.choose(4) != deck.left % 4: return False
        deck.draw()
    return True
""")
    assert played(sampling(setup_of(rule), 400), 5).counts == {1: 5}


def test_a_learned_table_shows_it_a_plan_that_pays_late():
    rule = define("""
def rule(deck, player):
    for step in range(12):
        if player.choose(3, view=step) != step * step % 7 % 3: return 1 - step / 20
    return 10
""")
    question = question_of(setup_of(rule), "lookahead")
    assert played(sampling(question.setup, 100), 3).counts == {1: 3}
    assert played(prepare_job(question, 100, may_count=False), 3).counts == {10: 3}


@pytest.mark.slow
@pytest.mark.optimised
def test_it_plays_a_deck_builder_a_dungeon_and_a_long_game_well():
    assert mean_of(sampling(setup_of(f"{QUESTIONS}/puzzles.py:builder"), 6000), 600).low > 48.5
    assert mean_of(sampling(setup_of(f"{QUESTIONS}/crypt.py"), 6000), 150).low > 0.6
    question = question_of(setup_of("red-black", packs=8), "lookahead")
    assert mean_of(prepare_job(question, may_count=False), 200).low > 6
