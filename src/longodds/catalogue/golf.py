from longodds.model import Deck, Player, game


@game(title="Golf", wins=0, low_is_better=True, score="cards left")
def golf(deck: Deck, player: Player, *, columns: int = 7, depth: int = 5) -> int:
    """Deal seven face-up columns of five, and one card to start the waste. A column's top card
    may go on the waste if it is one rank above or below; king and ace are not neighbours. You may
    turn the next card of the stock at any time, once through. Clearing the columns wins."""
    piles = [[deck.draw() for _ in range(depth)] for _ in range(columns)]
    waste = deck.draw()
    while any(piles):
        playable = [pile for pile in piles if pile and abs(pile[-1].rank - waste.rank) == 1]
        if not playable and not deck.left:
            break
        choice = player.choose(len(playable) + (deck.left > 0)) if playable else 0
        waste = playable[choice].pop() if choice < len(playable) else deck.draw()
    return sum(len(pile) for pile in piles)
