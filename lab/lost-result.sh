#!/bin/sh
# Shows a job that reconnects, runs to its end, and has its result thrown away.
# Run it as an ordinary user on a Linux host with HTCondor's daemons on PATH. It starts a pool of its own on 127.0.0.1.
# Usage: lost-result.sh [PAUSE]   With a PAUSE of 0 nothing disconnects, and the result arrives.
set -eu
pause=${1:-25}
cd "$(mktemp -d)"
mkdir log spool execute
export CONDOR_CONFIG="$PWD/condor_config"
cat >condor_config <<END
RELEASE_DIR = /usr
LIBEXEC = /usr/libexec/condor
LOCAL_DIR = $PWD
LOCAL_CONFIG_DIR =
DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD
NETWORK_INTERFACE = 127.0.0.1
BIND_ALL_INTERFACES = false
NO_DNS = true
DEFAULT_DOMAIN_NAME = example.test
CONDOR_HOST = 127.0.0.1
COLLECTOR_HOST = 127.0.0.1:19618
USE_SHARED_PORT = false
SEC_DEFAULT_AUTHENTICATION = REQUIRED
SEC_DEFAULT_AUTHENTICATION_METHODS = FS
ALLOW_READ = $(id -un)@*
ALLOW_WRITE = \$(ALLOW_READ)
ALLOW_DAEMON = \$(ALLOW_READ)
ALLOW_NEGOTIATOR = \$(ALLOW_READ)
ENABLE_KERNEL_TUNING = false
RUNBENCHMARKS = false
# These only make it quick. Both of the starter's timers are 300 by default.
NEGOTIATOR_INTERVAL = 2
NEGOTIATOR_CYCLE_DELAY = 1
STARTER_UPDATE_INTERVAL = 5
STARTER_UPLOAD_TIMEOUT = 5
END
condor_master -f &
master=$!
trap 'kill -QUIT $master; wait' EXIT

await() {  # a pattern in the job's event log
    timeout 120 sh -c 'until grep -Eq "$1" job.log; do sleep 1; done' sh "$1"
}

timeout 60 sh -c 'until condor_q >/dev/null 2>&1; do sleep 1; done'
condor_submit -terse - <<END
executable = /bin/sh
arguments = "-c 'sleep $((pause + 15)); echo 42 >result'"
transfer_executable = false
should_transfer_files = yes
request_disk = 1
log = job.log
queue
END
await '^001 '

# A paused shadow leaves the starter's update unanswered, as a network outage does.
shadow=$(pgrep --parent "$(pgrep --parent $master condor_schedd)" condor_shadow)
kill -STOP "$shadow"
sleep "$pause"
kill -CONT "$shadow"

# 23.9.6 may go on retrying the upload for many minutes, and until then logs no end.
await '^00[45] ' || :
condor_version | head -n 1
grep -E '^0(0[145]|2[123]) ' job.log | cut -d ' ' -f 1,4- | cut -c 1-70
if [ -f result ]; then
    echo "The result arrived."
elif grep -Eq '^00[45] ' job.log; then
    echo "The result was lost. The logs are in $PWD/log."
else
    echo "The result has not arrived after $(grep -c '^023 ' job.log) reconnects. The logs are in $PWD/log."
fi
