"""The shortest solution, and checking anyone else's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, count


@dataclass(frozen=True)
class Tour:
    """The ruler sequence 1 2 1 3 1 2 1..., made as it is read. `closed` adds the flip home."""

    cards: int
    closed: bool = False

    @property
    def length(self) -> int:
        return (1 << self.cards) - 1 + self.closed

    def flip(self, step: int) -> int:
        """Flip number `step`, from 1."""
        return min((step & -step).bit_length(), self.cards)

    def __iter__(self) -> Iterator[int]:
        return map(self.flip, range(1, self.length + 1))

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, place: int) -> int:
        return self.flip(range(1, self.length + 1)[place])

    def text(self, separator: str) -> Iterator[str]:
        """The sequence in pieces. Between any two high cards lies the same short tour."""
        low = min(self.cards, 12)
        piece = separator.join(map(str, Tour(low)))
        for step in range(0, 1 << self.cards, 1 << low):
            yield f"{separator}{self.flip(step)}{separator}{piece}" if step else piece
        if self.closed:
            yield f"{separator}{self.cards}"


def corners(flips: Iterable[int], start: int = 0) -> Iterator[int]:
    return accumulate(flips, lambda corner, card: corner ^ 1 << card - 1, initial=start)


def corner_after(steps: int) -> int:
    """Where the shortest solution stands: the Gray code of the number of flips."""
    return steps ^ steps >> 1


def steps_to(corner: int) -> int:
    steps = 0
    while corner:
        steps, corner = steps ^ corner, corner >> 1
    return steps


def missed_start(cards: int, flips: Iterable[int]) -> int | None:
    """A start is solved when the flips so far turn exactly its face-up cards."""
    reached = set(corners(flips))
    first = next(corner for corner in count() if corner not in reached)
    return first if first < 1 << cards else None


def faces(corner: int, cards: int) -> str:
    return "".join("DU"[corner >> card & 1] for card in range(cards))
