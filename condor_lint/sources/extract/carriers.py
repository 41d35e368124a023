"""The table of extractors. One is imported only when a file that speaks of HTCondor is named as its files are."""

from __future__ import annotations

from typing import NamedTuple


class Carrier(NamedTuple):
    name: str  # as the `files` of a report give it
    module: str  # under this package; it has `extract(scene: Scene) -> Extraction`
    paths: str = ""  # a regular expression that is searched for in a file's path
    content: bytes = b""  # one for the file's content; a file that matches either is a candidate


_YAML = r"\.ya?ml$"

# In the order in which they run: one that states hosts comes before one that would take the same file alone.
CARRIERS = (
    Carrier("ansible", "ansible.extractor", rf"{_YAML}|\.(j2|jinja2?)$|/(group|host)_vars/"),
    Carrier("helm", "helm.extractor", r"/templates/.*\.(ya?ml|tpl)$|/(Chart|values[^/]*)\.ya?ml$"),
    Carrier("docker", "docker.extractor", r"(?i:(docker|container)file[^/]*$|compose[^/]*\.ya?ml$)"),
    Carrier("kubernetes", "kubernetes.extractor", _YAML, rb"\A#cloud-config"),
    Carrier("puppet", "puppet.extractor", r"\.(pp|erb|epp)$", rb"<%[-=]"),
    Carrier("terraform", "terraform.extractor", r"\.(tf|tftpl|tpl|tmpl)$"),
    Carrier("shell", "shell.extractor", r"\.(sh|bash)$", rb"\A#!.*\b(ba|da|k|z)?sh\b"),
    Carrier("jinja", "jinja.extractor", r"\.(j2|jinja2?)$", rb"\{[{%]"),
    Carrier("placeholders", "placeholders.extractor", r"\.(in|template|tmpl|tpl)$", rb"@[A-Z][A-Z0-9_]*@"),
)
