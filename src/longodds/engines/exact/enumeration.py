"""Counting by replay: run the rule as written on every run of events. Slow, and plainly right."""

import ast
import math
import random
from collections import Counter
from collections.abc import Iterable, MutableSequence
from fractions import Fraction
from types import FunctionType
from typing import Any

from longodds.engines.exact.budget import Meter, OverBudget
from longodds.errors import Refusal
from longodds.model.cards import Card, Pack
from longodds.model.chance import Awaits
from longodds.model.deck import Deck, EmptyDeck, Misplay, Player
from longodds.model.reach import Reach
from longodds.model.source import syntax
from longodds.reference.purity import Memory
from longodds.reference.referee import Referee

Script = tuple[Card | int, ...]
Distribution = dict[int, Fraction]
MAX_EVENTS = 250
_GAMES_A_SECOND = 100_000  # more than CPython manages, so that only the hopeless is refused early
# A game is cut short at each fork, which may leave a mark that no whole game would.
_ALL_CHECKED, _SAMPLED = 100, 37
LEAKY_SHUFFLE = (
    "best play is refused where a choice can follow deck.shuffle, whose order would leak"
)


class _Fork(BaseException):
    """The script has run out. `ways` weighs what may happen next."""

    def __init__(self, kind: Awaits, ways: dict[Any, int]) -> None:
        self.kind, self.ways = kind, ways


class _ScriptedDeck(Deck):
    """Its `_cards` are those that are left, in no order."""

    def __init__(self, pack: Pack, script: Script) -> None:
        super().__init__(pack)
        self.out: list[Card] = []
        self.events, self.shuffled = iter(script), False

    @property
    def left(self) -> int:
        return len(self._cards)

    @property
    def size(self) -> int:
        return self._pack.size

    def event(self, kind: Awaits, count: int) -> Any:
        if (event := next(self.events, None)) is None:
            left = Counter(self._cards)
            raise _Fork(kind, left if kind is Awaits.CARD else dict.fromkeys(range(count), 1))
        return event

    def draw(self) -> Card:
        if not self.left:
            raise EmptyDeck
        card = self.event(Awaits.CARD, 0)
        if card not in self._cards:
            raise _unrepeatable("the same cards led to another game")
        self.out.append(self._cards.pop(self._cards.index(card)))
        return self.out[-1]

    def shuffle(self, cards: MutableSequence[Any]) -> None:
        self.shuffled |= len(cards) > 1
        for place in range(len(cards) - 1):
            other = place + self.event(Awaits.NUMBER, len(cards) - place)
            cards[place], cards[other] = cards[other], cards[place]

    def put_back(self, cards: Iterable[Card]) -> None:
        for card in cards:
            if card not in self.out:
                raise Misplay(f"put back {card!r}, which is not a card that is out of the deck")
            self.out.remove(card)
            self._cards.append(card)


class _ScriptedPlayer(Player):
    def __init__(self, deck: _ScriptedDeck) -> None:
        self._deck = deck

    def _pick(self, choices: int) -> int:
        return int(self._deck.event(Awaits.CHOICE, choices))


class _Story:
    """Names the game in an error message, at no cost unless there is one."""

    def __init__(self, script: Script) -> None:
        self._script = script

    def __str__(self) -> str:
        return "the game that draws " + " ".join(
            str(event) for event in self._script if isinstance(event, Card)
        )


class Enumeration:
    """`means` holds, for each script that ends at a choice, the mean score after each pick."""

    def __init__(self, referee: Referee, player: str, sign: int, meter: Meter) -> None:
        self._referee, self._player, self.sign, self._meter = referee, player, sign, meter
        rule = referee.setup.game.rule
        self._memory, self._plays = Memory(rule), 0
        self._samples: list[tuple[Script, int]] = []
        if referee.setup.pack.has_copies and _follows_returned_cards(rule):
            raise Refusal(
                "there is no exact answer, since the rule uses `is` where equal cards are put back"
            )
        self.means: dict[Script, list[Fraction]] = {}
        self.chooses = False
        with referee.seated():
            if self._guess_size() > 10 * _GAMES_A_SECOND * meter.seconds_left:
                raise OverBudget("there are far too many orders of the cards to replay them all")
            self.distribution = self._count(())
            self._check_memory()
            for script, score in reversed(self._samples):
                if self._play(script) != score:
                    raise _unrepeatable(f"{_Story(script)} went two ways")

    def _check_memory(self) -> None:
        if change := self._memory.change():
            raise _unrepeatable(change)

    def _play(self, script: Script) -> int | _Fork:
        deck = _ScriptedDeck(self._referee.setup.pack, script)
        self._plays += 1
        if self._plays < _ALL_CHECKED or self._plays % _SAMPLED**2 == 0:
            self._check_memory()
        try:
            score = self._referee.play(deck, _ScriptedPlayer(deck), _Story(script))
        except _Fork as fork:
            if len(script) >= MAX_EVENTS:
                raise OverBudget(
                    f"a game can go on for over {MAX_EVENTS} draws and choices"
                ) from None
            if fork.kind is Awaits.CHOICE:
                self.chooses = True
                if deck.shuffled and self._player == "best":
                    raise Refusal(LEAKY_SHUFFLE) from None
                if self._player == "first":
                    fork.ways = {0: 1}
            return fork
        if score is None:
            raise Refusal("some games pass the step limit, so there is no exact answer")
        return int(score)

    def awaits(self, script: Script) -> Awaits:
        fork = self._play(script)
        return fork.kind if isinstance(fork, _Fork) else Awaits.NOTHING

    def _guess_size(self) -> float:
        """Knuth's estimate of the size of the tree, from a few random paths."""
        dice, sizes = random.Random(0), []
        for _ in range(5):
            script: Script = ()
            size = 0.0
            while isinstance(fork := self._play(script), _Fork) and size < 30:
                size += math.log10(len(fork.ways))
                script += (dice.choice(list(fork.ways)),)
            sizes.append(10**size)
        return sum(sizes) / len(sizes)

    def _count(self, script: Script) -> Distribution:
        self._meter.count()
        fork = self._play(script)
        if not isinstance(fork, _Fork):
            if self._plays < _ALL_CHECKED or self._plays % _SAMPLED == 0:
                self._samples.append((script, fork))
            return {fork: Fraction(1)}
        outcomes = {event: self._count((*script, event)) for event in fork.ways}
        if fork.kind is Awaits.CHOICE and self._player == "best":
            means = [
                Fraction(sum(score * chance for score, chance in after.items()))
                for after in outcomes.values()
            ]
            self.means[script] = means
            return outcomes[max(outcomes, key=lambda pick: self.sign * means[pick])]
        total, mixed = sum(fork.ways.values()), Distribution()
        for event, after in outcomes.items():
            for score, chance in after.items():
                mixed[score] = mixed.get(score, 0) + chance * Fraction(fork.ways[event], total)
        return mixed


def _unrepeatable(cause: str) -> Refusal:
    return Refusal(f"there is no exact answer, since {cause}")


def _follows_returned_cards(rule: FunctionType) -> bool:
    """Whether it may ask which copy it has drawn again. A script says only which kind."""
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
    return asks and "put_back" in reach.names
