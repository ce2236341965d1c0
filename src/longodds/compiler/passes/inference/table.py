"""Implements the library's primitives for chance, choices, cards, hints and a game's outcome.

Each function has the name of a primitive in `library/primitives.py`, which states its contract.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NoReturn

from longodds.compiler.ir import ops
from longodds.compiler.ir.faces import Faces
from longodds.compiler.ir.types import BOOL, CARD, INT, Constant, Scalar, Shape, Type, Value
from longodds.compiler.passes.inference.graph import TypedStep
from longodds.compiler.passes.inference.operators import scalar
from longodds.compiler.passes.inference.primitives import as_object, known_name, known_value
from longodds.compiler.passes.inference.walker import Walker
from longodds.model.chance import Source
from longodds.model.further import further_pack
from longodds.model.misplays import Misplay


def table_size(walker: Walker, name: Value) -> Value:
    pack = walker.setup.pack
    which = known_name(walker, name)
    return walker.constant(walker.size if which == "size" else getattr(pack, which))


def setting(walker: Walker, name: Value) -> Value:
    return walker.compute(ops.Setting(known_name(walker, name)), INT)


def cards_left(walker: Walker) -> Value:
    return walker.compute(ops.CardsLeft(), INT)


def put_back(walker: Walker, card: Value) -> None:
    walker.emit(ops.PutBack(), card)


# These deal with pauses and who chooses at them.


def chance(walker: Walker, source: Value, ways: Value) -> Value:
    known = _source(walker, source)
    _pause(walker, ops.Chance(known), CARD if known.gives_cards else INT, ways)


def take(walker: Walker, source: Value, ways: Value, cards: Value) -> Value:
    _pause(walker, ops.FurtherDraw(_source(walker, source)), INT, ways, as_object(walker, cards)[0])


def defers_shuffles(walker: Walker) -> Value:
    return walker.constant(walker.switches.defers_shuffles)


def choose(walker: Walker, choices: Value) -> Value:
    _pause(walker, ops.Choose(), INT, choices)


def policy(walker: Walker) -> Value:
    policy = walker.setup.game.policy
    return walker.constant(policy and policy.function)


def is_scripted(walker: Walker) -> Value:
    policy = walker.setup.game.policy
    late = policy and policy.joins_late
    return walker.compute(ops.IsScripted(), BOOL) if late else walker.constant(False)


def _source(walker: Walker, source: Value) -> Source:
    known = known_value(walker, source)
    assert isinstance(known, Source)
    if known.is_face_down:
        walker.learnt = replace(walker.learnt, hides_cards=True)
    return known


def _pause(walker: Walker, pause: ops.Pause, gives: Scalar, *args: Value) -> NoReturn:
    block, index, _ = walker.position
    pause.dest = walker.variable(ops.Pause, Type([gives]))
    walker.bind(walker.names, walker.position.step.dest, pause.dest)
    onward = walker.edge_to(walker.context, TypedStep(block, index + 1), walker.names)
    pause.targets = (onward.block,)
    walker.end(pause, *args)


# These deal with cards and further decks.


def card_attribute(walker: Walker, name: Value) -> Value:
    key = known_name(walker, name)
    if ("attribute", key) not in walker.folded:
        values = walker.facts.faces.attribute(key)
        if values is None:
            walker.unsupported(f"two decks give one card a different {key}", "rename one of them")
        walker.folded["attribute", key] = walker.constant(values or None)
    return walker.folded["attribute", key]


def field_names(walker: Walker, value: Value) -> Value:
    kind, faces = walker.single(value)[1], walker.facts.faces
    names: list[str] = []
    if kind is CARD:
        described = (
            one for pack in (faces.pack, *faces.further) for one in pack.attributes.values()
        )
        names = list(dict.fromkeys(name for attributes in described for name in attributes))
    elif isinstance(kind, Shape) and walker.functions.is_users(kind.cls):
        names = sorted(walker.heap.always_set.get(kind, ()))
    return walker.constants.tuple_of(tuple, [walker.constant(name) for name in names])


def is_on_every_card(walker: Walker, attribute: Value) -> Value:
    faces = walker.facts.faces
    values = faces.attribute(known_name(walker, attribute)) or {}
    return walker.constant(bool(faces.pack.names) and len(values) == len(faces.rows))


def further_deck(walker: Walker, listed: Value) -> Value:
    listed, _ = walker.single(listed)
    if not isinstance(listed, Constant):
        walker.unsupported("a further deck is listed while the game runs", "write its list out")
    if not isinstance(listed.source, str | Mapping | None):
        walker.unsupported("a further deck is not given as a text or a dict")
    try:
        pack = further_pack(walker.setup.pack, listed.source)
    except Misplay as fault:
        walker.end(ops.Fail(str(fault)))
    found = walker.learnt.faces
    if pack not in found.further:
        walker.learnt = replace(walker.learnt, faces=Faces(found.pack, (*found.further, pack)))
    if pack not in walker.folded:
        cells = [(walker.learnt.faces.row(card), card.suit) for card in pack.cards]
        rows, suits = map(list, zip(*cells, strict=True))
        walker.folded[pack] = walker.constant((rows, suits, pack.ranks, pack.suits, pack.packs))
    return walker.folded[pack]


def make_card(walker: Walker, row: Value, suit: Value) -> Value:
    return walker.compute(ops.MakeCard(), CARD, row, suit)


def random_index(walker: Walker, stream: Value, ways: Value) -> Value:
    number = known_value(walker, stream)
    assert isinstance(number, int)
    return walker.compute(ops.RandomIndex(number), INT, ways)


# These record what the player sees.


def hides_cards(walker: Walker) -> Value:
    return walker.constant(walker.facts.hides_cards)


def turn(walker: Walker, card: Value) -> None:
    walker.emit(ops.Turn(), card)


def show(walker: Walker, value: Value) -> None:
    walker.emit(ops.Show(), scalar(walker, value, together=False)[0])


def show_mark(walker: Walker, sign: Value) -> None:
    walker.emit(ops.ShowMark(ops.Mark(known_name(walker, sign))))


# These pass hints to the solver.


def heeds(walker: Walker, hint: Value) -> Value:
    walker.hints.add(known_name(walker, hint))
    return walker.constant(known_name(walker, hint) in walker.switches.hints)


def start_hints(walker: Walker) -> None:
    if walker.switches.hints:
        walker.emit(ops.StartHints())


def interchange(walker: Walker, piles: Value) -> None:
    walker.emit(ops.Interchange(), as_object(walker, piles)[0])


def take_safely(walker: Walker, place: Value) -> None:
    walker.emit(ops.Safe(), place)


def bound_score(walker: Walker, score: Value) -> None:
    walker.emit(ops.AtBest(), score)


def wants_distance(walker: Walker) -> Value:
    return walker.compute(ops.WantsDistance(), BOOL)


def give_distance(walker: Walker, sixteenths: Value) -> NoReturn:
    walker.end(ops.Distance(), sixteenths)


# These end a game.


def report(walker: Walker, name: Value, value: Value, denominator: Value) -> None:
    walker.emit(ops.Report(), name, scalar(walker, value, together=False)[0], denominator)


def finish(walker: Walker) -> NoReturn:
    walker.end(ops.Finish())


def leave_out(walker: Walker) -> NoReturn:
    walker.end(ops.LeaveOut())
