"""Loading a few lines of configuration from files held in memory."""

from __future__ import annotations

import posixpath

from condor_lint.catalog import parse_version
from condor_lint.language.configuration import load
from condor_lint.language.recipe import Absent, Facts, OutOfReach, Recipe, RootFile

ROOT = "/etc/condor/condor_config"


def as_bytes(text):
    return text if isinstance(text, bytes) else text.encode("utf-8", "surrogateescape")


class Tree:
    """Files below one folder. Anything else is out of reach."""

    def __init__(self, files, folder="/etc/condor"):
        self.folder = folder
        self.files = {posixpath.join(folder, name): as_bytes(text) for name, text in files.items()}

    def locate(self, written):
        path = posixpath.normpath(posixpath.join(self.folder, written))
        if not path.startswith(self.folder):
            raise OutOfReach("it lies outside the tree")
        if path not in self.files and not self.names(path):
            raise Absent(written)
        return path

    def read(self, path):
        if path not in self.files:
            raise Absent(path)
        return self.files[path]

    def names(self, path):
        return [posixpath.basename(file) for file in self.files if posixpath.dirname(file) == path]


def recipe_of(text, files=None, version="25.0", after=(), **facts):
    tree = Tree({"condor_config": text, **(files or {})})
    return Recipe((RootFile(ROOT), *after), parse_version(version), tree, Facts(**facts))


def read(text, files=None, subsystem="TOOL", **options):
    return load(recipe_of(text, files, **options), subsystem)
