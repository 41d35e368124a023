"""`--jobs FILE`: saved or piped output of condor_q and condor_history."""

from __future__ import annotations

import codecs
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain

from condor_lint.compression import CompressionError, parts
from condor_lint.decoding import encoding_of
from condor_lint.findings import UsageError
from condor_lint.pool.workload import HOW_TO_SAVE, Workload
from condor_lint.progress import LISTENER
from condor_lint.sources.jobs.ads import Gatherer, NoJobList
from condor_lint.sources.jobs.forms import ads_in


def read_job_lists(paths: Sequence[str]) -> Workload:
    """Raises UsageError for anything that is not wholly a list of jobs. `-` is standard input."""
    gatherer = Gatherer()
    for path in dict.fromkeys(paths):
        name = "standard input" if path == "-" else path
        try:
            with ExitStack() as stack:
                stream = _standard_input() if path == "-" else stack.enter_context(open(path, "rb"))
                gatherer.add(ads_in(_text(stream)))
        except OSError as error:
            raise UsageError(f"--jobs: {name} cannot be read: {error.strerror}") from None
        except CompressionError as error:
            raise UsageError(f"--jobs: {name} cannot be read: {error}") from None
        except NoJobList as why:
            raise UsageError(f"--jobs: {name} is no list of jobs: {why}. {HOW_TO_SAVE}") from None
    return gatherer.workload()


def _standard_input() -> io.BufferedReader:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("--jobs -: nothing is piped in; try `condor_history -json | condor-lint advise --jobs -`")
    return sys.stdin.buffer  # type: ignore[return-value]


def _text(stream: io.BufferedReader) -> Iterator[str]:
    """Progress is in megabytes of the file. A pipe has no size, so its bar stays just short of full."""
    tell, size = LISTENER.get(), os.fstat(stream.fileno()).st_size
    pieces, read = parts(stream), 0
    first = next(pieces, b"")
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding_of(first))("replace"), True)
    for piece in chain([first], pieces):
        read = stream.tell() if size else read + len(piece)
        tell(read >> 20, ((size or read) >> 20) + 1, "Reading jobs, MB")
        yield decoder.decode(piece)
    yield decoder.decode(b"", True)
    tell(0, 0, "")
