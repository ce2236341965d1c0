"""Holds the rule of Klondike."""

from typing import NamedTuple

from longodds.model import Card, Deck, Player, game

WASTE, FOUNDATION = -1, -2  # These are the places other than the columns, which count from 0.
TURN, GIVE_UP = "Turn the stock", "Give up"


class Move(NamedTuple):
    """A `Move` takes a card, with any that lie on it, from one place to another."""

    card: Card
    source: int
    target: int

    def __str__(self) -> str:
        place = "its foundation" if self.target == FOUNDATION else f"column {self.target + 1}"
        return f"{self.card} to {place}"


class View(NamedTuple):
    """A `View` is all that the player can see of the table."""

    columns: list[list[Card]]  # These are the face-up cards of each column.
    hidden: list[int]  # This many cards lie face down under each.
    waste: list[Card]
    heights: list[int]  # These are the foundations' heights, by suit.


@game(title="Klondike")
def klondike(
    deck: Deck,
    player: Player,
    *,
    draw: int = 3,
    columns: int = 7,
    worry_back: bool = True,
    passes: int = 0,
    give_up: bool = True,
) -> bool:
    """Build down in alternating colours, and move every card up to the foundations, from ace to
    king. Any face-up run may move, and only a king may fill an empty column. Turn the stock onto
    the waste, whose top card may be played. You may go through the stock as many times as the
    option passes says, or without limit if that is 0."""
    # The first choice is a simple policy: a card to its foundation, a column's face-up cards onto
    # another, the waste card onto a column, or else a turn of the stock. With `give_up`, the game
    # ends after a whole pass with none of those moves. Without, it ends only when none is legal.
    hidden: list[list[Card]] = [[] for _ in range(columns)]
    shown: list[list[Card]] = [[] for _ in range(columns)]
    for row in range(columns):
        shown[row].append(deck.draw())
        for column in range(row + 1, columns):
            hidden[column].append(deck.draw(face_down=True))
    stock = deck.deal(deck.left, face_down=True)
    waste: list[Card] = []
    foundations: list[list[Card]] = [[] for _ in range(deck.suits)]
    view = View(shown, [len(under) for under in hidden], waste, [0] * deck.suits)
    idle_passes, passes_left = 0, passes
    while idle_passes < 2 and sum(view.heights) < deck.size:
        moves = usual_moves(view, deck.ranks)
        usual = len(moves)
        moves.append(TURN if give_up or stock or passes_left != 1 else GIVE_UP)
        moves += other_moves(shown, foundations if worry_back else [], deck.ranks)
        if len(moves) > 1 and not give_up:
            idle_passes = 0
        move = player.choose(moves, view=view)
        if isinstance(move, Move):
            idle_passes = 0 if move in moves[:usual] else idle_passes
            make(move, view, foundations)
            if move.source >= 0 and hidden[move.source] and not shown[move.source]:
                shown[move.source].append(deck.turn(hidden[move.source].pop()))
                view.hidden[move.source] -= 1
        elif stock:
            waste += [deck.turn(card) for card in stock[:draw]]
            del stock[:draw]
        elif passes_left == 1:
            break
        else:
            passes_left = max(passes_left - 1, 0)
            stock += waste
            waste.clear()
            idle_passes += 1
    return sum(view.heights) == deck.size


def usual_moves(view: View, king: int) -> list[Move | str]:
    """Returns the moves that the simple policy would make, in the order that it prefers them."""
    columns, hidden, waste, heights = view
    moves: list[Move | str] = []
    for source, run in enumerate(columns):
        if run and run[-1].rank == heights[run[-1].suit] + 1:
            moves.append(Move(run[-1], source, FOUNDATION))
    if waste and waste[-1].rank == heights[waste[-1].suit] + 1:
        moves.append(Move(waste[-1], WASTE, FOUNDATION))
    for source, run in enumerate(columns):
        if run and (hidden[source] or run[0].rank != king):
            add_builds(moves, run[0], source, columns, king)
    if waste:
        add_builds(moves, waste[-1], WASTE, columns, king)
    return moves


def other_moves(
    columns: list[list[Card]], foundations: list[list[Card]], king: int
) -> list[Move | str]:
    """Returns the moves that split a run, or take a card back from a foundation."""
    moves: list[Move | str] = []
    for source, run in enumerate(columns):
        for place in range(1, len(run)):
            add_builds(moves, run[place], source, columns, king)
    for pile in foundations:
        if pile:
            add_builds(moves, pile[-1], FOUNDATION, columns, king)
    return moves


def add_builds(
    moves: list[Move | str], card: Card, source: int, columns: list[list[Card]], king: int
) -> None:
    for target, column in enumerate(columns):
        if takes(column, card, king):
            moves.append(Move(card, source, target))


def takes(column: list[Card], card: Card, king: int) -> bool:
    """Returns whether a card may be built on this column."""
    if not column:
        return card.rank == king
    return card.rank + 1 == column[-1].rank and card.red != column[-1].red


def make(move: Move, view: View, foundations: list[list[Card]]) -> None:
    card, source, target = move
    foundation = foundations[card.suit]
    pile = view.columns[source] if source >= 0 else view.waste if source == WASTE else foundation
    place = pile.index(card) if source >= 0 else len(pile) - 1
    (foundation if target == FOUNDATION else view.columns[target]).extend(pile[place:])
    del pile[place:]
    view.heights[card.suit] = len(foundation)
