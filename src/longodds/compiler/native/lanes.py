"""Deals many games at once. Byte `lane` of vector `place` is card `place` of game `lane`."""

from collections.abc import Callable

from longodds.compiler.kernels.streams import careful_step, philox
from longodds.compiler.llvm.builder import Code, Memory, Word, lanes_of, vector
from longodds.compiler.llvm.jit import has_feature
from longodds.model import streams

MAX_LANE_CARDS = 255
_WIDTH = 8  # One call of Philox serves this many games.
_GROUP = 8  # This many cards are traced side by side.


def best_lanes() -> int:
    """Returns how many games to play at once, which is 64 with AVX-512 and otherwise 32."""
    return 64 if has_feature("avx512bw") else 32


def deal_lanes(
    code: Code, size: int, seed: Word, first_deal: Word, cards: Memory, face: Callable[[Word], Word]
) -> None:
    """Writes the code that deals consecutive deals into the lanes of `cards`.

    Each card is stored as `face` of its place in the unshuffled pack. `cards` needs room for `size`
    vectors, rounded up to a multiple of eight.
    """
    blocks, lanes = -(-size // 8), lanes_of(cards.kind)
    picks = _picks(
        code, lanes, size, seed, first_deal, _numbers(code, lanes, blocks, seed, first_deal)
    )
    # Swapping is slow across lanes. Instead, follow the card that step `place` picked back through
    # the earlier swaps to where it began.
    with code.counting(0, size, _GROUP) as base:
        earlier = picks.after(base)
        traced = [earlier[offset] for offset in range(_GROUP)]
        for offset in reversed(range(_GROUP - 1)):
            step = (base + offset).to("i8").spread(lanes)
            for later in range(offset + 1, _GROUP):
                traced[later] = traced[later].equals(traced[offset]).pick(step, traced[later])
        slots = [code.slot(place) for place in traced]
        step_lanes = code.slot(base.to("i8").spread(lanes))
        with code.counting(base - 1, -1, -1) as back:
            pick = picks[back]
            step_lanes.value -= 1
            for slot in slots:
                slot.value = slot.value.equals(pick).pick(step_lanes.value, slot.value)
        for offset, slot in enumerate(slots):
            cards[base + offset] = face(slot.value)


def _numbers(code: Code, lanes: int, blocks: int, seed: Word, first_deal: Word) -> Memory:
    """Returns each lane's 32-bit Philox word for each pair of steps."""
    words = code.stack(vector(_WIDTH, "i32"), blocks * 4 * lanes // _WIDTH)
    half, groups = _WIDTH // 2, lanes // _WIDTH
    with code.counting(0, blocks) as block, code.counting(0, groups) as group:
        # Even games fill half of the vector and odd games the rest, so that a blend joins them.
        offsets = code.lanes([*range(0, _WIDTH, 2), *range(1, _WIDTH, 2)], "i64")
        deals = (first_deal + group * _WIDTH).spread(_WIDTH) + offsets
        counter = [block.spread(_WIDTH), deals.beside(streams.DEAL), deals, deals >> 32]
        for place, word in enumerate(philox(counter, seed, _WIDTH)):
            even, odd = (word.mix(word, range(start, start + half)) for start in (0, half))
            joined = (even & streams.WORD | odd << 32).convert("bitcast", words.kind)
            words[(block * 4 + place) * groups + group] = joined
    return words


def _picks(
    code: Code, lanes: int, size: int, seed: Word, first_deal: Word, numbers: Memory
) -> Memory:
    """Returns the place that each lane swaps with at each step of the shuffle."""
    picks, shorts = code.stack(vector(lanes, "i8"), size + _GROUP), vector(2 * lanes, "i16")
    for place in range(size, size + _GROUP):
        picks[place] = 0
    # A word holds the numbers of two steps, so these tables hold two steps' values to a word.
    bounds = [max(size - step, 1) for step in range(size + size % 2)]
    tables = [bounds, [streams.MAX_BOUND % bound for bound in bounds], range(len(bounds))]
    bound_of, least_of, step_of = (code.table(table, "i16") for table in tables)
    rejected = code.stack("i8", 2 * lanes)
    with code.counting(0, len(bounds) // 2) as pair:
        number = numbers.viewed(shorts)[pair]
        bound, least, step = (
            table.viewed("i32")[pair].spread(lanes).convert("bitcast", shorts)
            for table in (bound_of, least_of, step_of)
        )
        both = ((number.to("i32") * bound.to("i32") >> 16).to("i16") + step).to("i8")
        for odd in (0, 1):
            picks[pair * 2 + odd] = both.mix(both, range(odd, 2 * lanes, 2))
        unfair = (number * bound).below(least)
        with code.when(unfair.any(), rarely=True):
            rejected.viewed(vector(2 * lanes, "i8"))[0] = unfair.to("i8")
            with code.counting(0, 2 * lanes) as at, code.when(rejected[at].differs(0)):
                lane, redone = at >> 1, pair * 2 + (at & 1)
                address = seed, first_deal + lane, streams.DEAL, redone
                careful = code.module.once(careful_step, 5, "noinline")
                again = code.call(careful, *address, bound_of[redone].to("i64"))
                picks.after(redone).viewed("i8")[lane] = (redone + again).to("i8")
    return picks
