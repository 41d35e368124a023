"""The parser, the evaluator and the typed readers against each release's own libcondor_utils."""

import contextlib
import json
import random
import re
import subprocess
import sys

import pytest
from test_typed import BOOLEANS, DOUBLES, FATAL, INTEGERS, SUFFIXED

from condor_lint.catalog import parse_version
from condor_lint.language import bindings, classad, typed

# Runs in a child, and forks again for each param_ call, which exits on a bad value.
ORACLE = """
import ctypes as c, json, os, sys
library = c.CDLL(sys.argv[1])
library._Z6configv()
library._Z15ClassAdReconfigv()

def function(name, result):
    found = library[name]
    found.restype = result
    return found

def parses(text):
    name = "_Z20ParseClassAdRvalExprPKcRPN7classad8ExprTreeE"
    parse = getattr(library, name, None) or library[name + "Pi"]
    return parse(text, c.byref(c.c_void_p()), None) == 0

def param(kind):
    if kind == "integer":
        return function("_Z13param_integerPKciiib", c.c_int)(b"KNOB", 77, -2**31, 2**31 - 1, True)
    if kind == "boolean":
        name = "_Z13param_booleanPKcbbPN7classad7ClassAdES3_b"
        return function(name, c.c_bool)(b"KNOB", True, True, None, None, True)
    bounds = map(c.c_double, (77, float("-inf"), float("inf")))
    return function("_Z12param_doublePKcdddPN7classad7ClassAdES3_b", c.c_double)(b"KNOB", *bounds, None, None, True)

def read(kind, text):
    source, sink = os.pipe()
    if os.fork() == 0:
        library._Z13config_insertPKcS0_(b"KNOB", text)
        os.write(sink, json.dumps(param(kind)).encode())
        os._exit(0)
    os.close(sink)
    os.wait()
    with os.fdopen(source) as pipe:
        return json.loads(pipe.read() or '"fatal"')

def evaluate(text):
    library._Z13config_insertPKcS0_(b"SUBJECT", text)
    library._Z13config_insertPKcS0_(b"KNOB", b"<$EVAL(SUBJECT)>")
    return function("_Z5paramPKc", c.c_char_p)(b"KNOB").decode()[1:-1]

kind, texts = json.load(sys.stdin)
ask = {"parse": parses, "eval": evaluate}.get(kind, lambda text: read(kind, text))
print(json.dumps([ask(text.encode()) for text in texts]))
"""


def ask(real_tool, kind, texts):
    (library,) = (real_tool.prefix / "lib").glob("libcondor_utils_*.so")
    child = subprocess.run(
        [sys.executable, "-I", "-c", ORACLE, str(library)],
        input=json.dumps([kind, texts]),
        env={"CONDOR_CONFIG": str(bindings.CONFIGURATION), "LD_LIBRARY_PATH": str(library.parent)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert child.returncode == 0, child.stderr
    return dict(zip(texts, json.loads(child.stdout)))


def accepts(text, version):
    try:
        classad.parse(text, version)
    except classad.ParseError:
        return False
    return True


ATOMS = ["0", "1", "2", "7", "-3", "2.5", "true", "false", "undefined", "error", "Memory", '"a"', '"A"']
BINARY = re.findall(r"\S+", "|| && | ^ & == != =?= =!= is isnt < <= > >= << >> >>> + - * / % ?:")
ODDITIES = re.findall(r"\S+", r"""f( MY. 010 08 0x1 1. .5 1e3 1e 2K 3m e // /* */ \" =? =!""")
PIECES = [*ATOMS, *BINARY, *ODDITIES, *"()()[]{},;.?:!~=#@'\"\\\n"]


def token_soup(chance):
    return "".join(chance.choice(PIECES) + chance.choice(("", " ")) for _ in range(chance.randint(1, 6)))


def expression(chance, depth=3):
    if depth == 0 or chance.random() < 0.2:
        return chance.choice(ATOMS)
    shape = chance.choice(["{} @ {}"] * 6 + ["({})", "!{}", "-{}", "{} ? {} : {}", "{} ? : {}", "isUndefined({})"])
    operands = [expression(chance, depth - 1) for _ in range(3)]
    return shape.replace("@", chance.choice(BINARY)).format(*operands)


def damaged(chance):
    text = expression(chance)
    at = chance.randrange(len(text) + 1)
    return text[:at] + chance.choice(PIECES) + text[at + chance.randrange(2) :]


def test_the_parser_accepts_what_daemons_accept(real_tool):
    chance = random.Random(1)
    texts = [make(chance) for make in (token_soup, damaged) for _ in range(3000)]
    texts += ["[;]", "[;a=1;;b=2;]", "[''=1]", "f(1;2,)", "{1,}", "{1;2}", r'"a\"', r'"a\" ', '"a\\"\n+1', '"a" "b"']
    version = parse_version(real_tool.version)
    real = ask(real_tool, "parse", texts)
    assert [text for text in real if accepts(text, version) != real[text]] == []
    assert 500 < sum(real.values()) < len(real) - 500


def test_values_are_those_of_eval(real_tool):
    chance = random.Random(2)
    version = parse_version(real_tool.version)
    texts = [expression(chance) for _ in range(1500)]
    texts += [r'regexp("^\d\.", "1.")', r'size("a\\b\"c")', r'"C:\"', '{1, "a", b}', "[a = 1]", "[a = 1; b = a].b"]
    texts += ["1e308 * 10", "-0.0", "1.0 / 3", "99999999999999999999", "-010", "1.5k", "1 ? 2 : 3 # c", "relTime(5)"]
    texts += ['split("a b")[1]', 'stringListMember("a", "b, a")', 'eval("1 + 2")', "nosuch(1)", 'strcat("é"; 1)']
    texts += ['stringListSubsetMatch("a", "a, b")', "{1 + 2, -x, !y}", "debug(3)"]
    texts += ['stringListMember("a", Groups)', 'stringListIMember(Owner, "a")']
    ours = {}
    for text in texts:
        with contextlib.suppress(classad.ParseError, classad.Undecidable):
            ours[text] = classad.unparse(classad.evaluate(text, version))
    real = ask(real_tool, "eval", list(ours))
    assert {text: (ours[text], real[text]) for text in ours if ours[text] != real[text]} == {}
    assert len(ours) > 900


@pytest.mark.parametrize(
    ("kind", "read", "texts"),
    [
        ("integer", typed.read_integer, [*INTEGERS, *SUFFIXED]),
        ("double", typed.read_double, [*DOUBLES, *INTEGERS]),
        ("boolean", typed.read_boolean, [*BOOLEANS]),
    ],
    ids=["integer", "double", "boolean"],
)
def test_typed_values_are_those_of_param(real_tool, kind, read, texts):
    def outcome(text):
        try:
            return read(text, parse_version(real_tool.version))
        except typed.Invalid:
            return FATAL

    assert {text: outcome(text) for text in texts} == ask(real_tool, kind, texts)
