"""CPython running the rule as written: the reference that every engine must equal."""

import dis
import io
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from itertools import chain, repeat
from numbers import Integral
from types import CodeType, FrameType, FunctionType
from typing import Any, TextIO

from longodds.errors import RuleError
from longodds.model.deck import SEATS, Deck, Misplay, Player, Seat
from longodds.model.games import Setup
from longodds.model.source import Line, codes, first_line, names_read
from longodds.reference.hooks import HOOKS, HookedRule
from longodds.reference.steps import OutOfSteps, default_step_limit
from longodds.stopping import Stopped, current_flag

Spy = Callable[[FunctionType], Callable[..., Any]]  # wraps a helper, to watch it being called
Tracer = Callable[[FrameType, str, Any], Any]
_PASSES = 500  # of loops, between looks at the stop flag
_LARGEST_BITS = 1 << 20
MAX_SCORE = 2**62


def deal_name(seed: int, deal: int | None, typed: bool = False) -> str:
    return "the typed cards" if typed else f"deal {deal} of seed {seed}"


def cause_of(error: BaseException) -> str:
    return str(error) if isinstance(error, Misplay) else f"{type(error).__name__}: {error}"


def _silently(*values: object, file: TextIO | None = None, **details: Any) -> None:
    if file not in (None, sys.stdout, sys.stderr):
        print(*values, file=file, **details)


class Referee:
    """Plays one game at a time. Each thread needs its own.

    `say` takes the place of `print`. With `limits_numbers`, a variable that grows without end is
    an error, where it would otherwise fill the memory.
    """

    def __init__(
        self,
        setup: Setup,
        max_steps: int | None = None,
        spies: Mapping[str, Spy] | None = None,
        say: Callable[..., None] = _silently,
        limits_numbers: bool = False,
    ) -> None:
        self.setup = setup
        self.max_steps = max_steps or default_step_limit(setup.pack.size)
        self._hooked = HookedRule(setup.game.rule)
        self._spies, self._say, self._limits_numbers = spies or {}, say, limits_numbers
        self._takes_player, self._is_seated = setup.game.takes_player, False
        # Code with no source can be given no hooks. If it needs them, it is traced instead.
        unhooked = [code for one in self._hooked.without_source for code in codes(one.__code__)]
        self._traced = {code for code in unhooked if _loops_or_catches(code)}
        self._prints_unhooked = say is _silently and any(
            "print" in names_read(code) for code in unhooked
        )

    @contextmanager
    def seated(self) -> Iterator[None]:
        """Put the hooks in. `play` does so itself, but this is quicker for many games."""
        with ExitStack() as stack:
            stack.enter_context(self._hooked.installed())
            stack.callback(_restore, vars(HOOKS), dict(vars(HOOKS)))
            HOOKS.print, HOOKS.is_refereed = self._say, True
            HOOKS.poll = chain.from_iterable(_passes(None)).__next__
            for function in self._hooked.functions:
                if spy := self._spies.get(name := function.__name__):
                    stack.callback(function.__globals__.__setitem__, name, function)
                    function.__globals__[name] = spy(function)
            if self._prints_unhooked:
                stack.enter_context(redirect_stdout(io.StringIO()))
            stack.callback(setattr, self, "_is_seated", False)
            self._is_seated = True
            yield

    def play_deal(self, seed: int, deal: int, player: str | Seat = "first") -> int | None:
        deck = Deck(self.setup.pack, seed, deal)
        seat = SEATS[player] if isinstance(player, str) else player
        return self.play(deck, seat(deck, seed, deal), deal_name(seed, deal))

    def play(self, deck: Deck, player: Player, deal: object) -> int | None:
        """The score, True or False, or None for a game stopped at the step limit."""
        if not self._is_seated:
            with self.seated():
                return self.play(deck, player, deal)
        try:
            score = self._call((deck, player) if self._takes_player else (deck,))
        except OutOfSteps:
            return None
        except (Exception, SystemExit) as error:
            raise RuleError(f"{self._line_of(error)}, in {deal}: {cause_of(error)}") from error
        if type(score) in (bool, int) or isinstance(score, Integral):
            number = score if isinstance(score, bool) else int(score)  # type: ignore[call-overload]
            if abs(number) <= MAX_SCORE:
                return number
            cause = "the score overflows: it must lie between -2**62 and 2**62"
        elif type(score).__module__ == "numpy" and type(score).__name__.startswith("bool"):
            return bool(score)
        else:
            cause = f"returned {score!r:.60}, but a rule returns True, False or a whole number"
        line = first_line(self.setup.game.rule)
        raise RuleError(
            f"{line._replace(number=HOOKS.return_line or line.number)}, in {deal}: {cause}"
        )

    def _call(self, table: tuple[object, ...]) -> object:
        step = chain.from_iterable(_passes(self.max_steps)).__next__
        HOOKS.step = _watching_numbers(step) if self._limits_numbers else step
        HOOKS.signal = None
        tracer = sys.gettrace()
        if self._traced:
            sys.settrace(self._trace)
        try:
            return self.setup.game.rule(*table, **self.setup.options)
        finally:
            if self._traced:
                sys.settrace(tracer)
            if HOOKS.signal:  # whatever the rule made of it
                raise HOOKS.signal

    def _trace(self, frame: FrameType, event: str, argument: object) -> Tracer | None:
        if frame.f_code not in self._traced:
            return None
        last = -1

        def on_event(frame: FrameType, event: str, argument: Any) -> Tracer:
            nonlocal last
            if event == "exception":
                HOOKS.note(argument[1])
            elif event == "line":
                if frame.f_lasti <= last:
                    HOOKS.guard()
                    HOOKS.step()
                last = frame.f_lasti
            return on_event

        return on_event

    def _line_of(self, error: BaseException) -> Line:
        rule, hooked = self.setup.game.rule, self._hooked
        written = [rule, *(one for one in hooked.functions if one not in hooked.without_source)]
        files = {function.__code__.co_filename for function in written}
        frames = traceback.walk_tb(error.__traceback__)
        lines = [Line(frame.f_code.co_filename, number) for frame, number in frames]
        return next((line for line in reversed(lines) if line.file in files), first_line(rule))


def _passes(limit: int | None) -> Iterator[Iterator[bool]]:
    """True for each pass that may be made. They come in runs, so that one costs no Python call."""
    flag = current_flag()
    try:
        while limit is None or limit > 0:
            flag.check()
            yield repeat(True, _PASSES if limit is None else min(limit, _PASSES))
            limit = None if limit is None else limit - _PASSES
        raise OutOfSteps
    except (OutOfSteps, Stopped) as signal:
        HOOKS.note(signal)
        raise


def _watching_numbers(step: Callable[[], object]) -> Callable[[], object]:
    def watched_step() -> object:
        for value in sys._getframe(1).f_locals.values():
            if isinstance(value, int) and value.bit_length() > _LARGEST_BITS:
                raise Misplay("a number overflows a million bits")
        return step()

    return watched_step


def _loops_or_catches(code: CodeType) -> bool:
    jumps_back = any("BACKWARD" in step.opname for step in dis.get_instructions(code))
    return jumps_back or bool(code.co_exceptiontable)


def _restore(values: dict[str, object], before: dict[str, object]) -> None:
    values.clear()
    values.update(before)
