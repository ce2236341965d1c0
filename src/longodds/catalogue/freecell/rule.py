"""Holds the rule of FreeCell."""

from typing import NamedTuple

from longodds.model import Card, Deck, Player, game

CELL, HOME = -1, -2  # These are the places other than the columns, which count from 0.
GIVE_UP = "Give up"


class Move(NamedTuple):
    """A `Move` takes a card, with any that lie on it, from one place to another."""

    card: Card
    source: int
    target: int

    def __str__(self) -> str:
        places = {CELL: "a free cell", HOME: "its foundation"}
        return f"{self.card} to {places.get(self.target, f'column {self.target + 1}')}"


class Table(NamedTuple):
    """A `Table` has the columns, the cards in the cells, and the foundations' heights by suit."""

    columns: list[list[Card]]
    parked: list[Card]
    heights: list[int]


@game(title="FreeCell", wins=0, low_is_better=True, score="cards left")
def freecell(deck: Deck, player: Player, *, cells: int = 4, columns: int = 8) -> int:
    """Deal every card face up into eight columns. Build down in alternating colours, and move
    every card up to the foundations, for good. A free cell holds one card, and any card may fill
    an empty column. A run moves whole if it could be moved card by card through the empty places.
    """
    table = Table([[] for _ in range(columns)], [], [0] * deck.suits)
    for place in range(deck.size):
        table.columns[place % columns].append(deck.draw())
    return play(table, cells, player)


def play(table: Table, cells: int, player: Player) -> int:
    """Plays on from this table until the player wins or gives up, and returns the cards left."""
    columns, parked, heights = table
    while parked or any(columns):
        move = player.choose(
            moves_on(table, cells - len(parked)),
            view=table,
            interchangeable=(columns, parked),
            safe=lambda move: is_safe(move, heights),
            distance=lambda: disorder(table),
        )
        if not isinstance(move, Move):
            break
        pile = parked if move.source == CELL else columns[move.source]
        start = pile.index(move.card)
        end = start + 1 if move.source == CELL else len(pile)
        if move.target == HOME:
            heights[move.card.suit] += 1
        else:
            (parked if move.target == CELL else columns[move.target]).extend(pile[start:end])
        del pile[start:end]
    return len(parked) + sum(len(column) for column in columns)


def moves_on(table: Table, free: int) -> list[Move | str]:
    """Returns the legal moves.

    Those that could go on for ever come after giving up, so that first choices end the game.
    """
    columns, parked, heights = table
    spaces = [place for place, column in enumerate(columns) if not column]
    longest = (free + 1) << len(spaces)
    usual: list[Move | str] = []
    others: list[Move | str] = [GIVE_UP]
    # Each column takes the cards of one rank and colour, for which one number stands.
    wanted = [2 * column[-1].rank - 1 - column[-1].red if column else -1 for column in columns]

    def add(moves: list[Move | str], card: Card, source: int, count: int) -> None:
        if count == 1 and card.rank == heights[card.suit] + 1:
            usual.insert(0, Move(card, source, HOME))
        if (kind := 2 * card.rank + card.red) in wanted:
            moves += [Move(card, source, at) for at, one in enumerate(wanted) if one == kind]
        is_whole_column = source != CELL and count == len(columns[source])
        if spaces and 2 * count <= longest and not is_whole_column:
            moves.append(Move(card, source, spaces[0]))
        if free and count == 1 and source != CELL:
            (others if is_whole_column else moves).append(Move(card, source, CELL))

    for card in parked:
        add(usual, card, CELL, 1)
    for source, column in enumerate(columns):
        count, is_built = 0, bool(column)
        while is_built and count < longest:
            count += 1
            is_built = count < len(column) and fits(column[-count], column[-count - 1])
            add(others if is_built else usual, column[-count], source, count)
    return usual + others


def fits(card: Card, under: Card) -> bool:
    return card.rank + 1 == under.rank and card.red != under.red


def is_safe(move: Move | str, heights: list[int]) -> bool:
    """Returns whether a move sends up a card that no other could need to lie on."""
    if not isinstance(move, Move) or move.target != HOME:
        return False
    return move.card.rank <= 2 or all(
        height >= move.card.rank - 1 or (suit % 4 in (1, 2)) == move.card.red
        for suit, height in enumerate(heights)
    )


def disorder(table: Table) -> float:
    """Returns about how many moves are left.

    A card that lies on a lower one must move more than once.
    """
    quarters = 7 * len(table.parked)
    for column in table.columns:
        lowest = 1000
        for place, card in enumerate(column):
            is_blocking = card.rank > lowest
            quarters += 6 if is_blocking or place == 0 else 4
            if place and not fits(card, column[place - 1]):
                quarters += 3 if is_blocking else 1
            if card.rank == table.heights[card.suit] + 1:
                quarters += len(column) - place - 1
            lowest = min(lowest, card.rank)
    return quarters / 4
