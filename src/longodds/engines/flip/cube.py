"""Where the corners of an N-cube go on paper: small cubes, set out in a grid."""

MAX_DRAWN = 7
_SHIFTS = ((1, 0), (0, 1), (0.46, 0.36), (2.3, 0), (0, 2.2), (5.1, 0), (0, 4.9))


def corner_places(cards: int) -> list[tuple[float, float]]:
    places: list[tuple[float, float]] = [(0, 0)]
    for right, up in _SHIFTS[:cards]:
        places += [(x + right, y + up) for x, y in places]
    return places
