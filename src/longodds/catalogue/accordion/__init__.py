"""Accordion, or Once in a Lifetime."""

from dataclasses import replace

from longodds.catalogue.accordion.kernel import accordion_kernel
from longodds.catalogue.accordion.narrator import AccordionNarrator
from longodds.catalogue.accordion.rule import accordion
from longodds.errors import BadInput
from longodds.rules.game import Setup, as_game


def _prepare(setup: Setup) -> Setup:
    reach = tuple(sorted(set(setup.options["reach"])))
    if not reach or reach[0] < 1:
        raise BadInput("reach lists how far a pile may move, each 1 or more, such as 1,3")
    return replace(setup, options=setup.options | {"reach": reach})


GAME = as_game(
    accordion,
    score_names={1: "once in a lifetime", 2: "legendary", 3: "exceptional", 4: "great", 5: "good"},
    words={"prefer": ("near", "far", "choose")},
    countable=12,
    solve_options={"prefer": "choose"},
    prepare=_prepare,
    kernel=accordion_kernel,
    narrator=AccordionNarrator,
)
