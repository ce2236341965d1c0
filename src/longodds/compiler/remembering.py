"""Keeps what has been worked out about a rule in the cache, until anything that it reaches changes.

A result is pickled. The rule's own objects and longodds's are stored only as references, so that
the result leads to the live ones when it is loaded.
"""

import hashlib
import io
import os
import pickle
import re
import sys
import types
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import cache as once
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Generic, TypeVar, cast
from weakref import WeakKeyDictionary

from longodds import cache
from longodds.compiler.ir.ops import Block
from longodds.compiler.ir.types import UNSET, Kind, renumber
from longodds.debug import is_debugging
from longodds.model.cards import ShortPack
from longodds.model.games import Setup
from longodds.model.reach import ATOMS, Reach
from longodds.model.source import code_of, codes, file_text, is_users
from longodds.reference.fingerprint import data_fingerprint, describe

Value = TypeVar("Value")
# Nothing in these modules changes without a new Python. A rule that uses any other is not cached.
_STEADY = {"abc", "bisect", "builtins", "collections", "copy", "dataclasses", "enum", "fractions"}
_STEADY |= {"functools", "heapq", "itertools", "math", "numbers", "operator", "statistics"}
_STEADY |= {"string", "types", "typing", "longodds", "_bisect", "_collections", "_functools"}
_STEADY |= {"_heapq", "_operator", "_thread", "reprlib"}
_CLASS_NOTES = "__qualname__", "__annotations__", "__dataclass_fields__", "__dataclass_params__"


class _Snapshot:
    """This is all that a setup's rule can reach, and a text that changes when any of it does."""

    def __init__(self, setup: Setup) -> None:
        game, pack, reach = setup.game, setup.pack, Reach(setup.game.rule)
        things = [thing for _, thing in reach.things]
        code = [inner for function in reach.functions for inner in codes(code_of(function))]
        self.objects = [*things, *code, pack, *pack.cards]
        self.is_steady = all(
            is_users(thing, game.rule) or _is_steady(thing, game.rule) for thing in things
        )
        values = (value for one in pack.attributes.values() for value in one.values())
        self.is_steady &= all(map(_is_plain_data, values)) and not isinstance(pack, ShortPack)
        parts: list[object] = [_release(), pack, pack.shape, data_fingerprint(pack.attributes)]
        parts += [setup.options, game.policy and game.policy.joins_late, game.wins, game.name]
        if self.is_steady and (game.policy or not game.is_built_in):
            parts += {(one.__code__.co_filename, file_text(one)): 0 for one in reach.functions}
            parts += [(one.co_firstlineno, one.co_code, one.co_linetable) for one in code]
            parts += [(_module_of(thing), _notes_on(thing)) for thing in things]
            self.meaning = repr(describe(game.rule)) + re.sub(r" at 0x\w+>", ">", repr(parts))
        else:
            self.meaning = repr(parts)


_snapshots: WeakKeyDictionary[Setup, _Snapshot] = WeakKeyDictionary()


def _module_of(thing: object) -> str:
    if isinstance(thing, ModuleType):
        return thing.__name__
    owner = getattr(thing, "__module__", None) or type(thing).__module__
    return str(owner)


def _is_steady(thing: object, rule: FunctionType) -> bool:
    return _module_of(thing).partition(".")[0] in _STEADY or is_users(type(thing), rule)


def _is_plain_data(value: object) -> bool:
    if type(value) in (tuple, list):
        return all(map(_is_plain_data, cast(Iterable[object], value)))
    return type(value) in ATOMS


def _notes_on(thing: object) -> list[object]:
    return [vars(thing).get(name) for name in _CLASS_NOTES] if isinstance(thing, type) else []


@once
def _release() -> str:
    """Returns a text that changes with Python and with any of longodds's own files."""
    stamps = [
        (name, (stat := os.stat(f"{folder}/{name}")).st_size, stat.st_mtime_ns)  # noqa: PTH116
        for folder, _, names in os.walk(Path(__file__).parents[1])
        for name in names
        if name.endswith(".py")
    ]
    return hashlib.sha256(
        repr((sys.version, sys.flags.optimize, sorted(stamps))).encode()
    ).hexdigest()


class Memo(Generic[Value]):
    """A `Memo` is the place in the cache for one result about a setup.

    The `topic` says which result, and its `repr` must cover all else that the result depends on.
    """

    def __init__(self, setup: Setup, *topic: Hashable) -> None:
        whole = setup.origin or setup
        if whole not in _snapshots:
            _snapshots[whole] = _Snapshot(whole)
        snapshot = _snapshots[whole]
        self._objects, self._key = snapshot.objects, None
        if snapshot.is_steady and not (
            is_debugging("plan") or is_debugging("learning") or is_debugging("cpython")
        ):
            text = snapshot.meaning + repr(topic)
            self._key = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()

    def recall(self) -> Value | None:
        """Returns the result that was kept, or None if there is none."""
        stored = self._key and cache.fetch(self._key)
        if not stored:
            return None
        value: Value = _Reader(stored, self._objects).read()
        return value

    def keep(self, value: Value) -> Value:
        """Stores the result if it can be pickled, and returns it."""
        if self._key:
            with suppress(pickle.PicklingError, TypeError, AttributeError, RecursionError):
                cache.store(self._key, _Writer(self._objects).write(value))
        return value

    def or_else(self, work_out: Callable[[], Value]) -> Value:
        """Returns the result that was kept, or else works it out and keeps it."""
        known = self.recall()
        return self.keep(work_out()) if known is None else known


def _our_objects() -> dict[int, tuple[str, str]]:
    """Returns the module and name of each object that longodds has at a module's top level.

    The classes that pickle cannot name, such as that of a function, are among them.
    """
    plain = (*ATOMS, tuple, frozenset, type, FunctionType, ModuleType)
    return {
        id(value): (module.__name__, name)
        for module in [*sys.modules.values()]
        if getattr(module, "__name__", "").startswith(("longodds.compiler.", "longodds.model."))
        for name, value in vars(module).items()
        if not isinstance(value, plain) and not name.startswith("__")
    } | {id(cls): ("types", name) for name, cls in vars(types).items() if isinstance(cls, type)}


class _Writer(pickle.Pickler):
    """This writes blocks and kinds empty, and their contents later, as they link on without end."""

    def __init__(self, objects: list[object]) -> None:
        self._file, self._waiting = io.BytesIO(), list[object]()
        super().__init__(self._file, pickle.HIGHEST_PROTOCOL)
        self._references: dict[int, object] = {**_our_objects(), id(UNSET.value): "unset"}
        for place, thing in enumerate(objects):
            if type(thing) not in (tuple, frozenset):
                self._references[id(thing)] = place

    def persistent_id(self, thing: object) -> object:
        return self._references.get(id(thing))

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, ModuleType):
            return import_module, (thing.__name__,)
        if not isinstance(thing, Block | Kind):
            return NotImplemented
        self._waiting.append(thing)
        return object.__new__, (type(thing),)

    def write(self, value: object) -> bytes:
        self.dump(value)
        while self._waiting:
            contents, self._waiting = [(one, vars(one)) for one in self._waiting], []
            self.dump(contents)
        self.dump([])
        return self._file.getvalue()


class _Reader(pickle.Unpickler):
    def __init__(self, stored: bytes, objects: list[object]) -> None:
        super().__init__(io.BytesIO(stored))
        self._objects = objects

    def persistent_load(self, reference: Any) -> object:
        if isinstance(reference, int):
            return self._objects[reference]
        return (
            UNSET.value
            if reference == "unset"
            else getattr(import_module(reference[0]), reference[1])
        )

    def read(self) -> Any:
        value, kinds = self.load(), []
        while contents := self.load():
            for thing, attributes in contents:
                vars(thing).update(attributes)
                kinds += [thing] * isinstance(thing, Kind)
        renumber(kinds)
        return value
