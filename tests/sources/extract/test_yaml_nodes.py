import pytest
import yaml

from condor_lint.sources.extract.yaml_nodes import Tagged, YamlError, read_yaml


def read(text):
    return read_yaml("a.yml", text.encode())[0]


@pytest.mark.parametrize("start", ["", "\ufeff", "# é😀\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "scalar",
    [
        "A = 1\n  KNOB = 2",
        "|\n  A = é\n\n    KNOB = 2\n",
        "&name !!str |2- # KNOB\n    A = 1\n  KNOB = 2\n",
        ">\n  A = 1\n  B\n\n  KNOB = 2\n",
        "'A = ''1''\n\n  KNOB = 2'",
        '"A = \\"\\u00e9\\" \\\n   \\ b\\nKNOB = 2\\n"',
    ],
)
def test_a_scalar_of_any_style_maps_back_to_the_file(scalar, line_end, start):
    text = f"{start}key: {scalar}\nother: 1\n".replace("\n", line_end)
    document = read(text).get("key").document()
    assert document.text.decode() == yaml.safe_load(text)["key"]
    found, expected = document.text.index(b"KNOB"), text.encode().rindex(b"KNOB")
    assert document.in_source(found, found + 4) == (expected, expected + 4)


def test_values_have_the_types_of_yaml_1_1():
    assert [each.value for each in read("[yes, '1', 010, 1.5, ~, a]").elements()] == [True, "1", 8, 1.5, None, "a"]


def test_merged_keys_give_way_to_own_keys():
    node = read("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}")
    assert (node.string("b", "x"), node.string("b", "y"), node.string("b", "y", "z")) == ("1", "3", "")


def test_several_documents_and_foreign_tags():
    first, second = read_yaml("a.yml", b"a: !vault |\n  123\n---\nb: 2\n")
    assert isinstance(first.get("a"), Tagged)
    assert second.get("b").line == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30)), "aliases"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)), "nested"),
        ("[" * 5000, "nest"),
        ("&a [*a]", "anchor"),
        ("a: 1\nb: c: d", "line 2"),
        ("a: \0", "not valid YAML"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_refused_with_the_cause(text, cause):
    with pytest.raises(YamlError, match=cause):
        read(text)
