"""What an answer's `checks` say of its claims."""

from collections.abc import Sequence

from quoth.checks.claims import LocalVerdict
from quoth.core.answer import CheckResult
from quoth.core.strings import Strings


def claim_results(
    checked: Sequence[LocalVerdict], faults: Sequence[tuple[str, str]], strings: Strings
) -> list[CheckResult]:
    """A result named `claims` if prose was checked, and one named `code` if code was.

    `faults` pairs a claim's text with why it fails.
    """
    names = {claim.text: "code" if claim.kind == "code" else "claims" for claim in checked}
    findings: dict[str, list[str]] = {name: [] for name in names.values()}
    for text, why in faults:
        finding = strings("writing.unsupported", claim=text, why=why)
        findings.setdefault(names.get(text, "claims"), []).append(finding)
    return [CheckResult(name, not found, found) for name, found in sorted(findings.items())]
