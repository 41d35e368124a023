"""The lab's command line: `python -m lab --help`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from lab import LabError
from lab.drawing import draw_trials
from lab.installation import DEFAULT_FOLDER, FOLDER_VARIABLE, VERSIONS, Installation
from lab.replay import replay
from lab.runner import Failure, as_installed, run_trials, stop_on_signals
from lab.table import markdown
from lab.trial import OUTAGES, read_trials


def install(options: argparse.Namespace, versions: Sequence[str] = VERSIONS) -> int:
    installation = Installation.locate(options.folder)
    for version in versions:
        root = installation.root_of(version)
        if not installation.holds(version):
            print(f"installing Debian and HTCondor in {root}", flush=True)
            installation.install(version, options.mirror)
        found = installation.condor_version(version)
        stand_in = "" if found == version else f", and stands in for {version}"
        print(f"HTCondor {found} is installed in {root}{stand_in}", flush=True)
    return 0


def run(options: argparse.Namespace) -> int:
    listed = [trial for path in options.files for trial in read_trials(path)]
    if options.side_by_side < 1:
        raise LabError("--side-by-side must be at least 1")
    installation = Installation.locate(options.folder)
    versions = sorted({version for trial in listed for version in trial.versions.split(",")})
    install(options, versions)
    obstacle = installation.obstacle(versions)
    if obstacle:
        raise LabError(obstacle)
    trials = {trial.id: trial for trial in (as_installed(installation, each).plan() for each in listed)}
    if options.results.exists():
        for result in read_trials(options.results):
            trials.pop(result.id, None)
    print(f"{len(trials)} trials have no result in {options.results} yet", flush=True)
    failures = 0
    with stop_on_signals() as stop, options.results.open("a", buffering=1) as results:
        logs = installation.logs if options.keep_logs else None
        for outcome in run_trials(
            installation, list(trials.values()), side_by_side=options.side_by_side, keep_logs=logs, stop=stop
        ):
            if isinstance(outcome, Failure):
                failures += 1
                print(f"{outcome.trial.id}: no result: {outcome.error}", file=sys.stderr)
            else:
                results.write(outcome.line())
                print(f"{outcome.id}: {'survived' if outcome.survived else 'lost'}", flush=True)
    return 1 if failures else 0


def draw(options: argparse.Namespace) -> int:
    if options.count < 1:
        raise LabError("--count must be at least 1")
    sys.stdout.writelines(trial.line() for trial in draw_trials(options.seed, options.count))
    return 0


def replay_results(options: argparse.Namespace) -> int:
    replays = [replay(trial) for path in options.files for trial in read_trials(path) if trial.scenario in OUTAGES]
    if not replays:
        raise LabError("the files hold no outage trial")
    wrong = [each for each in replays if each.contradicted]
    for each in wrong:
        bounds = each.bounds and f"safe to {each.bounds.safe_seconds}, lost from {each.bounds.lost_seconds}"
        print(f"contradicted ({bounds}): {each.trial.line()}", end="")
    decided = sum(each.predicted in ("safe", "lost") for each in replays)
    print(f"{len(replays)} outages, {decided} inside a bound, {len(wrong)} contradict the model")
    return 1 if wrong else 0


def table(options: argparse.Namespace) -> int:
    print(markdown([trial for path in options.files for trial in read_trials(path)], summary=options.summary), end="")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m lab", description="Outage trials on real HTCondor daemons.")
    commands = parser.add_subparsers(required=True, dest="command")
    place = argparse.ArgumentParser(add_help=False)
    place.add_argument("--folder", type=Path, help=f"the lab's folder (${FOLDER_VARIABLE}, else {DEFAULT_FOLDER})")
    place.add_argument("--mirror", help="the Debian mirror (default: the one this machine's apt uses)")
    files = argparse.ArgumentParser(add_help=False)
    files.add_argument("files", metavar="FILE", type=Path, nargs="+", help="trials, one JSON object a line")

    commands.add_parser("install", parents=[place], help="download the daemons").set_defaults(action=install)
    running = commands.add_parser("run", parents=[place, files], help="run trials, installing the daemons if need be")
    running.add_argument("--results", type=Path, required=True, help="append here; trials already in it are skipped")
    running.add_argument("--side-by-side", type=int, default=64, metavar="N", help="pools at a time (default: 64)")
    running.add_argument("--keep-logs", action="store_true", help="keep each trial's logs in FOLDER/logs/ID/")
    running.set_defaults(action=run)
    drawing = commands.add_parser("draw", help="print random trials that are aimed at the model's bounds")
    drawing.add_argument("--seed", type=int, required=True, help="the same seed gives the same settings")
    drawing.add_argument("--count", type=int, default=160, metavar="N", help="how many (default: 160)")
    drawing.set_defaults(action=draw)
    replaying = commands.add_parser("replay", parents=[files], help="hold the model against results")
    replaying.set_defaults(action=replay_results)
    tabling = commands.add_parser("table", parents=[files], help="print results as Markdown")
    tabling.add_argument("--summary", action="store_true", help="count the outages instead of listing them")
    tabling.set_defaults(action=table)
    return parser


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        status: int = options.action(options)
    except (LabError, OSError) as error:
        print(f"lab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status


if __name__ == "__main__":
    sys.exit(main())
