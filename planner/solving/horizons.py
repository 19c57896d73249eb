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
"""The result of trying one plan length. A plan tells the search to try only shorter lengths. False tells it to try only
longer ones: there is no plan this short, or those wanted have been reported. None means that the solver gave up."""


class HorizonSolver(Protocol):
    """What `deepen` calls for each plan length. One kind finds a shortest plan, one a cheapest, and one every plan."""

    def solve(self, horizon: int, exact: bool, conflicts: int | None) -> Generator[Event, None, Answer]:
        """Look for a plan of at most `horizon` moves, and give up after that many `conflicts`.

        `exact` says that all shorter lengths have been dealt with, so only plans of exactly `horizon` moves are wanted.
        """

    def is_last(self, horizon: int) -> Generator[Event, None, bool]:
        """Called when no more plans of up to `horizon` moves are wanted. Returns True if the loop can stop there.

        It can stop if the solver proves that a plan with more moves does not exist, or would cost no less.
        """


def deepen(
    solver: HorizonSolver, window: Window, strategy: type[HorizonStrategy] = Linear
) -> Generator[Event, None, bool]:
    """Try the plan lengths (horizons) in the range `window`, in the strategy's order, until none is left.

    A length with no plan raises the range's lower end, and a plan lowers its upper end. Returns True if the search is
    complete, and False if it ended at the limit on moves or at a length that the solver could not decide.
    """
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
    """Import the solver's library, and report when that starts and ends, so that it is not timed as solving."""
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
    """Call the solver once, and report the call. Returns whether there is a solution, or None if that is undecided.

    `build(horizon)` adds what the model needs, and returns the literals that are assumed true for this call only.
    """
    yield Working(horizon=horizon)
    answer, call = measured(builder, horizon, build, conflicts)
    yield replace(call, guided=guided, probe=probe)
    return answer


def measured(
    builder: Builder[Any], horizon: int, build: Callable[[int], Sequence[Lit]], conflicts: int | None = None
) -> tuple[bool | None, Attempt]:
    """Build the model and solve it. Returns the solver's answer, and a record of the call's times and sizes."""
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
        decisions=builder.decisions,
        propagations=builder.propagations,
        deterministic_time=builder.deterministic_time,
    )
