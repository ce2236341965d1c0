from typing import NamedTuple

from longodds.model import Card, Deck, Player, game

TURN = "Turn the stock"


class Play(NamedTuple):
    card: Card
    column: int

    def __str__(self) -> str:
        return f"Play {self.card}"


@game(title="Golf", wins=0, low_is_better=True, score="cards left")
def golf(deck: Deck, player: Player, *, columns: int = 7, depth: int = 5) -> int:
    """Deal seven face-up columns of five, and one card to start the waste. A column's top card
    may go on the waste if it is one rank above or below; king and ace are not neighbours. You may
    turn the next card of the stock at any time, once through. Clearing the columns wins."""
    piles = [[deck.draw() for _ in range(depth)] for _ in range(columns)]
    waste = deck.draw()
    while any(piles):
        moves: list[Play | str] = [
            Play(pile[-1], column)
            for column, pile in enumerate(piles)
            if pile and abs(pile[-1].rank - waste.rank) == 1
        ]
        if moves:
            if deck.left:
                moves.append(TURN)
            move = player.choose(moves, view=(piles, waste))
            waste = piles[move.column].pop() if isinstance(move, Play) else deck.draw()
        elif deck.left:
            waste = deck.draw()
        else:
            break
    return sum(len(pile) for pile in piles)
