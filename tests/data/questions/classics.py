"""Holds thirty well-known questions, written as their askers would write them."""

from collections import Counter

import longodds


def craps(deck):
    """The pass line wins with chance 244/495."""
    point = deck.roll(6) + deck.roll(6)
    if point in (7, 11):
        return True
    if point in (2, 3, 12):
        return False
    while True:
        throw = deck.roll(6) + deck.roll(6)
        if throw == point:
            return True
        if throw == 7:
            return False


def coupon_collector(deck):
    """It takes 14.7 rolls on average to see every face."""
    seen, rolls = set(), 0
    while len(seen) < 6:
        seen.add(deck.roll(6))
        rolls += 1
    return rolls


def two_sixes_running(deck):
    """It takes 42 rolls on average."""
    rolls = []
    while rolls[-2:] != [6, 6]:
        rolls.append(deck.roll(6))
    return len(rolls)


def until_hth(deck):
    """It takes ten tosses on average."""
    tosses = ""
    while not tosses.endswith("HTH"):
        tosses += "HT"[deck.roll(2) - 1]
    return len(tosses)


def six_given_evens(deck):
    """Given that every roll was even, a six takes 1.5 rolls on average."""
    rolls = 0
    while True:
        face = deck.roll(6)
        rolls += 1
        deck.given(face % 2 == 0)
        if face == 6:
            return rolls


def gamblers_ruin(deck):
    """A roulette player with 50 chips tries to reach 100, a chip at a time."""
    chips = 50
    while 0 < chips < 100:
        chips += 1 if deck.roll(38) <= 18 else -1
    return chips == 100


def first_ace(deck):
    """The first ace is at 10.6 on average."""
    for place, card in enumerate(deck.deal(52), 1):
        if card.rank == 1:
            return place


def hat_check(deck):
    """Nobody of ten gets the right hat."""
    hats = list(range(10))
    deck.shuffle(hats)
    return all(hat != owner for owner, hat in enumerate(hats))


def prisoners(deck):
    """Eight prisoners each follow their chain for four boxes."""
    boxes = list(range(8))
    deck.shuffle(boxes)
    for prisoner in range(8):
        box = prisoner
        for _ in range(4):
            if boxes[box] == prisoner:
                break
            box = boxes[box]
        else:
            return False
    return True


def lost_boarding_pass(deck):
    """The last of a hundred passengers gets the right seat half of the time."""
    free = list(range(100))
    free.pop(deck.roll(100) - 1)
    for passenger in range(1, 99):
        if passenger in free:
            free.remove(passenger)
        else:
            free.pop(deck.roll(len(free)) - 1)
    return free == [99]


def secretary(deck, player):
    """The best of seven candidates is hired with chance 29/70."""
    candidates = list(range(7))
    deck.shuffle(candidates)
    best = -1
    for place, candidate in enumerate(candidates):
        is_record = candidate > best
        best = max(best, candidate)
        if player.choose(2, view=(place, is_record)):
            return candidate == 6
    return False


def three_rolls_or_stop(deck, player):
    """Keeping the best of up to three rolls is worth 14/3."""
    for left in (2, 1, 0):
        face = deck.roll(6)
        if not left or player.choose(["stop", "roll"]) == "stop":
            return face


def de_mere(deck):
    """A double six comes in 24 throws."""
    return any(deck.roll(6) == 6 and deck.roll(6) == 6 for _ in range(24))


def newton_pepys(deck):
    """At least three sixes come on eighteen dice."""
    return [deck.roll(6) for _ in range(18)].count(6) >= 3


def ability_score(deck):
    """The best three of four dice total 15869/1296 on average."""
    return sum(sorted(deck.roll(6) for _ in range(4))[1:])


def best_ability(deck):
    """This is the best of six such scores."""
    return max(sum(sorted(deck.roll(6) for _ in range(4))[1:]) for _ in range(6))


def peter_and_colin(deck):
    """Nine four-sided dice beat six ordinary ones with chance 0.5731441."""
    return sum(deck.roll(4) for _ in range(9)) > sum(deck.roll(6) for _ in range(6))


def chuck_a_luck(deck):
    """A unit on one number loses 17/216."""
    hits = [deck.roll(6) for _ in range(3)].count(1)
    return hits if hits else -1


def yahtzee_in_three(deck):
    """Keeping the commonest face makes five of a kind with chance 347897/7558272."""
    kept = []
    for _ in range(3):
        dice = kept + [deck.roll(6) for _ in range(5 - len(kept))]
        face, count = Counter(dice).most_common(1)[0]
        kept = [face] * count
    return len(kept) == 5


def banachs_matchbox(deck):
    """These matches are left in one box of fifty when the other is found empty."""
    boxes = [50, 50]
    while True:
        pocket = deck.roll(2) - 1
        if boxes[pocket] == 0:
            return boxes[1 - pocket]
        boxes[pocket] -= 1


def ballot(deck):
    """The winner by 30 votes to 20 leads throughout with chance 1/5."""
    votes = ["A"] * 30 + ["B"] * 20
    deck.shuffle(votes)
    lead = 0
    for vote in votes:
        lead += 1 if vote == "A" else -1
        if lead <= 0:
            return False
    return True


def socks(deck):
    """These socks are drawn from ten pairs until two match."""
    drawer = list(range(10)) * 2
    deck.shuffle(drawer)
    out = set()
    for count, sock in enumerate(drawer, 1):
        if sock in out:
            return count
        out.add(sock)


def lotto(deck):
    """These numbers are right in a draw of six from 49."""
    balls = list(range(1, 50))
    deck.shuffle(balls)
    return len(set(balls[:6]) & {3, 11, 19, 27, 35, 43})


def an_ace_each(deck):
    """Each bridge player has one ace with chance 2197/20825."""
    hands = [deck.deal(13) for _ in range(4)]
    return all(any(card.rank == 1 for card in hand) for hand in hands)


def void(deck):
    """A bridge hand lacks some suit."""
    return len({card.suit for card in deck.deal(13)}) < 4


def king_beside_queen(deck):
    """Some king lies next to some queen."""
    cards = deck.deal(52)
    return any({a.rank, b.rank} == {12, 13} for a, b in zip(cards, cards[1:], strict=False))


def longest_run(deck):
    """This is the longest run of heads in a hundred tosses."""
    run = longest = 0
    for _ in range(100):
        run = run + 1 if deck.roll(2) == 1 else 0
        longest = max(longest, run)
    return longest


def knights_return(deck):
    """A knight that moves at random is back in its corner after 168 moves on average."""
    jumps = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]
    x = y = moves = 0
    while True:
        onward = [(x + a, y + b) for a, b in jumps if 0 <= x + a < 8 and 0 <= y + b < 8]
        x, y = onward[deck.roll(len(onward)) - 1]
        moves += 1
        if (x, y) == (0, 0):
            return moves


@longodds.game(packs=8)
def baccarat(deck):
    """The banker wins 45.86% of coups, and the player 44.62%."""

    def points(hand):
        return sum(min(card.rank, 10) for card in hand) % 10

    punto, banco = deck.deal(2), deck.deal(2)
    if points(punto) < 8 and points(banco) < 8:
        if points(punto) <= 5:
            punto.append(deck.draw())
            third, bank = points(punto[2:]), points(banco)
            draws_on = {3: (0, 1, 2, 3, 4, 5, 6, 7, 9), 4: range(2, 8), 5: range(4, 8), 6: (6, 7)}
            if bank <= 2 or third in draws_on.get(bank, ()):
                banco.append(deck.draw())
        elif points(banco) <= 5:
            banco.append(deck.draw())
    if points(punto) == points(banco):
        return "tie"
    return "player" if points(punto) > points(banco) else "banker"


def shut_the_box(deck, player):
    """Best play shuts nine tiles with two dice."""
    tiles = list(range(1, 10))
    while tiles:
        throw = deck.roll(6) + deck.roll(6)
        sets = [[]]
        for tile in tiles:
            sets += [one + [tile] for one in sets if sum(one) + tile <= throw]
        sets = [one for one in sets if sum(one) == throw]
        if not sets:
            return False
        for tile in player.choose(sets):
            tiles.remove(tile)
    return True
