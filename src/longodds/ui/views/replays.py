"""Shows a replay as plain text and as HTML."""

import re
import textwrap
from collections.abc import Iterator
from html import escape
from itertools import zip_longest

from longodds.engines.replay.narrator import Narration
from longodds.engines.replay.replay import FACE_DOWN, Layout, Moment, Pile, Replay
from longodds.results.shown import as_html, as_text
from longodds.ui.views import report
from longodds.ui.views.notebook import html_table
from longodds.ui.views.terminal import columns

_WIDTH, _MOST_ACROSS = 78, 13
_NAME = re.compile(r"\b(\d+|[ATJQK])([CDHS])\b")
_PIPS = dict(zip("CDHS", "♣♦♥♠", strict=True))
_CARD = "display:inline-block;background:#fff;border-radius:4px;padding:1px 4px;margin:1px"


@as_text.register
def _(replay: Replay) -> str:
    game = replay.setup.game
    cards = (", " if replay.setup.pack.names else " ").join(replay.cards)
    head = [report.heading(replay.setup), f"{report.deal_text(replay)}:"]
    if game.extra(Narration):
        story = _narrated(replay.steps)
    elif game.table:
        story = _on_the_table(replay.scenes)
    else:
        story = _with_changes(replay.steps)
    return "\n".join([*head, *textwrap.wrap(cards, _WIDTH), "", *story, "", report.ending(replay)])


def _width(steps: list[Moment]) -> int:
    return min(max((len(step.text) for step in steps), default=0), 42)


def _with_changes(steps: list[Moment]) -> Iterator[str]:
    """Yields a line for each step, with the variables that it changed."""
    width, known = _width(steps), dict[str, str]()
    for step in steps:
        new = (f"{name} = {text}" for name, text in step.changes.items() if known.get(name) != text)
        yield f"{step.text:{width}}  {'; '.join(new)}".rstrip()
        known |= step.changes


def _on_the_table(scenes: list[Moment]) -> Iterator[str]:
    """Yields a line for each step, and draws the table after the opening deal and at the end."""
    is_laid = len(scenes) > 1 and any(one.cards for row in scenes[0].layout.values() for one in row)
    for scene, line in zip(scenes, _with_changes(scenes), strict=True):
        yield line
        if scene is scenes[-1] or (scene is scenes[0] and is_laid):
            yield from ["", *"\n".join(layout_lines(scene.layout)).rstrip().splitlines()]
            yield from [""] * (scene is not scenes[-1])


def _narrated(steps: list[Moment]) -> Iterator[str]:
    """Yields a narrator's steps.

    A game with columns is drawn once, and any other has its last row of piles beside each step.
    """
    width = _width(steps)
    for step in steps:
        if "columns" in step.layout:
            yield from [*layout_lines(step.layout), ""] if step is steps[0] else []
            yield step.text
        else:
            name, piles = [*step.layout.items()][-1] if step.layout else ("", [])
            label = f"{name}: " if piles and name != "piles" else ""
            yield f"{step.text:{width}}  {label}{' '.join(map(_pile_text, piles))}".rstrip()


def layout_lines(layout: Layout) -> list[str]:
    """Returns lines of text that draw each row of piles on a table."""
    lines = []
    for name, piles in layout.items():
        style = piles[0].style if piles else ""
        if style == "fan":
            lines += [f"{name}:"] * (name != "columns")
            for first in range(0, len(piles), _MOST_ACROSS):
                lines += [*_downwards(piles[first : first + _MOST_ACROSS], first + 1), ""]
        elif style == "grid":
            cells, across = [*map(_pile_text, piles)], piles[0].across
            grid = [cells[first : first + across] for first in range(0, len(cells), across)]
            lines += [f"{name}:", columns(grid)]
        elif style == "line":
            lines += [f"{name}:", *_pyramid(piles)]
        else:
            texts = (_pile_text(pile, is_counted=name != "stock shows") for pile in piles)
            lines.append(f"{name}: {' '.join(texts)}".rstrip())
    return lines


def _downwards(piles: list[Pile], first: int) -> list[str]:
    cells = [
        [
            f" {pile.name or place} ",
            *[f" {FACE_DOWN} "] * pile.under,
            *(f"[{card}]" if pile.marked else f" {card} " for card in pile.cards),
        ]
        for place, pile in enumerate(piles, first)
    ]
    return columns(list(zip_longest(*cells, fillvalue=""))).splitlines()


def _pyramid(lines: list[Pile]) -> Iterator[str]:
    """Yields lines of cards, each starting half a card to the left of the one above."""
    for above, line in enumerate(lines):
        cards = "".join(f"{card:4}" for card in (FACE_DOWN,) * line.under + line.cards)
        yield ("  " * (len(lines) - above) + cards).rstrip()


def _pile_text(pile: Pile, is_counted: bool = True) -> str:
    text = ("-".join(pile.cards) or "--") + (f"+{pile.under}" if pile.under and is_counted else "")
    return f"[{text}]" if pile.marked else text


@as_html.register
def _(replay: Replay) -> str:
    named = bool(replay.setup.pack.names)

    def in_symbols(text: str) -> str:
        return (
            text
            if named
            else _NAME.sub(lambda card: card[1].replace("T", "10") + _PIPS[card[2]], text)
        )

    def card(name: str, marked: bool) -> str:
        text = in_symbols(name)
        colour = "#b3261e" if text != name and name[-1] in "DH" else "#111"
        border = "2px solid #c98a00" if marked else "1px solid #999"
        return f'<span style="{_CARD};color:{colour};border:{border}">{escape(text)}</span>'

    def pile(pile: Pile) -> str:
        under = f"<sub>+{pile.under}</sub>" if pile.under else ""
        cards = [name for name in pile.cards if name]
        return under + "".join(card(name, pile.marked and name is cards[-1]) for name in cards)

    def row(name: str, piles: list[Pile]) -> str:
        between = " " if piles[0].style == "row" else " | "
        return f"{escape(name)}: {between.join(pile(one) or '–' for one in piles)}"

    def state(scene: Moment, before: Moment) -> str:
        """Returns the piles and variables that have changed, as HTML."""
        rows = [(name, piles) for name, piles in scene.layout.items() if piles]
        lines = [
            row(*one)
            for one in rows
            if _unmarked(one[1]) != _unmarked(before.layout.get(one[0], []))
        ]
        lines += [
            f"<code>{escape(f'{name} = {text}')}</code>"
            for name, text in scene.changes.items()
            if before.changes.get(name) != text
        ]
        return "<br>".join(lines)

    pairs = zip(replay.scenes, [Moment(""), *replay.scenes], strict=False)
    table = html_table(
        (escape(in_symbols(scene.text)), state(scene, before)) for scene, before in pairs
    )
    head = f"<h4>{escape(report.heading(replay.setup))}</h4>"
    summary = escape(f"{report.deal_text(replay)}. {report.ending(replay)}")
    return (
        f'<div>{head}<p>{summary}</p><div style="max-height:28em;overflow:auto">{table}</div></div>'
    )


def _unmarked(piles: list[Pile]) -> list[tuple[tuple[str, ...], int]]:
    return [(pile.cards, pile.under) for pile in piles]
