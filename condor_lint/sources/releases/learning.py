"""Reads what a release has built in: from its condor_config_val, from saved output of that, or from its bindings."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec

from condor_lint.catalog import DEFAULT_VERSION, Version, catalog_for
from condor_lint.catalog.learnt import Learnt, remember
from condor_lint.decoding import decode
from condor_lint.findings import UsageError
from condor_lint.sources.children import run_child
from condor_lint.sources.classify.dump_headers import is_dump
from condor_lint.sources.dumps.listing import Setter, version_in
from condor_lint.sources.dumps.parsing import parse_dumps

_SECONDS = 30
_NO_CONFIGURATION = {"CONDOR_CONFIG": "/dev/null"}
_DUMP = "CONDOR_CONFIG=/dev/null condor_config_val -dump -verbose"
_LIBRARY = os.path.join(os.path.dirname(__file__), "library.py")


def from_dump(name: str, text: str) -> Learnt:
    """From the output of `-dump -verbose`, which shows no templates. Raises UsageError."""
    listing = parse_dumps(name, text)[0] if is_dump(text) else None
    if listing is None or listing.excerpt or any(item.setter is Setter.UNTOLD for item in listing.items):
        raise UsageError(f"{name} is not the output of `{_DUMP}`")
    if own := next((item for item in listing.items if item.setter is Setter.SITE and item.origin.file), None):
        raise UsageError(
            f"{name} was made with a configuration, whose {own.spelling} hides what is built in; "
            f"save the output of `{_DUMP}`"
        )
    if listing.version is None or listing.gaps or listing.unknown:
        raise UsageError(f"{name} is cut short or damaged; save the output of `{_DUMP}` again")
    known = catalog_for(listing.version).defaults
    defaults = {item.name: item.value for item in listing.items if item.setter is Setter.DEFAULT}
    # A detected value, a variable of the environment or the tool's own default stands in the general default's place.
    hidden = {item.name for item in listing.items if item.setter is not Setter.DEFAULT}
    hidden.update(name.removeprefix("TOOL.") for name in (*known, *defaults) if name.startswith("TOOL."))
    shown = {name: text for name, text in defaults.items() if name not in hidden}
    return Learnt(listing.version, {**{name: known[name] for name in hidden if name in known}, **shown}, None)


def from_tool(program: str) -> Learnt:
    """Runs that condor_config_val with no configuration. Raises UsageError."""
    learnt = from_dump(f"what {program} prints", _output([program, "-dump", "-verbose"]))
    # The tool cannot list its categories, so a new one is not found.
    listed = _sections(program, sorted(catalog_for(Version(*learnt.release)).templates), "accepts")
    titles = [f"{category}:{name}" for category, names in listed.items() for name in names.split()]
    return Learnt(learnt.release, learnt.defaults, _sections(program, titles, "is") if titles else None)


def _sections(program: str, subjects: Sequence[str], verb: str) -> Mapping[str, str]:
    """The indented lines under each heading, such as `use ROLE accepts` or `use ROLE:Submit is`."""
    text = _output([program, *(word for subject in subjects for word in ("use", subject))], may_fail=True)
    parts = re.split(rf"(?m)^use (\S+) {verb}\n", re.sub(r"(?m)^Not defined: use .*\n", "", text))
    return {title: re.sub(r"(?m)^\t", "", body).strip("\n") for title, body in zip(parts[1::2], parts[2::2])}


def from_bindings() -> Learnt:
    """From the `htcondor` wheel that is installed beside condor-lint. Raises UsageError."""
    spec = find_spec("htcondor2")
    folder = os.path.dirname(os.path.dirname(spec.origin)) if spec and spec.origin else ""
    if not os.path.isdir(os.path.join(folder, "htcondor.libs")):
        raise UsageError("HTCondor's bindings were not installed by pip, so learn from its condor_config_val instead")
    built = json.loads(_output([sys.executable, _LIBRARY, folder, *sorted(catalog_for(DEFAULT_VERSION).subsystems)]))
    version = version_in(built["version"])
    if version is None:
        raise UsageError(f"the bindings give no version of HTCondor: {built['version']!r}")
    return Learnt(version, built["defaults"], built["templates"])


def learn_if_installed(versions: Collection[Version | None], program: str | None = None) -> None:
    """Learns one of these releases, if it is not known yet and that program, or else the bindings, are of it.

    A failure is no error: the release stays unknown, and the report says what follows from that.
    """
    wanted = {version for version in versions if version and not catalog_for(version).knows_templates}
    if wanted:
        with suppress(UsageError):
            learnt = from_tool(program) if program else from_bindings()
            if learnt.release in wanted:
                remember(learnt)


def _output(command: Sequence[str], *, may_fail: bool = False) -> str:
    name = "the reader of the bindings' library" if _LIBRARY in command else command[0]
    try:
        ended = run_child(command, _SECONDS, environment=_NO_CONFIGURATION)
    except TimeoutError:
        raise UsageError(f"{name} did not finish in {_SECONDS} s") from None
    except OSError as error:
        raise UsageError(f"{name} cannot be started: {error.strerror}") from None
    if ended.status < 0 or (ended.status and not may_fail):
        said = ended.errors.strip().rpartition("\n")[2]
        raise UsageError(f"{name} failed: {said or f'exit status {ended.status}'}")
    return decode(ended.output)
