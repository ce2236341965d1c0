from .api.check import check as check
from .api.compare import compare as compare
from .api.exact import exact as exact
from .api.flip import flip as flip
from .api.games import games as games
from .api.odds import odds as odds
from .api.rare import rare as rare
from .api.replay import replay as replay
from .api.simulate import simulate as simulate
from .api.solve import solve as solve
from .catalogue.frustration.hits import hit_distribution as hit_distribution
from .engines.replay.replay import Replay as Replay
from .errors import BadInput as BadInput
from .errors import LongoddsError as LongoddsError
from .errors import Refusal as Refusal
from .errors import RuleError as RuleError
from .model.cards import Card as Card
from .model.deck import Deck as Deck
from .model.games import game as game
from .model.players import Player as Player
from .results.quantities import Bounded as Bounded
from .results.quantities import Estimate as Estimate
from .results.result import Result as Result
from .ui.serve import serve as serve

__version__: str
