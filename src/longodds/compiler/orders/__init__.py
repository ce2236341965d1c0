"""Passes for counting alone: where the order of a list matters, and cards that can wait unread."""
