"""Turns the picks that a count found into a strategy, which can be followed, listed and charted."""
