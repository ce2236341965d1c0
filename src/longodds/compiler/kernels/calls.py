"""Compiles a kernel, and calls it with named arguments.

The annotations of a kernel's parameters say how its arguments are passed. They are laid out as a
block of words, into which the compiled code also writes its result.
"""

import ctypes
import inspect
import struct
from array import array
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import (
    Annotated,
    Any,
    Generic,
    NamedTuple,
    TypeAlias,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np

from longodds.compiler.kernels import intrinsics, language
from longodds.compiler.kernels.emitter import Emitter
from longodds.compiler.kernels.values import (
    ArrayValue,
    ItemType,
    KernelError,
    NativeObject,
    Number,
    Value,
    as_word,
    numbers_in,
    widest,
)
from longodds.compiler.llvm.builder import ENTRY, Memory, Module, Word
from longodds.compiler.llvm.jit import compile_module, optimises_fully
from longodds.debug import is_debugging
from longodds.stopping import current_flag

Result = TypeVar("Result")
Block: TypeAlias = "array[int]"


class _Bound(NamedTuple):
    """This is an argument with its words, and with the arrays that were made to hold its parts."""

    value: object
    words: Block
    kept_alive: list[object]


class Kernel(Generic[Result]):
    """A `Kernel` is a function that is compiled for fixed values of some of its parameters.

    Calling it with the other arguments, by name, runs the compiled code without the GIL. With
    `LONGODDS_DEBUG=cpython`, the function itself runs instead.
    """

    def __init__(self, function: Callable[..., Result], /, **constants: object) -> None:
        self._function, self._constants = function, constants
        hints = get_type_hints(function, include_extras=True)
        names = (name for name in inspect.signature(function).parameters if name not in constants)
        self._parameters = {name: _passing(hints[name]) for name in names}
        self._result = _passing(hints["return"])
        self._entry = compile_module(self._llvm_text()) if self._is_to_be_compiled() else None

    def _llvm_text(self) -> str:
        code = Module().function(ENTRY, 1)
        block = code.parameters[0].memory("i64")
        words = (block[place] for place in count())
        emitter = Emitter(code, stop_flag=Number.of(next(words)))
        arguments = {name: passing.load(words) for name, passing in self._parameters.items()}
        result = emitter.call(self._function, **arguments | self._native_constants(emitter, words))
        for place, number in enumerate(numbers_in(self._result.converted(emitter, result))):
            block[place] = as_word(code, number, widest([number])).bits_as("i64")
        code.give(0)
        self._finish()
        return str(code.module)

    def __call__(self, **arguments: object) -> Result:
        if arguments.keys() != self._parameters.keys():
            raise TypeError(f"{self._function.__name__} takes {', '.join(self._parameters)}")
        if self._entry is None:
            return self.in_cpython(**arguments)
        block, kept_alive = array("q", [current_flag().address]), list[object]()
        for name, passing in self._parameters.items():
            if type(value := arguments[name]) is _Bound:
                block += value.words
            else:
                passing.append(value, block, kept_alive)
        block.extend(self._further_words() + [0] * self._result.words)
        self._entry(block.buffer_info()[0])
        result: Result = self._result.read(iter(block))
        return result

    def bind(self, **arguments: object) -> "BoundKernel[Result]":
        """Returns the kernel with these arguments given, and laid out once for all its calls."""
        bound = {name: _Bound(value, array("q"), []) for name, value in arguments.items()}
        for name, (value, words, kept_alive) in bound.items():
            self._parameters[name].append(value, words, kept_alive)
        return BoundKernel(self, bound)

    def in_cpython(self, **arguments: object) -> Result:
        """Runs the function itself, whether or not it has been compiled."""
        given = {name: one.value if type(one) is _Bound else one for name, one in arguments.items()}
        plain = {name: one.plain(given[name]) for name, one in self._parameters.items()}
        return self._call_in_cpython(plain)

    # A subclass overrides the remaining methods to supply an argument of its own, such as a game.

    def _is_to_be_compiled(self) -> bool:
        return not is_debugging("cpython")

    def _call_in_cpython(self, arguments: dict[str, Any]) -> Result:
        return self._function(**self._constants | arguments)

    def _native_constants(self, emitter: Emitter, further_words: Iterator[Word]) -> dict[str, Any]:
        return self._constants

    def _further_words(self) -> list[int]:
        return []

    def _finish(self) -> None:
        """Writes any code that must follow the kernel's own."""


def compiled(function: Callable[..., Result], /, **constants: Hashable) -> Kernel[Result]:
    """Returns the kernel for a function and these constants, which is compiled only once."""
    return _compiled(function, (is_debugging("cpython"), optimises_fully()), **constants)


@cache
def _compiled(function: Callable[..., Any], settings: object, /, **constants: Any) -> Kernel[Any]:
    return Kernel(function, **constants)


@dataclass(slots=True)
class BoundKernel(Generic[Result]):
    """A `BoundKernel` is a kernel with some of its arguments given. It is called with the rest."""

    kernel: Kernel[Result]
    given: dict[str, _Bound]

    def __call__(self, **arguments: object) -> Result:
        return self.kernel(**self.given, **arguments)

    def bind(self, **arguments: object) -> "BoundKernel[Result]":
        """Returns the kernel with these arguments given too."""
        return BoundKernel(self.kernel, self.given | self.kernel.bind(**arguments).given)


class _Passing:
    """A `_Passing` says how values of one type cross between Python and compiled code."""

    words = 0

    def append(self, value: Any, block: Block, kept_alive: list[object]) -> None:
        """Adds an argument's words to the block."""

    def load(self, words: Iterator[Word]) -> Value:
        """Returns the argument as the compiled kernel has it."""

    def plain(self, value: Any) -> Any:
        """Returns the argument as the kernel takes it in CPython."""
        return value

    def converted(self, emitter: Emitter, result: Value) -> Value:
        """Returns the compiled kernel's result as a value of this type."""

    def read(self, words: Iterator[int]) -> Any:
        """Returns the result that compiled code has written."""


@dataclass
class _IntegerPassing(_Passing):
    """An integer is passed as its low 64 bits."""

    cls: type
    words = 1

    def append(self, value: Any, block: Block, kept_alive: list[object]) -> None:
        block.append(value if value < 2**63 else value - 2**64)

    def load(self, words: Iterator[Word]) -> Value:
        return Number.of(next(words))

    def plain(self, value: Any) -> Any:
        return self.cls(language.wrap(int(value)))

    def converted(self, emitter: Emitter, result: Value) -> Value:
        return Number.of(as_word(emitter.code, result))

    def read(self, words: Iterator[int]) -> Any:
        return self.cls(next(words))


class _FloatPassing(_Passing):
    words = 1

    def append(self, value: Any, block: Block, kept_alive: list[object]) -> None:
        block.frombytes(struct.pack("d", value))

    def load(self, words: Iterator[Word]) -> Value:
        return Number.of(next(words).bits_as("double"))

    def plain(self, value: Any) -> Any:
        return float(value)

    def converted(self, emitter: Emitter, result: Value) -> Value:
        return Number.of(as_word(emitter.code, result, "double"))

    def read(self, words: Iterator[int]) -> Any:
        return struct.unpack("d", struct.pack("q", next(words)))[0]


class _ArrayPassing(_Passing):
    """An array is passed as its address and length. A list or a tuple is first copied into one."""

    words = 2

    def __init__(self, array_type: object) -> None:
        self._code, self._item = language.item_code(array_type), intrinsics.item_type(array_type)

    def append(self, value: Any, block: Block, kept_alive: list[object]) -> None:
        if type(value) in (list, tuple):
            kept_alive.append(value := array(self._code, value))
        if value.itemsize != self._item.size:
            raise TypeError(f"an array of {np.dtype(self._code)} is needed")
        if type(value) is array:
            block.extend(value.buffer_info())
        else:
            length = value.nbytes // value.itemsize
            block.extend((length and ctypes.addressof(ctypes.c_char.from_buffer(value)), length))

    def load(self, words: Iterator[Word]) -> Value:
        return _array(words, self._item)

    def plain(self, value: Any) -> Any:
        is_listed = isinstance(value, list | tuple)
        return (np.array if is_listed else np.frombuffer)(value, self._code).data


@dataclass
class _RecordPassing(_Passing):
    """A named tuple is passed as its fields in turn."""

    cls: Any
    fields: list[_Passing]

    def __post_init__(self) -> None:
        self.words = sum(field.words for field in self.fields)
        self._is_whole = all(isinstance(field, _IntegerPassing) for field in self.fields)

    def append(self, value: Any, block: Block, kept_alive: list[object]) -> None:
        if self._is_whole and max(value) < 2**63:  # This is the common case, and quick.
            block.extend(value)
            return
        for field, part in zip(self.fields, value, strict=False):
            field.append(part, block, kept_alive)

    def load(self, words: Iterator[Word]) -> Value:
        return self.cls._make(field.load(words) for field in self.fields)

    def plain(self, value: Any) -> Any:
        return self.cls._make(one.plain(part) for one, part in zip(self.fields, value, strict=True))

    def converted(self, emitter: Emitter, result: Value) -> Value:
        parts = zip(self.fields, result, strict=True)
        return tuple(field.converted(emitter, part) for field, part in parts)

    def read(self, words: Iterator[int]) -> Any:
        return self.cls._make([field.read(words) for field in self.fields])


@dataclass
class _SequencePassing(_Passing):
    """A sequence is copied into an array of its items' words, which the kernel may only read."""

    item: _Passing
    words = 2

    def append(self, value: Any, block: Block, kept_alive: list[object]) -> None:
        kept_alive.append(items := array("q"))
        for item in value:
            self.item.append(item, items, kept_alive)
        block.extend((items.buffer_info()[0], len(value)))

    def load(self, words: Iterator[Word]) -> Value:
        size = self.item.words
        return _array(words, ItemType("i64", 8 * size, read_record=self._read_item))

    def _read_item(self, memory: Memory) -> Value:
        return self.item.load(memory[place] for place in count())

    def plain(self, value: Any) -> Any:
        return [*map(self.item.plain, value)]


class _CallbackPassing(_Passing):
    """A function that takes nothing and returns an integer is passed as an address to call."""

    words = 1

    def append(self, value: Any, block: Block, kept_alive: list[object]) -> None:
        kept_alive.append(callback := ctypes.CFUNCTYPE(ctypes.c_int64)(value))
        block.append(ctypes.cast(callback, ctypes.c_void_p).value or 0)

    def load(self, words: Iterator[Word]) -> Value:
        return _Callback(next(words)).call


class _Callback(NativeObject):
    def __init__(self, address: Word) -> None:
        self._address = address

    def call(self) -> Word:
        return self._address.code.call(self._address)


def _array(words: Iterator[Word], item: ItemType) -> ArrayValue:
    return ArrayValue(Number.of(next(words).bits_as("ptr")), Number.of(next(words)), item)


@cache
def _passing(annotation: Any) -> _Passing:
    if annotation is type(None):
        return _Passing()
    if annotation in (int, bool):
        return _IntegerPassing(annotation)
    if annotation is float:
        return _FloatPassing()
    if get_origin(annotation) is Annotated:
        return _ArrayPassing(annotation)
    if annotation == Callable[[], int]:
        return _CallbackPassing()
    if get_origin(annotation) is Sequence or ... in get_args(annotation):
        return _SequencePassing(_passing(get_args(annotation)[0]))
    if hasattr(annotation, "_fields"):
        hints = get_type_hints(annotation, include_extras=True)
        return _RecordPassing(annotation, [_passing(hints[name]) for name in annotation._fields])
    raise KernelError(f"a value of type {annotation} cannot be passed to a kernel")
