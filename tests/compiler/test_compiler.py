"""A compiled rule equals CPython, deal for deal, or says why it cannot."""

from fractions import Fraction

import pytest
from helpers import assert_native_equals_cpython, define, setup_of
from marks import slow

import longodds
from longodds import RuleError

IDIOMS = {
    "war": """
        from collections import deque
        def rule(deck):
            hands = [deque(deck.draw() for _ in range(26)) for _ in range(2)]
            turns = 0
            while all(hands):
                table = [hand.popleft() for hand in hands]
                winner = 0 if table[0].rank > table[1].rank else 1
                deck.shuffle(table)
                hands[winner].extend(table)
                turns += 1
            return turns
    """,
    "mulligan": """
        def rule(deck, *, wanted=(1, 13), strict=True, mode="any"):
            tries = 0
            while True:
                hand = [deck.draw() for _ in range(4)]
                if mode == "any" and strict and any(card.rank in wanted for card in hand):
                    return tries * 100 + deck.draw().rank
                deck.put_back(hand)
                tries += 1
    """,
    "gaps": """
        VALUES = {1: 11, 11: 10, 12: 10, 13: 10}
        MOVES = [(0, 1), (1, 2), (2, 0)]
        def rule(deck):
            grid = [[None] * 3 for _ in range(3)]
            for row, column in MOVES:
                grid[row][column] = deck.draw()
            cards = [card for line in grid for card in line if card is not None]
            first, *rest = sorted(cards, key=lambda card: (-card.rank, card.suit))
            return VALUES.get(first.rank, first.rank) - sum(map(lambda card: card.red, rest))
    """,
    "library": """
        import itertools, math
        from collections import Counter
        def rule(deck):
            counts = Counter(deck.draw().rank for _ in range(9))
            total = max(counts, key=counts.get) + math.floor(deck.left / 7) + round(5 / 2)
            for call, turn in zip(itertools.cycle((1, 2, 3)), range(10, 0, -2)):
                match deck.draw().rank:
                    case 1 | 2 if call == 1:
                        total -= turn ** 2
                    case 13:
                        break
                    case _:
                        total += divmod(-turn, call)[0]
            else:
                total *= -1000
            return total
    """,
    "a name reused": """
        def rule(deck):
            x = deck.draw()
            total = x.rank
            x = [total, 2]
            for x in filter(None, x):
                total += x
            return total if (card := deck.draw()).name != "AS" and card.red else -total
    """,
    "sets and tables": """
        from collections import Counter, defaultdict
        from itertools import combinations, count, pairwise
        def rule(deck):
            hand, ranks = [deck.draw() for _ in range(6)], []
            suits, tally = defaultdict(list), Counter()
            ranks += (card.rank for card in hand if card.rank not in ranks)
            for card in hand:
                suits[card.suit].append(card.rank)
            tally.update(card.red for card in hand)
            del tally[7]
            seen, low = set(ranks), {1, 2, 3, 4}
            total = len(seen & low) + 10 * len(seen | low) + 100 * len(low - seen) + (seen >= {1})
            total += sum(a + b + c == 15 for a, b, c in combinations(ranks, 3)) * 1000
            total += sum(a < b for a, b in pairwise(ranks)) + tally.pop(0, 9) + len(suits[0])
            best = max((card.rank, card.suit, card) for card in hand)[2]
            return total + best.suit + next(iter(ranks)) + next(n for n in count(9) if n in seen)
    """,
    "a long game that makes much rubbish": """
        def rule(deck):
            hand, turns = [deck.draw() for _ in range(52)], 0
            piles = [hand, hand]
            while hand[0].rank != 1 or turns < 60_000:
                piles[0][:] = piles[1][1:] + hand[:1]
                turns += 1
            return turns
    """,
    "recursion with handlers": """
        class Bust(Exception):
            pass
        def hit(deck, total, log):
            try:
                if total > 21:
                    raise Bust(total)
                return total if total > 16 else hit(deck, total + deck.draw().rank, log)
            finally:
                log.append(total)
        def rule(deck):
            log = []
            try:
                return hit(deck, 0, log) * 100 + len(log)
            except Bust as bust:
                return -bust.args[0] * 100 - log[-1] - len(log)
    """,
    "with": """
        from contextlib import suppress
        class Turn:
            def __init__(self, log):
                self.log = log
            def __enter__(self):
                return len(self.log)
            def __exit__(self, cls, error, trace):
                self.log.append(cls is None)
                return cls is KeyError
        def rule(deck):
            log, total = [], 0
            for _ in range(9):
                with suppress(ZeroDivisionError), Turn(log) as number:
                    rank = deck.draw().rank
                    if rank == 13:
                        break
                    if rank == 12:
                        return -sum(log)
                    total += number * {1: 5, 2: 7, 3: 9}[rank % 5] // (rank % 3)
            return total * 100 + sum(log) * 10 + len(log)
    """,
    "a cached helper, and an import inside": """
        from functools import lru_cache
        @lru_cache(maxsize=None)
        def ways(total):
            return 1 if total < 2 else ways(total - 1) + ways(total - 2)
        def rule(deck):
            import math
            from operator import neg
            return neg(ways(deck.draw().rank)) + math.isqrt(deck.draw().rank)
    """,
    "closure": """
        def make(limit):
            def low(card):
                return card.rank <= limit
            def rule(deck):
                draw = deck.draw
                return sum(low(draw()) for _ in range(5))
            return rule
        rule = make(4)
    """,
}


@pytest.mark.parametrize("source", IDIOMS.values(), ids=IDIOMS)
def test_idioms(source):
    assert_native_equals_cpython(setup_of(define(source)), deals=4 if "60_000" in source else 100)


@pytest.mark.parametrize("backend", ["compiled", "python"])
@pytest.mark.parametrize(
    "line, cause",
    [
        ("[deck.draw() for _ in range(53)]", "empty deck"),
        ("row[3]", "IndexError"),
        ("row[-2] = card", "IndexError"),
        ("row.pop(); row.pop()", "IndexError"),
        ("row.remove(deck.draw())", "ValueError"),
        ("1 // (card.rank - 1)", "ZeroDivisionError"),
        ("{2: 3}[card.rank]", "KeyError"),
        ("raise ValueError('no aces')", "no aces"),
        ("assert card.rank > 1", "AssertionError"),
        ("[table.pop(1) for table in [{1: 2}] for _ in table]", "RuntimeError"),
        ("return None", "returned None"),
        ("return [1]", r"returned \[1\]"),
        ("return float('inf')", "finite"),
        ("return card", "returned A"),
        ("return 2**62 + card.rank", "overflows"),
        ("player.choose(0)", "choices"),
        ("deck.put_back([card, card])", "not a card that is out"),
        ("return king", "UnboundLocalError"),
        ("(card if card.rank > 1 else None).rank", "AttributeError"),
    ],
)
def test_a_faulty_rule_is_reported_at_its_line_and_first_deal(line, cause, backend):
    rule = define(f"""
        def rule(deck, player):
            row = [card := deck.draw()]
            if card.rank == 13: king = 1
            if card.rank == 1:
                {line}
            return 0
    """)
    deal = longodds.simulate(lambda deck: deck.draw().rank, games=200, seed=3).examples[1]
    with pytest.raises(RuleError, match=f"line 5, in deal {deal} of seed 3: .*{cause}"):
        longodds.simulate(rule, games=10_000, seed=3, backend=backend, player="first")


GROWING = """
    def rule(deck):
        x = deck.draw().rank + 1
        for _ in range(70):
            x = {}
        return x % 7
"""


@pytest.mark.parametrize("step", ["x * 3", "x + x", "x << 1", "-x - x - x"])
def test_a_number_past_64_bits_never_wraps(step, capsys):
    rule = define(GROWING.format(step))
    runs = [longodds.simulate(rule, games=300, seed=1, backend=b) for b in ("compiled", "python")]
    assert runs[0].counts == runs[1].counts
    assert "line 4, a number overflows 64 bits" in capsys.readouterr().err


def test_a_number_that_would_fill_the_memory_is_an_error():
    with pytest.raises(RuleError, match="line 3, in deal 0 of seed 1: a number overflows"):
        longodds.simulate(define(GROWING.format("x ** 2")), games=10, seed=1)


def test_a_game_that_outgrows_the_scratch_memory_is_still_right():
    def rule(deck):
        card = deck.draw()
        return len([0] * (5_000_000 if card.rank == 1 else 1)) + card.suit

    runs = [longodds.simulate(rule, games=40, seed=1, backend=b) for b in ("compiled", "python")]
    assert runs[0].counts == runs[1].counts
    assert max(runs[0].counts) >= 5_000_000


@pytest.mark.parametrize(
    "line",
    [
        "row.sort()",
        slow("row.sort(key=lambda rank: -rank)"),
        slow("heapq.heapify(row)"),
        slow("heapq.heappush(row, 0)"),
    ],
)
def test_a_list_is_left_as_cpython_leaves_it_by_an_error_that_is_caught(line):
    rule = define(f"""
        import heapq
        def rule(deck):
            row = [None if card.rank < 4 else card.rank for card in deck.deal(7)]
            try:
                {line}
            except TypeError:
                pass
            return sum((rank or 1) * 14**place for place, rank in enumerate(row))
    """)
    runs = [longodds.simulate(rule, games=300, seed=1, backend=b) for b in ("compiled", "python")]
    assert runs[0].counts == runs[1].counts


@pytest.mark.parametrize(
    "line, advice",
    [
        ("total = len(list({card.name, 'AS'})[0])", "sorted"),
        ("import re; total = len(re.findall('A', card.name))", "findall is called"),
        ("total = card.rank % 2 ** 70", "smaller"),
        ("SEEN.append(1); total = 1", "copy"),
    ],
)
def test_a_rule_that_cannot_be_compiled_runs_after_one_notice(line, advice, capsys):
    rule = define(f"""
        SEEN = []
        def rule(deck):
            card = deck.draw()
            {line}
            return total
    """)
    result = longodds.simulate(rule, games=50, seed=1, threads=1)
    (notice,) = capsys.readouterr().err.splitlines()
    assert (result.backend, result.games) == ("python", 50)
    assert advice in notice
    assert "line 4" in notice


def test_the_step_limit_falls_on_the_same_games_in_both_back_ends():
    def rule(deck):
        rank = deck.draw().rank
        while rank == 1:
            pass
        for _ in range(rank):
            pass
        return True

    runs = [
        longodds.simulate(rule, games=500, seed=1, max_steps=12, backend=b)
        for b in ("compiled", "python")
    ]
    ranks = longodds.simulate(lambda deck: deck.draw().rank, games=500, seed=1).counts
    for run in runs:
        assert run.unfinished == ranks[1] + ranks[13]
        assert run.counts == {1: 500 - run.unfinished}
        assert run.probability.high == 1


def test_a_loop_without_source_or_in_a_method_is_stopped_too():
    namespace = {"__name__": "typed"}
    exec("def rule(deck):\n    while True: deck.left", namespace)
    in_method = define("""
        class Table:
            def spin(self):
                while True:
                    self.turns = 1
        def rule(deck):
            return Table().spin()
    """)
    for rule in (namespace["rule"], in_method):
        assert longodds.simulate(rule, games=3, max_steps=100).unfinished == 3


def test_edits_take_effect_within_one_process(write):
    for bonus, base, helper in ((1, 10, 100), (2, 10, 100), (2, 20, 100), (2, 20, 200)):
        write(f"BONUS = {bonus}\ndef extra(): return {helper} + BONUS", "house.py")
        write(f"from house import extra\ndef rule(deck): return {base} + extra()")
        result = longodds.simulate("rules.py", games=5)
        assert (result.counts, result.backend) == ({bonus + base + helper: 5}, "compiled")


def test_a_function_whose_file_has_changed_runs_as_it_was_defined(tmp_path):
    file, namespace = tmp_path / "old.py", {"__name__": "old"}
    file.write_text("def rule(deck):\n    return 1\n")
    exec(compile(file.read_text(), str(file), "exec"), namespace)
    file.write_text("def rule(deck):\n    return 22\n")
    assert longodds.simulate(namespace["rule"], games=3).counts == {1: 3}


def test_a_notebook_cell():
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell()
    shell.run_cell("import math, longodds\ndef rule(deck):\n    return math.floor(N) + deck.left")
    for n in (1, 2):
        result = shell.run_cell(f"N = {n}\nlongodds.simulate(rule, games=4)").result
        assert (result.counts, result.backend) == ({52 + n: 4}, "compiled")


def test_the_result_of_a_later_recursive_call_is_not_saved_by_an_earlier_one():
    rule = define("""
        def reaches(goal, values):
            return goal == 0 or (
                bool(values)
                and (reaches(goal - values[0], values[1:]) or reaches(goal, values[1:]))
            )
        def rule(deck):
            return reaches(9, [deck.draw().rank for _ in range(3)])
    """)
    assert longodds.exact(rule).probability == Fraction(1956, 5525)


def test_is_on_cards_compiles_where_a_move_may_also_be_a_word():
    rule = define("""
    def rule(deck, player):
        pile = deck.deal(2)
        for _ in range(3):
            move = player.choose([(pile[-1], 0), "draw"])
            if move == "draw":
                pile.append(deck.draw())
                continue
            card, _ = move
            if pile[-1] is card:
                pile.insert(0, card)
        return len(pile) + pile[0].rank
    """)
    assert_native_equals_cpython(setup_of(rule), player="random")
