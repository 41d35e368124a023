"""The images of a repository: the stages of each Dockerfile, and which image is built from which."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from condor_lint.findings import Coverage, Reason
from condor_lint.language.document import Document
from condor_lint.sources.extract.docker.context import Context
from condor_lint.sources.extract.docker.image import Image, apply, declared, operands
from condor_lint.sources.extract.docker.instructions import Instruction, instructions_of
from condor_lint.sources.extract.results import FileState
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.extract.shell.quoting import Unreadable
from condor_lint.sources.extract.shell.text import spelled
from condor_lint.sources.extract.shell.words import MOST_BYTES

MOST_INSTRUCTIONS = 2_000
MOST_BASES = 20

_DOCKERFILE = re.compile(r"(?i)(?:(.+)[._-])?(?:docker|container)file(?:[._-]?(.+))?")
_NOT_ONE = re.compile(r"\.(j2|jinja2?|erb|md|dockerignore|py|go|rb|sh|ya?ml|bak|orig)$")
_BUILD = re.compile(r"\b(?:docker|podman|buildah)\s+(?:buildx\s+|image\s+)?(?:build|bud)\b((?:\\\n|[^\n;&|`])*)")


class Build(NamedTuple):
    dockerfile: str
    context: str = ""  # empty where nothing states it
    target: str = ""
    arguments: tuple[tuple[str, Document], ...] = ()


def is_dockerfile(path: str) -> bool:
    return _DOCKERFILE.fullmatch(os.path.basename(path)) is not None and not _NOT_ONE.search(path)


def variant_of(dockerfile: str) -> str:
    """ "worker" for Dockerfile.worker and for worker.Dockerfile."""
    found = _DOCKERFILE.fullmatch(os.path.basename(dockerfile))
    return (found[1] or found[2] or "") if found else ""


def untagged(image: str) -> str:
    return re.sub(r"[:@][^/]*$", "", image)


class Builder:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.dockerfiles = [path for path in scene.files if "ile" in path[-60:].lower() and is_dockerfile(path)]
        self.named: dict[str, Build] = {}  # by the image names that Compose files give
        self.bases: set[tuple[str, str]] = set()  # the Dockerfiles and stages that others start from
        self.states: list[FileState] = []
        self.reasons: list[Reason] = []
        self._built: dict[Build, dict[str, Image]] = {}
        self._building: list[str] = []

    def stages(self, build: Build) -> dict[str, Image]:
        """By name, in order. One without a name has its number. The images are shared: fork one to change it."""
        build = build._replace(target="")
        if build not in self._built:
            self._building.append(build.dockerfile)
            try:
                self._built[build] = self._build(build)
            except Unreadable as error:
                self._built[build] = {}
                self.states.append(FileState(build.dockerfile, Coverage.NOT_CHECKED, str(error)))
            self._building.pop()
        return self._built[build]

    def image(self, build: Build) -> tuple[str, Image] | None:
        stages = self.stages(build)
        name = build.target.lower() or next(reversed(stages), "")
        return (name, stages[name].fork()) if name in stages else None

    def find(self, name: str, near: str) -> Build | None:
        """The build that gives an image its name: as the repository states it, or else by the names of its folders."""
        stated = {**self._scripted, **self.named}
        same = [build for each, build in stated.items() if untagged(each) == untagged(name)]
        if build := stated.get(name) or (same[0] if len(set(same)) == 1 and ":" not in "".join(stated) else None):
            return build
        repository, tag = untagged(name).rpartition("/")[2], name[len(untagged(name)) + 1 :]
        if name.startswith(("htcondor/", "docker.io/htcondor/")) or not ("condor" in name or "/" not in name):
            return None
        others = [each for each in self.dockerfiles if each != near and each not in self._building]
        for matches in (
            [each for each in others if _label(each) in (tag, repository) and ("condor" in name or not tag)],
            [
                each
                for each in others
                if "condor" in name and repository.endswith(("-" + _label(each), "_" + _label(each)))
            ],
            [each for each in others if _is_plain_sibling(each, near) and re.search("condor.*base", repository)],
        ):
            if len(matches) == 1:
                return Build(matches[0])
        return None

    @cached_property
    def _scripted(self) -> dict[str, Build]:
        """`docker build -t NAME` in the scripts, makefiles and notes at or above the Dockerfiles."""
        found: dict[str, Build] = {}
        folders = {folder for each in self.dockerfiles for folder in (os.path.dirname(each), _above(each))}
        for folder in sorted(filter(self.scene.tree.holds, folders)):
            for path in self.scene.survey.children(folder)[0]:
                if re.search(r"(?i)\.(sh|md)$|/makefile$", path):
                    for command in _BUILD.finditer((self.scene.read(path) or b"").decode(errors="replace")):
                        found.update(self._stated_by(command[1].replace("\\\n", " "), folder))
        return found

    def _stated_by(self, arguments: str, folder: str) -> dict[str, Build]:
        option = r"""(?<!\S)(?:-{0}|--{1})[=\s]+["']?([^\s"']+)"""
        tags, files = (re.findall(option.format(*names), arguments) for names in (("t", "tag"), ("f", "file")))
        rest = re.sub(r"(?<!\S)--?(t|tag|f|file|build-arg|target|platform)[=\s]+\S+|(?<!\S)-\S+", "", arguments).split()
        context = os.path.normpath(os.path.join(folder, rest[0] if rest else "."))
        dockerfile = os.path.normpath(os.path.join(folder, files[0]) if files else os.path.join(context, "Dockerfile"))
        return dict.fromkeys(tags, Build(dockerfile)) if dockerfile in self.dockerfiles else {}

    def _build(self, build: Build) -> dict[str, Image]:
        data = self.scene.read(build.dockerfile) or b""
        steps = list(instructions_of(Document.plain(build.dockerfile, data))) if len(data) <= MOST_BYTES else None
        if steps is None or len(steps) > MOST_INSTRUCTIONS:
            raise Unreadable(f"it is larger than {MOST_BYTES:,} bytes or {MOST_INSTRUCTIONS:,} instructions")
        copies = (step for step in steps if step.keyword in ("COPY", "ADD") and "from" not in step.flags)
        sources = [source for step in copies for source in operands(step, {})[:-1]]
        scene = self.scene
        context = Context(scene, build.context) if build.context else Context.fitting(scene, build.dockerfile, sources)
        stages: dict[str, Image] = {}
        outer: dict[str, Document] = {}  # the ARGs before the first FROM
        image: Image | None = None

        def stage(name: str) -> Image | None:
            numbered = dict(zip(map(str, range(len(stages))), stages.values()))
            return stages.get(name.lower()) or numbered.get(name)

        for step in steps:
            if step.keyword == "FROM" and (words := [spelled(each) for each in step.words(outer)]):
                image = self._base(build.dockerfile, step, words[0], stages)
                stages[words[2].lower() if len(words) > 2 else str(len(stages))] = image
            elif step.keyword == "ARG":
                for name, default in declared(step, image.variables if image else outer).items():
                    if value := dict(build.arguments).get(name) or default or outer.get(name):
                        (image.arguments if image else outer)[name] = value
            elif image:
                apply(image, step, context, stage)
        return stages

    def _base(self, dockerfile: str, step: Instruction, name: str, stages: Mapping[str, Image]) -> Image:
        if name.lower() in stages:
            self.bases.add((dockerfile, name.lower()))
            return stages[name.lower()].fork()
        build = self.find(name, dockerfile) if len(self._building) < MOST_BASES else None
        if build and build.dockerfile not in self._building and (found := self.image(build)):
            self.bases.add((build.dockerfile, found[0]))
            other = os.path.relpath(build.dockerfile, os.path.dirname(dockerfile))
            self.reasons.append(Reason(dockerfile, f"builds on {other}", f"that is taken to be the image {name}"))
            found[1].arguments.clear()
            return found[1]
        return Image.unseen(name, step.origin, self.scene.read)


def _above(dockerfile: str) -> str:
    return os.path.dirname(os.path.dirname(dockerfile))


def _label(dockerfile: str) -> str:
    return variant_of(dockerfile) or os.path.basename(os.path.dirname(dockerfile))


def _is_plain_sibling(dockerfile: str, other: str) -> bool:
    """As `Dockerfile` is of `Dockerfile.worker`."""
    return os.path.dirname(dockerfile) == os.path.dirname(other) and not variant_of(dockerfile) and is_dockerfile(other)
