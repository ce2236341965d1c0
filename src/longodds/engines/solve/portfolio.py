"""Lists the searches to try on a deal, in order.

A search that has not won soon has likely taken a wrong turn early. So short searches come first,
each in another order, and only then one that is long enough to prove a loss.
"""

from collections.abc import Iterator
from typing import NamedTuple

from longodds.engines.solve.search_kernel import BEST_FIRST, DEPTH_FIRST, Tactic

# Each short search has so many positions, and distances blurred by up to so many sixteenths.
_WITH_HINT = ((2000, 0), (3000, 31), (6000, 63), (25_000, 127), (100_000, 255), (600_000, 63))
_WITHOUT_HINT = ((30_000, 0), (60_000, 15), (200_000, 31), (1_000_000, 0))
_HINT_CROWDING, _GUESS_CROWDING = 16, 48
_RETRIES = 12


class PlannedSearch(NamedTuple):
    """A `PlannedSearch` is one search to try. With `guesses`, it ignores the rule's own distance.

    If one that `is_whole` meets a limit other than memory, there is no use in trying another.
    """

    guesses: bool
    tactic: Tactic
    is_whole: bool = False


def planned_searches(
    limit: int, wandering: int, has_distance: bool, seeks_wins: bool
) -> Iterator[PlannedSearch]:
    """Yields the searches for a deal that may have `limit` positions in all.

    A line of over `wandering` choices is likely moving cards to and fro.
    """
    guessing = [
        PlannedSearch(True, _by_guess(size, blur)._replace(guesses_alike=True))
        for size, blur in (*_WITHOUT_HINT, (limit // 10, 7))
    ]
    hinted = [PlannedSearch(False, _by_hint(size, blur)) for size, blur in _WITH_HINT]
    # The hint may be a poor one, so the searches that do without it take turns with it.
    mixed = [*hinted, *guessing[:-1], PlannedSearch(False, Tactic(DEPTH_FIRST, 26_000, wandering))]
    if has_distance:
        mixed.sort(key=lambda search: search.tactic.limit)
        yield from (one for one in mixed if seeks_wins and 4 * one.tactic.limit <= limit)
        yield PlannedSearch(False, _by_hint(limit, 0), is_whole=True)
    yield PlannedSearch(False, Tactic(DEPTH_FIRST, limit, wandering), is_whole=True)
    yield from (one for one in guessing if 4 * one.tactic.limit <= limit)
    yield PlannedSearch(False, Tactic(DEPTH_FIRST, limit // 20))
    yield PlannedSearch(True, _by_guess(limit, 0), is_whole=True)


def retries(limit: int, has_distance: bool) -> Iterator[PlannedSearch]:
    """Yields searches in other orders, for when a whole one has filled the memory."""
    for variant in range(1, _RETRIES + 1):
        guesses = not has_distance or variant % 3 == 0
        tactic = (_by_guess if guesses else _by_hint)(limit, (31, 127)[variant % 2])
        crowding = tactic.crowding << variant % 4 >> 1
        yield PlannedSearch(
            guesses, tactic._replace(variant=variant, crowding=crowding, guesses_alike=guesses)
        )


def _by_hint(limit: int, blur: int) -> Tactic:
    return Tactic(BEST_FIRST, limit, blur=blur, crowding=_HINT_CROWDING)


def _by_guess(limit: int, blur: int) -> Tactic:
    return Tactic(BEST_FIRST, limit, blur=blur, crowding=_GUESS_CROWDING)
