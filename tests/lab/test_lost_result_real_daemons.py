"""The reproduction of docs/lost-result.md. It needs what test_lab_real_daemons.py needs."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lab.installation import VERSIONS
from lab.pool import running_pool

PROJECT = Path(__file__).parents[2]


def test_the_reproduction_loses_the_result_only_after_a_disconnect(installation):
    def reproduce(version, pause):
        with running_pool(installation, version=version) as pool:
            script = (PROJECT / "lab/lost-result.sh").read_text()
            return pool.execute.run("sh", "-c", script, "sh", pause, as_nobody=True, timeout=300)

    with ThreadPoolExecutor(2 * len(VERSIONS)) as threads:
        paused, undisturbed = (threads.map(reproduce, VERSIONS, [pause] * len(VERSIONS)) for pause in ("25", "0"))
    for output in paused:
        assert output.count("Job reconnected") >= 2  # after the pause, and after an upload that failed
        # 23.9.6 gives up after a number of retries that differs from run to run, sometimes later than the script.
        still_retrying = "CondorVersion: 23.9.6" in output and "The result has not arrived" in output
        assert "The result was lost" in output or still_retrying
    assert all("The result arrived" in output for output in undisturbed)
