"""Results as text, JSON, CSV and charts. No view works anything out about a game."""

from longodds.ui.views import checks, flips, notebook, plots, solutions

__all__ = ["checks", "flips", "notebook", "plots", "solutions"]  # importing these registers them
