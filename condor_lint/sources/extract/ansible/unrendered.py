"""Configuration that no known host gets: untaken branches, unused templates and tasks, and variables nothing prints.

It is rendered with every variable unknown, so that what is wrong whatever they hold is still found.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from condor_lint.language.document import Document
from condor_lint.language.records import Origin
from condor_lint.sources.classify.tally import is_knob
from condor_lint.sources.extract.ansible.arguments import call_of
from condor_lint.sources.extract.ansible.file_tasks import FileTask, Outcome
from condor_lint.sources.extract.ansible.host_files import Doubt
from condor_lint.sources.extract.ansible.loops import loop_items
from condor_lint.sources.extract.ansible.project import Project, scalar_pieces
from condor_lint.sources.extract.ansible.variables import UNSEEN, Known, Layer, Unseen, Variables
from condor_lint.sources.extract.jinja.documents import documents_of, units_of
from condor_lint.sources.extract.jinja.extractor import MANAGED, is_configuration, nothing_known
from condor_lint.sources.extract.jinja.pieces import Piece, pieces_of, text_of
from condor_lint.sources.extract.jinja.rendering import render
from condor_lint.sources.extract.jinja.values import Budget, NotRendered
from condor_lint.sources.extract.yaml_nodes import Mapping, Node, Scalar

_STATEMENT = re.compile(r"^\s*([A-Z][\w.]*\s*@?=|(?i:use)\s+\w+\s*:)", re.M)
_KNOB = re.compile(r"[A-Z][A-Z0-9_.]*")


class Remainder:
    """Keeps of any text the statements that have a part which no document so far holds."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._seen: dict[str, bytearray] = {}
        self.documents: list[Document] = []
        self.values_used: set[tuple[str, int]] = set()  # the files and lines of the variables that were printed
        for document in documents:
            self._note(document)

    def _note(self, document: Document) -> None:
        seen = self._seen.setdefault(document.file, bytearray(len(document.source)))
        for each in document.slices:
            self.values_used.update((definition.file, definition.line) for definition in each.definitions)
            if document.is_literal(each):
                seen[each.start : each.end] = b"\1" * (each.end - each.start)

    def leave_out(self, pieces: Iterable[Piece]) -> None:
        for piece in (each for outer in pieces for each in (outer, outer.inner) if each and each.literal):
            seen = self._seen.setdefault(piece.source.file, bytearray(len(piece.source.content)))
            seen[piece.start : piece.end] = b"\1" * (piece.end - piece.start)

    def _is_new(self, piece: Piece) -> bool:
        seen = self._seen.get(piece.source.file)
        return piece.literal and bool(piece.text.strip()) and (seen is None or 1 not in seen[piece.start : piece.end])

    def add(self, pieces: Sequence[Piece]) -> None:
        units = (unit for unit in units_of(pieces) if not text_of(unit).lstrip().startswith("#"))
        for document in documents_of([piece for unit in units if any(map(self._is_new, unit)) for piece in unit]):
            self.documents.append(document)
            self._note(document)


def task_texts(project: Project, node: Node) -> Iterator[list[Piece]]:
    """What each task of a playbook or task file holds in its own text."""
    for task in node.elements():
        for key in ("pre_tasks", "tasks", "post_tasks", "handlers", "block", "rescue", "always"):
            yield from task_texts(project, inner) if (inner := task.get(key)) else ()
        call = call_of(task)
        if call and call.module in ("copy", "lineinfile", "blockinfile", "shell") and "src" not in call.arguments:
            layer: Layer = {UNSEEN: Unseen("no known host runs the task"), "ansible_managed": Known(MANAGED)}
            items = loop_items(task, Variables(project, [layer], set()), ())
            for item in [{"item": Known(each)} for each in items] if isinstance(items, list) else [{}]:
                outcome, variables = Outcome(), Variables(project, [layer, item], set())
                FileTask(call, variables, (), Origin(task.file.name, task.line), Doubt(), outcome).run()
                yield from (pieces_of(each.document) for each in outcome.files.placed())


def variable_texts(project: Project, node: Node, used: set[tuple[str, int]], name: str = "") -> Iterator[list[Piece]]:
    """Statements, or a mapping of knobs, under a name with `condor` in it. A role from elsewhere may print them."""
    is_named = "condor" in name.lower()
    if isinstance(node, Scalar):
        if is_named and (node.file.name, node.line) not in used and _STATEMENT.search(node.text):
            pieces = _unfilled(project, node)
            yield from [pieces] if is_configuration("", pieces) else ()
    elif isinstance(node, Mapping) and is_named and _holds_knobs(node):
        pieces = []
        for key, value in node.entries.items():
            if isinstance(value, Scalar) and (node.file.name, value.line) not in used and "\n" not in value.text:
                head = scalar_pieces(node.keys[key])
                pieces += [*head, head[-1].after(" = "), *_unfilled(project, value)]
                pieces.append(pieces[-1].after("\n"))
        yield pieces
    else:
        for key, each in [*node.members().items(), *(("", each) for each in node.elements())]:
            yield from variable_texts(project, each, used, f"{name} {key}")


def _holds_knobs(node: Mapping) -> bool:
    keys = node.entries
    return all(map(_KNOB.fullmatch, keys)) and 2 * sum(map(is_knob, keys)) > len(keys)


def _unfilled(project: Project, scalar: Scalar) -> list[Piece]:
    with suppress(NotRendered):
        return render(project.scalar_template(scalar), nothing_known, Budget())
    return []
