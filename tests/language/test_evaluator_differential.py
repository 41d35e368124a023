"""The evaluator against the condor_config_val of real releases. No configuration here names a command."""

# ruff: noqa: SIM905

from __future__ import annotations

import os
import re

import pytest
from evaluator_support import Tree, as_bytes, read
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from condor_lint.catalog import catalog_for, parse_version
from condor_lint.language.configuration import load
from condor_lint.language.recipe import Facts, Recipe, RootFile
from condor_lint.language.records import Fault, State

EXAMPLES = int(os.environ.get("CONDOR_LINT_EXAMPLES", "40"))
ENVIRONMENT = {"SITE": "north", "EMPTY": "", "INDIRECT": "$(E)"}
KNOBS = ["A", "B", "C", "D", "E"]
DIVIDER = "~~divider~~"

generated = settings(
    max_examples=EXAMPLES, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


def compare(tool, folder, text, knobs=KNOBS, files=None, subsystem="TOOL", local_name=None):
    """Asserts that both load or both refuse, and agree on each knob. Returns how many values were compared."""
    files = {"root": text, **(files or {})}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    facts = Facts(environment=tuple(ENVIRONMENT.items()), whole_environment=True)
    version, tree = parse_version(tool.version), Tree(files, str(folder))
    ours = load(Recipe((RootFile(str(folder / "root")),), version, tree, facts, rendered=True), subsystem, local_name)
    if any("cycle" in problem.message for problem in ours.problems):
        return 0  # the real tool would never return

    def ask(names):
        options = ["-subsystem", subsystem, *(["-local-name", local_name] if local_name else [])]
        arguments = [word for name in [*names, "DIVIDER"] for word in (name, "DIVIDER")]
        environment = {**ENVIRONMENT, "_CONDOR_DIVIDER": DIVIDER}
        return tool.run([*options, *arguments], config=folder / "root", cwd=folder, env=environment, timeout=10)

    if any(problem.fatal for problem in ours.problems):
        assert DIVIDER.encode() not in ask([]).stdout, ours.problems
        return 0
    values = [ours.lookup(knob) for knob in knobs]
    known = [value for value in values if value.state is not State.UNKNOWN]
    result = ask([value.name for value in known])
    answers = result.stdout.decode("utf-8", "surrogateescape").split(DIVIDER + "\n")
    assert len(answers) == len(known) + 3, result.stderr
    theirs = {value.name: answer[:-1] or None for value, answer in zip(known, answers)}
    assert {value.name: value.text for value in known} == theirs
    for value in [value for value in values if value.fault is Fault.FUNCTION][:1]:
        if "has no item" not in value.why:  # newer releases read past the end of the list
            assert ask([value.name]).returncode not in (0, 1), value.why
    return len(known)


LOADS = {
    "lazy and self references": "E = 1\nA = $(E)\nA = $(a) and $(A)\nE = 2\nB = $(B:first) next\n",
    "fallbacks": "E =\nA = $(E:x y)\nB = $(E:-1)\nC = $(NONE:$(E:$(NONE:deep)))\nD = $(NONE:f(1+1))\n",
    "computed names": "E = X\nN_X = found\nA = $(N_$(E))\nB = $(N_$(E):$(NONE))\nC$(NONE) = named\n",
    "macros put together": "E = $\nX = x\nA = $(E)(X)\nB = $(E)$(X)\nC = $(DOLLAR)(X)\nD = $$(X) $$(DOLLAR)\n",
    "continuations": "A = one \\\n  two\nB = 6\\\n# was 70\nC = x \\\n# y \\\n z\nD = d\\\\\n\nnext\n",
    "blocks": "A = 0\nA @=end\n $(A)\n\n # no\n b \\\n c\n@end\nif false\nB @=x\nelse\nC = 1\nendif\n",
    "dropped words": "A is = 1\nB : 2\nC == 3\nD := 4\n[part]\n",
    "conditionals": "if version >= 23.0\nA = new\nelif defined A\nA = no\nelse\nA = old\nendif\n"
    ":if ! $(X)\n:B=1\n:endif\n",
    "templates": "use role : Submit, Execute\nuse FEATURE : PartitionableSlot(3, cpus=2, disk=5%)\n"
    "A = $(DAEMON_LIST)\nB = $(SLOT_TYPE_3)\nAUTO_USE_ROLE_CentralManager = yes\n",
    "lists of templates": "use ROLE : Submit,\n"
    "use FEATURE : PartitionableSlot(4), PartitionableSlot\nA = $(DAEMON_LIST)\nB = $(SLOT_TYPE_1)\n",
    "names within names": "N1 = 1\nA = $(N$(N$(NONE:$(N1))))\n",
    "numbers": "E = 7 / 2.0\nA = $INT(E) $INT(E,%03d) $INT(-1,%x)\nB = $REAL(E) $REAL(E,%.0f)\nC = $EVAL(E)\n",
    "paths": "E = /a/b.c/d.tar.gz\nA = $Fpn(E) $Fdd(E) $Fqa(E) $Fwx(E)\nB = $BASENAME(E,.TAR.gz)\n"
    "C = $SUBSTR(E,-6,3)\n",
    "empty parts": "A = $Fqx(plain) $Fqp(plain) $Fqd(plain)\nB = [$CHOICE(1,p,,r)]\n",
    "environment": "E = e\nA = $ENV(SITE) $ENV(NONE) $ENV(NONE:x) [$ENV(EMPTY:x)] $ENV(INDIRECT)\n",
    "bytes": b"A = caf\xe9\r\nB = 1\x00\nC = 2\nD = \xc2\xa0\nE = unfinished \\",
    "the root's folder": "A = $(CONFIG_ROOT)\nB = $(CONDOR_VERSION)\nC = $(IsLinux)\n",
    "the default's spelling": "USE_SHARED_PORT = TRUE\nA = $(USE_SHARED_PORT)\n",
}

REFUSED = [
    "A = 1\n  B = 2",
    "if true\nA = 1\n  endif",
    "A @=end\n@end \\",
    "if defined A.1.B:C\nendif\n",
    "if version >= 5.0\nendif\n",
    "if true\nelse\nelif true\nendif\n",
    "include IFEXIST : nothing\n",
    "use ROLE : ,\n",
    "use : Submit\n",
    "$(NONE) = 1\n",
    "if $INT(NONE)\nendif\n",
    "error : stop\n",
    "if true\n" * 64 + "endif\n" * 64,
    "LOCAL_CONFIG_DIR = d\nLOCAL_CONFIG_DIR_EXCLUDE_REGEXP = *.bak\n",
]


@pytest.mark.parametrize("case", LOADS)
def test_values_agree(real_tool, tmp_path, case):
    assert compare(real_tool, tmp_path, LOADS[case]) == len(KNOBS)


@pytest.mark.parametrize("text", REFUSED, ids=range(len(REFUSED)))
def test_refusals_agree(real_tool, tmp_path, text):
    assert compare(real_tool, tmp_path, text, files={"d/a": ""}) == 0


@pytest.mark.parametrize("pattern", ["$(LOCAL_CONFIG_DIR_EXCLUDE_REGEXP)", "", r"^(?!.*\.conf$)", "(?i)^[[:alpha:]]+$"])
def test_order_of_files_agrees(real_tool, tmp_path, pattern):
    names = ["d/10.conf", "d/9.conf", "d/Z", "d/a~", "d/.b", "d/c.rpmnew", "d/sub/x", "e/1", "local", "more", "inc"]
    files = {name: f"A = $(A) {name}\n" for name in names}
    files["local"] += "LOCAL_CONFIG_FILE = more, local\nLOCAL_CONFIG_DIR = e d\ninclude : inc\n"
    text = f"LOCAL_CONFIG_DIR = d\nLOCAL_CONFIG_FILE = local\nLOCAL_CONFIG_DIR_EXCLUDE_REGEXP = {pattern}\n"
    assert compare(real_tool, tmp_path, text, ["A"], files) == 1


@pytest.mark.parametrize("arguments", ["", "(One, 2, three)", "( , two)"])
def test_every_template_agrees(real_tool, tmp_path, arguments):
    version = real_tool.version
    lines, refused = [], []
    for templates in catalog_for(parse_version(version)).templates.values():
        for template in templates.values():
            if not re.search(r"^\s*include|LOCAL_CONFIG|NETWORK_INTERFACE", template.body, re.MULTILINE):
                line = f"use {template.category} : {template.name}{arguments}\n"
                alone = read(line, version=version)
                if not alone.gaps:
                    (refused if alone.problems else lines).append(line)
    compared = 0
    for batch in range(4):
        text = "RELEASE_DIR = /usr\nLOCAL_DIR = /var\n" + "".join(lines[batch::4])
        names = sorted({assignment.name for assignment in read(text, version=version).assignments})
        compared += compare(real_tool, tmp_path, text, names, subsystem="SCHEDD")
    assert compared > 150
    for line in refused[:3]:
        compare(real_tool, tmp_path, line)


def texts(names):
    """Values that refer only to the given knobs, so that few configurations hold a cycle."""
    name = st.sampled_from([*names, *map(str.lower, names), "NONE", "CLAIM_WORKLIFE", "IsSchedd", "SUBSYSTEM"])
    word = st.sampled_from(
        [*"1 2 0 -3 2.5 x true no + * , : = # ( ) $ $$ $( \\ é".split(), " ", '"s"', "/p/q.r", "a,b,c", "$(DOLLAR)"]
    )
    argument = name | st.sampled_from(["0", "1", "-2", "1+1", "x", "", " 1"])
    call = st.builds(
        lambda form, first, second: form.format(first, second),
        st.sampled_from(
            "$INT({0}) $INT({0},%03d) $REAL({0}) $REAL({0},%.1f) $STRING({0}) $STRING({0},%3s) $EVAL({0}) "
            "$SUBSTR({0},{1}) $SUBSTR({0},1,{1}) $CHOICE({0},p,q,r) $CHOICE(0,{0}) $ENV({0}) $ENV(SITE) $Fn({0}) "
            "$Fx({0}) $Fp({0}) $Fqnx({0}) $Fdb({0}) $BASENAME({0}) $DIRNAME({0}) $RANDOM_CHOICE({0}) "
            "$RANDOM_INTEGER(1,{1}) $NOPE({0})".split()
        ),
        argument,
        argument,
    )
    return st.recursive(
        word | name.map("$({})".format) | call,
        lambda inner: (
            st.lists(inner, max_size=3).map("".join)
            | st.builds("$({}:{})".format, name, inner)
            | inner.map("$(N{})".format)
        ),
        max_leaves=4,
    )


def assignments_to(index):
    return st.builds(
        "{}{}{}".format,
        st.sampled_from(["", "", "", "", "SCHEDD.", "S2.", "tool."]).map(lambda prefix: prefix + KNOBS[index]),
        st.sampled_from([" = ", "=", " : ", " += ", " word = ", " = \\\n  ", " = x\\\n # note \\\n"]),
        texts(KNOBS[index + 1 :]) | texts(KNOBS[index + 1 :]).map(f"$({KNOBS[index]}) {{}}".format),
    )


ASSIGNMENTS = st.one_of([assignments_to(index) for index in range(len(KNOBS))])
CONDITIONS = st.builds(
    "{}{}".format,
    st.sampled_from(["", "", "!", "! "]),
    st.sampled_from(
        "true,No,0,1.5,-1,1e0,defined A,defined d,defined $(E),$(NONE),$(IsSchedd),$(E),version > 23.0,"
        "version <= 24.0.10,version != 10.1,defined use ROLE:Submit,defined use Nope,defined CLAIM_WORKLIFE".split(",")
    ),
)
STATEMENTS = st.recursive(
    ASSIGNMENTS | st.builds("{} @=end\n {}\n# note\n two\n@end".format, st.sampled_from(KNOBS), texts([])),
    lambda inner: (
        st.builds("if {}\n{}\nendif".format, CONDITIONS, inner)
        | st.builds("if {}\n{}\nelif {}\n{}\nelse\n{}\nendif".format, CONDITIONS, inner, CONDITIONS, inner, inner)
    ),
    max_leaves=3,
)
DAEMONS = st.sampled_from([("TOOL", None), ("SCHEDD", None), ("SCHEDD", "S2")])

# Each of these is a line, or a piece of one, so most sequences are wrong somewhere.
PIECES = st.sampled_from(
    [
        *["\n"] * 6,
        *["A = 1\n", "B = x", "\nC = c \\\n", "\nif true\n", "\nif false\n", "\nelse\n", "\nendif\n", "\nD @=e\n"],
        *["\n@e\n", "\n#opt:oldcomment\n", "\n#opt:strict\n", "\nuse ROLE : Submit", "\nwarning : w", "\n[s]"],
        *["E", " ", "\t", "\r", "\\", "#", "=", ":", "@", "(", ")", ",", "\0", "\u00a0", "\f"],
    ]
)


def test_generated_configurations_agree(real_tool, tmp_path):
    counts = []

    @generated
    @given(st.lists(STATEMENTS, min_size=4, max_size=10), DAEMONS)
    def check(statements, daemon):
        text = "N1 = one\nNx = $(N1)\n" + "\n".join(statements) + "\n"
        counts.append(compare(real_tool, tmp_path, text, subsystem=daemon[0], local_name=daemon[1]))

    check()
    assert sum(counts) > EXAMPLES


def test_generated_syntax_agrees(real_tool, tmp_path):
    counts = []

    @generated
    @given(st.lists(PIECES, min_size=2, max_size=10))
    def check(pieces):
        counts.append(compare(real_tool, tmp_path, "# start\n" + "".join(pieces)))

    check()
    assert 0 in counts and len(KNOBS) in counts
