"""Plays one game on masked cards. Counting needs only to start it, and to resume it at a pause.

The program becomes one Python function. A paused game is the values of its live variables, which
`freezing` can clone.
"""

import traceback
from collections.abc import Callable, Iterator, Set
from types import CodeType

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block
from longodds.compiler.ir.program import Program, Unsupported
from longodds.compiler.ir.types import (
    CARD,
    FLOAT,
    UNSET,
    Shape,
    Static,
    Type,
    Value,
    Variable,
    shape_of,
)
from longodds.compiler.masked import undecided, values
from longodds.compiler.masked.step_state import StepState
from longodds.compiler.masked.values import ConstantObject, Deferred, HeapObject, Held
from longodds.compiler.orders import deferred_draws
from longodds.model.misplays import Misplay
from longodds.model.source import SourceLine

_FILE = "<steps>"
_RESERVE = "left -= 1; step_state.undecided += 1"
_DEEPEST = 30  # Python allows a hundred levels of indentation, and this many are used.
_PASSES = 20_000  # Loops make this many passes between checks of the limits.
_WORK_A_PASS = 0.4


class Endless(Exception):
    """`Endless` is raised when a game passes its step limit between two pauses."""


def saved(pause: ops.Exit) -> list[Variable]:
    """Returns the variables whose values are the game's state at a pause.

    The last is a further deck's cards, a hand or a promise, where the pause is to draw for that.
    """
    last = [one for one in pause.args[1:] if isinstance(one, Variable)]
    live = (one for target in pause.targets for one in target.live)
    return [one for one in live if one is not pause.dest and one not in last] + last


def lasting_lists(program: Program) -> set[Shape]:
    """Returns the shapes of the lists that a paused game may hold."""
    held = Type.of(
        kind
        for op in program.ops()
        if isinstance(op, ops.Pause)
        for one in saved(op)
        for kind in one.type
    )
    return {one for one in held.reach() if one.items and one.has_identity and not one.is_bag}


class Stepper:
    """A `Stepper` runs a program from one pause to the next.

    `check_limits` is called now and then in a long loop, and may raise to end it. With `watches`,
    each `StepState` is told what the player sees. The `promising` lists may hold promises, and the
    `forgetful` ones mark the items that are read.
    """

    def __init__(
        self,
        program: Program,
        check_limits: Callable[[], None],
        watches: bool = False,
        promising: Set[Shape] = frozenset(),
        forgetful: Set[Shape] = frozenset(),
    ) -> None:
        writer, code, self._lines = program.cached(_compiled, watches, frozenset(promising))
        namespace = writer.names | {"check_limits": check_limits, "forgetful": forgetful}
        exec(code, namespace)
        self._play: Callable[..., None] = namespace["play"]  # type: ignore[assignment]
        self._entries = writer.entries

    def start(self, step_state: StepState) -> None:
        """Plays a new game up to its first pause or its end, and fills in `step_state`."""
        self._play(step_state, self._entries[None], (), None)

    def step(self, step_state: StepState, pause: ops.Pause, held: list[Held], event: Held) -> None:
        """Plays on from a pause whose result is `event`.

        `held` has the values of `saved(pause)`.
        """
        self._play(step_state, self._entries[pause], held, event)

    def line_of(self, error: BaseException) -> SourceLine | None:
        """Returns the line of the rule that was running when an error was raised, if any."""
        frames = traceback.walk_tb(error.__traceback__)
        numbers = [number for frame, number in frames if frame.f_code.co_filename == _FILE]
        return self._lines[numbers[-1] - 1] if numbers else None


def _compiled(
    program: Program, watches: bool, promising: Set[Shape]
) -> "tuple[_Writer, CodeType, tuple[SourceLine, ...]]":
    writer = _Writer(program, watches, promising)
    source, lines = zip(*writer.function(), strict=True)
    return writer, compile("\n".join(source), _FILE, "exec"), lines


Text = Iterator[tuple[str, SourceLine]]


class _Writer:
    """A `_Writer` writes a program as Python source.

    A block that only one other leads to is written inside that one. The rest are numbered cases.
    """

    def __init__(self, program: Program, watches: bool, promising: Set[Shape]) -> None:
        self._program, self._watches, self._promising = program, watches, promising
        self._lasting = program.cached(lasting_lists)
        self._sources = program.predecessors()
        places = {block: place for place, block in enumerate(program.blocks)}
        self._loops = {to for one in places for to in one.exit.targets if places[to] <= places[one]}
        tools: list[Callable[..., object]] = [
            HeapObject,
            ConstantObject,
            Deferred,
            Endless,
            Misplay,
            values.kind_of,
            values.to_float,
        ]
        tools += [values.a_number, values.look_up, values.ask_host]
        tools += [undecided.Promise, undecided.Draw, undecided.read_later, undecided.read_item]
        tools += [undecided.resolved, undecided.shuffle_later]
        self.names: dict[str, object] = {tool.__name__: tool for tool in tools}
        self.names |= {"UNSET": UNSET, "BLANK": undecided.BLANK}
        self._variables = {one: f"v{number}" for number, one in enumerate(program.variables())}
        self._objects: dict[Static, ConstantObject] = {}
        pauses = [op for op in program.ops() if isinstance(op, ops.Pause) and op.dest]
        self.entries = {pause: number for number, pause in enumerate([None, *pauses])}
        self._cases: list[Block | ops.Pause] = [program.blocks[0], *pauses]
        self._numbers: dict[Block, int] = {program.blocks[0]: 0}

    def function(self) -> Text:
        bodies = [list(self._case(case)) for case in self._cases]  # The list grows meanwhile.
        at = self._program.blocks[0].ops[0].at
        yield "def play(step_state, case, held, event):", at
        yield f" left, steps, passes = step_state.left, step_state.steps, {_PASSES}", at
        yield " while True:", at
        yield from _dispatch(bodies, 0, len(bodies), "  ")

    def _case(self, case: Block | ops.Pause) -> Text:
        if isinstance(case, ops.Pause):
            assert case.dest
            yield "while True:", case.at
            yield (
                f" ({self._listed(saved(case))}), {self._variables[case.dest]} = held, event",
                case.at,
            )
            yield from self._go_to(case.targets[0], None, " ")
        else:
            yield "while True:", case.ops[0].at
            yield from self._block(case, case, " ")

    def _go_to(self, target: Block, case: Block | None, indent: str) -> Text:
        at = target.ops[0].at
        if (
            len(self._sources[target]) == 1
            and target not in self._numbers
            and len(indent) < _DEEPEST
        ):
            yield from self._block(target, case, indent)
        elif target is case:
            yield f"{indent}continue", at
        else:
            if target not in self._numbers:
                self._numbers[target] = len(self._cases)
                self._cases.append(target)
            yield f"{indent}case = {self._numbers[target]}; break", at

    def _block(self, block: Block, case: Block | None, indent: str) -> Text:
        while True:
            last = block.exit
            if block in self._loops:
                yield f"{indent}passes -= 1", last.at
            if block.may_run_long:
                yield f"{indent}if passes < 0: passes = {_PASSES}; check_limits()", last.at
            for op in block.ops[:-1]:
                yield from ((indent + line, op.at) for line in self._statement(op).splitlines())
            if isinstance(last, ops.Pause) or not last.targets:
                yield indent + self._ending(last), last.at
                return
            for test, target in zip(self._tests(last), last.targets, strict=False):
                yield f"{indent}if {test}:", last.at
                yield from self._go_to(target, case, indent + " ")
            block = last.targets[-1]
            if len(self._sources[block]) > 1 or block in self._numbers:
                yield from self._go_to(block, case, indent)
                return

    def _tests(self, op: ops.Exit) -> list[str]:
        """Returns the condition for each target but the last."""
        if isinstance(op, ops.Switch):
            return [
                f"kind_of({self._value(op.args[0])}) in {self._name(arm)}" for arm in op.arms[:-1]
            ]
        return [self._value(arg) for arg in op.args]

    def _ending(self, op: ops.Exit) -> str:
        if isinstance(op, ops.Fail):
            return f"raise Misplay({self._name(op.cause)})"
        if isinstance(op, ops.Defer | ops.Unreachable):
            return f"raise Deferred({self._name(getattr(op, 'cause', 'a value is missing'))})"
        argument = self._value(op.args[0]) if op.args else "None"
        results = f"left, {self._name(op)}, {argument}, ({self._listed(saved(op))})"
        fields = "step_state.left, step_state.stop, step_state.argument, step_state.values"
        work = f"step_state.loop_work = ({_PASSES} - passes) * {_WORK_A_PASS}"
        return f"{fields} = {results}; {work}; return"

    def _statement(self, op: ops.Op) -> str:
        args = [self._value(arg) for arg in op.args]
        match op:
            case ops.SetField(name):
                return f"{self._field(op, name)} = {args[1]}"
            case ops.ClearField(name):
                return f"{self._field(op, name)} = UNSET"
            case ops.SetItem():
                return f"{args[0]}.items[{args[1]}] = {args[2]}"
            case ops.Append():
                return f"{args[0]}.items.append({args[1]})"
            case ops.Insert():
                return f"{args[0]}.items.insert({args[1]}, {args[2]})"
            case ops.Remove():
                return f"del {args[0]}.items[{args[1]}]"
            case ops.Shorten():
                return f"del {args[0]}.items[{args[1]}:]"
            case ops.GuardConstant():
                cause = "a constant from outside the rule is changed"
                return f"if type({args[0]}) is ConstantObject: raise Deferred({cause!r})"
            case ops.PutBack():
                return f"left += 1; step_state.put_back({args[0]})"
            case ops.ShuffleList():
                return f"shuffle_later({args[0]}, step_state.symmetry)"
            case deferred_draws.DrawLater(dest=Variable() as dest):
                return f"{_RESERVE}; {self._variables[dest]} = Promise(Draw(None))"
            case deferred_draws.DrawBlank(dest=Variable() as dest):
                return f"{_RESERVE}; {self._variables[dest]} = BLANK"
            case ops.Report():
                return f"step_state.report({', '.join(args)})"
            case ops.Turn() | ops.Show() | ops.ShowMark() if not self._watches:
                return "pass"
            case ops.Turn():
                return f"step_state.turn({args[0]})"
            case ops.Show():
                return f"step_state.show({args[0]})"
            case ops.ShowMark(mark):
                return f"step_state.show_mark({self._name(mark)})"
            case ops.Tick():
                return "steps -= 1\nif steps < 0: raise Endless"
        assert op.dest
        return f"{self._variables[op.dest]} = {self._expression(op, op.dest, args)}"

    def _expression(self, op: ops.Op, dest: Variable, args: list[str]) -> str:
        match op:
            case ops.Copy():
                return args[0]
            case ops.Clear():
                return "UNSET"
            case ops.Arithmetic(operator) if FLOAT in dest.type:
                return f"a_number({args[0]} {operator.value} {args[1]})"
            case ops.Arithmetic(operator) | ops.Compare(operator):
                return f"{args[0]} {operator.value} {args[1]}"
            case ops.Same():
                return f"{args[0]} {self._sameness(op)} {args[1]}"
            case ops.ToFloat():
                return f"to_float({args[0]})"
            case ops.Truncate():
                return f"ask_host(int, (int,), {args[0]})"
            case ops.ReadCard(part):
                return f"{args[0]}.{part.value}"
            case ops.Concatenate():
                return f"str({args[0]}) + str({args[1]})"
            case ops.Host(function):
                gives = self._name(tuple(kind.cls for kind in dest.type))
                return f"ask_host({self._name(function)}, {gives}, {', '.join(args)})"
            case ops.Lookup(table):
                return f"look_up({self._name(table)}, {args[0]})"
            case ops.New():
                shape = shape_of(dest)
                blanks = "UNSET, " * len(shape.stored_fields)
                return (
                    self._name(shape)
                    if shape.is_scalar_replaced
                    else f"HeapObject({self._name(shape)}, [{blanks}], [])"
                )
            case ops.GetField(name):
                return self._field(op, name)
            case ops.Length():
                return f"len({args[0]}.items)" if op.args[0].type.shapes else f"len({args[0]})"
            case ops.GetItem():
                return self._item(shape_of(op.args[0]), *args)
            case ops.MakeCard():
                return f"step_state.make_card({args[0]}, {args[1]})"
            case deferred_draws.RollLater():
                return f"Promise(Draw(int({args[0]})))"
            case deferred_draws.ReadLater(part):
                return f"read_later({args[0]}, {part!r})"
            case deferred_draws.Resolve():
                return f"resolved({args[0]}) if type({args[0]}) is Promise else {args[0]}"
            case deferred_draws.IsUndecided(bag):
                is_kept = f" and {self._name(bag)} not in forgetful" if bag else ""
                return f"type({args[0]}) is Promise{is_kept}"
            case deferred_draws.HasBlanks():
                return f"{args[0]}.items and {args[0]}.items[-1] is BLANK"
            case ops.IsScripted():
                return "step_state.is_scripted"
            case ops.RandomIndex():
                return "0"
            case ops.CardsLeft():
                return "left"
        raise AssertionError(op)

    def _item(self, shape: Shape, row: str, place: str) -> str:
        plain = f"{row}.items[{place}]"
        if shape not in self._promising and shape not in self._lasting:
            return plain
        is_forgetful = f"{self._name(shape)} in forgetful"
        if shape in self._promising:
            return f"read_item({row}, {place}, {is_forgetful})"
        return f"read_item({row}, {place}, True) if {is_forgetful} else {plain}"

    def _sameness(self, op: ops.Same) -> str:
        if CARD not in op.args[0].type:
            return "is"
        if not self._program.faces.has_copies:
            return "=="
        if self._program.puts_back:
            raise Unsupported(op.at, "is compares cards that may have been put back", "use ==")
        return "is"

    def _field(self, op: ops.Op, name: str) -> str:
        shape = shape_of(op.args[0])
        return f"{self._value(op.args[0])}.fields[{shape.stored_fields.index(shape.fields[name])}]"

    def _listed(self, variables: list[Variable]) -> str:
        return "".join(f"{self._variables[variable]}, " for variable in variables)

    def _value(self, value: Value) -> str:
        if isinstance(value, Variable):
            return self._variables[value]
        return self._name(values.held(value, self._objects))

    def _name(self, thing: object) -> str:
        """Returns a global name for a value, so that no text of the rule's gets into the code."""
        self.names[f"c{len(self.names)}"] = thing
        return f"c{len(self.names) - 1}"


def _dispatch(bodies: list[list[tuple[str, SourceLine]]], low: int, high: int, indent: str) -> Text:
    if high - low == 1:
        yield from ((indent + text, at) for text, at in bodies[low])
        return
    middle, at = (low + high) // 2, bodies[low][0][1]
    yield f"{indent}if case < {middle}:", at
    yield from _dispatch(bodies, low, middle, indent + " ")
    yield f"{indent}else:", at
    yield from _dispatch(bodies, middle, high, indent + " ")
