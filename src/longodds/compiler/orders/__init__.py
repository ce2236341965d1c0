"""Finds what counting may forget about a game's lists, so that more states merge.

Begin with `bags.py`, which finds the lists whose order does not matter, with the help of
`walks.py`. `folds.py` finds those that are only summed up. `hands.py` and `promises.py` find
the chance that need not be decided until it is read, and `deferred_draws.py` puts it off.
"""
