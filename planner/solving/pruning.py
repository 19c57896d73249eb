"""Constraints that cut the search but keep an optimal plan. docs/bounds.md proves each, and that they combine."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, groupby

from jugplan.model import InputError, Levels, Move, Options, State, Switch, Target, Task, Total
from jugplan.model.assumptions import ANY_GOAL, NOTHING, Assumes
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
    """No move comes straight after its reverse. `fill 0` and then `empty 0` reach the same state as `empty 0` alone."""

    name = "undo"
    keeps = "some-best-plan"
    assumes = ANY_GOAL

    def constrain(self, step: Step) -> None:
        earlier = step.previous.conditions if step.previous else {}
        for move, condition in step.conditions.items():
            if (reverse := Move.between(move.target, move.source)) in earlier:
                self.builder.implies([*earlier[reverse], *condition], [])


class Order(Constraint):
    """Two moves in a row that share no jug could swap, so only one order is allowed: `fill 0` before `fill 1`."""

    name = "order"
    keeps = "some-best-plan"
    # This rule is off if any state is forbidden, since swapping two moves might lead through that state.
    assumes = Assumes(nothing_forbidden=True, ordinary_goal=False)

    def constrain(self, step: Step) -> None:
        builder, previous = self.builder, step.previous
        if previous is None:
            return
        # `_rank` puts all moves in order, and this loop visits them from last to first. `ranked_later` means that the
        # previous step's move ranks later than the `moves` being visited. If so, the current step may make one of
        # `moves` only if it shares a jug with the previous step's move.
        ranked_later = builder.negated(builder.true)
        for _, group in groupby(sorted({**previous.conditions, **step.conditions}, key=_rank, reverse=True), _rank):
            moves = list(group)
            for move in filter(step.conditions.__contains__, moves):
                builder.implies([*step.conditions[move], ranked_later], [previous.touched[jug] for jug in move.jugs])
            reasons = [[ranked_later], *(previous.conditions[move] for move in moves if move in previous.conditions)]
            ranked_later = builder.boolean(f"move @{previous.time} is {moves[0]} or ranks later")
            for reason in reasons:
                builder.implies(reason, [ranked_later])
            # `ranked_later` is false if each reason's first literal is. This saves the solver from guessing its value.
            builder.implies([ranked_later], [reason[0] for reason in reasons])


class Symmetry(Constraint):
    """If two jugs are alike in every way, no move uses the higher-numbered one before the other has been used."""

    name = "symmetry"
    keeps = "some-best-plan"

    @cached_property
    def _twins(self) -> dict[int, int]:
        """Maps each jug to the next one that is just like it. Empty jugs of 3, 5, 3 and 3 give {0: 2, 2: 3}."""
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
    assumes = Assumes(classic=True, fewest_moves=True, ordinary_goal=False)

    def constrain(self, step: Step) -> None:
        for move, condition in step.conditions.items():
            if move.kind != "pour" and step.previous:
                [jug] = move.jugs
                began_partly_full = 0 < self.task.start[jug] < self.task.capacities[jug]
                used = [step.previous.used(jug)] if began_partly_full else []
                self.builder.implies([*condition, *used], [step.before[jug].empty, step.before[jug].full])


SWITCHES: dict[str, type[Constraint]] = {each.name: each for each in (NoOps, Undo, Order, Symmetry, Structure)}
SAFE_WITH_ANY_PRUNING: set[Switch] = {"no-ops", "undo"}
"""No shortest plan breaks these two rules, so they are safe whichever shortest plan a user's plug-in keeps."""


def active_pruning(task: Task, encoding: type[AnyEncoding], options: Options) -> list[type[Constraint]]:
    """The pruning to use: the `--prune` switches and the user's constraints, less any that could lose the optimum."""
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
    """The options for a model that keeps every legal plan. Only `no-ops` stays on, since it bars only illegal moves."""
    return replace(options, prune=["no-ops"], constraints=())


def _rank(move: Move) -> tuple[int, int]:
    """A sort key for two moves in a row that could swap: fills, then empties, then pours, each by their first jug.

    Pours from one jug have the same key. That does no harm, since only moves that share no jug are put in order.
    """
    return ("fill", "empty", "pour").index(move.kind), move.jugs[0]


def _interchangeable(task: Task, first: int, second: int) -> bool:
    """Whether swapping the two jugs leaves the puzzle the same: its jugs, goal, moves, costs and forbidden states."""
    traits: list[Sequence[object]] = [task.capacities, task.start]
    match task.goal:
        case Target(_, jugs) | Total(_, tuple(jugs)):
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
