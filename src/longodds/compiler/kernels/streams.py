"""Writes the random numbers of a numbered deal. `model/streams.py` is the plain twin."""

from longodds.compiler.kernels.values import NativeObject
from longodds.compiler.llvm.builder import Code, Word, vector
from longodds.model import streams


def _batch(code: Code) -> int:
    """Returns how many steps are made at a time. A GPU's thread has no vectors, so it makes few."""
    return 8 if code.module.on_gpu else 64


def philox(counter: list[Word], seed: Word, lanes: int) -> list[Word]:
    """Writes Philox4x32-10 on vectors. Each word is the lower half of a 64-bit lane."""
    a, b, c, d = counter
    keys = [seed, seed >> 32]
    for _ in range(streams.PHILOX_ROUNDS):
        left = (a & streams.WORD) * streams.PHILOX_MULTIPLIERS[0]
        right = (c & streams.WORD) * streams.PHILOX_MULTIPLIERS[1]
        low_key, high_key = (key.spread(lanes) for key in keys)
        a, b, c, d = right >> 32 ^ (b ^ low_key), right, left >> 32 ^ (d ^ high_key), left
        keys = [key + step for key, step in zip(keys, streams.PHILOX_KEY_STEPS, strict=True)]
    return [a, b, c, d]


def fill_numbers(code: Code) -> None:
    """Writes the 16-bit numbers of the batch of steps that starts at a multiple of eight."""
    address, seed, deal, stream, step = code.parameters
    lanes = _batch(code) // 8
    blocks = (step >> 3).spread(lanes) + code.lanes(range(lanes), "i64")
    rest = (part.spread(lanes) for part in (stream, deal, deal >> 32))
    a, b, c, d = philox([blocks, *rest], seed, lanes)
    low, high = a & streams.WORD | b << 32, c & streams.WORD | d << 32
    in_turn = [lane + lanes * half for lane in range(lanes) for half in range(2)]
    address.memory(vector(2 * lanes, "i64"))[0] = low.mix(high, in_turn)
    code.give(0)


def careful_step(code: Code) -> None:
    """Writes one whole step, for when the quick test cannot rule out a rejection."""
    seed, deal, purpose, step, bound = code.parameters
    numbers, stream = code.stack("i16", _batch(code)), code.slot(purpose)
    with code.loop():
        code.call(
            code.module.once(fill_numbers, 5), numbers.address, seed, deal, stream.value, step
        )
        product = numbers[step & 7].to("i64") * bound
        with code.when((product & 0xFFFF) >= code.constant(streams.MAX_BOUND).remainder(bound)):
            code.give(product >> 16)
        stream.value += streams.RETRY


class NativeStream(NativeObject):
    """A `NativeStream` is a `Stream` in compiled code. It makes its numbers a batch at a time.

    Making a batch is one long chain of multiplications, for which a short game would mostly wait.
    With `prefetches`, the first batch of the next deal is made while this deal is being played.
    """

    def __init__(
        self, code: Code, seed: Word, deal: Word, purpose: Word | int, *, prefetches: bool = False
    ) -> None:
        self._code, self._address = code, [code.slot(part) for part in (seed, deal, purpose)]
        self.batch = _batch(code)
        self._numbers = code.stack("i16", self.batch, "numbers")
        self.next_step, self._batch_start = code.slot(0), code.slot(-1)
        if prefetches:
            self._start_from_prefetched(seed, deal, purpose)

    def _start_from_prefetched(self, seed: Word, deal: Word, purpose: Word | int) -> None:
        code, fill = self._code, self._code.module.once(fill_numbers, 5)
        ahead, deal_ahead = code.stack("i16", self.batch, "numbers"), code.lasting_slot(-1)
        with code.when(deal_ahead.value.differs(deal), rarely=True):
            code.call(fill, ahead.address, seed, deal, purpose, 0)
        code.copy(self._numbers, ahead, 2 * self.batch)
        code.call(fill, ahead.address, seed, deal + 1, purpose, 0)
        deal_ahead.value, self._batch_start.value = deal + 1, 0

    @property
    def step(self) -> Word:
        return self.next_step.value

    def fill(self, step: Word | int) -> None:
        """Makes the batch of numbers that starts at this step."""
        code, name = self._code, self._code.module.once(fill_numbers, 5)
        with code.when(self._batch_start.value.differs(step)):
            code.call(name, self._numbers.address, *(one.value for one in self._address), step)
            self._batch_start.value = step

    def at(self, step: Word, bound: Word, filled: bool = False) -> Word:
        """Returns the number of a step. Unless its batch is `filled`, steps must come in order."""
        code = self._code
        if not filled:
            with code.when((step & self.batch - 1).equals(0)):
                self.fill(step)
        product = self._numbers[step & self.batch - 1].to("i64") * bound
        number = code.slot(product >> 16)
        with code.when((product & 0xFFFF) < bound, rarely=True):
            name = code.module.once(careful_step, 5, "noinline")
            number.value = code.call(name, *(one.value for one in self._address), step, bound)
        return number.value

    def go_to(self, step: Word | int) -> None:
        self.next_step.value = step = self._code.word(step)
        start = step & -self.batch
        with self._code.when(start.differs(step)):
            self.fill(start)

    def below(self, bound: Word | int) -> Word:
        step = self.step
        self.next_step.value = step + 1
        return self.at(step, self._code.word(bound))
