"""Defines Accordion, or Once in a Lifetime, and attaches its kernels and its narrator."""

from dataclasses import replace

from longodds.catalogue import layouts
from longodds.catalogue.accordion.gpu_kernel import accordion_on_gpu
from longodds.catalogue.accordion.kernel import accordion_kernel
from longodds.catalogue.accordion.narrator import AccordionNarrator
from longodds.catalogue.accordion.rule import accordion
from longodds.catalogue.checks import within_deck
from longodds.engines.exact.budget import Countable
from longodds.engines.replay.narrator import Narration
from longodds.engines.simulate.job import TunedForGpu, VectorKernel
from longodds.errors import BadInput, blaming
from longodds.model.games import Setup, Variants, Wording, as_game
from longodds.model.layouts.layout import Dealing


def _prepare(setup: Setup) -> Setup:
    reach = tuple(sorted(set(setup.options["reach"])))
    if not reach or reach[0] < 1:
        raise BadInput(
            "reach lists how far a pile may move, each 1 or more, such as 1,3", about=["reach"]
        )
    with blaming("reach"):
        within_deck(reach[-1], "the longest reach", setup)
    return replace(setup, options=setup.options | {"reach": reach})


GAME = as_game(
    accordion,
    wording=Wording(
        score_names={
            1: "once in a lifetime",
            2: "legendary",
            3: "exceptional",
            4: "great",
            5: "good",
        }
    ),
    variants=Variants(
        {"prefer": ("near", "far", "choose")},
        _prepare,
        solving={"prefer": "choose"},
        headline_games=5_000_000,
    ),
    extras=(
        Countable(12),
        Dealing(layouts.all_in_rows),
        VectorKernel(accordion_kernel),
        TunedForGpu(accordion_on_gpu),
        Narration(AccordionNarrator),
    ),
)
