from longodds.model import Card, Deck, game


@game(title="Klondike")
def klondike(deck: Deck, *, draw: int = 3, columns: int = 7, worry_back: bool = True) -> bool:
    """Build down in alternating colours, and move every card up to the foundations. This simple
    policy sees no hidden card. It takes the first of: a card to its foundation; a column's
    face-up cards onto another; the waste card onto a column; a turn of the stock. It gives up
    after a whole pass with no move, and never takes a card back from a foundation."""
    hidden: list[list[Card]] = [[] for _ in range(columns)]
    shown: list[list[Card]] = [[] for _ in range(columns)]
    for row in range(columns):
        for column in range(row, columns):
            (shown if column == row else hidden)[column].append(deck.draw())
    stock = [deck.draw() for _ in range(deck.left)]
    waste: list[Card] = []
    heights = [0] * deck.suits
    idle_passes = 0
    while idle_passes < 2:
        if go_up(shown, waste, heights) or build(hidden, shown, waste, deck.ranks):
            idle_passes = 0
            for column in range(columns):
                if hidden[column] and not shown[column]:
                    shown[column].append(hidden[column].pop())
        elif stock:
            waste += stock[:draw]
            del stock[:draw]
        else:
            stock, waste = waste, stock
            idle_passes += 1
    return sum(heights) == deck.size


def go_up(shown: list[list[Card]], waste: list[Card], heights: list[int]) -> bool:
    for place in range(len(shown) + 1):
        pile = shown[place] if place < len(shown) else waste
        if pile and pile[-1].rank == heights[pile[-1].suit] + 1:
            heights[pile.pop().suit] += 1
            return True
    return False


def build(hidden: list[list[Card]], shown: list[list[Card]], waste: list[Card], king: int) -> bool:
    for under, run in zip(hidden, shown, strict=False):
        if run and (under or run[0].rank != king):
            for target in shown:
                if takes(target, run[0], king):
                    target += run
                    run.clear()
                    return True
    for target in shown:
        if waste and takes(target, waste[-1], king):
            target.append(waste.pop())
            return True
    return False


def takes(column: list[Card], card: Card, king: int) -> bool:
    if not column:
        return card.rank == king
    return card.rank + 1 == column[-1].rank and card.red != column[-1].red
