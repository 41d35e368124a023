import json

import pytest
from rendering_support import faults, real, sources_of, states
from support import check

from condor_lint.sources.extract.terraform.module import Module
from condor_lint.sources.extract.terraform.syntax import HclParser


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("$(A) $${B} %%{C} 50% $$(D)", "$(A) ${B} %{C} 50% $$(D)"),
        ('${join(", ", ["a", upper("b")])} ${2 * 3 > 5 ? "y" : "n"} ${{a = 1}.a}', "a, B y 1"),
        ("%{ if true ~}\n  A\n%{ else ~}\nB\n%{ endif ~}\nC", "  A\nC"),
        ("%{ for k, v in {b = 1, a = 2} }${k}${v} %{~ endfor }", "a2b1"),
        ("${[for x in y : x if x]} ${a.b[*].c}", "_unknown_ _unknown_"),
    ],
)
def test_the_template_language(tmp_path, template, text):
    module = Module(sources_of(tmp_path, {"a.tftpl": template}), str(tmp_path), {})
    assert str(module.template(f"{tmp_path}/a.tftpl")) == text


def test_both_sides_of_a_directive_are_checked_and_a_hole_is_no_finding(tmp_path):
    template = "use ROLE : Execute\nNUM_CPUS = ${n}\n%{ if a ~}\nRANK = 1\n%{ else ~}\nRANK = (2\n%{ endif ~}\n"
    document = check(tmp_path, {"condor_config.tftpl": template})
    assert faults(document) == [("invalid-expression", "condor_config.tftpl:6")]
    assert states(document) == {"condor_config.tftpl": "partly-checked"}


def test_a_plain_argument_of_templatefile_fills_its_hole(tmp_path):
    files = {
        "main.tf": 'locals {\n  update = "often"\n  text = templatefile("${path.module}/templates/condor.tpl", {\n'
        '    role = "Execute", cpus = var.cpus\n    update = local.update\n  })\n}\n',
        "templates/condor.tpl": "use ROLE : ${role}\nNUM_CPUS = ${cpus}\nUPDATE_INTERVAL = ${update}\n",
    }
    document = check(tmp_path, files)
    assert faults(document) == [("invalid-value", "condor.tpl:3", "main.tf:2")]
    assert [host["roles"] for host in document["hosts"]] == [["execute"]]


def test_cloud_init_in_an_indented_heredoc(tmp_path):
    manifest = """resource "server" "wn" {
  user_data = <<-EOF
    #cloud-config
    write_files:
    - path: /etc/condor/config.d/10.conf
      content: |
        CONDOR_HOST = ${server.cm.network.0.address}
        UPDATE_INTERVALL = 60
  EOF
}
"""
    assert faults(check(tmp_path, {"main.tf": manifest})) == [("misspelt-knob", "main.tf:8")]


@pytest.mark.parametrize(
    ("name", "script"),
    [
        (
            "a.sh.tftpl",
            "#!/bin/sh\ncat >/etc/condor/config.d/9 <<EOF\nCONDOR_HOST = ${cm}\nUPDATE_INTERVALL = 5\nEOF\n",
        ),
        ("a.ps1.tftpl", "$a = 1\n$text = @'\nCONDOR_HOST = ${cm}\nUPDATE_INTERVALL = 5\n'@\n"),
    ],
)
def test_a_script_in_a_template(tmp_path, name, script):
    assert faults(check(tmp_path, {name: script})) == [("misspelt-knob", f"{name}:4")]


KNOWN = """\
$(A) $${B} %%{C} 50% $$(D) ${join(", ", ["a", upper("b"), 3])} ${2 * 3 > 5 && !false ? "y" : "n"} ${{a = 1}.a}
${length([1, 2])} ${lower("A")} ${trimspace(" a ")} ${tostring(true)} ${lookup({a = 1}, "b", 0.5)} ${[7, 8][1] - 9}
%{ if "a" == "A" ~}
no
%{ else ~}
  yes
%{ endif ~}

%{ for k, v in {b = 1, a = 2} }${k}${v} %{~ endfor }
%{ for i, v in ["x", "y"] ~}
  ${i} = "${v}"
%{ endfor ~}
"""


def test_every_value_that_is_known_is_what_opentofu_prints(tmp_path):
    indented = "".join(f"    {line}\n" if line else "\n" for line in KNOWN.splitlines())
    manifest = f'output "heredoc" {{\n  value = <<-END\n{indented}  END\n}}\n'
    manifest += 'output "file" { value = templatefile("a.tftpl", {}) }\n'
    sources = sources_of(tmp_path, {"main.tf": manifest, "a.tftpl": KNOWN})
    real("tofu", "opentofu", "apply", "-auto-approve", cwd=tmp_path)  # it has no provider and no resource
    theirs = json.loads((tmp_path / "terraform.tfstate").read_text())["outputs"]
    module = Module(sources, str(tmp_path), {})
    (_, heredoc), _ = HclParser(f"{tmp_path}/main.tf", sources[f"{tmp_path}/main.tf"]).attributes()
    assert str(module.template(f"{tmp_path}/a.tftpl")) == theirs["file"]["value"]
    assert str(module.evaluate(heredoc)) == theirs["heredoc"]["value"]


@pytest.mark.parametrize(
    ("default", "others", "source"),
    [
        ('"often"', {}, "main.tf:2"),
        ("60", {"pool/terraform.tfvars": 'update = "often"\n'}, "terraform.tfvars:1"),
        ('"often"', {"pool/terraform.tfvars": 'update = "x y"\n', "pool/a.auto.tfvars": "update = 60\n"}, None),
        ('"often"', {"pool/production.tfvars": "update = 60\n"}, None),
        ('"often"', {"site.tf": 'module "pool" {\n  source = "./pool"\n  update = 60\n}\n'}, None),
        ('"often"', {"condor-lint.toml": "[templates.variables]\nupdate = 60\n"}, None),
        ("null", {}, None),
    ],
)
def test_an_input_variable_is_known_unless_something_else_may_set_it(tmp_path, default, others, source):
    files = {
        "pool/main.tf": f'variable "update" {{\n  default = {default}\n}}\n'
        'locals {\n  text = templatefile("condor.tftpl", { update = var.update })\n}\n',
        "pool/condor.tftpl": "use ROLE : Execute\nUPDATE_INTERVAL = ${update}\n",
    }
    expected = [("invalid-value", "condor.tftpl:2", source)] if source else []
    assert faults(check(tmp_path, {**files, **others})) == expected
