"""One file of an Ansible repository, through the extractors. An input's first line says which file it is."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from random import Random

from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.extract.jinja.filters import FILTERS, TESTS, TEXT_METHODS
from condor_lint.sources.extract.running import documents_of, run_extractors
from condor_lint.sources.settings.options import TemplateInputs
from condor_lint.sources.tree.disk import DiskTree
from condor_lint.sources.tree.globs import Exclusions
from fuzz.harness import HOME, Harness, run

# Where each seed goes. The input takes the place of one, and the others stand beside it.
_PATHS = {
    "inventory": "hosts",
    "playbook": "site.yml",
    "tasks": "roles/condor/tasks/main.yml",
    "template": "roles/condor/templates/pool.j2",
    "variables": "group_vars/all.yml",
}
_ATOMS = ("lease", "knobs", "names", "extra", "absent", "hostvars", "groups", "item", "none", "-1", "0", "9" * 12)
_LITERALS = ("''", "'a'", "'(a*)*b'", "'%s'", "'{}'", "'\\1'", "[]", "{}", "1.5", "true", "'map'", "'default'")
_FILTERS = (*FILTERS, "map", "select", "selectattr", "default")
_MODULES = ("template", "copy", "lineinfile", "blockinfile", "set_fact", "include_vars", "include_tasks", "import_role")
_ARGUMENTS = ("src", "content", "line", "regexp", "block", "state", "insertafter", "name", "file", "dir", "lease")


@cache
def _seed(name: str) -> bytes:
    return (HOME / "seeds/ansible" / name).read_bytes().partition(b"\n")[2]


def exercise(data: bytes, folder: Path) -> None:
    first, _, content = data.partition(b"\n")
    chosen = next((name for name in _PATHS if name.encode() in first), "template")
    for name, path in _PATHS.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if name == chosen else _seed(name))
    survey = Survey(DiskTree([str(folder)]), Exclusions())
    found = run_extractors(survey, list(survey.walk(str(folder))), TemplateInputs()).found
    for document in (*documents_of(found), *found.spare):
        assert document.source == Path(document.file).read_bytes()
        assert all(0 <= piece.start <= piece.end <= len(document.source) for piece in document.slices)
    if len(data) % 32 == 0:  # the rules take far longer than the extractors
        run("check", folder, "--format", "json")


def _expression(random: Random, depth: int = 2) -> str:
    if depth == 0 or random.random() < 0.2:
        return random.choice(_ATOMS + _LITERALS)
    left, right = _expression(random, depth - 1), _expression(random, depth - 1)
    arguments = random.choice(("", right, f"{right}, {_expression(random, 0)}", f"attribute={right}"))
    return random.choice(
        (
            f"{left} | {random.choice(_FILTERS)}({arguments})",
            f"({left} is {random.choice(list(TESTS))}({arguments}))",
            f"({left}).{random.choice((*TEXT_METHODS, 'get', 'items', 'append', 'update'))}({arguments})",
            f"({left} {random.choice(('+', '*', '**', '%', '~', '/', 'in', '<', 'and', 'or', 'if'))} {right})",
            random.choice((f"({left})[{right}]", f"[{left}, {right}]", f"{{{left}: {right} }}", f"range({left})")),
        )
    )


def _line(random: Random) -> str:
    value = _expression(random)
    task = f"{random.choice(_MODULES)}: {{dest: /etc/condor/config.d/a, {random.choice(_ARGUMENTS)}: "
    return random.choice(
        (
            f"MAX_JOBS_RUNNING = {{{{ {value} }}}}",
            f"{{% if {value} %}}A = 1{{% else %}}{{% set lease = {value} %}}{{% endif %}}",
            f"{{% for item in {value} %}}{{{{ {_expression(random)} }}}}{{% endfor %}}",
            f'{random.choice(_ATOMS[:4])}: "{{{{ {value} }}}}"',
            f'- {task}"{{{{ {value} }}}}"}}',
            f'  {random.choice(("loop", "with_items", "with_dict", "with_fileglob"))}: "{{{{ {value} }}}}"',
            f'  when: "{value}"',
            f"wn[{random.choice(('1:3', 'a:c', '3:1', '1:c'))}] lease={value}",
        )
    )


HARNESS = Harness("ansible", exercise, _line)
