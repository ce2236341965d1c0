"""Builds the model of a game by running its compiled rule, on all cores."""

import math
import threading
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from longodds.compiler.ir import ops
from longodds.compiler.kernels.card_codes import CardCode
from longodds.compiler.kernels.games import NOT_COUNTED
from longodds.compiler.native.counted import NativeCountedGame
from longodds.compiler.native.steppable import GameKernel
from longodds.compiler.passes.running_totals import RunningTotals
from longodds.engines.exact.budget import Meter, OverBudget, Stuck
from longodds.engines.exact.compiled import kernel
from longodds.engines.exact.compiled.kernel import SCALE_BITS, Cells
from longodds.engines.exact.compiled.setting import NativeSetting
from longodds.engines.exact.markov.link_kernels import Expanded, Piece
from longodds.engines.exact.markov.model import Label
from longodds.engines.exact.markov.native_building import NativeBuilder
from longodds.engines.exact.masked.decks import Decks
from longodds.model.cards import Card
from longodds.model.misplays import Misplay
from longodds.model.outcomes import LEFT_OUT, Outcome, read_reports
from longodds.model.players import PlayerKind
from longodds.model.scripts import number_of

_PLAYERS = {PlayerKind.BEST: kernel.BEST, PlayerKind.RANDOM: kernel.RANDOM}
_LEAST_WORK_A_HAND = 0.02


class RuleBuilder(NativeBuilder):
    """A `RuleBuilder` builds the model of a setting, with these running `totals` set aside.

    The classes of cards are numbered suit by suit, as the draws of a masked game are listed.
    """

    _function: Callable[..., Expanded] = staticmethod(kernel.expand)

    def __init__(
        self, setting: NativeSetting, totals: RunningTotals | None, sorts_bags: bool, meter: Meter
    ) -> None:
        super().__init__(
            meter,
            totals.unit if totals else Fraction(1),
            is_weighted=bool(setting.deferral.hands.draws),
        )
        self.setting, self._most_hands = setting, 0.0
        self._reports: list[tuple[tuple[str, object, int], ...]] = [()]
        self._report_numbers: dict[tuple[Any, ...], int] = {}
        self._lock = threading.Lock()
        self._has_reports = setting.program.uses(ops.Finish)
        self._cell_numbers: dict[tuple[int, int], int] = {}
        self.cells = self._list_cells()
        scripts, self._script_chances = self._scripts()
        question = setting.question
        native = partial(
            NativeCountedGame,
            deferral=setting.deferral,
            setup=question.setup.origin or question.setup,
            totals=totals.at if totals else {},
            sorts_bags=sorts_bags,
            numbering=self._number_reports,
        )
        self._kernel = GameKernel(
            self._function,
            native,
            None,
            question.step_limit,
            size=len(self.cells.full),
            player=_PLAYERS.get(question.player, kernel.FIRST),
            follows=setting.has_picks and not setting.assumes,
        ).bind(cells=self.cells, scripts=scripts)

    def _list_cells(self) -> Cells:
        setting = self.setting
        symmetry, pack = setting.symmetry, setting.symmetry.pack
        coding, counts = CardCode.of(symmetry.faces, False), Decks(symmetry).most
        cards = {symmetry.cell(card): card for card in reversed(pack.cards)}
        cells = (
            sorted(cards, key=lambda cell: cell[::-1])
            if setting.program.uses(ops.CardsLeft)
            else []
        )
        self._cell_numbers = {cell: number for number, cell in enumerate(cells)}
        of_code = [-1] * (1 << coding.face_bits)
        for card in pack.cards:
            of_code[coding.encode(card)] = self._cell_numbers.get(symmetry.cell(card), -1)
        full, trades = [counts[cell] for cell in cells], setting.trades_suits
        # A column has room for every card of a suit that each class of ranks has.
        places = dict.fromkeys(cell[0] for cell in cells if not cards[cell].joker)
        widths = [counts[rank, 0].bit_length() for rank in places]
        units = {rank: 1 << sum(widths[:at]) for at, rank in enumerate(places)} if trades else {}
        return Cells(
            full=full,
            codes=[coding.encode(cards[cell]) for cell in cells],
            suits=[suit * trades for _, suit in cells],
            units=[units.get(rank, 0) for rank, _ in cells],
            of_code=of_code,
            bits=max(full, default=1).bit_length(),
            ties=(1 << pack.suits) - 2 if trades else 0,
        )

    def _scripts(self) -> tuple[list[int], list[Fraction]]:
        """Returns the words of the scripts that lead to the start, and the chance of each."""
        start, cell = self.setting.question.setup.start, self.setting.symmetry.cell
        scripts = start.scripts if start else [((), Fraction(1))]
        words = [len(scripts)]
        for script, _ in scripts:
            events = (
                self._cell_numbers[cell(e)] if isinstance(e, Card) else number_of(e) for e in script
            )
            words += [len(script), *events]
        return words, [chance for _, chance in scripts]

    def _number_reports(self, earlier: int, name: str, value: object, divisor: int) -> int:
        key = earlier, name, type(value), value, divisor
        with self._lock:
            if key not in self._report_numbers:
                self._reports.append((*self._reports[earlier], (name, value, divisor)))
                self._report_numbers[key] = len(self._reports) - 1
            return self._report_numbers[key]

    def outcome_of(self, word: int) -> Outcome:
        """Returns the outcome that a compiled game means by this word."""
        if word == NOT_COUNTED:
            return LEFT_OUT
        try:
            return read_reports(self._reports[word]) if self._has_reports else word
        except Misplay:
            raise self._fault(0) from None

    def _expand(self, piece: Piece) -> Expanded:
        return self._kernel(piece=piece, most_hands=self._most_hands)

    def _prepare(self, piece: Piece) -> bool:
        suits = self.setting.symmetry.pack.suits if self.cells.ties else 1
        self._most_hands = self._meter.work_left / _LEAST_WORK_A_HAND * math.factorial(suits)
        return True

    def _label(self, weight: int, scale: int, gain: int) -> Label:
        if not scale:
            return Label(*self._script_chances[weight].as_integer_ratio(), gain)
        cards, left = divmod(-scale, 1 << SCALE_BITS)
        return Label(weight, scale if scale > 0 else math.comb(left, cards), gain)

    def _outcome(self, key: Sequence[int]) -> Outcome:
        return self.outcome_of(key[1])

    def _fault(self, fault: int) -> Exception:
        if fault == kernel.TOO_MANY_HANDS:
            return OverBudget("a hand can be dealt in too many ways")
        return Stuck("compiled code cannot finish some games")
