"""Defines `replay`, which shows one game step by step."""

from collections.abc import Iterable, Sequence

from longodds.api.after import Seen
from longodds.api.arguments import (
    Options,
    read_choices,
)
from longodds.api.deals import DealArguments
from longodds.api.games import GameName, find_game
from longodds.api.players import or_first, prepare_job
from longodds.api.question import Who, read_question, with_shared_arguments
from longodds.engines.replay.replay import Replay
from longodds.engines.replay.watch import watch_game
from longodds.engines.vetting import give_notices
from longodds.errors import BadInput
from longodds.inputs import Count, FilePath
from longodds.model.games import DeckList, Groups
from longodds.model.players import PlayerKind


@with_shared_arguments
def replay(
    game: GameName,
    *,
    seed: Count | None = None,
    deal: Count | None = None,
    cards: str | Iterable[object] | None = None,
    file: FilePath | None = None,
    microsoft: Count | None = None,
    after: Seen | None = None,
    player: Who | None = None,
    effort: Count | None = None,
    choices: str | Sequence[int] | None = None,
    minimize: bool = False,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    jokers: Count | None = None,
    group: Groups | None = None,
    max_steps: Count | None = None,
) -> Replay:
    """Plays one game in CPython, and returns it step by step.

    One of `deal`, `cards`, `file` and `microsoft` says which cards are played. With none of them,
    it is deal 0 of the seed.

    Args:
        ...: Those not listed here are described in `longodds.api.question`.
        microsoft: This is the number of one of Microsoft's FreeCell deals.
        after: This lists the cards and rolls seen so far, as in "TS 6H d6=4". The game is then one
            of those that `simulate` plays on from there.
        choices: This lists the player's first picks, as in [0, 1] or "0,1", and `player` makes any
            others. Each pick is the place of an option, counting from 0.

    Returns:
        The `Replay` has the game's `score`, `cards`, `choices` and `steps`.

    Raises:
        BadInput: An argument makes no sense, or the cards or choices do not fit the game.
        RuleError: The rule failed on this deal.
        Refusal: Best play was asked for, and cannot be counted.
    """
    setup = find_game(game).setup(options, ranks, suits, packs, deck, jokers, group)
    give_notices(setup, silences_print=False)
    start, number, order, _ = DealArguments(seed, deal, cards, file, microsoft).only_deal(setup)
    picks = read_choices(choices)
    if after is not None and order is not None:
        raise BadInput("after plays on with a numbered deal, so give no other cards")
    request = read_question(
        setup,
        player=player or (None if choices is None else PlayerKind.FIRST.value),
        effort=effort,
        minimize=minimize,
        max_steps=max_steps,
        after=after,
        choices=None if after is None else picks,
    )
    if after is not None:
        picks = []  # The position holds them.
    job = prepare_job(or_first(request), request.effort)
    question, setup = job.question, job.setup
    if (job.strategy or question.effort) and order and len(order) < setup.pack.size:
        name = question.player.value
        raise BadInput(f"{name} play is worked out for the whole deck, so list every card")
    watched = watch_game(setup, start, number, order, picks, job.seat, question.max_steps)
    if watched.score is None and not watched.left_out and number is not None and not picks:
        limit = job.step_limit_for(start, range(number, number + 1))
        if limit > job.step_limit:
            return watch_game(setup, start, number, order, picks, job.seat, limit)
    return watched
