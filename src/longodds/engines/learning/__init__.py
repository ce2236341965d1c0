"""Learns a table from each view and its options to a pick, by playing trial games.

`learner.py` runs the rounds of `kernel.py`, and `evidence.py` weighs what they find. `table.py`
holds the player that results.
"""
