"""Exact answers: run a rule on masked cards, pause at each draw, and merge equal states."""
