"""Runs one harness under atheris: python -m fuzz HARNESS FOLDER [--minutes N]."""

from __future__ import annotations

import argparse
import hashlib
import multiprocessing
import os
import signal
import sys
import tempfile
import traceback
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from random import Random
from typing import TYPE_CHECKING

import atheris

if TYPE_CHECKING:
    from fuzz.harness import Harness

_HANG_SECONDS = 10  # of CPU time, so that a busy machine is no hang


class Hang(BaseException):
    """No Exception, so that nothing in condor-lint can catch it."""


def _hang(*_: object) -> None:
    raise Hang


def _instrumented(name: str) -> Harness:
    with atheris.instrument_imports(include=["condor_lint"], exclude=["condor_lint.catalog"]):
        package = import_module("condor_lint")
        for module in walk_packages(package.__path__, "condor_lint."):
            if not module.name.endswith("__main__"):
                import_module(module.name)
    harness: Harness = import_module(f"fuzz.{name}").HARNESS
    return harness


def _try(harness: Harness, data: bytes, faults: Path) -> None:
    """Keeps the shortest input for each place that fails, and goes on, so that one run finds many faults."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            signal.setitimer(signal.ITIMER_PROF, _HANG_SECONDS)
            harness.exercise(data, Path(folder))
        except (Exception, Hang) as error:
            signal.setitimer(signal.ITIMER_PROF, 0)
            place = traceback.extract_tb(error.__traceback__)[-2 if isinstance(error, Hang) else -1]
            kept = faults / f"{type(error).__name__}-{Path(place.filename).stem}-{place.name.strip('<>')}.input"
            if not kept.exists() or len(data) < kept.stat().st_size:
                kept.write_bytes(data)
                kept.with_suffix(".txt").write_text(traceback.format_exc(), "utf-8", "backslashreplace")
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)


def _fuzz(name: str, corpus: Path, faults: Path, minutes: float) -> None:
    harness = _instrumented(name)
    for folder in (corpus, faults):
        folder.mkdir(parents=True, exist_ok=True)
    for seed in harness.seeds():
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

    def mutate(data: bytes, longest: int, seed: int) -> bytes:
        random = Random(seed)
        mutated = harness.with_new_lines(data, random) if random.random() < 0.6 else atheris.Mutate(data, longest)
        return bytes(mutated[:longest])

    signal.signal(signal.SIGPROF, _hang)
    flags = [
        f"-dict={Path(__file__).parent / 'dictionaries' / harness.name}.dict",
        f"-max_total_time={round(minutes * 60)}",
        f"-artifact_prefix={faults}/",
        *("-max_len=12000", "-len_control=0", "-rss_limit_mb=2048", "-timeout=120", "-report_slow_units=120"),
        "-print_final_stats=1",
    ]
    atheris.Setup([sys.argv[0], str(corpus), *flags], lambda data: _try(harness, data, faults), custom_mutator=mutate)
    atheris.Fuzz()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harness", choices=("ansible", "configuration", "containers", "dump", "log", "templates"))
    parser.add_argument("folder", type=Path, help="where the corpus and the faults are kept")
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    faults = options.folder / "faults"
    # libFuzzer ends its process without returning to Python.
    arguments = (options.harness, options.folder / "corpus", faults, options.minutes)
    fuzzer = multiprocessing.get_context("fork").Process(target=_fuzz, args=arguments)
    fuzzer.start()
    fuzzer.join()
    found = sorted(path.name for path in faults.glob("*") if path.suffix != ".txt")
    seconds = os.times().children_user + os.times().children_system
    print(f"{seconds:.0f} s of CPU time; faults in {faults}: {len(found)}", *found, sep="\n")
    sys.exit(1 if found or fuzzer.exitcode else 0)


if __name__ == "__main__":
    main()
