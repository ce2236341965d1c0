"""The findings of `check` as text and JSON."""

from longodds.results.checks import Checks
from longodds.views.export import Json, as_json, document
from longodds.views.report import heading
from longodds.views.terminal import as_text, columns


@as_text.register
def _(checks: Checks) -> str:
    table = columns([("Check", "Result", "Detail"), *checks.findings])
    warnings = sum(finding.verdict == "warning" for finding in checks.findings)
    verdict = "Nothing failed" if checks.passed else "A check failed"
    verdict += f", but see the warning{'s' * (warnings > 1)}" * bool(warnings and checks.passed)
    return f"{heading(checks._setup)}\nSeed {checks.seed}\n\n{table}\n\n{verdict}."


@as_json.register
def _(checks: Checks) -> Json:
    findings = [finding._asdict() for finding in checks.findings]
    return document(checks._setup, seed=checks.seed, passed=checks.passed, checks=findings)
