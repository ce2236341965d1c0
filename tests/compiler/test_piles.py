"""The solver merges the orders of a list only where that is proved to change no verdict."""

import pytest
from helpers import define

from longodds.compiler.native.search import game
from longodds.compiler.native.search.turns import Turns
from longodds.compiler.orders.piles import interchangeable_piles
from longodds.compiler.pipeline import lower
from longodds.engines.question import Question
from longodds.engines.solve.job import SolveJob
from longodds.engines.solve.solver import Limits
from longodds.model.games import as_game

PATIENCE = """
def fits(card, column):
    return not column or column[-1].rank == card.rank + 1

def rule(deck, player):
    columns = [[] for _ in range(4)]
    for place in range(deck.size - 2):
        columns[place % 4].append(deck.draw())
    stock, home, last = deck.deal(2), [0] * deck.suits, None
    while any(columns):
        moves = []
        for i, pile in enumerate(columns):
            if pile and home[pile[-1].suit] == pile[-1].rank - 1:
                moves.append((i, None))
            for j in range(len(columns)):
                if pile and i != j and fits(pile[-1], columns[j]):
                    moves.append((i, j))
        if stock and home[stock[-1].suit] == stock[-1].rank - 1:
            home[stock.pop().suit] += 1
            continue
        if not moves:
            return False
        source, target = player.choose(moves)
        card = columns[source].pop()
        if target is None:
            home[card.suit] += 1
        else:
            columns[target].append(card)
    return True
"""
BY_PILE = {
    "i, pile in enumerate(columns)": "pile in columns",
    "j in range(len(columns))": "other in columns",
    "i != j and fits(pile[-1], columns[j])": "other is not pile and fits(pile[-1], other)",
    "(i, None)": "(pile, None)",
    "(i, j)": "(pile, other)",
    "columns[source]": "source",
    "columns[target]": "target",
}
PICK = "source, target = player.choose(moves)"
FREE = {
    "by position": {},
    "by pile": BY_PILE,
    "a known length": {"range(len(columns))": "range(4)"},
    "picked by number": {"player.choose(moves)": "moves[player.choose(len(moves))]"},
    "a count of spaces": {"i != j and": "i != j and sum(not one for one in columns) < 3 and"},
}
MATTERS = {
    "only leftwards": {"i != j": "i > j"},
    "only to a neighbour": {"i != j": "abs(i - j) == 1"},
    "one column is closed": {"i != j": "i != j and j != 2"},
    "a range from 1": {"range(len(columns))": "range(1, 4)"},
    "numbered from 1": {
        "enumerate(columns)": "enumerate(columns, 1)",
        "columns[source]": "columns[source - 1]",
    },
    "the first fit": {"moves.append((i, j))": "moves.append((i, j))\n                    break"},
    "the first two moves": {"choose(moves)": "choose(moves[:2])"},
    "all but the last move": {
        "player.choose(moves)": "moves[player.choose(max(len(moves) - 1, 1))]"
    },
    "one more after the pick": {
        PICK: "pick = player.choose(len(moves)); moves.reverse(); source, target = moves[pick // 2]"
    },
    "the pick is scored": {
        PICK: "pick = player.choose(len(moves)); source, target = moves[pick]; home[0] += pick == 5"
    },
    "the last column is remembered": {
        "i != j": "i != j and j != last",
        "card = col": "last = source; card = col",
    },
    "the stock goes to the first": {
        "if not moves:": "if stock and not moves:\n"
        "            columns[0].append(stock.pop()); continue\n        if not moves:"
    },
    "the stock is dealt across": BY_PILE
    | {
        "if not moves:": "for pile in columns if not moves else []:\n"
        "            if stock: pile.append(stock.pop())\n        if not moves:"
    },
    "a parallel list": {
        "stock, home,": "wide = [9, 9, 3, 2]; stock, home,",
        "i != j": "i != j and len(columns[j]) < wide[j]",
    },
    "the last pile seen": BY_PILE | {"if not moves:": "if not moves or len(pile) > 4:"},
    "the first tallest": BY_PILE
    | {"other is not pile": "other is not pile and other is not max(columns, key=len)"},
}


def edited(changes):
    source = PATIENCE
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    return define(source)


def proved_lengths(rule):
    program = lower(as_game(rule).setup({}, 6, 2))
    proved = interchangeable_piles(program, Turns(program).blocks)
    return [length for shape, length in proved.items() if shape.items.type.shapes]


@pytest.mark.parametrize("name", FREE)
def test_columns_that_are_treated_alike_are_proved_so(name):
    assert proved_lengths(edited(FREE[name])) == [4 if name == "a known length" else None]


@pytest.mark.parametrize("name", MATTERS)
def test_columns_whose_order_may_matter_are_not(name):
    assert proved_lengths(edited(MATTERS[name])) == []


@pytest.mark.parametrize(
    ("changes", "gains"),
    [({}, True), (BY_PILE, True), ({"range(len(columns))": "range(3)"}, False)],
)
def test_a_loss_needs_fewer_positions_and_no_verdict_changes(changes, gains, monkeypatch):
    rule = edited(changes)

    def solved():
        question = Question.of(as_game(rule).setup({}, 6, 2))
        solver = SolveJob(question, Limits()).runner()
        return [solver.solve(1, deal, with_moves=False) for deal in range(60)]

    merged = solved()
    monkeypatch.setattr(game, "interchangeable_piles", lambda program, turns: {})
    plain = solved()
    assert [one.verdict for one in merged] == [one.verdict for one in plain]
    assert {one.verdict for one in merged} == {"won", "lost"} and not any(
        one.relies_on for one in merged
    )
    fewer, more = (
        sum(one.positions for one in some if one.verdict == "lost") for some in (merged, plain)
    )
    assert 2 * fewer < more if gains else fewer == more
