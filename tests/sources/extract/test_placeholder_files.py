import pytest
from rendering_support import faults, states
from support import check


@pytest.mark.parametrize(
    ("name", "placeholder"),
    [
        ("condor_config", "@UPDATE@"),
        *(("condor_config.template", each) for each in ("${UPDATE}", "$UPDATE", "%%UPDATE%%", "__UPDATE__")),
        ("condor_config.in", "@update@"),
    ],
)
def test_a_placeholder_is_a_hole_and_the_rest_is_checked(tmp_path, name, placeholder):
    document = check(tmp_path, {name: f"use ROLE : Execute\nUPDATE_INTERVAL = {placeholder}\nRANK = ($ENV(A)\n"})
    assert faults(document) == [("invalid-expression", f"{name}:3")]
    assert states(document) == {name: "partly-checked"}


def test_an_identity_or_a_comment_is_no_placeholder(tmp_path):
    text = "use ROLE : Execute\n# @NOTE@\nALLOW_DAEMON = condor@POOL@example.org\n"
    assert states(check(tmp_path, {"condor_config": text})) == {"condor_config": "checked"}


def test_the_settings_can_fill_a_placeholder(tmp_path):
    settings = '[templates.variables]\nUPDATE = "often"\n'
    files = {"condor_config.in": "use ROLE : Execute\nUPDATE_INTERVAL = @UPDATE@\n", "condor-lint.toml": settings}
    assert faults(check(tmp_path, files)) == [("invalid-value", "condor_config.in:2")]


def test_a_macro_of_the_file_without_parentheses_is_no_placeholder(tmp_path):
    text = "use ROLE : Execute\nCONDOR_HOST = $CONDOR_HOST\nSITE_PERIOD = 60\nUPDATE_INTERVAL = $SITE_PERIOD\n"
    assert faults(check(tmp_path, {"condor_config.in": text})) == [("literal-macro", "condor_config.in:4")]
