"""Works out what an image holds, instruction by instruction, and what starting it adds."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from condor_lint.language.document import Arm, Document
from condor_lint.language.records import UNKNOWN_PART, Gap, Origin
from condor_lint.pool import Role
from condor_lint.sources.extract.docker.context import Context
from condor_lint.sources.extract.docker.instructions import Instruction
from condor_lint.sources.extract.shell.commands import is_shell_script
from condor_lint.sources.extract.shell.interpreter import run_command, run_script
from condor_lint.sources.extract.shell.machine import CERTAIN, Branch, Machine, is_setting
from condor_lint.sources.extract.shell.placement import may_configure
from condor_lint.sources.extract.shell.text import Text, spelled
from condor_lint.sources.extract.shell.words import Expander

# Images of an operating system alone, which hold no HTCondor configuration.
_BARE_SYSTEM = re.compile(
    r"(.*/)?(scratch|centos|rockylinux|almalinux|\d+-(base|init|minimal)|ubuntu|debian|fedora|alpine|amazonlinux"
    r"|oraclelinux|ubi\d*(-\w+)?|leap|sl|(cc7|alma\d+|slc6)-base|python)([:@].*)?"
)
# HTCondor's own images. At start they take in /root/config: build/docker/services/base/start.sh and update-config.
_OFFICIAL = re.compile(r"(?:.*/)?htcondor/(base|cm|submit|execute|mini)(?:[:@].*)?")
_ROLES = {"base": (), "cm": (Role.CENTRAL,), "submit": (Role.SUBMIT,), "execute": (Role.EXECUTE,), "mini": tuple(Role)}
_START_HOOK = re.compile(r"(image-config|entrypoint|my_init|cont-init)[\w-]*\.d/[^/]+\.sh$")  # base images run these
_PROGRAM = re.compile(r"(\.sh|\.py|/[^./]+)$")
_READY_MADE = re.compile(rb"\bmini-?(ht)?condor\b|get\.htcondor\.org|\bcondor_(install|configure)\b")


@dataclass
class Image:
    machine: Machine
    entrypoint: list[Document] = field(default_factory=list)
    command: list[Document] = field(default_factory=list)
    arguments: dict[str, Document] = field(default_factory=dict)  # ARG, which only the build sees
    is_official: bool = False

    @classmethod
    def unseen(cls, name: str, origin: Origin, read: Callable[[str], bytes | None]) -> Image:
        machine = Machine(read)
        if _BARE_SYSTEM.fullmatch(name):
            machine.folder = "/"
        elif not name:
            machine.missing.append(Gap("the rest of a container's configuration", "no image is named for it", origin))
        else:
            what = f"the image {name.replace(UNKNOWN_PART, '...')}"
            machine.missing.append(Gap(f"the configuration of {what}", "it is not built in this repository", origin))
        if official := _OFFICIAL.fullmatch(name):
            machine.hints = frozenset(_ROLES[official[1]])
        return cls(machine, is_official=official is not None)

    def fork(self) -> Image:
        return replace(self, machine=self.machine.fork(), arguments=dict(self.arguments))

    @property
    def variables(self) -> dict[str, Document]:
        return {**self.arguments, **self.machine.variables}

    def forget_defaults(self) -> None:
        """An image's ENV is a default that `docker run -e` replaces, so a script may see any value. Paths are kept."""
        variables = self.machine.variables
        for name in [name for name, value in variables.items() if value.text[:1] != b"/" and not is_setting(name)]:
            del variables[name]

    def started(self) -> Machine:
        """The machine once its command has written what it writes."""
        machine = self.machine
        for path in machine.below("/root/config") if self.is_official else ():
            if re.fullmatch(r"/root/config/[^/]+\.conf", path):
                machine.put(f"/etc/condor/config.d/{posixpath.basename(path)}", machine.content(path))
                machine.remove(path)
        for path in sorted(machine.paths()):
            if _START_HOOK.search(path) or (self.is_official and path == "/root/config/pre-exec.sh"):
                _follow(machine, path, CERTAIN)
        last = posixpath.basename(spelled(self.entrypoint[-1])) if self.entrypoint else ""
        if re.fullmatch(r"-\w*c|(ba)?sh", last):
            run_command(machine, self.entrypoint + self.command)
        else:
            run_command(machine, self.entrypoint)
            run_command(machine, self.command)
        _consider_other_scripts(machine)
        return machine


def _follow(machine: Machine, path: str, branch: Branch) -> None:
    machine.followed.add(path)
    for part in machine.content(path):
        run_script(machine, part.document, branch)


def _consider_other_scripts(machine: Machine) -> None:
    """A supervisor may run them. One shell script is followed, in doubt; several are checked each on its own."""
    paths = [each for each in machine.paths() if each not in machine.followed and _PROGRAM.search(each)]
    found = [(path, part) for path in paths for part in machine.content(path)[:1] if may_configure(part.document.text)]
    scripts = [(path, part) for path, part in found if path.endswith(".sh") or part.document.text.startswith(b"#!")]
    for path, part in scripts:
        why = f"it is not known whether {path} runs"
        if len(scripts) == 1 and is_shell_script(path, part.document.text):
            _follow(machine, path, Branch((Arm(why, 0, 2),), why))
        else:
            machine.missing.append(Gap(f"what {path} does to the configuration", why, part.origin))


def apply(image: Image, step: Instruction, context: Context, stage: Callable[[str], Image | None]) -> None:
    """Any instruction but FROM and ARG. `stage` finds the image that `COPY --from` names. Raises Unreadable."""
    machine = image.machine
    if step.keyword == "ENV":
        _set_environment(image, step)
    elif step.keyword == "WORKDIR":
        machine.folder = machine.path(" ".join(map(spelled, step.words(image.variables))))
    elif step.keyword in ("COPY", "ADD"):
        _copy(image, step, context, stage)
    elif step.keyword == "RUN":
        _run(image, step)
    elif step.keyword == "CMD":
        image.command = _command(step)
    elif step.keyword == "ENTRYPOINT":
        image.entrypoint = _command(step)


def declared(step: Instruction, variables: Mapping[str, Document]) -> dict[str, Document | None]:
    """The names of an ARG, each with its default."""
    pairs = ((Text(word), word.text.find(b"=")) for word in step.words(variables))
    return {spelled(text.document).partition("=")[0]: text.part(sign + 1) if sign > 0 else None for text, sign in pairs}


def _set_environment(image: Image, step: Instruction) -> None:
    if old_form := re.match(rb"\s*([^\s=]+)\s+(.*?)\s*$", step.text.data):
        value = Expander(step.text, image.variables).word(*old_form.span(2))
        image.machine.export(step.text.part(*old_form.span(1)), value)
    else:
        for pair in step.words(image.variables):
            image.machine.export_pair(pair)


def _command(step: Instruction) -> list[Document]:
    listed = step.listed()
    if listed is not None:
        return listed
    return [*(step.text.of([step.text.instead(0, 0, word)]) for word in (b"sh", b"-c")), step.script()]


def _run(image: Image, step: Instruction) -> None:
    """Only its files outlive a RUN."""
    machine = image.machine
    kept = machine.variables, dict(machine.settings), machine.folder, machine.root
    machine.variables = image.variables
    run_command(machine, _command(step))
    machine.variables, machine.settings, machine.folder, machine.root = kept
    if found := _READY_MADE.search(step.text.data):
        machine.missing.append(Gap(f"the configuration from {found[0].decode()}", "it is made at build", step.origin))


def operands(step: Instruction, variables: Mapping[str, Document]) -> list[str]:
    listed = step.listed()
    if listed is None:
        return [spelled(each) for each in step.words(variables)]
    return [spelled(Expander(Text(each), variables).word(0, len(each.text))) for each in listed]


def _copy(image: Image, step: Instruction, context: Context, stage: Callable[[str], Image | None]) -> None:
    machine, names = image.machine, operands(step, image.variables)
    if len(names) < 2:
        return
    *sources, written = names
    target = machine.path(written)
    into = written.endswith(("/", "/.")) or written == "." or len(sources) > 1 or machine.is_folder(target)
    bodies = iter(step.heredocs)
    for source in sources:
        if source.startswith("<<") and (body := next(bodies, None)):
            path = posixpath.join(target, source.lstrip("<-")) if into else target
            machine.write(path, [Expander(step.whole, image.variables).heredoc(body)], step.origin)
        elif "from" in step.flags:
            _copy_from(machine, stage(step.flags["from"]), source, target, into, step.origin)
        elif (matches := context.matches(source)) and not re.search(r"\.(tar(\.\w+)?|tgz)$", source):
            for match in matches:
                whole = into or len(matches) > 1 or context.is_folder(match)
                for file, name in context.files(match):
                    name = os.path.relpath(file, context.folder) if "parents" in step.flags else name
                    machine.copy_in(file, posixpath.join(target, name) if whole else target, step.origin)
        else:
            note_unseen(machine, source, target, step.origin)


def _copy_from(machine: Machine, other: Image | None, source: str, target: str, into: bool, origin: Origin) -> None:
    top = posixpath.normpath(posixpath.join("/", source.removesuffix("*")))
    paths: Sequence[str] = other.machine.below(top) if other else ()
    if not (other and paths):
        return note_unseen(machine, source, target, origin)
    for path in paths:
        name = posixpath.basename(path) if path == top and into else path[len(top) :].lstrip("/")
        destination = posixpath.join(target, name) if name else target
        if path in other.machine.copied:
            machine.copy_in(other.machine.copied[path][0], destination, origin)
        else:
            machine.put(destination, other.machine.content(path))
    return None


def note_unseen(machine: Machine, source: str, target: str, origin: Origin) -> None:
    if re.fullmatch(r"/etc/condor(-ce)?(/config\.d(/[^/]*)?|/condor_config[^/]*)?", target):
        why = f"it comes from {source.replace(UNKNOWN_PART, '...')}, which is not in the repository"
        machine.missing.append(Gap(target, why, origin))
