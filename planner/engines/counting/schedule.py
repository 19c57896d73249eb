"""Turn an equation for the goal into moves: keep pouring the current source into the current sink.

For 6 = 2×9 − 3×4, the 9 is a *source*, which is filled whenever it runs dry. The 4 is a *sink*, which is emptied
whenever it is full. With more jugs, the next source or sink takes over when one has done its share.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from jugplan.arithmetic.pouring import make_move
from jugplan.engines.counting.coefficients import NetCoefficients, worth
from jugplan.model import Move, Plan, State, Task
from jugplan.model.moves import all_moves


@dataclass(frozen=True)
class Schedule:
    """Which jugs supply water (sources), which take it (sinks), and how often each is filled or emptied."""

    start: State
    length: int
    sources: tuple[int, ...]
    sinks: tuple[int, ...]
    opening: tuple[Move, ...]
    """The first moves: fill each jug that will supply water, and empty each that will take it. A jug is left as it is
    if the equation for the goal uses its start level."""
    repeats: dict[Move, int]
    """How many times each fill and each empty is made, not counting the moves in `opening`."""
    reservoir: int | None = None
    """A large jug that is poured from instead of using the tap, and into instead of the drain, where possible."""

    @property
    def moves(self) -> list[Move]:
        """Each fill, empty and pour that the plan may make after its opening moves, listed once."""
        return [*self.repeats, *(Move.pour(source, sink) for source in self.sources for sink in self.sinks)]

    @property
    def breakdown(self) -> tuple[int, int, int]:
        """How many of the moves are fills, pours and empties."""
        times = Counter(self.opening) + Counter(self.repeats)
        fills, empties = (sum(times[move] for move in times if move.kind == kind) for kind in ("fill", "empty"))
        return fills, self.length - fills - empties, empties


def schedule_of(task: Task, counts: NetCoefficients) -> Schedule:
    """Work out which jugs to fill and empty, and how often, to carry out an equation such as 6 = 2×9 − 3×4.

    `counts` must be the goal's best equation. With tap, drain and no bans, the plan then has `counts.moves` moves.
    """
    amount = sum(worth(task, jug, count) for jug, count in enumerate(counts.coefficients))
    sources, sinks, opening = [], [], []
    repeats: Counter[Move] = Counter()
    # The sources are used one after another, and so are the sinks. Each is left empty or full when the next takes over.
    # The jug that ends with the amount may have to stay partly full, so it must come last.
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
    """Join `phases` into one list of moves, with no search. Repeated moves share an object, which saves memory."""
    moves = chain.from_iterable(_moves_of(task, schedule) for schedule in phases)
    reservoir = phases[0].reservoir if phases else None
    return tuple(moves if reservoir is None else rerouted(task, reservoir, moves))


def _moves_of(task: Task, schedule: Schedule) -> list[Move]:
    plan, levels, capacities = list(schedule.opening), list(schedule.start), task.capacities
    if len(plan) == schedule.length:
        return plan
    for move in plan:
        make_move(move, levels, capacities)
    # Pair each jug that supplies water with its remaining fills, and each that takes water with its remaining empties.
    sources = ((jug, [Move.fill(jug)] * schedule.repeats.get(Move.fill(jug), 0)) for jug in schedule.sources)
    sinks = ((jug, [Move.empty(jug)] * schedule.repeats.get(Move.empty(jug), 0)) for jug in schedule.sinks)
    (source, fills), (sink, empties) = next(sources), next(sinks)
    pour = Move.pour(source, sink)
    while len(plan) < schedule.length:
        water, room = levels[source], capacities[sink] - levels[sink]
        if water and room:
            move = pour
        elif not water and fills:
            move = fills.pop()
        elif not room and empties:
            move = empties.pop()
        else:
            source, fills = (source, fills) if water else next(sources)
            sink, empties = (sink, empties) if room else next(sinks)
            pour = Move.pour(source, sink)
            continue
        make_move(move, levels, capacities)
        plan.append(move)
    return plan


def rerouted(task: Task, reservoir: int, plan: Iterable[Move]) -> Iterator[Move]:
    """Rewrite `plan` to use the large jug `reservoir` as tap and drain: `fill j` and `empty j` become pours.

    A fill or an empty stays as it is if the large jug has too little water or room at that point.
    """
    capacities, levels = task.capacities, list(task.start)
    pours = {move: move for move in all_moves(len(levels))}
    for jug in task.jugs:
        pours[Move.fill(jug)], pours[Move.empty(jug)] = Move.pour(reservoir, jug), Move.pour(jug, reservoir)
    # If there is enough water to fill all the other jugs, and `reservoir` can hold it all, every fill and empty can
    # become a pour, so there is no need to track the levels.
    if sum(capacities) - capacities[reservoir] <= sum(levels) <= capacities[reservoir]:
        yield from map(pours.__getitem__, plan)
        return
    for move in plan:
        pour = pours[move]
        source, target = pour.jugs
        water, room = levels[source], capacities[target] - levels[target]
        falls_short = (source == reservoir and water < room) or (target == reservoir and room < water)
        made = move if falls_short else pour
        make_move(made, levels, capacities)
        yield made
