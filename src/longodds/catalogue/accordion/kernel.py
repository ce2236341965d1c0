"""Plays Accordion 32 or 64 games at a time, with one game in each byte of a vector.

All the cards are laid out first, which changes nothing since the leftmost move is always made. Each
sweep makes the leftmost move of every game still going. It closes the gap by sliding the piles on
the left one place right, so all rows start at the sweep's number and the piles on the right are
never touched. A game with no move is over.
"""

from longodds.compiler.llvm.builder import ENTRY, Code, Memory, Module, Word, vector
from longodds.compiler.native.batches import Batch, BatchKernel
from longodds.compiler.native.game import Native
from longodds.compiler.native.lanes import MAX_LANE_CARDS, best_lanes, deal_lanes
from longodds.model.games import Setup

MAX_REACH = 8
_NO_PILE = -1  # As a rank or a suit, this equals no card's.


def accordion_kernel(setup: Setup) -> BatchKernel | None:
    """Returns the vector kernel, or None if the player chooses, or the deck or reach is too big."""
    pack, prefer = setup.pack, setup.options["prefer"]
    rank_bits = max(1, (pack.ranks - 1).bit_length())
    if (
        prefer == "choose"
        or pack.names
        or pack.size > MAX_LANE_CARDS
        or rank_bits + max(1, (pack.suits - 1).bit_length()) > 8
        or max(setup.options["reach"]) > MAX_REACH
    ):
        return None

    def face(place: Word) -> Word:
        if pack.packs > 1:
            place = place.unsigned_remainder(pack.ranks * pack.suits)
        if pack.suits > 4:
            return place + place.unsigned_quotient(pack.ranks) * ((1 << rank_bits) - pack.ranks)
        card = place
        for suit in range(1, pack.suits):
            card += place.below(suit * pack.ranks).pick(
                0, place.beside((1 << rank_bits) - pack.ranks)
            )
        return card

    code, lanes = Module().function(ENTRY, 1), best_lanes()
    batch, gaps = Batch(code), sorted(setup.options["reach"], reverse=prefer == "far")
    row = code.stack(vector(lanes, "i8"), pack.size + 4 * MAX_REACH).after(MAX_REACH)
    scores = code.stack("i8", lanes)
    with code.counting(0, batch.games, lanes) as first:
        deal_lanes(code, pack.size, batch.seed, batch.start + first, row, face)
        scores.viewed(row.kind)[0] = _play(code, row, pack.size, gaps, (1 << rank_bits) - 1)
        with code.counting(0, (batch.games - first).at_most(lanes)) as lane:
            batch.record(first + lane, scores[lane].to("i64"))
    code.give(0)
    return BatchKernel(Native(code.module))


def _play(code: Code, row: Memory, size: int, gaps: list[int], rank_mask: int) -> Word:
    """Writes the code that sweeps until every game is over, and returns each game's piles."""
    going = code.slot(-1, row.kind)
    piles = code.slot(size, row.kind)
    start = code.slot(0)
    with code.loop() as over:
        stuck = _sweep(code, row, start.value, size, going.value, gaps, rank_mask)
        going.value &= ~stuck
        code.jump_if(~(going.value < 0).any(), over)
        piles.value += going.value
        start.value += 1
    return piles.value


def _sweep(
    code: Code, row: Memory, start: Word, size: int, going: Word, gaps: list[int], rank_mask: int
) -> Word:
    """Writes the code that makes the leftmost move of each game still going.

    Returns the mask of the games that had none.
    """
    reach, masks = max(gaps), (rank_mask, ~rank_mask)
    first = row[start]
    # These keep the ranks and suits of the piles to the left, nearest first, and what has been slid
    # there.
    seen = [
        [code.slot(first & mask if back == 0 else _NO_PILE, row.kind) for back in range(reach)]
        for mask in masks
    ]
    slid = [code.slot(first) for _ in range(reach - 1)]
    previous, looking, place = code.slot(first), code.slot(going), code.slot(start + 1)
    with code.loop() as done:
        # A pass takes several piles, so that the values rotate through registers without moves.
        for _ in range(max(reach, 6)):
            here = place.value
            code.jump_if(here >= size, done)
            card, snapshot = row[here], looking.value
            halves = [card & mask for mask in masks]
            landing = [previous.value, *(slot.value for slot in slid)]
            moved = {}
            for gap in gaps:
                rank, suit = (
                    half.equals(left[gap - 1].value)
                    for half, left in zip(halves, seen, strict=True)
                )
                match = rank.convert("sext", row.kind) | suit.convert("sext", row.kind)
                moved[gap] = snapshot & match
                snapshot ^= moved[gap]
            sliding = looking.value & ~moved.pop(1) if 1 in moved else looking.value
            landing[0] = (sliding < 0).pick(landing[0], card)
            for gap, mask in moved.items():
                landing[gap - 1] = (mask < 0).pick(card, landing[gap - 1])
            row[here - (reach - 1)] = landing[-1]
            for slot, value in zip(slid, landing, strict=False):
                slot.value = value
            for half, left in zip(halves, seen, strict=True):
                for slot, value in zip(left, [half, *(slot.value for slot in left)], strict=False):
                    slot.value = value
            previous.value, looking.value, place.value = card, snapshot, here + 1
        code.jump_if(~(looking.value < 0).any(), done)
    for back, slot in enumerate(slid, 1):
        row[place.value - back] = slot.value
    return looking.value
