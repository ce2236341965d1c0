"""Finds the views that a learned table meets, and what it picks at each.

The table knows an offer only by its key. So compiled games first find a deal that has each offer,
and CPython then plays those deals to see the offers themselves.
"""

from collections.abc import Callable, Sequence

import numpy as np

from longodds.compiler.kernels.plain_game import PlainGame
from longodds.compiler.native.offer_table import ABSENT, OfferTable
from longodds.engines.learning.dealer import CellArrays, PracticeDealer
from longodds.engines.learning.kernel import LAST_DEAL, USUAL_VISITS, Round, Valuation
from longodds.engines.learning.practice import Practice
from longodds.engines.learning.table import LearnedTable
from longodds.engines.onlooking import Onlooker
from longodds.engines.question import Question
from longodds.model.deck import Deck
from longodds.model.observations import describe
from longodds.model.players import Player
from longodds.reporting import progress
from longodds.results.strategy import ChartEntry
from longodds.stopping import interruptible

_SHARE_SURVEYED, _LEAST_SURVEYED = 4, 2000


def learned_entries(
    question: Question, table: LearnedTable, onlooker: Onlooker, threads: int | None
) -> list[ChartEntry]:
    """Returns an entry for each offer that the table meets. The onlooker is shown each of them."""
    practice, cells = Practice(question.from_beginning(), True, threads), _cells(table)
    deals = range(max(table.deals // _SHARE_SURVEYED, _LEAST_SURVEYED))
    plan, learnt = Round(0, 0, 0, table.most_picks), [*table.cells.values()]
    sums = interruptible(lambda: practice.play(cells, Valuation(), plan, deals)).cells
    visits, entries = sums[:, USUAL_VISITS].tolist(), dict[int, ChartEntry]()

    def note(cell: int, choices: int, options: Sequence[object] | None, view: object) -> None:
        if cell != ABSENT and cell not in entries:
            onlooker(choices, options, view)
            shown = describe(view, lambda card: card), describe(options, lambda card: card)
            pick, _, is_close = learnt[cell]
            entries[cell] = ChartEntry(*shown, choices, pick, visits[cell], close=is_close)

    met = sorted(np.flatnonzero(visits).tolist(), key=visits.__getitem__)
    with practice.referee.seated():
        for cell in (cell for cell in met if cell not in entries):
            progress(f"charting: {len(entries):,} views", len(entries), len(met))
            deal = int(sums[cell, LAST_DEAL])
            player = _Following(PracticeDealer(cells, deal, table.most_picks), note)
            game = PlainGame(practice.referee, practice.numbers, lambda _: 0, player.seat)
            game.start(0, deal, player.dealer)
    return [entries[cell] for cell in sorted(entries)]


def _cells(table: LearnedTable) -> CellArrays:
    """Returns the table as cells at which no other option is ever tried."""
    picks, sizes, _ = np.array([*table.cells.values()], np.int64).reshape(-1, 3).T.copy()
    offers = OfferTable((key, cell) for cell, key in enumerate(table.cells))
    never, always = np.zeros(sizes.sum(), np.int64), np.ones(sizes.sum(), np.int64)
    return CellArrays(offers.table, picks, np.cumsum(sizes) - sizes, picks * 0, never, always)


class _Following(Player):
    """This player makes the pick that the dealer has looked up, and reports each choice."""

    def __init__(self, dealer: PracticeDealer, note: Callable[..., None]) -> None:
        self.dealer, self._note = dealer, note

    def seat(self, deck: Deck, seed: int, deal: int) -> Player:
        return self

    def _pick(self, choices: int) -> int:
        self._note(self.dealer.cell, choices, *self._table.offered)
        return self.dealer.usual
