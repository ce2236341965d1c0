"""A hash of what a rule means, for checkpoints. Comments, layout and file names do not count."""

import ast
import copy
import hashlib
import re
from types import FunctionType, ModuleType

from longodds.model.games import Game
from longodds.model.source import is_users, outline, reached, syntax


def fingerprint(game: Game) -> str:
    if game.address == game.name:  # a built-in game, whose source may be tidied between releases
        return f"built-in:{game.name}"
    parts = sorted({f"{name} = {_meaning(thing, game.rule)}" for name, thing in reached(game.rule)})
    return "sha256:" + hashlib.sha256("\n".join(parts).encode()).hexdigest()


def _meaning(thing: object, rule: FunctionType) -> str:
    if isinstance(thing, FunctionType) and is_users(thing, rule):
        node = copy.deepcopy(syntax(thing))
        if isinstance(node, ast.FunctionDef):
            node.decorator_list = []
            node.body = node.body[ast.get_docstring(node) is not None :]
        return ast.unparse(node) if node else repr(outline(thing.__code__))
    if isinstance(thing, ModuleType | type):
        return thing.__name__
    if isinstance(thing, set | frozenset):
        return f"set{sorted(_meaning(item, rule) for item in thing)}"
    if isinstance(thing, list | tuple | dict):
        items = thing.items() if isinstance(thing, dict) else thing
        return f"{type(thing).__name__}{[_meaning(item, rule) for item in items]}"
    if hasattr(thing, "tolist"):  # an array, whose repr leaves out the middle
        return repr(thing.tolist())
    state = (
        _meaning(vars(thing), rule)
        if is_users(type(thing), rule) and hasattr(thing, "__dict__")
        else ""
    )
    return repr(thing) if isinstance(thing, str) else re.sub(r" at 0x\w+", "", repr(thing)) + state
