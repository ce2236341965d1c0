"""Counts exact answers, by building the graph of a game's states and solving it.

`engine.count` is the way in. `merging.py` makes the attempts. `masked/` and `compiled/` say what
follows each state, by running the rule in Python or in native code. `markov/` builds the model and
solves it, and `sweeping/` is a shortcut for games that only draw. `strategy/` carries best play
over to real cards. `enumeration.py` is the plain twin of them all, and replays every game.
"""
