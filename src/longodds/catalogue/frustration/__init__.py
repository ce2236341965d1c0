"""Frustration, or Enumeration solitaire."""

from dataclasses import replace

from longodds.catalogue.frustration.formula import frustration_formula
from longodds.catalogue.frustration.narrator import FrustrationNarrator
from longodds.catalogue.frustration.rule import frustration
from longodds.engines.exact.budget import Countable
from longodds.engines.exact.formula import Formula
from longodds.engines.replay.narrator import Narration
from longodds.inputs import whole
from longodds.model.games import Setup, Variants, as_game


def _prepare(setup: Setup) -> Setup:
    return replace(
        setup, options={"calls": whole(setup.options["calls"], "calls") or setup.pack.ranks}
    )


GAME = as_game(
    frustration,
    variants=Variants(prepare=_prepare),
    extras=(Countable(28), Formula(frustration_formula), Narration(FrustrationNarrator)),
)
