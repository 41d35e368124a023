"""What `echo` and `printf` print."""

from __future__ import annotations

import re
from collections.abc import Sequence

from condor_lint.language.document import Document, Slice
from condor_lint.sources.extract.shell.quoting import Unreadable
from condor_lint.sources.extract.shell.text import Text, after, rebuilt, slices_of
from condor_lint.sources.extract.shell.words import MOST_BYTES, unescaped

_CONVERSION = re.compile(rb"%(?:%|[-+ #0]*[\d*]*(?:\.[\d*]*)?[a-zA-Z])")


def echo(command: Document, arguments: Sequence[Document]) -> Document:
    """Without -e, dash reads `\\n` as a line feed and bash does not. Its author meant one, so it is taken for one."""
    options = b""
    while arguments and re.fullmatch(rb"-[neE]+", arguments[0].text):
        options, arguments = options + arguments[0].text, arguments[1:]
    printed: list[Slice] = []
    for argument in arguments:
        printed += [after(printed[-1], b" ")] if printed else []
        meant_escapes = b"E" not in options and re.search(rb"\\n(\s*[\w.]+\s*=|use |#|\\n|$)", argument.text)
        printed += slices_of(unescaped(argument) if b"e" in options or meant_escapes else argument)
    ending = after((printed or slices_of(command))[-1], b"" if b"n" in options else b"\n")
    return rebuilt(command, (*printed, ending))


def printf(command: Document, arguments: Sequence[Document]) -> Document:
    arguments = arguments[1:] if arguments and arguments[0].text == b"--" else arguments
    if not arguments or arguments[0].text == b"-v":
        return rebuilt(command, ())
    form, waiting = Text(unescaped(arguments[0], b"'\"")), list(reversed(arguments[1:]))
    if len(form.data) * len(waiting) > MOST_BYTES:
        raise Unreadable(f"a printf in it may print more than {MOST_BYTES:,} bytes")
    printed: list[Slice] = []
    while True:  # the format is used again until no argument is left
        position, count = 0, len(waiting)
        for found in _CONVERSION.finditer(form.data):
            printed += form.cut(position, found.start(), b"%")
            printed += _converted(form, found, waiting)
            position = found.end()
        printed += form.cut(position, reserved=b"%")
        if len(waiting) in (0, count):
            return rebuilt(command, printed)


def _converted(form: Text, conversion: re.Match[bytes], waiting: list[Document]) -> Sequence[Slice]:
    if conversion[0] == b"%%":
        return [form.instead(*conversion.span(), b"%")]
    value = waiting.pop() if waiting else None
    if conversion[0] in (b"%s", b"%b"):
        return slices_of(unescaped(value) if conversion[0] == b"%b" else value) if value else ()
    if value and conversion[0] in (b"%d", b"%i") and re.fullmatch(rb"0|-?[1-9]\d*", value.text):
        return slices_of(value)
    return [form.hole(*conversion.span(), f"what printf makes of {conversion[0].decode()} is not known")]
