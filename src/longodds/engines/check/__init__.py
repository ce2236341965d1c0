"""Holding the engines against one another."""
