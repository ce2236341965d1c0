"""Writes random rules with dice, shuffles, hidden rolls and loops, and finds their odds plainly."""

import heapq
from collections import Counter
from fractions import Fraction

from longodds.model.observations import Pick
from longodds.reference.referee import Referee
from longodds.reference.scripted import Fork, play_script

HEAD = """
from collections import Counter, deque
TABLE = {1: ("low", [1]), 2: ("mid", [2]), 3: ("high", [0])}
def rule(deck, player):
    total, n, seen, kept = 0, 0, set(), []
"""
FORMS = {
    "source": [
        "row = [deck.roll(3) for _ in range(3)]",
        "row = [deck.roll(3, face_down=True) for _ in range(3)]",
        "row = [deck.roll(2), deck.roll(2, face_down=True), 2]",
        "row = [1, 2, 3]; deck.shuffle(row)", "row = [1, 1, 2, 2]; deck.shuffle(row)",
        "row = [1, 2, 2, 3]; deck.shuffle(row); row = row[1:]",
        "names = list('abb'); deck.shuffle(names); row = [1 + (x == names[0]) for x in names]",
        "pairs = [(1, 'a'), (2, 'a'), (1, 'b')]; deck.shuffle(pairs); row = [a for a, _ in pairs]",
        "line = deque([1, 2, 3]); deck.shuffle(line); line.rotate(); row = list(line)",
        "row = [c.rank for c in deck.deal(3)]",
        "row = [c.rank for c in deck.deal(3, face_down=True)]",
        "hand = deck.deal(3); deck.shuffle(hand); row = [c.rank for c in hand]",
        "hand = deck.deal(3, face_down=True); row = [deck.turn(c).rank for c in hand]",
        "hand = sorted(deck.deal(3), key=lambda c: c.red); row = [c.rank for c in hand]",
        "hand = deck.deal(3); hand.sort(key=lambda c: c.rank); deck.put_back(hand[:1]); "
        "row = [c.rank for c in hand[1:] + deck.deal(1)]",
        "row = [TABLE[c.rank][1][0] + 1 for c in deck.deal(3)]",
    ],
    "value": ["row[0]", "row[1]", "row[-1]", "row[n % 3]"],
    "use": [
        "total += len(set(row))", "total += max(Counter(row).values())", "total += sum(row)",
        "total += Counter(row).most_common(1)[0][1]", "total += {value} == {value}",
        "total += sum(a == b for a, b in zip(row, row[1:]))", "n += {value} == 1",
        "for i in range(2): total += row[i] != row[i + 1]", "total -= 2 * {value}",
        "for x in row:\n    n += x in seen\n    seen.add(x)", "seen.add({value})",
        "for x, k in Counter(row).items(): total += k * k", "kept.append({value})",
        "for x, k in Counter(row).items(): n = 2 * n + k", "total += row.count({value})",
        "total += max((Counter(row) + Counter(kept)).values())", "n += list(Counter(row))[-1]",
        "total += len(sorted(row, key=lambda x: x == 1))", "row.sort(key=lambda x: x == 2)",
        "row.reverse()", "row[0], row[2] = row[2], row[0]", "if {value} == {value}: return total",
        "n += {value} in kept", "deck.given({value} != 3 or {value} == 3)",
    ],
    "chance": [
        "deck.shuffle(row)", "row[1] = deck.roll(3)", "row[0] = deck.roll(3, face_down=True)",
        "total += deck.roll(2)", "n += deck.roll(2, face_down=True) == {value}",
        "kept = row[:2]; deck.shuffle(kept)",
    ],
    "view": ["None", "None", "{value}", "n", "len(set(row))"],
    "choice": [
        "total += player.choose(3, view={view}) + 1 == {value}", "total += player.choose(row[:2])",
        "total += 2 * (row[player.choose(2, view={view})] == 1)",
        "if player.choose(2, view={view}): total -= 1; row[0] = deck.roll(3)",
        "n += player.choose([False, True], view={view}) == ({value} == {value})",
    ],
    "loop": [
        "while deck.roll(4) == 1: total += 1", "while deck.roll(5) == 1: total -= {value}",
        "while deck.roll(4, face_down=True) == 1: row.reverse()",
        "while deck.roll(5) == 1: total += 2 * deck.roll(2) - 3",
        "while deck.roll(4) == {value}: n = (n + 1) % 3; total += n",
        "while True:\n    die = deck.roll(4)\n    total += die\n    if die < 4: break",
        "while deck.roll(5) == 1 and player.choose(2): total += 1; n = 1 - bool(n)",
    ],
    "ending": [
        "total + n", "total + n + len(seen)", "total / 2", "3 - 2 * total + n", "total + n > 2",
        "total + sum(kept)",
    ],
}  # fmt: skip


def random_game(random, loops=False):
    """Returns the source of a rule for a deck of three ranks and two suits."""

    class Filler(dict):
        def __missing__(self, kind):
            return random.choice(FORMS[kind]).format_map(self)

    kinds = ["use"] * random.randint(1, 3) + ["chance"] * random.randint(0, 1)
    kinds += ["choice"] * random.randint(0, 2) + ["loop"] * loops
    random.shuffle(kinds)
    lines = [Filler()[kind] for kind in ["source", *kinds]] + [f"return {Filler()['ending']}"]
    return HEAD + "".join(f"    {part}\n" for line in lines for part in line.splitlines())


def likeliest_games(setup, player, most):
    """Replays the likeliest runs of events. Returns each outcome's chance, and the chance left."""
    referee, chances, waiting = Referee(setup), Counter(), [(Fraction(-1), 0, ())]
    with referee.seated():
        for serial in range(1, most):
            if not waiting:
                break
            chance, _, script = heapq.heappop(waiting)
            stop, _ = play_script(referee, script)
            if not isinstance(stop, Fork):
                chances[stop] -= chance
                continue
            ways = {Pick(0): 1} if stop.source is None and player == "first" else stop.ways
            for place, (event, weight) in enumerate(ways.items()):
                share = chance * weight / sum(ways.values())
                heapq.heappush(waiting, (share, serial * 100 + place, (*script, event)))
    return chances, 1 - sum(chances.values())
