"""Turns snapshots into scenes. A scene is a table, with a caption that says what has just moved."""

import re
from typing import NamedTuple

from longodds.engines.replay.replay import Gist, Moment
from longodds.engines.replay.rows import DISCARDS, DRAWN, STOCK
from longodds.engines.replay.snapshots import Note, Spot, TableSnapshot

_MOST_NAMED, _MOST_CLAUSES = 4, 3
_LONG_DEAL = 8  # A deal of this many cards is one scene.


class Caption(NamedTuple):
    """A `Caption` has the words that go before and after the names of the cards that moved."""

    verb: str
    rest: str


def scenes(snapshots: list[TableSnapshot]) -> list[tuple[Moment, int]]:
    """Returns the scenes of a game, each with how many steps the narrator had told by then.

    A scene's `changes` are the table's tallies.
    """
    found: list[tuple[Moment, int]] = []
    before: TableSnapshot | None = None
    notes: list[Note] = []
    rows = [row for snapshot in snapshots for row in snapshot.rows]
    with_gaps = {row.name for row in rows if row.has_gaps}
    for row in rows:
        if row.name in with_gaps:
            row.keep_places()
    snapshots = _whole_moves(_dealt_at_once(_settled(snapshots)))
    if not any(snapshot.undrawn for snapshot in snapshots):  # The deal took every card.
        for snapshot in snapshots:
            snapshot.rows = [
                row for row in snapshot.rows if (row.name, row.piles) != (STOCK, [[0]])
            ]
    for snapshot in snapshots:
        changes, notes = _changes(before, snapshot), notes + snapshot.notes
        waits = not snapshot.is_at_rest and all(note.is_choice for note in notes if note.text)
        if changes or (notes and not waits) or not found:
            found.append((_scene(before, snapshot, changes, notes), snapshot.step))
            notes = []
        elif snapshot.is_at_rest:
            found[-1][0].changes = snapshot.tallies
        before = snapshot
    return found


def _settled(snapshots: list[TableSnapshot]) -> list[TableSnapshot]:
    """Drops the snapshots in which a card is between piles."""
    kept: list[TableSnapshot] = []
    for snapshot in reversed(snapshots):
        later = kept[-1] if kept else None
        if (
            later
            and not snapshot.is_at_rest
            and (snapshot.loose - later.loose) & later.spots.keys()
        ):
            later.notes[:0] = snapshot.notes
        else:
            kept.append(snapshot)
    return kept[::-1]


def _dealt_at_once(snapshots: list[TableSnapshot]) -> list[TableSnapshot]:
    """Makes a long deal one scene, if it leads to a choice or takes the whole stock."""
    for number, snapshot in enumerate(snapshots):
        before = snapshots[number - 1] if number else None
        if snapshot.notes or _verbs(before, snapshot) - {"deal", "turn up"}:
            break
        if snapshot.is_at_choice or (not snapshot.undrawn and snapshots[-1].step > snapshot.step):
            return snapshots[number:] if len(snapshot.spots) >= _LONG_DEAL else snapshots
    return snapshots


def _whole_moves(snapshots: list[TableSnapshot]) -> list[TableSnapshot]:
    """Joins the parts of each move into one.

    A move includes turning the card that it uncovers, and a chosen move all the cards it shifts.
    """
    kept: list[TableSnapshot] = []
    for snapshot in snapshots:
        if kept and not (kept[-1].is_at_rest or snapshot.notes):
            last = kept[-1]
            begun = _verbs(kept[-2] if kept[1:] else None, last)
            is_chosen = any(note.is_choice for note in last.notes)
            alike = begun & {"move", "discard"} if is_chosen else set()
            if (begun or is_chosen) and (
                not begun or _verbs(last, snapshot) <= {"turn up", *alike}
            ):
                snapshot.notes = kept.pop().notes
        kept.append(snapshot)
    return kept


def _verbs(before: TableSnapshot | None, after: TableSnapshot) -> set[str]:
    return {change.verb for change in _changes(before, after)}


def _changes(earlier: TableSnapshot | None, later: TableSnapshot) -> dict[Caption, list[Spot]]:
    """Returns the cards that moved or turned, by their captions.

    Moves come first, since they make room for what is dealt or turned.
    """
    before, after = earlier.spots if earlier else {}, later.spots
    counts = earlier.counts.items() if earlier else ()
    sources = [place for place, count in counts if later.counts.get(place, 0) < count]
    changes: dict[Caption, list[Spot]] = {}
    for key, now in after.items():
        then = before.get(key)
        if then is None and len(sources) == 1:
            change = Caption("take", f" from {sources[0]} to {now.place}")
        elif then is None:
            change = (
                Caption("turn", "") if now.row == DRAWN else Caption("deal", f" to {now.place}")
            )
        elif then.place != now.place and not (then.pile is now.pile and now.pile):
            change = Caption("move", f" from {then.place} to {now.place}")
            if now.row == DISCARDS:
                change = Caption("discard", f" from {then.place}")
            now = now._replace(is_down=now.is_down and then.is_down)
        elif then.is_down and not now.is_down:
            change = Caption("turn up", "")
        else:
            continue
        changes.setdefault(change, []).append(now)
    for key, then in before.items():
        if key not in after:
            changes.setdefault(Caption("put", " back in the deck"), []).append(then)
    order = ("discard", "move", "put", "take", "deal", "turn", "turn up")
    return dict(sorted(changes.items(), key=lambda entry: order.index(entry[0].verb)))


def _scene(
    before: TableSnapshot | None,
    snapshot: TableSnapshot,
    changes: dict[Caption, list[Spot]],
    notes: list[Note],
) -> Moment:
    spots = [spot for some in changes.values() for spot in some]
    shown = [spot.card.name for spot in spots if not spot.is_down]
    moved = [spot.card.name for spot in _with_verbs(changes, "move", "discard")]
    said = [note.text for note in notes if note.text and not _goes_without_saying(note, moved)]
    text = ": ".join(filter(None, [", ".join(said), _in_words(changes)])) or "the start"
    marked = {id(spot.card) for spot in spots} if len(spots) < _LONG_DEAL else set()
    layout = {row.name: row.shown(snapshot.hidden, marked) for row in snapshot.rows}
    gist = _gist(before, changes, notes) if before and notes and notes[0].is_choice else None
    return Moment(text, shown[0] if shown else None, snapshot.tallies, layout, gist=gist)


def _with_verbs(changes: dict[Caption, list[Spot]], *verbs: str) -> list[Spot]:
    return [spot for change, spots in changes.items() if change.verb in verbs for spot in spots]


def _in_words(changes: dict[Caption, list[Spot]], unnamed: str = "a face-down card") -> str:
    if len(changes) > _MOST_CLAUSES:
        merged: dict[Caption, list[Spot]] = {}
        for change, spots in changes.items():
            brief = change if change.verb == "put" else Caption(change.verb, "")
            merged.setdefault(brief, []).extend(spots)
        changes = merged
    clauses = (f"{verb} {_names(spots, unnamed)}{rest}" for (verb, rest), spots in changes.items())
    return ", ".join(clauses)


def _gist(
    before: TableSnapshot, changes: dict[Caption, list[Spot]], notes: list[Note]
) -> Gist | None:
    """Describes a chosen move without the cards that it reveals.

    Returns None after a roll, a shuffle or a further deck's card, on which the rest may depend.
    """
    if any(note.is_by_chance for note in notes):
        return None

    def was_seen(spot: Spot) -> bool:
        return id(spot.card) in before.spots and not before.spots[id(spot.card)].is_down

    touched = _with_verbs(changes, "move", "discard") or _with_verbs(changes, "turn up")
    if touched and not any(map(was_seen, touched)) and id(touched[0].card) in before.spots:
        return _gist_of_taking(before, before.spots[id(touched[0].card)])
    if any(map(was_seen, _with_verbs(changes, "move"))):  # The rest follows from that move.
        moves = ((change, [*filter(was_seen, spots)]) for change, spots in changes.items())
        told = {change: spots for change, spots in moves if change.verb == "move" and spots}
    else:
        told = {change: spots for change, spots in changes.items() if change.verb != "turn up"}
    spots = [spot for some in told.values() for spot in some]
    veiled = {
        change: [spot._replace(is_down=not was_seen(spot)) for spot in some]
        for change, some in told.items()
    }
    return Gist(
        _in_words(veiled, "a card"),
        tuple(before.spots[id(spot.card)].handle for spot in spots if was_seen(spot)),
        tuple(dict.fromkeys(spot.pile_handle for spot in spots)),
        not all(was_seen(spot) for some in changes.values() for spot in some),
    )


def _gist_of_taking(before: TableSnapshot, spot: Spot) -> Gist:
    """Describes a move of a face-down card by its place alone, since the rest may depend on it."""
    is_in_row = any(row.name == spot.row and row.style == "row" for row in before.rows)
    which = f"card {spot.number + 1}" if is_in_row else "a card"
    return Gist(f"take {which} from {spot.place}", (spot.pile_handle,), is_by_chance=True)


def _goes_without_saying(note: Note, moved: list[str]) -> bool:
    """Returns whether a choice adds nothing to its move, having no words or only naming a card."""
    words = re.findall(r"\w+", note.text)
    is_bare = bool(moved) and note.text.startswith("choose ")
    return note.is_choice and (is_bare or any(card in words for card in moved))


def _names(spots: list[Spot], unnamed: str) -> str:
    if len(spots) > _MOST_NAMED or (len(spots) > 1 and all(spot.is_down for spot in spots)):
        return f"{len(spots):,} cards"
    *others, last = (unnamed if spot.is_down else spot.card.name for spot in spots)
    return f"{', '.join(others)} and {last}" if others else last
