"""Holds the plain twins and small tools that several test modules share."""

import hashlib
import linecache
import math
import textwrap
import time
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import permutations
from pathlib import Path

import psutil

from longodds import Deck, Player
from longodds.api.games import find_game
from longodds.compiler.kernels.games import NOT_COUNTED, UNFINISHED
from longodds.compiler.masked.plan import Plan
from longodds.compiler.pipeline import lower
from longodds.engines.exact.attempts import CompiledAttempts
from longodds.engines.exact.budget import Budget, Meter
from longodds.engines.exact.engine import count
from longodds.engines.exact.markov import building, model
from longodds.engines.exact.sweeping import sweep
from longodds.engines.question import Question
from longodds.engines.simulate.job import Job
from longodds.model.outcomes import LEFT_OUT, read_reports
from longodds.model.players import PlayerKind
from longodds.reference.referee import Referee

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests/data"


def misleading(name):
    """The address of a rule that once got a wrong or misleading answer."""
    return f"{DATA / 'faults' / 'misleading.py'}:{name}"


def define(source, name="rule"):
    """A function from source text, as a notebook cell would make it."""
    source = textwrap.dedent(source).lstrip("\n")
    file = f"<cell {hashlib.sha256(source.encode()).hexdigest()[:12]}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    namespace = {"__name__": "cell"}
    exec(compile(source, file, "exec"), namespace)
    return namespace[name]


def rule_of(*lines):
    """Returns the rule whose body has these lines."""
    return define("def rule(deck, player):\n" + "".join(f"    {line}\n" for line in lines))


def setup_of(game, options=None, **deck):
    return find_game(game).setup(options, **deck)


def question_of(setup, player="first", **details):
    return Question.of(setup, PlayerKind(player), **details)


def job_of(setup, player="first", effort=0, **details):
    return Job(question_of(setup, player, effort=effort), **details)


def go_native(monkeypatch, size=0):
    """Sends counts above this size to native code. By default that is all, and infinity is none."""
    monkeypatch.setattr(building, "NATIVE_WORK", size)
    monkeypatch.setattr(model, "NATIVE_LINKS", size)
    monkeypatch.setattr(sweep, "NATIVE_DECKS", size)
    monkeypatch.setattr(sweep, "NATIVE_SHARE", 0)


def by_compiled_rule(question, plan=None, **limits):
    """Returns the count that the compiled rule gives, or None if it cannot count this game."""
    meter, program = Meter(Budget(**limits)), lower(question.setup)
    attempts = CompiledAttempts(question, program, meter, plan or Plan())
    if not attempts.setting.is_countable:
        return None
    steps = attempts.steps()
    try:
        while True:
            next(steps)
    except StopIteration as done:
        return done.value


def assert_native_equals_cpython(
    setup, backend="compiled", player="first", deals=100, seed=7, start=0
):
    job, referee = job_of(setup, player, backend=backend), Referee(setup)
    runner = job.runner()
    expected = [referee.play_deal(seed, deal, job.seat) for deal in range(start, start + deals)]
    assert runner.backend == backend
    assert raw_outcomes(runner, seed, start, deals) == expected


def raw_outcomes(runner, seed, start, deals):
    """As compiled code gives them, so that a game quietly handed back to CPython cannot hide a
    fault."""
    played = runner.batch(seed, start, start + deals)
    outcomes = played.outcomes.tolist()
    if played.entries:
        alone = [runner.batch(seed, deal, deal + 1).entries for deal in range(start, start + deals)]
        outcomes = [
            code if code < 0 else read_reports(report for report, _, _ in entries)
            for code, entries in zip(outcomes, alone, strict=True)
        ]
    return [{UNFINISHED: None, NOT_COUNTED: LEFT_OUT}.get(one, one) for one in outcomes]


def every_order(setup):
    """The exact distribution, by playing every order of a small deck."""
    referee = Referee(setup)
    orders = set(permutations(setup.pack.cards))
    with referee.seated():
        scores = [referee.play(Deck(setup.pack, order=o), Player(), o) for o in orders]
    counts = Counter(map(int, scores))
    return {score: Fraction(count, len(orders)) for score, count in counts.items()}


def assert_counted_equals_cpython(setup):
    counted = count(question_of(setup, "first"), Budget())
    assert not counted.remarks, counted.remarks  # which would mean that it was replayed
    assert counted.distribution == every_order(setup)


def assert_agrees(estimate, value, low=None, high=None):
    """Within about four standard errors, counting those of a published interval too."""
    ours = (estimate.high - estimate.low) / 2
    theirs = 0 if low is None else (high - low) / 2
    assert abs(estimate.value - float(value)) <= 2 * math.hypot(ours, theirs)


def assert_holds(result, truth):
    """A result of `rare` is sound, within a factor of two, and agrees with the truth."""
    assert result.splitting.trouble is None
    assert result.probability.high < 2 * result.probability.low
    assert_agrees(result.probability, truth)


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    """Of a `psutil.Process`. In a container, nothing may come to collect an orphan."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def workers_among(processes):
    """Returns the `psutil.Process`es that are workers, and not resource trackers."""
    found = []
    for process in processes:
        with suppress(psutil.Error):
            found += [process] * ("--process-name" in process.cmdline())
    return found
