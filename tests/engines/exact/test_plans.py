"""Every plan, back end and kind of number agrees with brute force on random rules.

RANDOM_RULES=2000 makes the run a long one.
"""

import inspect
import math
import os
from collections import Counter
from itertools import combinations
from random import Random

import pytest
from helpers import (
    assert_agrees,
    by_compiled_rule,
    define,
    go_native,
    job_of,
    question_of,
    rule_of,
    setup_of,
)
from marks import slow_except
from random_games import likeliest_games, random_game
from random_hands import random_hand, random_summing

from longodds import Refusal
from longodds.compiler.masked.plan import ALL, NONE, Plan, Reduction
from longodds.engines.exact import answers, attempts
from longodds.engines.exact.budget import Budget, Meter, OverBudget
from longodds.engines.exact.engine import by_replay, count
from longodds.engines.exact.masked import edges
from longodds.engines.exact.masked.templates import instance
from longodds.model.outcomes import LEFT_OUT, plain_value

BATCH = 8
BATCHES = slow_except(range(int(os.environ.get("RANDOM_RULES", 16)) // BATCH), 0)
MASKED = ALL & ~Reduction.NATIVE_RULE
SINGLES = list(MASKED & ~Reduction.NATIVE_DECKS)
PAIRS = [one | other for one, other in combinations(SINGLES, 2)]
DECIMALS = Budget(may_approximate=True)


def each_game(batch, check, loops=False):
    """Calls `check` on each rule of the batch, and returns how often it gave each answer."""
    verdicts = Counter()
    for number in range(batch * BATCH, (batch + 1) * BATCH):
        random = Random(f"{check.__name__} {number}")
        others = [] if loops else [random_hand, random_summing]
        source = random.choice([lambda dice: random_game(dice, loops)] * 6 + others)(random)
        player = random.choice(["best"] * 4 + ["first", "random"])
        setup = setup_of(define(source), ranks=3, suits=2)
        question = question_of(setup, player, minimize=random.random() < 0.3)
        try:
            verdicts[check(question, random)] += 1
        except Exception as error:
            error.add_note(f"{number}, by {player}, for {question.aim}:{source}")
            raise
    return verdicts


def replayed(question):
    """Returns the answer by brute force, or None if that is too large or is refused."""
    try:
        return by_replay(question, Meter(Budget(states=30_000)))
    except OverBudget:
        return None
    except Refusal:
        with pytest.raises(Refusal, match="depends on the choices"):
            count(question, Budget())
        return None


def assert_same(counted, truth, plan=None):
    assert "replayed" not in (counted.symmetry or "")
    assert (counted.mean, counted.given) == (truth.mean, truth.given), plan
    assert truth.play == "best" or counted.distribution == truth.distribution, plan


def assert_followed(result):
    """On real deals, the strategy gets the mean that was counted, and its table can be listed."""
    if result.strategy and result.mean is not None:
        job = job_of(result.setup, "best", strategy=result.strategy)
        sample = job.result(3, job.runner().play(3, 0, 500), "games")
        assert_agrees(sample.mean, result.mean)
        assert list(result.strategy.table())


def assert_holds(bounded, truth):
    """Each quantity of an approximation has bounds that hold the exact one, and is close to it."""
    assert bounded.method == "approximation"
    pairs = [
        (getattr(bounded, name), getattr(truth, name)) for name in ("mean", "probability", "given")
    ]
    if truth.play != "best":
        pairs += [(bounded.variance, truth.variance)]
        shared = bounded.distribution.keys() & truth.distribution.keys()
        pairs += [(bounded.distribution[score], truth.distribution[score]) for score in shared]
    for ours, exact in pairs:
        if ours is not None:
            assert ours.low <= exact <= ours.high
            assert math.isclose(ours, exact, rel_tol=1e-9, abs_tol=1e-9)


@pytest.mark.parametrize("batch", BATCHES)
def test_every_reduction_and_every_pair_of_them_equals_brute_force(batch):
    def reduced(question, random):
        if not (truth := replayed(question)):
            return "skipped"
        for reductions in [NONE, MASKED, *SINGLES, *PAIRS, *(MASKED & ~one for one in SINGLES)]:
            plan = Plan(reductions, is_large=True)
            assert_same(counted := count(question, Budget(), plan=plan), truth, plan)
            if reductions is MASKED:
                assert_followed(counted)
        assert_same(count(question, Budget()), truth)
        return "counted"

    assert each_game(batch, reduced)["counted"] >= BATCH / 2


@pytest.mark.parametrize("batch", BATCHES)
def test_native_code_and_floats_equal_brute_force(batch, monkeypatch):
    def natively(question, random):
        if not (truth := replayed(question)):
            return "skipped"
        plan = Plan(MASKED & ~random.choice(SINGLES), is_large=random.random() < 0.7)
        assert_same(counted := count(question, Budget(), plan=plan), truth, plan)
        assert_followed(counted)
        with monkeypatch.context() as patched:
            patched.setattr(answers, "MOST_FRACTION_WORK", -math.inf)
            patched.setattr("longodds.engines.exact.markov.model.NATIVE_LINKS", math.inf)
            assert_holds(
                count(question, DECIMALS, plan=Plan(MASKED & ~Reduction.SWEEP, True)), truth
            )
        if not (compiled := by_compiled_rule(question)):
            return "masked"
        assert_same(compiled, truth)
        assert_followed(compiled)
        return "compiled"

    go_native(monkeypatch)
    assert each_game(batch, natively)["compiled"] >= 1


@pytest.mark.parametrize("batch", BATCHES)
def test_games_with_loops_agree_with_their_likeliest_runs(batch, monkeypatch):
    def looping(question, random):
        try:
            truth = count(question, Budget(work=3e5), plan=Plan(MASKED, True))
        except Refusal:  # The total is compared, or a choice sways the condition.
            return "skipped"
        assert sum(truth.distribution.values()) + (truth.tail or 0) == bool(truth.given != 0)
        assert_followed(truth)
        if truth.play != "best":
            chances, missing = likeliest_games(question.setup, question.player.value, 3000)
            given = 1 if truth.given is None else truth.given
            assert chances.pop(LEFT_OUT, 0) <= 1 - given
            least = Counter({plain_value(score): chance for score, chance in chances.items()})
            for score, chance in truth.distribution.items():
                assert least[score] <= chance * given <= least[score] + missing
        with monkeypatch.context() as patched:
            patched.setattr(attempts, "MOST_PATIENCE", 20_000)
            try:  # With its total kept, the game is followed until almost nothing is left.
                kept = count(
                    question,
                    Budget(work=1e6, may_approximate=True),
                    plan=Plan(MASKED & ~Reduction.TOTALS),
                )
                assert_holds(kept, truth) if kept.bounds else assert_same(kept, truth)
            except OverBudget:  # Neither best play nor a model of beliefs need be cut off.
                source = inspect.getsource(question.setup.game.rule)
                assert "face_down" in source or "shuffle" in source or truth.play == "best"
            go_native(patched)
            for other in filter(
                None,
                [count(question, Budget(), plan=Plan(MASKED, True)), by_compiled_rule(question)],
            ):
                assert (other.mean, other.given) == (truth.mean, truth.given)
                assert truth.play == "best" or other.variance == truth.variance
            patched.setattr(answers, "MOST_FRACTION_WORK", -math.inf)
            patched.setattr("longodds.engines.exact.markov.model.NATIVE_LINKS", math.inf)
            assert_holds(count(question, DECIMALS, plan=Plan(MASKED, True)), truth)
        return "bounded" if truth.tail is None else "unbounded"

    assert each_game(batch, looping, loops=True)["unbounded"] >= 1


HIDDEN_HANDS = [
    "hand = [deck.draw(), deck.draw(face_down=True)]",
    "hand = deck.deal(2, face_down=True)",
    "last = deck.draw(face_down=True); hand = [last, deck.draw()]",
    "hand = [deck.draw(face_down=True)] * 2",
]
STEPS = [
    "n += player.choose(2, view=hand[1].rank == 1)",
    "n += player.choose(2, view=sum(c.rank for c in hand) > 3) * hand[0].rank",
    "if player.choose(2) and deck: n += deck.draw().rank - hand[-1].rank",
    "if player.choose(2) and deck: hand.append(deck.draw(face_down=True))",
    "if player.choose(2): deck.turn(hand[1]); n -= 1",
    "n += player.choose(3, view=deck.turn(hand[0])) + 1 == hand[1].rank",
    "n += player.choose(3) + 1 == hand[0].rank",
    "if hand[0] == hand[1] or hand[1].red: n += player.choose(2) * (deck.roll(2) - 1)",
    "last = hand[1]; n += player.choose(2); n += deck.turn(last).red",
    "other = hand[:]; n += player.choose(2); deck.turn(other[1])",
    "other = hand; n += player.choose(2) == other[1].red; other.reverse()",
    "ranks = [c.rank for c in hand]; n += player.choose(2); n += ranks[1]",
    "deck.shuffle(hand)",
    "if hand[1].rank > 1: hand = [deck.draw(face_down=True), hand[0]] if deck else hand",
]


@pytest.mark.parametrize("batch", BATCHES)
def test_a_face_down_card_can_be_a_templates_parameter(batch, monkeypatch):
    made = []
    monkeypatch.setattr(edges, "instance", lambda *both: made.append(both) or instance(*both))
    for number in range(batch * BATCH, (batch + 1) * BATCH):
        random = Random(number)
        lines = ["n = 0", random.choice(HIDDEN_HANDS), "n += hand[1].rank + hand[0].red > 3"]
        lines += [*random.sample(STEPS, 3), "return n + (player.choose(2) == hand[1].red)"]
        question = question_of(setup_of(rule_of(*lines), ranks=3, suits=2), "best")
        plan = Plan(MASKED & ~Reduction.FORGETTING if number % 2 else MASKED, is_large=True)
        counted = count(question, Budget(), plan=plan)
        assert counted.mean == by_replay(question, Meter(Budget())).mean, lines
        assert_followed(counted)
    assert made
