"""Kubernetes manifests and cloud-init user data."""

import pytest
from contained import CONFIG_D, findings, place_of, values
from support import check, run

MAP = """
    kind: ConfigMap
    metadata: {name: site}
    data:
      10-role.conf: |
        use ROLE : Execute
        NUM_CPUS = 2
      local: "UPDATE_INTERVAL = 60\\n"
      unused.conf: NUM_CPUS = 64
    """
POD = f"""
    kind: Deployment
    metadata: {{name: worker}}
    spec:
      template:
        spec:
          volumes:
            - name: files
              configMap: {{name: site, items: [{{key: 10-role.conf, path: 10-role.conf}}]}}
            - {{name: all, configMap: {{name: site}}}}
          containers:
            - name: condor
              image: example/worker
              volumeMounts:
                - {{name: files, mountPath: {CONFIG_D}}}
                - {{name: all, mountPath: /etc/condor/condor_config.local, subPath: local}}
              env:
                - {{name: SITE, value: cm}}
                - {{name: _CONDOR_CONDOR_HOST, value: $(SITE).example.org}}
                - {{name: _CONDOR_RESERVED_MEMORY, value: $(NUM_CPUS)00}}
                - name: _CONDOR_MEMORY
                  valueFrom: {{resourceFieldRef: {{resource: limits.memory}}}}
              command: [sh, -c]
              args: ['echo "UID_DOMAIN = $SITE" >> /etc/condor/condor_config.local; exec condor_master -f']
    """


def test_a_container_is_a_host_of_what_it_mounts_sets_and_writes(tmp_path):
    knobs = ("NUM_CPUS", "UPDATE_INTERVAL", "CONDOR_HOST", "RESERVED_MEMORY", "MEMORY", "UID_DOMAIN")
    found = values(tmp_path, {"map.yaml": MAP, "pod.yaml": POD}, *knobs)
    assert found["worker"] == ["2", "60", "cm.example.org", "200", None, "cm"]
    assert findings(tmp_path, {}) == []


def test_kustomize_mounts_files_of_the_repository(tmp_path):
    files = {
        "pod.yaml": POD,
        "kustomization.yaml": "configMapGenerator:\n  - name: site\n    files: [10-role.conf=conf/role]\n",
        "conf/role": "use ROLE : Execute\nNUM_CPUS = 3\n",
    }
    assert values(tmp_path, files, "NUM_CPUS") == {"worker": ["3"]}


def test_an_init_container_fills_a_volume_for_the_others(tmp_path):
    pod = f"""
        kind: Pod
        metadata: {{name: worker}}
        spec:
          volumes: [{{name: shared, emptyDir: {{}}}}]
          initContainers:
            - command: [sh, -c, "echo 'NUM_CPUS = 5' > /out/50-cpus"]
              volumeMounts: [{{name: shared, mountPath: /out}}]
          containers:
            - volumeMounts: [{{name: shared, mountPath: {CONFIG_D}}}]
        """
    assert values(tmp_path, {"pod.yaml": pod}, "NUM_CPUS") == {"worker": ["5"]}


def test_keys_that_nothing_mounts_are_not_checked_against_each_other(tmp_path):
    text = "kind: ConfigMap\nmetadata: {name: condor}\ndata:\n  cm.conf: DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR\n"
    assert findings(tmp_path, {"map.yaml": text + "  worker.conf: DAEMON_LIST = MASTER STARTD\n"}) == []


@pytest.mark.parametrize(
    "text",
    [
        "kind: ConfigMap\nmetadata: {name: condor}\ndata:\n  50-a.conf: |\n    START = true\n    UPDATE_INTERVL = 60\n",
        'kind: ConfigMap\nmetadata: {name: condor}\ndata:\n  50-a.conf: "START = \\"é\\" == A\\nUPDATE_INTERVL = 60"\n',
        "kind: ConfigMap\ndata:\n  _CONDOR_UPDATE_INTERVL: '60'\n",
        f"kind: ConfigMap\ndata:\n  start.sh: |\n    echo 'UPDATE_INTERVL = 60' > {CONFIG_D}/50-a\n",
        "kind: Pod\nspec:\n  containers:\n    - env:\n        - name: _CONDOR_UPDATE_INTERVL\n          value: '60'\n",
        f"#cloud-config\nwrite_files:\n  - path: {CONFIG_D}/50-a\n    content: |\n      UPDATE_INTERVL = 60\n",
        f"#cloud-config\nruncmd:\n  - cd {CONFIG_D}\n  - echo 'UPDATE_INTERVL = 60' > 50-a\n",
        f"#cloud-config\nruncmd:\n  - [sh, -c, 'echo ''UPDATE_INTERVL = 60'' > {CONFIG_D}/50-a']\n",
    ],
)
def test_a_misspelt_knob_is_found_where_it_is_written_and_fixed_there(text, tmp_path):
    expected = ("misspelt-knob", "site.yaml", *place_of(text, "UPDATE_INT"))
    assert expected in findings(tmp_path, {"site.yaml": text})
    run("check", tmp_path, "--fix", "--unsafe-fixes")
    assert (tmp_path / "site.yaml").read_text() == text.replace("INTERVL", "INTERVAL")


def test_cloud_init_writes_its_files_and_then_runs_its_commands(tmp_path):
    text = f"""
        #cloud-config
        runcmd:
          - echo 'NUM_CPUS = $(BASE)0' >> {CONFIG_D}/50-a
        write_files:
          - {{path: {CONFIG_D}/50-a, content: "use ROLE : Execute\\n"}}
          - {{path: {CONFIG_D}/50-a, content: "BASE = 2\\n", append: true}}
        """
    assert values(tmp_path, {"user-data": text}, "NUM_CPUS") == {"user-data": ["20"]}


@pytest.mark.parametrize(
    "text",
    [
        f"#cloud-config\nwrite_files:\n  - {{path: {CONFIG_D}/50-a, encoding: b64, content: QSA9IDEK}}\n",
        f"kind: Pod\nspec: [\nmountPath: {CONFIG_D}\n",
    ],
)
def test_what_cannot_be_read_is_never_called_checked(text, tmp_path):
    files = check(tmp_path, {"site.yaml": text}, execute="")["files"]
    assert [each["state"] != "checked" for each in files if each["file"].endswith("site.yaml")] == [True]


def test_a_macro_that_the_shell_takes_is_reported_in_the_values_file_that_holds_the_script(tmp_path):
    files = {
        "Chart.yaml": "name: pool\nversion: 1\n",
        "values.yaml": f'script: |\n  echo "START = $(START) && true" >> {CONFIG_D}/50-a\n',
        "templates/map.yaml": "kind: ConfigMap # condor\ndata:\n  a.sh: |\n{{ indent 4 .Values.script }}\n",
    }
    assert findings(tmp_path, files) == [("macro-run-by-shell", "values.yaml", 2, 17)]


KUSTOMIZED = {
    "base/pod.yaml": f"""
        kind: Pod
        metadata: {{name: worker}}
        spec:
          volumes: [{{name: files, configMap: {{name: site}}}}]
          containers:
            - env: [{{name: _CONDOR_NUM_CPUS, value: "1"}}]
              envFrom: [{{configMapRef: {{name: variables}}}}]
              volumeMounts: [{{name: files, mountPath: {CONFIG_D}}}]
        """,
    "base/kustomization.yaml": """
        resources: [pod.yaml]
        configMapGenerator:
          - {name: site, files: [10-role.conf]}
          - {name: variables, envs: [.env]}
        """,
    "base/10-role.conf": "use ROLE : Execute\nUPDATE_INTERVAL = 60\n",
    "base/.env": "# in MB\n_CONDOR_MEMORY=100\n",
}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("namespace: production", ["1", "60", "100"]),
        ("patches: [{path: patch.yaml}]", [None, "60", "100"]),
        ("patches: [{patch: '[{op: replace, path: /spec/containers/0/env/0/value}]'}]", [None, "60", None]),
        ("configMapGenerator: [{name: site, behavior: merge, files: [20.conf]}]", ["1", None, "100"]),
        ("configMapGenerator: [{name: variables, behavior: merge, literals: [_CONDOR_MEMORY=5]}]", ["1", "60", None]),
    ],
)
def test_the_values_that_an_overlay_may_change_are_unknown(tmp_path, change, expected):
    overlay = {
        "live/kustomization.yaml": f"resources: [../base]\n{change}\n",
        "live/patch.yaml": "- {op: add, path: /spec/containers/0/env/-, value: {name: _CONDOR_NUM_CPUS, value: '8'}}",
        "live/20.conf": "UPDATE_INTERVAL = 30\n",
    }
    assert values(tmp_path, {**KUSTOMIZED, **overlay}, "NUM_CPUS", "UPDATE_INTERVAL", "MEMORY")["worker"] == expected
    named = [each["what"] for each in check(tmp_path, {})["not_checked"]]
    assert ("what Kustomize changes" in named) is (None in expected)
