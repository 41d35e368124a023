"""What is rendered for one Ansible host is used again for the next, unless a variable differs."""

from support import check, run, write

from condor_lint.sources.extract.ansible import file_tasks

SITE = {
    "hosts": "wn[1:9]\nwn7 base=70\n",
    "group_vars/all.yml": "base: 30\ninterval: '{{ base | int * 2 }}'\nname: 'x-{{ inventory_hostname }}'\n",
    "site.yml": "- hosts: all\n  tasks:\n"
    "  - template: {src: '{{ item }}.j2', dest: '/etc/condor/config.d/{{ item }}'}\n"
    "    loop: [own, common]\n",
    "own.j2": "use ROLE : Execute\nSTARTD_NAME = {{ name }}\n",
    "common.j2": "UPDATE_INTERVAL = {{ interval }}\n",
}


def renderings(monkeypatch):
    calls, render = [], file_tasks.render
    monkeypatch.setattr(file_tasks, "render", lambda *given, **named: calls.append(1) or render(*given, **named))
    return calls


def test_each_host_keeps_its_own_values(tmp_path):
    def values(knob):
        shown = run("show", "--pool", write(tmp_path, SITE), knob, "--format", "json").json
        return {each["host"]: each["value"] for each in shown["values"]}

    assert values("STARTD_NAME") == {f"wn{n}": f"x-wn{n}" for n in range(1, 10)}
    assert values("UPDATE_INTERVAL") == {f"wn{n}": "140" if n == 7 else "60" for n in range(1, 10)}


def test_only_what_differs_is_rendered_again(tmp_path, monkeypatch):
    calls = renderings(monkeypatch)
    check(tmp_path, SITE)
    assert len(calls) == 9 + 2


def test_a_template_past_the_limit_is_tried_for_one_host_only(tmp_path, monkeypatch):
    monkeypatch.setattr("condor_lint.sources.extract.jinja.values._MAX_STEPS", 500)
    calls = renderings(monkeypatch)
    endless = "UPDATE_INTERVAL = {{ name }}{% for i in range(9000) %}{% endfor %}\n"
    document = check(tmp_path, {**SITE, "common.j2": endless})
    assert [each["state"] for each in document["files"] if each["file"].endswith("common.j2")] == ["not-checked"]
    assert len(calls) == 9 + 1
