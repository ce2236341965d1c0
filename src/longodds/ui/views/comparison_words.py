"""Gives the words that go around a comparison's table and chart."""

from longodds.model.cards import so_many
from longodds.results.comparison import Comparison
from longodds.ui.views import report


def heading(comparison: Comparison) -> str:
    """Returns the games' titles, with whatever deck and options all the rows share."""
    setups = [row.setup for row in comparison.related]
    first, *others = map(report.setup_words, setups)
    shared = [word for word in first if comparison.is_ranked or all(word in one for one in others)]
    titles = " and ".join(dict.fromkeys(setup.game.title for setup in setups))
    return titles + f": {', '.join(shared)}" * bool(shared)


def method_text(comparison: Comparison) -> str:
    """Returns sentences that say how the rows were found and played."""
    sampled = [row for row in comparison.related if row.games]
    how = "Exact."
    if sampled:
        which = (
            "each row" if len(sampled) == len(comparison.related) else "each row that is not exact"
        )
        how = f"Simulation of the same {so_many(sampled[0].games or 0, 'deal')} for {which}"
        how += f", seed {sampled[0].seed}."
    plays = {report.play_text(row) for row in comparison.related}
    if len(plays) > 1:
        plays = {f"{row.play.capitalize()} play." for row in comparison.related}
    return f"{how} {plays.pop()}" if len(plays) == 1 else how


def what_is_compared(comparison: Comparison) -> str:
    """Returns the heading for the rows' values, such as "Chance of a win" or "Mean score"."""
    first = comparison.related[0]
    if not comparison.by_wins:
        return "Mean " + " or ".join(dict.fromkeys(row.score_name for row in comparison.related))
    if first.measure and report.is_yes_no(first):
        return f"Chance {report.of_measure(first.measure)}"
    return f"Chance of a {first.setup.game.wording.event}"


def target_text(comparison: Comparison) -> str:
    """Returns the target as a percentage if chances are compared, and otherwise as a number."""
    target = comparison.target or 0
    return f"{target * 100:g}%" if comparison.by_wins else f"{target:g}"


def remarks(comparison: Comparison) -> list[str]:
    """Returns the remarks to show under the table. One that only some rows have names its row."""
    lines = list(comparison.remarks)
    if comparison.target is not None:
        lines.append(f"The target is {target_text(comparison)}.")
    if sum(bool(row.games) for row in comparison.related) > 1 and comparison.related[0].games:
        lines.append(
            "A difference from the first row is found deal by deal, so luck largely cancels."
        )
    if comparison.is_ranked:
        lines.append("Each row has one copy fewer of its card. The best card to cut comes first.")
        if any(comparison.within_noise):
            lines.append("A difference that is within noise may be 0. More --games would tell.")
    if any(row.has_names and row.wins is None for row in comparison.related):
        lines.append("Names have no mean. Say which win, with @longodds.game(wins=...).")
    said = [report.remarks(row) for row in comparison.related]
    for label, own in zip(comparison.labels, said, strict=True):
        for line in own:
            lines.append(line if all(line in other for other in said) else f"{label}: {line}")
    return list(dict.fromkeys(lines))
