"""Writes constants into a module: numbers, texts, and objects from outside the rule."""

import math
import struct

from longodds.compiler.ir.types import UNSET, Constant, Shape, Static, Type
from longodds.compiler.kernels.language import wrap
from longodds.compiler.llvm.builder import Module, array
from longodds.compiler.native.layout import MemoryLayout
from longodds.model.history import text_digest

Bits = int | str  # This is a number, or an LLVM expression for an address.


class TooLarge(Exception):
    """A constant does not fit in 64 bits."""


class Statics:
    """`Statics` defines each constant text and object of a program once."""

    def __init__(self, module: Module, layout: MemoryLayout) -> None:
        self._module, self._layout = module, layout
        self.texts: dict[str, int] = {}  # Each text has a serial number, from 1.
        self._objects: dict[Static, str] = {}
        self._unfinished: set[Static] = set()
        self.has_cycle = False  # This is true if some object refers back to itself.

    def bits(self, constant: Constant) -> Bits:
        """Returns the bits of a constant. Raises `TooLarge` if compiled code cannot hold it."""
        value, kind = constant.value, constant.kind
        if isinstance(value, Static) and isinstance(kind, Shape):
            return self._object(value, kind)
        if kind.cls is str:
            return self.text(str(value))
        if kind.cls is float and isinstance(value, float):
            if math.isnan(value):
                raise TooLarge
            return int(struct.unpack("q", struct.pack("d", value))[0])
        if kind.cls in (int, bool) and isinstance(value, int):
            if not -(2**63) <= value < 2**63:
                raise TooLarge
            return int(value)
        return 0

    def text(self, text: str) -> str:
        """Returns the address of a constant text."""
        if text not in self.texts:
            serial = self.texts[text] = len(self.texts) + 1
            letters = array([ord(letter) for letter in text], "i32")
            shape = f"{{i64, i64, i64, [{len(text)} x i32]}}"
            header = f"i64 {serial}, i64 {wrap(text_digest(text))}, i64 {len(text)}"
            self._module.define(f"@text{serial}", f"{shape} {{{header}, {letters}}}")
        return _address(f"@text{self.texts[text]}")

    def _object(self, static: Static, shape: Shape) -> str:
        self.has_cycle |= static in self._unfinished
        if static not in self._objects:
            self._unfinished.add(static)
            name = self._objects[static] = f"@object{len(self._objects)}"
            words: list[Bits] = [0]
            if shape.items:
                words += [
                    len(static.items),
                    len(static.items),
                    self._items(static, shape.items.type),
                ]
            for slot in shape.stored_fields:
                part = static.fields.get(slot.name, Constant(UNSET.value, UNSET))
                words += self._cell(part, slot.type)
            self._module.define(name, array(words, "i64"))
            self._unfinished.remove(static)
        return _address(self._objects[static])

    def _items(self, static: Static, type_: Type) -> str:
        size = min(self._layout.item_size(type_), 8) or 8
        cells = [word for item in static.items for word in self._cell(item, type_)]
        return _address(self._module.table(cells or [0], f"i{8 * size}"))

    def _cell(self, constant: Constant, type_: Type) -> list[Bits]:
        if len(type_) > 1:
            return [self._layout.tag(constant.kind), self.bits(constant)]
        return [self.bits(constant)] if self._layout.item_size(type_) else []


def _address(name: str) -> str:
    return f"ptrtoint (ptr {name} to i64)"
