import pytest
import yaml
from rendering_support import faults, real, sources_of, states
from support import check, run

from condor_lint.sources.extract.helm.chart import Chart

CHART = "apiVersion: v2\nname: condor\nversion: 1.2.3\nappVersion: '24.0'\n"
VALUES = """\
host: cm.example.org
lease: 2400
memory: 1000000
share: 0.25
zero: 0
empty: ""
enabled: yes
disabled: false
greeting: grüß
daemons: [MASTER, STARTD]
knobs: {UPDATE_INTERVAL: 60, START: "true", A_NAME: 'say "hi"'}
nested: {users: [{name: ann, quota: 2}, {name: bob, quota: 3}]}
extra: |
  CONDOR_HOST = {{ .Values.host }}
  {{- if .Values.enabled }}
  RANK = 1
  {{- end }}
"""
HELPERS = """\
{{/* A comment, with }} in it. */}}
{{- define "name" -}}
{{- default .Chart.Name .Values.override | trunc 4 | trimSuffix "d" -}}
{{- end }}
{{ define "pair" }}{{ .key }}={{ .value }}{{ end }}
"""
KNOWN = r"""
{{ .Values.host }} {{ .Values.lease }} {{ .Values.memory }} {{ .Values.memory | int }} {{ .Values.share }}
{{ .Values.enabled }}|{{ .Values.daemons }}|{{ .Values.greeting }}|{{ $.Chart.AppVersion }}
{{ .Values.zero | default 5 }} {{ .Values.empty | default "x" }} {{ .Values.disabled | default true }}
{{ coalesce .Values.empty .Values.missing "c" }} {{ ternary "a" "b" .Values.disabled }} {{ empty .Values.zero }}
{{ quote .Values.lease }} {{ quote .Values.knobs.A_NAME }} {{ squote .Values.host }} {{ quote .Values.missing }}.
{{ add .Values.lease 1 2 }} {{ sub 1 .Values.lease }} {{ mul .Values.lease "2" }} {{ div -7 2 }} {{ mod -7 2 }}
{{ max 1 .Values.lease }} {{ min 1 2 }} {{ add1 .Values.share }} {{ atoi "12" }} {{ float64 "2.5" }} {{ int64 3.9 }}
{{ printf "%s:%d %v %q %03d %.1f 5%%" .Values.host 9618 .Values.lease "a" 7 .Values.share }}
{{ printf "%d" .Values.lease }} {{ print "a" 1 "b" }} {{ cat "a" 1 "b" }} {{ toString .Values.memory }}
{{ join ", " .Values.daemons | lower }} {{ upper .Values.host }} {{ replace "." "-" .Values.host }} {{ trim " a " }}
{{ trimPrefix "cm." .Values.host }} {{ trimAll "cg" .Values.host }} {{ trunc -3 .Values.host }} {{ repeat 2 "ab" }}
{{ contains "exam" .Values.host }} {{ hasPrefix "x" .Values.host }} {{ hasSuffix "org" .Values.host }}
{{ eq .Values.host "a" "cm.example.org" }} {{ ne 1 2 }} {{ lt (int .Values.lease) 5 }} {{ ge .Values.share 0.25 }}
{{ le 1 1 }} {{ gt "b" "a" }} {{ and 1 0 2 }} {{ or .Values.empty "o" }} {{ not .Values.daemons }} {{ b64enc "abc" }}
{{ len .Values.daemons }} {{ index .Values.daemons 1 }} {{ index .Values "knobs" "START" }} {{ get .Values "none" }}.
{{ hasKey .Values "zero" }} {{ has "STARTD" .Values.daemons }} {{ first .Values.daemons }} {{ last (list 1 2) }}
{{ splitList "." .Values.host | sortAlpha }} {{ concat (tuple 1) (append (until 2) 9) }} {{ untilStep 1 8 3 }}
{{ kindIs "map" .Values.knobs }} {{ kindIs "string" .Values.lease }} {{ base "a/b.conf" }} {{ required "x" 0 }}
{{ if .Values.zero }}a{{ else if .Values.enabled }}b{{ else }}c{{ end }}
{{ with .Values.missing }}a{{ else }}{{ .Values.lease }}{{ end }} {{ with .Values.knobs }}{{ .START }}{{ end }}
{{ range $name, $value := .Values.knobs }}{{ $name }}={{ $value }};{{ end }}
{{ range $i, $u := .Values.nested.users }}{{ if $i }}, {{ end }}{{ .name }}{{ $u.quota }}{{ $.Values.zero }}{{ end }}
{{ range .Values.missing }}a{{ else }}none{{ end }}
{{ range until 9 }}{{ if eq . 1 }}{{ continue }}{{ end }}{{ if eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}
{{ $x := 1 }}{{ if true }}{{ $x = 2 }}{{ end }}{{ $x }}{{ if true }}{{ $x := 3 }}{{ $x }}{{ end }}{{ $x }}
a   {{- " b " -}}   c {{- /* nothing */ -}} d {{ -3 }} {{ `r\n` }}
{{ include "name" . | upper }} {{ template "pair" dict "key" "k" "value" 1 }}
x{{ tpl .Values.extra . | nindent 4 }}y
x{{ .Files.Get "files/10-a.conf" | nindent 4 }}y{{ range .Files.Lines "files/10-a.conf" }}[{{ . }}]{{ end }}
{{ range $path, $_ := .Files.Glob "files/*.conf" }}{{ $path }}{{ end }} {{ .Template.BasePath }}
x{{ toYaml .Values.nested | nindent 4 }}
x{{ (.Files.Glob "files/*").AsConfig | nindent 4 }}
"""


def config_map(text):
    lines = "".join(f"    {line}\n" for line in text.strip().split("\n"))
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: condor}}\ndata:\n  50-site.conf: |\n{lines}"


def chart(text, values="", **more):
    files = {"Chart.yaml": CHART, "values.yaml": values, "templates/map.yaml": config_map(text), **more}
    return {f"chart/{name}": content for name, content in files.items()}


def test_every_value_that_is_known_is_what_helm_prints(tmp_path):
    more = {"templates/_helpers.tpl": HELPERS, "files/10-a.conf": "A = 1\nB = 2\n", "files/deep/b.conf": "C = 3\n"}
    sources = sources_of(tmp_path, chart(KNOWN, VALUES, **more))
    ours = str(Chart(f"{tmp_path}/chart", sources).render(f"{tmp_path}/chart/templates/map.yaml"))
    theirs = real("helm", "kubernetes-helm", "template", "chart", cwd=tmp_path)
    assert ours.splitlines() == theirs.rstrip("\n").splitlines()[2:]


def test_to_yaml_means_what_helms_does(tmp_path):
    template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nall:\n{{ toYaml .Values | indent 2 }}\n"
    values = VALUES.replace("grüß", "'no'") + "odd: ['1', 'a: b', [], {}, [[1, 2]], '# c', \"a\\nb\"]\n"
    sources = sources_of(tmp_path, chart("", values, **{"templates/map.yaml": template}))
    ours = str(Chart(f"{tmp_path}/chart", sources).render(f"{tmp_path}/chart/templates/map.yaml"))
    theirs = real("helm", "kubernetes-helm", "template", "chart", cwd=tmp_path)
    assert yaml.safe_load(ours) == yaml.safe_load(theirs)


def test_a_bad_value_points_at_the_template_and_at_values_yaml(tmp_path):
    files = chart("use ROLE : Execute\nUPDATE_INTERVAL = {{ .Values.update }}", "other: 1\nupdate: often\n")
    assert faults(check(tmp_path, files)) == [("invalid-value", "map.yaml:7", "values.yaml:2")]


@pytest.mark.parametrize("printed", ["{{- .Values.extra | nindent 4 }}", "{{- tpl .Values.extra . | nindent 4 }}"])
def test_a_block_of_values_yaml_is_checked_there(tmp_path, printed):
    files = chart(f"use ROLE : Execute\n{printed}", "extra: |\n  RANK = 0\n  UPDATE_INTERVALL = 60\n")
    assert faults(check(tmp_path, files)) == [("misspelt-knob", "values.yaml:3")]


def test_a_file_of_the_chart_is_checked_in_itself(tmp_path):
    more = {"files/site.conf": "use ROLE : Execute\nUPDATE_INTERVAL = often\n"}
    files = chart('{{- .Files.Get "files/site.conf" | nindent 4 }}', **more)
    assert faults(check(tmp_path, files)) == [("invalid-value", "site.conf:2")]


def test_a_values_file_of_the_settings_outranks_values_yaml(tmp_path):
    files = chart("use ROLE : Execute\nUPDATE_INTERVAL = {{ .Values.a.update }}", "a: {update: 60}\n")
    files |= {"site.yaml": "a:\n  update: often\n", "condor-lint.toml": '[templates]\nvalues_files = ["site.yaml"]\n'}
    assert faults(check(tmp_path, files)) == [("invalid-value", "map.yaml:7", "site.yaml:2")]


def test_holes_and_undecided_branches_cause_no_finding(tmp_path):
    text = """
use ROLE : Execute
CONDOR_HOST = {{ .Release.Name }}-cm
UPDATE_INTERVAL = {{ randNumeric 2 }}
START = Memory > {{ .Values.unset }}
MAX_CLAIM_ALIVES_MISSED = {{ if .Release.IsInstall }}6{{ else }}7{{ end }}
{{- if lookup "v1" "Secret" "" "pool" }}
RANK = 1
{{- else }}
RANK = 2
{{- end }}
{{- $_ := set .Values "number" 5 }}
NUM_CPUS = {{ .Values.number }}
"""
    document = check(tmp_path, chart(text, "number: none\n"))
    assert (faults(document), states(document)["map.yaml"]) == ([], "partly-checked")


def test_a_branch_that_the_values_switch_off_is_still_checked(tmp_path):
    text = "use ROLE : Execute\n{{- if .Values.fast }}\nUPDATE_INTERVALL = 5\n{{- end }}"
    assert faults(check(tmp_path, chart(text, "fast: false\n"))) == [("misspelt-knob", "map.yaml:8")]


def test_a_fix_edits_the_literal_text(tmp_path):
    check(tmp_path, chart("use ROLE : Execute\nUPDATE_INTERVALL = {{ .Values.update }}", "update: 60\n"))
    run("check", tmp_path, "--fix", "--unsafe-fixes")
    assert "    UPDATE_INTERVAL = {{ .Values.update }}\n" in (tmp_path / "chart/templates/map.yaml").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}",
        '{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}',
        '{{ $x := "a" }}{{ range until 99 }}{{ $x = print $x $x }}{{ end }}',
        "{{ $x := list }}{{ range until 99 }}{{ $x = list $x $x }}{{ end }}",
        '{{ repeat 99999999999 "a" }}',
        '{{ indent 99999999999 "a" }}',
        "{{ " + "(" * 5000 + " }}",
        "{{ if true }}",
    ],
    ids=lambda text: text[:30],
)
def test_a_template_past_the_limits_is_not_checked(tmp_path, text):
    document = check(tmp_path, chart(f"CONDOR_HOST = cm\n{text}"), submit="")
    assert states(document) == {"map.yaml": "not-checked", "condor_config": "checked"}


def test_files_outside_the_chart_are_not_read(tmp_path):
    sources = sources_of(tmp_path, {**chart('[{{ .Files.Get "../other" }}]'), "other": "private"})
    assert "[]" in str(Chart(f"{tmp_path}/chart", sources).render(f"{tmp_path}/chart/templates/map.yaml"))


def test_a_block_of_values_yaml_that_is_switched_off_is_still_checked(tmp_path):
    text = "use ROLE : Execute\n{{- if .Values.on }}{{ .Values.extra | nindent 4 }}{{ end }}"
    assert faults(check(tmp_path, chart(text, "extra: |\n  UPDATE_INTERVALL = 60\n"))) == [
        ("misspelt-knob", "values.yaml:2")
    ]


@pytest.mark.parametrize("library", ["lib", "app/charts/lib"])
def test_the_helpers_of_a_library_chart_are_read(tmp_path, library):
    files = {
        "app/Chart.yaml": CHART + "dependencies:\n  - name: lib\n    repository: file://../lib\n",
        "app/values.yaml": "interval: often\n",
        "app/templates/map.yaml": "kind: ConfigMap\nmetadata: {name: condor}\ndata:\n  10-site.conf: |\n"
        '    use ROLE : Execute\n    {{- include "lib.timers" . | nindent 4 }}\n',
        f"{library}/Chart.yaml": "name: lib\ntype: library\n",
        f"{library}/templates/_timers.tpl": '{{- define "lib.timers" -}}\n'
        "UPDATE_INTERVAL = {{ .Values.interval }}\n{{- end -}}\n",
    }
    assert faults(check(tmp_path, files)) == [("invalid-value", "_timers.tpl:2", "values.yaml:1")]
