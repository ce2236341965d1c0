"""Runs a rule file, and finds the games and other functions in it."""

import linecache
import sys
import traceback
from pathlib import Path
from types import FunctionType, ModuleType

from longodds.errors import BadInput, RuleError, nearest
from longodds.model.games import Game, as_game, is_marked, positional
from longodds.model.reach import Reach, imports_in
from longodds.model.source import names_read

_MODULE = "longodds_rules"
_neighbours: set[str] = set()  # Rule files imported these modules from their own folders.


def load_game(file: str, function: str | None) -> Game:
    """Returns the game of a named function in a file, or the file's only game if that is None."""
    if function is not None:
        return as_game(load_function(file, function), name=function, address=f"{file}:{function}")
    functions = _functions(file)
    names = _game_names(file, functions)
    if len(names) > 1:
        raise BadInput(f"{file} holds {', '.join(names)}. Name one, as in {file}:{names[0]}")
    return as_game(functions[names[0]], name=names[0], address=file)


def load_function(file: str, name: str, beside: FunctionType | None = None) -> FunctionType:
    """Returns a function of a file, or raises `BadInput` if it has none of that name.

    If the function `beside` came from the same file, the file is not run again, so that the two
    share their classes.
    """
    loaded = beside.__globals__ if beside and beside.__module__ == _MODULE else {}
    is_loaded = loaded.get("__file__") == str(Path(file).resolve())
    functions = _functions_in(loaded) if is_loaded else _functions(file)
    if name not in functions:
        hint = nearest(name, functions) or f" It has: {', '.join(functions) or 'none'}"
        raise BadInput(f"{file} has no function {name}.{hint}")
    return functions[name]


def load_games(file: str) -> list[Game]:
    """Returns every game in a file, in the order in which they are defined."""
    functions = _functions(file)
    return [
        as_game(functions[name], name=name, address=f"{file}:{name}")
        for name in _game_names(file, functions)
    ]


def neighbour_files() -> set[Path]:
    """Returns the files of the modules that the last rule file imported from its own folder."""
    files = (getattr(sys.modules.get(name), "__file__", None) for name in _neighbours)
    return {Path(file).resolve() for file in files if file}


def _game_names(file: str, functions: dict[str, FunctionType]) -> list[str]:
    """Returns the marked functions, and those that take a deck and are no other's helper."""
    own = {name: f for name, f in functions.items() if f.__module__ == _MODULE}
    public = [name for name, f in own.items() if positional(f) and not name.startswith("_")]
    takers = [name for name in public if positional(own[name])[0] == "deck"]
    takers = takers or [name for name in public if len(positional(own[name])) <= 2]
    helpers = {used for name in takers for used in names_read(own[name].__code__) - {name}}
    names = [name for name in own if is_marked(own[name]) or name in set(takers) - helpers]
    fitting = [name for name in names if positional(own[name])[1:] in ((), ("player",))]
    if not names:
        raise BadInput(f"{file} holds no game. A game is a function such as: def my_game(deck):")
    return fitting or names


def _functions(file: str) -> dict[str, FunctionType]:
    path = Path(file)
    try:
        source = path.read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read {file}: {error.strerror}") from None
    folder = path.resolve().parent
    # Forget earlier imports and write no bytecode, so that an edit always takes effect.
    while _neighbours:
        sys.modules.pop(_neighbours.pop(), None)
    sys.path_importer_cache.pop(str(folder), None)
    linecache.cache.pop(str(path.resolve()), None)
    before, wrote_no_bytecode = set(sys.modules), sys.dont_write_bytecode
    # The module is registered while it runs, as dataclasses expect. It is then removed, so that its
    # functions are pickled by value.
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__, namespace = str(path.resolve()), vars(module)
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        exec(compile(source, path.resolve(), "exec", dont_inherit=True), namespace)
        _import_early(namespace)
    except SyntaxError as error:
        raise RuleError(f"{error.filename or file}, line {error.lineno}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == namespace["__file__"]]
        where = f"{file}, line {lines[-1]}" if lines else file
        raise RuleError(f"{where}: {type(error).__name__}: {error}") from None
    finally:
        del sys.modules[_MODULE]
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = wrote_no_bytecode
        for name in set(sys.modules) - before:
            top = folder / name.partition(".")[0]
            origin = Path(getattr(sys.modules[name], "__file__", None) or "")
            if origin == top.with_suffix(".py") or top in origin.parents:
                _neighbours.add(name)
    return _functions_in(namespace)


def _functions_in(namespace: dict[str, object]) -> dict[str, FunctionType]:
    return {name: value for name, value in namespace.items() if isinstance(value, FunctionType)}


def _import_early(namespace: dict[str, object]) -> None:
    """Imports the modules that functions import as they run, while the folder is on the path."""
    for value in list(namespace.values()):
        if isinstance(value, FunctionType) and value.__module__ == _MODULE and positional(value):
            if positional(value)[0] == "deck" or is_marked(value) or imports_in(value):
                Reach(value)  # This imports whatever it finds named.
