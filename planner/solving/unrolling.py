"""The step model: one copy of the jugs for each step, joined by moves. Every use of a solver starts here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Literal

from jugplan.backends import LARGEST_CPSAT_RANGES, LARGEST_CPSAT_SUM
from jugplan.model import (
    Amounts,
    InputError,
    Levels,
    Move,
    Options,
    Plan,
    PluginError,
    State,
    Target,
    Task,
    TooLarge,
    Total,
    Where,
)
from jugplan.model.amounts import written
from jugplan.model.assumptions import refuse_rule, refuse_variant
from jugplan.model.expressions.translation import Translation
from jugplan.solving.encoding import AnyEncoding, level_is, new_level
from jugplan.solving.move_encodings import MOVE_ENCODINGS
from jugplan.solving.plugin import chosen, result_of
from jugplan.solving.pruning import SWITCHES, active_pruning
from jugplan.solving.size import check_size, gauge_capacity
from jugplan.solving.steps import Jug, Lit, Step, blockers

__all__ = ["Lit", "Unrolling"]


class Unrolling:
    """`levels[t]` holds the jugs after t moves, and `steps[t]` chooses the move that comes next.

    A step may be idle, and then so are all later ones. So K steps hold every plan of at most K moves.
    """

    if_too_large = "solve with no --encoding"
    """What the user is advised to do when the numbers do not fit CP-SAT."""

    def __init__(
        self, task: Task, encoding: type[AnyEncoding], options: Options, *, any_start: bool = False, text: bool = False
    ) -> None:
        """Start a model that has the first levels and no steps yet.

        With `any_start`, those levels may be any state, and the only sound pruning is to bar moves that shift no water.
        With `text`, the model is for people to read: it can be printed but not solved.
        """
        move_encoding = chosen(options.move_encoding, MOVE_ENCODINGS)
        # A user's added moves, and a goal written as a condition (`where`), can be stated only as CP-SAT constraints.
        if not encoding.backend.integers:
            refuse_variant(task, f"{encoding.name}, unlike cpsat,")
        for plugin in (encoding, move_encoding):
            if plugin.assumes.ordinary_moves:
                refuse_rule(task, plugin.name)
            if not plugin.assumes.holds_for(task):
                raise InputError(f"encoding: this puzzle lacks what {plugin.name} assumes")
        check_size(encoding, task, 0)
        self.task = task
        self.builder = encoding.new_builder(options)
        self.builder.for_reading = text
        capacities = [*task.capacities, *filter(None, [gauge_capacity(task)])]
        self.encoding = encoding.on(self.builder, task, capacities, options)
        self._move_encoding = move_encoding(self.builder)
        self.steps: list[Step] = []
        self._reserved = {"levels": 0, "expressions": 0, "costs": 0}
        self._goals: dict[int, Lit] = {}
        self._amounts: dict[tuple[int, int, int], Lit] = {}
        self.pruning = [constraint(task, self.encoding) for constraint in active_pruning(task, encoding, options)]
        own = [task.rule, *(constraint for constraint in self.pruning if type(constraint) not in SWITCHES.values())]
        self.constraints = tuple(plugin.name for plugin in own if plugin)
        """The names of the user's rule and constraints that are in use."""
        self.builder.remark("\n# The start")
        self.levels = [self._new_levels(0)]
        if not any_start:
            for literal in self.levels_are(0, task.start):
                self.builder.clause([literal])

    def extend(self, horizon: int) -> None:
        """Add steps until there are `horizon`."""
        self.reserve("levels", max(horizon - len(self.steps), 0) * sum(self.task.capacities))
        while len(self.steps) < horizon:
            self._add_step()

    def reserve(self, what: Literal["levels", "expressions", "costs"], largest_sum: int) -> None:
        """Call this before adding integers that can add up to `largest_sum`. Raises TooLarge if CP-SAT could overflow.

        Costs have a tighter limit than levels, because a single constraint adds up the costs of all the steps.
        """
        task, reserved = self.task, self._reserved
        reserved[what] += largest_sum
        fits = reserved["costs"] <= LARGEST_CPSAT_SUM and sum(reserved.values()) <= LARGEST_CPSAT_RANGES
        if self.encoding.backend.integers and not fits:
            unit = written(task.objective.amount(1) if what == "costs" else task.amount(1))
            is_priced = what == "costs" and task.objective.name == "price"
            raise TooLarge(
                f"encoding: the {what} of all steps, in units of {unit}, can add up to more than CP-SAT's 64 bits "
                f"hold; {'use prices and rates with fewer digits, or ' if is_priced else ''}{self.if_too_large}"
            )

    def at_most(self, horizon: int) -> list[Lit]:
        """The assumptions (literals held true for one solver call) that ask for a plan of at most `horizon` moves."""
        self.extend(horizon)
        return [self.goal(horizon), *(step.idle for step in self.steps[horizon:])]

    def exactly(self, horizon: int) -> list[Lit]:
        """The assumptions that ask for a plan of exactly `horizon` moves."""
        return [*self.at_most(horizon), *self.busy(horizon)]

    def busy(self, horizon: int) -> list[Lit]:
        """The assumptions that none of the first `horizon` steps is idle."""
        return [self.builder.negated(step.idle) for step in self.steps[:horizon]]

    def plan(self) -> Plan:
        """The moves of the solution just found, without any that shift no water."""
        holds = self.builder.holds
        return tuple(
            move
            for step in self.steps
            for move, condition in step.conditions.items()
            if all(map(holds, condition)) and not any(map(holds, blockers(move, step.before)))
        )

    def level_is(self, time: int, jug: int, amount: int) -> Lit:
        """A literal that is true exactly when the jug holds `amount` after `time` moves."""
        if (time, jug, amount) not in self._amounts:
            literal = level_is(self.encoding, self.levels[time][jug], amount)
            self._amounts[time, jug, amount] = self.builder.named(literal, f"jug {jug} @{time} holds {amount}")
        return self._amounts[time, jug, amount]

    def levels_are(self, time: int, state: State) -> list[Lit]:
        return [self.level_is(time, jug, level) for jug, level in enumerate(state)]

    def state_is(self, time: int, state: State) -> Lit:
        return self.builder.named(self.builder.all_of(self.levels_are(time, state)), f"state @{time} is {state}")

    def sum_is(self, time: int, jugs: Sequence[int], amount: int) -> Lit:
        """A literal that is true exactly when these jugs together hold `amount` after `time` moves."""
        levels = [self.levels[time][jug] for jug in jugs]
        if not 0 <= amount <= (most := sum(level.capacity for level in levels)):
            return self.builder.negated(self.builder.true)
        # The encoding may add up the levels in an imaginary jug. Check that this jug's variables cannot overflow.
        self.reserve("levels", (len(levels) + 1) * (amount + 1) + most)
        return result_of(self.encoding.sum_equals, levels, amount, f"@{time}")

    def goal(self, time: int) -> Lit:
        """A literal that is true exactly when the goal is met after `time` moves."""
        if time not in self._goals:
            self.builder.remark("\n# The goal")
            self._goals[time] = self.builder.named(self._new_goal(time), f"goal @{time}")
        return self._goals[time]

    def _add_step(self) -> None:
        builder, moves, time = self.builder, self.task.moves, len(self.steps) + 1
        builder.remark(f"\n# Step {time}")
        previous = self.steps[-1] if self.steps else None
        before, after = self.levels[-1], self._new_levels(time)
        choices = result_of(self._move_encoding.choose, [*moves, None], f"@{time}")
        if missing := [move for move in (*moves, None) if not isinstance(choices.get(move), list | tuple)]:
            raise PluginError(f"the move encoding {self._move_encoding.name} gave no list of literals for {missing[0]}")
        conditions = {move: choices[move] for move in moves}
        idle = builder.named(builder.all_of(choices[None]), f"idle @{time}")
        if previous:
            builder.implies([previous.idle], [idle])

        for move, condition in conditions.items():
            if not move.is_ordinary:
                self._add_rule_move(move, condition, before, after)
        if self.task.rule and time == 1 and (problem := builder.model.validate()):
            raise PluginError(f"CP-SAT refuses the constraints of {self.task.rule.name}: {problem.splitlines()[0]}")

        touches = partial(self._move_encoding.touches, choices)
        step = Step(time, before, after, conditions, idle, previous, builder, touches)
        self.encoding.constrain_step(step)
        self.levels.append(after)
        self.steps.append(step)
        for state in sorted(self.task.forbidden):
            # Only an idle step may end in a forbidden state. That exception lets a puzzle start in such a state.
            builder.implies([self.state_is(time, state)], [idle])
        for constraint in self.pruning:
            builder.remark(f"# Pruning: {constraint.name}")
            constraint.constrain(step)

    def _add_rule_move(self, move: Move, when: Sequence[Lit], before: Sequence[Jug], after: Sequence[Jug]) -> None:
        """State a move from the user's rule: if `when` holds, so do the rule's constraints, and some level changes."""
        builder, old, new = self.builder, [jug.value for jug in before], [jug.value for jug in after]
        assert self.task.rule
        with self._reserving():
            self.task.rule.constrain(builder.model, when, move, old, new)
        changes = [builder.boolean(f"{move} changes jug {jug} @{len(self.levels)}") for jug in move.jugs]
        for jug, changed in zip(move.jugs, changes, strict=True):
            builder.model.add(new[jug] != old[jug]).only_enforce_if(changed)
        builder.implies(when, changes)

    @contextmanager
    def _reserving(self) -> Iterator[None]:
        """Check that the variables added inside this `with`, for a user's own moves or goal, cannot overflow CP-SAT."""
        variables = self.builder.model.proto.variables
        first = len(variables)
        yield
        self.reserve("expressions", sum(max(map(abs, variables[new].domain)) for new in range(first, len(variables))))

    def _new_levels(self, time: int) -> list[Jug]:
        capacities = enumerate(self.task.capacities)
        return [new_level(self.encoding, capacity, f"jug {jug} @{time}") for jug, capacity in capacities]

    def _new_goal(self, time: int) -> Lit:
        builder, jugs = self.builder, self.task.jugs
        match self.task.goal:
            case Target(amount, allowed):
                return builder.any_of([self.level_is(time, jug, amount) for jug in allowed], f"goal @{time}")
            case Levels(levels):
                wanted = [(jug, level) for jug, level in enumerate(levels) if level is not None]
                return builder.all_of([self.level_is(time, jug, level) for jug, level in wanted])
            case Amounts(amounts):
                return builder.all_of(
                    [
                        self._at_least(count, [self.level_is(time, jug, amount) for jug in jugs])
                        for amount, count in Counter(amounts).items()
                    ]
                )
            case Total(amount, [jug]):
                return self.level_is(time, jug, amount)
            case Total(amount) as total:
                return self.sum_is(time, total.counted(self.task), amount)
            case Where(_, condition):
                values = [jug.value for jug in self.levels[time]]
                with self._reserving():
                    return Translation(builder.model, values, self.task.capacities, label=f"@{time}").literal(condition)
        return builder.negated(builder.true)

    def _at_least(self, count: int, literals: Sequence[Lit]) -> Lit:
        """A literal that is true exactly when at least `count` of these are."""
        builder = self.builder
        reached = [builder.true] + [builder.negated(builder.true)] * count
        for literal in literals:
            for number in range(count, 0, -1):
                reached[number] = builder.any_of([reached[number], builder.all_of([reached[number - 1], literal])])
        return reached[count]
