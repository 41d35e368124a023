"""Dockerfiles and Compose files: which host gets which file, and where the findings point."""

import pytest
from contained import CONFIG_D, findings, place_of, values
from support import check

EXECUTE = "use ROLE : Execute\n"


def test_an_image_is_a_host_of_what_it_copies_writes_and_sets(tmp_path):
    files = {
        "worker/Dockerfile": f"""
            ARG OS=almalinux:9
            FROM $OS
            ARG LIFE=600
            ENV D={CONFIG_D} _CONDOR_NUM_CPUS=4 \\
                # a comment between continued lines
                _CONDOR_CONDOR_HOST="$(SITE).example.org"
            COPY --chown=root conf/*.conf $D/
            WORKDIR /etc/condor
            COPY ["local", "condor_config.local"]
            RUN mkdir -p $D && \\
                echo "CLAIM_WORKLIFE = $LIFE" >> $D/10-role.conf && export _CONDOR_MEMORY=1
            COPY start.sh /usr/local/bin/
            ENTRYPOINT ["start.sh"]
            """,
        "worker/conf/10-role.conf": EXECUTE,
        "worker/local": "SITE = cm\nNUM_CPUS = $(DETECTED_CPUS)\n",
        "worker/start.sh": '#!/bin/sh\necho "UPDATE_INTERVAL = 60" > "$D/90-start.conf"\nexec condor_master -f\n',
    }
    knobs = ("NUM_CPUS", "CONDOR_HOST", "CLAIM_WORKLIFE", "UPDATE_INTERVAL", "MEMORY")
    assert list(values(tmp_path, files, *knobs).values()) == [["4", "cm.example.org", "600", "60", None]]


@pytest.mark.parametrize(
    "step",
    [
        "ENV _CONDOR_UPDATE_INTERVL 60",
        "ENV A=b \\\n    _CONDOR_UPDATE_INTERVL=60",
        f"RUN true \\\n && echo 'UPDATE_INTERVL = 60' > {CONFIG_D}/50-a",
        f"RUN printf 'START = true\\n\\\nUPDATE_INTERVL = 60\\n' > {CONFIG_D}/50-a",
        f"RUN cat > {CONFIG_D}/50-a <<EOF\nSTART = true\nUPDATE_INTERVL = 60\nEOF",
        f"RUN <<EOF\nset -e\necho 'UPDATE_INTERVL = 60' > {CONFIG_D}/50-a\nEOF",
        f"COPY <<-EOF {CONFIG_D}/50-a\n\tSTART = $(SITE:true)\n\tUPDATE_INTERVL = 60\n\tEOF",
        f'CMD ["sh", "-c", "echo \\"UPDATE_INTERVL = 60\\" > {CONFIG_D}/50-a; condor_master -f"]',
    ],
)
def test_a_misspelt_knob_is_found_where_it_is_written(step, tmp_path):
    text = f"FROM almalinux:9\n{step}\nUSER condor\n"
    assert findings(tmp_path, {"Dockerfile": text}) == [("misspelt-knob", "Dockerfile", *place_of(text, "UPDATE_INT"))]


def test_stages_and_other_images_of_the_repository_are_inherited(tmp_path):
    files = {
        "build.sh": "docker build -t example/common:1 shared\n",
        "shared/Dockerfile": f"FROM debian\nRUN echo 'CONDOR_HOST = cm' > {CONFIG_D}/10-pool\n",
        "Dockerfile": f"""
            FROM example/common:1 AS site
            ENV _CONDOR_UID_DOMAIN=example.org
            FROM site AS worker
            RUN echo 'use ROLE : Execute' > {CONFIG_D}/20-role
            FROM debian AS copy
            COPY --from=worker {CONFIG_D} {CONFIG_D}
            """,
    }
    found = values(tmp_path, files, "CONDOR_HOST", "UID_DOMAIN")
    assert found == {"worker": ["cm", "example.org"], "copy": ["cm", None]}


def test_the_context_may_lie_above_the_dockerfile_and_leaves_out_what_is_ignored(tmp_path):
    files = {
        "docker/Dockerfile": f"FROM debian\nCOPY conf {CONFIG_D}\n",
        ".dockerignore": "conf/*.md\n",
        "conf/10-role": EXECUTE,
        "conf/notes.md": "These are the notes.\n",
    }
    assert findings(tmp_path, files) == []
    assert list(values(tmp_path, files)) == ["docker"]


@pytest.mark.parametrize(
    ("base", "later", "reported"),
    [
        ("debian", "", True),
        ("example/unseen", "", False),
        ("debian", f"RUN mv {CONFIG_D}/site/* {CONFIG_D}/", False),
        ("debian", "RUN find /etc/condor -name '*.conf' -exec flatten {} +", False),
        ("debian", f"ENV _CONDOR_LOCAL_CONFIG_DIR={CONFIG_D}/site", False),
    ],
)
def test_a_file_copied_out_of_reach_is_reported_unless_it_may_yet_be_read(base, later, reported, tmp_path):
    files = {"Dockerfile": f"FROM {base}\nCOPY conf/ {CONFIG_D}/\n{later}\n", "conf/site/10-role.conf": EXECUTE}
    assert [each[:3] for each in findings(tmp_path, files)] == [("unread-file", "Dockerfile", 2)] * reported


def test_a_default_in_env_is_not_taken_for_what_a_script_sees(tmp_path):
    files = {
        "Dockerfile": "FROM debian\nENV CPUS=unset\nCOPY start.sh /\nCMD /start.sh\n",
        "start.sh": f'#!/bin/sh\necho "NUM_CPUS = $CPUS" > {CONFIG_D}/50-cpus\n',
    }
    assert findings(tmp_path, files) == []


def test_a_service_is_its_image_and_what_compose_adds(tmp_path):
    files = {
        "compose.yaml": f"""
            services:
              worker:
                build: {{context: ., dockerfile: image/Dockerfile, args: [LIFE=900]}}
                env_file: worker.env
                environment:
                  CPUS: 4
                  _CONDOR_CONDOR_HOST: $$(SITE).example.org
                  _CONDOR_MEMORY: ${{MEMORY:-lots}}
                volumes: ["./site.conf:{CONFIG_D}/20-site.conf:ro"]
                configs: [{{source: timers, target: {CONFIG_D}/30-timers.conf}}]
              database:
                image: postgres
            configs:
              timers:
                content: UPDATE_INTERVAL = 60
            """,
        "image/Dockerfile": f"""
            FROM debian
            ARG LIFE=600
            ENV _CONDOR_CLAIM_WORKLIFE=$LIFE
            CMD echo "NUM_CPUS = $CPUS" > {CONFIG_D}/50-cpus
            """,
        "worker.env": '# the pool\n_CONDOR_UID_DOMAIN="example.org"\n',
        "site.conf": f"{EXECUTE}SITE = cm\n",
    }
    knobs = ("CONDOR_HOST", "MEMORY", "UPDATE_INTERVAL", "CLAIM_WORKLIFE", "NUM_CPUS", "UID_DOMAIN")
    assert values(tmp_path, files, *knobs) == {"worker": ["cm.example.org", None, "60", "900", "4", "example.org"]}


@pytest.mark.parametrize(
    "line",
    [
        "environment: [_CONDOR_UPDATE_INTERVL=60]",
        "environment: {_CONDOR_UPDATE_INTERVL: 60}",
        f"command: bash -c \"echo 'UPDATE_INTERVL = $$N' > {CONFIG_D}/50-a\"",
    ],
)
def test_a_misspelt_knob_is_found_in_a_service(line, tmp_path):
    text = f"services:\n  a:\n    image: htcondor/execute\n    {line}\n"
    assert findings(tmp_path, {"compose.yml": text}) == [
        ("misspelt-knob", "compose.yml", *place_of(text, "UPDATE_INT"))
    ]


BASE_SERVICE = f"""
    services:
      worker:
        image: debian
        environment: {{_CONDOR_NUM_CPUS: SETME, _CONDOR_MEMORY: 100}}
        volumes: ["./role.conf:{CONFIG_D}/10-role.conf"]
    """


@pytest.mark.parametrize(("tag", "memory"), [("", "100"), ("!override", None)])
def test_an_override_file_changes_the_service(tmp_path, tag, memory):
    files = {
        "compose.yaml": BASE_SERVICE,
        "compose.override.yml": f"services:\n  worker:\n    environment: {tag} [_CONDOR_NUM_CPUS=4]\n",
        "role.conf": EXECUTE,
    }
    assert values(tmp_path, files, "NUM_CPUS", "MEMORY") == {"worker": ["4", memory]}
    assert findings(tmp_path, {}) == []


def test_a_service_gets_what_it_extends_with_the_paths_of_that_file(tmp_path):
    files = {
        "compose.yaml": """
            services:
              small:
                extends: {file: shared/compose.base.yml, service: worker}
                environment: {_CONDOR_NUM_CPUS: 2}
              large: {extends: small, environment: {_CONDOR_NUM_CPUS: 8}}
            """,
        "shared/compose.base.yml": BASE_SERVICE,
        "shared/role.conf": f"{EXECUTE}UPDATE_INTERVAL = 60\n",
    }
    expected = {"small": ["2", "100", "60"], "large": ["8", "100", "60"]}
    assert values(tmp_path, files, "NUM_CPUS", "MEMORY", "UPDATE_INTERVAL") == expected


@pytest.mark.parametrize(
    ("line", "what"),
    [
        ("extends: {file: gone.yml, service: base}", "what the service base sets"),
        ("extends: worker", "what the service worker sets"),
        ("env_file: .env", "the variables of .env"),
    ],
)
def test_what_a_service_takes_from_outside_the_repository_is_named(tmp_path, line, what):
    text = f"services:\n  worker:\n    image: debian\n    environment: [_CONDOR_NUM_CPUS=2]\n    {line}\n"
    assert what in [each["what"] for each in check(tmp_path, {"compose.yaml": text})["not_checked"]]


@pytest.mark.parametrize("service", ["!reset null", "!override {image: debian, environment: [_CONDOR_MEMORY=4]}"])
def test_an_override_file_may_drop_all_that_a_service_had(tmp_path, service):
    override = f"services:\n  worker: {service}\n  other: {{image: debian, environment: [_CONDOR_MEMORY=4]}}\n"
    files = {"compose.yaml": BASE_SERVICE.replace("SETME", "a b"), "compose.override.yml": override}
    assert findings(tmp_path, files) == []


def test_files_that_extend_each_other_are_still_checked(tmp_path):
    text = "services:\n  n:\n    extends: {{file: {}, service: n}}\n    environment: [_CONDOR_NUM_CPUS=a b]\n"
    files = {"compose.a.yml": text.format("compose.b.yml"), "compose.b.yml": text.format("compose.a.yml")}
    assert {each[0] for each in findings(tmp_path, files)} == {"invalid-value"}
