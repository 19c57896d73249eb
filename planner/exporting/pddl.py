"""A puzzle as numeric PDDL 2.1: one fluent for each jug's level, and one action for each move."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, product

from jugplan.exporting.formulas import cost_note
from jugplan.model import Amounts, Levels, Target, Task, TooLarge, Total
from jugplan.model.assumptions import refuse_variant

MAX_CHOICES = 20_000
"""PDDL cannot count, so a goal of equal amounts lists every choice of jugs that could hold them."""

_ByJugs = dict[tuple[int, ...], int]
_ROOM = "(- (capacity ?to) (level ?to))"
_HAS_WATER, _HAS_ROOM = "(> (level ?from) 0)", "(< (level ?to) (capacity ?to))"
_EMPTIED, _FILLED = "(assign (level ?from) 0)", "(assign (level ?to) (capacity ?to))"
_JUGS = {"fill": "?to", "empty": "?from", "pour": "?from ?to"}
# Name: the kind of move, preconditions, effects, and the water that it shifts.
# PDDL has no minimum, so a pour is two actions, of which at most one applies in any state.
_ACTIONS = {
    "fill": ("fill", [_HAS_ROOM], [_FILLED], _ROOM),
    "empty": ("empty", [_HAS_WATER], [_EMPTIED], "(level ?from)"),
    "pour-all": (
        "pour",
        [_HAS_WATER, f"(<= (level ?from) {_ROOM})"],
        [_EMPTIED, "(increase (level ?to) (level ?from))"],
        "(level ?from)",
    ),
    "pour-part": (
        "pour",
        [_HAS_ROOM, f"(> (level ?from) {_ROOM})"],
        [f"(decrease (level ?from) {_ROOM})", _FILLED],
        _ROOM,
    ),
}


def domain(task: Task, horizon: int | None = None) -> str:
    """With a horizon, a counter allows only that many moves."""
    refuse_variant(task, "PDDL export")
    predicates = ["(can-fill ?to - jug)", "(can-empty ?from - jug)", "(can-pour ?from ?to - jug)"]
    functions = ["(level ?j - jug)", "(capacity ?j - jug)", *_counters(task, horizon)]
    tariffs = _tariffs(task)
    functions += [f"({name} {_JUGS[name.partition('-')[2]]} - jug)" for name in tariffs if _varies(tariffs[name])]
    needs, does = _between_moves(task), []
    if task.start in task.forbidden:
        predicates.append("(at-start)")
        does.append("(not (at-start))")
    if horizon is not None:
        needs.append("(>= (moves-left) 1)")
        does.append("(decrease (moves-left) 1)")
    lines = [
        "; Written by jugplan, for one problem.",
        "(define (domain jugs)",
        "  (:requirements :typing :numeric-fluents :disjunctive-preconditions :action-costs)",
        "  (:types jug)",
        f"  (:constants {' '.join(f'jug{jug}' for jug in task.jugs)} - jug)",
        f"  (:predicates {' '.join(predicates)})",
        f"  (:functions {' '.join(functions)})",
    ]
    for name, (kind, conditions, effects, shifted) in _ACTIONS.items():
        jugs = _JUGS[kind]
        price, rate = (_term(key, jugs, tariffs[key]) for key in (f"price-{kind}", f"rate-{kind}"))
        charge = [f"(increase (total-cost) {price})"]
        if rate != "0" and _most_owed(task):
            charge.append(f"(increase (owed) {shifted if rate == '1' else f'(* {rate} {shifted})'})")
        conditions = [f"(can-{kind} {jugs})", *conditions, *needs]
        lines += _action(name, f"{jugs} - jug", conditions, [*effects, *does, *charge])
    if _most_owed(task):
        # An action's cost must not depend on the state: ENHSP would keep the first value that it saw, and call a
        # costlier plan optimal. So a move adds its water's cost to `owed`, and fixed payments clear that in binary.
        for coin in (2**place for place in range(_most_owed(task).bit_length())):
            due = [f"(>= (owed) {coin})", f"(< (owed) {2 * coin})"]
            lines += _action(f"pay-{coin}", "", due, [f"(decrease (owed) {coin})", f"(increase (total-cost) {coin})"])
    return "\n".join([*lines, ")\n"])


def problem(task: Task, horizon: int | None = None, notes: Iterable[str] = ()) -> str:
    refuse_variant(task, "PDDL export")
    facts = [
        *(f"(= (capacity jug{jug}) {task.capacities[jug]}) {_holds(jug, task.start[jug])}" for jug in task.jugs),
        *(f"(can-{move.kind} {' '.join(f'jug{jug}' for jug in move.jugs)})" for move in task.moves),
        *(["(at-start)"] if task.start in task.forbidden else []),
        *(f"(= {counter} {value})" for counter, value in _counters(task, horizon).items()),
    ]
    for name, values in _tariffs(task).items():
        if _varies(values):
            # Planners expect a value for every choice of jugs, even one that is no move.
            for jugs in product(task.jugs, repeat=len(next(iter(values)))):
                facts.append(f"(= ({name} {' '.join(f'jug{jug}' for jug in jugs)}) {values.get(jugs, 0)})")
    notes = notes if task.objective.counts_moves else [*notes, cost_note(task)]
    lines = [
        *(f"; {' '.join(note.splitlines())}" for note in notes),
        "(define (problem puzzle)",
        "  (:domain jugs)",
        "  (:init",
        *(f"    {fact}" for fact in facts),
        "  )",
        f"  (:goal {_joined('and', [*_goal(task), *_between_moves(task)] or ['(>= (level jug0) 0)'])})",
        "  (:metric minimize (total-cost))",
    ]
    return "\n".join([*lines, ")\n"])


def _action(name: str, parameters: str, conditions: Sequence[str], effects: Sequence[str]) -> list[str]:
    return [
        f"  (:action {name}",
        f"    :parameters ({parameters})",
        f"    :precondition {_joined('and', conditions)}",
        f"    :effect {_joined('and', effects)})",
    ]


def _tariffs(task: Task) -> dict[str, _ByJugs]:
    """Under names such as `price-fill` and `rate-pour`, the value for each allowed move of that kind."""
    return {
        f"{name}-{kind}": {move.jugs: value_of(move) for move in task.moves if move.kind == kind}
        for (name, value_of), kind in product([("price", task.objective.price), ("rate", task.rate)], _JUGS)
    }


def _varies(values: _ByJugs) -> bool:
    return len(set(values.values())) > 1


def _term(name: str, jugs: str, values: _ByJugs) -> str:
    """A number if it is the same for all the jugs, and otherwise a fluent that never changes."""
    return f"({name} {jugs})" if _varies(values) else str(max(values.values(), default=0))


def _most_owed(task: Task) -> int:
    return max(map(task.rate, task.moves), default=0) * max(task.capacities)


def _counters(task: Task, horizon: int | None) -> dict[str, int]:
    """The fluents other than levels and capacities, with their first values."""
    counters = {"(moves-left)": horizon, "(owed)": 0 if _most_owed(task) else None, "(total-cost)": 0}
    return {counter: value for counter, value in counters.items() if value is not None}


def _goal(task: Task) -> list[str]:
    """Conditions that must all hold."""
    match task.goal:
        case Target(amount, jugs):
            return [_held_by(1, amount, jugs)]
        case Levels(levels):
            return [_holds(jug, level) for jug, level in enumerate(levels) if level is not None]
        case Total(amount) as goal:
            total, *others = (f"(level jug{jug})" for jug in goal.counted(task))
            for level in others:
                total = f"(+ {total} {level})"
            return [f"(= {total} {amount})"]
        case Amounts(amounts):
            return [_held_by(count, amount, task.jugs) for amount, count in Counter(amounts).items()]
    raise ValueError("the task has no goal")


def _held_by(count: int, amount: int, jugs: Sequence[int]) -> str:
    """At least `count` of the jugs hold `amount`."""
    if (choices := math.comb(len(jugs), count)) > MAX_CHOICES:
        raise TooLarge(
            f"goal.amounts: PDDL would have to list {choices:,} choices of {count} jugs "
            f"(the limit is {MAX_CHOICES:,}); use --format dimacs or cpsat"
        )
    options = [_joined("and", [_holds(jug, amount) for jug in chosen]) for chosen in combinations(jugs, count)]
    return _joined("or", options or ["(< (level jug0) 0)"])


def _between_moves(task: Task) -> list[str]:
    """What must hold before a move and at the end: nothing is owed, and no move has led to a forbidden state."""
    conditions = ["(<= (owed) 0)"] if _most_owed(task) else []
    for state in sorted(task.forbidden):
        differs = [f"({sign} (level jug{jug}) {level})" for jug, level in enumerate(state) for sign in "<>"]
        conditions.append(_joined("or", ["(at-start)", *differs] if state == task.start else differs))
    return conditions


def _holds(jug: int, amount: int) -> str:
    return f"(= (level jug{jug}) {amount})"


def _joined(operator: str, parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({operator} {' '.join(parts)})"
