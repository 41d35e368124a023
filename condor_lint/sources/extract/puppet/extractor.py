"""Forms hosts from Puppet manifests, and reads the ERB and EPP templates that none of them gets."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from condor_lint.findings import Coverage, Reason
from condor_lint.language.records import Gap, Origin
from condor_lint.sources.extract.puppet.catalog import Catalog
from condor_lint.sources.extract.puppet.modules import Modules
from condor_lint.sources.extract.puppet.placing import placed_by
from condor_lint.sources.extract.rendering.expressions import Node
from condor_lint.sources.extract.rendering.reading import (
    apart,
    guarded,
    printed_lines,
    read_rendered,
    unseen_settings,
    untaken,
)
from condor_lint.sources.extract.rendering.sources import Sources
from condor_lint.sources.extract.rendering.values import Text, Unrenderable
from condor_lint.sources.extract.results import Extraction, FileState, StatedHost
from condor_lint.sources.extract.scene import Scene

_FOR_TESTS = re.compile(r"/(spec|tests?|examples)/[^/]*\.pp$|/spec/fixtures/")


def extract(scene: Scene) -> Extraction:
    manifests = [path for path in scene.candidates if path.endswith(".pp") and not _FOR_TESTS.search(path)]
    modules = Modules(Sources(scene), manifests)
    modules.load_users(
        path for path in scene.files if manifests and path.endswith(".pp") and not _FOR_TESTS.search(path)
    )
    found = Extraction()
    for name, file, because, code in _entry_points(modules):
        found += guarded(file, partial(_host, modules, name, file, because, code))
    templates = [path for path in scene.candidates if _is_template(path, scene)]
    company = Counter(map(os.path.dirname, templates))
    seen = printed_lines(found)
    for path in templates:
        if path not in seen or unseen_settings(path, modules.sources, seen):
            alone = guarded(path, partial(_lone_template, modules, path))
            if path in seen:
                found += untaken(alone, path)
            elif company[os.path.dirname(path)] > 1:
                found += apart(alone, path, "no manifest says which host gets it")
            else:
                found += alone
    data = [
        FileState(path, Coverage.PARTLY, why) if (why := modules.hiera.unread.get(path)) else FileState(path)
        for path in sorted(modules.hiera.used if found.hosts else ())
    ]
    unread = (FileState(path, Coverage.NOT_CHECKED, why) for path, why in modules.unreadable.items())
    return found + Extraction(files=(*data, *unread))


def _is_template(path: str, scene: Scene) -> bool:
    return path.endswith((".erb", ".epp")) or scene.survey.content(path).language == "ERB"


def _entry_points(modules: Modules) -> Iterator[tuple[str, str, str, Callable[[Catalog], object]]]:
    """Nodes and manifests that declare classes; then each class that those have not reached, at its defaults."""
    for _, (names, _, _), body in list(modules.nodes):
        file = body.place.file
        whole = Node("block", body.place, None, (modules.manifests[file], body))
        yield (
            names.split(",")[0].strip("'\"/^$ "),
            file,
            "it is a node of this manifest",
            partial(Catalog.evaluate, node=whole),
        )
    with_nodes = {node.body.place.file for node in modules.nodes}
    for file, tree in list(modules.manifests.items()):
        if file not in with_nodes and any(node.kind != "definition" for node in tree.children):
            name = os.path.basename(file).removesuffix(".pp")
            yield name, file, "this manifest declares classes outside any node", partial(Catalog.evaluate, node=tree)
    classes = [each for each in modules.definitions.values() if each.keyword == "class"]
    mentioned = {name for each in classes for name in _declared_in(each.body)}
    for declared in classes:
        if (name := declared.signature.name) not in modules.reached and name not in mentioned:
            because = "no node declares this class, so it is checked at its defaults"
            yield name, declared.body.place.file, because, partial(Catalog.declare_at_defaults, name=name)


def _declared_in(body: Node) -> Iterator[str]:
    for node in body.walk():
        if (node.kind == "resource" and node.value[0] == "class") or (
            node.kind == "call" and node.value in ("include", "contain", "require")
        ):
            yield from (str(each.value).lstrip(":") for each in node.walk() if isinstance(each.value, Text))


def _host(modules: Modules, name: str, file: str, because: str, code: Callable[[Catalog], object]) -> Extraction:
    catalog = Catalog(modules)
    code(catalog)
    placed = tuple(placed_by(catalog.resources, modules))
    if not placed:
        return Extraction()
    origins = (Origin(place.file, modules.sources.line(place)) for place in dict.fromkeys(catalog.unparsed))
    missing = tuple(Gap("the files that a Puppet statement may write", "it is not evaluated", each) for each in origins)
    return Extraction(
        (StatedHost(name, file, placed, missing=missing),),
        reasons=(Reason(file, f"describes the host {name}", because),),
    )


def _lone_template(modules: Modules, path: str) -> Extraction:
    catalog = Catalog(modules)
    text = catalog.epp(path, None) if path.endswith(".epp") else catalog.erb(path)
    if path in catalog.failures:
        raise Unrenderable(catalog.failures[path])
    return read_rendered(text, path, modules.sources)
