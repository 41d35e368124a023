from support import check

from condor_lint.sources.extract.shell import interpreter

WRITES = "echo 'UPDATE_INTERVAL = 60' > /etc/condor/config.d/50-site\n"


def reasons(document):
    return " ".join(gap["why"] for gap in document["not_checked"])


def test_script_that_takes_too_long_is_not_checked(tmp_path, monkeypatch):
    monkeypatch.setattr(interpreter, "MOST_SECONDS", -1)
    assert "following it takes more than" in reasons(check(tmp_path, {"setup.sh": WRITES}, execute=""))


def test_folder_that_is_copied_into_itself_again_and_again_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.setattr("condor_lint.sources.extract.shell.file_commands._MOST_COPIED", 50)
    copies = "".join(f"cp -r /etc/condor /etc/condor/{number}\n" for number in range(40))
    assert "copies more than 50 files" in reasons(check(tmp_path, {"setup.sh": WRITES + copies}, execute=""))
