"""Counts by running the rule in CPython on every run of events. It is slow, and plainly right."""

import ast
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction
from types import FunctionType

from longodds.engines.exact.budget import Meter, OverBudget
from longodds.engines.exact.markov.solution import CHOICE_SWAYS_CONDITION
from longodds.engines.question import Question
from longodds.errors import Refusal
from longodds.model.observations import Observation, Pick
from longodds.model.outcomes import LEFT_OUT, Outcome, Score
from longodds.model.players import PlayerKind
from longodds.model.reach import Reach
from longodds.model.scripts import Script
from longodds.model.source import syntax
from longodds.reference.purity import GlobalState
from longodds.reference.referee import Referee
from longodds.reference.scripted import Fork, Look, Story, play_script

Distribution = dict[Outcome, Fraction]
History = tuple[Observation, ...]
# A game is a script, with the numerator and denominator of its chance.
Game = tuple[Script, int, int]
MAX_EVENTS = 250
_LEAST_WORK = 1  # This is far less than a game takes, so only a hopeless count is refused early.
# Global state is checked in the first games and in a sample of the rest. A game is cut short at
# each fork, which may leave a mark that no whole game would.
_ALL_CHECKED, _SAMPLED = 100, 37


class Enumerator:
    """An `Enumerator` replays every game as it is made, and leaves the answer in `distribution`.

    Best play makes one pick for all the games that look alike to the player. For each history that
    ends at a choice, `means` holds the mean worth after each pick, and `best` holds the pick to
    make.
    """

    def __init__(self, referee: Referee, question: Question, meter: Meter) -> None:
        self._referee, self._meter = referee, meter
        self._player, self.aim = question.player, question.aim
        setup, rule = referee.setup, referee.setup.game.rule
        self._memory, self._plays = GlobalState(rule), 0
        self._samples: list[tuple[Script, Outcome]] = []
        if _follows_returned_cards(rule, setup.pack.has_copies):
            raise Refusal(
                "there is no exact answer, since the rule uses `is` where equal cards are put back"
            )
        self.means: dict[History, list[Fraction]] = {}
        self.best: dict[History, int] = {}
        self.chooses = False
        scripts: Iterable[tuple[Script, Fraction]] = [((), Fraction(1))]
        if setup.start:
            scripts = setup.start.spelt_out(setup.pack, lambda card: card)
        games: list[Game] = []
        for script, chance in scripts:
            meter.count(bool(script), 50)
            games.append((script, *chance.as_integer_ratio()))
        with referee.seated():
            size = self._guess_size(games[0][0])
            if len(games) * size * _LEAST_WORK > meter.work_left:
                raise OverBudget("there are far too many orders of the cards to replay them all")
            self.distribution = self._count(games)
            self._check_memory()
            for script, outcome in reversed(self._samples):
                if self._play(script)[0] != outcome:
                    raise _unrepeatable(f"{Story(script)} went two ways")

    def _check_memory(self) -> None:
        """Refuses a rule that has changed some global state since the count began."""
        if change := self._memory.change():
            raise _unrepeatable(change)

    def _play(self, script: Script) -> tuple[Outcome | Fork, list[Observation]]:
        """Returns the outcome or fork that a script leads to, and the player's observations."""
        self._plays += 1
        if self._plays < _ALL_CHECKED or self._plays % _SAMPLED**2 == 0:
            self._check_memory()
        stop, table = play_script(self._referee, script)
        assert not isinstance(stop, Look)
        if stop is None:
            raise Refusal("some games pass the step limit, so there is no exact answer")
        if isinstance(stop, Fork):
            if len(script) >= MAX_EVENTS:
                raise OverBudget(f"a game can go on for over {MAX_EVENTS} draws and choices")
            if stop.source is None:
                self.chooses = True
                if self._player.takes_first:
                    stop.ways = {Pick(0): 1}
        return stop, table.observations

    def _guess_size(self, opening: Script) -> float:
        """Returns Knuth's estimate of the size of the tree, from a few random paths."""
        dice, sizes = random.Random(0), []
        for _ in range(5):
            script, size = opening, 0.0
            while isinstance(fork := self._play(script)[0], Fork) and size < 30:
                size += math.log10(len(fork.ways))
                script += (dice.choice(list(fork.ways)),)
            sizes.append(10**size)
        return sum(sizes) / len(sizes)

    def _count(self, games: list[Game]) -> Distribution:
        """Returns, for each outcome, the chance that one of these games is played and ends so."""
        # This has the numerators of the chances, by outcome and denominator.
        endings: Counter[tuple[Outcome, int]] = Counter()
        alike: defaultdict[tuple[History, int], list[Game]] = defaultdict(list)
        waiting = games[::-1]
        while waiting:
            script, top, bottom = game = waiting.pop()
            self._meter.count(1, 20 + 4 * len(script))
            stop, observations = self._play(script)
            if not isinstance(stop, Fork):
                endings[stop, bottom] += top
                if self._plays < _ALL_CHECKED or self._plays % _SAMPLED == 0:
                    self._samples.append((script, stop))
            elif stop.source is None and self._player is PlayerKind.BEST:
                alike[tuple(observations), len(stop.ways)].append(game)
            else:
                bottom *= sum(stop.ways.values())
                for event, ways in reversed([*stop.ways.items()]):
                    waiting.append(((*script, event), top * ways, bottom))
        parts = [(outcome, Fraction(top, bottom)) for (outcome, bottom), top in endings.items()]
        for (history, choices), group in alike.items():
            parts += self._choose(history, choices, group).items()
        mixed = Distribution()
        for outcome, chance in parts:
            mixed[outcome] = mixed.get(outcome, 0) + chance
        return mixed

    def _choose(self, history: History, choices: int, games: list[Game]) -> Distribution:
        """Finds the best pick for games that look alike, and returns the distribution after it."""
        afters = [
            self._count([((*script, Pick(pick)), top, bottom) for script, top, bottom in games])
            for pick in range(choices)
        ]
        counted = {sum(after.values()) - after.get(LEFT_OUT, 0) for after in afters}
        if len(counted) > 1:
            raise Refusal(CHOICE_SWAYS_CONDITION)
        worth, share = self.aim.worth, Fraction(counted.pop() or 1)
        means = self.means[history] = [
            sum(worth(outcome) * chance for outcome, chance in after.items()) / share
            for after in afters
        ]

        def rank(pick: int) -> tuple[Fraction, Score]:
            chances = afters[pick].items()
            tie_break = sum(self.aim.tie_break(outcome) * chance for outcome, chance in chances)
            return self.aim.direction * means[pick], tie_break

        self.best[history] = max(range(choices), key=rank)
        return afters[self.best[history]]


def _unrepeatable(cause: str) -> Refusal:
    return Refusal(f"there is no exact answer, since {cause}")


def _follows_returned_cards(rule: FunctionType, has_copies: bool) -> bool:
    """Returns whether the rule may ask which copy of a card it has drawn again.

    A script says only which kind of card that is.
    """
    reach = Reach(rule)
    nodes = [
        node
        for function in reach.functions
        if (tree := syntax(function))
        for node in ast.walk(tree)
    ]
    others = [
        other
        for node in nodes
        if isinstance(node, ast.Compare)
        for test, other in zip(node.ops, node.comparators, strict=True)
        if isinstance(test, ast.Is | ast.IsNot)
    ]
    asks = "id" in reach.names or any(not isinstance(other, ast.Constant) for other in others)
    return asks and "put_back" in reach.names and (has_copies or "another" in reach.names)
