"""The value of an expression. classad2 computes it, but for plain literals and integer arithmetic."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from condor_lint.catalog import Version
from condor_lint.language import bindings
from condor_lint.language.classad.arithmetic import fold
from condor_lint.language.classad.errors import Undecidable
from condor_lint.language.classad.results import ERROR, UNDEFINED, Opaque, Result
from condor_lint.language.classad.translation import RESULT, Translation, parse_known, translate


def evaluate(
    text: str,
    version: Version,
    my: Mapping[str, str] | None = None,
    target: Mapping[str, str] | None = None,
    *,
    now: int | None = None,
) -> Result:
    """Evaluate in the ad `my`, matched with `target`. Each maps an attribute to the text of its expression.

    Raises ParseError or Undecidable for the text, or for an attribute that it reaches. `now` is the value of time()
    and CurrentTime, which are undecidable without it.
    """
    tree = parse_known(text, version)
    folded = fold(tree)
    if folded is not None:
        return folded
    return _run(translate(tree, version, my or {}, target or {}, now))


@lru_cache(maxsize=4096)
def _run(translation: Translation) -> Result:
    classad2 = bindings.classad2()
    if translation.needs_htcondor:
        bindings.htcondor2()
    try:
        ad = classad2.ClassAd(translation.ad)
        reduced = classad2.ExprTree(RESULT).simplify(ad)
        printed = repr(reduced)  # on one line, unlike str()
        if printed.startswith(("{", "[", "relTime(")):
            return Opaque(printed)
        value = reduced.eval()
    except (classad2.ClassAdException, RuntimeError, ValueError) as error:
        raise Undecidable(f"the ClassAd library could not evaluate it: {error}") from None
    if value is classad2.Value.Undefined:
        return UNDEFINED
    if value is classad2.Value.Error:
        return ERROR
    return value if isinstance(value, (bool, int, float, str)) else Opaque(printed)
