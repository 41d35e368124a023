import pytest

from condor_lint.sources.tree.globs import Exclusions


@pytest.mark.parametrize(
    ("patterns", "covered", "kept"),
    [
        (["*.conf", "!keep.conf"], "a/old.conf", "a/keep.conf"),
        (["old/*", "!old/keep.conf"], "old/a/b.conf", "old/keep.conf"),
        (["old/**", "!old/keep.conf"], "old/a.conf", "old/keep.conf"),
        (["old/**"], "old", "a/old"),
        (["./old"], "old/a.conf", "a/old"),
        (["old/"], "a/old", "older"),
        (["#*#"], "a/#b.conf#", "b.conf"),
        (["[^a].conf"], "a.conf", "b.conf"),
        (["a[", "b\\", "[z-a]"], "a[", "b"),
    ],
)
def test_pattern_covers_one_path_and_not_another(patterns, covered, kept):
    exclusions = Exclusions("/site", tuple(patterns))
    assert exclusions.cover(f"/site/{covered}")
    assert not exclusions.cover(f"/site/{kept}")
