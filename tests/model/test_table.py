"""The deck's methods, jokers, attributes, dice and further decks work in every engine."""

import json
from fractions import Fraction

import pytest
from helpers import (
    assert_counted_equals_cpython,
    assert_native_equals_cpython,
    define,
    rule_of,
    setup_of,
)

import longodds
from longodds import BadInput, Deck, Refusal, RuleError
from longodds.model.cards import Pack
from longodds.model.deck import dealt
from longodds.model.streams import Stream

UNITS = {"Ogre": {"count": 2, "cost": 4, "kind": "Creature"}, "Hill": {"count": 3, "cost": 0}}


@pytest.mark.parametrize(
    "lines",
    [
        ["return sum(card.rank * len(deck) for card in deck)"],
        ["cards = iter(deck)", "return next(cards).rank + 10 * next(cards).suit + len(deck)"],
        ["return sorted(deck.deal(3))[1].rank + max(deck.deal(2)).suit * 10"],
        ["a, b = deck.deal(2)", "return (a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b)"],
        ["try: deck.deal(9)", "except IndexError: return len(deck)"],
        ["card = deck.draw()", "return card.joker + 2 * (card.name == 'Joker') + 4 * card.red"],
        ["return len(set(deck.deal(3))) + 10 * (deck.draw() == deck.draw())"],
        ["return [card.rank for card in {deck.draw(), deck.draw(), deck.draw()}][0]"],
        ["return player.choose(deck.deal(2)).rank + player.choose(range(5, 9))"],
        ["return player.choose(options=2) + deck.turn(deck.draw(face_down=True)).rank"],
    ],
)
def test_every_engine_agrees_on_a_deck_with_jokers(lines):
    setup = setup_of(rule_of(*lines), ranks=2, suits=2, jokers=2)
    assert_native_equals_cpython(setup, player="random")
    assert_counted_equals_cpython(setup)


def test_jokers_come_last_and_are_equal_but_not_the_same():
    *cards, one, other = Pack(2, 1, 2, jokers=1).cards
    assert [card.name for card in cards] == ["AC", "2C", "AC", "2C"]
    assert (one.rank, one.suit, one.name, one.joker, one.red) == (0, 0, "Joker", True, False)
    assert one == other and one is not other


def test_jokers_are_typed_and_leave_formulas_out(cli):
    run = cli("replay", "first-ace", "--jokers", 2, "--cards", "KH joker 🃏 AS", "--json")
    assert (run.json["score"], run.json["deck"]["jokers"]) == (4, 2)
    assert "not a card" in cli("replay", "first-ace", "--cards", "Joker AS").err
    assert longodds.exact("frustration", ranks=3, suits=2, jokers=1).method == "exact"
    with pytest.raises(BadInput, match="no rule for jokers"):
        longodds.odds("klondike", jokers=2)


def test_a_games_own_option_wins_over_a_new_flag(cli, write):
    write("def rule(deck, *, jokers=0, after=1): return deck.size + 100 * jokers + 1000 * after")
    run = cli("exact", "rules.py", "--jokers", 2, "--after=3", "--json")
    assert run.json["mean"]["value"] == 3252
    assert run.err.count("the game's own option") == 2


@pytest.mark.parametrize("backend", ["python", "compiled"])
@pytest.mark.parametrize(
    "line, cause",
    [
        ("return deck.draw().cots", "Did you mean cost"),
        ("return deck.draw().kind == 'Land'", "the card Hill has no attribute 'kind'. Give it"),
        ("return deck.roll(0)", "1 to 65,536 sides"),
        ("return len(deck.deal(-1))", "fewer than 0"),
        ("return deck.draw() in deck", "cannot look into the deck"),
        ("return player.choose([])", "1 to 65,536 choices"),
        ("return player.choose('hit', 'stand')", "a list or tuple of options"),
        ("return player.choose(deck.deal(2, face_down=True)).cost", "face-down card is in"),
        ("return player.choose(2, {'x': (1, deck.draw(face_down=True))})", "face-down card is in"),
        ("return deck.another('0 Storm').size", "holds no cards"),
        ("return deck.another('1 Storm').put_back([deck.draw()])", "not a card that is out"),
        ("return None", r"deck\.given"),
    ],
)
def test_a_misplay_names_its_line(line, cause, backend):
    with pytest.raises(RuleError, match=f"line 2, .*{cause}"):
        longodds.simulate(rule_of(line), deck=UNITS, games=50, seed=1, backend=backend)


def test_an_equal_card_that_lies_face_up_may_be_shown():
    rule = rule_of("deck.deal(3, face_down=True)", "return player.choose(deck.deal(2)).cost")
    assert_native_equals_cpython(setup_of(rule, deck=UNITS))


def test_random_points_to_dice():
    rule = define("import random\ndef rule(deck): return random.randint(1, 6)")
    with pytest.raises(Refusal, match=r"deck\.roll"):
        longodds.exact(rule)


@pytest.mark.parametrize(
    "deck",
    [
        UNITS,
        json.dumps(UNITS),
        "Name,Count,Cost,Rank\nOgre,2,4,a\nHill,3,0,b",
        "My deck\r\n\r\nqty;COST;card\r\n2;4,0;Ogre\r\n;;\r\n3;0;Hill",
    ],
)
def test_attributes_come_from_a_dict_or_a_table(deck, capsys):
    result = longodds.exact(rule_of("return deck.draw().cost"), deck=deck)
    assert result.distribution == {0: Fraction(3, 5), 4: Fraction(2, 5)}
    assert ("skipped the column 'rank'" in capsys.readouterr().err) == ("Rank" in deck)


def test_a_tables_cells_are_numbers_words_or_yes_and_no():
    table = "Name,Count,Mana Value,Flying,Class\nElf,1,1.5,yes,Druid\nHill,1,,No,"
    elf, hill = setup_of("first-ace", deck=table).pack.cards
    assert (elf.mana_value, elf.flying, elf.class_) == (1.5, True, "Druid")
    assert (hill.mana_value, hill.flying, hill.class_) == (None, False, "")


def test_a_name_that_cards_have_is_refused_in_a_dict():
    with pytest.raises(BadInput, match="every card has one"):
        setup_of("first-ace", deck={"Ogre": {"count": 1, "rank": 3}})


def test_another_list_keeps_the_games_own_attributes():
    rule = longodds.game(deck=UNITS)(rule_of("return deck.draw().cost"))
    assert longodds.exact(rule, deck="3 ogre, 1 Hill").mean == 3


def test_rolls_and_further_decks_have_streams_of_their_own():
    deck = Deck(Pack(), 5, 9)
    rolls, other, third = [deck.roll(6), deck.roll(20)], deck.another(), deck.another("2 A, 1 B")
    dice, further = Stream(5, 9, 4), Stream(5, 9, 5)
    assert rolls == [dice.below(6) + 1, dice.below(20) + 1]
    for pile, cards in ((other, list(Pack().cards)), (third, ["A", "A", "B"])):
        further.shuffle(cards, 0, len(cards) - 1)
        assert [card.name for card in pile] == list(map(str, cards))
    assert list(deck) == dealt(Pack(), 5, 9)


@pytest.mark.parametrize(
    "listed, test, chance",
    [
        ("", "a == b", "1/4"),
        ("", "a is b", "0"),
        ("'1 AC, 1 Storm'", "a == b", "0"),
        ("'1 AC, 1 Storm'", "a.name == b.name", "1/8"),
        ("'1 AC, 1 Storm'", "b.rank == 2", "1/2"),
        ("{'Rat': {'count': 3, 'hit': 1}, 'Troll': {'count': 1, 'hit': 4}}", "b.hit > 2", "1/4"),
        ("'1 X, 3 Y'", "b == deck.another('1 Y, 1 Z').draw()", "3/8"),
        ("'1 X, 1 Y'", "other.put_back([b]) or other.draw() == b", "1/2"),
    ],
)
def test_further_decks(listed, test, chance):
    lines = f"other = deck.another({listed})", "a, b = deck.draw(), other.draw()", f"return {test}"
    assert_native_equals_cpython(setup_of(rule_of(*lines), ranks=2, suits=2))
    result = longodds.exact(rule_of(*lines), ranks=2, suits=2)
    assert (result.mean, result.remarks) == (Fraction(chance), ())


def test_a_name_in_two_lists_keeps_its_rank_in_each():
    rule = rule_of("return deck.another('1 X, 1 Y').draw().rank + deck.another('1 Y').draw().rank")
    assert longodds.exact(rule).distribution == {2: Fraction(1, 2), 3: Fraction(1, 2)}


def test_dice_that_loop_are_counted():
    craps = rule_of(
        "point = deck.roll(6) + deck.roll(6)",
        "if point in (2, 3, 7, 11, 12): return point in (7, 11)",
        "while (total := deck.roll(6) + deck.roll(6)) not in (7, point): pass",
        "return total == point",
    )
    assert longodds.exact(craps).probability == Fraction(244, 495)


def test_typed_cards_cover_dice_and_further_decks():
    rule = rule_of(
        "events = deck.another('5 Big Storm, 48 City')",
        "return f'{deck.draw()} {deck.roll(6)} {events.draw()} {deck.draw()}'",
    )
    replay = longodds.replay(rule, cards="10h D6 = 4 big storm 2c")
    assert replay.score == "TH 4 Big Storm 2C"
    assert "draw Big Storm from deck 2" in str(replay) and "roll d6=4" in str(replay)
    assert longodds.replay(rule_of("return deck.roll(6) + len(deck)"), cards="AS d6=3").score == 4
    for cards, cause in [("AS d8=4", "rolls a d6"), ("City", "lacks it"), ("d6=7", "1 to 6")]:
        with pytest.raises(BadInput, match=cause):
            longodds.replay(rule, cards=cards)


STYLES = """
def low(hand): return min(hand)
def high(hand): return max(hand)
def rule(deck, *, keep=low, bonus=0.5): return keep(deck.deal(2)).rank + bonus
"""


def test_an_option_may_be_a_function_or_a_float(cli, write):
    file = write(STYLES)
    means = [longodds.exact(file, options={"keep": keep}).mean for keep in ("low", "high")]
    assert means[0] < means[1] and sum(means) == 15
    given = longodds.exact(file, options={"keep": define("def f(hand): return hand[0]", "f")})
    assert given.mean == Fraction(15, 2)
    run = cli("simulate", file, "--keep", "high", "--bonus", 2, "--backend", "compiled")
    assert "keep high" in run.out and "--set keep=high" in run.out
    assert "Did you mean high?" in cli("odds", file, "--keep", "hihg").err


def test_a_checkpoint_knows_the_function_the_jokers_and_the_attributes(write):
    file = write(STYLES)
    longodds.simulate(file, games=10, options={"keep": "high"}, checkpoint="run.json")
    for changed in ({}, {"options": {"keep": "high"}, "jokers": 1}):
        with pytest.raises(Refusal, match="another run"):
            longodds.simulate(file, games=20, checkpoint="run.json", **changed)
    write(STYLES.replace("max(hand)", "hand[0]"))
    with pytest.raises(Refusal, match="the rule is not the same"):
        longodds.simulate(file, games=20, options={"keep": "high"}, checkpoint="run.json")
    longodds.simulate(file, games=10, deck=UNITS, checkpoint="units.json")
    with pytest.raises(Refusal, match="another run"):
        deck = UNITS | {"Hill": {"count": 3, "cost": 1}}
        longodds.simulate(file, games=20, deck=deck, checkpoint="units.json")


HERO = """
import dataclasses, typing
@dataclasses.dataclass
class Hero:
    gold: int = 0
    def rest(self): self.gold += 1
    def dig(self): self.gold += 5
class Pair(typing.NamedTuple):
    low: int
    high: int
def rule(deck, player, *, pick=max):
    hero, card = Hero(), deck.draw()
"""


@pytest.mark.parametrize(
    "line",
    [
        "{'a': hero.rest, 'b': hero.dig}[player.choose(['a', 'b'])](); return hero.gold",
        "getattr(hero, card.effect)(); return dataclasses.asdict(hero)",
        "return getattr(card, player.choose(['speed', 'rank']))",
        "return Pair(1, pick(card.speed, 4))._asdict()",
    ],
)
def test_cards_and_choices_may_name_what_to_do(line):
    deck = "Name,Count,Effect,Speed\nBed,2,rest,1\nSpade,1,dig,7"
    assert_native_equals_cpython(setup_of(define(f"{HERO}    {line}"), deck=deck), player="random")


def test_named_cards_may_be_typed_with_spaces():
    replay = longodds.replay(
        rule_of("return 1"), deck="2 Goat, 1 Red Car", cards="goat red car Goat"
    )
    assert replay.cards == ["Goat", "Red Car", "Goat"]


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("AS, 2S, 3S, shuffle=3.1.2, depth=0", 3),
        ("AS 2S 3S SHUFFLE = 2.3.1 depth=0", 2),
        ("AS 2S 3S shuffle=1.1.2", "each of 1 to 3 once"),
        ("AS 2S 3S shuffle=2.1", "shuffles 3 items"),
        ("AS 2S 3S shuffle=1.2.3 depth=1", "among 0"),
    ],
)
def test_typed_shuffles_and_depths(typed, told):
    rule = define("""
    def rule(deck):
        hand = deck.deal(3)
        deck.shuffle(hand)
        deck.put_back(hand[:1])
        return deck.draw().rank
    """)
    if isinstance(told, int):
        assert longodds.replay(rule, cards=typed).score == told
    else:
        with pytest.raises(longodds.BadInput, match=told):
            longodds.replay(rule, cards=typed)
