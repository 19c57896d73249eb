"""Turn operator counts into moves: keep pouring the current source into the current sink."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from jugplan.arithmetic.reservoir import rerouted
from jugplan.engines.counting.coefficients import OperatorCounts, worth
from jugplan.model import Move, Plan, State, Task


@dataclass(frozen=True)
class Schedule:
    """Which jugs supply water (sources), which take it (sinks), and how often each is filled or emptied."""

    start: State
    length: int
    sources: tuple[int, ...]
    sinks: tuple[int, ...]
    opening: tuple[Move, ...]
    """Fills and empties of jugs whose start level plays no part. They come first."""
    repeats: dict[Move, int]
    """How often each source is filled and each sink emptied after the opening."""
    reservoir: int | None = None
    """A jug that takes the place of the tap and the drain whenever it can."""

    @property
    def moves(self) -> list[Move]:
        """The only moves needed after the opening. Where several are possible, the earliest is right."""
        return [*self.repeats, *(Move.pour(source, sink) for source in self.sources for sink in self.sinks)]

    @property
    def breakdown(self) -> tuple[int, int, int]:
        """How many of the moves are fills, pours and empties."""
        times = Counter(self.opening) + Counter(self.repeats)
        fills, empties = (sum(times[move] for move in times if move.kind == kind) for kind in ("fill", "empty"))
        return fills, self.length - fills - empties, empties


def schedule_of(task: Task, counts: OperatorCounts) -> Schedule:
    """The schedule of the cheapest counts. Under classic rules it gives a plan of `counts.moves` moves."""
    amount = sum(worth(task, jug, count) for jug, count in enumerate(counts.coefficients))
    sources, sinks, opening = [], [], []
    repeats: Counter[Move] = Counter()
    # The jug that ends with the water goes last on its side, so that only its last load is unfinished.
    for jug in sorted(task.jugs, key=lambda jug: jug == counts.jug):
        loads, uses_start = divmod(counts.coefficients[jug], 2)
        is_last = jug == counts.jug
        side = counts.coefficients[jug] - is_last
        if side == 0 and is_last:
            side = task.start[jug] - amount
        if side > 0:
            sources.append(jug)
            move, times = Move.fill(jug), loads
        elif side < 0:
            sinks.append(jug)
            move, times = Move.empty(jug), -loads - uses_start + is_last
        else:
            continue
        if not uses_start:
            opening.append(move)
        repeats[move] = times - (not uses_start)
    return Schedule(task.start, counts.moves, tuple(sources), tuple(sinks), tuple(opening), dict(+repeats))


def plan_of(task: Task, phases: Sequence[Schedule]) -> Plan:
    """The schedules' plan, by arithmetic alone. Equal moves are one object, so a long plan takes little memory."""
    moves = chain.from_iterable(_moves_of(task, schedule) for schedule in phases)
    reservoir = phases[0].reservoir if phases else None
    return tuple(moves if reservoir is None else rerouted(task, reservoir, moves))


def _moves_of(task: Task, schedule: Schedule) -> list[Move]:
    plan = list(schedule.opening)
    if len(plan) == schedule.length:
        return plan
    capacities, left = task.capacities, Counter(schedule.repeats)
    fills = {jug: Move.fill(jug) for jug in schedule.sources}
    empties = {jug: Move.empty(jug) for jug in schedule.sinks}
    sources = ((jug, capacities[jug] if fills[jug] in schedule.opening else schedule.start[jug]) for jug in fills)
    sinks = (
        (jug, capacities[jug] - (0 if empties[jug] in schedule.opening else schedule.start[jug])) for jug in empties
    )
    (source, water), (sink, room) = next(sources), next(sinks)
    pour = Move.pour(source, sink)
    while len(plan) < schedule.length:
        if water and room:
            plan.append(pour)
            water, room = max(water - room, 0), max(room - water, 0)
        elif not water and left[fills[source]]:
            plan.append(fills[source])
            left[fills[source]] -= 1
            water = capacities[source]
        elif not room and left[empties[sink]]:
            plan.append(empties[sink])
            left[empties[sink]] -= 1
            room = capacities[sink]
        else:
            source, water = (source, water) if water else next(sources)
            sink, room = (sink, room) if room else next(sinks)
            pour = Move.pour(source, sink)
    return plan
