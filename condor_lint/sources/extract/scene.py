"""What an extractor is given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.extract.results import Extraction
from condor_lint.sources.settings.options import TemplateInputs
from condor_lint.sources.tree.disk import Tree


@dataclass(frozen=True)
class Scene:
    survey: Survey
    files: Sequence[str]  # every file under the given paths, in byte order
    candidates: Sequence[str]  # those that are named as this carrier's are, speak of HTCondor, and are not yet taken
    inputs: TemplateInputs = field(default_factory=TemplateInputs)
    earlier: Extraction = field(default_factory=Extraction)  # what the extractors before this one returned

    @property
    def tree(self) -> Tree:
        """The only way to the disk: it may be a git revision, and it shows nothing outside the repository."""
        return self.survey.tree

    def read(self, path: str) -> bytes | None:
        """The content of any file of the tree, or None if it is missing or may not be read."""
        try:
            return self.tree.read(path)
        except (Absent, OutOfReach):
            return None
