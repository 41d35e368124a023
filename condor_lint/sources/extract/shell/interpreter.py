"""Follows the structure of a script: lists, pipelines, branches, loops, functions and redirections."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from tree_sitter import Node

from condor_lint.findings import Coverage
from condor_lint.language.document import Arm, Document
from condor_lint.language.records import UNKNOWN_PART, Gap
from condor_lint.sources.extract.results import FileState
from condor_lint.sources.extract.shell.calls import Call, Streams
from condor_lint.sources.extract.shell.commands import carry_out
from condor_lint.sources.extract.shell.machine import CERTAIN, Branch, Machine
from condor_lint.sources.extract.shell.quoting import Unreadable
from condor_lint.sources.extract.shell.redirections import redirected
from condor_lint.sources.extract.shell.script import Script, parse
from condor_lint.sources.extract.shell.text import Text, is_known, rebuilt, slices_of
from condor_lint.sources.extract.shell.variables import Assigner, agreed
from condor_lint.sources.extract.shell.words import Expander

MOST_STEPS = 20_000
MOST_WORK = 5_000_000  # a step can be costly, if it handles much text or many files
MOST_DEPTH = 100
MOST_ROUNDS = 64  # of a loop that is followed item by item

_TEST = re.compile(rb"\s*(?:[\[!]|\(\(|(?:test|[ef]?grep|command|which|type|id|getent)\s|\"?\$)")
_BLOCKS = ("program", "compound_statement", "do_group", "variable_assignments", "else_clause", "negated_command")


def run_script(machine: Machine, script: Document, branch: Branch = CERTAIN) -> None:
    """Changes the machine as the script would. What cannot be followed is noted in the machine, and never raised."""
    _guarded(machine, script, branch, lambda shell: shell.source(script, (), Streams()))


def run_scripts(machine: Machine, scripts: Sequence[Document]) -> None:
    """As `run_script`, in one shell, so that the limits hold for all of them together."""

    def source_all(shell: Shell) -> None:
        for script in scripts:
            shell.source(script, (), Streams())

    if scripts:
        _guarded(machine, scripts[0], CERTAIN, source_all)


def run_command(machine: Machine, words: Sequence[Document]) -> None:
    """As `run_script`, for a command that is already split into words, as a container's is."""
    if words:
        _guarded(machine, words[0], CERTAIN, lambda shell: carry_out(shell, Call(list(words), Streams())))


def _guarded(machine: Machine, script: Document, branch: Branch, action: Callable[[Shell], None]) -> None:
    shell = Shell(machine, branch)
    try:
        action(shell)
        shell.call_the_uncalled()
    except Unreadable as error:
        shell.give_up(script, f"a shell script in it cannot be followed: {error}")


class Shell:
    def __init__(self, machine: Machine, branch: Branch) -> None:
        self.machine, self.branch = machine, branch
        self.functions: dict[str, tuple[Script, Node]] = {}
        self._called: set[str] = set()
        self._running: list[object] = []  # the functions and scripts that have not returned
        self._assigner = Assigner(self)
        self._steps = self._depth = 0
        self._most_work = machine.work.done + MOST_WORK

    def give_up(self, script: Document, why: str) -> None:
        self.machine.missing.append(Gap("what a script writes", why, Text(script).origin(0)))
        self.machine.states.append(FileState(script.file, Coverage.PARTLY, why))

    def source(self, script: Document, arguments: Sequence[Document], streams: Streams) -> None:
        if script in self._running:
            return
        self.machine.work.handle([script])
        parsed = parse(script)
        if parsed.root.has_error:
            self.give_up(script, "a shell script in it has syntax that condor-lint cannot follow")
        self._assigner.exports_all |= re.search(rb"(?m)^\s*set\s+-(\w*a|o allexport)", script.text) is not None
        with self._called_with(script, arguments):
            self._run(parsed, parsed.root, streams)

    def call(self, name: str, arguments: Sequence[Document], streams: Streams) -> None:
        script, definition = self.functions[name]
        self._called.add(name)
        if name not in self._running and (body := definition.child_by_field_name("body")):
            with self._called_with(name, arguments):
                self._run(script, body, streams, definition.children_by_field_name("redirect"))

    def call_the_uncalled(self) -> None:
        """Another script may call them, so what they write is checked too."""
        for name, (script, definition) in list(self.functions.items()):
            if name not in self._called:
                self._choose(script, definition, [partial(self.call, name, (), Streams())], 2)

    def output_of(self, script: Document) -> Document | None:
        """What `$(script)` gives, if all of it comes from the script's own file."""
        output: list[Document] = []
        with self.subshell():
            parsed = parse(script)
            self._run(parsed, parsed.root, Streams(None, output, len(self.branch.arms)))
        whole = all(each.file == script.file for each in output)
        return rebuilt(script, (piece for each in output for piece in slices_of(each))) if whole else None

    @contextmanager
    def subshell(self) -> Iterator[None]:
        variables, folder = dict(self.machine.variables), self.machine.folder
        yield
        self.machine.variables.clear()
        self.machine.variables.update(variables)
        self.machine.folder = folder

    @contextmanager
    def within(self, arm: Arm, doubt: str) -> Iterator[None]:
        outer, self.branch = self.branch, Branch((*self.branch.arms, arm), doubt)
        yield
        self.branch = outer

    @contextmanager
    def _called_with(self, callee: object, arguments: Sequence[Document]) -> Iterator[None]:
        self._running.append(callee)
        with self._assigner.frame(arguments):
            yield
        self._running.pop()

    def shift(self, count: int | None) -> None:
        self._assigner.set_arguments(self._assigner.arguments[count:] if count is not None else ())

    def _words(self, script: Script, nodes: Sequence[Node]) -> Iterator[Document]:
        for node in nodes:
            is_all = script.text.data[slice(*node.byte_range)] in (b'"$@"', b'"${@}"', b"$@")
            yield from (is_all and self._assigner.arguments) or [self._expander(script).word(*node.byte_range)]

    def _run(self, script: Script, node: Node, streams: Streams, redirects: Sequence[Node] = ()) -> None:
        """The grammar hangs a redirection on a whole list or pipeline, so it is handed down to the last command."""
        self._steps, self._depth = self._steps + 1, self._depth + 1
        if self._steps > MOST_STEPS or self._depth > MOST_DEPTH:
            raise Unreadable(f"it takes over {MOST_STEPS:,} steps, or is nested more than {MOST_DEPTH} deep")
        self.machine.work.done += len(self.machine.variables) + len(self.branch.arms) + 3 * node.child_count
        if self.machine.work.done > self._most_work:
            raise Unreadable("it handles more text, files and variables than the limit allows")
        if node.type == "redirected_statement":
            own = [each for each in node.named_children if each.type.endswith("_redirect")]
            if body := node.child_by_field_name("body"):
                self._run(script, body, streams, [*own, *redirects])
            else:
                with self._redirected(script, own, streams):
                    pass
        elif node.type == "list":
            self._list(script, node, streams, redirects)
        elif node.type == "pipeline":
            self._pipeline(script, node, streams, redirects)
        elif node.type == "command":
            self._command(script, node, streams, redirects)
        else:
            with self._redirected(script, redirects, streams) as inner:
                self._compound(script, node, inner)
        self._depth -= 1

    def _all(self, script: Script, nodes: Sequence[Node], streams: Streams) -> None:
        for node in nodes:
            self._run(script, node, streams)

    def _compound(self, script: Script, node: Node, streams: Streams) -> None:
        children = node.named_children
        if node.type in _BLOCKS:
            self._all(script, children, streams)
        elif node.type == "subshell":
            with self.subshell():
                self._all(script, children, streams)
        elif node.type == "if_statement":
            clauses = [each for each in children if each.type in ("elif_clause", "else_clause")]
            bodies = [[each for each in children if each not in clauses], *(each.named_children for each in clauses)]
            has_else = any(each.type == "else_clause" for each in clauses)
            arms = [partial(self._all, script, body, streams) for body in bodies]
            self._choose(script, node, arms, len(arms) + (not has_else))
        elif node.type == "case_statement":
            items = [each.named_children for each in children if each.type == "case_item"]
            self._choose(script, node, [partial(self._all, script, item, streams) for item in items], len(items) + 1)
        elif node.type in ("for_statement", "while_statement"):
            self._loop(script, node, streams)
        elif node.type == "function_definition" and children:
            self.functions[script.text.shown(*children[0].byte_range)] = script, node
        elif node.type == "variable_assignment":
            self._assigner.assign(self._expander(script), node, exports=False)
        elif node.type == "declaration_command":
            self._assigner.declare(self._expander(script), node)
        elif node.type == "unset_command":
            for name in (script.text.shown(*each.byte_range) for each in children):
                self.machine.variables.pop(name, None)
        elif node.type == "ERROR":  # the commands in it are sound, but not what leads to them
            self._choose(script, node, [partial(self._all, script, children, streams)], 2)

    def _choose(self, script: Script, node: Node, arms: Sequence[Callable[[], None]], of: int) -> None:
        """Follows every arm. Afterwards a variable is known only if they all agree on it."""
        machine, line = self.machine, script.text.origin(node.start_byte).line
        head = script.text.data[node.start_byte : node.start_byte + 200].partition(b"\n")[0]
        doubt = f"it depends on `{script.text.shown(node.start_byte, node.start_byte + len(head))}` at line {line}"
        choice, before, folder = (
            f"{script.text.document.file}:{line}:{self._steps}",
            dict(machine.variables),
            machine.folder,
        )
        outcomes = [before] if of > len(arms) else []
        machine.work.done += 2 * len(before) * of
        for number, arm in enumerate(arms):
            with self.within(Arm(choice, number, of), doubt), self.subshell():
                arm()
                outcomes.append(dict(machine.variables))
                folder = folder if machine.folder == folder else UNKNOWN_PART
        machine.folder = folder
        machine.variables.clear()
        machine.variables.update(agreed(before, outcomes, doubt))

    def _loop(self, script: Script, node: Node, streams: Streams) -> None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        name = script.text.shown(*variable.byte_range) if variable else ""
        values = node.children_by_field_name("value")
        items = list(self._words(script, values))
        spelt = b" ".join(script.text.data[slice(*each.byte_range)] for each in values)
        listed = not re.search(rb"[$`*?{\[]", re.sub(rb"'[^']*'|\"[^\"$`]*\"", b"", spelt.replace(b'"$@"', b"")))
        if body and listed and 0 < len(items) <= MOST_ROUNDS and all(map(is_known, items)):
            for item in items:
                self.machine.variables[name] = item
                self._run(script, body, streams)
            return
        self.machine.work.done += node.end_byte - node.start_byte
        changed = re.findall(rb"(?<![\w$])(\w+)\+?=", script.text.data[slice(*node.byte_range)])
        for each in (name, *(each.decode() for each in changed)):  # an earlier round may have changed them
            self.machine.variables.pop(each, None)
        self._choose(script, node, [partial(self._all, script, node.named_children, streams)], 2)

    def _list(self, script: Script, node: Node, streams: Streams, redirects: Sequence[Node]) -> None:
        """After `&&` a command is taken to run, unless a test stands before it."""
        links: list[tuple[Node, Sequence[Node], bool]] = []
        first = node
        while True:  # a long chain leans to the left, and would nest as deep as it is long
            body = first.child_by_field_name("body") if first.type == "redirected_statement" else None
            if body and body.type == "list":
                first, redirects = body, [*first.children_by_field_name("redirect"), *redirects]
            if first.type != "list" or len(first.named_children) < 2:
                break
            links.append((first.named_children[-1], redirects, any(each.type == "||" for each in first.children)))
            first, redirects = first.named_children[0], ()
        if not links:
            return
        self._run(script, first, streams)
        previous, tested = first, False
        for link, own, is_fallback in reversed(links):
            stages = script.text.data[slice(*previous.byte_range)].split(b"|")
            tested = tested or bool(_TEST.match(stages[0]) or _TEST.match(stages[-1]))
            action = partial(self._run, script, link, streams, own)
            self._choose(script, previous, [action], 2) if tested or is_fallback else action()
            previous = link

    def _pipeline(self, script: Script, node: Node, streams: Streams, redirects: Sequence[Node]) -> None:
        *early, last = node.named_children
        given = streams.input
        for stage in early:
            output: list[Document] = []
            self._run(script, stage, Streams(given, output, len(self.branch.arms)))
            given = output
        self._run(script, last, streams._replace(input=given), redirects)

    def _command(self, script: Script, node: Node, streams: Streams, redirects: Sequence[Node]) -> None:
        redirects = [*node.children_by_field_name("redirect"), *redirects]
        nodes = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        nodes += [word for each in redirects for word in each.children_by_field_name("destination")[1:]]
        expander = self._expander(script)
        words = list(self._words(script, nodes))
        prefixes = [expander.word(*each.byte_range) for each in node.children if each.type == "variable_assignment"]
        with self._redirected(script, redirects, streams) as inner:
            if words:
                carry_out(self, Call(prefixes + words, inner))

    def _expander(self, script: Script) -> Expander:
        return Expander(script.text, self.machine.variables, self.functions, self.output_of, self.machine.work)

    def _redirected(
        self, script: Script, redirects: Sequence[Node], streams: Streams
    ) -> AbstractContextManager[Streams]:
        return redirected(self, script, self._expander(script), redirects, streams)
