import pytest

from scripts.compare_upgrade_values import names_a_command


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("include command : /bin/true", True),
        ("include : /bin/true |", True),
        ("include ifexist command into cache : /bin/true", True),
        ("LOCAL_CONFIG_FILE = \\\n  /bin/true|", True),
        ("include : other.conf\nSTART = true || false", False),
    ],
)
def test_site_that_names_a_command_is_kept_from_the_real_tools(tmp_path, text, refused):
    (tmp_path / "condor_config").write_text(f"{text}\n")
    assert names_a_command(tmp_path) is refused
