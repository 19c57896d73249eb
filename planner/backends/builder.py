"""What the core needs from a solver library."""

import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, Generic, TypeVar

from jugplan.backends.text import Text, literal_text

Lit = TypeVar("Lit")
"""A Boolean variable or its negation, in the library's own type."""


class Builder(ABC, Generic[Lit]):
    """A formula that grows, and may be solved any number of times on the way."""

    true: Lit
    model: Any
    """The library's own model, if the back end declares `integers`."""
    conflicts: int = 0
    """How many conflicts the last `solve` met. The next three are also for that call, or None if there is no count."""
    decisions: int | None = None
    propagations: int | None = None
    deterministic_time: float | None = None
    second_proof_seconds: float = 0.0
    """All the time spent so far on proving answers again without the user's parameters. It is no part of any figure."""
    for_reading: bool = False
    """Set on a formula that is only to be printed. Its cardinality constraints are then noted, not encoded."""

    def __init__(self) -> None:
        self._names: list[tuple[Lit, str]] = []
        """Names for literals that have no label."""
        self._remarks: defaultdict[int, list[tuple[str, list[Lit]]]] = defaultdict(list)
        """Words followed by literals, under the number of constraints that come before them."""

    def takes_parameter(self, key: str) -> bool:
        """Whether the solver has a parameter of this name."""
        return False

    @abstractmethod
    def boolean(self, label: str = "") -> Lit:
        """A new variable. The label appears in exports."""

    @abstractmethod
    def negated(self, literal: Lit) -> Lit: ...

    @abstractmethod
    def clause(self, literals: Iterable[Lit]) -> None:
        """At least one of the literals is true."""

    @abstractmethod
    def solve(self, assumptions: Sequence[Lit] = (), conflicts: int | None = None) -> bool | None:
        """Whether the formula and assumptions can all hold; None if undecided after that many conflicts."""

    @abstractmethod
    def holds(self, literal: Lit) -> bool:
        """The literal's value in the solution that `solve` has just found."""

    @abstractmethod
    def size(self) -> tuple[int, int]:
        """The number of variables and of constraints."""

    @abstractmethod
    def prefer(self, literals: Sequence[Lit]) -> None:
        """Advice, which changes no answer: try making these true, in this order."""

    @abstractmethod
    def _text(self) -> Text: ...

    @abstractmethod
    def _at_most(self, literals: Sequence[Lit], count: int) -> None: ...

    @contextmanager
    def _second_proof(self) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.second_proof_seconds += time.perf_counter() - began

    def _exactly_one(self, literals: Sequence[Lit]) -> None:
        self.clause(literals)
        self._at_most(literals, 1)

    def at_most(self, literals: Sequence[Lit], count: int) -> None:
        """At most `count` of the literals are true."""
        if self.for_reading:
            self.remark(f"at most {count} of ", literals)
        else:
            self._at_most(literals, count)

    def exactly_one(self, literals: Sequence[Lit]) -> None:
        if self.for_reading:
            self.remark("exactly one of ", literals)
        else:
            self._exactly_one(literals)

    def implies(self, premises: Iterable[Lit], options: Iterable[Lit]) -> None:
        """If all the premises hold, at least one of the options does."""
        self.clause([*map(self.negated, premises), *options])

    def any_of(self, literals: Sequence[Lit], label: str = "") -> Lit:
        """A literal that is true exactly when one of these is."""
        if len(literals) == 1:
            return literals[0]
        result = self.boolean(label)
        self.implies([result], literals)
        for literal in literals:
            self.implies([literal], [result])
        return result

    def all_of(self, literals: Sequence[Lit]) -> Lit:
        """A literal that is true exactly when all of these are."""
        if len(literals) == 1:
            return literals[0]
        return self.negated(self.any_of([self.negated(literal) for literal in literals]))

    def conjunction(self, literals: Sequence[Lit]) -> Lit:
        """Like `all_of`, but the result may be used only in constraints, so a back end may need no new variable."""
        return self.all_of(literals)

    def named(self, literal: Lit, name: str) -> Lit:
        """The same literal, which has this name if the formula is printed."""
        if self.for_reading:
            self._names.append((literal, name))
        return literal

    def remark(self, words: str, literals: Sequence[Lit] = ()) -> None:
        """A line that appears at this point if the formula is printed."""
        if self.for_reading:
            self._remarks[self.size()[1]].append((words, list(literals)))

    def lines(self) -> Iterator[str]:
        """The formula as a person would write it, without repeated lines or headings that have nothing under them."""
        text = self._text()
        yield from ["", "# Variables", *text.variables]
        heading, written = "", {""}
        for position, constraint in enumerate(chain(text.constraints, [""])):
            remarks = self._remarks.get(position, ())
            said = (words + ", ".join(map(literal_text, map(text.signed, literals))) for words, literals in remarks)
            for line in [*said, constraint]:
                if line.lstrip().startswith("#"):
                    heading = line
                elif line not in written:
                    written.add(line)
                    yield from filter(None, [heading, line])
                    heading = ""
