"""The checks of `verify`. Each compares a step model with the reference on one task."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal, NamedTuple

from jugplan.lab.verify.cases import amounts_to_try, random_walk, reachable_states, states_to_try
from jugplan.model import Fault, Move, Options, Plan, State, Task
from jugplan.model.events import PlanFound
from jugplan.model.task import AddedRule
from jugplan.plugins import registry, sources
from jugplan.reference.replay import BadPlan, verified_cost
from jugplan.reference.rules import after, meets_goal, successors
from jugplan.reference.search import best_plan
from jugplan.solving.colours import Colours
from jugplan.solving.counts_first import COUNTS_ASSUME
from jugplan.solving.optimal import optimal_plan
from jugplan.solving.plugin import PROMISES, Keeps
from jugplan.solving.pruning import SAFE_WITH_ANY_PRUNING, active_pruning
from jugplan.solving.unrolling import Lit, Unrolling

CheckName = Literal["rule", "levels", "steps", "goals", "plans", "optima"]

_MAX_HORIZON = 6
"""How far plans are counted, and how far a puzzle with no plan is searched for one."""
_MAX_PLANS = 40
_MAX_PATHS = 2_000
_MAX_REACHABLE = 16
_SPARE_MOVES = 3


@dataclass(frozen=True)
class Counterexample:
    task: Task
    """A task on which the same check fails again."""
    problem: str


class _Transition(NamedTuple):
    time: int
    before: State
    move: Move | None
    after: State
    given: list[Lit]
    """The assumptions for the state before, and the move."""


class Checker:
    """Runs the checks, and counts the comparisons that they make. Only `optima` uses the operator counts."""

    def __init__(self, options: Options, added: AddedRule | None = None) -> None:
        self.added, self.legal_rule_moves = added, 0
        self.options = replace(registry.loaded(options), prune=[], bounds=False, cross_check="auto")
        self.encoding = registry.load(self.options.encoding)
        self.files = list(sources.plugin_files(options))
        self.comparisons: Counter[CheckName] = Counter()

    def with_rule(self, task: Task) -> Task:
        rule = self.added.for_jugs(task.capacities) if self.added else None
        return replace(task, rule=rule, moves=task.moves + rule.moves) if rule else task

    def rule(self, task: Task) -> Counterexample | None:
        """A rule's constraints allow the one state that its function gives, or none if the function gives none."""
        unrolling, tried = self._states(task, "every-step", replace(self.options, constraints=()))
        near = reachable_states(task)  # Among large jugs, these are the states that have the rule's special levels.
        states = dict.fromkeys(state for _, state in tried + near[:: math.ceil(len(near) / _MAX_REACHABLE)])
        unrolling.extend(1)
        builder: Any = unrolling.builder
        made = {move: literal for move, literal in unrolling.steps[0].moves.items() if not move.is_ordinary}
        starts, ends = ([jug.value for jug in jugs] for jugs in unrolling.levels)
        for state in states:
            results = {move: result for move in made if (result := after(task, state, move)) != state}
            self.comparisons["rule"] += len(made)
            self.legal_rule_moves += len(results)
            with builder.scratch() as model:
                model.add_allowed_assignments(starts, [state])
                wrong = next((move for move in results if not _possible(unrolling, [made[move]])), None)
                fault = "do not allow it"
                for move, result in results.items():
                    model.add_forbidden_assignments(ends, [result]).only_enforce_if(made[move])
                if not wrong and _possible(unrolling, [builder.any_of(list(made.values()))]):
                    wrong = next(move for move, literal in made.items() if builder.holds(literal))
                    fault = f"allow {_shown(list(map(builder.value, ends)))}"
            if wrong:
                said = f"leads to {_shown(results[wrong])}" if wrong in results else "cannot be made"
                problem = f"from {_shown(state)}, the function says that `{wrong}` {said}, but the constraints {fault}"
                return Counterexample(replace(task, start=state), problem)
        return None

    def levels(self, task: Task) -> Counterexample | None:
        """A level is exactly one amount within its range, and `equals` says which."""
        unrolling = Unrolling(task, self.encoding, replace(self.options, constraints=()), any_start=True)
        for jug, capacity in enumerate(task.capacities):
            self.comparisons["levels"] += len(amounts_to_try(capacity))
            if problem := _level_problem(unrolling, jug):
                return Counterexample(task, f"in a jug of {capacity}, {problem}")
        return None

    def steps(self, task: Task) -> Counterexample | None:
        """Each move, and idling, leads to the true successor and to no other, and is allowed if it must be kept."""
        promises = list(self._promises(task))
        # The standard tasks with a goal are for the constraints. Testing the encoding alone again would be slow.
        wanted = [(keeps, options) for keeps, options in promises if options.constraints or not task.goal] or promises
        if self.encoding.defines("constrain_step") and self.encoding.keeps == "every-step":
            # That promise is tested on the first step alone, but this encoding can tell later steps from the first.
            wanted.append(("reachable-states", replace(self.options, constraints=())))
        return next(filter(None, (self._steps(task, *promise) for promise in wanted)), None)

    def goals(self, task: Task) -> Counterexample | None:
        """The goal's literal is true in exactly the states that meet it. A total goes through `sum_equals`."""
        keeps = self.encoding.keeps
        unrolling, states = self._states(task, keeps, replace(self.options, constraints=()))
        unrolling.extend(states[-1][0])
        for time, state in states:
            self.comparisons["goals"] += 1
            met, goal, given = meets_goal(task, state), unrolling.goal(time), unrolling.levels_are(time, state)
            right = goal if met else unrolling.builder.negated(goal)
            if _possible(unrolling, [*given, unrolling.builder.negated(right)]):
                fault = "lets it count as missed" if met else "lets it count as met"
            elif keeps != "some-best-plan" and not _possible(unrolling, [*given, right]):
                fault = "rules the state out once the goal is stated"
            else:
                continue
            problem = f"{_shown(state)} {'meets' if met else 'does not meet'} the goal, but the encoding {fault}"
            return Counterexample(replace(task, start=state) if keeps == "every-step" else task, problem)
        return None

    def plans(self, task: Task) -> Counterexample | None:
        """The model has the reference's plans and no others, and allows a long walk. It may lack some if it says so."""
        # These plans all begin at the start, so the two stronger promises ask the same of them.
        *_, (keeps, options) = self._promises(task)
        # A move that shifts no water is illegal, so here this one switch is part of the puzzle, and not a shortcut.
        unrolling = Unrolling(task, self.encoding, replace(options, prune=["no-ops"]))
        for horizon, expected in enumerate(_plans_by_length(task)):
            found = set(islice(_models(unrolling, horizon), _MAX_PLANS + 1))
            self.comparisons["plans"] += max(len(expected), 1)
            if odd := found - expected or (keeps != "some-best-plan" and expected - found):
                plan = min(odd, key=str)
                count = f"over {_MAX_PLANS}" if len(found) > _MAX_PLANS else len(found)
                return Counterexample(
                    task,
                    f"at horizon {horizon} the reference counts {len(expected)} plans and the encoding {count}; "
                    f"it {'invents' if plan in found else 'loses'} {_listed(plan)}",
                )
        walk = list(random_walk(task, options.seed))
        if keeps != "some-best-plan" and not _allows(unrolling, walk):
            lost = next(walk[:end] for end in range(len(walk) + 1) if not _allows(unrolling, walk[:end]))
            return Counterexample(task, f"the encoding does not allow the legal moves {_listed(m for m, _ in lost)}")
        return None

    def optima(self, task: Task) -> Counterexample | None:
        """Deepening ends in a legal plan that is as short as the reference's, and idle steps may follow such a plan."""
        self.comparisons["optima"] += 1
        best = best_plan(task)
        max_moves = _MAX_HORIZON if best is None else len(best) + _SPARE_MOVES
        options = replace(self.options, max_moves=max_moves, prune=SAFE_WITH_ANY_PRUNING)
        for bounds in (False, True):
            if problem := self._deepening_problem(task, replace(options, bounds=bounds), best):
                return Counterexample(task, f"with the operator counts, {problem}" if bounds else problem)
        if best is None:
            return None
        unrolling = Unrolling(task, self.encoding, options)
        unrolling.extend(overshoot := max_moves + len(best))  # A strategy may double the horizon.
        if not _possible(unrolling, [unrolling.goal(overshoot), unrolling.steps[len(best)].idle]):
            idle = overshoot - len(best)
            return Counterexample(task, f"the encoding allows no idle steps, or fewer than {idle}, after a best plan")
        # Deepening seldom gets to this model, since fixed counts mostly do.
        if self.encoding.backend.integers and COUNTS_ASSUME.holds_for(task):
            unrolling = Unrolling(task, self.encoding, options)
            assumptions = unrolling.exactly(len(best))
            with Colours(unrolling).with_any_counts(len(best)):
                if not _possible(unrolling, assumptions):
                    return Counterexample(task, f"the operator counts allow no plan as short as {_listed(best)}")
        return None

    def _deepening_problem(self, task: Task, options: Options, best: Plan | None) -> str | None:
        plans = [event.plan for event in optimal_plan(task, self.encoding, options) if isinstance(event, PlanFound)]
        for plan in plans:
            try:
                verified_cost(task, plan)
            except BadPlan as error:
                return f"the encoding gives the plan {_listed(plan)}, but in the reference's replay {error}"
        if best is not None and (not plans or len(plans[-1]) > len(best)):
            return f"the encoding finds no plan as short as {_listed(best)}"
        return None

    def _promises(self, task: Task) -> Iterator[tuple[Keeps, Options]]:
        """Each promise to test, strongest first, with only the constraints that promise at least as much.

        So one plug-in's weak promise does not excuse another. A constraint cannot add a wrong step or plan, so one
        that keeps only some best plan is left to `optima`.
        """
        pruning = active_pruning(task, self.encoding, self.options)
        made = {self.encoding.keeps, *(each.keeps for each in pruning if each.keeps != "some-best-plan")}
        for rank, keeps in enumerate(PROMISES):
            if keeps in made and rank >= PROMISES.index(self.encoding.keeps):
                yield keeps, replace(self.options, constraints=[c for c in pruning if c.keeps in PROMISES[: rank + 1]])

    def _states(self, task: Task, keeps: Keeps, options: Options) -> tuple[Unrolling, list[tuple[int, State]]]:
        """A model, and the states that the promise covers, each with the time at which to test it."""
        if keeps != "every-step":
            states = reachable_states(task)
            return Unrolling(task, self.encoding, options), states[:: math.ceil(len(states) / _MAX_REACHABLE)]
        unrolling = Unrolling(replace(task, forbidden=frozenset()), self.encoding, options, any_start=True)
        return unrolling, [(0, state) for state in states_to_try(task, options.seed)]

    def _steps(self, task: Task, keeps: Keeps, options: Options) -> Counterexample | None:
        unrolling, states = self._states(task, keeps, options)
        unrolling.extend(states[-1][0] + 1)
        if problem := _choice_problem(unrolling):
            return Counterexample(task, problem)
        builder, levels_are = unrolling.builder, unrolling.levels_are
        cases = []
        for time, state in states:
            step = unrolling.steps[time]
            for move, condition in [(None, [step.idle]), *step.conditions.items()]:
                successor = after(task, state, move) if move else state
                cases.append(_Transition(time, state, move, successor, [*levels_are(time, state), *condition]))

        def wrong(case: _Transition, fault: str) -> Counterexample:
            action = f"`{case.move}`" if case.move else "a step with no move"
            return Counterexample(
                task if options.constraints or keeps != "every-step" else replace(task, start=case.before),
                f"from {_shown(case.before)}, {action} must lead to {_shown(case.after)}, but the encoding {fault}",
            )

        for case in cases:
            self.comparisons["steps"] += 1
            is_legal = case.move is None or (case.move, case.after) in successors(task, case.before)
            must_keep = keeps == "every-step" or (keeps == "reachable-states" and is_legal)
            if must_keep and not _possible(unrolling, [*case.given, *levels_are(case.time + 1, case.after)]):
                if _possible(unrolling, case.given):
                    return wrong(case, f"leads to {_read_state(unrolling, case, case.given)}")
                return wrong(case, f'does not allow the step at all, which `keeps = "{keeps}"` promises')
        strays = [[*case.given, builder.negated(unrolling.state_is(case.time + 1, case.after))] for case in cases]
        if (at := _first_possible(unrolling, strays)) is not None:
            return wrong(cases[at], f"also allows {_read_state(unrolling, cases[at], strays[at])}")
        return None


def _level_problem(unrolling: Unrolling, jug: int) -> str | None:
    builder, encoding, level = unrolling.builder, unrolling.encoding, unrolling.levels[0][jug]
    literals = {amount: unrolling.level_is(0, jug, amount) for amount in amounts_to_try(level.capacity)}
    for amount, literal in literals.items():
        if encoding.keeps == "every-step" and not _possible(unrolling, [literal]):
            return f"the level can never be {amount}"
    for amount, literal in literals.items():
        # A literal that is implied by its amount, but does not imply it, can be true beside another.
        larger = [other for other in literals if other > amount]
        if larger and _possible(unrolling, [literal, builder.any_of([literals[other] for other in larger])]):
            other = next(other for other in larger if builder.holds(literals[other]))
            return f"`equals` can be true for both {amount} and {other}"
        # A literal that implies its amount, but is not implied by it, can differ from a second one.
        if _possible(unrolling, [literal, builder.negated(encoding.equals(level.value, level.capacity, amount))]):
            return f"`equals` can be false for {amount} while the level is {amount}"
    if len(literals) > level.capacity and _possible(unrolling, [*map(builder.negated, literals.values())]):
        return (
            f"`equals` can be false for every amount from 0 to {level.capacity}: "
            "the level can leave its range, or `equals` holds in one direction only"
        )
    if encoding.backend.integers:
        for amount, literal in literals.items():
            builder.model.add(level.value != amount).only_enforce_if(differs := builder.boolean())
            if _possible(unrolling, [literal, differs]):
                return f"a level of {amount} has another value, but in a CpSatEncoding the value must be the level"
    return None


def _choice_problem(unrolling: Unrolling) -> str | None:
    builder, step = unrolling.builder, unrolling.steps[0]
    choices = {"no move": step.idle} | {f"`{move}`": made for move, made in step.moves.items()}
    literals = list(choices.values())
    none = list(map(builder.negated, literals))
    two = [[literal, builder.any_of(literals[:at])] for at, literal in enumerate(literals) if at]
    if _first_possible(unrolling, [none, *two]) is None:
        return None
    made = " and ".join(name for name, literal in choices.items() if builder.holds(literal))
    return f"a step must make exactly one choice, but the move encoding allows {made or 'it to make none'}"


def _possible(unrolling: Unrolling, assumptions: Sequence[Lit]) -> bool:
    answer = unrolling.builder.solve(assumptions)
    if answer is None:
        raise Fault("the solver left a question undecided, though it had no limit")
    return answer


def _first_possible(unrolling: Unrolling, questions: Sequence[Sequence[Lit]]) -> int | None:
    """The first list of assumptions that can hold. Usually none can, and one call of the solver shows it."""
    builder = unrolling.builder
    if not _possible(unrolling, [builder.any_of([builder.all_of(question) for question in questions])]):
        return None
    return next(at for at, question in enumerate(questions) if _possible(unrolling, question))


def _allows(unrolling: Unrolling, walk: Sequence[tuple[Move, State]]) -> bool:
    """Whether the model can make these moves, with the state that follows each."""
    unrolling.extend(len(walk))
    given = []
    for time, (move, state) in enumerate(walk):
        given += [*unrolling.steps[time].conditions[move], *unrolling.levels_are(time + 1, state)]
    return _possible(unrolling, given)


def _read_state(unrolling: Unrolling, case: _Transition, given: Sequence[Lit]) -> str:
    """A state that the step can end in under `given`. An encoding has no decoder, so `equals` is asked."""
    builder = unrolling.builder
    readings = [
        {amount: unrolling.level_is(case.time + 1, jug, amount) for amount in amounts_to_try(capacity, case.after[jug])}
        for jug, capacity in enumerate(unrolling.task.capacities)
    ]
    solved = _possible(unrolling, given)
    levels = [next((n for n, literal in jug.items() if solved and builder.holds(literal)), "?") for jug in readings]
    return _shown(levels) + (", where ? is some other level" if "?" in levels else "")


def _plans_by_length(task: Task) -> Iterator[set[Plan]]:
    """The plans of 0 moves, 1 move and so on, for as long as they are few enough to list."""
    paths: list[tuple[Plan, State]] = [((), task.start)]
    for _ in range(_MAX_HORIZON + 1):
        plans = {plan for plan, state in paths if meets_goal(task, state)}
        if len(plans) > _MAX_PLANS:
            return
        yield plans
        if len(paths) > _MAX_PATHS:
            return
        paths = [((*plan, move), successor) for plan, state in paths for move, successor in successors(task, state)]


def _models(unrolling: Unrolling, horizon: int) -> Iterator[Plan]:
    builder = unrolling.builder
    listing = builder.boolean()
    assumptions = [*unrolling.exactly(horizon), listing]
    moves = [step.moves for step in unrolling.steps]
    while _possible(unrolling, assumptions):
        taken = [pair for choices in moves for pair in choices.items() if builder.holds(pair[1])]
        yield tuple(move for move, _ in taken)
        builder.implies([listing, *(chosen for _, chosen in taken)], [])


def _shown(state: Sequence[object]) -> str:
    return f"({', '.join(map(str, state))})"


def _listed(plan: Iterable[Move]) -> str:
    return f"[{', '.join(map(str, plan))}]"
