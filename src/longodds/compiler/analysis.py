"""Defines the `Analysis`, which is all that the compiler makes of a rule."""

from dataclasses import dataclass, field

from longodds.compiler.ir.program import Program, Unsupported
from longodds.model.source import SourceLine


@dataclass
class Analysis:
    """An `Analysis` is all that the compiler makes of a rule.

    Attributes:
        outcome: The rule's program, or else the reason why it has none.
        mistakes: Notices about likely slips in the rule, such as a test that no card can pass.
        prints: The first line on which the rule prints, if there is one.
    """

    outcome: Program | Unsupported
    mistakes: list[str] = field(default_factory=list)
    prints: SourceLine | None = None
