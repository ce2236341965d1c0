"""Parses the command line. Each command's flags come from its function's parameters."""

import argparse
import inspect
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any, NoReturn

from longodds.api.games import find_game
from longodds.catalogue import ALIASES, NAMES
from longodds.errors import BadInput, nearest
from longodds.inputs import read_text
from longodds.model.deck_list.forms import FILE_ENDINGS
from longodds.model.games import Game
from longodds.ui.cli.streams import say, writing_output
from longodds.ui.commands import function_of
from longodds.version import __version__

COMMANDS = {
    "games": "list the built-in games",
    "odds": "the best answer to be had within seconds",
    "simulate": "play many games and count the scores",
    "exact": "an exact answer or a refusal, never an estimate",
    "rare": "the chance of an event too rare to simulate, and a deal that has it",
    "compare": "several games, decks or options side by side",
    "check": "hold the engines against one another on a game",
    "solve": "could a deal be won, by someone who knew all of it?",
    "serve": "open the local web page",
    "flip": "the blind card flip puzzle",
    "replay": "show one game step by step",
}
# Each flag has a placeholder, which is None for a switch, and a line of help.
FLAGS: dict[str, tuple[str | None, str]] = {
    "games": ("N", "games to play, as 1000000, 1e6 or 700M"),
    "seed": ("S", "which series of deals; one is picked and printed if you give none"),
    "deal": ("K", "the deal's number, from 0"),
    "cards": ("TEXT", 'the cards, first drawn first, as "10H AS QD"'),
    "file": ("F", "a file of cards"),
    "microsoft": ("N", "the FreeCell deal that Microsoft numbers so; solve takes 1..1000 too"),
    "threads": ("T", "cores to use (default: all)"),
    "precision": ("P", "stop at this half-width of the interval: 0.001, or 1%% of the value"),
    "seconds": ("S", "stop after this long"),
    "player": ("WHO", "first, random, best, learned, lookahead, or a policy as rules.py:name"),
    "effort": (
        "N",
        "trial games: in each real one for lookahead (default: 6000), in all for learned",
    ),
    "choices": ("LIST", "the player's picks, as 0,1,1"),
    "ranks": ("N", "ranks in the deck"),
    "suits": ("N", "suits in the deck"),
    "packs": ("N", "packs shuffled together"),
    "deck": ("LIST", 'named cards, as "4 Bolt, 56 Other", or a file that lists them'),
    "jokers": ("N", "jokers in each pack"),
    "group": ("NAME=CARDS", 'treat several cards as one, as "Land=Mountain,Forest"; repeatable'),
    "by": ("MEASURE", "give the other measures for each value of this one"),
    "ratio": ("A/B", "give the mean of measure A over the mean of B"),
    "each_game": ("FILE.csv", "write a row for each game, with its deal and its measures"),
    "each_card": (None, "a row for each named card, with one copy of it fewer"),
    "after": ("SEEN", 'the odds from there: the cards and rolls seen, as "4S 9H d6=4"'),
    "over": ("NAME=VALUES", "a row for each value, as Land=20..28; twice for a grid"),
    "room": ("CARD", "the card that makes room when another's count changes"),
    "target": ("X", "mark the row that is nearest to this, as 30%%"),
    "at_least": ("S", "the event is a score of S or more (default: the game's win)"),
    "at_most": ("S", "the event is a score of S or less"),
    "outcome": ("NAME", "the event is this named outcome, or just this score"),
    "played": ("N", "with --won: the chance of at least that many wins in N games"),
    "won": ("K", "see --played (default: 1)"),
    "max_steps": ("N", "loop passes after which a game counts as unfinished"),
    "distribution": (None, "give the chance of every score, even at a large size"),
    "approximate": (None, "give decimals with bounds where no fractions can be had"),
    "minimize": (None, "a low score is better"),
    "strategy": (None, "show the chart of best play or of the learned player"),
    "save_policy": ("FILE.py", "write that chart as a policy, for --player FILE.py:policy"),
    "ask": ("CARDS", "give the best choice once these cards have been drawn"),
    "max_states": ("N", "give up past this many states (default: 50M)"),
    "max_memory": ("MB", "the most memory to use, in megabytes"),
    "checkpoint": ("FILE", "save progress here, and go on from it"),
    "cluster": ("ADDRESS", "run on the Dask cluster with this scheduler"),
    "device": ("NAME", "cpu, or gpu for an NVIDIA GPU"),
    "max_positions": ("N", "positions to search in each deal (default: about 10 s of work)"),
    "port": ("P", "the port to listen on (default: 8052; 0 takes any free one)"),
    "host": ("ADDRESS", "the address to listen on (default: 127.0.0.1, this machine alone)"),
    "allow_host": ("NAME", "answer to this host name too; repeat it, or list several with commas"),
    "explain": (None, "show the working"),
    "verify": ("FLIPS", 'check your own sequence, as "1 2 1 3 1 2 1" or a file'),
    "start": ("UDDU", "say when this arrangement is solved, card 1 first"),
    "step": ("K", "give flip number K alone"),
    "cycle": (None, "end where the sequence began"),
    "backend": ("NAME", "insist on python, compiled or vector"),
}
_OWN_HELP = {
    ("odds", "seconds"): "the time to take, shared among all the methods (default: about 8)",
    ("rare", "precision"): "stop at this half-width, as a share of the chance: 10%% or 0.1",
    ("rare", "player"): "first, random, best, learned, or a policy as rules.py:name",
}
_REPEATABLE = ("allow_host", "over", "group")
_ABOUT = "The odds of one-player card games, from a plain Python function."
_GAME_HELP = "a built-in name, rules.py or rules.py:function"
_OPTIONS_HELP = (
    "A game's own options are flags too, as in --prefer far. `longodds games` lists them."
)


class _Parser(argparse.ArgumentParser):
    def print_help(self, file: object = None) -> None:
        print(self.format_help(), end="")  # argparse would hide a failure to write.

    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See {self.prog} --help")


class _Once(argparse.Action):
    """Stores a flag's value, and refuses a second one that would replace it."""

    def __call__(
        self, parser: object, namespace: object, values: object, flag: str | None = None
    ) -> None:
        _set_once(vars(namespace), self.dest, values, flag or self.dest)


def _set_once(given: dict[str, Any], key: str, value: object, flag: str) -> None:
    if given.get(key) not in (None, value):
        raise BadInput(f"{flag} is given twice, as {given[key]} and as {value}; give one")
    given[key] = value


class _Games(dict[str, Game]):
    """`_Games` loads each game when its name is first looked up, so that no file is run twice."""

    def __missing__(self, word: str) -> Game:
        with redirect_stdout(sys.stderr):
            self[word] = find_game(word)
        return self[word]


def parse(argv: Sequence[str]) -> dict[str, Any]:
    """Returns one dict with the command's name, its function's arguments and the output flags."""
    parser = _Parser(prog="longodds", description=_ABOUT, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"longodds {__version__}")
    choices = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    commands = {
        name: choices.add_parser(name, help=text, description=text, allow_abbrev=False)
        for name, text in COMMANDS.items()
    }
    name, *rest = argv or ["--help"]
    if not name.startswith("-") and name not in COMMANDS:
        raise BadInput(
            f"there is no command {name}.{nearest(name, COMMANDS)} Try: longodds odds accordion"
        )
    known = _add_flags(name, commands[name]) if name in commands else []
    games = _Games()
    if "--set" in known:
        known = _without_own_options(rest, known, games)
    rest, loose = _split_options(rest, known) if "--set" in known else (rest, [])
    with writing_output():  # --help and --version print, and then exit.
        parsed = parser.parse_args(
            [name, *(_games_first(rest, known) if name == "compare" else rest)]
        )
    arguments = {key: value for key, value in vars(parsed).items() if value is not None}
    if "game" in arguments:
        arguments["game"] = games[arguments["game"]]
        if "others" in arguments:
            arguments["others"] = [games[other] for other in arguments["others"]]
        defaults = {
            option: value
            for game in (arguments["game"], *arguments.get("others", ()))
            for option, value in game.defaults.items()
        }
        options: dict[str, str] = {}
        for flag, value in loose:
            _set_once(options, *_match_option(flag, value, defaults, known), flag)
        for setting in arguments.pop("set", []):
            option, equals, value = setting.partition("=")
            if not equals:
                raise BadInput(f"--set takes name=value, not {setting}")
            _set_once(options, option.strip().replace("-", "_"), value, option.strip())
        arguments["options"] = options
    for flag in {"deck", "verify"} & arguments.keys():
        is_file = os.path.isfile(arguments[flag])  # noqa: PTH113 (Path raises on long text.)
        if is_file or arguments[flag].lower().endswith(FILE_ENDINGS):
            arguments[flag] = read_text(arguments[flag])
    return arguments


def _add_flags(name: str, parser: argparse.ArgumentParser) -> list[str]:
    """Adds the command's arguments to its parser, and returns the names of its flags."""
    flags = ["--help"]

    def add(flag: str, **details: Any) -> None:
        flags.append(flag)
        details.setdefault("action", _Once)
        parser.add_argument(flag, default=None, **details)

    parameters = inspect.signature(function_of(name)).parameters
    for parameter in parameters:
        if parameter == "game":
            parser.add_argument("game", metavar="GAME", help=_GAME_HELP)
            parser.epilog = _OPTIONS_HELP
        elif (name, parameter) == ("flip", "cards"):
            parser.add_argument("cards", metavar="N", help="the number of cards")
        elif parameter == "others":
            parser.add_argument(
                "others", nargs="*", metavar="GAME", help="games to compare it with"
            )
        elif parameter == "rules":
            parser.add_argument("rules", nargs="*", metavar="RULES.py", help="your own games")
        elif parameter in _REPEATABLE:
            placeholder, text = FLAGS[parameter]
            add(f"--{parameter.replace('_', '-')}", action="append", metavar=placeholder, help=text)
        elif parameter == "options":
            add(
                "--set", action="append", metavar="NAME=VALUE", help="set one of the game's options"
            )
        else:
            placeholder, text = FLAGS[parameter]
            text = _OWN_HELP.get((name, parameter), text)
            how = {"metavar": placeholder} if placeholder else {"action": "store_true"}
            add(f"--{parameter.replace('_', '-')}", help=text, **how)
    if name == "odds":
        add("--watch", action="store_true", help="answer again each time that the file is saved")
    if name != "serve":
        add("--json", action="store_true", help="print the answer as JSON")
    if "played" in parameters or name == "compare":
        add(
            "--csv",
            nargs="?",
            const="-",
            metavar="FILE",
            help="write the table, to standard output if no file is given",
        )
    if "played" in parameters or name in ("flip", "compare"):
        add("--plot", metavar="FILE", help="save charts as PNG or SVG")
    return flags


def _without_own_options(words: list[str], known: list[str], games: _Games) -> list[str]:
    """Returns the command's flags, less those that name one of the game's own options.

    If such an option is given with --set, the flag of that name is the command's again.
    """
    pairs = zip(words, [*words[1:], ""], strict=False)
    settings = (value if word == "--set" else word.removeprefix("--set=") for word, value in pairs)
    already_set = {
        text.partition("=")[0].strip().replace("-", "_") for text in settings if "=" in text
    }
    typed = {word.partition("=")[0] for word in words}.intersection(known) - {"--help", "--set"}
    game = next((word for word in words if _names_a_game(word)), None)
    options = games[game].defaults.keys() - already_set if game and typed else ()
    own = sorted(flag for flag in typed if flag[2:].replace("-", "_") in options)
    for flag in own:
        say(
            f"note: {flag} sets the game's own option. For the command's flag of that name, give "
            f"the option as --set {flag[2:]}=VALUE as well"
        )
    return [flag for flag in known if flag not in own]


def _games_first(words: list[str], known: list[str]) -> list[str]:
    """Moves the games in front of the flags, since argparse takes a list from only one place."""
    takes_value = {
        flag for flag in known if flag not in ("--json", "--minimize", "--each-card", "--help")
    }
    pairs = list(zip(["", *words], words, strict=False))
    games = [
        at
        for at, (before, word) in enumerate(pairs)
        if _names_a_game(word) and before not in takes_value
    ]
    return [words[at] for at in games] + [word for at, word in enumerate(words) if at not in games]


def _split_options(
    words: list[str], known: list[str]
) -> tuple[list[str], list[tuple[str, str | None]]]:
    """Returns the words that the command knows, and apart from them each other flag with its value.

    Those may be the game's options.
    """
    rest: list[str] = []
    loose: list[tuple[str, str | None]] = []
    waiting = words[::-1]
    game = next((word for word in words if _names_a_game(word)), None)
    while waiting:
        word = waiting.pop()
        flag, equals, value = word.partition("=")
        if not word.startswith("--") or flag in known:
            rest.append(word)
        elif equals:
            loose.append((flag, value))
        else:
            bare = not waiting or waiting[-1].startswith("--") or waiting[-1] is game
            loose.append((flag, None if bare else waiting.pop()))
    return rest, loose


def _names_a_game(word: str) -> bool:
    return (
        word in (*NAMES, *ALIASES)
        or word.rpartition(":")[0].endswith(".py")
        or word.endswith(".py")
    )


def _match_option(
    flag: str, value: str | None, defaults: dict[str, Any], known: list[str]
) -> tuple[str, str]:
    """Returns the name and value of the game's option that a flag sets."""
    name = flag[2:].replace("-", "_")
    if (
        name not in defaults
        and value is None
        and isinstance(defaults.get(name.removeprefix("no_")), bool)
    ):
        return name.removeprefix("no_"), "false"
    if name not in defaults:
        own = [f"--{option.replace('_', '-')}" for option in defaults]
        listed = f" The game's options: {', '.join(own)}" if own else ""
        raise BadInput(f"there is no option {flag}.{nearest(flag, [*known, *own])}{listed}")
    if value is None and not isinstance(defaults[name], bool):
        raise BadInput(f"{flag} needs a value")
    return name, "true" if value is None else value
