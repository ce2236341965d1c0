"""Finding a smaller deck that can be counted, for a refusal to suggest."""

import time
from dataclasses import replace

from longodds.engines.exact.budget import Budget, OverBudget
from longodds.engines.exact.engine import count
from longodds.errors import LongoddsError
from longodds.model.games import Setup
from longodds.reporting import Silence, listening

_SECONDS = 2


def smaller_deck(setup: Setup, player: str, budget: Budget, minimize: bool) -> str:
    """A sentence naming the largest deck that a few quick trials could count."""
    pack, fitting = setup.pack, ""
    deadline = time.monotonic() + min(_SECONDS, max(budget.seconds, 0.5))
    suit_counts = [] if pack.names or setup.start else [pack.suits, min(pack.suits, 2)]
    for suits in dict.fromkeys(suit_counts):
        for ranks in range(2, pack.ranks + (suits < pack.suits)):
            share = replace(budget, seconds=(deadline - time.monotonic()) / 2)
            try:
                with listening(Silence()):
                    count(setup.with_deck(ranks, suits), player, share, minimize)
                fitting = f"--ranks {ranks} --suits {suits}" + " --packs 1" * (pack.packs > 1)
            except OverBudget:
                break
            except LongoddsError:  # too small a deck for this rule
                continue
        if fitting:
            return f"A smaller deck fits: {fitting}"
    return "No smaller deck that was tried would fit"
