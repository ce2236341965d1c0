"""Explores a game by running its compiled rule, on all cores.

This is for a rule that has very many configurations, as poker has. It uses only the reductions that
are proved from the program. `setting.py` finds those, `builder.py` builds the model with
`kernel.py`, and `pairs.py` tests a count that assumed more than was proved.
"""
