"""Formulas against bare arithmetic: python benchmarks/formulas.py (sympy is optional)."""

import math
from fractions import Fraction
from importlib.util import find_spec

import flint
from common import in_new_process, race, report

import longodds


def rook(suits):
    return [math.comb(suits, m) ** 2 * math.factorial(m) for m in range(suits + 1)]


def bare_flint(ranks, suits):
    size, total = ranks * suits, flint.fmpz(0)
    for pinned, ways in enumerate((flint.fmpz_poly(rook(suits)) ** ranks).coeffs()):
        total = total * (size - pinned + 1) + (-ways if pinned % 2 else ways)
    return flint.fmpq(total, math.factorial(size))


def sympy_expand():
    import sympy

    sympy.core.cache.clear_cache()
    x = sympy.Symbol("x")
    return sympy.expand(sum(ways * x**m for m, ways in enumerate(rook(4))) ** 13)


def memory_recurrence(pairs):
    """The mean number of moves, in integers scaled by the factorial of the unseen cards."""
    before, last, orders = {}, {0: 0}, 1  # by pairs left, for two and one fewer unseen cards
    for unseen in range(1, 2 * pairs + 1):
        fewer, orders, now = orders // max(unseen - 1, 1), orders * unseen, {}
        for left in range((unseen + 1) // 2, min(unseen, pairs) + 1):
            known = 2 * left - unseen
            whole = left - known
            now[left] = orders + known * last.get(left - 1, 0) + 2 * whole * known * fewer
            now[left] += 2 * whole * (known + 1) * before.get(left - 1, 0)
            now[left] += 4 * whole * (whole - 1) * before.get(left, 0)
        before, last = last, now
    return Fraction(last[pairs], orders)


def compare_frustration(ranks, suits):
    ours, bare = race(
        lambda: longodds.exact("frustration", ranks=ranks, suits=suits),
        lambda: bare_flint(ranks, suits),
    )
    report(
        f"Frustration {ranks} x {suits}",
        f"{ours / bare:.1f}x bare flint's time ({ours:.2f} s)",
    )


def main():
    compare_frustration(1000, 4)
    compare_frustration(100, 40)
    if find_spec("sympy"):
        ours, theirs = race(lambda: longodds.exact("frustration"), sympy_expand, rounds=2)
        report(
            "Frustration 13 x 4, whole distribution",
            f"{theirs / ours:.0f}x faster than sympy's expand",
        )
    means = []
    ours, plain = race(
        lambda: means.append(longodds.exact("memory", options={"pairs": 1729}).mean),
        lambda: means.append(memory_recurrence(1729)),
        rounds=1,
    )
    assert means[0] == means[1]
    report("Memory, 1729 pairs", f"{plain / ours:.0f}x faster than the recurrence")
    peak, time, _ = in_new_process("longodds.exact('memory', options={'pairs': 100_000})")
    report("Memory, 100,000 pairs", f"{time:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    main()
