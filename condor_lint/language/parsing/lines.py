"""From bytes to logical lines: encodings, trimming and continuation."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from typing import NamedTuple

from condor_lint import decoding
from condor_lint.language.evaluation.macros import SPACE
from condor_lint.language.records import LoadFailure


class Flaw(NamedTuple):
    """A LoadProblem that has no file yet."""

    kind: LoadFailure
    message: str
    subject: str = ""
    fatal: bool = True


class Line(NamedTuple):
    text: str  # trimmed, with continuations joined
    first: int
    last: int


_LOOK_ALIKES = {
    "\u00a0": ("a no-break space (U+00A0)", " "),
    "\udca0": ("a Latin-1 no-break space (byte A0)", " "),
    "\u202f": ("a narrow no-break space (U+202F)", " "),
    "\u3000": ("an ideographic space (U+3000)", " "),
    **{chr(code): (f"a typographic space (U+{code:04X})", " ") for code in range(0x2000, 0x200B)},
    "\u200b": ("a zero-width space (U+200B)", ""),
    **{chr(code): (f"a zero-width character (U+{code:04X})", "") for code in (0x200C, 0x200D, 0x200E, 0x200F, 0x2060)},
    "\u00ad": ("a soft hyphen (U+00AD)", ""),
    "\ufeff": ("a byte-order mark (BOM, U+FEFF)", ""),
    "\x1a": ("a DOS end-of-file mark (Ctrl-Z)", ""),
}
_AS_MEANT = {ord(character): meant for character, (_, meant) in _LOOK_ALIKES.items()}


def decode(data: bytes) -> tuple[str, Flaw | None]:
    """The text that the author meant, and the reason, if any, why HTCondor cannot read it in this encoding."""
    if data.startswith(codecs.BOM_UTF8):
        message = "the file starts with a UTF-8 byte-order mark (BOM), which HTCondor takes for part of a name"
        return decoding.decode(data), Flaw(LoadFailure.ENCODING, message)
    if (encoding := decoding.encoding_of(data)) != "utf-8-sig":
        message = f"the file is encoded as {encoding.upper()}, which HTCondor cannot read; save it as UTF-8"
        return decoding.decode(data), Flaw(LoadFailure.ENCODING, message)
    even, odd = data[0:64:2], data[1:64:2]
    if len(odd) > 1 and ((all(even) and not any(odd)) or (all(odd) and not any(even))):
        # Each line starts with a NUL, and is dropped; in little-endian order the file's first character survives.
        if data[0] in b"\0#[" + SPACE.encode():
            message = "the file is encoded as UTF-16, so HTCondor silently reads nothing from it; save it as UTF-8"
            return "", Flaw(LoadFailure.ENCODING, message, fatal=False)
        message = "the file is encoded as UTF-16, which HTCondor cannot read; save it as UTF-8"
        return data.decode("utf-16-le", "replace"), Flaw(LoadFailure.ENCODING, message)
    flaw = None
    if b"\r" in data and b"\r" in (inner := data.strip()) and b"\n" not in inner:
        message = "lines end in a carriage return (CR) alone, so HTCondor reads the file as one line; use LF or CRLF"
        flaw = Flaw(LoadFailure.ENCODING, message, fatal=False)
    return data.decode("utf-8", "surrogateescape"), flaw


def look_alike(text: str) -> str | None:
    """Names the first invisible character in the text."""
    return next((_LOOK_ALIKES[character][0] for character in text if character in _LOOK_ALIKES), None)


def as_meant(text: str) -> str:
    return text.translate(_AS_MEANT).strip(SPACE)


def logical_lines(physical: list[str], comments_end_at_line_end: bool) -> Iterator[Line]:
    """Mirrors getline_implementation. `physical` is the text split at line feeds; its last item has none."""
    joined: list[str] = []  # never holds an empty piece
    cut: list[str] = []
    first = 1
    for number, piece in enumerate(physical, 1):
        if "\0" in piece or number == len(physical):
            # Without its line feed a line is neither trimmed nor continued, and a NUL hides the line feed.
            cut.append(piece.partition("\0")[0])
            continue
        if cut:
            piece = "".join(cut) + piece
            cut.clear()
        piece = piece.strip(SPACE)
        comment = comments_end_at_line_end and piece.startswith("#")
        if comment and joined:
            piece, comment = _last_byte(piece), False
        if not piece and joined:
            piece = joined.pop()
        continued = piece.endswith("\\")
        if piece := piece[:-1] if continued else piece:
            joined.append(piece)
        if continued and not comment:
            continue
        text = "".join(joined)
        if text.lower() in ("#opt:oldcomment", "#opt:newcomment"):
            comments_end_at_line_end = text.lower() == "#opt:newcomment"
        if text:
            yield Line(text, first, number)
        joined.clear()
        first = number + 1
    if text := "".join(joined + cut):
        yield Line(text, first, max(first, len(physical) - (not physical[-1])))


def _last_byte(text: str) -> str:
    return text[-1].encode("utf-8", "surrogateescape")[-1:].decode("utf-8", "surrogateescape")
