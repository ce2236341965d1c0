"""What a blank line means: MTGO sets a sideboard or a commander apart with nothing else."""

from longodds.model.deck_list.entries import (
    COMMANDER,
    DECK,
    SIDEBOARD,
    USUAL_SIZES,
    Entry,
    cards_in,
    in_words,
    refusal,
)
from longodds.reporting import notice

Group = list[Entry]

_LIMITED, _CONSTRUCTED, _WITH_COMMANDER = 40, 60, 100
_FULL_DECKS = (60, 80, 98, 99, 100)
_SIDEBOARD_SIZE = 15


def settle_blank_lines(entries: list[Entry]) -> None:
    """Move out of the deck what a blank line sets apart, and say which reading was taken."""
    groups = _groups(entries)
    is_double_spaced = len(groups) > 3 and all(len(group) == 1 for group in groups)
    if len(groups) < 2 or is_double_spaced:
        return
    zones = {entry.zone for entry in entries}
    kept = groups
    if SIDEBOARD not in zones:
        kept = groups[: _end_of_deck(groups)]
        if len(kept) < len(groups):
            _set_apart([entry for group in groups[len(kept) :] for entry in group], SIDEBOARD)
    if COMMANDER not in zones and (commander := _commander(kept)):
        _set_apart(commander, COMMANDER)
    elif len(kept) == len(groups):
        notice(
            f"read the groups between blank lines as one deck of {in_words(_size(groups))}; "
            'to leave a group out, put "Sideboard" or "Commander" above it'
        )


def _groups(entries: list[Entry]) -> list[Group]:
    groups: list[Group] = []
    for entry in entries:
        if entry.zone == DECK:
            if entry.after_gap or not groups:
                groups.append([])
            groups[-1].append(entry)
    return groups


def _size(groups: list[Group]) -> int:
    return sum(map(cards_in, groups))


def _end_of_deck(groups: list[Group]) -> int:
    """How many of the groups come before the sideboard."""
    total = _size(groups)
    if total in USUAL_SIZES:
        return len(groups)
    deck = 0
    for end, group in enumerate(groups[:-1], 1):
        deck += cards_in(group)
        if deck in _FULL_DECKS and total - deck <= _SIDEBOARD_SIZE:
            return end
    last = total - deck
    if deck >= _CONSTRUCTED and last == _SIDEBOARD_SIZE:
        return len(groups) - 1
    if len(groups) == 2:
        # A drafted deck's sideboard is all the other picks, however many.
        if deck == _LIMITED or (deck >= _CONSTRUCTED and last <= _SIDEBOARD_SIZE):
            return 1
        if deck in _FULL_DECKS:
            raise refusal(
                groups[1][0].line,
                f"the {last:,} cards after the blank line are too many for a sideboard, but the "
                f'{deck} before it are a whole deck; put "Sideboard" above them to leave them out, '
                "or take out the blank line to shuffle them in",
            )
    return len(groups)


def _commander(groups: list[Group]) -> Group | None:
    """One or two single cards, last or first, that bring the deck to its full size."""
    entries = [entry for group in groups for entry in group]
    singles = sum(entry.count == 1 for entry in entries)
    # Brawl has 60 cards, as an ordinary deck does, but only one of each.
    is_brawl = _size(groups) == _CONSTRUCTED and len(groups) == 2 and singles >= _CONSTRUCTED / 3
    if len(groups) < 2 or not (_size(groups) == _WITH_COMMANDER or is_brawl):
        return None
    for group in (groups[-1], groups[0]):
        if len(group) <= 2 and all(entry.count == 1 for entry in group):
            return group
    return None


def _set_apart(group: Group, zone: str) -> None:
    for entry in group:
        entry.zone = zone
    notice(
        f"took the {in_words(cards_in(group))} that a blank line sets apart, from line "
        f"{group[0].line} on, for the {zone}; take out the blank line if that is wrong"
    )
