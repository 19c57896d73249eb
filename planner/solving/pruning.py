"""Constraints that cut the search but keep an optimal plan. docs/bounds.md proves each, and that they combine."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, groupby

from jugplan.model import InputError, Levels, Move, Options, State, Switch, Target, Task
from jugplan.model.assumptions import NOTHING, Assumes
from jugplan.solving.encoding import AnyEncoding
from jugplan.solving.plugin import chosen
from jugplan.solving.steps import Constraint, Step, blockers


class NoOps(Constraint):
    """Every move shifts some water."""

    name = "no-ops"
    keeps = "reachable-states"
    assumes = NOTHING

    def constrain(self, step: Step) -> None:
        for move, condition in step.conditions.items():
            for blocker in blockers(move, step.before):
                self.builder.implies([*condition, blocker], [])


class Undo(Constraint):
    """No move comes straight after its reverse, since the second move alone reaches the same state."""

    name = "undo"
    keeps = "some-best-plan"

    def constrain(self, step: Step) -> None:
        earlier = step.previous.conditions if step.previous else {}
        for move, condition in step.conditions.items():
            if (reverse := Move.between(move.target, move.source)) in earlier:
                self.builder.implies([*earlier[reverse], *condition], [])


class Order(Constraint):
    """Two moves in a row that share no jug come in the order of the move list."""

    name = "order"
    keeps = "some-best-plan"
    assumes = Assumes(nothing_forbidden=True)  # Swapping two moves passes through another state.

    def constrain(self, step: Step) -> None:
        builder, previous = self.builder, step.previous
        if previous is None:
            return
        ranked_later = builder.negated(builder.true)  # Whether the previous move comes after this group in the list.
        for _, group in groupby(sorted({**previous.conditions, **step.conditions}, key=_rank, reverse=True), _rank):
            moves = list(group)
            for move in filter(step.conditions.__contains__, moves):
                builder.implies([*step.conditions[move], ranked_later], [previous.touched[jug] for jug in move.jugs])
            reasons = [[ranked_later], *(previous.conditions[move] for move in moves if move in previous.conditions)]
            ranked_later = builder.boolean()
            for reason in reasons:
                builder.implies(reason, [ranked_later])
            builder.implies([ranked_later], [reason[0] for reason in reasons])  # Not needed, but saves decisions.


class Symmetry(Constraint):
    """Of two interchangeable jugs, the later one is not touched first."""

    name = "symmetry"
    keeps = "some-best-plan"

    @cached_property
    def _twins(self) -> dict[int, int]:
        """For each jug that has any, the next jug that is interchangeable with it."""
        twins: dict[int, int] = {}
        for first, second in combinations(self.task.jugs, 2):
            if first not in twins and _interchangeable(self.task, first, second):
                twins[first] = second
        return twins

    def constrain(self, step: Step) -> None:
        for earlier, later in self._twins.items():
            self.builder.implies([step.used(later)], [step.used(earlier)])


class Structure(Constraint):
    """A partly full jug is filled or emptied only if no earlier move has touched it."""

    name = "structure"
    keeps = "some-best-plan"
    assumes = Assumes(classic=True, fewest_moves=True)

    def constrain(self, step: Step) -> None:
        for move, condition in step.conditions.items():
            if move.kind != "pour" and step.previous:
                [jug] = move.jugs
                began_partly_full = 0 < self.task.start[jug] < self.task.capacities[jug]
                used = [step.previous.used(jug)] if began_partly_full else []
                self.builder.implies([*condition, *used], [step.before[jug].empty, step.before[jug].full])


SWITCHES: dict[str, type[Constraint]] = {each.name: each for each in (NoOps, Undo, Order, Symmetry, Structure)}
SAFE_WITH_ANY_PRUNING: set[Switch] = {"no-ops", "undo"}
"""Every plan of fewest moves obeys these, so they are sound whichever such plan another constraint keeps."""


def active_pruning(task: Task, encoding: type[AnyEncoding], options: Options) -> list[type[Constraint]]:
    """The wanted switches and users' constraints that are sound together for this task."""
    wanted: list[type[Constraint]] = list(map(chosen, options.constraints))
    if not task.objective.counts_moves:
        # A plug-in that keeps "some-best-plan" promises only a plan of fewest moves. It may drop every cheapest plan.
        if encoding.keeps == "some-best-plan":
            raise InputError(f"encoding: {encoding.name} keeps only some shortest plan, so it cannot minimise a cost")
        wanted = [each for each in wanted if each.keeps != "some-best-plan"]
    own = [each for each in wanted if each.assumes.holds_for(task) and each.applies(task)]
    promises = [(encoding.name, encoding.keeps), *((each.name, each.keeps) for each in own)]
    choosy = [name for name, keeps in promises if keeps == "some-best-plan"]
    if len(choosy) > 1:
        raise InputError(
            f"constraint: {' and '.join(choosy)} each keep only some best plan, and together they may keep none; "
            "put them in one class, and verify that"
        )
    switches = [switch for switch in options.prune if not choosy or switch in SAFE_WITH_ANY_PRUNING]
    return [*(SWITCHES[switch] for switch in switches if SWITCHES[switch].assumes.holds_for(task)), *own]


def unpruned(options: Options) -> Options:
    """The options for a model that holds every legal plan."""
    return replace(options, prune=["no-ops"], constraints=())


def _rank(move: Move) -> tuple[int, int]:
    """A move's place in the list. Pours from one jug tie, which does no harm because they share that jug."""
    return ("fill", "empty", "pour").index(move.kind), move.jugs[0]


def _interchangeable(task: Task, first: int, second: int) -> bool:
    traits: list[Sequence[object]] = [task.capacities, task.start]
    match task.goal:
        case Target(_, jugs):
            traits.append([jug in jugs for jug in task.jugs])
        case Levels(levels):
            traits.append(levels)
    if any(trait[first] != trait[second] for trait in traits):
        return False
    swap: dict[int | None, int] = {first: second, second: first}

    def swapped(state: State) -> State:
        return tuple(state[swap.get(jug, jug)] for jug in task.jugs)

    moves = {move: move.renumbered(lambda jug: swap.get(jug, jug)) for move in task.moves}
    charges = task.objective.price, task.rate
    if any(charge(move) != charge(other) for move, other in moves.items() for charge in charges):
        return False
    return set(moves.values()) == set(task.moves) and set(map(swapped, task.forbidden)) == task.forbidden
