"""Results as text, JSON, CSV and charts. No view works anything out about a game."""

from longodds.views import checks, flips, solutions

__all__ = ["checks", "flips", "solutions"]  # importing these registers their text and JSON forms
