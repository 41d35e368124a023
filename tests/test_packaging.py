import subprocess
import sys
import zipfile

from support import ROOT, write


def test_wheel_holds_every_data_file_and_works_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    assert {path.name for path in site.iterdir() if not path.name.endswith(".dist-info")} == {"condor_lint"}
    sources = [path for path in (ROOT / "condor_lint").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert [path for path in sources if not (site / path.relative_to(ROOT)).exists()] == []

    pool = write(tmp_path / "pool", central="NEGOTIATOR_INTERVALL = 30")
    program = "import condor_lint.cli.main as cli; print(cli.__file__); cli.main()"
    result = subprocess.run([sys.executable, "-c", program, "check", pool], cwd=site, capture_output=True, text=True)
    assert result.returncode == 1, result.stderr
    assert result.stdout.startswith(str(site))
    assert "warning[misspelt-knob]" in result.stdout
