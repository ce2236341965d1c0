"""Turns a player's picks into a chart that a person can read, and into the source of a policy."""
