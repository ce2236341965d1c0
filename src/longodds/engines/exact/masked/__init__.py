"""Explores a game by running its rule in Python on masked cards, with every reduction.

A state is a configuration and a deck. `edges.py` runs the rule from one configuration to the next,
and `moves.py` lists what may happen at each. `space.py` applies those moves to decks, and
`table.py` does the same in native code. Where best play cannot see everything, `beliefs.py` takes
the place of the configurations before its choices.
"""
