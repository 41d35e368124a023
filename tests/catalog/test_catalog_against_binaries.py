"""The generated defaults and templates are those inside HTCondor's released programs."""

import re

import pytest

from condor_lint.catalog import catalog_for, parse_version

# The build or the host supplies these, whatever the table says.
BUILD_DEPENDENT = re.compile(r"CONDOR_BUILD_PLATFORM|PYTHON3?_\w+|HAVE_EXT_\w+")


@pytest.fixture
def ask(real_tool, tmp_path):
    config = tmp_path / "condor_config"
    config.write_text("")

    def ask(*arguments):
        result = real_tool.run(list(arguments), config=config)
        assert result.returncode == 0, result.stderr
        return result.stdout.decode()

    return ask


def built_in_defaults(dump):
    """The entries of `-dump -verbose` that come from the table, and the names of those that do not."""
    defaults, others = {}, set()
    entries = re.finditer(r"^([\w.]+) (?:= ?(.*)|@=(\w+)\n((?s:.*?))\n@\3)\n # at: (.*)$", dump, re.MULTILINE)
    for name, line, _, block, origin in (entry.groups() for entry in entries):
        if origin == "<Default>":
            defaults[name.upper()] = line if block is None else block
        else:
            others.add(name.upper())
    return defaults, others


def statements(text):
    lines = (line.strip() for line in text.split("\n"))
    return [line for line in lines if line and not line.startswith("#")]


def test_defaults_are_those_of_the_binary(real_tool, ask):
    catalog = catalog_for(parse_version(real_tool.version))
    real, detected = built_in_defaults(ask("-dump", "-verbose"))
    # The dump shows a TOOL. default in place of the general one.
    hidden = detected | {name.removeprefix("TOOL.") for name in catalog.defaults if name.startswith("TOOL.")}
    real = {name: text for name, text in real.items() if "." not in name}
    ours = {name: text for name, text in catalog.defaults.items() if "." not in name and name not in hidden}

    def comparable(defaults):
        return {name: statements(text) for name, text in defaults.items() if not BUILD_DEPENDENT.fullmatch(name)}

    assert len(real) > 900
    assert comparable(ours) == comparable(real)
    assert not catalog.from_source_only


def test_subsystem_defaults_are_those_of_the_binary(real_tool, ask):
    catalog = catalog_for(parse_version(real_tool.version))
    prefixed = {name: text for name, text in catalog.defaults.items() if name.rpartition(".")[0] in catalog.subsystems}
    assert prefixed
    for name, text in prefixed.items():
        subsystem, knob = name.split(".")
        assert ask("-raw", "-subsystem", subsystem, knob).strip() == text.strip(), name


def test_detected_macros_are_known_names(real_tool, ask):
    catalog = catalog_for(parse_version(real_tool.version))
    _, detected = built_in_defaults(ask("-dump", "-verbose"))
    assert "FULL_HOSTNAME" in detected
    assert [name for name in sorted(detected) if not catalog.knob(name)] == []


def test_templates_are_those_of_the_binary(real_tool, ask):
    templates = catalog_for(parse_version(real_tool.version)).templates
    assert set(templates) >= {"FEATURE", "POLICY", "ROLE", "SECURITY"}
    for category, members in templates.items():
        listed = statements(ask("use", category))[1:]
        assert sorted(listed) == sorted(template.name for template in members.values())
        for template in members.values():
            assert statements(ask("use", f"{category}:{template.name}"))[1:] == statements(template.body), template.name
