"""The card table: cards, deals, players, and a game with its options."""

from longodds.model.cards import Card
from longodds.model.deck import Deck, Player
from longodds.model.games import game

__all__ = ["Card", "Deck", "Player", "game"]
