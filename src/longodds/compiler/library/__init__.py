"""Python's builtins and everyday modules, written in the rule language over a few primitives.

This code is read as source and compiled along with the rule. It is never called, apart from the
`lay_out` methods and the functions handed to `host`. A test of a type or a constant in it is
settled when compiling, and a function that calls itself is written out in place. `isinstance`
narrows a variable only where it is called, not from inside a helper.
"""

from longodds.compiler.library import (
    builtins,
    combinatorics,
    deques,
    dicts,
    fractions,
    functions,
    iterators,
    logs,
    numbers,
    ordering,
    sequences,
    sets,
    statistics,
    table,
    text,
)

# Importing these fills the registry.
__all__ = [
    "builtins",
    "combinatorics",
    "deques",
    "dicts",
    "fractions",
    "functions",
    "iterators",
    "logs",
    "numbers",
    "ordering",
    "sequences",
    "sets",
    "statistics",
    "table",
    "text",
]
