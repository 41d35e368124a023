"""A placeholder that a later task or command replaces is no mistake."""

import pytest
from rendering_support import faults
from support import check

PATH = "/etc/condor/config.d/10"


@pytest.mark.parametrize("writer", ["template", "copy"])
@pytest.mark.parametrize(
    "task",
    [
        f"replace: {{path: {PATH}, regexp: FILLME, replace: '60'}}",
        f"lineinfile: {{path: {PATH}, regexp: ^UPDATE_INT, line: UPDATE_INTERVAL = 60}}",
        f"lineinfile: {{path: {PATH}, regexp: ^(UPDATE_INTERVAL), line: '\\1 = 60', backrefs: true}}",
        f"lineinfile: {{path: {PATH}, regexp: FILLME, state: absent}}",
        f"ini_file: {{path: {PATH}, option: UPDATE_INTERVAL, value: 60}}",
        f"shell: sed -i 's/FILLME/{{{{ ansible_x }}}}/' {PATH}",
        "shell: sed -i s/FILLME/60/ /etc/condor/config.d/*",
        f"command: sed -e s/FILLME/60/ --in-place=.old {PATH}",
        f"shell: sed s/FILLME/60/ {PATH} > /tmp/new && mv /tmp/new {PATH}",
        f"command: sh -c 'sed s/FILLME/60/ {PATH} | sponge {PATH}'",
    ],
)
def test_only_the_lines_that_stay_are_judged(tmp_path, writer, task):
    files = {
        "hosts": "wn1\n",
        "site.yml": f"- hosts: all\n  tasks:\n  - {writer}: {{src: pool.conf, dest: {PATH}}}\n  - {task}\n",
        "pool.conf": "use ROLE : Execute\nUPDATE_INTERVAL = FILLME\nSTART = (1\n",
    }
    assert faults(check(tmp_path, files)) == [("invalid-expression", "pool.conf:3")]


@pytest.mark.parametrize(
    "command",
    [
        'find /etc/condor -type f | xargs sed -i "s/FILLME/$I/"',
        'find /etc/condor -type f -exec sed -i "s/FILLME/$I/" {} +',
        f'perl -pi -e "s/FILLME/$I/" {PATH}',
        'for f in /etc/condor/config.d/*; do sed -i "s/FILLME/1/" "$f"; done',
    ],
)
def test_a_start_up_script_may_reach_the_file_in_other_ways(tmp_path, command):
    files = {
        "Dockerfile": f'FROM almalinux:9\nCOPY pool.conf {PATH}\nCOPY start.sh /\nENTRYPOINT ["/start.sh"]\n',
        "start.sh": f"#!/bin/sh\n{command}\nexec condor_master -f\n",
        "pool.conf": "use ROLE : Execute\nUPDATE_INTERVAL = FILLME\nSTART = (1\n",
    }
    assert faults(check(tmp_path, files)) == [("invalid-expression", "pool.conf:3")]


@pytest.mark.parametrize(
    "task",
    [
        f"command: sed -n 's/^UPDATE_INTERVAL = //p' {PATH}",
        f"shell: sed 's/UPDATE_INTERVAL/x/' {PATH} 2>/dev/null | grep -c 60",
    ],
)
def test_a_sed_that_only_prints_changes_nothing(tmp_path, task):
    files = {
        "hosts": "wn1\n",
        "site.yml": f"- hosts: all\n  tasks:\n  - copy: {{src: pool.conf, dest: {PATH}}}\n  - {task}\n",
        "pool.conf": "use ROLE : Execute\nUPDATE_INTERVAL = FILLME\n",
    }
    document = check(tmp_path, files)
    assert faults(document) == [("invalid-value", "pool.conf:2")]
    assert not [each for each in document["not_checked"] if "command" in each["what"]]
