"""Short views of what `check` says about scripts, images and manifests."""

import os
from textwrap import dedent

from support import check, found, pool_of

CONFIG_D = "/etc/condor/config.d"


def tidy(files):
    return {name: dedent(text).lstrip("\n") for name, text in files.items()}


def findings(folder, files):
    """The rule, file name, line and column of each error and warning."""
    document = check(folder, tidy(files))
    return [(each["rule"], os.path.basename(each["file"]), each["line"], each["column"]) for each in found(document)]


def values(folder, files, *knobs):
    """For each host, the value of each knob, or None where it is unknown or unset."""
    hosts = pool_of(folder, tidy(files)).seen
    return {host.name: [host.master.value(knob).text for knob in knobs] for host in hosts}


def place_of(text, word):
    """The line and column at which a word first stands."""
    before = dedent(text).lstrip("\n").partition(word)[0]
    return before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
