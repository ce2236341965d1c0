"""Writes random rules that deal hands, and use them with and without regard to their order."""

HEAD = """
import itertools
from collections import Counter
POINTS = {1: 4, 2: 1}
def rule(deck, player):
    n, m, flag, kept, seen, tally = 0, 1, False, [], set(), Counter()
    lengths = [0] * 8
"""
FORMS = {
    "deal": [
        "hand = deck.deal({size})", "hand = [deck.draw() for _ in range({size})]",
        "hand = list(deck)", "hand = [deck.draw(), deck.draw()] + deck.deal(1)",
        "hand = []\nwhile len(hand) < {size}: hand.append(deck.draw())",
    ],
    "size": ["3", "4"],
    "mark": ["c.{face}"] * 3 + ["c.red", "POINTS.get(c.rank, 0)", "min(c.rank, 2)"],
    "test": ["c.red", "c.rank == 1", "c.{face} > 1", "c.{face} in marks", "c == last"],
    "row": ["hand"] * 4 + ["kept", "hand + kept", "list(hand)"],
    # These do not depend on the order.
    "free": [
        "n += sum({mark} for c in {row})", "n += any({test} for c in {row})",
        "n += all({test} for c in {row})", "n += max(({mark} for c in {row}), default=0)",
        "n += len({{{mark} for c in {row}}})", "n += max(Counter(marks).values())",
        "n += max(marks.count(x) for x in marks)", "n += sorted(marks)[1]", "n += last in hand",
        "marks.sort(); n += marks[0] == marks[1]", "kept = [c for c in {row} if {test}]",
        "for c in {row}: n += {mark}", "for c in {row}:\n    if {test}: flag = True",
        "for c in {row}: seen.add({mark})", "tally.update({mark} for c in {row})",
        "for c in {row}: lengths[-c.{face}] -= {mark}; lengths[0] += 2",
        "for c in {row}: lengths[c.{face}] += 1", "n += len(seen & set(marks))",
        "for c in {row}:\n    if {test}: return 9", "last = max(hand)", "n += min(marks)",
        "if last in hand[:0] + hand and len(hand) > 2: hand.remove(last)",
        "if deck: hand.append(deck.draw())", "if deck: marks.append(deck.draw().{face})",
        "while deck: seen.add(deck.draw().{face}); n += len(seen)",
        "while deck: tally[deck.draw().{face}] += 1; n += max(tally.values())",
        "if player.choose(2) and deck: hand.append(deck.draw())",
        "if player.choose(2): deck.put_back(hand); hand = deck.deal(2)",
    ],
    # These do, though most look as if they might not.
    "bound": [
        "n += hand[0].{face}", "n += marks[-1]", "last = hand.pop(); hand.append(last)",
        "for c in {row}: n = n * 2 + {mark}", "for c in {row}: last = c",
        "for c in {row}:\n    n += {mark}\n    if {test}: break",
        "for c in {row}:\n    if {test}: return {mark}", "for c in {row}: flag = bool({test})",
        "for c in {row}:\n    if {test}: return 7\n    if {test}: return 8",
        "for c in {row}:\n    if {test}: n = 0\n    else: n += 1", "for c in {row}: n = {mark} - n",
        "for c in {row}:\n    if n < 2: n += {mark}", "for c in {row}: n += {mark}; m += n",
        "for c in {row}:\n    if {test}: m *= 2\n    else: m += 1",
        "for c in {row}:\n    if {test}: m = 2\n    elif {test}: m = 3",
        "for i, c in enumerate({row}): n += i * {mark}", "n += marks.index(max(marks))",
        "n += sum(a == b for a, b in zip(marks, marks[1:]))", "n += marks == sorted(marks)",
        "n += len(list(itertools.groupby(marks)))", "n += Counter(marks).most_common(1)[0][0]",
        "last = max(hand, key=lambda c: c.red)", "n += next(({mark} for c in hand if {test}), 5)",
        "for c in {row}: seen.add({mark}); n += len(seen)", "n += list(tally or [0])[0]",
        "for c in {row}:\n    if c.{face} not in seen: kept.append(c)\n    seen.add(c.{face})",
        "n += kept[0].{face} if kept else 0", "n += sum({mark} for c in hand[1:])",
        "walk = iter(hand); next(walk); n += sum({mark} for c in walk)",
        "walk = iter(hand); n += any({test} for c in walk); n += 2 * len(list(walk))",
        "n += sorted(hand, key=lambda c: c.red)[0].{face}", "last = player.choose(hand)",
        "n += tuple(marks) in [(1, 1, 0), (0, 0, 1), (2, 1, 3), (0, 1, 0), (1, 2, 2)]",
        "n += {{(1, 2, 1): 3, (0, 1, 0): 2, (0, 0, 1): 1}}.get(tuple(marks), 0)",
        "pair = [tuple(marks)] * 2\nif deck: deck.draw()\nn += pair[0][0] == pair[1][0]",
        "for c in {row}: lengths[c.{face}] += 1; n += lengths[1]",
        "for c in {row}: lengths[c.{face}] = lengths[1] + 1",
        "for c in {row}: lengths[c.{face}] += 1 + lengths[0]",
        "for c in {row}: lengths[c.{face}] += 1; lengths[1] *= 2",
        "for c in {row}: lengths[c.{face}] += 1; lengths[1] = 0",
        "for c in {row}: lengths[1] = {mark} - lengths[1]",
        "for c in {row}: lengths[-1] += 1 + c.red; lengths.append(0)",
        "for c in hand[:]:\n    kept.append(c)\n    n += len(kept) * {mark}",
    ],
}  # fmt: skip


def random_hand(random):
    forms = FORMS | {"face": [random.choice(["rank", "suit"])]}

    def fill(kind):
        return _fill(forms, kind, random)

    kinds = ["free"] * random.randint(1, 3) + ["bound"] * (random.random() < 0.55)
    random.shuffle(kinds)
    uses = [fill(kind) for kind in kinds]
    lines = ["last = deck.draw()"] * any("last" in use for use in uses) + [fill("deal")]
    if any("marks" in use for use in uses):
        lines.append(f"marks = [{fill('mark')} for c in hand]")
    ending = "n + 3 * m + flag + len(seen) + max(lengths) + lengths[1] + len(kept) + len(tally)"
    lines += [*uses, f"return {ending}" + " + last.rank" * ("last" in lines[0])]
    return HEAD + "".join(f"    {part}\n" for line in lines for part in line.splitlines())


# A hand that grows, and is summed up again and again. The last few look further into it.
SUMMING = {
    "worth": ["min(c.rank, 2)", "c.red", "POINTS.get(c.rank, 0)", "(2 if c.rank > 2 else c.rank)"],
    "fold": [
        "sum({worth} for c in hand)", "sum([{worth} for c in hand])", "len(hand)", "len(hand) == 2",
        "any(c.rank == 1 for c in hand)", "all(c.red for c in hand)", "1 in [c.rank for c in hand]",
        "max({worth} for c in hand)", "sum(map(lambda c: {worth}, hand))", "soft(hand)",
        "[c.rank for c in hand].count(2)", "len({{c.rank for c in hand}})", "last_red(hand)",
        "sum(i * {worth} for i, c in enumerate(hand))", "first_low(hand)", "runs(hand)",
        "max(Counter(c.rank for c in hand).values())", "len([c for c in hand if c.red]) > 1",
        "sum(a * c.rank for a, c in zip((3, 1), hand))", "len(list(filter(lambda c: c.red, hand)))",
        "sum(c.rank > n for c in hand)", "hand[0].rank", "sorted(c.rank for c in hand)[0]",
        "[c.red for c in hand].index(hand[-1].red)", "rest(hand)",
    ],
    "step": [
        "while deck and ({fold}) + ({fold}) < 4: hand.append(deck.draw())",
        "while deck and player.choose(2): hand.append(deck.draw()); n += {fold}",
        "if deck and ({fold}) % 2: hand.append(deck.draw())", "n += deck.roll(2) * ({fold})",
        "if deck: n += deck.draw(face_down=True).red == player.choose(2)",
        "hand, other = other, hand", "if deck: other.append(deck.draw())",
    ],
}  # fmt: skip
SUMMING_HEAD = """
from collections import Counter
POINTS = {1: 4, 2: 1}
def soft(hand):
    total = aces = 0
    for c in hand:
        total += c.rank
        if c.rank == 1: aces += 1
    return total + 2 if aces and total < 4 else total
def last_red(hand):
    found = len(hand) > 2
    for c in hand:
        if c.red: found = c.rank
    return found
def first_low(hand):
    for place, c in enumerate(hand):
        if c.rank < 2: return place
    return 0
def runs(hand):
    last, count = 0, 0
    for c in hand:
        count += c.rank != last
        last = c.rank
    return count
def rest(hand):
    walk = iter(hand)
    return any(c.red for c in walk) + sum(c.rank for c in walk)
def rule(deck, player):
    n, hand, other = 0, [deck.draw()], [deck.draw()]
"""


def random_summing(random):
    steps = [_fill(SUMMING, "step", random) for _ in range(random.randint(2, 3))]
    ending = (
        f"return n + 3 * ({_fill(SUMMING, 'fold', random)}) + ({_fill(SUMMING, 'fold', random)})"
    )
    return SUMMING_HEAD + "".join(f"    {line}\n" for line in [*steps, ending])


# Cards that are compared with each other, whole or by one face, in one deck or two.
MATCHING = {
    "card": ["deck.draw(){face}"] * 2 + ["other.draw(){face}"],
    "step": [
        "n += {card} == {card}", "n += {card} == last", "last = {card}", "seen.add({card})",
        "n += {card} in seen", "row.append({card}); n += row.count(last)",
        "if player.choose(2): last = {card}", "n += len(seen | {{{card}}})",
        "if player.choose(2): other = deck.another(); n += {card} == last",
        "for _ in range(2): n += deck.draw(){face} == other.draw(){face}",
        "if n and player.choose(2): n += deck.draw().rank == 1",
    ],
}  # fmt: skip


def random_matching(random):
    forms = MATCHING | {"face": [random.choice(["", "", ".name", ".rank", ".suit"])]}
    lines = [
        f"n, seen, row, other = 0, set(), [], {random.choice(['deck', 'deck.another()'])}",
        f"last = {_fill(forms, 'card', random)}",
        "try:",
        *(f"    {_fill(forms, 'step', random)}" for _ in range(random.randint(2, 3))),
        "except IndexError: n += 5",
        "return n",
    ]
    return "def rule(deck, player):\n" + "".join(f"    {line}\n" for line in lines)


def _fill(forms, kind, random):
    class Filler(dict):
        def __missing__(self, kind):
            return _fill(forms, kind, random)

    return random.choice(forms[kind]).format_map(Filler())
