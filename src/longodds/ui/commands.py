"""Finds the function behind each command. Only the one that is run need be imported."""

from collections.abc import Callable
from importlib import import_module

NAMES = "games odds simulate exact rare compare check solve flip replay serve".split()


def function_of(command: str) -> Callable[..., object]:
    """Returns the function that carries out a command."""
    module = import_module("longodds.ui.serve" if command == "serve" else f"longodds.api.{command}")
    function: Callable[..., object] = getattr(module, command)
    return function
