"""Look for the cheapest plan when the cost is something other than the number of moves, such as the water poured.

A longer plan may be cheaper, so the search goes on to greater lengths after it finds a plan. A best plan repeats no
state, and no move has a negative cost. So the search can stop once every sequence of K moves from the start either
repeats a state or already costs as much as the best plan found, and all shorter lengths have been tried.
"""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from jugplan.arithmetic.evidence import WaterNeeded
from jugplan.arithmetic.invariants import least_cost_of_water
from jugplan.model import Move, Options, Task
from jugplan.model.events import Event, LowerBound, PlanFound, Unsolvable
from jugplan.model.objective import FEWEST_MOVES
from jugplan.solving.counts_first import BoundOnMoves, plan_with_counts
from jugplan.solving.encoding import AnyEncoding
from jugplan.solving.evidence import NoCheaperPath, NoLongerPath, ShortestAtLeastCost, refuted_up_to
from jugplan.solving.horizons import Answer, attempt, deepen
from jugplan.solving.pruning import SWITCHES, active_pruning
from jugplan.solving.simple_paths import PROOF_CONFLICTS, SimplePaths
from jugplan.solving.size import check_size
from jugplan.solving.strategies import Window
from jugplan.solving.unrolling import Lit, Unrolling


def water_bound(task: Task, options: Options) -> LowerBound:
    """The cost of the water that every plan must draw from the tap, as a lower bound. It is 0 under --no-bounds."""
    least = least_cost_of_water(task) if options.bounds else 0
    return LowerBound(0, WaterNeeded(cost=least), least)


def cheapest_plan(
    task: Task, encoding: type[AnyEncoding], options: Options, fewest: BoundOnMoves, cost_bound: LowerBound
) -> Iterator[Event]:
    """Find the cheapest equation for the goal, such as 6 = 2×9 − 3×4, and look for a plan that carries it out.

    That plan is a good one to show if time runs out, and is a cheapest plan if it costs just what the equation does.
    Then look for a cheaper plan of each length in turn.
    """
    constraints = [each for each in active_pruning(task, encoding, options) if each not in SWITCHES.values()]
    move_bound, counts = fewest
    if counts and counts.moves:
        from jugplan.solving.count_costs import BoundOnCost, least_cost_counts

        needless_pours: frozenset[Move] = frozenset()
        for found in least_cost_counts(task, options, counts.moves, "cpsat"):
            if isinstance(found, BoundOnCost):
                yield (cost_bound := found.bound)
                if found.counts and found.counts.moves <= options.max_moves:
                    counts, needless_pours = found.counts, found.needless_pours
            else:
                yield found
        check_size(encoding, task, counts.moves)
        # This only looks for a first plan and proves nothing, so it may use pruning that could lose the cheapest plan.
        ordering = replace(task, objective=FEWEST_MOVES), encoding, replace(options, constraints=constraints), counts
        for without in dict.fromkeys([needless_pours, frozenset()]):
            if plan := (yield from plan_with_counts(*ordering, without)):
                yield PlanFound(plan, encoding.name)
                break
    check_size(encoding, task, move_bound.moves)
    cheapest = CheapestPlan(CostEncoding(task, encoding, options), move_bound, cost_bound)
    yield from deepen(cheapest, Window(move_bound.moves, options.max_moves + 1))


class CheapestPlan:
    """Finds the least cost by asking, for each number of moves in turn, for a plan cheaper than every shorter one."""

    def __init__(self, costs: "CostEncoding", moves: LowerBound, least: LowerBound) -> None:
        self._costs, self._moves, self._least = costs, moves, least
        self._name = costs.unrolling.encoding.name
        self._best: int | None = None
        self._best_length = 0

    def solve(self, horizon: int, exact: bool, conflicts: int | None) -> Generator[Event, None, Answer]:
        unrolling = self._costs.unrolling
        found = yield from attempt(unrolling.builder, horizon, partial(self._costs.cheapest_plan, below=self._best))
        if found:
            self._best, self._best_length = self._costs.spent(), horizon
            yield PlanFound(unrolling.plan(), self._name)
        return None if found is None else False

    def is_last(self, horizon: int) -> Generator[Event, None, bool]:
        best, name, premises = self._best, self._name, (self._least.evidence, self._moves.evidence)
        if best is not None and best == self._least.cost:
            yield LowerBound(horizon, ShortestAtLeastCost(by=name, premises=premises), self._least.cost)
            return True
        longer = partial(self._costs.any_path, below=best)
        builder = self._costs.unrolling.builder
        if (yield from attempt(builder, horizon + 1, longer, PROOF_CONFLICTS, probe=True)) is not False:
            return False
        if best is None:
            refuted = refuted_up_to(horizon, self._costs.unrolling, self._moves.moves, self._moves.evidence)
            yield Unsolvable(NoLongerPath(by=name, horizon=horizon, premises=(refuted,)))
        else:
            trusted = self._costs.unrolling.constraints
            evidence = NoCheaperPath(
                by=name, constraints=trusted, horizon=horizon, first=self._moves.moves, premises=premises[1:]
            )
            yield LowerBound(self._best_length, evidence, best)
        return True


class CostEncoding:
    """A CP-SAT model of a plan's steps, with an integer for what each step costs."""

    def __init__(self, task: Task, encoding: type[AnyEncoding], options: Options) -> None:
        self.unrolling = Unrolling(task, encoding, options)
        self._builder: Any = self.unrolling.builder
        self._paths = SimplePaths(self.unrolling)
        self._charges: list[Any] = []

    def cheapest_plan(self, horizon: int, below: int | None) -> list[Lit]:
        """The assumptions that ask for the cheapest plan of exactly `horizon` moves that costs less than `below`."""
        assumptions = self.any_path(horizon, below) + self.unrolling.exactly(horizon)
        self._builder.model.minimize(sum(self._charges))
        return assumptions

    def any_path(self, horizon: int, below: int | None) -> list[Lit]:
        """The assumptions that ask for any `horizon` moves that repeat no state and cost less than `below`."""
        model = self._builder.model
        assumptions = self._paths.of_length(horizon)
        self._charge_new_steps()
        model.clear_objective()
        if below is not None:
            assumptions.append(self._builder.boolean())
            model.add(sum(self._charges) < below).only_enforce_if(assumptions[-1])
        return assumptions

    def total(self) -> Any:
        """A CP-SAT expression for the cost of all the steps that the model has so far."""
        self._charge_new_steps()
        return sum(self._charges)

    def spent(self) -> int:
        return sum(map(self._builder.solver.value, self._charges))

    def _charge_new_steps(self) -> None:
        unrolling, model = self.unrolling, self._builder.model
        task, price = unrolling.task, unrolling.task.objective.price
        water = sum(task.capacities) if task.rule else max(task.capacities)
        # Find the most that one move can cost. Count at least 1 unit of water, since each cost per unit must fit
        # CP-SAT's integers even if no jug can hold any.
        most = max((price(move) + task.rate(move) * max(water, 1) for move in task.moves), default=0)
        for time in range(len(self._charges), len(unrolling.steps)):
            step, before, after = unrolling.steps[time], unrolling.levels[time], unrolling.levels[time + 1]
            # The sum of all steps' costs must fit in 64 bits, so reserve `most` for each step. Reserve it twice for the
            # first step, since the equation for `charge` below can have a term that large on each side.
            unrolling.reserve("costs", most if time else 2 * most)
            charge = model.new_int_var(0, most, f"cost @{time + 1}")
            model.add(charge == 0).only_enforce_if(step.idle)
            for move, chosen in step.moves.items():
                jug = move.jugs[0]
                change = after[jug].value - before[jug].value
                shifted = change if move.kind == "fill" else -change
                if not move.is_ordinary and task.rate(move):
                    shifted = self._shifted([after[jug].value - before[jug].value for jug in move.jugs], water)
                model.add(charge == price(move) + task.rate(move) * shifted).only_enforce_if(chosen)
            self._charges.append(charge)

    def _shifted(self, changes: list[Any], most: int) -> Any:
        """A variable for the water that a user's move shifts: the larger of its jugs' total gain and total loss.

        For changes of +3, -1 and -4, that is 5.
        """
        model = self._builder.model
        self.unrolling.reserve("levels", most * (len(changes) + 1))
        shifted, *gains = (model.new_int_var(0, most, "") for _ in range(len(changes) + 1))
        for gain, change in zip(gains, changes, strict=True):
            model.add_max_equality(gain, [change, 0])
        model.add_max_equality(shifted, [sum(gains), sum(gains) - sum(changes)])
        return shifted
