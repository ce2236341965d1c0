"""The words of memory that the solver and the compiled search share."""

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.int64]

# A job: the addresses of its arrays and of the stop flag, their sizes, the rules, and the answer.
TABLEAU, STOCK, STACK, TABLE, PLACE, STOP = range(6)
COLUMNS, STOCK_CARDS, TABLE_SLOTS = range(6, 9)
RANKS, DRAW, WORRY_BACK, STYLE, LIMIT = range(9, 14)
POSITIONS, DEPTH = range(14, 16)
# The position: the face-up cards, the next card of each suit, and how many the waste has.
FACE_UP, UPCOMING, IN_WASTE = range(16, 19)
JOB_WORDS = 19

LOST, WON, UNDECIDED = range(3)
# Moves: a run that turns a card or clears a column; a column's card up; a talon card down, or up;
# a foundation card back.
SHIFT, UP, TALON_DOWN, TALON_UP, BACK = range(5)
# A frame of the stack: a position, the moves not yet tried (one mask of each kind), the last move.
SHOWN, ANCHORS, NEXT, COUNTS, TALON, WASTE, MOVES = range(7)
MOVE = MOVES + 5
FRAME = MOVE + 1
MAX_DEPTH = 4096
MAX_COLUMNS = 7
UNMOVED = MAX_COLUMNS  # a column's last word: its hidden cards, and the first face-up one
