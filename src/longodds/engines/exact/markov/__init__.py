"""Builds a game's Markov model, which is the graph of its states, and solves it.

Nothing here knows about cards. `building.py` explores any space of states into a `Model`.
`solution.py` finds best play and the chance of each outcome, with one of three evaluators. Those
work in fractions, in wide integers, or in floats with proved bounds.
"""
