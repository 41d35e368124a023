"""Every kind of page, opened in a real browser."""

import base64

import pytest
from browser_support import emulate, requests_of, start_chromium
from support import ROOT, run, write

MARKUP = "</code></svg><script>document.title='ran'</script><img src=x.png onerror=alert(1)>"
NAME = '"><img src=y.png>\u202e' + "w" * 120
LOG = f"""\
01/02/25 03:00:00 (1.0) (7): Can no longer talk to condor_starter <10.0.0.1:9618>
01/02/25 03:40:00 (1.0) (7): Reconnect FAILED: Job disconnected too long: JobLeaseDuration (2400 seconds) expired {MARKUP}
"""  # noqa: E501
JOBS = [f"--jobs={ROOT}/examples/workload/{name}.jsonl" for name in ("history", "queue")]
PAGES = {
    "check": ["check"],
    "outages": ["outages"],
    "sheet": ["advise", *JOBS],
    "survive": ["advise", "--survive", "2h"],
    "plan": ["plan", "--outage", "90m", *JOBS],
    "upgrade": ["upgrade", "--condor-version", "8.8", "--to", "25.0"],
    "diagnose": ["diagnose", "ShadowLog", "--pool", "."],
}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with start_chromium(tmp_path_factory.mktemp("profile")) as chromium:
        yield chromium


@pytest.fixture
def page_of(repository, tmp_path_factory):
    lines = f"use ROLE : Submit, Execute\nMAX_JOBS_PER_OWNER = {MARKUP}\ninclude command : {MARKUP}\n"
    write(repository, {f"{NAME}/condor_config": lines + "JOB_DEFAULT_LEASE_DURATION = 3000\n", "ShadowLog": LOG})

    def page(*arguments):
        path = tmp_path_factory.mktemp("pages") / "page.html"
        result = run(*arguments, "--format", "html", "--output", path)
        assert result.status in (0, 1), result.err
        return path

    return page


def brightness(browser, part):
    colour = browser.execute_script(f"return getComputedStyle(document.body).{part}")
    return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / 3


@pytest.mark.parametrize("name", PAGES)
def test_a_page_stands_alone_shows_markup_as_text_and_fits_every_medium(browser, page_of, name):
    page = page_of(*PAGES[name])
    assert requests_of(browser, page) == [page.as_uri()]
    assert browser.get_log("browser") == []  # what the page's policy blocks is logged
    assert browser.title.endswith("condor-lint")
    assert browser.execute_script("return document.querySelectorAll('script, img, a, [onerror]').length") == 0
    text = browser.execute_script("return document.body.innerText")
    assert "</code></svg><script>" in text
    assert "\u202e" not in text
    assert name == "check" or browser.execute_script("return document.querySelectorAll('svg text').length") > 2

    for width, scheme, medium in ((1100, "light", "screen"), (340, "dark", "screen"), (680, "dark", "print")):
        emulate(browser, width, scheme, medium)
        assert browser.execute_script("const e = document.documentElement; return e.scrollWidth - e.clientWidth") == 0
        paper, ink = brightness(browser, "backgroundColor"), brightness(browser, "color")
        assert (ink - paper if (scheme, medium) == ("dark", "screen") else paper - ink) > 150
    assert base64.b64decode(browser.print_page()).startswith(b"%PDF")


def test_a_bar_ends_where_its_axis_says(browser, repository, tmp_path_factory):
    write(repository, submit="JOB_DEFAULT_LEASE_DURATION = 5400")
    page = tmp_path_factory.mktemp("pages") / "page.html"
    run("outages", "--format", "html", "--output", page)
    row = run("outages", "--format", "json").json["outages"][0]
    emulate(browser)
    browser.get(page.as_uri())
    zero, hour, safe, lost = browser.execute_script("""
        const box = (element) => element.getBoundingClientRect();
        const labels = [...document.querySelectorAll('.chart text')];
        const tick = (text) => box(labels.find((each) => each.textContent == text).previousElementSibling).x;
        const [safe, lost] = ['safe', 'lost'].map((fate) => box(document.querySelector(`.chart .${fate}`)));
        return [tick('0'), tick('1 h'), safe.right, lost.left];
    """)
    drawn = [3600 * (x - zero) / (hour - zero) for x in (safe, lost)]
    assert drawn == pytest.approx([row["safe_seconds"], row["lost_seconds"]], abs=15)
