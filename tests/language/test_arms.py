"""A statement that an undecided branch cuts through is written once for each side."""

import itertools
import random

import pytest

from condor_lint.language.arms import with_whole_lines_in_arms
from condor_lint.language.document import Arm, Document, Slice

WORDS = (b"X = 1", b" && y", b"\n", b"\n", b" \\\n", b"Y = 2\n")
CHOICES = "abc"


def random_slices(chance, arms=()):
    for _ in range(chance.randint(1, 3)):
        free = [each for each in CHOICES if each not in {arm.choice for arm in arms}]
        if free and len(arms) < 2 and chance.random() < 0.4:
            choice = chance.choice(free)
            for number in range(chance.randint(1, 2)):
                yield from random_slices(chance, (*arms, Arm(choice, number, 2)))
        yield Slice(chance.choice(WORDS), 0, 0, doubt="unknown" if arms else "", arms=arms)


def lines_where(taken, document):
    text = b"".join(each.text for each in document.slices if taken.issuperset(each.arms))
    return [line.split() for line in text.split(b"\n") if line.strip()]


@pytest.mark.parametrize("seed", range(4))
def test_each_way_through_the_branches_reads_as_it_did(seed):
    chance, compared = random.Random(seed), 0
    for _ in range(150):
        document = Document.extracted("/t", b"", (*random_slices(chance), Slice(b"\n", 0, 0)))
        written = with_whole_lines_in_arms(document)
        if any(each.hole for each in written.slices):
            continue
        compared += 1
        for numbers in itertools.product((0, 1), repeat=len(CHOICES)):
            taken = {Arm(choice, number, 2) for choice, number in zip(CHOICES, numbers)}
            assert lines_where(taken, written) == lines_where(taken, document)
    assert compared > 100


def test_too_many_versions_of_one_statement_become_a_hole():
    options = [Slice(b" && y", 0, 0, doubt="unknown", arms=(Arm(str(number), 0, 2),)) for number in range(200)]
    document = Document.extracted("/t", b"", (Slice(b"X = 1", 0, 0), *options, Slice(b"\n", 0, 0)))
    lines = with_whole_lines_in_arms(document).text.splitlines()
    assert len(lines) <= 16
    assert all(line.startswith(b"X = 1") and line.endswith(b"_unknown_") for line in lines)
