"""Holding the engines against one another on one game."""
