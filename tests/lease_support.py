"""Hosts and pools made from a few lines, without touching the disk."""

from textwrap import dedent

from condor_lint.catalog import parse_version
from condor_lint.language.recipe import Lines, Recipe
from condor_lint.pool import Host, Role


def host_with(text="", version="25.0", role="submit", sysctl=()):
    recipe = Recipe((Lines(dedent(text), "test"),), parse_version(version))
    return Host(role, frozenset({Role(role)}), recipe, sysctl=tuple(sysctl))


def transform(body, name="T"):
    return f"JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) {name}\nJOB_TRANSFORM_{name} @=end\n{body}\n@end\n"
