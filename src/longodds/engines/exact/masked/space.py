"""Gives the states of a masked game, and the links from each state to the next."""

import math
from collections.abc import Iterator, Sequence
from random import Random
from statistics import median_low

from longodds.compiler.masked.plan import Reduction
from longodds.compiler.masked.symmetry import RANK
from longodds.compiler.passes.cards_left import cards_left_threshold
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.markov.building import Link, Space
from longodds.engines.exact.markov.graph_kernels import CHANCE, ENDING, PICKED
from longodds.engines.exact.masked.beliefs import Belief, Beliefs
from longodds.engines.exact.masked.configurations import (
    BITS,
    FULL,
    Configuration,
    Edge,
    Move,
    State,
)
from longodds.engines.exact.masked.edges import Edges
from longodds.engines.exact.masked.moves import Moves
from longodds.engines.question import Question
from longodds.model.chance import Awaits
from longodds.model.outcomes import Outcome

_PROBES, _PROBE_MOVES = 8, 150


class MaskedSpace(Space):
    """A `MaskedSpace` applies the moves of configurations to decks.

    Tables of moves need only one entry for all decks of at least `plenty` cards.
    """

    start: State

    def __init__(self, edges: Edges, question: Question, meter: Meter) -> None:
        self.edges, self.symmetry, self.decks, self._meter = (
            edges,
            edges.symmetry,
            edges.decks,
            meter,
        )
        size, enough = self.symmetry.pack.size, edges.program.cached(cards_left_threshold)
        self.plenty = int(min(max(2 * enough + 2, edges.plan.plenty), size))
        is_unshared = edges.watches and not edges.plan.uses(Reduction.SHARED_BELIEFS)
        if edges.program.puts_back or is_unshared:  # Each size of deck then has its own moves.
            self.plenty = size
        self._moves = Moves(edges, question, meter)
        self.beliefs = Beliefs(edges, self._moves, meter, self.plenty) if edges.watches else None
        self.start = (self.beliefs or self._moves).root, size, self.decks.full
        self.is_weighted = edges.watches
        if edges.totals:
            self.unit = edges.totals.unit

    def probe(self) -> Iterator[None]:
        """Plays a few games, to find what the rule looks at before much has been counted.

        It yields before each move, and tells the meter how long a game is.
        """
        dice, lengths = Random(0), []
        for _ in range(_PROBES):
            state = self.start
            lengths.append(0)
            for _ in range(_PROBE_MOVES):
                self._meter.check_limits()
                yield
                moves = [] if state[0].kind is Awaits.NOTHING else list(self.moves(*state[:2]))
                dice.shuffle(moves)
                move = next((move for move in moves if self.take(state, move)[0]), None)
                if move is None:
                    break
                deck = self.take(state, move)[1]
                lengths[-1] += 1
                state = self.decks.follow(
                    deck, state[1] - move.taken, self.edge(state[0], move, state[1])
                )
        self._meter.game_length = median_low(lengths)

    def moves(self, config: Configuration, left: int) -> Sequence[Move]:
        """Returns the moves of a configuration or a belief, if the deck has so many cards."""
        if self.beliefs and type(config) is Belief:
            return self.beliefs.moves(config, left)
        return self._moves.of(config)

    def edge(self, config: Configuration, move: Move, left: int) -> Edge:
        """Returns the edge of a move, if the deck has so many cards before it."""
        return move.edge or self.edges.edge(config, move.event, left)

    def take(self, state: State, move: Move) -> tuple[int, Sequence[int]]:
        """Returns in how many ways a state's deck can give a move's cards, and what is left."""
        ways, deck = 1, list(state[2])
        for rank, suit, copies in move.cards:
            ways *= math.perm(deck[rank] >> BITS * suit & FULL, copies)
            if not ways:
                break
            deck[rank] -= copies << BITS * suit
        return ways, deck

    def kind(self, state: State) -> int:
        return (
            ENDING if state[0].kind is Awaits.NOTHING else PICKED if state[0].is_picked else CHANCE
        )

    def outcome(self, state: State) -> Outcome:
        return state[0].outcome

    def links(self, state: State) -> list[Link]:
        """Returns the links from a state.

        Ranks that can trade places in the deck too have one link.
        """
        config, left, deck = state
        alike, follow, links = config.alike[RANK], self.decks.follow, []
        for move in self.moves(config, left):
            top, rank = move.top, move.rank
            rest: Sequence[int] = deck
            if alike and rank >= 0:
                if alike[rank] != rank and deck[rank - 1] == deck[rank]:
                    continue
                top *= deck[rank : rank + alike[rank:].count(alike[rank])].count(deck[rank])
            if move.cards:
                ways, rest = self.take(state, move)
                if not ways:
                    continue
                top *= ways
            edge = move.edge or self.edges.edge(config, move.event, left)
            label = top, move.bottom * math.perm(left, move.taken), edge.gain
            links.append((label, follow(rest, left - move.taken, edge)))
        self._meter.work += len(links) * len(alike) / 8
        return links
