from longodds.model import Deck, Player, game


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
        playable = [fan for fan in fans if fan and fan[-1].rank in (above, below)]
        if not playable:
            return sum(len(fan) for fan in fans)
        hole = playable[player.choose(len(playable))].pop().rank
