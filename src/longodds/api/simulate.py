"""Defines `simulate`, which plays numbered deals and counts their outcomes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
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
from longodds.engines.breakdown import Breakdown
from longodds.engines.question import Question
from longodds.engines.simulate.job import BACKENDS, Job
from longodds.engines.unshown import with_unshown
from longodds.engines.vetting import give_notices
from longodds.errors import BadInput, Refusal
from longodds.inputs import Count, FilePath
from longodds.model.cards import so_many
from longodds.model.games import DeckList, Groups, Setup
from longodds.model.players import PlayerKind
from longodds.outputs import check_writable, drafting
from longodds.reporting import notice
from longodds.results.result import Result, read_streak
from longodds.results.sampled import SampledResult
from longodds.results.strategy import Advice
from longodds.runtime.checkpoint import is_outdated, read_checkpoint
from longodds.runtime.each_game import MAX_ROWS, EachGame, EachGameFile
from longodds.runtime.goals import Goal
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
    by: str | None = None,
    ratio: str | tuple[str, str] | None = None,
    each_game: bool | FilePath = False,
    strategy: bool = False,
    save_policy: FilePath | None = None,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    jokers: Count | None = None,
    group: Groups | None = None,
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
        each_game: If this is true, the result's `each_game` has a row for each game, and there may
            be 10 million. If it is a path, any number of rows go to that CSV file instead.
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
    if on_gpu and (by, ratio, each_game) != (None, None, False):
        raise Refusal("a GPU counts each measure apart, so by, ratio and each_game need the CPU")
    setup = find_game(game).setup(options, ranks, suits, packs, deck, jokers, group)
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
    sampling = replace(sampling, breakdown=Breakdown.read(request.setup, by, ratio))
    sampling = _with_room_for_rows(sampling, each_game)
    effort_used = request.effort or learned_effort(read_checkpoint(checkpoint) or {})
    may_count = bool(charting) or _may_count(question, sampling)
    job = prepare_job(question, effort_used, backend, may_count, sampling.threads)
    charted = charting.of_job(job, sampling.threads)
    patience = LOOKAHEAD_SECONDS if job.question.player is PlayerKind.LOOKAHEAD else None
    runs = 1 + (pending.offer.choices if pending and not job.strategy else 0)
    with time_limit(seconds_left() / runs):  # Each option is then played as often.
        result = _run_and_list(sampling, _placed(job, on_gpu), patience, each_game)
    if pending and job.strategy:
        result = pending.added_to(result, job.strategy.advice(pending.observations))
    elif pending and result.stopped != "interrupt":
        with suppress(KeyboardInterrupt):  # The odds themselves are known by now.
            advice = sampled_advice(job, pending, sampling.again(result.games, result.seed), on_gpu)
            result = pending.added_to(result, advice, how_sampled(job, result.games, result.seed))
    result = with_unshown(result, job.strategy, question.aim)
    return charted.added_to(result).with_streak(played, won)


def _with_room_for_rows(sampling: Sampling, each_game: bool | FilePath) -> Sampling:
    """Refuses rows that could not be kept, and ends an open run before it has too many."""
    goal = sampling.goal
    if not isinstance(each_game, bool | str | PathLike):
        raise BadInput("each_game is True, False or the path of a CSV file")
    if not isinstance(each_game, bool):
        if Path(each_game).suffix.lower() == ".py":
            raise BadInput(f"each_game would write over {each_game}; name a CSV file")
        if sampling.checkpoint and Path(sampling.checkpoint).resolve() == Path(each_game).resolve():
            raise BadInput("each_game and checkpoint need a file each")
        check_writable(each_game)
    if each_game is not True or goal == Goal():
        return sampling
    if (goal.games or 0) > MAX_ROWS:
        raise Refusal(
            f"each_game=True keeps at most {MAX_ROWS:,} rows in memory. Give it the path of a CSV "
            "file, which takes any number"
        )
    return replace(sampling, goal=replace(goal, games=goal.games or MAX_ROWS))


def _run_and_list(
    sampling: Sampling, work: Work, patience: float | None, each_game: bool | FilePath
) -> SampledResult:
    """Runs the work, and lists each game in the result or in a file, if that is asked for."""
    if each_game is False:
        return sampling.run(work, patience)
    if each_game is True:
        rows = EachGame()
        return replace(replace(sampling, rows=rows).run(work, patience), each_game=rows)
    with drafting(each_game) as draft:
        written = EachGameFile(draft)
        result = replace(sampling, rows=written).run(work, patience)
        written.finish()
    return result


def _may_count(question: Question, sampling: Sampling) -> bool:
    """Returns whether counted best play is of any use to a run with this checkpoint.

    It is not if the file takes no more games, or if its lookahead played by trials and so must go
    on so.
    """
    checkpoint, keys = sampling.checkpoint, (sampling.breakdown or Breakdown()).keys
    if question.player is PlayerKind.BEST:
        return not is_outdated(checkpoint, question.setup.game, Job(question).identity() | keys)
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
