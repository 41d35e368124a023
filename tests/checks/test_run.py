import gc
import weakref

from support import pool_of

from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.engine.run import check_pool


def test_an_answer_is_kept_for_one_run_only(tmp_path):
    pool, answer = pool_of(tmp_path, submit=""), once_per_run(lambda run: object())
    run = Run(pool)
    assert answer(run) is answer(run)
    assert answer(run) is not answer(Run(pool))


def test_a_checked_pool_is_not_kept_in_memory(tmp_path):
    pool = pool_of(tmp_path, submit="JOB_DEFAULT_LEASE_DURATION = 100", execute="UPDATE_INTERVL = 5")
    assert check_pool(pool).findings
    alive = weakref.ref(pool)
    del pool
    gc.collect()
    assert alive() is None


def test_a_short_lease_is_reported_beside_a_worse_pair_that_involves_its_line(tmp_path):
    files = {
        "submit/condor_config": "use ROLE : Submit\nJOB_DEFAULT_LEASE_DURATION = 1000\n",
        "usual/condor_config": "use ROLE : Execute\n",
        "slow/condor_config": "use ROLE : Execute\nSTARTER_UPDATE_INTERVAL = 3000\n",
    }
    found = {finding.rule for finding in check_pool(pool_of(tmp_path, files)).findings}
    assert {"short-lease", "lease-within-update-gap"} <= found
