"""Runs the checks on a game. Each gives a finding, and one that does not apply says why."""

import time
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial

from longodds.compiler.pipeline import may_choose
from longodds.engines.check.findings import Finding
from longodds.engines.exact.budget import Budget, Meter, worth_counting
from longodds.engines.exact.engine import by_replay, count
from longodds.engines.exact.formula import Formula, Wants
from longodds.engines.question import Question
from longodds.engines.simulate.job import Job, VectorKernel
from longodds.errors import LongoddsError, Refusal, RuleError
from longodds.model.cards import Card, Pack, so_many
from longodds.model.deck import Deck
from longodds.model.games import Setup
from longodds.model.outcomes import (
    LeftOut,
    Measures,
    Outcome,
    Value,
    first_value,
    in_order,
    outcome_text,
    scores_among,
)
from longodds.model.players import SEATS, Player, PlayerKind
from longodds.reference.referee import Referee
from longodds.reporting import Silence, listening, progress
from longodds.results.numbers import rounded
from longodds.results.result import Result
from longodds.runtime.goals import Goal
from longodds.runtime.run import run
from longodds.stopping import interruptible

BUDGET = Budget(seconds=4, megabytes=500)
DEALS, DEAL_SECONDS = 1000, 1.5
SUSPICIOUS = 1e-7  # A simulated count fails if it is less likely than this.
_SMALL_DECKS = ((3, 2), (2, 3), (4, 2), (2, 2), (2, 4), (3, 3), (6, 1), (2, 1))


class Checker:
    """A `Checker` runs every check on one setup, with the deals of one seed."""

    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup, self.seed = setup, seed
        own = setup.game.variants.default_player
        self._players = [own or PlayerKind.FIRST]
        if not own and may_choose(setup):
            self._players.append(PlayerKind.RANDOM)

    def findings(self) -> list[Finding]:
        """Runs the checks in order, and returns what they found."""
        found: list[Finding] = []
        checks = [self._native, self._brute_force, self._formula, self._simulation, self._decks]
        checks.append(self._hints)
        for done, check in enumerate(checks):
            progress("checking", done, len(checks))
            with listening(Silence()):
                found += check()
        return found

    def _sample(self, job: Job) -> Result:
        result = run(job, Goal(), self.seed, None, DEAL_SECONDS)
        if result.stopped == "interrupt":  # Ctrl-C was meant for the whole check.
            raise KeyboardInterrupt
        return result

    def _native(self) -> Iterator[Finding]:
        """Compares each compiled back end with CPython, deal for deal."""
        from longodds.engines.compiled import CompiledRunner

        for backend in ("compiled", "vector")[: 1 + bool(self.setup.game.extra(VectorKernel))]:
            name, player = f"CPython against {backend}", self._players[-1]
            try:
                runner = Job(Question.of(self.setup, player), backend).runner()
            except Refusal as refusal:
                yield Finding(name, "skipped", str(refusal))
                continue
            assert isinstance(runner, CompiledRunner)
            expected = self._plain_scores
            scores = interruptible(partial(runner.scores, self.seed, 0, len(expected)))
            pairs = zip(expected, scores, strict=True)
            wrong = [f"deal {deal}: {a} against {b}" for deal, (a, b) in enumerate(pairs) if a != b]
            yield _finding(name, wrong[:1], f"{so_many(len(expected), 'deal')}, score for score")

    @cached_property
    def _plain_scores(self) -> list[Outcome | None]:
        referee, began, scores = Referee(self.setup), time.monotonic(), []
        for deal in range(DEALS):
            scores.append(referee.play_deal(self.seed, deal, SEATS[self._players[-1]]))
            if time.monotonic() - began > DEAL_SECONDS:
                break
        return scores

    @cached_property
    def _small(self) -> tuple[Setup, Result, Result] | None:
        """Returns a setup that is small enough to replay every game of, or None if there is none.

        It comes with its answers by replaying and by merging states.
        """
        deadline = time.monotonic() + 2 * BUDGET.seconds
        for setup in _small_setups(self.setup):
            budget = replace(BUDGET, seconds=min(BUDGET.seconds, deadline - time.monotonic()))
            question = Question.of(setup, PlayerKind.BEST)
            try:
                replayed = by_replay(question, Meter(budget))
                return setup, replayed, count(question, BUDGET)
            except LongoddsError:
                continue
        return None

    @cached_property
    def _counted(self) -> Result | None:
        """Returns the exact answer for the game as it is, or None if that is not quick to count."""
        try:
            small_enough = worth_counting(self.setup)
            return count(Question.of(self.setup, PlayerKind.BEST), BUDGET) if small_enough else None
        except Refusal:
            return None

    def _brute_force(self) -> Iterator[Finding]:
        name = "exact against brute force"
        if self._small is None:
            yield Finding(
                name, "skipped", "no small deck was found on which every game can be replayed"
            )
        elif self._small[2].remarks:
            yield Finding(name, "skipped", self._small[2].remarks[0])
        else:
            setup, replayed, counted = self._small
            yield _finding(name, _differences(counted, replayed), f"every game on {setup.pack}")

    def _formula(self) -> Iterator[Finding]:
        name = "formula against exact"
        counted = [result for result in (self._small and self._small[2], self._counted) if result]
        pairs = [(formula, result) for result in counted if (formula := _by_formula(result.setup))]
        if pairs:
            wrong = [line for pair in pairs for line in _differences(*pair)]
            yield _finding(
                name, wrong, "on " + " and ".join(str(result.setup.pack) for _, result in pairs)
            )
        else:
            why = (
                "no deck was small enough to count"
                if self.setup.game.extra(Formula)
                else "this game has no formula"
            )
            yield Finding(name, "skipped", why)

    def _simulation(self) -> Iterator[Finding]:
        """Tests a simulation's counts against an exact distribution."""
        from scipy.stats import binomtest

        name = "exact against simulation"
        known = _by_formula(self.setup) or self._counted or (self._small and self._small[2])
        if not known or known.distribution is None:
            yield Finding(name, "skipped", "there is no exact distribution to compare with")
            return
        question = Question.of(known.setup, known.player_kind or PlayerKind.FIRST)
        sampled = self._sample(Job(question, strategy=known.strategy))
        counts, games, chances = sampled.counts or {}, sampled.counted, known.distribution
        if not games:
            yield Finding(name, "skipped", "the condition held in no game")
            return
        # Each score is tested, and so is each tail, since many small errors on one side add up.
        scores = in_order(chances.keys() | (counts.keys() if known.tail is None else set()))
        events = [[score] for score in scores] + [
            scores[:cut] for cut in range(2, len(scores), len(scores) // 20 + 1)
        ]
        wrong = []
        for event in events:
            seen, chance = (
                sum(counts.get(s, 0) for s in event),
                sum(chances.get(s, 0) for s in event),
            )
            if binomtest(seen, games, float(chance)).pvalue < SUSPICIOUS / len(events):
                label = f"score {event[0]}" if len(event) == 1 else f"scores up to {event[-1]}"
                wrong.append(
                    f"{label} came up {seen:,} times, not about {rounded(Fraction(chance) * games)}"
                )
        yield _finding(name, wrong[:1], f"{so_many(games, 'game')} on {known.setup.pack}")

    def _hints(self) -> Iterator[Finding]:
        from longodds.engines.check.hints import check_hints

        return check_hints(self.setup, self.seed)

    def _decks(self) -> Iterator[Finding]:
        """Plays sorted decks and random ones, and says whether any was won."""
        setup, referee = self.setup, Referee(self.setup)
        scores: list[Value] = []
        notes = []
        for label, order in _structured(setup.pack).items():
            deck = Deck(setup.pack, self.seed, order=order)
            try:
                score = referee.play(deck, Player(), f"the deck of {label}")
            except RuleError:
                if sorted(map(str, order)) == sorted(map(str, setup.pack.cards)):
                    raise
                notes.append(f"{label} fails")  # This is no real deck, so the rule is not at fault.
                continue
            scores += [] if isinstance(score, LeftOut | None) else [first_value(score)]
            said = outcome_text(score) if isinstance(score, Measures | Fraction) else score
            notes.append(f"{label} {'unfinished' if score is None else said}")
        yield Finding("structured decks", "pass", "scores: " + ", ".join(notes))

        runs = [self._sample(Job(Question.of(setup, player))) for player in self._players]
        seen = {score for result in runs for score in result.counts or ()}
        games, unfinished = (
            sum(result.games or 0 for result in runs),
            sum(result.unfinished for result in runs),
        )
        detail, numbers = so_many(games, "game"), scores_among(seen)
        if numbers:
            detail += f", scores {min(numbers)} to {max(numbers)}"
        if len(numbers) < len(seen):
            detail += f", {len(seen) - len(numbers):,} named outcomes"
        if games == sum(result.left_out for result in runs):
            yield Finding("random decks", "warning", f"{detail}; the condition held in none")
        elif unfinished:
            yield Finding(
                "random decks", "warning", f"{detail}; {unfinished:,} passed the step limit"
            )
        else:
            yield Finding("random decks", "pass", detail)

        wins, name = runs[0].wins, "a win can happen"
        if wins is None:
            yield Finding(
                name, "skipped", "no score is named as a win: see @longodds.game(wins=...)"
            )
        elif wins & (seen | set(scores)):
            yield Finding(
                name, "pass", "in a random deal" if wins & seen else "in a structured deck only"
            )
        else:
            best = min if setup.game.low_is_better else max
            numbers += scores_among(scores)
            nearest = f"; the best was {best(numbers)}" if numbers else ""
            yield Finding(name, "warning", f"the winning score was never reached{nearest}")


def _finding(name: str, wrong: list[str], detail: str) -> Finding:
    return Finding(name, "fail", "; ".join(wrong)) if wrong else Finding(name, "pass", detail)


def _by_formula(setup: Setup) -> Result | None:
    formula = setup.game.extra(Formula)
    try:
        result = formula.answer(setup, Wants(distribution=True)) if formula else None
    except Refusal:
        return None
    return result and replace(result, setup=setup)


def _differences(one: Result, other: Result) -> list[str]:
    """Returns a line for each way in which two exact answers disagree."""
    is_best = one.player_kind is PlayerKind.BEST
    # Equally good choices may spread the scores differently, so best play is judged by its aim.
    names = ["given", "probability", "mean", "distribution"]
    if is_best:
        names = ["given", "mean", *["probability"] * bool(one.setup.game.wins)]
    for name in names:
        ours, theirs = getattr(one, name), getattr(other, name)
        if ours != theirs:
            values = "" if name == "distribution" else f": {ours} against {theirs}"
            return [f"the {name} differs on {one.setup.pack}{values}"]
    pairs = zip(*((result.measures or {}).values() for result in (one, other)), strict=False)
    return [] if is_best else [line for pair in pairs for line in _differences(*pair)]


def _small_setups(setup: Setup) -> Iterator[Setup]:
    game, pack = setup.game, setup.pack
    if pack.size <= 8:
        yield setup
    if pack.names:
        for most in (2, 4, 8):
            names = tuple((name, min(count, most)) for name, count in pack.names)
            yield replace(setup, pack=replace(pack, names=names, packs=1))
        return
    for ranks, suits in _SMALL_DECKS:
        try:
            yield setup.with_deck(ranks, suits, game.variants.small)
        except LongoddsError:
            continue


def _structured(pack: Pack) -> dict[str, list[Card]]:
    """Returns some decks that shuffling would never give, by their labels."""
    cards = list(pack.cards)
    return {
        "sorted by suit": cards,
        "sorted by rank": sorted(cards, key=lambda card: card.rank),
        "reversed": cards[::-1],
        "one suit": [pack.card(card.rank, 0) for card in cards],
        "one rank": [pack.card(pack.ranks, card.suit) for card in cards],
    }
