from longodds.model import Card, Deck, Player, game


@game(title="Aces Up", wins=0, low_is_better=True, score="cards left")
def aces_up(deck: Deck, player: Player, *, fill: str = "aces") -> int:
    """Deal a card onto each of four piles, again and again. Discard any top card that is lower
    than another top card of its suit, ace high. A top card may move to an empty pile: only an
    ace, or with fill set to choose, the card that you pick. Leaving nothing but aces wins."""
    piles: list[list[Card]] = [[], [], [], []]
    while deck.left:
        for pile in piles:
            if deck.left:
                pile.append(deck.draw())
        while discard(piles) or fill_gap(piles, fill, player):
            pass
    return sum(card.rank != 1 for pile in piles for card in pile)


def discard(piles: list[list[Card]]) -> bool:
    for pile in piles:
        if pile and any(other and beats(other[-1], pile[-1]) for other in piles):
            pile.pop()
            return True
    return False


def beats(card: Card, other: Card) -> bool:
    return (
        card.suit == other.suit and other.rank != 1 and (card.rank == 1 or card.rank > other.rank)
    )


def fill_gap(piles: list[list[Card]], fill: str, player: Player) -> bool:
    gaps = [pile for pile in piles if not pile]
    sources = [pile for pile in piles if len(pile) > 1 and (fill == "choose" or pile[-1].rank == 1)]
    if not gaps or not sources:
        return False
    if fill == "choose":
        source, gap = divmod(player.choose(len(sources) * len(gaps)), len(gaps))
        gaps[gap].append(sources[source].pop())
    else:
        gaps[-1].append(sources[0].pop())
    return True
