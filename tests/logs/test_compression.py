import bz2
import gzip
import lzma

import pytest

from condor_lint.compression import CompressionError, decompressed

PACKERS = pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, bz2.compress], ids=["gzip", "xz", "bzip2"])


@PACKERS
def test_streams_in_a_row_are_all_read(pack):
    assert decompressed(pack(b"A = 1\n") + pack(b"B = 2\n")) == b"A = 1\nB = 2\n"


@PACKERS
def test_a_bomb_is_refused(pack):
    with pytest.raises(CompressionError, match="more than 1,000 bytes"):
        decompressed(pack(bytes(1_000_000)), limit=1000)


@PACKERS
def test_truncated_data_is_named(pack):
    with pytest.raises(CompressionError, match="truncated"):
        decompressed(pack(b"A = 1\n")[:-6])


def test_zstd_is_named_and_plain_text_is_left_alone():
    with pytest.raises(CompressionError, match="zstdcat"):
        decompressed(b"\x28\xb5\x2f\xfd....")
    assert decompressed(b"BZh9 = 1\n") == b"BZh9 = 1\n"
