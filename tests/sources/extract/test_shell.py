"""Shell scripts: what they write, compared with what bash writes, and where the findings point."""

import subprocess

import pytest
from contained import CONFIG_D, findings, place_of, values
from support import check, run, write

from condor_lint.language.document import Document
from condor_lint.sources.extract.shell.interpreter import run_script
from condor_lint.sources.extract.shell.machine import Machine

FILE = f"{CONFIG_D}/50-site.conf"

# Each writes the file `out`, and depends on nothing outside itself.
SCRIPTS = [
    "cat > out <<EOF\nA = \\$(B) \\\\ \\x 'q' \"d\"\nC = 1 \\\n  2\nEOF\n",
    "cat <<'EOF' >out\nA = $(B) `c` \\\n  $D it's\nEOF\necho more >> out",
    "cat << \\EOF > out\n\\x $(a\nEOF\n",
    'N=7; cat >out <<-"EOF"\n\tA = $N\n\t\tB\n\tEOF\n',
    "N=7\nif true; then :; fi\ncat >out <<-EOF\n\t  A = $N ${N}0\n\tEOF\n",
    "cat > out <<EOF; echo after >> out\nEOFX = 1\n  EOF\nEOF\n",
    "cat <<A <<B >out\na\nA\nb\nB\n",
    "cat <<EOF | tee -a out >/dev/null && echo b >> out\na\nEOF\n",
    "echo gone > out; echo a > out && echo b >> out && echo c  d >> out",
    "echo -n a > out; echo -e ' b\\tc\\nd\\x41\\\\n' >> out; echo >> out; echo 'x\\y' >> out",
    "echo A = \\$\\(B\\) 'it'\\''s' \"\\\"q\\\" \\$(C) \\d\" $'a\\n\\'b' >out",
    "printf '%s = %s\\n' A 1 B 2 C > out; printf 'D = %d%%\\n' 5 >> out; printf -- \"%b\" 'a\\n' >> out",
    "{ echo a; printf 'b\\n'; (echo c); } > out",
    'add() { echo "$1 = $2" >> out; }\nadd A 1\nadd B "2 3"',
    "function body {\n  echo a\n  echo b >&2\n}\nbody | tee out > /dev/null",
    'f=out; V="x y"; V+=" z"; echo "A = $V ${V:-no}" > "$f"; E=; echo "${E:-\\$(F)}" >> ${f}',
    'for k in A "B c"; do echo "$k = 1"; done > out',
    'T=$(cat <<EOF\nit\'s (a\nEOF\n)\necho "$T" > out',
    "tee out <<< 'a b' >/dev/null # a comment's end\n>> out echo c \\\n  d",
    "echo a > one; echo b > two; cat one two > three; cp three four; mv four out",
    "bash -c \"echo 'A = \\$(B)' > out\"; sh <<'EOF'\necho c >> out\nEOF\n",
    'x=$((1<<2)); a=(1 2); [[ $x =~ (a|b) ]]; echo "a#b" c#d {e} > out',
    'V=outer; (V=inner); echo "$V" > out; env X=1 tee -a out <<< é > /dev/null',
    "read -r -d '' T <<'EOF'\nA = 1\nB = 2\nEOF\necho \"$T\" > out",
    'f() { local V=inner; echo "$V"; }; V=outer; f > out; echo "$V" >> out',
    'add() { printf "%s=%s\\n" "$@" >> out; }; add A 1 B 2',
    'add() { f=$1; shift; echo "$1" >> "$f"; }; add out "A = 1"',
    "echo a | cat - > out; exec 3>&1; echo b 1>> out 2>&1",
]


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_file_gets_the_text_that_bash_writes(script, tmp_path):
    subprocess.run(["bash", "-c", script], cwd=tmp_path, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    machine = Machine(folder="/")
    run_script(machine, Document.plain("/setup.sh", script.encode()))
    assert b"".join(each.text for each in machine.documents("/out")) == (tmp_path / "out").read_bytes()
    assert not machine.states


@pytest.mark.parametrize(
    "script",
    [
        f"cat > {FILE} <<-EOF\n\tCONDOR_HOST = $CM\n\tUPDATE_INTERVL = 60\n\tEOF\n",
        f'echo "UPDATE_INTERVL = $SECONDS_BETWEEN" | sudo tee -a {FILE}\n',
        f"D={CONFIG_D}\nprintf '%s\\n' 'START = true' 'UPDATE_INTERVL = 60' > $D/50-site.conf\n",
        f'add() {{ echo "$1 = $2" >> {FILE}; }}\nadd UPDATE_INTERVL 60\n',
        f"never_called() {{\n  echo 'UPDATE_INTERVL = 60' >> {FILE}\n}}\n",
        f'case $1 in\n  a) echo "START = true" ;;\n  *) echo "UPDATE_INTERVL = 60" ;;\nesac > {FILE}\n',
        f"sudo sh -c \"echo 'UPDATE_INTERVL = 60' >> {FILE}\"\n",
        'echo "UPDATE_INTERVL = 60" > "$PREFIX/condor/config.d/50-site.conf"\n',
        "export _CONDOR_UPDATE_INTERVL=60\n",
        "_condor_UPDATE_INTERVL=60\nexport _condor_UPDATE_INTERVL\n",
        "docker run -e _CONDOR_UPDATE_INTERVL=60 worker\n",
        f"cat > {FILE} <<EOF\r\nUPDATE_INTERVL = 60\r\nEOF\r\n",
    ],
)
def test_a_misspelt_knob_is_found_where_it_is_written_and_fixed_there(script, tmp_path):
    assert findings(tmp_path, {"setup.sh": script}) == [("misspelt-knob", "setup.sh", *place_of(script, "UPDATE_INT"))]
    if "export _condor" not in script:
        run("check", tmp_path, "--fix", "--unsafe-fixes")
        assert (tmp_path / "setup.sh").read_bytes().decode() == script.replace("INTERVL", "INTERVAL")


@pytest.mark.parametrize("macro", ["$(DAEMON_LIST)", "$(SITE:none)", "$ENV(HOME)"])
@pytest.mark.parametrize(
    "form", ["cat > {file} <<EOF\nSITE_NOTE = {macro}\nEOF\n", 'echo "SITE_NOTE = {macro}" > {file}\n']
)
def test_a_macro_that_the_shell_takes_is_reported_and_escaped(form, macro, tmp_path):
    script = form.format(file=FILE, macro=macro)
    assert findings(tmp_path, {"setup.sh": script}) == [("macro-run-by-shell", "setup.sh", *place_of(script, macro))]
    run("check", tmp_path, "--fix", "--unsafe-fixes")
    assert (tmp_path / "setup.sh").read_text() == script.replace("$", "\\$")


@pytest.mark.parametrize(
    "script",
    [
        f"cat > {FILE} <<EOF\n# like $(FULL_HOSTNAME)\nCONDOR_HOST = $(hostname)\nNUM_CPUS = `nproc`\nEOF\n",
        f'CORES() {{ nproc; }}\necho "NUM_CPUS = $(CORES)" > {FILE}\n',
        f'echo "CONDOR_HOST = ${{CM:-\\$(FULL_HOSTNAME)}}" > {FILE}\n',
        'echo "condor: $(UPTIME)" > /var/log/note\nexport _CONDOR_SCRATCH_DIR=/tmp _CONDOR_TOOL_DEBUG=D_ALL\n',
        f'if [ "$BIG" ]; then echo "NUM_CPUS = 8"; else echo "NUM_CPUS = 2"; fi > {FILE}\n',
        f'N=many\nif [ "$1" ]; then N=4; fi\necho "NUM_CPUS = $N" > {FILE}\n',
        f'echo "NUM_CPUS = CORES" > {FILE}\nsed -i "s/CORES/$(nproc)/" {FILE}\n',
        f"echo 'if defined BIG' > {FILE}\necho 'NUM_CPUS = 8' >> {FILE}\necho endif >> {FILE}\n",
        f"cat > {FILE} <<EOF\nSTART = true\n$MORE\nEOF\n",
        'echo "NUM_CPUS = 1" > $A/condor/config.d/50-x.conf\necho "NUM_CPUS = 2" > $B/condor/config.d/50-x.conf\n',
    ],
)
def test_a_correct_script_is_quiet(script, tmp_path):
    assert findings(tmp_path, {"setup.sh": script}) == []


def test_a_later_write_replaces_a_file_and_an_append_extends_it(tmp_path):
    script = f"echo 'A = 1' > {FILE}\necho 'NUM_CPUS = 2' > {FILE}\necho 'C = 3' >> {FILE}\n"
    script += f"[ -n \"$X\" ] && echo 'D = 4' >> {FILE}"
    assert values(tmp_path, {"setup.sh": script}, "A", "NUM_CPUS", "C", "D") == {"setup.sh": [None, "2", "3", None]}


def test_a_fix_never_adds_what_the_quotes_would_change(tmp_path):
    script = f'echo "STARTD_ATTRS += Rack" >> {FILE}\necho "Rack = 7" >> {FILE}\n'
    write(tmp_path, {"setup.sh": script})
    run("check", tmp_path, "--fix", "--unsafe-fixes")
    assert (tmp_path / "setup.sh").read_text() == script


@pytest.mark.parametrize(
    "script",
    [
        f"cat > {FILE} <<EOF\n# condor-lint: ignore misspelt-knob: ours\nUPDATE_INTERVL = 60\nEOF\n",
        f"# condor-lint: ignore misspelt-knob: ours\necho 'UPDATE_INTERVL = 60' > {FILE}\n",
        f'# condor-lint: ignore macro-run-by-shell: it is a program\necho "NUM_CPUS = $(CORES)" > {FILE}\n',
    ],
)
def test_a_comment_silences_a_finding(script, tmp_path):
    assert findings(tmp_path, {"setup.sh": script}) == []


@pytest.mark.parametrize(
    "script",
    [
        "sed -i 's/^START.*/START = true/' /etc/condor/condor_config.local\n",
        f"echo 'START = true' > {FILE}\necho \"never closed\n",
        f"echo 'START = true' > {FILE}\n" + "echo " + "$(" * 500 + ")" * 500,
        f"echo 'START = true' > {FILE}\nA=aaaaaaaa\n" + "A=$A$A$A$A\n" * 40,
        f"echo 'START = true' > {FILE}\nf0() {{ :; }}\n"
        + "".join(f"f{n + 1}() {{ f{n}; f{n}; }}\n" for n in range(30))
        + "f30",
    ],
    ids=["sed", "open quote", "nesting", "growing value", "growing calls"],
)
def test_a_script_that_cannot_be_followed_is_never_called_checked(script, tmp_path):
    files = check(tmp_path, {"setup.sh": script}, execute="")["files"]
    assert [each["state"] for each in files if each["file"].endswith("setup.sh")] in (
        ["partly-checked"],
        ["not-checked"],
    )


def test_nothing_in_a_script_is_run(tmp_path):
    check(tmp_path, {"setup.sh": f'touch {tmp_path}/a\necho "START = $(touch {tmp_path}/b)" > {FILE}\n'})
    assert [each.name for each in tmp_path.iterdir()] == ["setup.sh"]


@pytest.mark.parametrize("command", ["PWD", "WHOAMI", "GET"])
def test_a_command_in_capitals_is_no_macro_unless_the_script_sets_one(command, tmp_path):
    script = f"cat > {FILE} <<EOF\nEXECUTE = $({command})/execute\nEOF\n"
    assert findings(tmp_path, {"setup.sh": script}) == []
    defining = script.replace("EXECUTE", f"{command} = /srv\nEXECUTE")
    assert "macro-run-by-shell" in [each[0] for each in findings(tmp_path, {"setup.sh": defining})]


def test_a_comparison_does_not_swallow_the_commands_after_it(tmp_path):
    script = f"(for i in *; do [ $i == a ] || rm -f $i; done); echo 'NUM_CPUS = 3' > {FILE}\n"
    assert ["3"] in values(tmp_path, {"setup.sh": script}, "NUM_CPUS").values()
