"""Taking the set codes, foil marks and tags of deck builders off the names of cards."""

import re
from dataclasses import dataclass

from longodds.model.deck_list.entries import COMMANDER, COMPANION, DECK, Entry, cards_in
from longodds.model.deck_list.words import zone_of_category
from longodds.reporting import notice

_SET = r"[A-Z0-9_]{2,7}"
_FOIL = r"\*[A-Za-z-]{1,8}\*|\([FE]\)|\[foil\]"  # and other finishes, and *CMDR*
_LABEL = r"\^[^^]*,#\w+\^"
_CATEGORIES = r"\[[^\[\]]+\]"

# "(M10) 146" and "(plst) ORI-221". All that follows a printing is marks, whatever it holds.
_PRINTING = re.compile(
    rf"(?P<name>.+?) ?(?:\((?:{_SET}|[a-z0-9]{{2,6}}|)\)|\[{_SET}\]) [^\s\[#*^]*[\d★]\S*"
    r"(?P<marks> [*\[(^#].*)?"
)
# Deckstats and Magic Workstation: "[M10#146] Bolt", "[M10:146] Bolt", "[M10] Bolt", "[] Bolt".
_SET_FIRST = re.compile(rf"\[(?:{_SET}|\w{{2,7}}[#:][^\]\s]+|)\] (?P<name>.+)")
# Marks that only a deck builder writes.
_SURE_MARK = re.compile(
    rf"(?: (?:{_FOIL}|{_LABEL}|\({_SET}\)|(?:<[^<>]+> )?\[{_SET}(?::\S+)?\]|# ?![A-Za-z].*)"
    r"| \[[^\[\]]*\{\w+\}[^\[\]]*\]"
    r"| \[(?:Commander|Companion|Sideboard|Maybeboard)(?:,[^\[\]]*)?\])$"
)
# Marks that a name typed by hand may also end in.
_TAGS = re.compile(r" #(?: |\d*)[^\W\d].*$")
_CATEGORY = re.compile(rf" {_CATEGORIES}$")
_SMALL_SET = re.compile(r" \([a-z0-9]{3,5}\)$")
_POKEMON_SET = re.compile(
    r" (?:[A-Z][A-Z0-9]{1,7}(?:-[A-Z]{1,3})?|(?<=Energy )Energy) [A-Z]{0,4}\d+[a-z]?(?: [A-Z]{2})?$"
)
_POKEMON_SIZE = 60
_COMMANDER_MARK = re.compile(r"\*CMDR\*|#.*!Commander\b", re.IGNORECASE)
_COMPANION_MARK = re.compile(r"\*CMPN\*|#.*!Companion\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Marked:
    name: str
    marks: str


def clean_names(entries: list[Entry], is_pokemon: bool) -> None:
    """Give each entry its bare name, and the zone that its marks put it in."""
    sure = [_split(entry.name, []) for entry in entries]
    is_export = any(marked.name != entry.name for marked, entry in zip(sure, entries, strict=True))
    patterns = _likely_marks(entries, sure, is_export, is_pokemon)
    split = [_split(entry.name, patterns) for entry in entries]
    if split != sure and not is_export and not is_pokemon:
        if _POKEMON_SET not in patterns and _kinds(split) < _kinds(sure):
            split = sure  # as in "Knight [red]" and "Knight [blue]", the marks tell cards apart
        else:
            _note_guess(entries, split)
    for entry, marked in zip(entries, split, strict=True):
        entry.name = marked.name
        zone = _zone(marked.marks)
        if zone:
            entry.after_gap = False
            # Under the heading "Tokens", the category [Tokens] shows that these are real cards.
            if zone != DECK or f"[{entry.zone}" in marked.marks.lower():
                entry.zone = zone


def _likely_marks(
    entries: list[Entry], sure: list[_Marked], is_export: bool, is_pokemon: bool
) -> list[re.Pattern[str]]:
    """The doubtful kinds of mark that this list seems to use."""
    has_a_line_each = len({entry.line for entry in entries}) == len(entries)
    if not has_a_line_each or (len(entries) == 1 and not is_export and not is_pokemon):
        return []

    def on_most_lines(pattern: re.Pattern[str], names: list[str]) -> bool:
        return 2 * sum(bool(pattern.search(name)) for name in names) > len(names)

    names = [marked.name for marked in sure]
    if is_pokemon or (cards_in(entries) == _POKEMON_SIZE and on_most_lines(_POKEMON_SET, names)):
        return [_POKEMON_SET]
    patterns = [_TAGS]
    if is_export or on_most_lines(_CATEGORY, names):
        patterns.append(_CATEGORY)
    if on_most_lines(_SMALL_SET, [_CATEGORY.sub("", name) for name in names]):
        patterns.append(_SMALL_SET)
    return patterns


def _split(text: str, likely: list[re.Pattern[str]]) -> _Marked:
    if set_first := _SET_FIRST.fullmatch(text):
        text = set_first["name"]
    if printing := _PRINTING.fullmatch(text):
        return _Marked(printing["name"], printing["marks"] or "")
    name = text
    while mark := _last_mark(name, likely):
        name = name[: mark.start()]
        if mark.re in (_POKEMON_SET, _SMALL_SET) or re.fullmatch(rf" \({_SET}\)", mark[0]):
            break  # nothing but the name stands before a set code
    return _Marked(name, text[len(name) :])


def _last_mark(name: str, likely: list[re.Pattern[str]]) -> re.Match[str] | None:
    for pattern in (_SURE_MARK, *likely):
        if mark := pattern.search(name):
            return mark
    return None


def _kinds(split: list[_Marked]) -> int:
    return len({marked.name.casefold() for marked in split})


def _note_guess(entries: list[Entry], split: list[_Marked]) -> None:
    entry, marked = next(pair for pair in zip(entries, split, strict=True) if pair[1].marks)
    notice(
        f"took tags and set codes off the names, so that {entry.name!r} is {marked.name!r}; "
        "a CSV table or JSON keeps names whole"
    )


def _zone(marks: str) -> str | None:
    if _COMMANDER_MARK.search(marks):
        return COMMANDER
    if _COMPANION_MARK.search(marks):
        return COMPANION
    categories = [found for found in re.findall(_CATEGORIES, marks) if not _is_no_category(found)]
    if not categories:
        return None
    # Of Archidekt's "[Ramp,Maybeboard{noDeck}]", only the first category places the card.
    first = categories[0].strip("[]").split(",")[0]
    label = first.partition("{")[0]
    zone = zone_of_category(label)
    if zone == DECK and "{noDeck}" in first:
        return f"category {label!r}"
    if zone == DECK and "{top}" in first:
        return COMMANDER
    return zone


def _is_no_category(bracket: str) -> bool:
    return re.fullmatch(rf"\[(?:{_SET}(?::\S+)?|foil)\]", bracket) is not None
