"""Finds the largest prize and penalty of a rule, which a sample may never meet."""

import ast
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from random import Random
from weakref import WeakKeyDictionary

from longodds import cache
from longodds.compiler.ir.program import Program
from longodds.compiler.passes.prizes import Extremes, Interval, likely_extremes
from longodds.compiler.pipeline import analyse
from longodds.errors import LongoddsError
from longodds.model.deck import Deck
from longodds.model.games import Setup
from longodds.model.outcomes import LeftOut, Value, measures_of
from longodds.model.players import Player, RandomPlayer
from longodds.model.reach import users_functions
from longodds.model.source import syntax
from longodds.reference.fingerprint import data_fingerprint, function_fingerprint
from longodds.reference.luck import Luck, LuckyTable
from longodds.reference.referee import Referee
from longodds.runtime.work import setup_identity
from longodds.stopping import for_at_most, seconds_left
from longodds.version import __version__

BOUNDLESS = 1e18  # A score beyond this is near the largest allowed, and is taken to have no limit.
# These are limits. The work is counted in draws and rolls.
_LUCKY_GAMES, _LUCKY_WORK = 1500, 60_000
_MOST_SECONDS = 1.5  # This limit is for games that are very slow.
_known_extremes: WeakKeyDictionary[Setup, Extremes] = WeakKeyDictionary()
# Every position of a game shares these, so advice plays them once and not for each option.
_known_lucky_extremes: WeakKeyDictionary[Setup, Extremes] = WeakKeyDictionary()


def score_extremes(setup: Setup) -> Extremes:
    """Returns about the lowest and highest scores of each measure that one game might give."""
    if setup not in _known_extremes:
        program = analyse(setup).outcome
        if isinstance(program, Program):
            found = likely_extremes(program, setup.options)
        else:
            amounts = [0.0, *_amounts_written(setup)]
            found = {None: Interval(min(amounts), max(amounts))}
        if (whole_game := setup.origin or setup) not in _known_lucky_extremes:
            _known_lucky_extremes[whole_game] = _lucky_extremes(whole_game)
        for measure, extremes in _known_lucky_extremes[whole_game].items():
            found[measure] = extremes.join(found.get(measure))
        _known_extremes[setup] = found
    return _known_extremes[setup]


def _lucky_extremes(setup: Setup) -> Extremes:
    """Returns the extremes of the lucky games, from the cache if this rule has played them before.

    Only a rule that compiles is cached, since any other may read a file or a clock.
    """
    seconds, key = min(_MOST_SECONDS, max(seconds_left() / 2, 0.3)), None
    if isinstance(analyse(setup).outcome, Program):
        policy = setup.game.policy and function_fingerprint(setup.game.policy.function)
        meaning = "lucky games", __version__, setup_identity(setup), policy
        key = data_fingerprint(meaning).removeprefix("sha256:")
        if stored := cache.fetch(key):
            return {measure: Interval(*ends) for measure, ends in json.loads(stored).items()}
    found: Extremes = {}
    for measure, score in _lucky_scores(setup, seconds):
        found[measure] = Interval(score, score).join(found.get(measure))
    if key and seconds == _MOST_SECONDS:
        cache.store(key, json.dumps(found).encode())
    return found


def _lucky_scores(setup: Setup, seconds: float) -> Iterator[tuple[str, float]]:
    """Yields each measure of some lucky games.

    These show prizes that are built up by degrees, as in a long bonus round, which reading the rule
    would miss.
    """
    referee, luck = Referee(setup), Luck(setup.game.rule, setup.options, Random(0))
    scores: list[tuple[str, Value]] = []
    with for_at_most(seconds), referee.seated():
        for deal in range(_LUCKY_GAMES):
            luck.start_game()
            deck = Deck(setup.pack, table=LuckyTable(setup.pack, luck, deal))
            player = Player() if setup.game.policy or deal % 2 else RandomPlayer(0, deal)
            with suppress(LongoddsError):
                outcome = referee.play(deck, player, "a lucky game")
                luck.work += _LUCKY_WORK // 10 if outcome is None else 0
                scores += [] if isinstance(outcome, LeftOut | None) else measures_of(outcome)
            if luck.work > _LUCKY_WORK:
                break
    return ((name, float(score)) for name, score in scores if not isinstance(score, str))


def _amounts_written(setup: Setup) -> Iterator[float]:
    """Yields the numbers in a rule's source that might be part of a score.

    It is for a rule that does not compile.
    """
    for function in users_functions(setup.game.rule):
        if tree := syntax(function):
            yield from _amounts(tree, {**function.__globals__, **setup.options})


def _amounts(node: ast.AST, names: Mapping[str, object]) -> Iterator[float]:
    """Yields the numbers in a piece of syntax.

    It leaves out those that are only compared, or are given to `range` or a die.
    """
    inner: list[ast.AST] = [*ast.iter_child_nodes(node)]
    match node:
        case ast.Constant(value=value):
            yield from _numbers_in(value)
        case ast.Name(id=name):
            yield from _numbers_in(names.get(name))
        case ast.UnaryOp(op=ast.USub()):
            yield from (-number for number in _amounts(node.operand, names))
            return
        case ast.BinOp(op=ast.Sub()) | ast.AugAssign(op=ast.Sub()):
            yield from (-number for number in _amounts(inner.pop(), names))
        case ast.BinOp(op=ast.Pow(), left=ast.Constant(int(a)), right=ast.Constant(int(b))):
            yield from _numbers_in(a ** min(b, 64))
        case ast.Compare() | ast.Call(func=ast.Name("range") | ast.Attribute(attr="roll")):
            return
        case ast.BinOp(op=ast.Mod() | ast.Div() | ast.FloorDiv()):
            inner.pop()
        case ast.FunctionDef(body=body):
            inner = [*body]
    for child in inner:
        yield from _amounts(child, names)


def _numbers_in(value: object, depth: int = 0) -> Iterator[float]:
    if isinstance(value, int | float) and abs(value) < BOUNDLESS:
        yield float(value)
    elif isinstance(value, Mapping | Sequence) and not isinstance(value, str) and depth < 3:
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _numbers_in(part, depth + 1)
