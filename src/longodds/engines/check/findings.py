"""What `check` found."""

from dataclasses import dataclass
from typing import NamedTuple

from longodds.model.games import Setup
from longodds.results.shown import Shown


class Finding(NamedTuple):
    name: str
    verdict: str  # pass, fail, warning or skipped
    detail: str


@dataclass(frozen=True, repr=False, kw_only=True)
class Checks(Shown):
    setup: Setup
    seed: int
    findings: list[Finding]

    @property
    def passed(self) -> bool:
        """Whether nothing failed. A warning is no failure."""
        return all(finding.verdict != "fail" for finding in self.findings)
