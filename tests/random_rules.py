"""Random rule programs that always end and never raise.

Each uses only some ways of looking at a card, so that many keep a symmetry to be found or missed.
"""

from collections import Counter
from fractions import Fraction
from itertools import permutations

from helpers import define, every_order, setup_of

from longodds import Deck
from longodds.engines.exact.budget import Budget, Meter, OverBudget
from longodds.engines.exact.engine import by_replay, count
from longodds.reference.referee import Referee

DECKS = [{"ranks": 3, "suits": 2}, {"ranks": 2, "suits": 3}, {"ranks": 5, "suits": 1}]
DECKS += [{"ranks": 3, "suits": 1, "packs": 2}, {"ranks": 1, "suits": 4}, {"deck": "2 A, 2 B, 1 C"}]
HEAD = """
from collections import Counter, deque
PRIZES = [3, -1, 4, 1, 5]
def same(one, other):
    return {same}
def take(deck, spare):
    return deck.draw() if deck.left else spare
def pair_of(one, other):
    return one, other
def neighbours(cards):
    for place in range(1, len(cards)):
        yield cards[place - 1], cards[place]
def rule(deck, player):
    a = b = deck.draw()
    n, m, held = 0, 1, None
    row, piles, marks, seen, counts = [], [[], []], [], set(), {{}}
    pile, line = piles[0], deque()
    def bump(by):
        nonlocal m
        m = (m + by) % 4
        return m
"""
CARDS = [
    "a", "b", "take(deck, {card})", "(deck.draw() if deck.left else a)", "(row[-1] if row else b)",
    "(row or [a])[0]", "(held or b)", "pair_of({card}, {card})[1]", "(pile[0] if pile else a)",
    "next((c for c in row if same(c, a)), b)",
]  # fmt: skip
NUMBERS = [
    "0", "1", "2", "n", "m", "len(row)", "len(seen)", "deck.left", "len(piles[{number} % 2])",
    "({number} + {number})", "({number} - {number})", "({number} * {number} % 5)", "bump(1)",
    "({number} // 2)",
    "int(bool({test}))", "marks.count({mark})", "counts.get({mark}, 0)", "len(line)",
    "sum(1 for c in row if same(c, {card}))", "max({number}, {number})", "abs({number})",
    "len({{c.{face} for c in row}})", "max(counts.values(), default=0)", "PRIZES[{number} % 5]",
    "sum(same(x, y) for x, y in zip(row, row[1:]))", "len(row[{number}:{number}])",
    "sum(i for i, x in enumerate(reversed(marks), 1) if x == {mark})", "(n if {test} else m)",
    "(marks + [a.{face}]).index(a.{face})", "max(Counter(marks).values(), default=0)",
    "sum(same(x, y) for x, y in neighbours(row))",
    "(({number} << 1) ^ ({number} >> 1) & 3)", "({number} % -3)", "(n or m)",
]  # fmt: skip
TESTS = [
    "same({card}, {card})", "{mark} == {mark}", "{mark} != {mark}", "{mark} in marks", "row",
    "{mark} in seen", "{mark} not in counts", "{number} < {number} <= {number}", "held is None",
    "not {test}", "({test} and {test})", "({test} or {test})", "{number} == {number}",
    "({mark}, n) == ({mark}, m)", "any(c.{face} == {mark} for c in row)", "marks[:2] == marks[-2:]",
    "all(same(c, b) for c in pile)", "(row and same(row[0], a))", "marks == marks[::-1]",
    "{number} / 2 > 0.75", "[n, m] < [m, {number}]", "set(marks) == seen",
]  # fmt: skip
LOOKS = {
    "constants": {"test": ["{card}.rank == 1", "{card}.rank in (2, 3)", "{card}.suit == 0"]},
    "colours": {"test": ["{card}.red", "{card}.red == {card}.red"]},
    "cards": {"test": ["{card} == {card}", "{card} in row", "{card}.name == 'AC'"]},
    "bands": {"test": ["{card}.rank > 2", "{card}.rank <= n"]},
    "arithmetic": {
        "test": ["{mark} < {mark}", "{card}.rank + 1 == {card}.rank", "{mark} - 1 == {mark} - 1"],
        "number": ["{mark}", "sum(marks)", "PRIZES[{mark} % 5]", "(sorted(seen) + [0])[0]"],
        "line": ["marks.sort(reverse={number} > 0)", "row.sort(key=lambda c: (c.suit, -c.rank))",
                 "b = min(row + [a], key=lambda c: c.rank)"],
    },
    "choices": {
        "number": ["player.choose(2)", "player.choose(len(row) % 2 + 1)"],
        "test": ["player.choose(2)", "player.choose(deck.ranks) + 1 == take(deck, a).rank",
                 "player.choose(deck.suits) == {card}.suit"],
    },
    "shuffles": {"line": ["deck.shuffle(pile) if len(pile) < 4 else None"]},
}  # fmt: skip
LINES = [
    "a = {card}", "b = {card}", "a, b = b, {card}", "n = {number}", "n += {number}",
    "row.append({card})", "row.append(take(deck, a))", "row.insert({number}, {card})",
    "del row[{number}:{number}]", "row = row[1:] + [{card}]", "row[:1] = pile", "held = {card}",
    "marks.append({mark})", "seen.add({mark})", "seen.discard({mark})", "held = None",
    "counts[a.{face}] = counts.get(a.{face}, 0) + 1", "pile = piles[{number} % 2]",
    "pile.append({card})", "piles.reverse()", "piles[1] += row[-1:]", "row.reverse()",
    "if a.{face} in marks: marks.remove(a.{face})", "if row: b = row.pop(n % len(row))",
    "row = [c for c in row if not same(c, a)]",
    "row += [deck.draw() for _ in range(deck.left // 3)]",
    "line.appendleft({card})", "if line: a = line.popleft()", "if {test}: return {number}",
    "a, *row = row + [b]", "if b.{face} in counts: del counts[b.{face}]",
    "for key, count in counts.items(): n += count * (key == a.{face})",
]  # fmt: skip
BLOCKS = ["if {test}:", "if {test}:", "for _ in range(2):", "for b in row[:2]:"]


def random_rule(random):
    looks = [look for look in LOOKS if random.random() < 0.22]
    face = random.choice(["rank", "rank", "suit"])
    forms = {"card": CARDS, "number": NUMBERS, "test": TESTS, "line": LINES, "block": BLOCKS}
    forms["mark"], forms["face"] = ["{card}.{face}"], [face]
    for look in looks:
        for kind, more in LOOKS[look].items():
            forms[kind] = forms[kind] + more * 4

    class Filler(dict):
        def __missing__(self, kind):
            return fill(kind, self["depth"] + 1)

    def fill(kind, depth=0):
        plain = [form for form in forms[kind] if "{" not in form]
        form = random.choice(plain if depth > 2 and plain else forms[kind])
        return form.format_map(Filler(depth=depth))

    def lines(indent, count):
        for _ in range(count):
            if indent < 3 and random.random() < 0.3:
                yield "    " * indent + fill("block")
                yield from lines(indent + 1, random.randint(1, 2))
                if random.random() < 0.3:
                    yield "    " * indent + "else:"
                    yield from lines(indent + 1, 1)
            else:
                yield "    " * indent + fill("line")

    same = random.choice(
        [f"one.{face} == other.{face}"] * 3 + ["one.rank == other.rank or one.suit == other.suit"]
    )
    body = ["    while deck.left:", "        a = deck.draw()", *lines(2, random.randint(2, 4))]
    body += [f"        n += bool({fill('test')})", f"    return n + {fill('number')}"]
    return HEAD.format(same=same) + "\n".join(body) + "\n"


def assert_counted_rightly(source, random):
    """Gives whether the rule was small enough for brute force."""
    setup = setup_of(define(source), **random.choice(DECKS))
    chooses, shuffles = "player.choose" in source, "deck.shuffle" in source
    player = (
        random.choice(["first", "random"] + ["best"] * 3 * (not shuffles)) if chooses else "first"
    )
    minimize = random.random() < 0.5
    if player == "first" and not shuffles:
        expected = every_order(setup)
    else:
        try:
            replayed = by_replay(setup, player, minimize, Meter(Budget(states=8000)))
        except OverBudget:
            return False
        expected = replayed.distribution
    counted = count(setup, player, Budget(), minimize)
    assert not counted.remarks, counted.remarks
    if counted.strategy:
        assert counted.mean == replayed.mean
        referee, orders = Referee(setup), set(permutations(setup.pack.cards))
        decks = [Deck(setup.pack, order=order) for order in orders]
        scores = Counter(
            referee.play(deck, counted.strategy.seat(deck, 0, 0), "") for deck in decks
        )
        expected = {score: Fraction(games, len(orders)) for score, games in scores.items()}
    assert counted.distribution == expected
    return True
