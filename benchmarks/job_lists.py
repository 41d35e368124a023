"""Measures `advise --jobs` on a long history: python benchmarks/job_lists.py [--ads N] [FORM...].

Each history is written to the temporary folder, read by the real command, and deleted. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from speed import measure

MOST_SECONDS, MOST_MEGABYTES = 60, 500  # for a million ads; CPU time
Ad = dict[str, object]
# A real history ad has about a hundred attributes, nearly all of which the reader must pass over.
OTHERS: Ad = {f"{word}Attribute{n}": n * 1000 for word in ("Job", "Transfer", "Request", "Bytes") for n in range(22)}


def long_form(ad: Ad) -> str:
    return "".join(f"{name} = {json.dumps(value)}\n" for name, value in ad.items())


def xml_form(ad: Ad) -> str:
    return "".join(f'    <a n="{name}"><i>{value}</i></a>\n' for name, value in ad.items())


def json_form(ad: Ad) -> str:
    return json.dumps(ad)[1:-1]


def job(number: int) -> Ad:
    start, length = 1_790_000_000 + number, 60 + number * 7919 % 20_000
    return {
        "GlobalJobId": f"ap.example.org#{number}.0#{start}",
        "JobStatus": 4,
        "JobUniverse": 5,
        "RequestCpus": 1 + number % 4,
        "JobLeaseDuration": 2400,
        "ShouldTransferFiles": "YES",
        "JobCurrentStartDate": start,
        "CompletionDate": start + length,
        "EnteredCurrentStatus": start + length,
        "RemoteWallClockTime": float(length),
        "NumJobStarts": 1,
        "QDate": start - 60,
    }


# What stands first, how one ad is written, what stands last, and how the other attributes are written.
FORMS: dict[str, tuple[str, Callable[[Ad, str], str], str, Callable[[Ad], str]]] = {
    "long": ("", lambda ad, others: f"{long_form(ad)}{others}\n", "", long_form),
    "jsonl": ("", lambda ad, others: f"{{{json_form(ad)}, {others}}}\n", "", json_form),
    "xml": ("<classads>\n", lambda ad, others: f"<c>\n{xml_form(ad)}{others}</c>\n", "</classads>\n", xml_form),
    "columns": (" ".join(job(0)) + "\n", lambda ad, _: " ".join(map(str, ad.values())) + "\n", "", json_form),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("forms", nargs="*", metavar="FORM", default=list(FORMS), help=", ".join(FORMS))
    parser.add_argument("--ads", type=int, default=1_000_000)
    options = parser.parse_args()
    met = True
    for form in options.forms:
        first, written, last, plain = FORMS[form]
        others = plain(OTHERS)
        with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile("w") as file:
            file.write(first)
            file.writelines(written(job(number), others) for number in range(options.ads))
            print(last, end="", file=file, flush=True)
            command = [sys.executable, "-m", "condor_lint", "advise", "--jobs", file.name]
            cost = measure(command, Path(folder), "CLAIM_WORKLIFE")
        fits = cost.cpu < MOST_SECONDS and cost.megabytes < MOST_MEGABYTES
        print(f"{form}, {options.ads} ads: {cost}: {'met' if fits else 'MISSED'}", flush=True)
        met &= fits
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
