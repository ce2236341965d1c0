"""Holds the rule of Canfield."""

from typing import NamedTuple

from longodds.model import Card, Deck, Player, game

# These are the places other than the columns, which count from 0.
WASTE, RESERVE, HOME = -1, -2, -3
TURN = "Turn the stock"


class Move(NamedTuple):
    """A `Move` takes a card, with any that lie on it, from one place to another."""

    card: Card
    source: int
    target: int

    def __str__(self) -> str:
        place = "its foundation" if self.target == HOME else f"column {self.target + 1}"
        return f"{self.card} to {place}"


@game(title="Canfield", wins=0, low_is_better=True, score="cards left")
def canfield(
    deck: Deck,
    player: Player,
    *,
    reserve: int = 13,
    columns: int = 4,
    draw: int = 3,
    give_up: bool = True,
) -> int:
    """Deal a reserve of 13, one card to a foundation and four to the columns. Every foundation
    starts at that card's rank, and ranks run on from king to ace. Build down in alternating
    colours; a column moves only as a whole. A space is filled at once from the reserve, and when
    that is gone, from the waste if you wish. The stock is turned three at a time, until a whole
    pass brings no move. Moving every card up wins."""
    demon = deck.deal(reserve, face_down=True)[::-1]
    base = deck.draw()
    heights = [int(suit == base.suit) for suit in range(deck.suits)]
    piles = [[deck.draw()] for _ in range(columns)]
    stock = deck.deal(deck.left, face_down=True)
    waste: list[Card] = []

    def level(card: Card) -> int:
        return (card.rank - base.rank) % deck.ranks + 1

    def add(moves: list[Move | str], card: Card, top: Card, source: int) -> None:
        if level(top) == heights[top.suit] + 1:
            moves.insert(0, Move(top, source, HOME))
        for target, pile in enumerate(piles):
            fits = pile and level(pile[-1]) == level(card) + 1 and pile[-1].red != card.red
            if fits or (not pile and source == WASTE):
                moves.append(Move(card, source, target))

    def is_safe(move: Move | str) -> bool:
        """Returns whether a move surely loses nothing.

        A move from the waste is never safe, since it changes which other cards can be reached.
        """
        if not isinstance(move, Move) or move.target != HOME or move.source == WASTE:
            return False
        return all(
            height >= level(move.card) - 1 or (suit % 4 in (1, 2)) == move.card.red
            for suit, height in enumerate(heights)
        )

    has_moved = False
    while sum(heights) < deck.size:
        moves: list[Move | str] = []
        if demon:
            add(moves, deck.turn(demon[-1]), demon[-1], RESERVE)
        for source, pile in enumerate(piles):
            if pile:
                add(moves, pile[0], pile[-1], source)
        if waste:
            add(moves, waste[-1], waste[-1], WASTE)
        if moves and not give_up:  # The game then ends only after a pass with no legal move.
            has_moved = True
        moves.append(TURN)
        move = player.choose(
            moves,
            view=(piles, demon[-1:], waste, heights),
            interchangeable=piles,
            safe=is_safe,
            distance=deck.size - sum(heights) + 3 * len(demon) + 2 * (len(stock) + len(waste)),
        )
        if isinstance(move, Move):
            source = move.source
            pile = piles[source] if source >= 0 else waste if source == WASTE else demon
            place = pile.index(move.card)
            if move.target == HOME:
                heights[move.card.suit] += 1
            else:
                piles[move.target] += pile[place:]
            del pile[place:]
            if demon and source >= 0 and not pile:
                pile.append(demon.pop())
            has_moved = True
        elif stock:
            waste += [deck.turn(card) for card in stock[:draw]]
            del stock[:draw]
        elif has_moved:
            stock, waste, has_moved = waste, [], False
        else:
            break
    return deck.size - sum(heights)
