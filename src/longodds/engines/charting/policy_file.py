"""Saves a player's picks as a file with a policy, once that has been tried on real choices."""

import textwrap
import zlib
from collections.abc import Hashable, Sequence
from itertools import combinations, product
from math import prod
from pathlib import Path
from typing import Any

from longodds.engines.charting.policy_source import policy_source
from longodds.engines.charting.wording import ChartWording
from longodds.engines.onlooking import watch_choices
from longodds.engines.question import Question
from longodds.errors import BadInput, Refusal
from longodds.inputs import FilePath
from longodds.model.cards import Card
from longodds.model.observations import describe_offer, with_cards
from longodds.outputs import check_writable, write_output
from longodds.results.strategy import CardClass, ChartEntry

_WRITTEN = "# This policy was written by longodds."
_MOST_ENTRIES, _GAMES_TRIED = 500_000, 200
_ADVICE = "Make the view and the options of numbers, words, cards and tuples of those"


def check_policy_file(file: FilePath) -> None:
    """Raises `BadInput` unless a policy can be saved here without losing some other file."""
    path = Path(file)
    if path.suffix.lower() != ".py":
        raise BadInput(f"a policy is saved in a file whose name ends in .py, not {file}")
    check_writable(file)
    if path.is_file() and (text := path.read_text("utf-8", errors="replace")):
        first, _, rest = text.partition("\n")
        if first != _first_line(rest):
            what = "has been edited" if first.startswith(_WRITTEN) else "is not a saved policy"
            raise BadInput(f"{file} {what}, and would be lost. Name a new file")


def _first_line(rest: str) -> str:
    return f"{_WRITTEN} Its checksum was {zlib.crc32(rest.encode()):08x}."


def save_policy(
    file: FilePath,
    about: str,
    question: Question,
    entries: Sequence[ChartEntry],
    wording: ChartWording,
) -> None:
    """Writes the policy, under a comment that says what it is `about`."""
    real = _with_real_cards(entries)
    source = policy_source([*real.values()], wording)
    _try_out(source, real, question)
    comment = textwrap.wrap("".join(filter(str.isprintable, about)), 96)
    head = "".join(f"# {line}\n" for line in comment)
    rest = f"{head}\n\n{source}"
    write_output(file, f"{_first_line(rest)}\n{rest}".encode())


def _with_real_cards(entries: Sequence[ChartEntry]) -> dict[Hashable, ChartEntry]:
    """Returns the entries by offer, with each class of cards replaced by each of its members.

    Where that gives one offer twice, the commoner pick stands.
    """
    found: dict[Hashable, ChartEntry] = {}
    for entry in sorted(entries, key=lambda entry: entry.weight):
        classes: list[CardClass] = []
        with_cards((entry.options, entry.view), CardClass, classes.append)
        if len(found) + prod(len(one.cards) for one in classes) > _MOST_ENTRIES:
            raise Refusal("the policy cannot be saved, since its choices show too many cards")
        for cards in product(*(one.cards for one in classes)):
            if _match_their_labels(classes, cards):
                shown = _showing(cards, (entry.options, entry.view))
                found[entry.choices, shown] = entry._replace(options=shown[0], view=shown[1])
    return found


def _showing(cards: Sequence[Card], description: Hashable) -> Any:
    waiting = iter(cards)
    return with_cards(description, CardClass, lambda _: next(waiting))


def _match_their_labels(classes: Sequence[CardClass], cards: Sequence[Card]) -> bool:
    return all(
        (label == other_label) == (getattr(card, name) == getattr(other, name))
        for (ours, card), (theirs, other) in combinations(zip(classes, cards, strict=True), 2)
        for (name, label), (_, other_label) in zip(ours.labels, theirs.labels, strict=True)
    )


def _try_out(source: str, entries: dict[Hashable, ChartEntry], question: Question) -> None:
    """Refuses a policy that misreads a real choice, as it may where two values look alike."""
    names: dict[str, Any] = {}
    exec(compile(source, "the saved policy", "exec"), names)
    faults: list[str] = []

    def try_choice(choices: int, options: Sequence[object] | None, view: object) -> None:
        entry = entries.get((choices, describe_offer(options, view, lambda card: card)))
        offered = range(choices) if options is None else options
        try:
            if entry and names["policy"](offered, view) != offered[entry.pick]:
                faults.append(f"it cannot tell the view {view!r:.60} from another")
        except (TypeError, AttributeError, LookupError, ValueError):
            faults.append(f"it cannot read the view {view!r:.60} or its options")

    watch_choices(question, _GAMES_TRIED, try_choice)
    if faults:
        raise Refusal(f"the policy cannot be saved, since {faults[0]}. {_ADVICE}")
