"""`replay`."""

import re
from collections.abc import Iterable, Sequence

from longodds.cards.deck import Player, RandomPlayer
from longodds.cards.pack import Card
from longodds.cards.spelling import missing, read_cards
from longodds.commands.arguments import Options, read_deal, read_max_steps, read_player, read_seed
from longodds.commands.finding import GameName, find_game
from longodds.errors import BadInput
from longodds.inputs import Count, FilePath, read_text, whole
from longodds.replaying.watch import watch_game
from longodds.reporting import notice
from longodds.results.replay import Replay
from longodds.rules.game import DeckList, Setup
from longodds.rules.source import names_read, users_functions
from longodds.simulation.run import fresh_seed


def replay(
    game: GameName,
    *,
    seed: Count | None = None,
    deal: Count | None = None,
    cards: str | Iterable[object] | None = None,
    file: FilePath | None = None,
    player: str | None = None,
    choices: str | Sequence[int] | None = None,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    max_steps: Count | None = None,
) -> Replay:
    """One game, step by step: deal `deal` of `seed`, or typed `cards`, or those in `file`.

    `choices` are the player's first picks; `player` makes any others.
    """
    setup = find_game(game).setup(options, ranks, suits, packs, deck)
    start, number, order = read_table(setup, seed, deal, cards, file)
    policy = read_player(player or (None if choices is None else "first"), setup)
    chooser = RandomPlayer(start, number or 0) if policy == "random" else Player()
    return watch_game(
        setup, start, number, order, read_choices(choices), chooser, read_max_steps(max_steps)
    )


def read_choices(choices: str | Sequence[int] | None) -> list[int]:
    picks = re.findall(r"[^\s,;\[\]]+", choices) if isinstance(choices, str) else choices
    return [whole(pick, "each choice") for pick in picks or ()]


def read_table(
    setup: Setup,
    seed: Count | None,
    deal: Count | None,
    cards: str | Iterable[object] | None,
    file: FilePath | None,
) -> tuple[int, int | None, list[Card] | None]:
    """The seed, and either the deal's number or its typed cards."""
    start, number = read_seed(seed), read_deal(deal)
    if sum(source is not None for source in (deal, cards, file)) > 1:
        raise BadInput("give one of a deal number, typed cards and a file")
    if file is not None:
        cards = read_text(file)
    if cards is None:
        if start is None and number is not None:
            raise BadInput("a deal number needs the seed that it belongs to")
        return fresh_seed() if start is None else start, number or 0, None
    names = set[str]().union(*(names_read(f.__code__) for f in users_functions(setup.game.rule)))
    text = cards if isinstance(cards, str) else "\n".join(map(str, cards))
    order = read_cards(text, setup.pack, needs_suits=bool(names & {"suit", "red", "name"}))
    if len(order) < setup.pack.size:
        if setup.game.fixed_layout:
            raise BadInput(
                f"{setup.game.name} needs all {setup.pack.size} cards. {missing(order, setup.pack)}"
            )
        notice(f"playing these {len(order)} cards as the whole deck, not all {setup.pack.size}")
    return start or 0, None, order
