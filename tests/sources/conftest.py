import pytest


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """Writes files into an empty working directory, and returns it."""
    top = tmp_path / "outside" / "repo"
    top.mkdir(parents=True)
    monkeypatch.chdir(top)

    def write(files):
        for name, content in files.items():
            path = top / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode() + b"\n")
        return top

    return write
