"""Writes the commands that a result suggests, to replay one of its games."""

import builtins
import shlex
from collections.abc import Mapping
from typing import Any

from longodds.model.games import Game, Setup
from longodds.model.options import spell
from longodds.model.outcomes import Value
from longodds.results.result import Result
from longodds.results.sampled import SampledResult
from longodds.ui.views import groups
from longodds.ui.views.report import is_ranked, is_yes_no, of_measure


def replays(result: Result) -> list[tuple[str, str]]:
    """Returns labelled commands that replay a win or else the best game, and any unfinished one."""
    for value in groups.in_order(result) if result.groups else ():
        if arguments := (result.groups or {})[value].replay:
            label = f"Replay a game in which {result.by} is {groups.label(result, value)}"
            return [(label, command("replay", result.setup, arguments))]
    if not isinstance(result, SampledResult) or result.unseen:
        return []
    verb = "solve" if result.method == "solver" else "replay"
    if result.cards and result.splitting:
        return [
            ("Replay a deal on which it happens", command(verb, result.setup, _deal_found(result)))
        ]
    lines = []
    if result.examples:
        score = result.best_outcome
        if wins := result.wins:
            score = next((one for one in result.best_first if one in wins), score)
        assert score is not None
        lines.append((f"{verb.capitalize()} {_what(result, score)}", result.examples[score]))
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


def typed_cards(result: Result) -> str:
    """Returns the cards of the result's example deal, as `--cards` takes them."""
    cards = result.cards or []
    has_names = result.setup.pack.names or any(" " in card for card in cards)
    return (", " if has_names else " ").join(cards)


def _deal_found(result: SampledResult) -> dict[str, object]:
    more = {"cards": typed_cards(result), **result.replay_with}
    if result.choices:
        more |= {"choices": tuple(result.choices)}
        del more["player"]
    return more


def _what(result: Result, score: Value) -> str:
    if result.measure and is_yes_no(result) and not result.setup.game.wins:
        if of_measure(result.measure) != "of a win":
            return f"a game in which {result.measure} is {'true' if score else 'false'}"
    if score in (result.wins or ()):
        return f"a {result.setup.game.wording.event}"
    if is_yes_no(result):
        return "a loss"
    if isinstance(score, str):
        return "a game"
    return "the best game" if is_ranked(result) else f"a game with the highest {result.score_name}"


def command(verb: str, setup: Setup, more: Mapping[str, Any]) -> str:
    """Returns a shell command for the setup, with `more` arguments.

    If the shell cannot name the game or one of its arguments, returns a Python call instead.
    """
    game, arguments = setup.game, setup.changes()
    if verb == "solve":  # `solve` has defaults of its own.
        own = {name: setup.options[name] for name in game.variants.solving}
        arguments["options"] = arguments.get("options", {}) | own
    if setup.start:
        arguments["after"] = setup.start.seen
        arguments |= {"choices": setup.start.choices} if setup.start.choices else {}
    arguments |= more
    options = arguments.get("options", {})
    is_named = all(_has_name(game, value) for value in options.values())
    if game.address is None or not is_named or callable(arguments.get("player")):
        return _python_call(verb, game, arguments)
    words = ["longodds", verb, game.address]
    # An option takes the place of a flag with the same name, unless it is given with --set.
    clashing = {name: setup.options[name] for name in arguments if name in setup.options}
    for name, value in (clashing | arguments.pop("options", {})).items():
        if game.is_built_in and name not in clashing:
            words += [f"--{name.replace('_', '-')}", spell(value)]
        else:
            words += ["--set", f"{name}={spell(value)}"]
    for name, value in arguments.items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [spell(value)])]
    return shlex.join(words)


def _has_name(game: Game, value: object) -> bool:
    """Returns False for a function that has no name in the rule's file, and otherwise True."""
    names = {**vars(builtins), **game.rule.__globals__}
    return not callable(value) or names.get(spell(value)) is value


def _python_call(verb: str, game: Game, arguments: Mapping[str, Any]) -> str:
    def option(name: str, value: object) -> str:
        if not _has_name(game, value):
            return f"{name!r}: <the same function>"
        return f"{name!r}: {spell(value) if callable(value) else value!r}"

    words = [repr(game.address) if game.address else game.name]
    for name, value in arguments.items():
        if name == "options":
            words.append(f"options={{{', '.join(option(*pair) for pair in value.items())}}}")
        elif callable(value):
            words.append(f"{name}={spell(value).replace('<lambda>', '<the same function>')}")
        else:
            words.append(f"{name}={value!r}")
    return f"longodds.{verb}({', '.join(words)})"
