"""Defines the types and functions that kernels may use, as they behave in CPython.

A kernel is a Python function over numbers, arrays, tuples and simple objects. It allocates nothing
and checks nothing. Its integers have 64 bits, so a result that may overflow must pass through
`wrap` before it is compared, shifted down or stored. A kernel that does so gives the same results
compiled and in CPython, where a bad index or an overflow also raises an error.
docs/internals/kernels.md describes the whole language.
"""

from array import array
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Protocol, TypeVar, get_args, overload

from longodds.stopping import current_flag

Item = TypeVar("Item", covariant=True)
Function = TypeVar("Function", bound=Callable[..., Any])
GOLDEN_RATIO = 0x9E3779B97F4A7C15 - 2**64  # Multiplying by this mixes a word's bits upwards.
NOT_INLINED: set[Callable[..., Any]] = set()


class Array(Protocol[Item]):
    """An array is a run of numbers in memory. A slice shares that memory, and is never clipped."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Item]: ...
    @overload
    def __getitem__(self, place: int, /) -> Item: ...
    @overload
    def __getitem__(self, place: slice, /) -> Any: ...
    def __setitem__(self, place: Any, value: Any, /) -> None: ...


# Each type of array has the code by which the modules `array` and `struct` know its items.
Int64s = Annotated[Array[int], "q"]
Int32s = Annotated[Array[int], "i"]
UInt32s = Annotated[Array[int], "I"]
UInt16s = Annotated[Array[int], "H"]
Bytes = Annotated[Array[int], "B"]
Floats = Annotated[Array[float], "d"]


def item_code(array_type: object) -> Any:
    """Returns the code of the items of an array type such as `Int64s`."""
    return get_args(array_type)[1]


def scratch(array_type: object, length: int) -> Any:
    """Returns an array of a constant length, on the stack. Its contents start undefined."""
    return memoryview(array(item_code(array_type), [0]) * length)


def view(array_type: object, items: Any) -> Any:
    """Returns the same memory as an array of another type."""
    return memoryview(items).cast("B").cast(item_code(array_type))


def clear(items: Any) -> None:
    """Sets every item of an array to zero."""
    view(Bytes, items)[:] = bytes(memoryview(items).nbytes)


class WideIntegers:
    """Reads an array as signed integers of a constant number of 64-bit limbs, lowest first.

    Arithmetic on them has that width, and storing one wraps it round. A variable that is to hold
    them in a loop must start as `zero`.
    """

    def __init__(self, words: Int64s, limbs: int) -> None:
        self._bytes, self._size, self.zero = view(Bytes, words), 8 * limbs, 0

    def __len__(self) -> int:
        return len(self._bytes) // self._size

    def __getitem__(self, place: int) -> int:
        return int.from_bytes(self._item(place), "little", signed=True)

    def __setitem__(self, place: int, value: int) -> None:
        self._item(place)[:] = (value % 256**self._size).to_bytes(self._size, "little")

    def _item(self, place: int) -> Any:
        if not 0 <= place < len(self):
            raise IndexError(place)
        return self._bytes[place * self._size : (place + 1) * self._size]


def wrap(number: int) -> int:
    """Returns the low 64 bits of a number, as a signed integer."""
    return (number + 2**63) % 2**64 - 2**63


def unsigned(number: int) -> int:
    """Returns the low 64 bits of a number, with no sign. Arithmetic on the result has 128 bits."""
    return number % 2**64


def logical_shift(number: int, places: int) -> int:
    """Shifts the low 64 bits of a number down by 1 to 63 places, filling the top with zeros."""
    return wrap(unsigned(number) >> places)


def trailing_zeros(number: int) -> int:
    """Returns the place of the lowest set bit of a number, or 64 if the number is 0."""
    return (number & -number).bit_length() - 1 if number else 64


def rarely(condition: object) -> bool:
    """Returns the condition of an `if`, and tells the compiler that it seldom holds."""
    return bool(condition)


def is_stopped() -> bool:
    """Returns whether the caller has been told to stop, as by Ctrl-C or a time limit."""
    return current_flag().is_set()


def not_inlined(function: Function) -> Function:
    """Marks a function to be compiled once, where others are written out at each call.

    It may take numbers, arrays and tuples of them, and may return an integer.
    """
    NOT_INLINED.add(function)
    return function
