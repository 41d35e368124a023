import pytest
from support import check

WRITES = "echo 'UPDATE_INTERVAL = 60' > /etc/condor/config.d/50-site\n"


def reasons(document):
    return " ".join(gap["why"] for gap in document["not_checked"])


@pytest.mark.parametrize("step", ['echo "$TEXT"', "cat /tmp/text | cat", "sed -i s/a/b/ /tmp/text", "COPY=$TEXT"])
def test_few_steps_that_each_handle_much_text_are_not_followed(tmp_path, monkeypatch, step):
    monkeypatch.setattr("condor_lint.sources.extract.shell.interpreter.MOST_WORK", 100_000)
    for lines, is_refused in ((1, False), (5000, True)):
        script = WRITES + "TEXT='" + "a\n" * lines + '\'\necho "$TEXT" > /tmp/text\n' + f"{step}\n" * 30
        assert ("it handles more text" in reasons(check(tmp_path, {"setup.sh": script}, execute=""))) is is_refused


def test_folder_that_is_copied_into_itself_again_and_again_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.setattr("condor_lint.sources.extract.shell.file_commands._MOST_COPIED", 50)
    copies = "".join(f"cp -r /etc/condor /etc/condor/{number}\n" for number in range(40))
    assert "copies more than 50 files" in reasons(check(tmp_path, {"setup.sh": WRITES + copies}, execute=""))
