"""Reads a deck of named cards, typed as "4 Bolt, 20 Land" or exported from a deck builder.

Begin with `reading.py`. It tries `structured.py` and `tables.py`, and then `text.py`,
which lists the stages of reading plain text. Each gives the entries that `entries.py` defines. To
support another deck builder, add a row to `dialects.py`.
"""

from types import FunctionType

from longodds.model.cards import Pack
from longodds.model.deck_list.forms import DeckList as DeckList


def read_deck_list(deck: DeckList, packs: int = 1, rule: FunctionType | None = None) -> Pack:
    """Returns the cards that are shuffled. A string is the list itself, never a file's name.

    If the `rule` that will play them is given, the columns that it reads are checked.
    """
    from longodds.model.deck_list.reading import pack_from  # Most games need no reader at all.

    return pack_from(deck, packs, rule)
