"""A kernel gives the same results compiled and in CPython, and so does a game that it steps."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np
import pytest
from helpers import define, go_native, setup_of
from random_tables import random_table

import longodds
from longodds.compiler.kernels import language
from longodds.compiler.kernels.calls import Kernel
from longodds.compiler.kernels.card_codes import CardCode, CardNumbers
from longodds.compiler.kernels.games import CHOICE, DEFERRED, GameState
from longodds.compiler.kernels.language import (
    Bytes,
    Floats,
    Int32s,
    Int64s,
    UInt32s,
    WideIntegers,
    clear,
    not_inlined,
    scratch,
    view,
)
from longodds.compiler.kernels.plain_game import PlainGame
from longodds.compiler.kernels.values import KernelError
from longodds.compiler.native.steppable import GameKernel, SteppableGame
from longodds.compiler.pipeline import lower
from longodds.model.outcomes import first_value
from longodds.model.players import Player
from longodds.reference.referee import Referee, deck_for

EDGES = [0, 1, -1, 7, -7, 63, 2**31, 2**32 - 1, 2**62 + 3, 2**63 - 1, -(2**63) + 1]


def both(function, monkeypatch, **constants):
    """Returns the kernel compiled, and the same kernel as `LONGODDS_DEBUG=cpython` runs it."""
    compiled = Kernel(function, **constants)
    with monkeypatch.context() as patched:
        patched.setenv("LONGODDS_DEBUG", "cpython")
        return compiled, Kernel(function, **constants)


def kernel_of(body, head="a: int, b: int", result="int"):
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    imports = f"import math\nfrom {language.__name__} import *\n"
    return define(f"{imports}def kernel({head}) -> {result}:\n{lines}", "kernel")


@pytest.mark.parametrize(
    "expression",
    [
        "wrap(a + b) ^ wrap(a - b) ^ wrap(a * b) ^ ~a ^ -b",
        "(a // b) ^ (a % b) if b else 0",
        "wrap(a << (b & 63)) ^ a >> (b & 63) ^ logical_shift(a, 1 + (b & 31))",
        "wrap(unsigned(a) * unsigned(b) >> 64) ^ (unsigned(a) < unsigned(b))",
        "wrap(a * 0xBF58476D1CE4E5B9) + 0 * (a < 2**70)",
        "min(a, b, 5) ^ max(a, b) ^ abs(a)",
        "trailing_zeros(a) + abs(a).bit_count() * 100 + abs(b).bit_length() * 10_000",
        "(a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a >= b) + 32 * (0 < a < b)",
        "(a and b) ^ (a or 5) ^ (not a) ^ bool(b) ^ (a in (1, b)) ^ (3, 5, 8, 13)[a & 3]",
        "int(math.sqrt(a & 0xFFFF) * 1000 - (b & 255) / 8) + (max(float(a & 7), 2.5) > 2.5)",
    ],
)
def test_arithmetic_is_pythons(expression):
    function = kernel_of(f"return {expression}")
    kernel = Kernel(function)
    assert [kernel(a=a, b=b) for a in EDGES for b in EDGES] == [
        function(a, b) for a in EDGES for b in EDGES
    ]


def test_loops_branches_and_swaps():
    function = kernel_of(
        "total, last, pair = 0, -1, (a, b)\n"
        "for outer in range(a):\n"
        "    before = total\n"
        "    for inner in range(b, outer - 1, -2):\n"
        "        if inner == 5:\n"
        "            continue\n"
        "        if (square := inner * inner) > 70 + outer:\n"
        "            break\n"
        "        total += square\n"
        "        b -= 1\n"
        "    else:\n"
        "        pair = pair[1], pair[0] + before\n"
        "    total, last = total + last, total\n"
        "    while True:\n"
        "        found = total % 7\n"
        "        if found < 3:\n"
        "            break\n"
        "        total += 1\n"
        "    last += found\n"
        "return total * 1_000_003 + last * 1009 + pair[0] - pair[1]"
    )
    kernel, cases = Kernel(function), [(a, b) for a in range(7) for b in range(12)]
    assert [kernel(a=a, b=b) for a, b in cases] == [function(a, b) for a, b in cases]


class Span(NamedTuple):
    weight: float
    places: tuple[int, ...]


class Sums(NamedTuple):
    count: int
    total: float
    is_odd: bool


class Counter:
    def __init__(self, step):
        self.count, self._step = 0, step

    def add(self):
        self.count += self._step

    @property
    def is_odd(self):
        return self.count % 2 == 1


class DoubleCounter(Counter):
    def add(self):
        super().add()
        self.count += 2


@not_inlined
def _fill(numbers, value, scale):
    for place in range(len(numbers)):
        numbers[place] = int(value * scale) + place
    return len(numbers)


def mixed(
    spans: Sequence[Span], values: Floats, out: Int32s, ask: Callable[[], int], step: int
) -> Sums:
    counter, total, spare = DoubleCounter(step), 0.0, scratch(Int32s, 4)
    for weight, places in spans:
        counter.add()
        for place in places:
            total += weight * values[place]
    counter.count += _fill(spare, -3, 2.0) + _fill(spare[2:], ask(), 0.5)
    clear(out)
    out[1:5] = spare
    view(Bytes, out)[0] = 200
    return Sums(counter.count + view(UInt32s, out)[1] % 1000, total, counter.is_odd)


def test_records_arrays_objects_and_calls(monkeypatch):
    spans = [Span(0.5, (0, 2)), Span(-2.0, ()), Span(4.0, (1,))]
    for kernel in both(mixed, monkeypatch, step=3):
        out = np.ones(6, np.int32)
        sums = kernel(spans=spans, values=np.array([1.0, 0.25, 8.0]), out=out, ask=lambda: 40)
        assert sums == Sums(21 + (2**32 - 6) % 1000, 5.5, True)
        assert out.tolist() == [200, -6, -5, 20, 21, 0]
        bound = kernel.bind(spans=spans, values=[1.0, 0.25, 8.0], ask=lambda: 40)
        assert bound(out=out) == bound.bind(out=out)() == sums


def wide_sum(numbers: Int64s, out: Int64s, limbs: int) -> None:
    total = WideIntegers(out, limbs).zero
    for place in range(len(numbers) // limbs):
        total += WideIntegers(numbers, limbs)[place] * (place - 1)
    WideIntegers(out, limbs)[0] = total


@pytest.mark.parametrize("limbs", [1, 2, 3, 5])
def test_wide_integers_wrap_round(limbs, monkeypatch):
    values = [Random(place).getrandbits(64 * limbs) for place in range(9)]
    data = bytearray(b"".join(value.to_bytes(8 * limbs, "little") for value in values))
    for kernel in both(wide_sum, monkeypatch, limbs=limbs):
        kernel(numbers=np.frombuffer(data, np.int64), out=(out := np.zeros(limbs, np.int64)))
        total = sum(value * (place - 1) for place, value in enumerate(values))
        assert int.from_bytes(out.tobytes(), "little") == total % 2 ** (64 * limbs)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("total = 0\nfor step in range(a):\n    total += 0.5\nreturn 0", "given a wider value"),
        ("pair = (a, b) if a else a\nreturn pair", "differ in type"),
        ("return math.gcd(a, b)", "cannot be compiled"),
        ("return (a, b)[a]", "can be indexed by a variable"),
        ("return 1.5 << a", "cannot be applied to double"),
        ("assert a\nreturn 0", "not in the kernel language"),
        ("numbers = [a, b]\nreturn numbers[0]", "not in the kernel language"),
        ("print(a)\nreturn 0", "cannot be compiled"),
        ("print('here')\nreturn 0", "cannot be compiled"),
        ("return kernel(a - 1, b) if a else 0", "calls itself"),
    ],
)
def test_what_the_language_lacks_is_refused_with_its_line(body, message):
    with pytest.raises(KernelError, match=rf"^<cell \w+>, line \d+: .*{message}"):
        Kernel(kernel_of(body))


def test_arguments_are_checked():
    kernel = Kernel(kernel_of("return a[0]", "a: Int64s"))
    with pytest.raises(TypeError, match="an array of int64"):
        kernel(a=np.zeros(4, np.int32))
    with pytest.raises(TypeError, match="contiguous"):
        kernel(a=np.zeros(4, np.int64)[::2])
    with pytest.raises(TypeError, match="kernel takes a"):
        kernel(b=[1])


def every_pick(game: GameState, deal: int, skipped: int, outcomes: Int64s) -> int:
    """Clones a game after so many picks, and plays each option out twice over."""
    pause = game.start(5, deal)
    for _ in range(skipped):
        if pause.kind == CHOICE:
            pause = game.step(pause.value - 1)
    if pause.kind != CHOICE:
        outcomes[0] = outcomes[1] = pause.value
        return 1
    game.clone()
    for place in range(2 * pause.value):
        game.resume()
        later = game.step(place % pause.value)
        while later.kind == CHOICE:
            later = game.step(0)
        outcomes[place] = later.value
    return pause.value


class OnePick(Player):
    def __init__(self, skipped, pick):
        self.skipped, self.pick = skipped, pick

    def _pick(self, choices):
        self.skipped -= 1
        return choices - 1 if self.skipped >= 0 else self.pick if self.skipped == -1 else 0


def judge(outcome):
    return hash(first_value(outcome)) % 1000 if not isinstance(outcome, int) else int(outcome)


LONG_GAME = """
def rule(deck, player):
    pile, other, total = deck.deal(3, face_down=True), deck.another(), 0
    for turn in range(4):
        rolls = [deck.roll(6) for _ in range(25)]
        pick = player.choose(3, view=other.draw())
        deck.put_back([deck.turn(pile.pop(pick))])
        pile += deck.deal(1, face_down=True)
        deck.shuffle(pile)
        total = total * 7 + rolls[pick] + pile[0].rank + sum(c.rank for c in deck.deal(20))
    return total
"""


@pytest.mark.parametrize("number", [*range(6), "long"])
def test_a_clone_plays_on_as_the_game_would_from_its_start(number):
    if number == "long":
        setup = setup_of(define(LONG_GAME), packs=2)
    else:
        drawn = random_table(Random(f"clone {number}"), number % 2)
        setup = setup_of(define(drawn.source), **drawn.deck)
    program, referee = lower(setup), Referee(setup)
    numbers = CardNumbers(setup.pack, CardCode.of(program.faces, False))
    native = partial(SteppableGame, program=program, setup=setup, judge=judge)
    plain = partial(PlainGame, Referee(setup), numbers, judge)
    kernels = [GameKernel(every_pick, one, plain, 10_000) for one in (native, None)]
    for deal in range(12):
        skipped, found = deal % 3, []
        for kernel in kernels:
            outcomes = np.zeros(64, np.int64)
            options = kernel(deal=deal, skipped=skipped, outcomes=outcomes)
            found.append(outcomes[: 2 * options].tolist())
        replayed = plain()
        players = (OnePick(skipped, pick) for pick in range(options))
        games = (referee.play(deck_for(setup, 5, deal), player, deal) for player in players)
        expected = [replayed._score(outcome) for outcome in games]
        assert found == [expected * 2] * 2 and DEFERRED not in expected


def _positions_aside(result):
    return [(deal.verdict, deal.score) for deal in result.deals]


QUESTIONS = {
    "graph": lambda: longodds.exact("red-black", ranks=3, suits=2).distribution,
    "merge": lambda: longodds.exact("no-equal-neighbours", ranks=4, suits=3).distribution,
    "trials": lambda: (
        longodds.simulate(
            "golf", ranks=10, player="lookahead", effort=20, games=2, seed=1, threads=1
        ).distribution
    ),
    "search": lambda: [
        _positions_aside(longodds.solve("aces-up", ranks=3, seed=1, deal=deal)) for deal in range(4)
    ],
    "klondike": lambda: [
        (deal.verdict, deal.positions, deal.moves)
        for deal in longodds.solve("klondike", seed=1, deal=3).deals
    ],
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_each_engines_kernel_runs_in_cpython(name, monkeypatch):
    go_native(monkeypatch)
    expected, calls, call = QUESTIONS[name](), [], Kernel._call_in_cpython
    monkeypatch.setenv("LONGODDS_DEBUG", "cpython")
    monkeypatch.setattr(Kernel, "_call_in_cpython", lambda *args: calls.append(1) or call(*args))
    assert QUESTIONS[name]() == expected and calls
