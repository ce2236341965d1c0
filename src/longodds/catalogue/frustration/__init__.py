"""Frustration, or Enumeration solitaire."""

from dataclasses import replace

from longodds.catalogue.frustration.formula import frustration_formula
from longodds.catalogue.frustration.narrator import FrustrationNarrator
from longodds.catalogue.frustration.rule import frustration
from longodds.inputs import whole
from longodds.rules.game import Setup, as_game


def _prepare(setup: Setup) -> Setup:
    return replace(
        setup, options={"calls": whole(setup.options["calls"], "calls") or setup.pack.ranks}
    )


GAME = as_game(
    frustration,
    countable=28,
    prepare=_prepare,
    formula=frustration_formula,
    narrator=FrustrationNarrator,
)
