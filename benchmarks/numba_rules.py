"""Six rules as someone would rewrite them for Numba, with arrays of numbers in place of cards.

Each takes a deck that it shuffles as it deals, and returns one game's score. A card's rank is
`card % 13 + 1` and its suit is `card // 13 % 4`. `rules.py` times them beside the plain rules.
"""

import numpy as np
from numba import njit

_JUMPS = np.arange(101)
_JUMPS[[1, 4, 9, 21, 28, 36, 51, 71, 80]] = 38, 14, 31, 42, 84, 44, 67, 91, 100
_JUMPS[[16, 47, 49, 56, 62, 64, 87, 93, 95, 98]] = 6, 26, 11, 53, 19, 60, 24, 73, 75, 78
# The burn deck has Mountains, Bolts, Goblins, Blasts and Giants.
BURN_DECK = np.repeat(np.arange(5), [20, 16, 10, 8, 6])
_COST, _BURN, _POWER = np.array([[0, 1, 1, 2, 3], [0, 3, 0, 4, 0], [0, 0, 2, 0, 4]])
_STAND, _HIT, _DOUBLE, _SPLIT, _SURRENDER = range(5)


@njit
def mean_score(rule, deck, games):
    np.random.seed(1)
    total = 0.0
    for _ in range(games):
        total += rule(deck)
    return total / games


@njit
def _draw(deck, place):
    other = np.random.randint(place, len(deck))
    deck[place], deck[other] = deck[other], deck[place]
    return deck[place]


@njit
def _matches(card, other):
    return card % 13 == other % 13 or card // 13 == other // 13


@njit
def accordion(deck):
    piles, size = np.empty(52, np.int64), 0
    for drawn in range(52):
        piles[size], place, size = _draw(deck, drawn), size, size + 1
        while place < size:
            top, gap = piles[place], 0
            if place >= 1 and _matches(top, piles[place - 1]):
                gap = 1
            elif place >= 3 and _matches(top, piles[place - 3]):
                gap = 3
            if gap:
                piles[place - gap], size = top, size - 1
                for at in range(place, size):
                    piles[at] = piles[at + 1]
            place += -gap if gap else 1
    return size


@njit
def snakes(deck):
    square = moves = 0
    while square != 100:
        moves += 1
        to = square + np.random.randint(1, 7)
        if to <= 100:
            square = _JUMPS[to]
    return moves


@njit
def cribbage(deck):
    ranks, score = np.empty(5, np.int64), 0
    for place in range(5):
        ranks[place] = _draw(deck, place) % 13 + 1
    ranks.sort()
    runs = np.zeros(6, np.int64)
    for subset in range(32):
        size, total, last, is_run = 0, 0, 0, True
        for place in range(5):
            if subset >> place & 1:
                is_run &= size == 0 or ranks[place] == last + 1
                size, total, last = size + 1, total + min(ranks[place], 10), ranks[place]
        score += 2 * (total == 15)
        runs[size] += is_run
    for place in range(5):
        for other in range(place):
            score += 2 * (ranks[place] == ranks[other])
    for size in (5, 4, 3):
        if runs[size]:
            score += size * runs[size]
            break
    suits = deck[:5] // 13
    if suits[0] == suits[1] == suits[2] == suits[3]:
        score += 5 if suits[4] == suits[0] else 4
    for place in range(4):
        score += deck[place] % 13 == 10 and suits[place] == suits[4]
    return score


@njit
def _kind(five, counts):
    counts[:] = 0
    is_flush = True
    for card in five:
        counts[card % 13] += 1
        is_flush &= card // 13 == five[0] // 13
    most = pairs = run = longest = 0
    for rank in range(14):  # The ace comes again after the king.
        run = run + 1 if counts[rank % 13] else 0
        most, longest = max(most, counts[rank % 13]), max(longest, run)
        pairs += rank < 13 and counts[rank] == 2
    if longest == 5 or is_flush:
        return 8 if longest == 5 and is_flush else 5 if is_flush else 4
    return 7 if most == 4 else (6 if pairs else 3) if most == 3 else pairs


@njit
def poker7(deck):
    five, counts, best = np.empty(5, np.int64), np.empty(13, np.int64), 0
    for place in range(7):
        _draw(deck, place)
    for one in range(7):
        for other in range(one):
            size = 0
            for place in range(7):
                if place != one and place != other:
                    five[size], size = deck[place], size + 1
            best = max(best, _kind(five, counts))
    return best == 6


@njit
def _best_plan(spells, lands):
    """Returns the most burn of any plan, and the plan of most worth as a bit for each spell."""
    most_burn = best = best_worth = 0
    for plan in range(1 << len(spells)):
        cost = burn = worth = 0
        for place, card in enumerate(spells):
            if plan >> place & 1:
                cost, burn = cost + _COST[card], burn + _BURN[card]
                worth += _BURN[card] + 2 * _POWER[card]
        if cost <= lands:
            most_burn = max(most_burn, burn)
            if worth > best_worth:
                best, best_worth = plan, worth
    return most_burn, best


@njit
def goldfish(deck):
    for mulligans in range(4):
        hand = [_draw(deck, place) for place in range(7)]
        lands = hand.count(0)
        if mulligans == 3 or 2 <= lands <= 4 or (mulligans >= 2 and 1 <= lands <= 5):
            break
    for _ in range(mulligans):
        hand.sort(key=lambda card: _COST[card])
        hand.pop(0 if hand.count(0) > 3 or hand.count(0) == len(hand) else -1)
    life, lands, attack = 20, 0, 0
    for turn in range(1, 16):
        if turn > 1:
            hand.append(_draw(deck, 5 + turn))
        if 0 in hand:
            hand.remove(0)
            lands += 1
        life -= attack
        spells = [card for card in hand if card]
        burn, plan = _best_plan(spells, lands)
        if burn >= life:
            return turn
        for place, card in enumerate(spells):
            if plan >> place & 1:
                hand.remove(card)
                life, attack = life - _BURN[card], attack + _POWER[card]
    return 16


@njit
def _total(hard, has_ace):
    is_soft = has_ace and hard <= 11
    return hard + 10 * is_soft, is_soft


@njit
def _basic(value, is_soft, pair, up, may_double, may_surrender):
    if pair in (1, 8) or (pair in (2, 3, 7) and 2 <= up <= 7) or (pair == 6 and 2 <= up <= 6):
        return _SPLIT
    if (pair == 4 and up in (5, 6)) or (pair == 9 and up not in (1, 7, 10)):
        return _SPLIT
    if is_soft:
        if may_double and 13 <= value <= 18 and 5 - (value - 13) // 2 <= up <= 6:
            return _DOUBLE
        return _STAND if value >= 19 or (value == 18 and 2 <= up <= 8) else _HIT
    if may_surrender and ((value == 16 and up in (1, 9, 10)) or (value == 15 and up == 10)):
        return _SURRENDER
    if may_double and 9 <= value <= 11 and 2 + (value == 9) <= up <= (6, 9, 10)[value - 9]:
        return _DOUBLE
    is_weak = (value >= 13 and 2 <= up <= 6) or (value == 12 and 4 <= up <= 6)
    return _STAND if value >= 17 or is_weak else _HIT


@njit
def _points(deck, place):
    return min(_draw(deck, place) % 13 + 1, 10)


@njit
def blackjack(deck):
    first, up, second, hole = _points(deck, 0), _points(deck, 1), _points(deck, 2), _points(deck, 3)
    is_natural = _total(first + second, 1 in (first, second))[0] == 21
    if _total(up + hole, 1 in (up, hole))[0] == 21:
        return 0.0 if is_natural else -1.0
    if is_natural:
        return 1.5
    values, bets, drawn, hands, done = np.empty(4, np.int64), np.empty(4, np.int64), 4, 1, 0
    while done < hands:
        if hands > 1:
            second, drawn = _points(deck, drawn), drawn + 1
        hard, has_ace, size, bet = first + second, 1 in (first, second), 2, 1
        move = _STAND if hands > 1 and first == 1 else _HIT
        while move == _HIT and _total(hard, has_ace)[0] < 21:
            value, is_soft = _total(hard, has_ace)
            pair = first * (size == 2 and first == second and hands < 4)
            move = _basic(value, is_soft, pair, up, size == 2, size == 2 and hands == 1)
            if move in (_HIT, _DOUBLE):
                card, drawn, size = _points(deck, drawn), drawn + 1, size + 1
                hard, has_ace, bet = hard + card, has_ace or card == 1, 1 + (move == _DOUBLE)
        if move == _SURRENDER:
            return -0.5
        if move == _SPLIT:
            hands += 1
        else:
            values[done], bets[done], done = _total(hard, has_ace)[0], bet, done + 1
    hard, has_ace, gain = up + hole, 1 in (up, hole), 0.0
    while values[:hands].min() <= 21 and _total(hard, has_ace)[0] < 17:
        card, drawn = _points(deck, drawn), drawn + 1
        hard, has_ace = hard + card, has_ace or card == 1
    house = _total(hard, has_ace)[0]
    for hand in range(hands):
        is_lost = values[hand] > 21 or values[hand] < house <= 21
        gain += bets[hand] * (-1 if is_lost else int(values[hand] != house))
    return gain
