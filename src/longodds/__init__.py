"""The odds of one-player card games, from a plain Python function."""

from longodds.cards.deck import Deck, Player
from longodds.cards.pack import Card
from longodds.commands.answering import exact, odds
from longodds.commands.checking import check
from longodds.commands.finding import games
from longodds.commands.flipping import flip
from longodds.commands.replaying import replay
from longodds.commands.serving import serve
from longodds.commands.simulating import simulate
from longodds.commands.solving import solve
from longodds.errors import BadInput, LongoddsError, Refusal, RuleError
from longodds.formulas.hits import hit_distribution
from longodds.results.quantities import Estimate
from longodds.results.replay import Replay
from longodds.results.result import Result
from longodds.rules.game import game

__version__ = "0.1.0"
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
    "exact",
    "flip",
    "game",
    "games",
    "hit_distribution",
    "odds",
    "replay",
    "serve",
    "simulate",
    "solve",
]
