"""Configurations for the tests of saved output and of the live host, and what is compared between sources."""

from support import run

# It keeps HTCondor's readers away from DNS and from the user's own files.
OFFLINE = "NO_DNS = true\nDEFAULT_DOMAIN_NAME = example.org\nUSER_CONFIG_FILE =\n"

SITE = """\
use ROLE : Submit, Execute, CentralManager
Lease_Minutes = 50
JOB_DEFAULT_LEASE_DURATION = 1
JOB_DEFAULT_LEASE_DURATION = $(Lease_Minutes) * \\
  60
STARTER.STARTER_UPDATE_INTERVAL = 120
ALIVE_INTERVAL = 200
SCHEDD.ALIVE_INTERVAL = $(ALIVE_INTERVAL) + 40
TCP_KEEPALIVE_INTERVAL = 100
Site_Text @=end
  one # = $(Lease_Minutes)
  TWO = 2
@end
Site_Note = a = b # c
"""

NO_LEASE = "use ROLE : Submit, Execute, CentralManager\nJOB_DEFAULT_LEASE_DURATION =\n"


def configuration(folder, text):
    path = folder / "condor_config"
    path.write_bytes((text + OFFLINE).encode("latin-1"))
    return path


def bounds(*source):
    outages = run("outages", *source, "--format", "json").json["outages"]
    return [(each["scenario"], each["status"], each["safe_seconds"], each["lost_seconds"]) for each in outages]


def shown(knob, *source):
    (value,) = run("show", knob, *source, "--format", "json").json["values"]
    return value
