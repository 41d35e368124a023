"""What condor-lint claims that a host gets, against what real ansible-playbook writes over a local connection."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support import ROOT, run, write

from condor_lint.language.records import UNKNOWN_PART
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.extract.ansible.extractor import extract
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.tree.disk import DiskTree
from condor_lint.sources.tree.globs import Exclusions

HOME = "{{ out }}/{{ inventory_hostname }}/etc/condor"
PREPARE = f"""\
- hosts: all
  gather_facts: false
  tasks:
    - file: {{path: "{HOME}/config.d", state: directory}}
"""


def play(folder, out, *arguments):
    """Returns the text of each file that was written, by its path under `out`."""
    tools = os.path.join(os.environ.get("CONDOR_LINT_TOOLS", ""), "ansible-playbook", "bin")
    program = shutil.which("ansible-playbook", path=os.pathsep.join((tools, os.environ["PATH"])))
    if program is None:
        required = os.environ.get("CONDOR_LINT_REQUIRE_TOOLS") == "1"
        (pytest.fail if required else pytest.skip)("ansible-playbook is not installed")
    variables = ("-e", f"out={out} ansible_connection=local ansible_python_interpreter={sys.executable}")
    own = {"ANSIBLE_HOME": f"{out}.home", "ANSIBLE_REMOTE_TMP": f"{out}.tmp", "ANSIBLE_PIPELINING": "1"}
    result = subprocess.run(
        [program, *variables, *arguments, "site.yml"],
        cwd=folder,
        env={**os.environ, **own, "LC_ALL": "C.UTF-8"},
        input="",
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return {str(path.relative_to(out)): path.read_text() for path in out.rglob("*") if path.is_file()}


def claimed(folder):
    survey = Survey(DiskTree([str(folder)]), Exclusions())
    files = list(survey.walk(str(folder)))
    texts = {}
    for host in extract(Scene(survey, files, survey.speaking_of_condor(files))).hosts:
        for each in host.placed:
            path = each.destination.removeprefix(f"{UNKNOWN_PART}/")
            texts[path] = texts.get(path, "") + each.document.text.decode()
    return texts


def assert_agrees(folder, files):
    site = write(folder / "site", files)
    real, ours = play(site, folder / "out"), claimed(site)
    assert real

    def lines(texts):
        marker = re.compile("# (BEGIN|END) ")
        return {path: [each for each in text.splitlines() if not marker.match(each)] for path, text in texts.items()}

    assert lines(ours) == lines(real)


EXPRESSIONS = r"""
number + 1 ;; number / 8 ;; number // 7 ;; number % 7 ;; 2 ** 10 ;; -number ;; "ab" * 2 ;; number ~ "s" ;; nothing
yes_ ;; yes_ | string | lower ;; octal ;; fraction ;; words ;; table ;; words[1:] ;; words[-1] ;; table.a
table["b"].c ;; words | join(", ") ;; ", ".join(words) ;; words | length ;; words | first ;; words | last
words | reverse | list ;; words | sort ;; words | map("upper") | join ;; [1, 1, 2] | unique
[1, [2, [3]]] | flatten ;; [3, 4] | sum ;; [3, 4] | max ;; [3, 4] | min ;; "12" | int + 1 ;; "x" | int
"1.5" | float ;; 2.567 | round(1) ;; 2.1 | round(0, "ceil") ;; absent | default(5) ;; absent.a.b | d("x")
"" | default("e", true) ;; nothing | default("n") ;; table.z | default(0) ;; table.get("z", 4) ;; absent is defined
number is not defined ;; table.a is defined ;; nothing is none ;; "yes" | bool ;; "no" | bool ;; 1 | bool
yes_ | ternary("a", "b") ;; "a" if not yes_ else "b" ;; "" or "x" ;; 1 and 2 ;; "b" in words ;; "z" not in table
1 < number <= 600 ;; text | upper ;; text | title ;; text | replace("o", "0") ;; " a " | trim ;; text.split(" ")
text | split(" ") ;; text.startswith("Hello") ;; "%s-%03d" | format("a", 7) ;; "%s!" % text
"{}:{}".format("a", 1) ;; text | quote ;; "/a/b.c" | basename ;; "/a/b.c" | dirname ;; "b.c" | splitext | first
text | regex_replace("(\\w+) (\\w+)", "\\2 \\1") ;; text | regex_search("w.r") ;; text is match("ello")
text is search("ello") ;; "23.10" is version("23.9", ">") ;; "9.0" is version("10.0", "ge") ;; number is even
words is string ;; table is mapping ;; table | combine({"b": {"d": 3}})
table | combine({"b": {"d": 3}}, recursive=true) ;; table | dict2items | map(attribute="key") | list
table.keys() | list ;; table | to_json ;; people | selectattr("on") | map(attribute="name") | join(",")
people | rejectattr("name", "eq", "x") | list | length ;; words | select("match", "[ab]") | list
range(1, 7, 2) | list ;; people | items2dict(key_name="name", value_name="on")
words | zip([1, 2]) | map("join", "=") | list ;; people | join(",", attribute="name") ;; derived ;; derived + 1
listed | length ;; sentence ;; swapped ;; unsafe ;; folded | length ;; "a\nb" | comment ;; "a\nb" | indent(2)
inventory_hostname ;; inventory_hostname_short ;; group_names ;; groups["pool"] ;; groups.all | length
hostvars[groups.pool[0]].number ;; groups.pool | map("extract", hostvars, "address") | join(",") ;; ini_true
ini_text ;; ini_list | length ;; ini_number + 1
"""
STATEMENTS = """\
{# a comment #}
{% set doubled = number * 2 %}
{% set found = [] %}
{% set total = namespace(sum=0) %}
{% for name, value in table | dictsort if name != "z" %}
{% set _ = found.append(name) %}{% set total.sum = total.sum + loop.index %}
LOOP_{{ name | upper }} = {{ loop.index0 }} {{ loop.first }} {{ loop.last }} {{ loop.length }}
{% else %}
NEVER = 1
{% endfor %}
AFTER = {{ doubled }} {{ found }} {{ total.sum }}
  {% if number > 1000 %}
BIG = 1
  {% elif number > 100 %}
MIDDLE = 1
  {% else %}
SMALL = 1
  {% endif %}
LIST = {% for each in words %}{{ each }}{% if not loop.last %}, {% endif %}{% endfor %}

TRIMMED =   {{- number -}}   s
JOINED = {% if yes_ %}a{% endif %}
NEXT = b
{% raw %}RAW = {{ kept }}{% endraw %}

{% macro knob(name, value=1) -%}
{{ name }} = {{ value }}
{%- endmacro %}
{{ knob("M") }}
{{ knob("N", value=2) }}
{% from "macros.j2" import twice %}
TWICE = {{ twice(4) }}
{% include "part.j2" %}
{% set block %}x{{ number }}{% endset %}
BLOCK = {{ block }}
{% with local = 3 %}WITH = {{ local }}{% endwith %}

{% filter upper %}filtered = yes{% endfilter %}

{{ statements }}
"""
VARIABLES = r"""
number: 600
nothing:
yes_: yes
octal: 010
fraction: 1.50
text: Hello world
words: [b, a, c]
table: {a: 1, b: {c: 2}}
people: [{name: x, "on": true}, {name: y, "on": false}]
derived: "{{ number * 2 }}"
listed: "{{ words + ['d'] }}"
sentence: "{{ text }}, {{ number }} times"
swapped: '{{ text | regex_replace("(\w+) (\w+)", "\2 \1") }}'
unsafe: !unsafe "{{ kept }}"
folded: >
  {{ words }}
statements: |
  FROM_VARIABLE = {{ number }}
  {% if yes_ %}
  ALSO = 1
  {% endif %}
"""


def test_templates_render_alike(tmp_path):
    expressions = [each.strip() for line in EXPRESSIONS.strip().split("\n") for each in line.split(";;")]
    task = f"""
    - template: {{src: "{{{{ item }}}}.j2", dest: "{HOME}/config.d/{{{{ item }}}}"}}
      loop: [expressions, statements, header, windows]
"""
    files = {
        "ansible.cfg": "[defaults]\ninventory = hosts\n",
        "hosts": "[pool]\nwn1.example.org address=a ini_number=4\n"
        "[pool:vars]\nini_true=True\nini_text=true\nini_list=[1, 2]\n",
        "group_vars/all.yml": VARIABLES,
        "site.yml": PREPARE + task,
        "templates/expressions.j2": "".join(f"E{n} = {{{{ {each} }}}}\n" for n, each in enumerate(expressions)),
        "templates/statements.j2": STATEMENTS,
        "templates/macros.j2": "{% macro twice(n) %}{{ n * 2 }}{% endmacro %}",
        "templates/part.j2": "PART = {{ doubled }}\n\n",
        "templates/header.j2": "#jinja2:lstrip_blocks: True, variable_start_string:'[['\n"
        "  {% if 1 %}\nA = [[ 1 }}\n  {% endif %}\n",
        "templates/windows.j2": "A = 1\r\n{% if yes_ %}\r\nB = é{{ number }}\r\n{% endif %}\r\n",
    }
    assert_agrees(tmp_path, files)


LEVELS = """defaults inventory_all inventory_group inventory_all_file playbook_all_file inventory_group_file
playbook_parent_file playbook_group_file playbook_later_group_file playbook_priority_file inventory_host
inventory_host_file playbook_host_file play vars_files role_vars role_entry block task include_vars set_fact
role_parameter include_parameter""".split()  # noqa: SIM905


def test_variables_have_the_same_precedence(tmp_path):
    """Each level sets the variable of every level from itself up, so each variable shows one step of the order."""

    def at(level):
        return "{" + ", ".join(f"v_{name}: {level}" for name in LEVELS[LEVELS.index(level) :]) + "}"

    template = f'- template: {{src: levels.j2, dest: "{HOME}/config.d/NAME"}}\n'
    files = {
        "ansible.cfg": "[defaults]\ninventory = inventory/hosts.yml\n",
        "inventory/hosts.yml": f"""
all:
  vars: {at("inventory_all")}
  children:
    z_parent:
      children:
        b_group: {{vars: {at("inventory_group")}, hosts: {{one: {at("inventory_host")}}}}}
        c_later: {{hosts: {{one: }}}}
        a_priority: {{vars: {{ansible_group_priority: 5}}, hosts: {{one: }}}}
""",
        "inventory/group_vars/all.yml": at("inventory_all_file"),
        "inventory/group_vars/a_priority": at("inventory_group_file"),
        "inventory/host_vars/one.yml": at("inventory_host_file"),
        "group_vars/all/a.yml": at("playbook_all_file"),
        "group_vars/z_parent.yml": at("playbook_parent_file"),
        "group_vars/b_group.yaml": at("playbook_group_file"),
        "group_vars/c_later.yml": at("playbook_later_group_file"),
        "group_vars/a_priority.yml": at("playbook_priority_file"),
        "host_vars/one/main.yml": at("playbook_host_file"),
        "more.yml": at("vars_files"),
        "site.yml": f"""{PREPARE}
- hosts: all
  gather_facts: false
  vars: {at("play")}
  vars_files: [more.yml]
  roles:
    - {{role: condor, vars: {at("role_entry")}, {at("role_parameter")[1:]}
  tasks:
    - template: {{src: roles/condor/templates/levels.j2, dest: "{HOME}/config.d/after"}}
""",
        "roles/condor/defaults/main.yml": at("defaults"),
        "roles/condor/vars/main.yml": at("role_vars"),
        "roles/condor/vars/extra.yml": at("include_vars"),
        "roles/condor/tasks/main.yml": f"""
{template.replace("NAME", "first")}
- include_vars: extra.yml
- set_fact: {at("set_fact")}
- vars: {at("block")}
  block:
    - {{import_tasks: imported.yml, vars: {at("task")}}}
- {{include_tasks: included.yml, vars: {at("include_parameter")}}}
""",
        "roles/condor/tasks/imported.yml": template.replace("NAME", "imported"),
        "roles/condor/tasks/included.yml": template.replace("NAME", "included"),
        "roles/condor/templates/levels.j2": "".join(f"{name} = {{{{ v_{name} }}}}\n" for name in LEVELS),
    }
    assert_agrees(tmp_path, files)


def test_plays_and_modules_write_the_same_files(tmp_path):
    files = {
        "ansible.cfg": "[defaults]\ninventory = hosts.ini\nroles_path = shared\n",
        "hosts.ini": "[cm]\ncm1\n[workers]\nwn[01:02]\n[big]\nwn02 slots=8\n[pool:children]\ncm\nworkers\n",
        "group_vars/all.yml": f'home: "{HOME}"\nknobs: {{UPDATE_INTERVAL: 60, MAX_JOBS_RUNNING: 5}}\n',
        "site.yml": PREPARE + "- import_playbook: plays/pool.yml\n  vars: {imported: 7}\n",
        "plays/pool.yml": """
- hosts: pool:!cm
  gather_facts: false
  roles:
    - {role: worker, when: "slots | default(1) > 1"}
    - base
- hosts: pool[0]
  gather_facts: false
  tasks:
    - include_role: {name: base, tasks_from: edits}
      vars: {interval: 30}
""",
        "shared/base/defaults/main.yml": "interval: 20\nflavour: base\n",
        "shared/base/files/plain": "CONDOR_HOST = cm1\n",
        "shared/base/tasks/main.yml": """
- copy: src=plain dest={{ home }}/config.d/
- ansible.builtin.copy:
    dest: "{{ home }}/config.d/{{ item.key | lower }}"
    content: "{{ item.key }} = {{ item.value }} {{ flavour }} {{ imported }}\\n"
  with_dict: "{{ knobs }}"
  when: item.value > 5
""",
        "shared/base/tasks/edits.yml": """
- copy:
    dest: "{{ home }}/condor_config.local"
    content: |
      A = 1
      B = 2
      C = 3
- lineinfile: path={{ home }}/condor_config.local regexp=^B line="B = {{ interval }}"
- lineinfile: {path: "{{ home }}/condor_config.local", line: "{{ entry }}", insertafter: ^A}
  loop: [C = 3, D = 4]
  loop_control: {loop_var: entry}
- lineinfile: {path: "{{ home }}/condor_config.local", regexp: ^C, state: absent}
- ansible.builtin.blockinfile:
    path: "{{ home }}/condor_config.local"
    block: |
      E = {{ item }}
  with_items: [5, 6]
- blockinfile: {path: "{{ home }}/config.d/new", block: F = 1, create: true}
- copy: {dest: "{{ home }}/config.d/gone", content: G = 1}
- file: path={{ home }}/config.d/gone state=absent
""",
        "shared/worker/meta/main.yml": "dependencies: [base]\n",
        "shared/worker/defaults/main.yml": "flavour: worker\n",
        "shared/worker/tasks/main.yml": """
- action: template src=slots.j2 dest={{ home }}/config.d/slots
""",
        "shared/worker/templates/slots.j2": "NUM_SLOTS = {{ slots }} {{ flavour }} {{ interval }}\n",
    }
    assert_agrees(tmp_path, files)


def test_the_example_has_the_values_that_ansible_writes(tmp_path):
    site = shutil.copytree(ROOT / "examples/ansible", tmp_path / "site")
    written = play(site, tmp_path / "out", "-e", f'{{"condor_folder": "{HOME}"}}')
    real = {
        (path.partition("/")[0], knob, value)
        for path, text in written.items()
        for knob, value in re.findall(r"^(\w+) = (.*)", text, re.M)
    }
    shown = run("show", "--pool", site, "--format", "json").json["values"]
    assert len(real) == 7
    assert {(each["host"], each["knob"], each["value"]) for each in shown if not each["template"]} == real
