"""Estimate the size of a formula, so that one that is too large is refused before any time is spent building it."""

from pkgutil import resolve_name

from jugplan.model import Task, TooLarge, Total
from jugplan.model.wording import counted
from jugplan.solving.encoding import AnyEncoding

MAX_CONSTRAINTS = 30_000_000
USE_COUNTING = "leave out --encoding, so that a long plan can come from counting"
_COMPACT = {"cpsat": "cpsat:CpSat", "sat-binary": "sat_binary:SatBinary", "smt-bv": "smt_bv:SmtBv"}
"""The encodings that the error for too large a formula may suggest, since they grow slowly with the capacities."""


def gauge_capacity(task: Task) -> int | None:
    """The capacity of an imaginary jug into which all levels are poured to check a total. None if no sum is needed."""
    return task.goal.amount + 1 if isinstance(task.goal, Total) and _summed_capacities(task) else None


def _summed_capacities(task: Task) -> list[int]:
    """The capacities of the jugs whose levels must be added up to check the goal.

    Empty unless the goal is a total of several jugs that is small enough for them to hold.
    """
    if not isinstance(goal := task.goal, Total) or (goal.jugs and len(goal.jugs) == 1):
        return []
    capacities = [task.capacities[jug] for jug in goal.counted(task)]
    return capacities if goal.amount <= sum(capacities) else []


def estimated_size(encoding: type[AnyEncoding], task: Task, horizon: int) -> int:
    """About how many constraints the levels and pours of `horizon` steps take."""
    size = (sum(map(encoding.level_size, task.capacities)) + encoding.step_size(task)) * max(horizon, 1)
    if gauge := gauge_capacity(task):
        size += encoding.sum_size(_summed_capacities(task), gauge - 1)
    return size


def check_size(
    encoding: type[AnyEncoding],
    task: Task,
    horizon: int,
    if_too_long: str = USE_COUNTING,
    alternatives: tuple[str, ...] = ("cpsat", "sat-binary"),
) -> None:
    """Raise TooLarge if the encoding would need too many constraints for `horizon` steps.

    The message suggests the encodings among `alternatives` that would fit. If none would, it advises `if_too_long`.
    """
    if (size := estimated_size(encoding, task, horizon)) > MAX_CONSTRAINTS:
        compact = [name for name in alternatives if name == "cpsat" or task.objective.counts_moves]
        classes = {name: resolve_name(f"jugplan.encodings.{_COMPACT[name]}") for name in compact}
        fitting = [name for name in compact if estimated_size(classes[name], task, horizon) <= MAX_CONSTRAINTS]
        advice = f"use --encoding {' or '.join(fitting)}" if fitting else if_too_long
        raise TooLarge(
            f"encoding: {encoding.name} would need about {size:.1e} constraints for {counted(max(horizon, 1), 'step')} "
            f"(the limit is {MAX_CONSTRAINTS:.0e}); {advice}"
        )
