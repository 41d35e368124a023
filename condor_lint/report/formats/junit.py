"""JUnit XML, in the dialect of Jenkins's junit-10.xsd. A test case fails exactly if it makes the exit status 1."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from condor_lint import __version__
from condor_lint.findings import Outcome, Severity
from condor_lint.pool import Pool
from condor_lint.report import text
from condor_lint.report.terminal import UNWRAPPED, printable


def render(
    command: str, outcome: Outcome, pool: Pool, fail_on: Severity, fail_on_unchecked: bool, supplement: Iterable[str]
) -> str:
    suite = Element("testsuite", name=f"condor-lint {command}")
    _add_properties(suite, pool)
    seen: Counter[tuple[str, str]] = Counter()

    def case(group: str, name: str) -> Element:
        """GitLab keeps only one of the cases that share a class and a name."""
        name = printable(name)
        seen[group, name] += 1
        suffix = f" ({seen[group, name]})" if seen[group, name] > 1 else ""
        return SubElement(suite, "testcase", classname=f"condor-lint.{group}", name=name + suffix)

    for finding in outcome.findings:
        test = case(finding.rule, f"{text.place_of(finding)}: {finding.message}")
        if finding.severity.rank >= fail_on.rank:
            failure = SubElement(test, "failure", type=finding.severity.value, message=printable(finding.message))
            failure.text = text.description(finding)
        else:
            _add_output(test, [text.description(finding)])
    for gap in outcome.not_checked:
        verdict = "failure" if fail_on_unchecked else "skipped"
        SubElement(case("not-checked", gap.what), verdict, message=printable(gap.why)).text = text.gap_line(gap)
    # Jenkins fails a report that holds no test.
    closing = [*supplement, *text.caveats(pool, (), UNWRAPPED), text.summary(outcome, pool)]
    _add_output(case("scope", text.scope(pool, len(outcome.not_checked))), closing)
    return _serialized(suite)


def _add_properties(suite: Element, pool: Pool) -> None:
    properties = SubElement(suite, "properties")
    for name, value in (
        ("condor-lint", __version__),
        ("condor_version", ", ".join(map(str, pool.versions))),
        ("hosts", ", ".join(host.name for host in pool.seen)),
    ):
        SubElement(properties, "property", name=name, value=printable(value))


def _add_output(test: Element, lines: Iterable[str]) -> None:
    # GitLab and Jenkins take `[[ATTACHMENT|path]]` in a test's output for a file to publish.
    SubElement(test, "system-out").text = "\n".join(lines).replace("[[ATTACHMENT|", "[\\x5bATTACHMENT|")


def _serialized(suite: Element) -> str:
    paths = {"tests": "testcase", "failures": "testcase/failure"}
    counts = {name: str(len(suite.findall(path))) for name, path in paths.items()}
    suite.attrib.update(counts, errors="0", skipped=str(len(suite.findall("testcase/skipped"))))
    root = Element("testsuites", counts, errors="0", name="condor-lint")
    root.append(suite)
    indent(root)
    # As references, these two cannot start a command in a CI runner's log, and an XML reader sees no difference.
    body = tostring(root, encoding="unicode").replace("[", "&#91;").replace("::", ":&#58;")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'
