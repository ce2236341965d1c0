"""Defines `exact`, which answers by a formula or by counting."""

import gc
from collections.abc import Iterable, Sequence
from dataclasses import replace

from longodds.api.after import PendingChoice, Seen, SomeResult
from longodds.api.arguments import (
    Options,
    keeps_to_seconds,
    read_choices,
)
from longodds.api.breakdowns import with_breakdown
from longodds.api.charts import Charting
from longodds.api.formulas import by_formula
from longodds.api.games import GameName, find_game
from longodds.api.question import Who, player_kind, read_question, with_shared_arguments
from longodds.collector import no_collection
from longodds.engines.breakdown import Breakdown
from longodds.engines.exact import sizing
from longodds.engines.exact.budget import Budget, Countable, OverBudget
from longodds.engines.exact.engine import count
from longodds.engines.exact.formula import Wants
from longodds.engines.exact.result import ExactResult
from longodds.engines.question import Question
from longodds.engines.unshown import with_unshown
from longodds.engines.vetting import give_notices
from longodds.errors import BadInput, Refusal
from longodds.inputs import Count, FilePath, positive, whole
from longodds.model.games import DeckList, Groups, Setup
from longodds.model.players import PlayerKind
from longodds.quotas import own_megabytes
from longodds.reporting import notice
from longodds.results.result import Result
from longodds.startup import is_command
from longodds.stopping import seconds_left, time_limit


@keeps_to_seconds
@with_shared_arguments
def exact(
    game: GameName,
    *,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    jokers: Count | None = None,
    group: Groups | None = None,
    player: Who | None = None,
    minimize: bool = False,
    approximate: bool = False,
    distribution: bool = False,
    explain: bool = False,
    by: str | None = None,
    ratio: str | tuple[str, str] | None = None,
    strategy: bool = False,
    save_policy: FilePath | None = None,
    after: Seen | None = None,
    ask: str | Iterable[object] | None = None,
    choices: str | Sequence[int] | None = None,
    played: Count | None = None,
    won: Count | None = None,
    seconds: float | str = Budget.seconds,
    max_states: Count = Budget.states,
    max_memory: Count = Budget.megabytes,
    max_steps: Count | None = None,
) -> Result:
    """Returns an exact answer, or refuses. It approximates only if it is asked to.

    A built-in game may have a formula. Otherwise every way that the game can go is counted. Choices
    are made by best play, which seeks the chance of a win if the game names its wins, and otherwise
    the best mean score.

    Args:
        ...: Those not listed here are described in `longodds.api.question`.
        player: This says who makes the choices: "best", "first", "random", or a policy as for
            `simulate`. The default is "best", unless a built-in game has a policy of its own.
            Lookahead and the learned player cannot be counted.
        approximate: If this is true and no fractions can be had, the answer is in decimals with
            bounds, in place of a refusal. Its `bounds` says how those were found.
        ask: This lists the cards drawn so far, and the result's `advice` then has the best choice
            there. Unlike `after`, it leaves the odds as those of the whole game.
        choices: This lists the picks made so far, for `after` or `ask`. Each pick is the place of
            an option, counting from 0.
        seconds: The count gives up after this many seconds.
        max_states: The count gives up after this many states.
        max_memory: The count gives up before it would use this many megabytes.

    Returns:
        The `Result` has its chances and its mean as `Fraction`s. In an approximation they are
        `Bounded` decimals.

    Raises:
        BadInput: An argument makes no sense.
        RuleError: The rule failed on some run of cards.
        Refusal: There is no exact answer within the limits. The message says why, and names a
            smaller deck that fits if it found one.
    """
    setup = find_game(game).setup(options, ranks, suits, packs, deck, jokers, group)
    give_notices(setup)
    megabytes = whole(max_memory, "max_memory", 1)
    limits = positive(seconds, "seconds"), whole(max_states, "max_states", 1), megabytes
    budget = Budget(*limits, may_approximate=approximate)
    charting = Charting(strategy, save_policy)
    if player_kind(player) is PlayerKind.LOOKAHEAD:
        raise Refusal("lookahead can only be simulated. exact counts best play, or your own policy")
    if player_kind(player) is PlayerKind.LEARNED:
        raise Refusal(
            "the learned player can only be simulated. simulate --save-policy writes it as a "
            "policy, which exact can count"
        )
    if after is not None and ask is not None:
        raise BadInput("after gives advice too, so give it or ask, not both")
    made = None if after is None else choices  # Without `after`, the choices go with `ask`.
    request = read_question(
        setup, player=player, minimize=minimize, max_steps=max_steps, after=after, choices=made
    )
    question = request.or_played_by(setup.game.variants.default_player or PlayerKind.BEST)
    breakdown = Breakdown.read(question.setup, by, ratio)
    result: Result | None
    result = by_formula(question.setup, Wants(distribution, explain, approximate), played, won)
    if result is None:
        # A program that already holds much data of its own is not charged for that.
        budget = replace(budget, is_for_process=is_command() or own_megabytes() < megabytes / 2)
        result = count_or_advise(question, budget)
        result = with_unshown(result, result.strategy, question.aim)
    result = with_breakdown(result, question, breakdown)
    if request.pending:
        result = with_exact_advice(result, question, request.pending, budget)
    asked = after is None and (ask is not None or choices is not None)
    if asked and result.strategy is None:
        Charting(shown=True).of_result(result, question, budget)  # This says why there is none.
    if asked and result.strategy:
        result = replace(result, advice=result.strategy.ask(ask or "", read_choices(choices)))
    return charting.of_result(result, question, budget).added_to(result).with_streak(played, won)


def count_or_advise(question: Question, budget: Budget) -> ExactResult:
    """Returns the exact answer, or raises a refusal that says what might be counted instead."""
    setup, is_best = question.setup, question.player is PlayerKind.BEST
    limit = setup.game.extra(Countable)
    if is_best and limit and setup.pack.size > limit.most_for_best and not setup.start:
        raise Refusal(
            f"best play of {setup.game.name} cannot be counted on over {limit.most_for_best} "
            "cards. --player lookahead plays it well"
        )
    seconds = min(budget.seconds, seconds_left())
    with no_collection():
        try:
            with time_limit(seconds - min(seconds / 8, sizing.SECONDS)):
                return count(question, budget)
        except OverBudget as refusal:
            cause = str(refusal)  # This lets go of the states that its traceback holds.
        smaller = sizing.smaller_deck(question, budget)
        if is_command():
            gc.freeze()  # The process is about to end, and collecting the states takes seconds.
    advice = ". ".join(filter(None, [cause, smaller, "simulate gives an estimate"]))
    raise Refusal(f"no exact answer: {advice}")


def with_exact_advice(
    result: SomeResult, question: Question, pending: PendingChoice, budget: Budget
) -> SomeResult:
    """Adds the exact value of each option of the next choice.

    Later choices are made by the same player as in `result`.
    """
    if result.strategy:
        return pending.added_to(result, result.strategy.advice(pending.observations))
    if question.player.seeks_aim and result.play != "best":  # The count met no choice.
        question = question.played_by(PlayerKind.FIRST)

    def answer(setup: Setup) -> Result:
        return count(question.about(setup), budget)

    try:
        with time_limit(budget.seconds):
            return pending.added_to(result, pending.weigh(answer, question.aim))
    except OverBudget as refusal:
        notice(f"there is no advice, since {refusal}")
        return result
