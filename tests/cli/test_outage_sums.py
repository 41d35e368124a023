import re

import pytest
from support import pool_of

from condor_lint.model.outage.survival import outages
from condor_lint.report.outages import sums
from condor_lint.report.terminal import Terminal


def lines(folder, submit):
    return list(sums.render(outages(pool_of(folder, submit=submit)), Terminal(False, 200)))


def test_a_sum_that_extends_an_earlier_one_does_not_repeat_its_terms(tmp_path):
    text = lines(tmp_path, "JOB_DEFAULT_LEASE_DURATION = 7200")
    start = text.index("  submit-power-loss")
    assert text[start + 1 : start + 3] == ["      6585  as for submit-restart", "    -   30  stamp not yet on disk"]


@pytest.mark.parametrize(
    "submit",
    ["", "JOB_DEFAULT_LEASE_DURATION = 300", "STARTER_HANDLES_ALIVES = false", "TCP_KEEPALIVE_INTERVAL = -1"],
)
def test_every_column_adds_up(tmp_path, submit):
    total, results = 0, []
    for sign, figure in re.findall(r"(?m)^    ([-+= ]) +([0-9]+)  ", "\n".join(lines(tmp_path, submit))):
        if sign == "=":
            results.append((max(0, total), int(figure)))
        total = {"-": total - int(figure), "+": total + int(figure)}.get(sign, int(figure))
    assert len(results) >= 3 and all(added == shown for added, shown in results)
