"""Deck lists as people type them and as deck builders export them."""

import pytest

import longodds
from longodds import BadInput
from longodds.model.deck_list import read_deck_list


@pytest.mark.parametrize(
    "text",
    [
        "4 Bolt, 20 Land",
        "4x Bolt; 20x Land",
        "Deck\r\n4 Bolt (M10) 146\r\n\r\n20 Land\r\nSideboard\r\n2 Axe",
        "Bolt x4\nLand x20",
        "Friday\nSet;Name;Qty\nM10;Bolt;4.0\n;Land;20",
        "count,name\n4,Bolt\n20,Land",
        "Bolt\t4\nLand\t20",
        "My deck\n2 Bolt\n20 Land\n2 bolt",
        "Bolt: 4, Land: 20",
        "Trainer: 4\n4 Bolt\nEnergy: 20\n20 Land",
    ],
)
def test_deck_lists(text):
    assert read_deck_list(text).names == (("Bolt", 4), ("Land", 20))


def test_a_name_may_hold_a_comma():
    pack = read_deck_list("1 Jace, the Wise, 2 Land")
    assert pack.names == (("Jace, the Wise", 1), ("Land", 2))
    game = longodds.replay(lambda deck: 0, deck=pack.deck_list, cards="land, Jace, the Wise")
    assert game.cards == ["Land", "Jace, the Wise"]


@pytest.mark.parametrize(
    "text",
    ["4 Bolt\nLand", "count,name\nn/a,Bolt\n20,Land", "n/a,Bolt\n20,Land", "", "-4 Bolt", "Bolt"],
)
def test_bad_deck_lists(text):
    with pytest.raises(BadInput):
        read_deck_list(text)
