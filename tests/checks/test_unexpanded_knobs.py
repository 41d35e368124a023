import pytest
from support import check, found, run, write

LISTS = {
    "JOB_TRANSFORM": "JOB_TRANSFORM_NAMES",
    "JOB_ROUTER_ROUTE": "JOB_ROUTER_ROUTE_NAMES",
    "JOB_ROUTER_TRANSFORM": "JOB_ROUTER_PRE_ROUTE_TRANSFORM_NAMES",
    "SUBMIT_TEMPLATE": "SUBMIT_TEMPLATE_NAMES",
    "FORWARD_AD_TRANSFORM": "FORWARD_AD_TRANSFORM_NAMES",
    "JOB_EXECUTION_TRANSFORM": "JOB_EXECUTION_TRANSFORM_NAMES",
}
DAEMONS = "DAEMON_LIST = MASTER SCHEDD JOB_ROUTER COLLECTOR STARTD\n"


def script(body, family="JOB_TRANSFORM"):
    """Its body starts on its third line."""
    return f"{LISTS[family]} = A\n{family}_A @=end\n{body}\n@end\n"


def verdicts(tmp_path, text, version=None):
    document = check(tmp_path, None, version, submit=text)
    return [(each["rule"], each["severity"], each["line"]) for each in found(document)]


@pytest.mark.parametrize("family", LISTS)
@pytest.mark.parametrize(
    ("macros", "body"),
    [
        ("", "EVALMACRO mem = RequestMemory * 2\nSET MaxMem $INT(mem)"),
        ("", "SET MaxMem $INT(MY.RequestMemory)"),
        ("", "SET X $(FROM_ANOTHER) + $(MY.Y:-1)"),
        ("TWICE = $INT(mem)", "EVALMACRO mem = RequestMemory * 2\nSET MaxMem $(TWICE)"),
        ("INNER = $REAL(MY.RequestMemory)\nOUTER = $(INNER) + 1", "SET MaxMem $(OUTER)"),
        ("MEMORY_LIMIT = $(mem) * 2", "mem = 4\nSET MaxMem $(MEMORY_LIMIT)"),
        ("mem = large\nWHOLE = $INT(mem)", "mem = 4\nSET MaxMem $(WHOLE)"),
        ("P = $(Q)\nQ = $(P)", "P = 1\nSET X $(Q)"),
    ],
)
def test_what_a_job_will_supply_is_not_missed(tmp_path, family, macros, body):
    assert verdicts(tmp_path, DAEMONS + script(body, family) + macros) == []


@pytest.mark.parametrize(
    "text",
    [
        "JOB_TRANSFORM_OFF = SET X $INT(mem)",
        "JOB_TRANSFORM_NAMES = A\nSCHEDD.JOB_TRANSFORM_A = SET X $INT(MY.Y)",
        f"TWICE = $INT(mem)\nif defined IS_SUBMIT\n{script('SET X $(TWICE)')}endif",
    ],
)
def test_nor_when_the_transform_is_unlisted_prefixed_or_in_a_branch(tmp_path, text):
    assert verdicts(tmp_path, text) == []


@pytest.mark.parametrize(
    ("text", "rule", "severity"),
    [
        ("JOB_TRANSFORM_A = [ set_X = $INT(mem); ]\nJOB_TRANSFORM_NAMES = A", "failing-function", "error"),
        ("JOB_TRANSFORM_NAMES = $INT(mem)", "failing-function", "error"),
        ("N = $INT(WORD)\nWORD = many\n" + script("SET X $(N)"), "failing-function", "warning"),
        ("N = $INT(mem)\nMAX_JOBS_RUNNING = $(N)\n" + script("mem = 1\nSET X $(N)"), "failing-function", "error"),
        ("P = $(Q)\nQ = $(P)\n" + script("SET X $(Q)"), "macro-cycle", "error"),
    ],
)
def test_what_no_job_can_mend_is_still_found(tmp_path, text, rule, severity):
    assert verdicts(tmp_path, text) == [(rule, severity, 2)]


def test_show_replaces_only_what_is_the_same_for_every_job(tmp_path):
    body = "n = 2\nSET X $INT(MY.Y) + $(n) + $(SITE) + $(SCALED) + $(OTHER:1)"
    write(tmp_path, submit=script(body) + "n = 9\nSITE = 5\nSCALED = $(n) * 2")
    (value,) = run("show", "JOB_TRANSFORM_A", "--pool", tmp_path, "--format", "json").json["values"]
    assert (value["state"], value["value"], value["raw"]) == ("set", body.replace("$(SITE)", "5"), body)


def test_a_function_in_one_step_leaves_the_lease_of_another_known(tmp_path):
    def outages(body):
        write(tmp_path, submit=script(body))
        rows = run("outages", "--pool", tmp_path, "--format", "json").json["outages"]
        return [(each["status"], each["safe_seconds"]) for each in rows]

    assert outages("SET X $INT(MY.Y)\nSET JobLeaseDuration 7200") == outages("SET JobLeaseDuration 7200")
