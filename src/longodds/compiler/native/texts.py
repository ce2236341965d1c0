"""Keeps texts, and the results of calls to Python, in an area of memory that outlasts a game.

Texts are interned, so two are equal just when their addresses are. A text consists of its serial
number and its digest (both 0 unless it is a constant), its length, and its letters. The results of
calls are cached in a table, in which a new answer simply replaces an old one.
"""

from longodds.compiler.llvm.builder import Code, Memory, Word

SERIAL, DIGEST, LETTERS, TEXT_HEADER = range(4)
MAX_LETTERS = 1 << 16
# An answer has the function's number, its arguments, and last the tag and bits of its result.
ANSWER_WORDS = 8
ANSWER_TAG, ANSWER_BITS = ANSWER_WORDS - 2, ANSWER_WORDS - 1

_OWNER, _COUNT, _TOP, _TABLE = range(4)
_SLOTS, _ANSWER_BITS = 1 << 17, 14
MAX_CONSTANTS = _SLOTS // 4
_ANSWERS = _TABLE + _SLOTS
_STORE = _ANSWERS + (ANSWER_WORDS << _ANSWER_BITS)
_STORE_WORDS = 1 << 20
AREA_WORDS = _STORE + _STORE_WORDS + MAX_LETTERS
_MIX = -0x61C8864680B583EB


def text_length(text: Word) -> Word:
    """Returns the number of letters in the text at this address."""
    return text.memory("i64")[LETTERS]


def letters(text: Word) -> Memory:
    """Returns the letters of the text at this address, as 32-bit code points."""
    return text.memory("i64").after(TEXT_HEADER).viewed("i32")


def find_text(code: Code) -> None:
    """Writes a function that interns a text, and returns the address of the interned copy."""
    area, text = code.parameters
    table, length, mixed = area.memory("i64").after(_TABLE), text_length(text), code.slot(1)
    with code.counting(0, length) as at:
        mixed.value = (mixed.value + letters(text)[at].to("i64")) * _MIX
    slot = code.slot(mixed.value >> 40)
    with code.loop() as vacant:
        slot.value &= _SLOTS - 1
        other, differs = table[slot.value], code.label()
        code.jump_if(other.equals(0), vacant)
        with code.when(text_length(other).equals(length)):
            with code.counting(0, length) as at:
                code.jump_if(letters(other)[at].differs(letters(text)[at]), differs)
            code.give(other)
        code.place(differs)
        slot.value += 1
    table[slot.value] = text
    area.memory("i64")[_COUNT] += 1
    code.give(text)


def keep_text(code: Code) -> None:
    """Writes a function that interns the text at `next_text`, or returns 0 if there is no room."""
    (area,) = code.parameters
    words = area.memory("i64")
    text = words[_TOP]
    with code.when(_is_fuller_than(words, 3, 4)):
        code.give(0)
    text.memory("i64")[SERIAL] = text.memory("i64")[DIGEST] = 0
    kept = code.call(code.module.once(find_text, 2), area, text)
    with code.when(kept.equals(text)):
        words[_TOP] = text + (text_length(text) * 4 + (8 * TEXT_HEADER + 7) & -8)
    code.give(kept)


def join_texts(code: Code) -> None:
    """Writes a function that returns two texts joined and interned, or 0 if there is no room."""
    area, left, right = code.parameters
    text, lengths = area.memory("i64")[_TOP], (text_length(left), text_length(right))
    with code.when(lengths[0] + lengths[1] > MAX_LETTERS):
        code.give(0)
    text.memory("i64")[LETTERS] = lengths[0] + lengths[1]
    code.copy(letters(text), letters(left), lengths[0] * 4)
    code.copy(letters(text).after(lengths[0]), letters(right), lengths[1] * 4)
    code.give(code.call(code.module.once(keep_text, 1), area))


def _is_fuller_than(area: Memory, parts: int, whole: int) -> Word:
    stored = area[_TOP] - area.after(_STORE).address
    return (area[_COUNT] > _SLOTS * parts // whole) | (stored > 8 * _STORE_WORDS * parts // whole)


def is_due_for_tidying(area: Word) -> Word:
    """Returns whether the area is so full that it will be emptied before the next game."""
    return _is_fuller_than(area.memory("i64"), 1, 2)


def write_tidy_texts(code: Code, constants: list[str]) -> None:
    """Writes the function that runs between games, and resets the area to these constants.

    It does so only if the area is filling up, or holds another module's texts.
    """
    (area,) = code.parameters
    words, listed = area.memory("i64"), code.table([*constants, 0], "i64")
    with code.when(words[_OWNER].differs(listed.address) | is_due_for_tidying(area), rarely=True):
        code.clear(words, 8 * _STORE)
        words[_OWNER], words[_TOP] = listed.address, words.after(_STORE).address
        with code.counting(0, len(constants)) as at:
            code.call(code.module.once(find_text, 2), area, listed[at])
    code.give(0)


def answer_for(code: Code, area: Word, key: list[Word]) -> tuple[Memory, Word]:
    """Returns where the answer for a function and its arguments belongs, and if it is there."""
    mixed = code.constant(0)
    for word in key:
        mixed = (mixed ^ mixed >> 32 ^ word) * _MIX
    answer = area.memory("i64", "answers").after(
        (mixed >> 64 - _ANSWER_BITS) * ANSWER_WORDS + _ANSWERS
    )
    found = code.constant(1, "i1")
    for place, word in enumerate(key):
        found &= answer[place].equals(word)
    return answer, found


def next_text(area: Word) -> Word:
    """Returns the address at which a new text is to be written, for `keep_text`."""
    return area.memory("i64")[_TOP]
