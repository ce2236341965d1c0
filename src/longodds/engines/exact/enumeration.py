"""Counting by replay: run the rule as written on every run of events. Slow, and plainly right."""

import math
import random
from collections import Counter
from collections.abc import Iterable, MutableSequence
from fractions import Fraction
from typing import Any

from longodds.engines.exact.budget import Meter, OverBudget
from longodds.errors import Refusal
from longodds.model.cards import Card, Pack
from longodds.model.deck import Deck, Misplay, Player
from longodds.reference.purity import changeable_constants, snapshot
from longodds.reference.referee import Referee

Script = tuple[Card | int, ...]
Distribution = dict[int, Fraction]
MAX_EVENTS = 250
_GAMES_A_SECOND = 100_000  # more than CPython manages, so that only the hopeless is refused early
LEAKY_SHUFFLE = (
    "best play is refused where a choice can follow deck.shuffle, whose order would leak"
)


class _Fork(BaseException):
    """The script has run out. `ways` weighs what may happen next."""

    def __init__(self, kind: str, ways: dict[Any, int]) -> None:
        self.kind, self.ways = kind, ways


class _ScriptedDeck(Deck):
    def __init__(self, pack: Pack, script: Script) -> None:
        super().__init__(pack)
        self.out: list[Card] = []
        self.events, self.shuffled = iter(script), False

    def event(self, kind: str, count: int) -> Any:
        if (event := next(self.events, None)) is None:
            left = Counter(self._cards) - Counter(self.out)
            raise _Fork(kind, left if kind == "draw" else dict.fromkeys(range(count), 1))
        return event

    def draw(self) -> Card:
        if not self.left:
            raise Misplay("drew from an empty deck")
        self.out.append(self.event("draw", 0))
        self._drawn += 1
        return self.out[-1]

    def shuffle(self, cards: MutableSequence[Any]) -> None:
        self.shuffled |= len(cards) > 1
        for place in range(len(cards) - 1):
            other = place + self.event("roll", len(cards) - place)
            cards[place], cards[other] = cards[other], cards[place]

    def put_back(self, cards: Iterable[Card]) -> None:
        for card in cards:
            if card not in self.out:
                raise Misplay(f"put back {card!r}, which is not a card that is out of the deck")
            self.out.remove(card)
            self._drawn -= 1


class _ScriptedPlayer(Player):
    def __init__(self, deck: _ScriptedDeck) -> None:
        self._deck = deck

    def _pick(self, choices: int) -> int:
        return int(self._deck.event("choose", choices))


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
        constants = changeable_constants(referee.setup.game.rule)
        self._memory = {name: (constant, snapshot(constant)) for name, constant in constants}
        self.means: dict[Script, list[Fraction]] = {}
        self.says_yes_or_no = self.chooses = False
        if self._guess_size() > 10 * _GAMES_A_SECOND * meter.seconds_left:
            raise OverBudget("there are far too many orders of the cards to replay them all")
        self.distribution = self._count(())

    def _play(self, script: Script) -> int | _Fork:
        deck = _ScriptedDeck(self._referee.setup.pack, script)
        for name, (constant, before) in self._memory.items():
            if snapshot(constant) != before:
                raise Refusal(
                    f"there is no exact answer, since the rule changes {name} from one game to "
                    "the next"
                )
        try:
            score = self._referee.play(deck, _ScriptedPlayer(deck), _Story(script))
        except _Fork as fork:
            if len(script) >= MAX_EVENTS:
                raise OverBudget(
                    f"a game can go on for over {MAX_EVENTS} draws and choices"
                ) from None
            if fork.kind == "choose":
                self.chooses = True
                if deck.shuffled and self._player == "best":
                    raise Refusal(LEAKY_SHUFFLE) from None
                if self._player == "first":
                    fork.ways = {0: 1}
            return fork
        if score is None:
            raise Refusal("some games pass the step limit, so there is no exact answer")
        self.says_yes_or_no |= isinstance(score, bool)
        return int(score)

    def awaits(self, script: Script) -> str:
        fork = self._play(script)
        return fork.kind if isinstance(fork, _Fork) else "return"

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
        self._meter.spend()
        fork = self._play(script)
        if not isinstance(fork, _Fork):
            return {fork: Fraction(1)}
        outcomes = {event: self._count((*script, event)) for event in fork.ways}
        if fork.kind == "choose" and self._player == "best":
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
