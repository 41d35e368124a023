"""Measures the misspelt-knob rule both ways: on real knob names with a seeded mistake, and on sites' own macros.

The macros are those of the configurations in each subfolder of FOLDER, judged as if nothing referred to them.
"""

from __future__ import annotations

import argparse
import random
import string
import time
from collections.abc import Callable
from pathlib import Path

from condor_lint.checks.context import Run
from condor_lint.checks.lines import Line
from condor_lint.checks.shared.suggestions import suggest
from condor_lint.checks.shared.unread import names_in_use, template_words
from condor_lint.findings import UsageError
from condor_lint.pool import Role, stock_host
from condor_lint.pool.readers import knob_of
from condor_lint.sources.request import Request, read_pool

Mutation = Callable[[str, random.Random], str]
FILLERS = ("MAX", "JOB", "NUM", "TIME", "CONDOR", "USE", "SECONDS", "ENABLE")


def slip(name: str, chance: random.Random) -> str:
    at, letter = chance.randrange(len(name) - 1), chance.choice(string.ascii_uppercase)
    middle = chance.choice(("", letter, letter + name[at], None))
    return name[:at] + (name[at + 1] + name[at] + name[at + 2 :] if middle is None else middle + name[at + 1 :])


def of_words(change: Callable[[list[str], int, random.Random], list[str]], fewest: int) -> Mutation:
    def mutate(name: str, chance: random.Random) -> str:
        words = name.split("_")
        return "_".join(change(words, chance.randrange(len(words)), chance)) if len(words) >= fewest else name

    return mutate


MUTATIONS: dict[str, Mutation] = {
    "one slip": slip,
    "two slips": lambda name, chance: slip(slip(name, chance), chance) if len(name) > 3 else name,
    "words reordered": of_words(lambda words, _, chance: chance.sample(words, len(words)), 2),
    "word missing": of_words(lambda words, at, _: words[:at] + words[at + 1 :], 3),
    "word extra": of_words(lambda words, at, chance: [*words[:at], chance.choice(FILLERS), *words[at:]], 2),
    "word shortened": of_words(lambda words, at, _: [*words[:at], words[at][:4], *words[at + 1 :]], 2),
}


def recall(seed: int, count: int) -> None:
    host = stock_host(Role.EXECUTE)
    names = sorted(name for name in host.catalog.names - host.catalog.subsystems if len(name) > 2)
    for title, mutate in MUTATIONS.items():
        chance = random.Random(f"{seed} {title}")
        tried = warned = right = hinted = 0
        started = time.process_time()
        while tried < count:
            name = chance.choice(names)
            written = mutate(name, chance)
            if host.catalog.knob(written) or host.catalog.history(written):
                continue
            tried += 1
            meant = None if knob_of(host, written) else suggest(host, written)
            if meant:
                warned += meant.sure
                right += meant.sure and name in meant.names
                hinted += not meant.sure and name in meant.names
        each = (time.process_time() - started) / count * 1000
        print(
            f"{title:16} warned {warned / count:6.1%}, with the right name {right / count:6.1%}; "
            f"only a hint {hinted / count:6.1%}; {each:.2f} ms a name"
        )


def false_alarms(folder: Path) -> None:
    macros: set[str] = set()
    alarms: dict[str, tuple[str, ...]] = {}
    for site in sorted(path for path in folder.iterdir() if path.is_dir()):
        try:
            run = Run(read_pool(Request(paths=(str(site),))))
        except UsageError as error:
            print(f"left out {site.name}: {str(error)[:60]}")
            continue
        for assignment, hosts in run.loaders.items():
            line = Line(hosts[0], assignment)
            catalog = line.host.catalog
            if assignment.origin.use_template or line.name not in names_in_use(run) or catalog.history(line.name):
                continue
            if line.name in template_words(catalog, upgrade=False) or any(Line(h, assignment).knob for h in hosts):
                continue
            macros.add(line.name)
            if (meant := suggest(line.host, line.name)) and meant.sure:
                alarms[line.name] = meant.names
    print(f"{len(alarms)} of {len(macros)} site macros would be warned of if nothing used them")
    for name, meant_names in sorted(alarms.items()):
        print(f"  {name} -> {', '.join(meant_names)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000, help="names for each kind of mistake")
    arguments = parser.parse_args()
    if arguments.count < 1 or (arguments.folder and not arguments.folder.is_dir()):
        parser.error("FOLDER must be a folder, and --count at least 1")
    recall(arguments.seed, arguments.count)
    if arguments.folder:
        false_alarms(arguments.folder)


if __name__ == "__main__":
    main()
