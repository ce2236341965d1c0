"""Puts a result into words, ready for a terminal, a notebook or a web page to lay out."""

import re
from fractions import Fraction

from longodds.engines.aims import names_a_win
from longodds.engines.replay.replay import Replay
from longodds.engines.vetting import uses_cards
from longodds.model.cards import so_many
from longodds.model.games import Setup
from longodds.model.options import spell
from longodds.model.outcomes import Value, in_order, scores_among, value_text
from longodds.model.players import PlayerKind
from longodds.model.reach import may_hide_cards, names_used
from longodds.results.numbers import (
    chance_text,
    fraction_text,
    number_text,
    percent,
    rounded,
)
from longodds.results.quantities import WIDE, Estimate, Quantity, as_decimal
from longodds.results.result import TRUE_WINS, Result
from longodds.results.strategy import Advice
from longodds.results.streaks import games_for_even_chance
from longodds.ui.views import rarity

OPEN_PLAY = "Open play: the whole deal is known."
_FEW_GAMES = 30
_EVENTS = {"won": "a win", "win": "a win", "lost": "a loss"}
_IS_NO_NOUN = re.compile(r"^(is|has|was|did|can)[_ ]|[^e]ed$|^(alive|dead|stuck|drawn|ok)$")
OUTDATED = (
    "The checkpoint takes no further games, since the player or method that made it has changed. "
    "Name a new file to start again."
)
_BOUNDS = {
    "proved": "with proved bounds",
    "remainder": "with under one game in a trillion left out",
    "tested": "with bounds that hold at 95%, from a test with seed {seed}",
}
_STOPS = {
    "precision": "Stopped at the precision asked for",
    "limit": "Stopped at the game limit, short of the precision asked for",
    "seconds": "Stopped at the time limit",
    "interrupt": "Stopped early",
}


def capital(word: str) -> str:
    """Returns the text with a capital first letter, and the rest as it was."""
    return word[:1].upper() + word[1:]


def heading(setup: Setup) -> str:
    """Returns an answer's first line: the game's title, with its deck, options and position."""
    return ": ".join(filter(None, [setup.game.title, ", ".join(setup_words(setup))]))


def setup_words(setup: Setup) -> list[str]:
    """Returns a phrase for the deck, for each option worth stating, and for any position."""
    said = setup.said_options.items()
    options = (f"{name.replace('_', ' ')} {spell(value)}" for name, value in said)
    words = [*[str(setup.pack)] * uses_cards(setup), *options]
    if setup.start and setup.start.seen:
        words.append(f"after {setup.start.seen}")
    if setup.start and setup.start.choices:
        words.append(f"with the choices {spell(setup.start.choices)}")
    return words


def method_text(result: Result) -> str:
    """Returns sentences that say how the answer was found, and how the games were played."""
    if result.splitting:
        how = rarity.method_text(result, result.splitting)
    elif result.unseen:
        cards = f"the {result.unseen} unseen card{'s' * (result.unseen > 1)}"
        how = f"Search of every arrangement of {cards}"
        if result.games is not None:
            how = f"Search of {so_many(result.games, 'arrangement')} of {cards}, seed {result.seed}"
    elif result.method == "solver":
        how = f"Search of {so_many(result.games or 0, 'deal')}, seed {result.seed}"
    elif result.games is not None:
        how = f"Simulation of {result.games:,} game{'s' * (result.games != 1)}, seed {result.seed}"
    elif result.bounds:
        how = f"An approximation from the rules, {_BOUNDS[result.bounds]}".format(seed=result.seed)
    else:
        how = {"formula": "Exact, by formula", "exact": "Exact, from the rules"}.get(
            result.method, "An approximation"
        )
    return f"{how}. {play_text(result)}"


def play_text(result: Result) -> str:
    """Returns a sentence that says whether play was fixed, best or open, and by which player."""
    if result.play == "open":
        return OPEN_PLAY
    if result.is_outdated and result.player_kind not in (None, PlayerKind.FIRST):
        return f"Play by the player {result.player}, as an earlier release had it."
    if result.player_kind is PlayerKind.LEARNED:
        games = so_many(result.effort or 0, "trial game")
        return f"Fixed play by a table learned from {games} on other deals."
    if result.effort:
        return f"Fixed play by lookahead at an effort of {result.effort:,}, seeing no hidden card."
    if result.setup.game.policy:
        return f"Fixed play by the policy {result.player}."
    if is_by_own_policy(result):
        return f"Fixed play by {result.setup.game.wording.policy}."
    if result.play == "best" and result.within:
        return f"Best play, seeing {_what_is_seen(result.setup)}."
    if result.play == "best":
        aim = f"{'lowest' if result.low_is_better else 'highest'} mean {result.score_name}"
        if result.setup.game.wins or (is_yes_no(result) and not result.low_is_better):
            aim = "best chance" + " of a win" * (not is_yes_no(result))
        return f"Best play for the {aim}, seeing {_what_is_seen(result.setup)}."
    ways: dict[PlayerKind | None, str] = {
        PlayerKind.FIRST: "always the first choice",
        PlayerKind.RANDOM: "choices made at random",
    }
    return f"Fixed play: {ways.get(result.player_kind, 'no choices')}."


def _what_is_seen(setup: Setup) -> str:
    hides, rolls = may_hide_cards(setup.game.rule), "roll" in names_used(setup.game.rule)
    if not uses_cards(setup):
        return "every roll so far" + " but any that is face down" * hides
    if hides:
        return "no face-down card until it is turned" + ", and no face-down roll" * rolls
    return "every card drawn and no other" + ", and every roll" * rolls


def is_by_own_policy(result: Result) -> bool:
    """Returns whether a built-in game was played by the policy that its rules describe."""
    game = result.setup.game
    return bool(game.wording.policy) and result.player_kind in (None, game.variants.default_player)


def values_are_chances(result: Result) -> bool:
    """Returns whether advice and strategies give the chance of a win, and not a mean score."""
    return bool(result.setup.game.wins) or is_yes_no(result)


def is_yes_no(result: Result) -> bool:
    """Returns whether the outcome is only true or false, so that it has no scores to list."""
    return (
        result.wins == TRUE_WINS
        and (result.measure is not None or result.setup.game.score == "score")
        and not result.has_names
        and all(score in (0, 1) for score in result.ranking.scores)
    )


def each_measure(result: Result) -> list[Result]:
    """Returns a result for each measure. The result itself stands for the first or only one."""
    return [result, *list((result.measures or {}).values())[1:]]


def facts(result: Result) -> list[tuple[str, str]]:
    """Returns the result's main figures, each as a label and a text."""
    game, chance = result.setup.game, result.probability
    lines = [line for measure in each_measure(result) for line in _measure_facts(measure)]
    lines += ratio_facts(result)
    if result.given is not None:
        text = chance_text(result.given)
        if isinstance(result.given, Fraction) and 0 < result.given < 1:
            text += f" = {fraction_text(result.given)}"
        lines.append((capital(_condition(result)), text))
    lines += [(figure.label, number_text(figure.value)) for figure in result.figures]
    if result.states is not None:
        lines.append(("States", f"{result.states:,}"))
    if result.symmetry:
        lines.append(("Symmetry", result.symmetry))
    if result.advice:
        lines += _advice_facts(result, result.advice)
    if result.unfinished and result.games:
        share = percent(result.unfinished / result.games, 3)
        if result.method == "solver":
            lines.append(("Undecided", f"{so_many(result.unfinished, 'deal')} ({share})"))
        else:
            games = so_many(result.unfinished, "game")
            lines.append(("Unfinished", f"{games} ({share}) passed the step limit"))
    if result.streak:
        played, won, tail = result.streak
        is_own = not (result.splitting and rarity.event_text(result, result.splitting))
        what = f"{game.wording.event if is_own else 'such game'}{'s' * (won != 1)}"
        if chance is None:
            what = f"with the best score, {result.best_first[0] if result.best_first else 'none'},"
        text = chance_text(tail)
        if isinstance(tail, Estimate) and result.unfinished:
            text = f"between {percent(tail.low, 3)} and {percent(tail.high, 3)}, at 95%"
        lines.append((f"At least {won:,} {what} in {so_many(played, 'game')}", text))
    return lines


def main_facts(result: Result) -> list[tuple[str, str]]:
    """Returns the chance and mean of each measure, or else the chances of the named outcomes."""
    lines = []
    for one in each_measure(result):
        if one.probability is not None:
            lines.append((chance_label(one), _chance_line(one, one.probability)))
        if one.mean is not None and not is_yes_no(one):
            lines.append((f"Mean {one.score_name}", mean_text(one, one.mean)))
    lines += ratio_facts(result)
    names = [] if lines else result.best_first
    return lines + [(f"Chance of {name}", chance_text(result.chance_of(name))) for name in names]


def ratio_label(result: Result) -> str:
    """Returns the heading for a result's ratio, as in "Ratio gain/stake"."""
    return f"Ratio {'/'.join(result.ratio_of or ())}"


def ratio_facts(result: Result) -> list[tuple[str, str]]:
    """Returns the label and the text of a result's ratio, if it was asked for."""
    if not result.ratio_of:
        return []
    if (ratio := result.ratio) is None:
        return [(ratio_label(result), f"none, since the mean of {result.ratio_of[1]} is 0")]
    share = f" ({'-' * (float(ratio) < 0)}{percent(abs(float(ratio)), 3)})"
    return [(ratio_label(result), number_text(ratio) + share * (0 < abs(float(ratio)) < 1))]


def _condition(result: Result) -> str:
    if result.within is None:
        return "the condition holds"
    return f"{result.within[0]} is {value_text(result.within[1])}"


def is_constant(result: Result) -> bool:
    """Returns whether every game that counts had the same outcome."""
    return len(result.counts or result.distribution or ()) == 1


def _measure_facts(result: Result) -> list[tuple[str, str]]:
    chance, name, lines = result.probability, result.score_name, []
    if result.splitting and isinstance(chance, Estimate):
        event = rarity.event_text(result, result.splitting)
        label = f"Chance of {event}" if event else chance_label(result)
        lines.append((label, rarity.chance_text(chance)))
        if chance.high < 1:
            lines.append(("Wait at a game a minute", rarity.wait_text(chance)))
    elif chance is not None:
        lines += [
            (chance_label(other), _chance_line(other, other.probability))
            for other in sorted((*result.related, result), key=lambda one: one.play == "open")
            if other.probability is not None
        ]
        if isinstance(chance, Fraction) and chance:
            lines.append(("Exactly", fraction_text(chance)))
        value, event = as_decimal(chance), result.setup.game.wording.event
        if value and not (result.related or result.unseen or unsettled_range(result)):
            if result.measure is None:
                lines.append((f"Games per {event}", rounded(WIDE.divide(1, value), 3)))
                lines.append(("Games for an even chance", rounded(games_for_even_chance(value))))
        elif (best := result.best_outcome) is not None and not (
            is_yes_no(result) or result.has_names or result.bounds or result.tail
        ):
            label = "Best" if is_ranked(result) else "Highest"
            label += " seen" if result.counts else " possible"
            lines.append((label, score_text(result, best)))
    if not is_yes_no(result):
        if result.mean is not None:
            lines.append((f"Mean {name}", mean_text(result, result.mean)))
        lines += [
            ("The same with open play", mean_text(other, other.mean))
            for other in result.related
            if other.mean is not None and other.play == "open"
        ]
        if result.variance is not None and not has_too_few_games(result):
            lines.append(
                (
                    f"Variance of {name}" if result.measure else "Variance",
                    number_text(result.variance),
                )
            )
        if result.median is not None:
            lines.append((f"Median {name}{scope(result)}", value_text(result.median)))
        if result.tail is not None and result.distribution:
            lines.append((f"Chance of {tail_words(result)}", chance_text(result.tail)))
    return lines


def tail_words(result: Result) -> str:
    """Returns the scores that a distribution leaves out, as in "over 30"."""
    listed = scores_among(result.distribution or ())
    return (
        f"under {value_text(min(listed))}"
        if result.lists_highest
        else f"over {value_text(max(listed))}"
    )


def has_too_few_games(result: Result) -> bool:
    """Returns whether the sample is so small that its mean's interval exceeds its scores' range."""
    mean, scores = result.mean, result.ranking.scores if result.counts else ()
    if not isinstance(mean, Estimate) or not scores or (result.counted or 0) >= _FEW_GAMES:
        return False
    return mean.high - mean.low > scores[-1] - scores[0]


def mean_text(result: Result, mean: Quantity) -> str:
    if has_too_few_games(result):
        return (
            f"too few games to say ({so_many(result.counted or 0, 'game')} gave {rounded(mean, 3)})"
        )
    return "too uncertain to be of use: " * result.is_too_wide + number_text(mean)


def _advice_facts(result: Result, advice: Advice) -> list[tuple[str, str]]:
    if result.unseen and advice.options:
        best = advice.options[advice.choice]
        return [("Best move" + ", in this sample" * (result.games is not None), best)]
    names = [f"choice {pick}" for pick in range(len(advice.means))]
    best = str(advice.choice)
    if advice.options:
        labelled = enumerate(advice.options)
        names = [label if label == str(pick) else f"{pick}, {label}" for pick, label in labelled]
        best = names[advice.choice]
    is_sampled = isinstance(advice.means[0], Estimate)
    what = "Chance" if values_are_chances(result) else "Mean"
    return [
        ("Best choice there" + ", in this sample" * is_sampled, best),
        *(
            (f"  {what} after {name}", number_text(mean))
            for name, mean in zip(names, advice.means, strict=True)
        ),
    ]


def winnable_after(result: Result) -> list[tuple[str, Quantity]]:
    """Returns a position's winnable share as it stands, and then after each move, best first.

    The list is empty unless the result is for a position with unseen cards.
    """
    if not result.unseen or result.probability is None:
        return []
    advice = result.advice
    pairs = zip(advice.options or (), advice.means, strict=True) if advice else ()
    return [("As it stands", result.probability), *sorted(pairs, key=lambda pair: -float(pair[1]))]


def further_table(result: Result) -> list[tuple[str, ...]]:
    """Returns a table of a position's moves, or of the levels on the way to a rare event.

    Its headings come first. Any other result has no rows.
    """
    if result.splitting and not result.counts:
        return rarity.tail_rows(result, result.splitting)
    rows = [(move, chance_text(share)) for move, share in winnable_after(result)[1:]]
    return [("Move", "Still winnable"), *rows] if rows else []


def scope(result: Result) -> str:
    """Returns a phrase that says which games a mean or median covers, or "" if it covers all."""
    if not result.unfinished:
        return ""
    return " (decided deals)" if result.method == "solver" else " (finished games)"


def unsettled_range(result: Result) -> tuple[float, float] | None:
    """Returns the shares won if no unfinished game wins and if all do, or None if all ended."""
    if not result.unfinished or not result.counted or result.wins is None:
        return None
    won = sum((result.counts or {}).get(score, 0) for score in result.wins)
    return won / result.counted, (won + result.unfinished) / result.counted


def unsettled_text(result: Result, chance: Estimate) -> str | None:
    """Returns the share won, allowing for unfinished games, or None if there are none."""
    ends = unsettled_range(result)
    if ends is None:
        return None
    least, most = (percent(end, 3) for end in ends)
    if chance.value > ends[0]:  # The game itself knows how such deals tend to end.
        return f"about {percent(chance.value, 2)}"
    return least if least == most else f"{least} to {most}"


def _chance_line(result: Result, chance: Quantity) -> str:
    if isinstance(chance, Estimate) and (share := unsettled_text(result, chance)):
        return f"{share}, 95% interval {percent(chance.low, 3)} to {percent(chance.high, 3)}"
    return chance_text(chance)


def chance_label(result: Result) -> str:
    """Returns the words that name the answer's chance, such as "Chance of a win"."""
    game = result.setup.game
    if result.unseen:
        return "Winnable arrangements"
    if result.play == "open":
        return "Open play" if result.probability is None else "Winnable deals"
    if result.measure and is_yes_no(result):
        return f"Chance {of_measure(result.measure)}"
    if names_a_win(result.wins):
        return f"Chance of a win ({', '.join(map(value_text, in_order(result.wins or ())))})"
    if game.wording.policy and (result.effort or is_by_own_policy(result)):
        ways = {PlayerKind.LOOKAHEAD: "lookahead", PlayerKind.LEARNED: "learned play"}
        return f"Won by {ways.get(result.player_kind or PlayerKind.FIRST, 'the simple policy')}"
    return f"Chance of a {game.wording.event}"


def of_measure(name: str) -> str:
    """Returns the words that follow "chance", for a measure that is true or false."""
    if name.lower() in _EVENTS:
        return f"of {_EVENTS[name.lower()]}"
    return f"that {name} is true" if _IS_NO_NOUN.search(name.lower()) else f"of {name}"


def is_ranked(result: Result) -> bool:
    """Returns whether the game, or a player who seeks them, says which scores are good."""
    game, is_first = result.setup.game, result.measure is None or bool(result.measures)
    is_sought = result.play != "fixed" or bool(result.effort)
    return (
        game.is_built_in or result.low_is_better or (is_first and (is_sought or _top_wins(result)))
    )


def _top_wins(result: Result) -> bool:
    wins = scores_among(result.setup.game.wins or ())
    return bool(wins) and max(wins) >= max(result.ranking.scores[-1:], default=0)


def or_better(result: Result) -> str:
    """Returns the heading for the chance of each score together with those before it."""
    return "This good or better" if is_ranked(result) else "This or higher"


def score_text(result: Result | Replay, score: Value) -> str:
    game = result.setup.game
    name = f" ({game.wording.score_names[score]})" if score in game.wording.score_names else ""
    word = "outcome" if isinstance(score, str) and game.score == "score" else game.score
    return f"{getattr(result, 'measure', None) or word}: {value_text(score)}{name}"


def remarks(result: Result) -> list[str]:
    """Returns the sentences that qualify a result, such as why it stopped or what it leaves out."""
    lines = list(dict.fromkeys(line for one in each_measure(result) for line in one.remarks))
    if result.given is not None and not as_decimal(result.given) and not result.unfinished:
        never = "never holds" if result.games is None else "held in no game"
        lines.append(f"The condition {never}, so there are no odds to give.")
    elif result.given is not None:
        counted = "" if result.counted is None or result.splitting else f"{result.counted:,} "
        lines.append(f"The odds are of the {counted}games in which {_condition(result)}.")
    if result.tail is not None and not result.distribution:
        lines.append("The score has no bound either way, so no score's own chance is listed.")
    if result.not_counted:
        lines.append(f"This was not counted exactly, since {result.not_counted}.")
    if result.resumed_games:
        lines.append(f"{result.resumed_games:,} of the games came from the checkpoint.")
    if result.is_outdated:
        lines.append(OUTDATED)
    if result.stopped in _STOPS:
        is_wider = not result.splitting or bool(result.splitting.trouble)
        wider = " The intervals are wider, to hold however a run is ended." * is_wider
        lines.append(f"{_STOPS[result.stopped]}.{wider}")
    if result.splitting:
        lines += rarity.remarks(result, result.splitting)
    unseen = isinstance(chance := result.probability, Estimate) and not chance.value
    is_possible = any(
        other.play == "open" and float(other.probability or 0) for other in result.related
    )
    if unseen and result.counts and not (result.unfinished or result.unseen or is_possible):
        event = result.setup.game.wording.event
        lines.append(
            f"No {event} was seen. It may be rare, or the rules as written may never allow one."
        )
    lines += [f"{chance_label(other)}: {method_text(other)}" for other in result.related]
    if result.unfinished and result.method == "solver" and result.probability is None:
        lines.append("Undecided deals widen the interval. --max-positions sets the limit.")
    elif result.unfinished and result.method == "solver":
        lines.append("Undecided deals count as lost for the lower bound and as won for the upper.")
    elif result.unfinished:
        lines.append(
            "Unfinished games might end in any way, and so widen the intervals. --max-steps sets "
            "the limit."
        )
    return lines


def deal_text(replay: Replay) -> str:
    """Returns the name of a replay's deal, such as "Deal 3 of seed 1"."""
    return (
        f"Typed cards ({len(replay.cards)})"
        if replay.deal is None
        else f"Deal {replay.deal} of seed {replay.seed}"
    )


def ending(replay: Replay) -> str:
    """Returns a sentence or two that say how the replayed game ended."""
    game = replay.setup.game
    if replay.left_out:
        return "Left out: the condition does not hold."
    if replay.score is None:
        return "Unfinished: the game passed the step limit."
    score = score_text(replay, replay.score)
    if replay.measures:
        score = ", ".join(f"{name}: {_measure_text(one)}" for name, one in replay.measures.items())
    score = f"{score[0].upper()}{score[1:]}."
    if replay.won is None:
        return score
    verdicts = (
        ("Lost.", "Won.")
        if game.wording.event == "win"
        else (f"Not a {game.wording.event}.", f"A {game.wording.event}.")
    )
    return verdicts[replay.won] + f" {score}" * bool(game.wins is not None or replay.measures)


def _measure_text(value: Value) -> str:
    return ("no", "yes")[value] if isinstance(value, bool) else value_text(value)
