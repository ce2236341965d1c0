"""Implements `GameState` in compiled code, and compiles the kernels that play such a game.

The rule is written once, where the kernel calls `start`. At a pause it jumps out to whichever call
is waiting, and `step` jumps back in. Its variables simply stay where they are meanwhile.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import Variable
from longodds.compiler.kernels.calls import Kernel
from longodds.compiler.kernels.emitter import Emitter
from longodds.compiler.kernels.games import CHOICE, OVER, Judge, Pause
from longodds.compiler.kernels.plain_game import PlainGame
from longodds.compiler.kernels.values import ArrayValue, Instance, NativeObject, as_word
from longodds.compiler.llvm.builder import Word
from longodds.compiler.native.clones import CLONE_BYTES, Copier
from longodds.compiler.native.game import Native, NativeGame, NativePlayer
from longodds.compiler.native.judging import Judged
from longodds.compiler.native.layout import PRESENT
from longodds.compiler.native.objects import SLACK
from longodds.compiler.native.players import FirstPlayer
from longodds.compiler.native.snapshots import singletons
from longodds.compiler.native.workspace import Givens, HostCalls, Workspace
from longodds.compiler.remembering import Memo
from longodds.model.games import Setup

Result = TypeVar("Result")


class _PauseSite(NamedTuple):
    """This is one place where the game pauses, with the labels by which it leaves and goes on."""

    kind: int
    live: Sequence[Variable]
    leaving: str
    onward: str


class SteppableGame(NativeGame, NativeObject):
    """A `SteppableGame` is a `GameState` in compiled code.

    `words` gives the address of its workspace, that of its clone, and its step limit. `judge` turns
    what the rule reports into a score.
    """

    _settles_deck = True

    def __init__(
        self,
        emitter: Emitter,
        words: Iterator[Word],
        program: Program,
        setup: Setup,
        judge: Judge | None = None,
        size: int | None = None,
        **details: bool,
    ) -> None:
        space, self._clone_area, max_steps = next(words), next(words), next(words)
        super().__init__(emitter.code, program, setup, space, max_steps, **details)
        code, self._emitter, self._judge = emitter.code, emitter, judge
        self._size = setup.pack.size if size is None else size
        self._kind, self._value, self._answer = code.slot(), code.slot(), code.slot()
        # Pauses and calls are each numbered by their place in a list of labels.
        self._pauses: list[_PauseSite] = []
        self._calls: list[str] = []
        self._paused_at, self._called_at, self._exit = code.slot(0), code.slot(), code.label()
        self.is_cloned = False  # This says whether the kernel ever clones the game.

    def start(
        self,
        seed: Word | int,
        deal: Word | int,
        dealer: Instance | None = None,
        order: ArrayValue | None = None,
    ) -> Pause:
        assert not self._calls, "a kernel may start its game in only one place"
        code = self.code
        self.prepare(
            code.word(seed),
            code.word(deal),
            self._size,
            (self._emitter, dealer) if dealer else None,
        )
        if order:
            with code.when(as_word(code, order.length).differs(0)):
                self.table.deck.arrange(order.memory)
        back, scorer = self._call(), Judged(code, self._judge) if self._judge else None
        outcome = self.play(self._seat(), scorer)
        if scorer:
            scorer.forget()
        self._pause(OVER, outcome)
        return self._returned(back)

    def step(self, answer: Word | int) -> Pause:
        self._answer.value, back = answer, self._call()
        # The kernel has usually just tested the kind, so LLVM can often skip both of these
        # switches.
        kinds = {site.kind: self.code.label() for site in self._pauses if site.kind != OVER}
        self.code.switch(self._kind.value, kinds)
        for kind, label in kinds.items():
            self.code.place(label)
            sites = {at: site.onward for at, site in enumerate(self._pauses) if site.kind == kind}
            self.code.switch(self._paused_at.value, sites)
        return self._returned(back)

    @property
    def ticks(self) -> Word:
        return self.code.word(self._max_steps) - self._steps_left.value

    @property
    def needs_restart(self) -> Word:
        return self.texts_are_filling

    def clone(self) -> None:
        self.is_cloned = True
        self._copy(is_resuming=False)

    def resume(self) -> None:
        self._copy(is_resuming=True)

    def finish(self) -> Native:
        # Forgetting the variables that a pause does not need frees their registers before it.
        needed = dict.fromkeys(variable for site in self._pauses for variable in site.live)
        for site in self._pauses:
            self.code.place(site.leaving)
            for variable in (variable for variable in needed if variable not in site.live):
                for slot in self._ops.slots(variable):
                    slot.value = Word(self.code, slot.kind, "undef")
            self.code.jump(self._exit)
        self.code.place(self._exit)
        self.code.switch(self._called_at.value, dict(enumerate(self._calls)))
        return super().finish()

    def _seat(self) -> NativePlayer:
        return _Pausing(self._pause_to_choose)

    def _call(self) -> str:
        """Notes that the game is being called, and returns the label that it comes back to."""
        self._called_at.value = len(self._calls)
        self._calls.append(self.code.label())
        return self._calls[-1]

    def _returned(self, label: str) -> Pause:
        self.code.place(label)
        pause: Any = self._kind.value, self._value.value
        return Pause(*pause)

    def _pause(self, kind: int, value: Word | int = 0, live: Sequence[Variable] = ()) -> Word:
        """Writes a pause, which keeps these variables, and returns the answer that it is given."""
        self._kind.value, self._value.value, self._paused_at.value = kind, value, len(self._pauses)
        self._pauses.append(site := _PauseSite(kind, live, self.code.label(), self.code.label()))
        self.code.jump(site.leaving)
        self.code.place(site.onward)
        return self._answer.value

    def _pause_to_choose(self, choices: Word, op: ops.Choose) -> Word:
        return self._pause(
            CHOICE, choices, [one for one in op.targets[0].live if one is not op.dest]
        )

    def _each_pause(self, kind: int) -> Iterator[tuple[int, Sequence[Variable]]]:
        """Yields the number and the live variables of each pause of a kind.

        The game must be at one of them, and only the code that is written for that one will run.
        """
        code, after = self.code, self.code.label()
        labels = {at: code.label() for at, site in enumerate(self._pauses) if site.kind == kind}
        code.switch(self._paused_at.value, labels)
        for number, label in labels.items():
            code.place(label)
            yield number, self._pauses[number].live
            self._kind.value, self._paused_at.value = kind, number
            code.jump(after)
        code.place(after)

    def _copy(self, is_resuming: bool) -> None:
        code, values, objects = self.code, self._ops, self._ops.objects
        copier = Copier(code, self._clone_area, is_resuming)
        code.barrier()
        for slot in (self._paused_at, self._steps_left, values.top):
            copier.slot(slot)
        copier.block(values.heap.memory("i8"), values.top.value - values.heap, 128)
        self.table.copy(copier)
        if self._face_down:
            self._face_down.copy(copier)
        for _, variables in self._each_pause(CHOICE):
            for slot in dict.fromkeys(slot for one in variables for slot in values.slots(one)):
                copier.slot(slot)
            held = [(values.read(one), one.type) for one in variables]
            for shape, is_held in singletons(self.layout, held).items():
                with code.when(is_held):
                    for part in objects.header_parts(shape):
                        copier.item(part)
                    home = code.constant(PRESENT)
                    size = objects.length(shape, home) * objects.item_size(shape)
                    copier.block(objects.cell(shape, home, 0), size, SLACK)
        code.barrier()


class _Pausing(FirstPlayer):
    """This player leaves every pick to the kernel."""

    def __init__(self, pause: Callable[[Word, ops.Choose], Word]) -> None:
        self._pause = pause

    def choose(self, choices: Word, pause: ops.Choose) -> Word:
        return self._pause(choices, pause)


class _Written(NamedTuple):
    """This is a kernel's LLVM text, with what is needed to run it."""

    text: str
    host: HostCalls
    givens: Givens
    is_cloned: bool


class GameKernel(Kernel[Result]):
    """A `GameKernel` is a kernel whose parameter `game` is a `GameState`. Any thread may call it.

    `native` makes the compiled game, and `plain` makes the one for CPython. For a rule that does
    not compile, `native` is None, and the kernel always runs in CPython. `addresses` are of any
    further arrays that the compiled game reads. A `memo` saves writing the code again next time.
    """

    def __init__(
        self,
        function: Callable[..., Result],
        native: Callable[[Emitter, Iterator[Word]], SteppableGame] | None,
        plain: Callable[[], PlainGame] | None,
        max_steps: int,
        addresses: Sequence[int] = (),
        memo: "Memo[_Written] | None" = None,
        /,
        **constants: object,
    ) -> None:
        self._memo = memo
        self._write_game, self._make_plain, self.max_steps = native, plain, max_steps
        self._addresses, self._own = addresses, threading.local()
        super().__init__(function, game=None, **constants)

    def _is_to_be_compiled(self) -> bool:
        return bool(self._write_game) and (not self._make_plain or super()._is_to_be_compiled())

    def _native_constants(self, emitter: Emitter, further_words: Iterator[Word]) -> dict[str, Any]:
        assert self._write_game
        self._game = self._write_game(emitter, further_words)
        return self._constants | {"game": self._game}

    def _llvm_text(self) -> str:
        def written() -> _Written:
            text = super(GameKernel, self)._llvm_text()
            return _Written(text, self._native.host, self._native.givens, self._game.is_cloned)

        self._written = self._memo.or_else(written) if self._memo else written()
        return self._written.text

    def _finish(self) -> None:
        self._native = self._game.finish()

    def _further_words(self) -> list[int]:
        own = self._own
        if not hasattr(own, "workspace"):
            own.workspace = Workspace(self._written.host, self._written.givens)
            own.clone = np.empty(CLONE_BYTES if self._written.is_cloned else 0, np.uint8)
            own.clone_address = own.clone.ctypes.data
        return [own.workspace.address, own.clone_address, self.max_steps, *self._addresses]

    def _call_in_cpython(self, arguments: dict[str, Any]) -> Result:
        assert self._make_plain
        if not hasattr(self._own, "game"):
            self._own.game = self._make_plain()
        self._own.game.referee.max_steps = self.max_steps
        with self._own.game.referee.seated():  # This puts back the hooks of any game around it.
            return super()._call_in_cpython(arguments | {"game": self._own.game})
