import pytest
import support


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """Writes files into an empty working directory, and returns it. Text gets a final newline."""
    top = tmp_path / "outside" / "repo"
    top.mkdir(parents=True)
    monkeypatch.chdir(top)

    def write(files):
        ended = {name: text if isinstance(text, bytes) else f"{text}\n" for name, text in files.items()}
        return support.write(top, ended)

    return write
