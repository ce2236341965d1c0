"""Random rules that deal hands, and use them both with and without regard to their order."""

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
        "for c in hand[:]:\n    kept.append(c)\n    n += len(kept) * {mark}",
    ],
}  # fmt: skip


def random_hand(random):
    forms = FORMS | {"face": [random.choice(["rank", "suit"])]}

    class Filler(dict):
        def __missing__(self, kind):
            return fill(kind)

    def fill(kind):
        return random.choice(forms[kind]).format_map(Filler())

    kinds = ["free"] * random.randint(1, 3) + ["bound"] * (random.random() < 0.55)
    random.shuffle(kinds)
    uses = [fill(kind) for kind in kinds]
    lines = ["last = deck.draw()"] * any("last" in use for use in uses) + [fill("deal")]
    if any("marks" in use for use in uses):
        lines.append(f"marks = [{fill('mark')} for c in hand]")
    ending = "n + 3 * m + flag + len(seen) + max(lengths) + len(kept) + len(tally)"
    lines += [*uses, f"return {ending}" + " + last.rank" * ("last" in lines[0])]
    return HEAD + "".join(f"    {part}\n" for line in lines for part in line.splitlines())
