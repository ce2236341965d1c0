"""A field that starts as a placeholder, such as None, compiles however its object is used later."""

import pytest
from helpers import assert_native_equals_cpython, define, setup_of

import longodds

RULE = """
import dataclasses, heapq, statistics

@dataclasses.dataclass
class Weapon:
    wear: int = 0

    def use(self, rank):
        self.wear += rank

class Hero:
    def __init__(self):
        self.held = {placeholder}

def rule(deck):
    hero = Hero()
    for card in deck.deal(4):
        if hero.held:
            {use}
        else:
            hero.held = {made}
    return len(repr(hero.held))
"""


@pytest.mark.parametrize("placeholder", ["None", "False", "0", "''", "()"])
def test_an_attribute_is_written(placeholder):
    source = RULE.format(placeholder=placeholder, use="hero.held.wear = card.rank", made="Weapon()")
    assert_native_equals_cpython(setup_of(define(source)), deals=20)


@pytest.mark.parametrize(
    ("made", "use"),
    [
        ("Weapon()", "hero.held.wear += card.rank; hero.held.use(card.suit)"),
        ("Weapon()", "setattr(hero.held, 'wear', card.rank)"),
        ("Weapon()", "hero.held = dataclasses.replace(hero.held, wear=card.rank)"),
        ("Weapon()", "hero.held.wear = getattr(hero.held, 'wear' if card.red else 'wear'[:])"),
        ("[1, 2]", "hero.held[0] = card.rank; hero.held[1] += 9; hero.held[2:] = [1]"),
        ("[1, 2]", "del hero.held[0]; heapq.heappush(hero.held, card.rank)"),
        ("[1, 2]", "hero.held = [round(statistics.mean([*hero.held, card.rank]))]"),
        ("{1: 2}", "hero.held |= {card.rank: 1}; hero.held[1] += 1"),
        ("{card.rank}", "hero.held = {len(hero.held - {card.rank}) + 9}"),
    ],
)
def test_every_other_use(made, use):
    source = RULE.format(placeholder="None", use=use, made=made)
    assert_native_equals_cpython(setup_of(define(source)), deals=20)


def test_a_copy_is_never_made_by_a_method_that_is_only_called_copy():
    rule = define("""
        import copy
        class Hero:
            def __init__(self, health):
                self.health = health
            def copy(self):
                return Hero(0)
        def rule(deck):
            return copy.copy(Hero(7)).health
    """)
    assert longodds.simulate(rule, games=5).counts == {7: 5}


def test_writing_to_the_placeholder_is_the_error_of_cpython():
    rule = define("""
        def rule(deck):
            held = None
            if deck.draw().red:
                held.wear = 1
            return 0
    """)
    with pytest.raises(longodds.RuleError, match="line 4.*AttributeError"):
        longodds.simulate(rule, games=50, seed=1, backend="compiled")


def test_two_values_that_may_each_be_none_can_be_compared_with_is():
    rule = define("""
    def rule(deck):
        pile = [deck.draw()]
        one, other = ([None, pile, [pile]][deck.roll(3) - 1] for _ in range(2))
        return (one is other) + 2 * (other is other)
    """)
    assert_native_equals_cpython(setup_of(rule))
