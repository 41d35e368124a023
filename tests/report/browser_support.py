"""Real Chromium, for pages on disk."""

import json
import os
import shutil

import pytest
from selenium import webdriver

_QUIET = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
)


def start_chromium(profile):
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        required = os.environ.get("CONDOR_LINT_REQUIRE_TOOLS") == "1"
        (pytest.fail if required else pytest.skip)("chromium and chromedriver are not both on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in (*_QUIET, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def emulate(browser, width=1100, scheme="light", medium="screen"):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": medium, "features": features})


def requests_of(browser, page):
    """Opens the page, and returns every address that it asked for, its own included."""
    browser.get(page.as_uri())
    events = (json.loads(entry["message"])["message"] for entry in browser.get_log("performance"))
    sent = (each["params"] for each in events if each["method"] == "Network.requestWillBeSent")
    return [each["request"]["url"] for each in sent if each["documentURL"] == page.as_uri()]
