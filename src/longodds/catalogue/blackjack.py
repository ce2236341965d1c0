"""Holds the rule of blackjack."""

from typing import NamedTuple

from longodds.model import Card, Deck, Player, game

MOST_HANDS = 4


class View(NamedTuple):
    """The `hand` is hard, soft or a pair. A pair's `total` is that of one of its cards."""

    hand: str
    total: int
    dealer: int


@game(title="Blackjack", score="gain")
def blackjack(
    deck: Deck,
    player: Player,
    *,
    natural: float = 1.5,
    hit_soft_17: bool = False,
    split: bool = False,
    surrender: bool = False,
) -> float:
    """Bet 1 against a dealer who peeks for blackjack and stands on 17. Stand, hit, or double on
    any two cards. A natural pays 3 to 2, and there is no insurance. With split, a pair may be split
    into up to four hands, but split aces get just one card each. With surrender, you may give up
    your first two cards for half the bet."""
    hand = deck.deal(2)
    dealer = [deck.draw(), deck.draw(face_down=True)]
    if total(dealer) == 21:
        return 0 if total(hand) == 21 else -1
    if total(hand) == 21:
        return natural
    waiting: list[Card] = []  # Each of these starts a hand that has been split off.
    finished: list[tuple[int, int]] = []  # These are the total and the bet of each earlier hand.
    bet, may_play = 1, True
    while True:
        while total(hand) < 21 and bet == 1 and may_play:
            moves = ["stand", "hit", "double"] if len(hand) == 2 else ["stand", "hit"]
            view = View("soft" if is_soft(hand) else "hard", total(hand), pips(dealer[0]))
            if split and is_pair(hand) and len(waiting) + len(finished) + 1 < MOST_HANDS:
                moves.append("split")
                view = View("pair", pips(hand[0]), view.dealer)
            if surrender and len(hand) == 2 and not (waiting or finished):
                moves.append("surrender")
            move = player.choose(moves, view=view)
            if move == "stand":
                break
            if surrender and move == "surrender":
                return -0.5
            if split and move == "split":
                waiting.append(hand.pop())
                may_play = hand[0].rank != 1
            hand.append(deck.draw())
            bet = 2 if move == "double" else 1
        if not (split and waiting):
            break
        finished.append((total(hand), bet))
        hand, bet = [waiting.pop(), deck.draw()], 1
    mine = total(hand)
    if mine > 21 and not (split and finished):
        return -bet
    deck.turn(dealer[1])
    while total(dealer) < 17 or (hit_soft_17 and total(dealer) == 17 and is_soft(dealer)):
        dealer.append(deck.draw())
    gain = bet * verdict(mine, total(dealer))
    while split and finished:
        mine, bet = finished.pop()
        gain += bet * verdict(mine, total(dealer))
    return gain


def verdict(mine: int, dealers: int) -> int:
    """Returns 1 if a hand with this total wins, 0 if it ties, and -1 if it loses."""
    if mine > 21 or mine < dealers <= 21:
        return -1
    return 0 if mine == dealers else 1


def pips(card: Card) -> int:
    return min(card.rank, 10)


def is_pair(hand: list[Card]) -> bool:
    return len(hand) == 2 and pips(hand[0]) == pips(hand[1])


def is_soft(hand: list[Card]) -> bool:
    """Returns whether an ace counts as 11."""
    return any(card.rank == 1 for card in hand) and sum(map(pips, hand)) <= 11


def total(hand: list[Card]) -> int:
    """Returns a hand's total, with one ace as 11 if that does not bust it."""
    return sum(map(pips, hand)) + 10 * is_soft(hand)
