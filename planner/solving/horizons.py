"""The horizon loop of planning as satisfiability. A horizon is the most moves that a plan may have."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, Protocol

from jugplan.backends import Backend
from jugplan.backends.builder import Builder
from jugplan.model import Attempt, Plan
from jugplan.model.events import Event, Stopped, Working
from jugplan.solving.steps import Lit
from jugplan.solving.strategies import HorizonStrategy, Linear, Window, tries

Answer = Plan | Literal[False] | None
"""A plan, so that only shorter ones are now of interest; False if no more plans are wanted from this horizon or
below it; None if the solver could not decide."""


class HorizonSolver(Protocol):
    """What is being looked for: a shortest plan, a cheapest plan, or every plan."""

    def solve(self, horizon: int, exact: bool, conflicts: int | None) -> Generator[Event, None, Answer]:
        """With `exact`, all lower horizons are done, so only plans of just this length need be looked for."""

    def is_last(self, horizon: int) -> Generator[Event, None, bool]:
        """This horizon and all below it are done. Returns whether it is proved that no higher one can matter."""


def deepen(
    solver: HorizonSolver, window: Window, strategy: type[HorizonStrategy] = Linear
) -> Generator[Event, None, bool]:
    """Narrow the window until no horizon is left in it. Returns whether that settles the solver's question."""
    wanted = tries(strategy, window)
    while window.lower_bound < window.upper_bound:
        horizon, conflicts = next(wanted)
        answer = yield from solver.solve(horizon, horizon == window.lower_bound, conflicts)
        if answer is False:
            window.lower_bound = horizon + 1
            if (yield from solver.is_last(horizon)):
                return True
        elif answer is not None:
            window.upper_bound, window.has_plan = len(answer), True
        elif conflicts is None:
            yield Stopped(f"the solver could not decide horizon {horizon:,}")
            return False
    return window.has_plan


def load_backend(backend: Backend) -> Iterator[Event]:
    if not backend.is_loaded:
        yield Working(loading=True)
        backend.load()
        yield Working()


def attempt(
    builder: Builder[Any],
    horizon: int,
    build: Callable[[int], Sequence[Lit]],
    conflicts: int | None = None,
    *,
    guided: bool = False,
    probe: bool = False,
) -> Generator[Event, None, bool | None]:
    """Call the solver once, under the assumptions `build(horizon)`. Returns True, False, or None for undecided."""
    yield Working(horizon=horizon)
    answer, call = measured(builder, horizon, build, conflicts)
    yield replace(call, guided=guided, probe=probe)
    return answer


def measured(
    builder: Builder[Any], horizon: int, build: Callable[[int], Sequence[Lit]], conflicts: int | None = None
) -> tuple[bool | None, Attempt]:
    began, earlier_proofs = time.perf_counter(), builder.second_proof_seconds
    assumptions = build(horizon)
    built = time.perf_counter()
    answer = builder.solve(assumptions, conflicts)
    second_proof = builder.second_proof_seconds - earlier_proofs
    variables, constraints = builder.size()
    return answer, Attempt(
        horizon=horizon,
        outcome="undecided" if answer is None else "plan" if answer else "refuted",
        guided=False,
        build_seconds=built - began,
        solve_seconds=time.perf_counter() - built - second_proof,
        second_proof_seconds=second_proof,
        variables=variables,
        constraints=constraints,
        conflicts=builder.conflicts,
    )
