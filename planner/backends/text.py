"""A formula as a person would write it."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

Signed = tuple[str, bool]
"""A literal: its variable's name, and False if it is negated."""


class Text(NamedTuple):
    variables: Iterable[str]
    constraints: Iterable[str]
    signed: Callable[[Any], Signed]
    """Gives the name and sign of one of the back end's own literals."""


def namer(labels: dict[int, str], names: Iterable[tuple[int, str]]) -> Callable[[int], Signed]:
    """Names for literals that are numbered as in DIMACS. Variable 1 is the constant true.

    If several variables have one label, the later ones are told apart as `[carry 1 #2]`, `[carry 1 #3]` and so on.
    """
    known, uses = {1: ("true", True)}, Counter[str]()
    for literal, name in [*labels.items(), *names]:
        if abs(literal) not in known:
            uses[name] += 1
            known[abs(literal)] = f"[{name} #{uses[name]}]" if uses[name] > 1 else f"[{name}]", literal > 0

    def signed(literal: int) -> Signed:
        name, positive = known.get(abs(literal)) or (f"[helper {abs(literal)}]", True)
        return name, positive == (literal > 0)

    return signed


def literal_text(literal: Signed) -> str:
    name, positive = literal
    return name if positive else f"not {name}"


def clause_text(literals: Iterable[Signed]) -> str:
    """The negative literals are written as premises. A clause that always holds is left out, as an empty string."""
    kept = [literal for literal in literals if literal != ("true", False)]
    if ("true", True) in kept:
        return ""
    premises, options = ([name for name, positive in kept if positive == sign] for sign in (False, True))
    if premises and not options:
        return f"not ({' and '.join(premises)})" if len(premises) > 1 else f"not {premises[0]}"
    return " -> ".join(filter(None, [" and ".join(premises), " or ".join(options) or "false"]))
