"""Declares the operations that the library cannot express in Python.

These have no bodies. Type inference implements each under the same name, in
`passes/inference/primitives.py` or `table.py`. A name, a class or a sign must be a constant.
"""

from collections.abc import Callable
from typing import NoReturn

from longodds.compiler.library.registry import Value
from longodds.model.chance import Source

# These work on objects. An index, called `place`, must lie inside the sequence.


def new(cls: type) -> Value:
    """Returns an object with no fields set and no items."""


def make_tuple(cls: type, *items: Value) -> Value:
    """Returns a tuple whose length, and the type at each index, are known when compiling."""


def get_field(owner: Value, name: str) -> Value:
    """Returns a field of an object, ignoring properties and methods."""


def set_field(owner: Value, name: str, value: Value) -> None:
    """Sets a field of an object, ignoring properties and `__setattr__`."""


def take_field(owner: Value, name: str) -> Value:
    """Returns a field of an object, and leaves the field blank."""


def length(row: Value) -> int:
    """Returns the number of items in an object, or of characters in a text."""


def item(row: Value, place: int) -> Value:
    """Returns the item at an index."""


def set_item(row: Value, place: int, value: Value) -> None:
    """Replaces the item at an index."""


def append(row: Value, value: Value) -> None:
    """Adds an item at the end."""


def insert(row: Value, place: int, value: Value) -> None:
    """Inserts an item before an index, which may also be the length."""


def remove(row: Value, place: int) -> None:
    """Removes the item at an index, and closes the gap."""


def shorten(row: Value, size: int) -> None:
    """Keeps only the first `size` items."""


def shuffle_later(row: Value) -> None:
    """Shuffles the items in one op. This may be used only if `defers_shuffles` says so."""


def lookup(constant: Value, key: Value) -> int:
    """Returns -1 if a constant container lacks a scalar key, and otherwise a number from 0 up.

    For a dict, that is the index of an entry that has the same value as the key's.
    """


def as_bag(table: Value) -> None:
    """Declares that the order of the items is no part of the game's state, barring `read_order`."""


def read_order(table: Value) -> None:
    """Declares that the rule can observe the order of these items after all."""


def walk_in_order(table: Value) -> None:
    """Declares that a loop goes through these items from the first, and so may see their order."""


# These work on scalars.


def whole(number: Value) -> int:
    """Returns the value as an int, as `operator.index` does, or raises `TypeError`."""


def arithmetic(sign: str, left: Value, right: Value) -> Value:
    """Applies an operator, with no test for a divisor of 0, or for a negative shift or exponent."""


def to_float(number: int) -> float:
    """Converts an integer to a float."""


def truncate(number: float) -> int:
    """Converts a float to an integer, rounding towards 0."""


def read_card(card: Value, part: str) -> Value:
    """Returns a card's "rank", "suit", "red" or "name"."""


def concatenate(left: str, right: str) -> str:
    """Returns two texts joined."""


def host(function: Callable[..., object], gives: type, *args: Value) -> Value:
    """Has CPython call a pure function of scalars and constants, whose result is of class `gives`.

    If every argument is a constant, the call is made when compiling. The function must not raise.
    """


def falsy(value: Value) -> Value:
    """Returns a value that is known to be false, as a constant if its type allows only one such."""


# These questions are answered when compiling.


def is_constant(value: Value) -> bool:
    """Returns whether the value is known when compiling."""


def is_fixed(value: Value) -> bool:
    """Returns whether the value is a tuple of known length."""


def holds_plain(row: Value, field: str) -> bool:
    """Returns whether the items are plain, or that field of them if `field` is not ""."""


def is_plain(value: Value) -> bool:
    """Returns whether equal values of this type are indistinguishable, and add up in any order."""


def is_hashable(value: Value) -> bool:
    """Returns whether the value may be a dict's key."""


def is_instance(value: Value, classes: Value) -> bool:
    """Returns `isinstance(value, classes)`, and narrows the variable to match."""


def keyword_names(keywords: Value) -> tuple[str, ...]:
    """Returns the names that a ** parameter gathered. It has a field for each."""


def field_names(value: Value) -> tuple[str, ...]:
    """Returns the fields that an object of the rule's own class starts with.

    For a card, returns the attributes that the deck lists give.
    """


def class_of(value: Value) -> Value:
    """Returns `type(value)`."""


def has_method(value: Value, name: str) -> bool:
    """Returns whether the value's class has a member of this name."""


# These make calls and reach attributes.


def call_method(value: Value, name: str, /, *args: Value, **keywords: Value) -> Value:
    """Calls the value's method of this name."""


def apply(function: Value, rest: Value, /, *args: Value, **keywords: Value) -> Value:
    """Calls `function(*args, *rest, **keywords)`, where its * parameter gathers just `rest`."""


def try_operator(value: Value, name: str, other: Value) -> Value:
    """Calls a method such as `__add__`, or returns NotImplemented if the value has none."""


def get_attribute(value: Value, name: str) -> Value:
    """Reads an attribute as Python does, properties and methods included."""


def set_attribute(owner: Value, name: str, value: Value) -> None:
    """Sets an attribute as Python does, properties and `__setattr__` included."""


def replacer(record: Value) -> Value:
    """Returns the function that does `dataclasses.replace` for this record's class."""


# These deal with the decks and the player.


def table_size(name: str) -> int:
    """Returns the deck's "size", "ranks", "suits", "packs" or "jokers", as a constant."""


def setting(name: str) -> int:
    """Returns an integer option that is supplied when the games are run."""


def cards_left() -> int:
    """Returns the number of cards left in the game's own deck."""


def chance(source: Source, ways: int) -> Value:
    """Pauses for one of `ways` equally likely events, and returns that card or number."""


def defers_shuffles() -> bool:
    """Returns whether the program is for a count that decides shuffled items as they are read."""


def choose(choices: int) -> int:
    """Pauses for the player's pick, and returns a number below `choices`."""


def put_back(card: Value) -> None:
    """Returns a card to the game's own deck, at a random depth."""


def card_attribute(name: str) -> Value:
    """Returns a constant dict from card names to an attribute's values, or None if none has it."""


def is_on_every_card(attribute: str) -> bool:
    """Returns whether every card in every deck has the attribute."""


def further_deck(listed: Value) -> Value:
    """Returns constants for a deck list: each card's row, each one's suit, and three counts.

    The counts are of ranks, suits and packs.
    """


def make_card(row: int, suit: int) -> Value:
    """Returns a new card of a further deck."""


def random_index(stream: int, ways: int) -> int:
    """Returns a random number below `ways`, without pausing, to order a further deck."""


def take(source: Source, ways: int, cards: Value) -> int:
    """Pauses for a draw from a further deck, and returns the card's index in `cards`."""


def hides_cards() -> bool:
    """Returns whether the rule hides any card or roll from the player."""


def policy() -> Value:
    """Returns the function that makes the player's choices, or None."""


def is_scripted() -> bool:
    """Returns whether the next pick was made before the policy took over."""


def turn(card: Value) -> None:
    """Turns a face-down card over, so that the player sees it."""


def show(scalar: Value) -> None:
    """Adds a scalar to the description of the next choice."""


def show_mark(sign: str) -> None:
    """Adds the `ops.Mark` with this sign to the description of the next choice."""


def tick() -> None:
    """Counts one step towards the step limit."""


def note_print() -> None:
    """Records that the rule calls `print`. Compiled code prints nothing."""


# These pass hints to the solver.


def heeds(hint: str) -> bool:
    """Records that the rule gives this hint, and returns whether it is to be compiled in."""


def start_hints() -> None:
    """Marks where the hints for a choice begin."""


def interchange(piles: Value) -> None:
    """Declares that the order of a list does not matter."""


def take_safely(place: int) -> None:
    """Declares that the option at this index is at least as good as any other."""


def bound_score(score: int) -> None:
    """Declares that no line of play from here scores better than this."""


def wants_distance() -> bool:
    """Returns whether the search is asking for an estimate of the distance to a win."""


def give_distance(sixteenths: int) -> NoReturn:
    """Gives the search that estimate, in sixteenths of a move, and ends this copy of the game."""


# These end a game.


def report(name: str, value: Value, denominator: int) -> None:
    """Reports one measure of the outcome, whose value is divided by `denominator`."""


def finish() -> NoReturn:
    """Ends the game with the measures that have been reported."""


def leave_out() -> NoReturn:
    """Ends a game that does not count."""


def misplay(cause: str) -> NoReturn:
    """Fails the game, since the rule asked the deck or the player for something impossible."""


def defer(cause: str) -> NoReturn:
    """Hands this one game to CPython."""


def unsupported(what: str, advice: str) -> NoReturn:
    """Leaves the whole rule to CPython, if any game can reach this call."""
