"""Words for the choices of built-in games, from the rule's variables, for people who play them."""

from typing import Any

from longodds.model.cards import rank_name

Variables = dict[str, Any]


def turn_or_stop(variables: Variables, choices: int) -> list[str]:
    return ["Turn a card", "Stop"]


def guesses(variables: Variables, choices: int) -> list[str]:
    return [f"Guess {rank_name(pick + 1)}" for pick in range(choices)]


def top_cards(variables: Variables, choices: int) -> list[str]:
    return [*(f"Play {pile[-1]}" for pile in variables["playable"]), "Turn the stock"][:choices]


def gap_fillers(variables: Variables, choices: int) -> list[str]:
    piles = variables["piles"]
    gaps = [place for place, pile in enumerate(piles, 1) if not pile]
    return [f"{pile[-1]} to pile {gap}" for pile in piles if len(pile) > 1 for gap in gaps]
