"""Shows each card where the person put it, though the rule may have used another, equal place.

A rule often lists only the first of several empty columns, or keeps its free cells in a list that
closes up. The rule's game is left as it is, and the piles of each row are shown in another order.
"""

import re
from dataclasses import replace
from itertools import count

from longodds.engines.replay.replay import Layout, Moment, Pile
from longodds.engines.replay.rows import are_cells, singular
from longodds.ui.web.handles import FOUNDATIONS, OfferedMove, is_empty, split_handle

_MANY_COLUMNS = 4  # With fewer, each is likely to have a purpose of its own.


class Placing:
    """A `Placing` holds a game's `scenes` as they are shown, and can show its moves to match.

    `places` lists where cards were put, as in "12:columns#5;14:cells#3". Each entry has the number
    of a move's first scene, and the handle of the pile that was picked.
    """

    def __init__(self, scenes: list[Moment], places: str) -> None:
        entries = re.findall(r"(\d{1,9}):([^;]+#\d{1,9})", places)
        picked = {int(scene): split_handle(handle) for scene, handle in entries}
        self._slots: dict[str, list[int]] = {}  # These say where each of a row's piles is shown.
        self._layout: Layout = {}
        self.scenes: list[Moment] = []
        for number, scene in enumerate(scenes):
            row, slot = picked.get(number, ("", 0))
            self._layout = {
                name: self._shown(name, piles, slot if name == row else None)
                for name, piles in scene.layout.items()
            }
            self.scenes.append(replace(scene, text=self.words(scene.text), layout=self._layout))

    def _shown(self, name: str, piles: list[Pile], picked: int | None) -> list[Pile]:
        """Returns a row's piles in the order in which they are shown."""
        before, slots = self._layout.get(name, []), self._slots.get(name, [])
        if are_cells(name):
            slots = _kept_slots(piles, before)
        elif len(slots) != len(piles):
            slots = [*range(len(piles))]
        was_free = [is_empty(pile) for pile in before] + [True] * len(piles)
        filled = [at for at, pile in enumerate(piles) if was_free[slots[at]] and not is_empty(pile)]
        if filled and picked is not None and picked < len(before) and was_free[picked]:
            swap = {slots[filled[0]]: picked, picked: slots[filled[0]]}
            slots = [swap.get(slot, slot) for slot in slots]
        self._slots[name], by_slot = slots, dict(zip(slots, piles, strict=True))
        size = max(len(piles), len(before)) if are_cells(name) else len(piles)
        return [by_slot.get(slot, Pile()) for slot in range(size)]

    def words(self, text: str) -> str:
        """Returns the text with each column called by the number that it is shown under."""
        for name, slots in self._slots.items():
            if slots != sorted(slots):
                numbers = {str(at + 1): str(slot + 1) for at, slot in enumerate(slots)}
                noun = re.escape(singular(name.replace("_", " ")))
                parts = re.split(rf"(?<=\b{noun} )(\d+)\b", text, flags=re.IGNORECASE)
                parts[1::2] = [numbers.get(number, number) for number in parts[1::2]]
                text = "".join(parts)
        return text

    def moves(self, moves: list[OfferedMove]) -> list[OfferedMove]:
        """Returns the moves for the last scene. Each may go to any place that equals its own."""
        for row in (
            split_handle(one)[0] for move in moves if not move.is_direct for one in move.then
        ):
            self._layout.setdefault(row, [Pile()])  # It has had no card yet, but must show.
        shown = [
            replace(
                move,
                label=self.words(move.label),
                start=[*map(self._handle, move.start)],
                then=[*map(self._handle, move.then)],
            )
            for move in moves
        ]
        listed = {handle for move in shown for handle in move.then}
        for move in shown:
            equal = (one for handle in move.then for one in self._equal_places(handle))
            move.then += [one for one in dict.fromkeys(equal) if one not in listed]
        return shown

    def _handle(self, handle: str) -> str:
        name, place = split_handle(handle)
        slots, piles = self._slots.get(name, []), self._layout.get(name, [])
        if place < len(slots):
            place = slots[place]
        elif are_cells(name):  # The rule's list is about to grow, so a free cell must show.
            place = next(slot for slot in count() if slot not in slots)
            piles += [Pile()] * (place == len(piles))
        return f"{handle.rpartition('#')[0]}#{place}"

    def _equal_places(self, handle: str) -> list[str]:
        name, place = split_handle(handle)
        piles = self._layout.get(name, [])
        if place >= len(piles) or not is_empty(piles[place]) or piles[place].name:
            return []
        are_columns = piles[place].style == "fan" and len(piles) >= _MANY_COLUMNS
        if not (are_columns or are_cells(name) or FOUNDATIONS.search(name)):
            return []
        return [f"{name}#{at}" for at, pile in enumerate(piles) if is_empty(pile)]


def _kept_slots(cells: list[Pile], before: list[Pile]) -> list[int]:
    """Returns a slot for each cell. A card keeps the one that it had, and the rest fill up."""
    free, kept = [*range(max(len(cells), len(before)))], {}
    for at, cell in enumerate(cells):
        same = (slot for slot in free if slot < len(before) and before[slot].cards == cell.cards)
        if cell.cards and (slot := next(same, None)) is not None:
            kept[at] = slot
            free.remove(slot)
    return [kept[at] if at in kept else free.pop(0) for at in range(len(cells))]
