"""The odds of one-player card games, from a plain Python function."""

from longodds import startup as _startup  # noqa: F401 (first, to guard the imports below)
from longodds.api.check import check
from longodds.api.compare import compare
from longodds.api.exact import exact
from longodds.api.flip import flip
from longodds.api.games import games
from longodds.api.odds import odds
from longodds.api.rare import rare
from longodds.api.replay import replay
from longodds.api.simulate import simulate
from longodds.api.solve import solve
from longodds.catalogue.frustration.hits import hit_distribution
from longodds.engines.replay.replay import Replay
from longodds.errors import BadInput, LongoddsError, Refusal, RuleError
from longodds.model.cards import Card
from longodds.model.deck import Deck
from longodds.model.games import game
from longodds.model.players import Player
from longodds.results.quantities import Estimate
from longodds.results.result import Result
from longodds.ui import views as _views  # noqa: F401 (it teaches results to show themselves)
from longodds.ui.serve import serve
from longodds.version import __version__ as __version__

__all__ = [
    "BadInput",
    "Card",
    "Deck",
    "Estimate",
    "LongoddsError",
    "Player",
    "Refusal",
    "Replay",
    "Result",
    "RuleError",
    "check",
    "compare",
    "exact",
    "flip",
    "game",
    "games",
    "hit_distribution",
    "odds",
    "rare",
    "replay",
    "serve",
    "simulate",
    "solve",
]
