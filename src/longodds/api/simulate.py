"""Defines `simulate`, which plays numbered deals and counts their outcomes."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from longodds.api.after import PendingChoice, Seen
from longodds.api.arguments import (
    Options,
    keeps_to_seconds,
    one_of,
)
from longodds.api.charts import Charting
from longodds.api.games import GameName, find_game
from longodds.api.players import learned_effort, or_first, prepare_job
from longodds.api.question import (
    Sampling,
    Who,
    player_kind,
    read_question,
    read_sampling,
    with_shared_arguments,
)
from longodds.compiler.pipeline import analyse, analyse_briefly
from longodds.engines.question import Question
from longodds.engines.simulate.job import BACKENDS, Job
from longodds.engines.unshown import with_unshown
from longodds.engines.vetting import give_notices
from longodds.errors import Refusal
from longodds.inputs import Count, FilePath
from longodds.model.cards import so_many
from longodds.model.games import DeckList, Setup
from longodds.model.players import PlayerKind
from longodds.reporting import notice
from longodds.results.result import Result, read_streak
from longodds.results.strategy import Advice
from longodds.runtime.checkpoint import is_outdated, read_checkpoint
from longodds.runtime.work import Work
from longodds.stopping import seconds_left, time_limit

LOOKAHEAD_SECONDS = 30  # Lookahead stops after so long, if nothing else ends the run.


@keeps_to_seconds
@with_shared_arguments
def simulate(
    game: GameName,
    *,
    games: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    precision: float | str | None = None,
    seconds: float | str | None = None,
    player: Who | None = None,
    effort: Count | None = None,
    minimize: bool = False,
    strategy: bool = False,
    save_policy: FilePath | None = None,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    jokers: Count | None = None,
    after: Seen | None = None,
    choices: str | Sequence[int] | None = None,
    played: Count | None = None,
    won: Count | None = None,
    max_steps: Count | None = None,
    backend: str | None = None,
    checkpoint: FilePath | None = None,
    cluster: Any = None,
    device: str = "cpu",
) -> Result:
    """Plays deals 0, 1, 2 and so on of a seed, and counts their outcomes.

    The run ends at the first of `games`, `precision` and `seconds`. Ctrl-C ends it too, and returns
    the result so far. The counts for a seed are the same on any number of cores, from a checkpoint,
    on a cluster and on a GPU.

    Args:
        ...: Those not listed here are described in `longodds.api.question`.
        games: This is the number of games to play. If nothing else ends the run, the default is a
            million for a compiled rule, 20,000 in CPython, 10 million for a vector kernel and 100
            million on a GPU. Lookahead then stops after 30 seconds.
        backend: This insists on one way to play: "python" for CPython, "compiled" for native code,
            or "vector" for a built-in game's tuned kernel. The default is the fastest that can play
            the game.
        device: This is "cpu", or "gpu" to play on the machine's first NVIDIA GPU.

    Returns:
        The `Result` has the `counts` of each outcome, and its chances and its mean as `Estimate`s
        with 95% intervals.

    Raises:
        BadInput: An argument makes no sense.
        RuleError: The rule failed. The message names the first deal on which it did.
        Refusal: The player, back end, device or checkpoint cannot be used for this game.
    """
    on_gpu = one_of(device, "device", ("cpu", "gpu")) == "gpu"
    if on_gpu and cluster is not None:
        raise Refusal("a cluster's workers use their CPUs; leave out --device or --cluster")
    setup = find_game(game).setup(options, ranks, suits, packs, deck, jokers)
    if backend == "python" and player_kind(player) is not PlayerKind.BEST:
        analyse_briefly(setup)
    elif backend == "compiled" or on_gpu:  # These insist on compiling, however long that takes.
        analyse(setup, allowance=1)
    give_notices(setup)
    sampling = read_sampling(
        games=games,
        precision=precision,
        seconds=seconds,
        seed=seed,
        threads=threads,
        checkpoint=checkpoint,
        cluster=cluster,
    )
    read_streak(played, won)
    one_of(backend, "backend", BACKENDS)
    request = read_question(
        setup,
        player=player,
        effort=effort,
        minimize=minimize,
        max_steps=max_steps,
        after=after,
        choices=choices,
    )
    (charting := Charting(strategy, save_policy)).check_player(request.question.player)
    question, pending = or_first(request), request.pending
    effort_used = request.effort or learned_effort(read_checkpoint(checkpoint) or {})
    may_count = bool(charting) or _may_count(question, checkpoint)
    job = prepare_job(question, effort_used, backend, may_count, sampling.threads)
    charted = charting.of_job(job, sampling.threads)
    patience = LOOKAHEAD_SECONDS if job.question.player is PlayerKind.LOOKAHEAD else None
    runs = 1 + (pending.offer.choices if pending and not job.strategy else 0)
    with time_limit(seconds_left() / runs):  # Each option is then played as often.
        result = sampling.run(_placed(job, on_gpu), patience)
    if pending and job.strategy:
        result = pending.added_to(result, job.strategy.advice(pending.observations))
    elif pending and result.stopped != "interrupt":
        with suppress(KeyboardInterrupt):  # The odds themselves are known by now.
            advice = sampled_advice(job, pending, sampling.again(result.games, result.seed), on_gpu)
            result = pending.added_to(result, advice, how_sampled(job, result.games, result.seed))
    result = with_unshown(result, job.strategy, question.aim)
    return charted.added_to(result).with_streak(played, won)


def _may_count(question: Question, checkpoint: FilePath | None) -> bool:
    """Returns whether counted best play is of any use to a run with this checkpoint.

    It is not if the file takes no more games, or if its lookahead played by trials and so must go
    on so.
    """
    if question.player is PlayerKind.BEST:
        return not is_outdated(checkpoint, question.setup.game, Job(question).identity())
    return bool((read_checkpoint(checkpoint) or {}).get("counted", True))


def _placed(job: Job, on_gpu: bool) -> Work:
    """Returns the job as work for the CPU or for the GPU."""
    if not on_gpu:
        return job
    from longodds.engines.simulate.gpu_job import GpuJob

    return GpuJob(job)


def sampled_advice(
    job: Job, pending: PendingChoice, sampling: Sampling, on_gpu: bool = False
) -> Advice | None:
    """Returns advice from simulating each option on the same deals, or None if time runs out."""

    def answer(setup: Setup) -> Result:
        return sampling.run(_placed(job.about(setup), on_gpu))

    try:
        return pending.weigh(answer, job.question.aim)
    except Refusal as refusal:
        if seconds_left() > 0:
            raise
        notice(f"there is no advice, since {refusal}")
        return None


def how_sampled(job: Job, games: int, seed: int) -> str:
    """Returns the remark that says how each option was simulated."""
    ways = {
        PlayerKind.RANDOM: "at random",
        PlayerKind.LOOKAHEAD: "by lookahead",
        PlayerKind.LEARNED: "by the learned table",
        PlayerKind.POLICY: "by the policy",
    }
    later = ways.get(job.question.player, "by taking the first")
    deals = "up to " * (seconds_left() < 0) + so_many(games, "deal")
    return f"Each option had {deals} of seed {seed}, with any later choice made {later}."
