"""Counts a game that only draws cards, one layer of states at a time, forgetting the layer before.

That keeps no model, so it reaches far larger decks. `sweep.py` is the way in.
"""
