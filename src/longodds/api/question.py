"""Parses the arguments that several public functions share, which are described here.

A count may be written as 1000000, 1e6, "1,000,000" or "1M".

Args:
    game: This is the game to play: a built-in game's name, "rules.py", "rules.py:function", or the
        rule function itself.
    options: This dict sets the game's own options, which are the keyword-only parameters of its
        rule. Any option that is left out keeps its default.
    ranks: This is the number of ranks in the deck. The default is the game's own, which is usually
        13.
    suits: This is the number of suits in the deck. The default is the game's own, which is usually
        4.
    packs: This is the number of packs that are shuffled together. The default is the game's own,
        which is usually 1.
    deck: This lists named cards to play with, in place of ranks and suits. It is a text such as "4
        Bolt, 56 Other", a dict of counts, or the `pathlib.Path` of a deck list.
    jokers: This is the number of jokers in each pack. The default is the game's own, which is
        usually 0.
    group: This treats several named cards of a deck list as one, as in "Land=Mountain,Forest".
        Several groups are a list of such texts, or a dict such as {"Land": ["Mountain",
        "Forest"]}. A group has the attributes that all its cards share.
    player: This says who makes the choices. "first" always takes the first option, and "random"
        takes any. "best" plays perfectly without seeing a hidden card, and must be counted.
        "lookahead" takes what does best in trial games. "learned" learns a table from each view
        and its options to a pick. A policy is your own function of `(options,
        view)` that returns one of the options; pass the function, or name it as in
        "rules.py:careful". The default is "first".
    effort: This is about how many trial games lookahead plays in each real game. The default is
        6,000, or 200 for a rule that does not compile. For the learned player it is about how many
        trial games it learns from in all. By default it learns until its picks are settled, or for
        a fixed amount of work that takes two cores about 20 seconds.
    strategy: If this is true, the result shows the chart of best play or of the learned player. If
        best play's choices have no view, it shows a table of situations instead.
    save_policy: This is the path of a Python file, in which that chart is written as a plain
        function named `policy`.
    minimize: If this is true, a low score is better than a high one. Where the game names its wins,
        players still seek a win, and the score only breaks ties.
    after: This lists the cards and rolls seen so far, in order, as in "TS 6H d6=4". The answer is
        then for the rest of that game. If a choice comes next, the result's `advice` has the value
        of each option.
    choices: This lists the picks made so far in a game that is under way, as in [0, 1] or "0,1".
        Each pick is the place of an option, counting from 0.
    max_steps: A game counts as unfinished after this many passes of its loops. The default starts
        at 100,000 or more. A simulation raises the default for as long as the games that reach it
        keep finishing, but never raises a limit that you give.
    by: This names one of the measures that the rule returns. The result's `groups` then has the
        other measures for each of its values, of which there may be 1,000.
    ratio: This names two measures, as in "gain/stake". The result's `ratio` is then the mean of
        the first over the mean of the second.
    distribution: If this is true, a formula gives the chance of every score, even at a size where
        it would otherwise leave those out.
    explain: If this is true, a game that has a formula shows its working in the result's
        `explanation`.
    played: If this is given, the result's `streak` has the chance of at least `won` wins in this
        many games. Where the game names no win, its best score stands for one.
    won: This is the least number of wins that `played` asks about. The default is 1.
    seed: This picks the series of numbered deals, and lies between 0 and 2**64 - 1. The same seed
        always gives the same deals. By default one is picked at random, and the result reports it.
    deal: This is the number of one deal in the series that `seed` picks, counting from 0.
    cards: This lists the cards of a deal, first drawn first, as in "10H AS QD". It may also be a
        patience's layout, written as labelled piles.
    file: This is the path of a file that holds what `cards` would.
    precision: The run stops once the half-width of the 95% interval is this small. A number such as
        0.001 is absolute, and a text such as "1%" is a share of the answer. It applies to the
        chance of a win, or else to the mean.
    seconds: The whole call stops after about this many seconds, including any compiling, and
        returns the result so far.
    threads: This is the number of cores to use. The default is all that the process is allowed. It
        does not change the counts for a seed.
    checkpoint: This is the path of a file in which progress is saved every two seconds. If the file
        exists, the run goes on from it, with its seed.
    cluster: This is the address of a Dask scheduler, or a `dask.distributed.Client`, whose workers
        then do the work.
"""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import FunctionType
from typing import TYPE_CHECKING, Any, TypeVar

from longodds.api.after import PendingChoice, Seen, under_way
from longodds.api.arguments import optional, read_seed
from longodds.compiler.pipeline import offers_choices
from longodds.engines.breakdown import Breakdown
from longodds.engines.question import Question
from longodds.errors import BadInput, nearest
from longodds.inputs import Count, FilePath
from longodds.model.games import Policy, Setup, positional
from longodds.model.loading import load_function
from longodds.model.players import PlayerKind
from longodds.model.source import first_line
from longodds.reporting import notice
from longodds.results.sampled import SampledResult
from longodds.runtime.goals import Goal
from longodds.runtime.threads import MAX_THREADS
from longodds.runtime.work import Work

if TYPE_CHECKING:
    from longodds.runtime.each_game import GameRows

# This is a player's name, a policy, or a policy's address.
Who = str | Callable[[Any, Any], object]
PLAYER_NAMES = tuple(kind.value for kind in PlayerKind if kind is not PlayerKind.POLICY)
MAX_EFFORT = 10**9
Function = TypeVar("Function", bound=Callable[..., object])
_ARGS_SECTION = re.compile(r"(?s)(?<=\nArgs:\n).*?(?=\n\n)")
_ARGUMENT = re.compile(r"(?m)^    (\w+): .*(?:\n        .*)*")


def with_shared_arguments(function: Function) -> Function:
    """Fills in a public function's docstring with the shared arguments that it takes.

    Its `Args:` then lists every argument in order. The function's own description of one wins.
    """
    text = inspect.cleandoc(function.__doc__ or "")
    if section := _ARGS_SECTION.search(text):
        both = inspect.cleandoc(__doc__ or "") + "\n" + section[0]
        entries = {entry[1]: entry[0] for entry in _ARGUMENT.finditer(both)}
        listed = "\n".join(entries[name] for name in inspect.signature(function).parameters)
        function.__doc__ = text.replace(section[0], listed)
    return function


@dataclass(frozen=True)
class Request:
    """A `Request` is the user's question, with what the user left for the command to decide.

    Attributes:
        question: The question. Where no player was named, it has the first player.
        names_player: Whether the user named the player. If not, each command has its own default.
        effort: The effort that the user asked for, which applies if a player comes to need one.
        pending: The next choice of a game that is under way, if advice can be given on it.
    """

    question: Question
    names_player: bool
    effort: int | None = None
    pending: PendingChoice | None = None

    @property
    def setup(self) -> Setup:
        """Returns the game that is asked about, with its deck, options and position."""
        return self.question.setup

    def or_played_by(self, default: PlayerKind) -> Question:
        """Returns the question. If the user named no player, `default` plays."""
        return self.question if self.names_player else self.question.played_by(default)


def read_question(
    setup: Setup,
    *,
    player: Who | None = None,
    effort: Count | None = None,
    minimize: bool = False,
    max_steps: Count | None = None,
    after: Seen | None = None,
    choices: str | Sequence[int] | None = None,
    may_look_ahead: bool = False,
) -> Request:
    """Checks the arguments that say how a game is played, and returns what they ask.

    With `may_look_ahead`, lookahead may play though it is not named, so `effort` is allowed.
    """
    steps = optional(max_steps, "max_steps", 1, 2**62)
    setup, pending = under_way(setup, after, choices, steps)
    kind = player_kind(player)
    if player is not None and kind is PlayerKind.POLICY:
        policy = _read_policy(player, setup)
        if offers_choices(setup):
            setup = setup.played_by(policy, joins_late=setup.start is not None)
            if pending:
                pending = replace(pending, setup=pending.setup.played_by(policy, joins_late=True))
        else:
            notice(f"{setup.game.name} offers no choice, so {policy.name} has nothing to do")
            kind = PlayerKind.FIRST
    question = Question.of(setup, kind or PlayerKind.FIRST, minimize=minimize, max_steps=steps)
    trials = read_effort(effort, kind.takes_effort if kind else may_look_ahead)
    return Request(question, kind is not None, trials, pending)


def player_kind(player: Who | None) -> PlayerKind | None:
    """Returns the kind of player that the argument names. Anything unknown is taken as a policy."""
    if player is None:
        return None
    return PlayerKind(player) if player in PLAYER_NAMES else PlayerKind.POLICY


def read_effort(effort: Count | None, is_allowed: bool) -> int | None:
    """Checks the argument `effort`, which is allowed only where some player could use it."""
    if effort is not None and not is_allowed:
        raise BadInput("effort is for the players lookahead and learned")
    return optional(effort, "effort", 1, MAX_EFFORT)


def _read_policy(player: Who, setup: Setup) -> Policy:
    rule = setup.game.rule
    function: object = player
    if isinstance(player, str):
        file, _, name = player.rpartition(":")
        own = [key for key, one in rule.__globals__.items() if _could_be_policy(one, rule)]
        if file.lower().endswith(".py"):
            function = load_function(file, name, rule)
        elif player in own:
            function = rule.__globals__[player]
        else:
            raise BadInput(
                f"player must be one of {', '.join(PLAYER_NAMES)}, or a policy as in "
                f"rules.py:name, not {player!r}.{nearest(player, [*PLAYER_NAMES, *own])}"
            )
    if not isinstance(function, FunctionType):
        raise BadInput(f"a player is a name or a plain function, not {player!r:.60}")
    if not _takes_two(function):
        raise BadInput(f"{first_line(function)}: {function.__name__} must take (options, view)")
    is_typed = isinstance(player, str)
    return Policy(function, str(player) if is_typed else function.__name__, is_typed)


def _takes_two(function: FunctionType) -> bool:
    most = len(positional(function))
    return most - len(function.__defaults__ or ()) <= 2 <= most


def _could_be_policy(thing: object, rule: FunctionType) -> bool:
    """Returns whether this is another function of the user's own rule file."""
    is_beside = isinstance(thing, FunctionType) and thing.__module__ == rule.__module__
    is_built_in = (rule.__module__ or "").startswith("longodds.")
    return is_beside and not is_built_in and thing is not rule


@dataclass(frozen=True)
class Sampling:
    """A `Sampling` says which numbered deals a run plays, when it stops, and where it runs.

    A simulation may also be given a `breakdown` to work out, and `rows` in which to list its games.
    """

    goal: Goal
    seed: int | None
    threads: int | None
    checkpoint: FilePath | None = None
    cluster: Any = None
    breakdown: Breakdown | None = None
    rows: "GameRows | None" = None

    def run(self, work: Work, patience: float | None = None) -> SampledResult:
        """Runs the work. If the user set no goal, it takes at most `patience` seconds."""
        from longodds.runtime.run import run  # A formula has no need of this.

        if self.breakdown or self.rows is not None:
            from longodds.engines.simulate.breakdown import BrokenDown
            from longodds.engines.simulate.job import Job

            assert isinstance(work, Job)
            work = BrokenDown(work, self.breakdown or Breakdown(), self.rows is not None)
        where = self.checkpoint, self.cluster, self.rows
        return run(work, self.goal, self.seed, self.threads, patience, *where)

    def again(self, games: int, seed: int) -> "Sampling":
        """Returns a run of exactly these deals on the same workers, which keeps no checkpoint."""
        return replace(self, goal=Goal(games), seed=seed, checkpoint=None, rows=None)


def read_sampling(
    *,
    games: Count | None = None,
    precision: float | str | None = None,
    seconds: float | str | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    checkpoint: FilePath | None = None,
    cluster: Any = None,
) -> Sampling:
    """Checks the arguments that describe a run of numbered deals."""
    return Sampling(
        Goal.read(games, precision, seconds),
        read_seed(seed),
        optional(threads, "threads", 1, MAX_THREADS),
        checkpoint,
        cluster,
    )
