"""The child process that reads this host through the bindings: given subsystems, it prints JSON.

It imports nothing of condor-lint's, whose own use of the bindings is cut off from the host's configuration.
"""

from __future__ import annotations

import importlib
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

_BARE = Path(__file__).absolute().parents[2] / "language" / "bindings.conf"


def _values(htcondor: Any) -> dict[str, str | None]:
    """None stands for a value that is not UTF-8."""
    values: dict[str, str | None] = {}
    for name in list(htcondor.param.keys()):
        try:
            value = htcondor.param[name]
            values[name] = str(value).lower() if isinstance(value, bool) else str(value)
        except KeyError:
            values[name] = ""
        except UnicodeError:
            values[name] = None
    return values


def _view(htcondor: Any, subsystem: str) -> dict[str, str | None]:
    htcondor.set_subsystem(subsystem)
    htcondor.reload_config()
    return _values(htcondor)


def main(subsystems: list[str]) -> None:
    report = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a `warning` statement or an included command must not write into the report
    htcondor = importlib.import_module("htcondor2")
    views = {subsystem: _view(htcondor, subsystem) for subsystem in subsystems}
    for name in [name for name in os.environ if name.upper().startswith("_CONDOR_")]:
        del os.environ[name]
    os.environ["CONDOR_CONFIG"] = str(_BARE)
    own = dict.fromkeys(re.findall(r"^\w+", _BARE.read_text(), re.M))  # their stock values cannot be seen
    stock = {subsystem: {**_view(htcondor, subsystem), **own} for subsystem in subsystems}
    with report:
        json.dump({"version": htcondor.version(), "views": views, "stock": stock}, report)


if __name__ == "__main__":
    main(sys.argv[1:])
