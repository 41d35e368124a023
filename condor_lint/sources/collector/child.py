"""The program that talks to daemons. It reads one question as JSON, and prints the answer as JSON.

It is a process of its own because the bindings load the user's configuration and credentials, hold the interpreter's
lock while they wait, and may exit. It sends only queries, and imports nothing of condor-lint.
"""

from __future__ import annotations

import importlib
import json
import socket
import sys
import time
from collections import Counter
from typing import Any

_UNDEFINED = "Not defined"  # handle_config_val's answer for a knob that is empty


def _ads(htcondor: Any, question: dict[str, Any]) -> dict[str, Any]:
    collector = htcondor.Collector(question["collector"])
    answer = {}
    for ad_type, (constraint, attributes) in question["types"].items():
        try:
            ads = collector.query(getattr(htcondor.AdTypes, ad_type), constraint, attributes)
        except htcondor.HTCondorException:
            socket.getaddrinfo(question["host"], None)  # a name that does not resolve is the better reason
            raise
        answer[ad_type] = [{name: _text(ad, name) for name in attributes if name in ad} for ad in ads]
    return answer


def _values(htcondor: Any, question: dict[str, Any]) -> dict[str, Any]:
    """Every value is a connection of its own, so the most needed come first and time may end before the rest."""
    remote = htcondor.RemoteParam(_location(question))
    names = [name for name in remote if name]
    turns = question["turns"]
    wanted = [name for name in names if turns.get(name.upper(), 0) is not None]
    values: dict[str, str | None] = {}
    for name in sorted(wanted, key=lambda name: turns.get(name.upper(), 0)):
        if time.time() > question["until"]:
            break
        try:
            value = remote[name]
        except UnicodeDecodeError as error:
            value = error.object.decode(errors="surrogateescape")
        values[name] = "" if value == _UNDEFINED else value
    return {"names": names, "values": values}


def _queue(htcondor: Any, question: dict[str, Any]) -> dict[str, Any]:
    kinds: Counter[tuple[str | None, ...]] = Counter()
    attributes = ["JobUniverse", "JobLeaseDuration"]

    def count(ad: Any) -> None:
        kinds[tuple(repr(ad.lookup(name)) if name in ad else None for name in attributes)] += 1

    htcondor.Schedd(_location(question)).query("JobStatus == 1 || JobStatus == 2", attributes, callback=count)
    return {"kinds": [[*kind, number] for kind, number in kinds.most_common()]}


def _jobs(htcondor: Any, question: dict[str, Any]) -> dict[str, Any]:
    """Running jobs come first, so that a long queue of idle ones cannot crowd them out."""
    schedd, attributes, most = htcondor.Schedd(_location(question)), question["attributes"], question["most"]
    jobs: list[dict[str, str]] = []

    def keep(ad: Any) -> None:
        jobs.append({name: _text(ad, name) for name in attributes if name in ad})

    if question["list"] == "history":
        for ad in schedd.history("true", attributes, match=most):
            keep(ad)
        return {"jobs": jobs}
    for constraint in ("JobStatus == 2 || JobStatus == 6 || JobStatus == 7", "JobStatus == 1"):
        if len(jobs) < most:
            schedd.query(constraint, attributes, callback=keep, limit=most - len(jobs))
    return {"jobs": jobs}


def _text(ad: Any, name: str) -> str:
    value = ad[name]
    return value if isinstance(value, str) else repr(ad.lookup(name))


def _location(question: dict[str, Any]) -> Any:
    ad = {"MyAddress": question["address"], "CondorVersion": question["version"]}
    return importlib.import_module("classad2").ClassAd(ad)


def main() -> None:
    question = json.load(sys.stdin)
    ask = {"ads": _ads, "values": _values, "queue": _queue, "jobs": _jobs}[question["ask"]]
    try:
        answer = ask(importlib.import_module("htcondor2"), question)
    except socket.gaierror as error:
        answer = {"error": f"its name cannot be resolved ({error.strerror})"}
    except Exception as error:
        answer = {"error": str(error) or type(error).__name__}
    print("\n" + json.dumps(answer))


if __name__ == "__main__":
    main()
