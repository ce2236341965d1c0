"""From stills to scenes: each is a table, and in words what moved since the last."""

import re
from itertools import pairwise
from typing import NamedTuple

from longodds.engines.replay.replay import Moment
from longodds.engines.replay.rows import DISCARDS, DRAWN, STOCK
from longodds.engines.replay.stills import Note, Spot, Still

_MOST_NAMED, _MOST_CLAUSES = 4, 3
_LONG_DEAL = 8  # cards, which are then dealt in one scene


class Change(NamedTuple):
    """Its words, on either side of the cards' names."""

    verb: str
    rest: str


def scenes(stills: list[Still]) -> list[tuple[Moment, int]]:
    """With each, how many steps the narrator had told by then. Its `changes` are its tallies."""
    found: list[tuple[Moment, int]] = []
    before: Still | None = None
    notes: list[Note] = []
    stills = _whole_moves(_dealt_at_once(_settled(stills)))
    if not any(still.undrawn for still in stills):  # the deal took every card
        for still in stills:
            still.rows = [row for row in still.rows if (row.name, row.piles) != (STOCK, [[0]])]
    for still in stills:
        changes, notes = _changes(before, still), notes + still.notes
        waits = not still.is_at_rest and all(note.is_choice for note in notes)
        if changes or (notes and not waits) or not found:
            found.append((_scene(still, changes, notes), still.step))
            notes = []
        elif still.is_at_rest:
            found[-1][0].changes = still.tallies
        before = still
    return found


def _settled(stills: list[Still]) -> list[Still]:
    """Without those in which a card is in the rule's hand, on its way to a pile."""
    kept: list[Still] = []
    for still in reversed(stills):
        later = kept[-1] if kept else None
        if later and not still.is_at_rest and (still.loose - later.loose) & later.spots.keys():
            later.notes[:0] = still.notes
        else:
            kept.append(still)
    return kept[::-1]


def _dealt_at_once(stills: list[Still]) -> list[Still]:
    """A long deal is one scene, if it leads to a choice or takes the whole stock."""
    for number, (before, still) in enumerate(pairwise([None, *stills])):
        assert still
        if still.notes or _verbs(before, still) - {"deal", "turn up"}:
            break
        if still.is_at_choice or (not still.undrawn and stills[-1].step > still.step):
            return stills[number:] if len(still.spots) >= _LONG_DEAL else stills
    return stills


def _whole_moves(stills: list[Still]) -> list[Still]:
    """A move takes in the card that it uncovers, and a chosen move all the cards that it shifts."""
    kept: list[Still] = []
    for still in stills:
        if kept and not (kept[-1].is_at_rest or still.notes):
            last = kept[-1]
            begun = _verbs(kept[-2] if kept[1:] else None, last)
            is_chosen = any(note.is_choice for note in last.notes)
            alike = begun & {"move", "discard"} if is_chosen else set()
            if (begun or is_chosen) and (not begun or _verbs(last, still) <= {"turn up", *alike}):
                still.notes = kept.pop().notes
        kept.append(still)
    return kept


def _verbs(before: Still | None, after: Still) -> set[str]:
    return {change.verb for change in _changes(before, after)}


def _changes(earlier: Still | None, later: Still) -> dict[Change, list[Spot]]:
    """Moves come first, since they make room for what is dealt or turned."""
    before, after = earlier.spots if earlier else {}, later.spots
    counts = earlier.counts.items() if earlier else ()
    sources = [place for place, count in counts if later.counts.get(place, 0) < count]
    changes: dict[Change, list[Spot]] = {}
    for key, now in after.items():
        then = before.get(key)
        if then is None and len(sources) == 1:
            change = Change("take", f" from {sources[0]} to {now.place}")
        elif then is None:
            change = Change("turn", "") if now.row == DRAWN else Change("deal", f" to {now.place}")
        elif then.place != now.place and not (then.pile is now.pile and now.pile):
            change = Change("move", f" from {then.place} to {now.place}")
            if now.row == DISCARDS:
                change = Change("discard", f" from {then.place}")
            now = now._replace(is_down=now.is_down and then.is_down)
        elif then.is_down and not now.is_down:
            change = Change("turn up", "")
        else:
            continue
        changes.setdefault(change, []).append(now)
    for key, then in before.items():
        if key not in after:
            changes.setdefault(Change("put", " back in the deck"), []).append(then)
    order = ("discard", "move", "put", "take", "deal", "turn", "turn up")
    return dict(sorted(changes.items(), key=lambda entry: order.index(entry[0].verb)))


def _scene(still: Still, changes: dict[Change, list[Spot]], notes: list[Note]) -> Moment:
    if len(changes) > _MOST_CLAUSES:
        merged: dict[Change, list[Spot]] = {}
        for change, spots in changes.items():
            brief = change if change.verb == "put" else Change(change.verb, "")
            merged.setdefault(brief, []).extend(spots)
        changes = merged
    moves = ", ".join(f"{verb} {_names(spots)}{rest}" for (verb, rest), spots in changes.items())
    spots = [spot for some in changes.values() for spot in some]
    shown = [spot.card.name for spot in spots if not spot.is_down]
    moved = [
        spot.card.name
        for change, some in changes.items()
        for spot in some
        if change.verb in ("move", "discard")
    ]
    said = [note.text for note in notes if not _goes_without_saying(note, moved)]
    text = ": ".join(filter(None, [", ".join(said), moves])) or "the start"
    is_by_chance = any(note.is_by_chance for note in notes) or len(moved) < len(spots)
    marked = {id(spot.card) for spot in spots} if len(spots) < _LONG_DEAL else set()
    layout = {row.name: row.shown(still.hidden, marked) for row in still.rows}
    card = shown[0] if shown else None
    return Moment(text, card, still.tallies, layout, is_by_chance=is_by_chance)


def _goes_without_saying(note: Note, moved: list[str]) -> bool:
    """A choice that is a number, or names the card, says less than the move does."""
    words = note.text.split()
    is_bare = bool(moved) and not re.search(r"[^\W\d]", note.text.removeprefix("choose"))
    return note.is_choice and (is_bare or any(card in words for card in moved))


def _names(spots: list[Spot]) -> str:
    if len(spots) > _MOST_NAMED or (len(spots) > 1 and all(spot.is_down for spot in spots)):
        return f"{len(spots):,} cards"
    *others, last = ("a face-down card" if spot.is_down else spot.card.name for spot in spots)
    return f"{', '.join(others)} and {last}" if others else last
