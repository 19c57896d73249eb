"""The python-sat back end. Literals are integers as in DIMACS: variables count from 1, and -x negates x."""

import errno
import random
import tempfile
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from pysat.card import CardEnc, EncType
from pysat.solvers import Solver

from jugplan.backends.builder import Builder
from jugplan.backends.text import Text, clause_text, namer
from jugplan.model import Options, TooLarge

_ONE_SHOT = {"kissat404"}
"""These ignore assumptions and abort when used twice, so each solve gets a new one, with assumptions as facts."""
_NO_PROPAGATION_COUNT = {"maplesat"}
"""These always report 0 propagations."""
_MAX_PAIRWISE = 2000
_FIRST_CONJUNCTION = 2**30
"""Numbers from here on stand for conjunctions. One gets a variable only if a clause needs it to be true."""


class SatBuilder(Builder[int]):
    """One solver sees the formula grow, and keeps what it has learnt from one solve to the next."""

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.labels: dict[int, str] = {}
        """What each labelled variable means."""
        self._options = options
        self._variables = 0
        # Clause i is _literals[_ends[i]:_ends[i + 1]]. Lists would take ten times the memory.
        self._literals, self._ends = array("i", [1]), array("q", [0, 1])
        self.true = self.boolean("true")
        self._random = random.Random(options.seed)
        self._solver: Any = None
        self._loaded = 0
        self._preferred: list[int] = []
        self._model: list[int] = []
        self._conjunctions: list[Sequence[int]] = []
        self._defined: dict[int, int] = {}

    def boolean(self, label: str = "") -> int:
        self._variables += 1
        if label:
            self.labels[self._variables] = label
        return self._variables

    def negated(self, literal: int) -> int:
        return -literal

    def clause(self, literals: Iterable[int]) -> None:
        if self._conjunctions:
            literals = [part for literal in literals for part in self._written_out(literal)]
        false = -self.true
        kept = [literal for literal in literals if literal != false]
        if self.true not in kept:
            self._literals.extend(kept or [false])
            self._ends.append(len(self._literals))

    def conjunction(self, literals: Sequence[int]) -> int:
        if len(literals) == 1:
            return literals[0]
        self._conjunctions.append(literals)
        return _FIRST_CONJUNCTION + len(self._conjunctions) - 1

    def remark(self, words: str, literals: Sequence[int] = ()) -> None:
        super().remark(words, list(map(self._plain, literals)))

    def _at_most(self, literals: Sequence[int], count: int) -> None:
        literals = list(map(self._plain, literals))
        if count >= len(literals):
            return
        if count == 0:
            for literal in literals:
                self.clause([-literal])
            return
        # A cardinality network takes n log²(count) clauses, where a counter would take n × count.
        method = self._options.at_most_one if count == 1 else "cardnetwrk"
        if method == "pairwise" and len(literals) > _MAX_PAIRWISE:
            raise TooLarge(
                f"at_most_one: pairwise would need about {len(literals) ** 2 / 2:.1e} clauses for one choice among "
                f"{len(literals):,} (the limit is {_MAX_PAIRWISE:,}); use seqcounter"
            )
        encoded = CardEnc.atmost(literals, count, top_id=self._variables, encoding=getattr(EncType, method))
        self._variables = max(self._variables, encoded.nv)
        for clause in encoded.clauses:
            self.clause(clause)

    def one_hot(self, size: int, label: str = "") -> tuple[int, ...]:
        """New variables for a number below `size`: exactly one is true, and its position is the number."""
        variables = tuple(self.boolean(label and f"{label} = {number}") for number in range(size))
        self.exactly_one(variables)
        return variables

    def equal_if(self, conditions: Sequence[int], first: Iterable[int], second: Iterable[int]) -> None:
        """If all the conditions hold, the two rows of literals agree place by place."""
        unless = [-condition for condition in conditions]
        for left, right in zip(first, second, strict=True):
            self.clause([*unless, -left, right])
            self.clause([*unless, left, -right])

    def prefer(self, literals: Sequence[int]) -> None:
        self._preferred += literals

    def solve(self, assumptions: Sequence[int] = (), conflicts: int | None = None) -> bool | None:
        before = Counter(self._solver.accum_stats() if self._solver else {})
        greedy = self._preferred and self._search([*assumptions, *self._greedy_choices(assumptions)], conflicts)
        answer = True if greedy else self._search(assumptions, conflicts)
        if self._solver:  # Only a solver that is kept between calls has counts. Kissat and programs report none.
            work = Counter(self._solver.accum_stats()) - before
            self.conflicts, self.decisions = work["conflicts"], work["decisions"]
            self.propagations = None if self._options.sat_solver in _NO_PROPAGATION_COUNT else work["propagations"]
        return answer

    def holds(self, literal: int) -> bool:
        # The model stops at the last variable that the solver has seen. Any later one is free, and taken as false.
        variable = abs(literal)
        return (variable <= len(self._model) and self._model[variable - 1] > 0) == (literal > 0)

    def size(self) -> tuple[int, int]:
        return self._variables, len(self._ends) - 1

    def _text(self) -> Text:
        signed = namer(self.labels, self._names)
        variables = (f"{signed(variable)[0]}: Boolean" for variable in range(2, self._variables + 1))
        clauses = (clause_text(map(signed, clause)) for clause in self.clauses())
        return Text(variables, clauses, signed)

    def clauses(self) -> Iterator[Sequence[int]]:
        """The whole formula, in the order in which it was stated."""
        return self._clauses_at(range(len(self._ends) - 1))

    def refutation(self, solver_name: str) -> list[str] | None:
        """The steps of a DRAT proof from a fresh solver; None if the formula is satisfiable."""
        with Solver(name=solver_name, with_proof=True) as solver:
            solver.append_formula(self.clauses())
            if solver.solve():
                return None
            steps: list[str] = solver.get_proof()
            searched = solver.accum_stats()["conflicts"] > 0
        if "0" in steps:
            return steps
        if searched:  # python-sat spools the proof through a temporary file, and ignores errors in writing it.
            raise OSError(errno.ENOSPC, "no room for the solver's proof", tempfile.gettempdir())
        return [*steps, "0"]  # Glucose leaves out the empty clause if it meets the contradiction while loading.

    def _written_out(self, literal: int) -> list[int]:
        """What stands for the literal in a clause. A negated conjunction is just its parts, negated."""
        if literal <= -_FIRST_CONJUNCTION:
            return [-part for part in self._conjunctions[-literal - _FIRST_CONJUNCTION]]
        return [self._plain(literal)]

    def _plain(self, literal: int) -> int:
        """The literal itself, or for a conjunction, a variable that equals it."""
        number = abs(literal) - _FIRST_CONJUNCTION
        if number < 0:
            return literal
        if number not in self._defined:
            self._defined[number] = self.all_of(self._conjunctions[number])
        return self._defined[number] if literal > 0 else -self._defined[number]

    def _clauses_at(self, positions: Iterable[int]) -> Iterator[Sequence[int]]:
        literals, ends = self._literals, self._ends
        return (literals[ends[position] : ends[position + 1]] for position in positions)

    def _search(self, assumptions: Sequence[int], conflicts: int | None) -> bool | None:
        name, facts = self._options.sat_solver, [[literal] for literal in assumptions]
        if self._options.sat_solver_is_program:
            from jugplan.backends.sat_program import run_program

            size = self._variables, self.size()[1] + len(facts)
            answer, self._model = run_program(name, size, lambda: chain(self._seeded(first=0), facts), conflicts)
        elif name in _ONE_SHOT:
            solver = Solver(name=name)
            self._load(solver, first=0)
            solver.append_formula(facts)
            answer, self._model = _ask(solver, [], conflicts)
        else:
            solver = self._solver = self._solver or Solver(name=name)
            self._load(solver, first=self._loaded)
            self._loaded = self.size()[1]
            answer, self._model = _ask(solver, assumptions, conflicts)
        return answer

    def _load(self, solver: Any, first: int) -> None:
        add = solver.solver.add_clause
        for clause in self._seeded(first):
            add(clause)

    def _seeded(self, first: int) -> Iterator[Sequence[int]]:
        """The clauses from `first` on, in the order that the seed gives."""
        positions = array("q", range(first, self.size()[1]))
        if self._options.seed:  # Most of the solvers take no seed, but the order of the clauses steers them all.
            self._random.shuffle(positions)
        return self._clauses_at(positions)

    def _greedy_choices(self, assumptions: Sequence[int]) -> list[int]:
        """Each preferred literal that propagation allows, given the earlier ones.

        No solver here takes a branching order, so this follows it in a scratch solver, in one pass.
        """
        chosen = []
        with Solver(name="minisat22") as scratch:
            scratch.append_formula(self.clauses())
            scratch.append_formula([literal] for literal in assumptions)
            for literal in self._preferred:
                allowed, _ = scratch.propagate([literal])
                if not scratch.add_clause([literal if allowed else -literal], no_return=False):
                    break
                if allowed:
                    chosen.append(literal)
        return chosen


def _ask(solver: Any, assumptions: Sequence[int], conflicts: int | None) -> tuple[bool | None, list[int]]:
    if conflicts is not None:
        solver.conf_budget(max(conflicts, 1))  # To some solvers, 0 means no limit.
    answer = (solver.solve if conflicts is None else solver.solve_limited)(list(assumptions))
    return answer, solver.get_model() if answer else []
