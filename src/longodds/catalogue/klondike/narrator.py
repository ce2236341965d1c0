"""The simple policy's game, told by making each of its moves on a full board."""

from collections.abc import Callable
from types import FrameType
from typing import Any

from longodds.catalogue.klondike.board import Board
from longodds.engines.replay.narrator import Narrator
from longodds.model.cards import Card
from longodds.model.games import Setup
from longodds.reference.referee import Spy


class KlondikeNarrator(Narrator):
    def __init__(self, setup: Setup, cards: list[Card]) -> None:
        super().__init__(setup, cards)
        self._board = Board(setup, cards)
        self.moments = self._board.story

    def look(self, frames: list[FrameType]) -> None:
        """The board says it all."""

    def drew(self, card: Card) -> None:
        """The deal is shown whole."""

    def spies(self) -> dict[str, Spy]:
        board = self._board

        def going_up(go_up: Callable[..., Any]) -> Callable[..., Any]:
            def watched(shown: list[list[Card]], waste: list[Card], heights: list[int]) -> Any:
                piles = [*shown, waste]
                before = [pile[:] for pile in piles]
                moved = go_up(shown, waste, heights)
                for old, pile in zip(before, piles, strict=True):
                    if len(pile) < len(old):
                        if pile is waste:
                            board.turn_to(old[-1])
                        board.send_up(old[-1])
                return moved

            return watched

        def building(build: Callable[..., Any]) -> Callable[..., Any]:
            def watched(
                hidden: object, shown: list[list[Card]], waste: list[Card], king: int
            ) -> Any:
                lengths, top = [*map(len, shown)], waste[-1:]
                moved = build(hidden, shown, waste, king)
                for length, column in zip(lengths, shown, strict=True):
                    if len(column) > length:
                        if top != waste[-1:]:
                            board.turn_to(top[0])
                        board.build(column[length])
                return moved

            return watched

        return {"go_up": going_up, "build": building}
