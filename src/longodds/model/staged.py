"""A typed deal that also says what the dice and any further decks give."""

from collections.abc import Iterable, Sequence

from longodds.model.cards import Card, Pack
from longodds.model.chance import Source
from longodds.model.sights import Roll
from longodds.model.table import Table, bring_to_top


class Staged(list[Card]):
    """The order of the game's deck. The first `rolls` are fixed, and so are the first `draws`,
    whichever deck makes them. `text` is what was typed."""

    def __init__(
        self, order: Iterable[Card], rolls: Sequence[Roll], draws: Sequence[Card], text: str
    ) -> None:
        super().__init__(order)
        self.rolls, self.draws, self.text = rolls, draws, text


class Misstaged(BaseException):
    """What was typed does not fit the game. This is no fault of the rule's."""


class StagedTable(Table):
    fixes_order = False

    def __init__(self, home: Pack, staged: Staged, seed: int, deal: int) -> None:
        super().__init__(home, seed, deal)
        self._rolls, self._draws = list(reversed(staged.rolls)), list(reversed(staged.draws))

    def settle(self, cards: list[Card], start: int, source: Source) -> int:
        if self._draws:
            card = self._draws.pop()
            if card not in cards[start:]:
                raise Misstaged(f"{card} is typed next, but the deck that is drawn from lacks it")
            bring_to_top(cards, start, cards.index(card, start))
        return start + 1

    def roll(self, sides: int) -> int:
        if not self._rolls:
            return super().roll(sides)
        roll = self._rolls.pop()
        if roll.sides != sides:
            raise Misstaged(f"{roll} is typed next, but the rule rolls a d{sides}")
        return roll.number
