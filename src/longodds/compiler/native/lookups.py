"""Writes the code that gives an op's result from its table, as `passes/tabulation.py` found it."""

from collections.abc import Hashable

from longodds.compiler.ir.types import CARD, TEXT, Constant, Type
from longodds.compiler.llvm.builder import Code, Word
from longodds.compiler.native import texts
from longodds.compiler.native.layout import MemoryLayout
from longodds.compiler.native.statics import Bits, Statics
from longodds.compiler.passes.tabulation import Tabulated

_ALWAYS_DENSE, _MOST_GAPS = 1024, 4


def look_up(
    code: Code, layout: MemoryLayout, statics: Statics, table: Tabulated, key: Word
) -> Word:
    """Returns the bits of the result for a key. Keys that lie close together take no branch."""

    def bits(result: Constant | None) -> Bits:
        return statics.bits(result) if result else 0

    type_, otherwise = table.key.type, bits(table.otherwise)
    results = {
        number: bits(result)
        for known, result in table.results.items()
        if (number := _number_of(known, type_, layout, statics)) is not None
    }
    if TEXT in type_:
        key = key.memory("i64")[texts.SERIAL]
    elif CARD in type_:
        key = layout.cards.face(key)
    first = min(results, default=0)
    first *= not 0 < first < _ALWAYS_DENSE // 8
    span = max(results, default=0) - first + 1
    if span > max(_ALWAYS_DENSE, _MOST_GAPS * len(results)):
        return _by_search(code, results, key, otherwise)
    words = code.table(
        [*(results.get(first + at, otherwise) for at in range(span)), otherwise], "i64"
    )
    return words[(key - first).below(span).pick(key - first, span)]


def _number_of(key: Hashable, type_: Type, layout: MemoryLayout, statics: Statics) -> int | None:
    """Returns the number that stands for a key, or None if no value of this type can equal it."""
    if isinstance(key, tuple):
        return int(key[0] | key[1] << layout.cards.rank_bits)
    if TEXT in type_ and isinstance(key, str):
        statics.text(str.__str__(key))
        return statics.texts[key]
    if TEXT not in type_ and isinstance(key, int | float) and abs(key) < 2**63 and key % 1 == 0:
        return int(key)
    return None


def _by_search(code: Code, results: dict[int, Bits], key: Word, otherwise: Bits) -> Word:
    found, done = code.slot(Word(code, "i64", str(otherwise))), code.label()
    labels = {bits: code.label() for bits in results.values()}
    code.switch(key, {number: labels[bits] for number, bits in results.items()}, done)
    for bits, label in labels.items():
        code.place(label)
        found.value = Word(code, "i64", str(bits))
        code.jump(done)
    code.place(done)
    return found.value
