"""Renders a string as a template, as Helm's `tpl` and Puppet's `inline_template` do."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from condor_lint.sources.extract.rendering.evaluation import Evaluator
from condor_lint.sources.extract.rendering.values import Piece, Place, Text, Value, known, pieces_of


def inline(template: Value, tag: Place, caller: Evaluator, render: Callable[[str, str], Value]) -> Value:
    """`render` is given the string as a file's name and text. Its output is mapped back to the string's source."""
    if not isinstance(text := known(template), str):
        raise TypeError
    caller.budget.step(len(text) // 8)
    name = f"inline template {len(caller.texts)}"
    caller.texts[name] = text
    printed = pieces_of(render(name, text))
    return caller.budget.made(Text(tuple(_mapped(printed, name, pieces_of(template), tag))))


def _mapped(printed_pieces: Sequence[Piece], name: str, written: Sequence[Piece], tag: Place) -> Iterator[Piece]:
    """Moves places in the string called `name` to the places of the pieces that the string was `written` as."""
    starts = list(accumulate((len(piece.text) for piece in written), initial=0))

    def parts(place: Place) -> list[Piece]:
        numbers = range(bisect_right(starts, place.start) - 1, min(bisect_left(starts, place.end), len(written)))
        return [
            written[at].cut(max(place.start, starts[at]) - starts[at], min(place.end, starts[at + 1]) - starts[at])
            for at in numbers
        ]

    def moved(place: Place) -> Place:
        if place.file != name:
            return place
        places = [part.place for part in parts(place) if part.place]
        return places[0]._replace(end=places[-1].end) if places and places[0].file == places[-1].file else tag

    for piece in printed_pieces:
        piece = piece._replace(
            sides=tuple(side._replace(tag=moved(side.tag)) for side in piece.sides),
            inputs=tuple((variable, moved(place)) for variable, place in piece.inputs),
        )
        found = parts(piece.place) if piece.place and piece.place.file == name else []
        if found and "".join(part.text for part in found) == piece.text:
            yield from (piece._replace(text=part.text, place=part.place or tag) for part in found)
        else:
            yield piece._replace(place=piece.place and moved(piece.place))
