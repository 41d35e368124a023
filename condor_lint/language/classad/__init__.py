"""ClassAd expressions as the daemons of a given version read them from a knob."""

from condor_lint.language.classad.errors import ParseError, Undecidable
from condor_lint.language.classad.evaluation import evaluate
from condor_lint.language.classad.functions import function_names, function_since, is_function
from condor_lint.language.classad.nodes import (
    Attribute,
    Binary,
    Call,
    Elvis,
    List,
    Literal,
    Node,
    Parenthesised,
    Record,
    Select,
    Subscript,
    Ternary,
    Unary,
    attributes,
    precedence,
    walk,
)
from condor_lint.language.classad.parser import ignored_tail, parse
from condor_lint.language.classad.results import ERROR, UNDEFINED, Opaque, Result, unparse

__all__ = [
    "ERROR",
    "UNDEFINED",
    "Attribute",
    "Binary",
    "Call",
    "Elvis",
    "List",
    "Literal",
    "Node",
    "Opaque",
    "Parenthesised",
    "ParseError",
    "Record",
    "Result",
    "Select",
    "Subscript",
    "Ternary",
    "Unary",
    "Undecidable",
    "attributes",
    "evaluate",
    "function_names",
    "function_since",
    "ignored_tail",
    "is_function",
    "parse",
    "precedence",
    "unparse",
    "walk",
]
