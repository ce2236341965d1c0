"""Solved deals as text and JSON."""

from longodds.engines.solve.solutions import LOST, NOT_COUNTED, UNDECIDED, WON, Solution, Solutions
from longodds.model.outcomes import json_value
from longodds.results.shown import Json, as_json, as_text
from longodds.ui.views.export import applicable, document
from longodds.ui.views.replaying import command
from longodds.ui.views.report import OPEN_PLAY, heading
from longodds.ui.views.terminal import layout_lines


def verdict_text(solutions: Solutions, solution: Solution) -> str:
    positions = f"{solution.positions:,} position{'s' * (solution.positions != 1)}"
    score = f"{solutions.setup.game.score}: {solution.score}"
    if solution.verdict == NOT_COUNTED:
        return "Left out: the condition does not hold."
    if solution.verdict == WON:
        return f"Won, after searching {positions}."
    if solution.verdict == UNDECIDED:
        so_far = f" The best found was {score}." * (solution.score is not None)
        return f"Undecided: the search reached its limit after {positions}.{so_far}"
    best = f" The best that can be reached is {score}." * (solution.score is not None)
    if solution.verdict == LOST:
        return f"Lost: no line of play wins ({positions})." + best * (
            solutions.setup.game.wins is not None and not isinstance(solution.score, str)
        )
    return f"Searched all {positions}.{best}"


@as_text.register
def _(solutions: Solutions) -> str:
    lines = [heading(solutions.setup), OPEN_PLAY]
    for number, solution in enumerate(solutions.deals, 1):
        name = f"Deal {number} of the file" if len(solutions.deals) > 1 else "The deal"
        if solutions.deal is not None:
            name = f"Deal {solutions.deal} of seed {solutions.seed}"
        lines += ["", f"{name}. {verdict_text(solutions, solution)}"]
        if solution._steps:
            lines += ["", *layout_lines(solution._steps[0].layout), ""] * (
                len(solutions.deals) == 1
            )
            lines += [f"{place:4}. {move}" for place, move in enumerate(solution.moves, 1)]
        elif solution.score is not None:
            where = {"seed": solutions.seed, "deal": solutions.deal, "cards": solution._cards}
            more = applicable(where | {"choices": tuple(solution.moves) or None})
            lines += [f"{place:4}. {label}" for place, label in enumerate(solution.labels or (), 1)]
            lines.append(f"Replay it: {command('replay', solutions.setup, more)}")
    return "\n".join(lines).rstrip()


@as_json.register
def _(solutions: Solutions) -> Json:
    deals = [
        applicable(
            {
                "verdict": solution.verdict,
                "moves": solution.moves,
                "labels": solution.labels,
                "score": None if solution.score is None else json_value(solution.score),
                "positions": solution.positions,
            }
        )
        for solution in solutions.deals
    ]
    return document(
        solutions.setup,
        method="solver",
        play="open",
        seed=solutions.seed,
        deal=solutions.deal,
        deals=deals,
    )
