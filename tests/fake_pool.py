"""A running pool in memory. It takes the place of the child program, so no socket is opened."""

import re
from dataclasses import dataclass, field
from textwrap import dedent
from unittest import mock

from support import run, write

from condor_lint.catalog import catalog_for, parse_version
from condor_lint.language import host_facts
from condor_lint.language.configuration import load
from condor_lint.language.recipe import Facts, Lines, Recipe
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.sources.collector import asking

COLLECTOR = "cm.invalid"
ROLE_TEMPLATES = {
    "schedd": "Submit",
    "startd": "Execute",
    "collector": "CentralManager",
    "negotiator": "CentralManager",
}


@dataclass
class FakeDaemon:
    kind: str
    machine: str
    text: str = ""
    ip: str = "192.0.2.1"
    version: str = "25.0.13"
    ad: dict = field(default_factory=dict)
    queue: tuple = ()  # universe, lease and count
    jobs: dict = field(default_factory=dict)  # the ads of its "queue" and its "history"
    failure: str = ""
    patience: int = 10_000  # how many values there is time for
    requests: int = 0

    @property
    def address(self):
        return f"<{self.ip}:9618?sock={self.kind}_{id(self)}>"

    def advertised(self):
        version = f"$CondorVersion: {self.version} 2026-01-01 $"
        return {
            "Name": self.machine,
            "Machine": self.machine,
            "MyAddress": self.address,
            "CondorVersion": version,
        } | self.ad

    def values(self, turns):
        """As RemoteParam gives them: expanded, with the defaults and the detected values mixed in."""
        version = parse_version(self.version)
        facts = dict.fromkeys(host_facts.ALWAYS_DEFINED - {"SUBSYSTEM", "LOCALNAME"}, "1")
        facts |= {"FULL_HOSTNAME": self.machine, "HOSTNAME": self.machine.split(".")[0], "IP_ADDRESS": self.ip}
        facts |= {"TILDE": "/var/lib/condor", "CONFIG_ROOT": "/etc/condor", "DETECTED_MEMORY": "4096"}
        role = f"use ROLE : {ROLE_TEMPLATES[self.kind]}\n" if self.kind in ROLE_TEMPLATES else ""
        recipe = Recipe((Lines(role + dedent(self.text), ""),), version, facts=Facts(tuple(facts.items())))
        view = load(recipe, self.kind)
        defaults = (name for name, raw in catalog_for(version).defaults.items() if raw and "." not in name)
        names = sorted({*defaults, *facts, *view.history, "SUBSYSTEM"})
        asked = sorted((name for name in names if turns.get(name, 0) is not None), key=lambda name: turns.get(name, 0))
        values = {name: view.lookup(name).sketch.replace(UNKNOWN_PART, "1") for name in asked[: self.patience]}
        self.requests += len(values)
        return {"names": names, "values": values}


def daemons_in(text):
    """From the notation of a rule's example."""
    sections = re.findall(r"^# (\w+) on (\S+) at (\S+)\n([^#]*)", text, re.M)
    return [FakeDaemon(kind, machine, lines, ip) for kind, machine, ip, lines in sections]


def run_against(daemons, *arguments, collector=COLLECTOR):
    def ask(question, seconds):
        if question["ask"] == "ads":
            return {
                kind: [daemon.advertised() for daemon in daemons if daemon.kind == kind.lower()]
                for kind in question["types"]
            }
        (daemon,) = (daemon for daemon in daemons if daemon.address == question["address"])
        if daemon.failure:
            raise asking.NoAnswer(daemon.failure)
        if question["ask"] == "jobs":
            return {"jobs": daemon.jobs.get(question["list"], [])[: question["most"]]}
        return {"kinds": daemon.queue} if question["ask"] == "queue" else daemon.values(question["turns"])

    with mock.patch.object(asking, "ask", ask):
        return run(*arguments, "--collector", collector)


def check_running(folder, daemons, files=None, **roles):
    """The JSON document of `check`, with a repository if any file is given."""
    repository = [write(folder, files, **roles)] if files or roles else []
    return run_against(daemons, "check", *repository, "--format", "json").json
