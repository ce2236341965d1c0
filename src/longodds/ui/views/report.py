"""A result in words, ready for a terminal, a notebook or a web page to lay out."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from longodds.engines.replay.replay import Replay
from longodds.model.games import Setup
from longodds.model.options import spell
from longodds.results.numbers import (
    chance_text,
    fraction_text,
    number_text,
    one_in,
    percent,
    rounded,
)
from longodds.results.quantities import WIDE, Estimate, Quantity, as_decimal
from longodds.results.result import TRUE_WINS, Result
from longodds.results.sampled import SampledResult
from longodds.results.streaks import games_for_even_chance

MAX_ROWS = 64
OPEN_PLAY = "Open play: the whole deal is known."
_STOPS = {
    "precision": "Stopped at the precision asked for",
    "limit": "Stopped at the game limit, short of the precision asked for",
    "seconds": "Stopped at the time limit",
    "interrupt": "Stopped early",
}


@dataclass
class Row:
    """One score, or a run of them when there are too many to list."""

    first: int
    last: int
    share: Decimal
    or_better: Decimal
    name: str = ""

    @property
    def label(self) -> str:
        low, high = sorted((self.first, self.last))
        return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def heading(setup: Setup) -> str:
    options = (f"{name.replace('_', ' ')} {spell(value)}" for name, value in setup.options.items())
    return f"{setup.game.title}: {', '.join([str(setup.pack), *options])}"


def method_text(result: Result) -> str:
    if result.method == "solver":
        how = f"Search of {result.games:,} deals, seed {result.seed}"
    elif result.games is not None:
        how = f"Simulation of {result.games:,} games, seed {result.seed}"
    else:
        how = {"formula": "Exact, by formula", "exact": "Exact, from the rules"}.get(
            result.method, "An approximation"
        )
    return f"{how}. {play_text(result)}"


def play_text(result: Result) -> str:
    if result.play == "open":
        return OPEN_PLAY
    if result.setup.game.wording.policy:
        return f"Fixed play by {result.setup.game.wording.policy}."
    if result.play == "best":
        aim = f"{'lowest' if result.low_is_better else 'highest'} mean {result.setup.game.score}"
        aim = "best chance" if is_yes_no(result) and not result.low_is_better else aim
        return f"Best play for the {aim}, seeing every card drawn and no other."
    policies = {"first": "always the first choice", "random": "choices made at random"}
    return f"Fixed play: {policies.get(result.player or '', 'no choices')}."


def is_yes_no(result: Result) -> bool:
    return (
        result.wins == TRUE_WINS
        and result.setup.game.score == "score"
        and set(result.best_first) <= {0, 1}
    )


def facts(result: Result) -> list[tuple[str, str]]:
    game, chance = result.setup.game, result.probability
    lines = []
    if chance is not None:
        lines += [
            (_chance_label(other), _chance_line(other, other.probability))
            for other in (*result.related, result)
            if other.probability is not None
        ]
        if isinstance(chance, Fraction) and chance:
            lines.append(("Exactly", fraction_text(chance)))
        if (value := as_decimal(chance)) and not result.related and not unsettled_range(result):
            lines.append((f"Games per {game.wording.event}", rounded(WIDE.divide(1, value), 3)))
            lines.append(("Games for an even chance", rounded(games_for_even_chance(value))))
        elif result.best_first and not is_yes_no(result):
            lines.append(
                (
                    f"Best {'seen' if result.counts else 'possible'}",
                    score_text(result, result.best_first[0]),
                )
            )
    if not is_yes_no(result):
        if result.mean is not None:
            lines.append((f"Mean {game.score}{scope(result)}", number_text(result.mean)))
        if result.variance is not None:
            lines.append(("Variance", number_text(result.variance)))
        if result.median is not None:
            lines.append((f"Median {game.score}{scope(result)}", f"{result.median:,}"))
    lines += [(figure.label, number_text(figure.value)) for figure in result.figures]
    if result.states is not None:
        lines += [("States", f"{result.states:,}"), ("Symmetry", result.symmetry or "")]
    if result.advice:
        lines.append(("Best choice there", str(result.advice.choice)))
        lines += [
            (f"  Mean after choice {pick}", number_text(mean))
            for pick, mean in enumerate(result.advice.means)
        ]
    if result.unfinished and result.games:
        share = percent(result.unfinished / result.games, 3)
        if result.method == "solver":
            lines.append(("Undecided", f"{result.unfinished:,} deals ({share})"))
        else:
            lines.append(
                ("Unfinished", f"{result.unfinished:,} games ({share}) passed the step limit")
            )
    if result.streak:
        played, won, tail = result.streak
        what = f"{game.wording.event}{'s' * (won != 1)}"
        if chance is None:
            what = f"with the best score, {result.best_first[0] if result.best_first else 'none'},"
        text = chance_text(tail)
        if isinstance(tail, Estimate) and result.unfinished:
            text = f"between {percent(tail.low, 3)} and {percent(tail.high, 3)}, at 95%"
        lines.append((f"At least {won:,} {what} in {played:,} games", text))
    return lines


def scope(result: Result) -> str:
    """Which games a mean or a median is of, if not all."""
    if not result.unfinished:
        return ""
    return " (decided deals)" if result.method == "solver" else " (finished games)"


def unsettled_range(result: Result) -> tuple[float, float] | None:
    """The share won if no unfinished game is a win, and if all are."""
    if not result.unfinished or not result.games or result.wins is None:
        return None
    won = sum((result.counts or {}).get(score, 0) for score in result.wins)
    return won / result.games, (won + result.unfinished) / result.games


def unsettled_text(result: Result, chance: Estimate) -> str | None:
    """The headline when games are unfinished: the share won alone would count them as lost."""
    ends = unsettled_range(result)
    if ends is None:
        return None
    least, most = (percent(end, 3) for end in ends)
    if chance.value > ends[0]:  # the game itself knows how such deals tend to end
        return f"about {percent(chance.value, 2)}"
    return least if least == most else f"{least} to {most}"


def _chance_line(result: Result, chance: Quantity) -> str:
    if isinstance(chance, Estimate) and (share := unsettled_text(result, chance)):
        return f"{share}, 95% interval {percent(chance.low, 3)} to {percent(chance.high, 3)}"
    return chance_text(chance)


def _chance_label(result: Result) -> str:
    game = result.setup.game
    if result.play == "open":
        return "Winnable deals"
    return (
        "Won by the simple policy" if game.wording.policy else f"Chance of a {game.wording.event}"
    )


def score_text(result: Result | Replay, score: int) -> str:
    game = result.setup.game
    name = f" ({game.wording.score_names[score]})" if score in game.wording.score_names else ""
    return f"{game.score}: {score:,}{name}"


def remarks(result: Result) -> list[str]:
    lines = list(result.remarks)
    if result.resumed_games:
        lines.append(f"{result.resumed_games:,} of the games came from the checkpoint.")
    if result.stopped in _STOPS:
        lines.append(
            f"{_STOPS[result.stopped]}. The intervals are wider, to hold however a run is ended."
        )
    unseen = isinstance(chance := result.probability, Estimate) and not chance.value
    if unseen and result.counts and not result.unfinished:
        event = result.setup.game.wording.event
        lines.append(
            f"No {event} was seen. It may be rare, or the rules as written may never allow one."
        )
    lines += [f"{_chance_label(other)}: {method_text(other)}" for other in result.related]
    if result.unfinished and result.method == "solver" and result.probability is None:
        lines.append("Undecided deals are left out of the mean. --max-positions sets the limit.")
    elif result.unfinished and result.method == "solver":
        lines.append("Undecided deals count as lost for the lower bound and as won for the upper.")
    elif result.unfinished:
        lines.append("Unfinished games are neither won nor lost. --max-steps sets the limit.")
    return lines


def shares(result: Result) -> dict[int, Decimal]:
    """Each score's share of all games, best first."""
    if result.counts is not None and result.games:
        return {
            score: WIDE.divide(result.counts[score], result.games) for score in result.best_first
        }
    return {score: as_decimal((result.distribution or {})[score]) for score in result.best_first}


def rows(result: Result) -> list[Row]:
    """The score table, best first. Far tails, then neighbours, are joined to keep it short."""
    chances, names = shares(result), result.setup.game.wording.score_names
    groups = [[score] for score in chances]
    if len(groups) > MAX_ROWS:
        likely = [
            at for at, score in enumerate(chances) if chances[score] > max(chances.values()) / 10**6
        ]
        scores = list(chances)
        body = scores[likely[0] : likely[-1] + 1]
        width = 1 if len(body) < MAX_ROWS - 1 else abs(body[0] - body[-1]) // (MAX_ROWS // 2) + 1
        bands: dict[int, list[int]] = {}
        for score in body:
            bands.setdefault(abs(score - body[0]) // width, []).append(score)
        groups = [scores[: likely[0]], *bands.values(), scores[likely[-1] + 1 :]]
    table, total = [], Decimal(0)
    for group in filter(None, groups):
        share = Decimal(0)
        for score in group:
            share = WIDE.add(share, chances[score])
        total = WIDE.add(total, share)
        name = names.get(group[0], "") if len(group) == 1 else ""
        table.append(Row(group[0], group[-1], share, min(total, Decimal(1)), name))
    if table and not result.unfinished:
        table[-1].or_better = Decimal(1)
    return table


def is_sparse(table: list[Row]) -> bool:
    """Whether scores lie so far apart that bars on a number line would be too thin to see."""
    ends = [end for row in table for end in (row.first, row.last)]
    narrowest = min(abs(row.last - row.first) + 1 for row in table)
    return len(table) > 1 and max(ends) - min(ends) > 120 * narrowest


def drawn_rows(result: Result) -> list[Row]:
    """The rows worth a bar, lowest score first."""
    table = sorted(rows(result), key=lambda row: row.first)
    if len(table) <= 12:
        return table
    faintest = max(row.share for row in table) / 10**4
    return [
        row
        for row in table
        if row.share > faintest or {row.first, row.last} <= (result.wins or set())
    ]


def or_better_text(chance: Quantity) -> str:
    return percent(chance, 3) + (f" ({one_in(chance)})" if as_decimal(chance) <= 0.5 else "")


def replays(result: Result) -> list[tuple[str, str]]:
    """Commands that replay a win, or else the best game, and an unfinished one."""
    if not isinstance(result, SampledResult):
        return []
    verb = "solve" if result.method == "solver" else "replay"
    lines = []
    if result.examples:
        winning = [score for score in result.best_first if score in (result.wins or ())]
        score = [*winning, *result.best_first][0]
        what = (
            f"a {result.setup.game.wording.event}"
            if winning
            else "a loss"
            if is_yes_no(result)
            else "the best game"
        )
        lines.append((f"{verb.capitalize()} {what}", result.examples[score]))
    if result.first_unfinished is not None:
        label = "Solve an undecided deal" if verb == "solve" else "Replay an unfinished game"
        lines.append((label, result.first_unfinished))
    return [
        (
            label,
            command(verb, result.setup, {"seed": result.seed, "deal": deal, **result.replay_with}),
        )
        for label, deal in lines
    ]


def command(verb: str, setup: Setup, more: Mapping[str, Any]) -> str:
    """What to type: a shell command, or a Python call for a game that has no file."""
    game, arguments = setup.game, setup.changes()
    if verb == "solve":  # which has defaults of its own
        own = {name: setup.options[name] for name in game.variants.solving}
        arguments["options"] = arguments.get("options", {}) | own
    if game.address is None:
        listed = "".join(f", {name}={value!r}" for name, value in (arguments | dict(more)).items())
        return f"longodds.{verb}({game.name}{listed})"
    words = ["longodds", verb, game.address]
    for name, value in arguments.pop("options", {}).items():
        # A user's option may share its name with a flag, which --set always gets past.
        plain = game.address == game.name
        words += (
            [f"--{name.replace('_', '-')}", spell(value)]
            if plain
            else ["--set", f"{name}={spell(value)}"]
        )
    for name, value in (arguments | dict(more)).items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [spell(value)])]
    return shlex.join(words)


def deal_text(replay: Replay) -> str:
    return (
        f"Typed cards ({len(replay.cards)})"
        if replay.deal is None
        else f"Deal {replay.deal} of seed {replay.seed}"
    )


def ending(replay: Replay) -> str:
    game = replay.setup.game
    if replay.score is None:
        return "Unfinished: the game passed the step limit."
    score = score_text(replay, replay.score)
    score = f"{score[0].upper()}{score[1:]}."
    if replay.won is None:
        return score
    verdicts = (
        ("Lost.", "Won.")
        if game.wording.event == "win"
        else (f"Not a {game.wording.event}.", f"A {game.wording.event}.")
    )
    return verdicts[replay.won] + f" {score}" * (game.wins is not None)
