from typing import NamedTuple

from longodds.model import Card, Deck, Player, game


class Play(NamedTuple):
    card: Card
    fan: int

    def __str__(self) -> str:
        return f"Play {self.card}"


@game(title="Black Hole", wins=0, low_is_better=True, score="cards left")
def black_hole(deck: Deck, player: Player) -> int:
    """The ace of spades starts the pile, and the other cards lie face up in fans of three. A
    fan's top card may go on the pile if it is one rank above or below; king and ace are
    neighbours. Playing every card wins."""
    cards = [deck.draw() for _ in range(deck.size)]
    cards = [card for card in cards if card.rank != 1 or card.suit != deck.suits - 1]
    fans = [cards[start : start + 3] for start in range(0, len(cards), 3)]
    hole = 1
    while True:
        above, below = hole % deck.ranks + 1, hole - 1 or deck.ranks
        moves = [
            Play(fan[-1], place)
            for place, fan in enumerate(fans)
            if fan and fan[-1].rank in (above, below)
        ]
        if not moves:
            return sum(len(fan) for fan in fans)
        hole = fans[player.choose(moves, view=fans).fan].pop().rank
