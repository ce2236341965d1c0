"""True hints to the solver change no answer, and `check` catches a false one."""

import pytest
from helpers import DATA, define, setup_of

import longodds
from longodds import RuleError
from longodds.engines.aims import Aim
from longodds.engines.check.hints import check_hints
from longodds.engines.question import Question
from longodds.engines.solve.compiled_solver import CompiledSolver
from longodds.engines.solve.solver import Limits

# Take cards off the piles so that each is within two ranks of the last.
LADDER = """
@longodds.game(wins=0, low_is_better=True)
def rule(deck, player):
    piles = [deck.deal(3), deck.deal(3), deck.deal(3)]
    last = deck.draw().rank
    while True:
        moves = [at for at in range(3) if piles[at] and abs(piles[at][-1].rank - last) < 3]
        left = len(piles[0]) + len(piles[1]) + len(piles[2])
        if not moves:
            return left
        last = piles[player.choose(moves, {hints})].pop().rank
"""


def ladder(hints):
    return setup_of(define("import longodds\n" + LADDER.format(hints=hints)), ranks=7)


def answers(setup, **more):
    solver = CompiledSolver(
        Question(setup, Aim(-1, frozenset({0}))), Limits(), setup.pack.size, **more
    )
    return [solver.solve(1, deal) for deal in range(60)]


@pytest.mark.parametrize(
    "hints, trusted",
    [
        ("distance=-left * 1000.5", ()),
        ("interchangeable=piles, at_best=0, distance=lambda: left", ("interchangeable", "at_best")),
    ],
)
def test_true_hints_and_any_distance_change_no_answer(hints, trusted):
    hinted, plain = answers(ladder(hints)), answers(ladder(hints), heeds=frozenset())
    assert [(one.verdict, one.score) for one in hinted] == [(o.verdict, o.score) for o in plain]
    assert {(one.verdict, one.relies_on) for one in hinted} == {("won", ()), ("lost", trusted)}


@pytest.mark.parametrize(
    "hints, false",
    [("safe=lambda place: place == 0, at_best=0", "safe"), ("at_best=left - 1", "at_best")],
)
def test_check_names_a_false_hint(hints, false):
    (finding,) = check_hints(ladder(hints), 1)
    assert finding.verdict == "fail"
    assert finding.detail.startswith(f"{false} hides a")


def test_check_finds_piles_that_are_not_interchangeable():
    def rule(deck, player):
        piles = [[], []]
        for _ in range(3):
            piles[player.choose(2, interchangeable=piles)].append(deck.draw().rank)
        return len(piles[0]) == 0

    (finding,) = check_hints(setup_of(rule, ranks=2), 1)
    assert finding.detail.startswith("interchangeable hides a win in deal 0 of seed 1")


def test_a_loss_says_what_it_rests_on(cli, write):
    write("import longodds\n" + LADDER.format(hints="interchangeable=piles"))
    deal = "solve", "rules.py", "--cards", "AC AD AH 2C 2D 2H 3C 3D KC 4C"
    assert "This rests on the rule's hint interchangeable." in cli(*deal).out
    share = cli("solve", "rules.py", "--games", 20, "--json").json
    assert share["remarks"] == ["Each loss rests on the rule's hint interchangeable."]


def test_a_fault_in_a_hint_names_its_line():
    with pytest.raises(RuleError, match="line 12, in deal 0 .* ZeroDivisionError"):
        answers(ladder("distance=lambda: 1 // (left - 7)"))


def test_a_wandering_win_is_shortened():
    def wander(deck, player):
        x, y, goal = 0, 0, deck.draw().rank
        while (x, y) != (0, goal):
            step = player.choose(4)
            x = min(max(x + (1, -1, 0, 0)[step], 0), 30)
            y = min(max(y + (0, 0, 1, -1)[step], 0), 30)
        return True

    assert longodds.solve(wander, cards="QC").deals[0].moves == [2] * 12


def test_lookahead_searches_an_open_deal_from_wherever_it_is_seated():
    def lock(deck, player):
        code = [card.rank for card in deck]
        if player.choose(2):
            code.reverse()
        right = 0
        while right < len(code) and player.choose(deck.ranks) + 1 == code[right]:
            right += 1
        return right == len(code)

    for first in (0, 1):
        game = longodds.replay(lock, suits=1, ranks=9, seed=1, choices=[first], player="lookahead")
        assert game.won


FREECELL = (DATA / "drafts" / "freecell.py").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.optimised
def test_a_poor_distance_costs_little():
    def solved(hint):
        rule = define(FREECELL.replace("len(moves))", f"len(moves){hint})"), "freecell")
        solver = CompiledSolver(Question(setup_of(rule), Aim(1, frozenset({1}))), Limits(), 52)
        return [solver.solve(1, deal, with_moves=False) for deal in range(12)]

    for plain, misled in zip(solved(""), solved(", distance=sum(home)"), strict=True):
        assert plain.verdict == misled.verdict == "won"
        assert misled.positions < 3 * plain.positions + 100_000
