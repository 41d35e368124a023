"""The values of a module's input variables, as far as they are the same however the repository applies it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from condor_lint.sources.extract.rendering.expressions import Node
from condor_lint.sources.extract.rendering.sources import Sources
from condor_lint.sources.extract.rendering.values import FAILURES
from condor_lint.sources.extract.terraform.syntax import HclParser

Attribute = tuple[tuple[str, ...], Node]

_LOADED_UNASKED = re.compile(r"(terraform|.*\.auto)\.tfvars")
_MAY_GIVE_INPUTS = re.compile(r"\.(tfvars|tfvars\.json|hcl|tf)$")
_LEFT_OPEN = re.compile(r'null|""|\[\s*\]|\{\s*\}|"(?i:.*(change|replace|todo|<).*)"')


class Inputs:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def of(self, folder: str, attributes: Iterable[Attribute]) -> dict[str, Node]:
        """The defaults, under the files that Terraform always loads. What anything else may set is left out."""
        values = {words[1]: node for words, node in attributes if words[0::2] == ("variable", "default")}
        givers = self._givers if values else {}
        loaded = [path for path in givers if os.path.dirname(path) == folder and _is_loaded_unasked(path)]
        unread = {path for path in givers if os.path.dirname(path) != folder or not path.endswith(".tf")}
        for path in sorted(loaded, key=lambda path: (".auto." in os.path.basename(path), path)):
            with suppress(*FAILURES):
                values.update({words[0]: node for words, node in HclParser(path, self._sources[path]).attributes()})
                unread.remove(path)
        others = {name for path in unread for name in givers[path]}
        return {name: node for name, node in values.items() if name not in others and not self._is_left_open(node)}

    @cached_property
    def _givers(self) -> dict[str, set[str]]:
        """Files of variables and files that call modules, with every name that they assign."""
        scene = self._sources.scene
        texts = ((path, scene.read(path) or b"") for path in scene.files if _MAY_GIVE_INPUTS.search(path))
        return {
            path: {name.decode() for name in re.findall(rb'\b([\w-]{1,100})"?[ \t]*[=:]', data)}
            for path, data in texts
            if not path.endswith(".tf") or re.search(rb'\bmodule\s+"', data)
        }

    def _is_left_open(self, node: Node) -> bool:
        return _LEFT_OPEN.fullmatch(self._sources[node.place.file][node.place.start : node.place.end]) is not None


def _is_loaded_unasked(path: str) -> bool:
    return _LOADED_UNASKED.fullmatch(os.path.basename(path)) is not None
