"""The frame around every simulation kernel: play a run of deals, and count the outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass

from longodds.cards.chance import PLAYER
from longodds.lowering.program import Block, Program
from longodds.native.dealing import Deck, Stream
from longodds.native.ir import Code, Module, Word
from longodds.native.machine import Machine
from longodds.rules.game import Setup
from longodds.rules.source import Line

MAX_BATCH = 1 << 18
LOWEST, WINDOW = -256, 1024  # outcomes in this window are counted natively; the rest are strays


@dataclass
class Kernel:
    module: Module
    overflow_lines: Sequence[Line] = ()


class Batch:
    """The entry's arguments. `outcomes` gets one word a game; `tally` gets a count for each score
    in the window, then the count of strays, then the first game with each of those."""

    def __init__(self, code: Code) -> None:
        job = code.parameters[0].memory("i64")
        self.seed, self.start, self.games, outcomes, tally, self.heap = (job[at] for at in range(6))
        self._outcomes, self._tally = outcomes.memory("i64", "tally"), tally.memory("i64", "tally")
        self._code = code

    def record(self, game: Word, outcome: Word) -> None:
        self._outcomes[game] = outcome
        place = outcome - LOWEST
        place = place.below(WINDOW).pick(place, WINDOW)
        count = self._tally[place]
        self._tally[place] = count + 1
        with self._code.when(count.equals(0), rarely=True):
            self._tally[place + WINDOW + 1] = game


class _Simulator(Machine):
    def __init__(self, program: Program, setup: Setup, max_steps: int, player: str) -> None:
        super().__init__(program, setup.pack, max_steps)
        self._random = player == "random"

    def write(self) -> None:
        code, batch = self.code, Batch(self.code)
        with code.counting(0, batch.games) as game:
            deal = batch.seed, batch.start + game
            settled = self.program.uses("put_back")
            self.begin(Deck(code, self.pack, self.pack.size, *deal, settled), batch.heap)
            self._choices = Stream(code, PLAYER, *deal)
            batch.record(game, self.play())
        code.give(0)

    def choose(self, choices: Word, block: Block) -> Word:
        return self._choices.below(choices) if self._random else self.code.constant(0)


def rule_kernel(program: Program, setup: Setup, max_steps: int, player: str) -> Kernel:
    machine = _Simulator(program, setup, max_steps, player)
    return Kernel(machine.module(), machine.overflow_lines)
