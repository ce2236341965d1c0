"""The random numbers behind deal K of seed S. Frozen: docs/deals.md is the definition."""

PHILOX_MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
PHILOX_KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
PHILOX_ROUNDS = 10
WORD = 0xFFFFFFFF

DEAL, SHUFFLE, PUT_BACK, PLAYER = range(4)  # the streams
RETRY = 256  # added to the stream's number for each further attempt at a step
MAX_BOUND = 1 << 16
MAX_SEED = 2**64 - 1
MAX_DEAL = 2**63 - 1


def philox(counter: tuple[int, int, int, int], key: int) -> tuple[int, int, int, int]:
    """Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011)."""
    a, b, c, d = counter
    low_key, high_key = key & WORD, key >> 32
    for _ in range(PHILOX_ROUNDS):
        left, right = a * PHILOX_MULTIPLIERS[0], c * PHILOX_MULTIPLIERS[1]
        a, b, c, d = right >> 32 ^ b ^ low_key, right & WORD, left >> 32 ^ d ^ high_key, left & WORD
        low_key = low_key + PHILOX_KEY_STEPS[0] & WORD
        high_key = high_key + PHILOX_KEY_STEPS[1] & WORD
    return a, b, c, d


class Stream:
    """One deal's supply of random numbers for one purpose."""

    __slots__ = ("_block", "_deal", "_purpose", "_seed", "_step")

    def __init__(self, seed: int, deal: int, purpose: int) -> None:
        self._seed, self._deal, self._purpose = seed, deal, purpose
        self._step = self._block = 0

    def below(self, bound: int) -> int:
        """The next step: each of 0 to bound - 1 is equally likely (Lemire's rejection method)."""
        step = self._step
        self._step += 1
        if step % 8 == 0:
            self._block = self._bits(step, 0)
        block, attempt = self._block, 0
        while True:
            product = (block >> 16 * (step % 8) & 0xFFFF) * bound
            if product & 0xFFFF >= MAX_BOUND % bound:
                return product >> 16
            attempt += 1
            block = self._bits(step, attempt)

    def _bits(self, step: int, attempt: int) -> int:
        stream = self._purpose + RETRY * attempt
        a, b, c, d = philox((step // 8, stream, self._deal & WORD, self._deal >> 32), self._seed)
        return a | b << 32 | c << 64 | d << 96
