"""A puzzle as numeric PDDL 2.1: one fluent for each jug's level, and one action for each move."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

from jugplan.model import Amounts, Levels, Target, Task, TooLarge, Total

MAX_CHOICES = 20_000
"""PDDL cannot count, so a goal of equal amounts lists every choice of jugs that could hold them."""

_ROOM = "(- (capacity ?to) (level ?to))"
_HAS_WATER, _HAS_ROOM = "(> (level ?from) 0)", "(< (level ?to) (capacity ?to))"
_EMPTIED, _FILLED = "(assign (level ?from) 0)", "(assign (level ?to) (capacity ?to))"
# Name: the kind of move, its jugs, preconditions, effects, and the water that it shifts.
# PDDL has no minimum, so a pour is two actions, of which at most one applies in any state.
_ACTIONS = {
    "fill": ("fill", "?to", [_HAS_ROOM], [_FILLED], _ROOM),
    "empty": ("empty", "?from", [_HAS_WATER], [_EMPTIED], "(level ?from)"),
    "pour-all": (
        "pour",
        "?from ?to",
        [_HAS_WATER, f"(<= (level ?from) {_ROOM})"],
        [_EMPTIED, "(increase (level ?to) (level ?from))"],
        "(level ?from)",
    ),
    "pour-part": (
        "pour",
        "?from ?to",
        [_HAS_ROOM, f"(> (level ?from) {_ROOM})"],
        [f"(decrease (level ?from) {_ROOM})", _FILLED],
        _ROOM,
    ),
}


def domain(task: Task, horizon: int | None = None) -> str:
    """With a horizon, a counter allows only that many moves."""
    predicates = ["(can-fill ?to - jug)", "(can-empty ?from - jug)", "(can-pour ?from ?to - jug)"]
    functions = ["(level ?j - jug)", "(capacity ?j - jug)", *_counters(task, horizon)]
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
    for name, (kind, jugs, conditions, effects, shifted) in _ACTIONS.items():
        charge = [f"(increase (total-cost) {int(task.objective.counts_moves)})"]
        if any(task.rate(move) for move in task.moves if move.kind == kind):
            charge.append(f"(increase (owed) {shifted})")
        conditions = [f"(can-{kind} {jugs})", *conditions, *needs]
        lines += _action(name, f"{jugs} - jug", conditions, [*effects, *does, *charge])
    if not task.objective.counts_moves:
        # An action's cost must not depend on the state: ENHSP would keep the first value that it saw, and call a
        # costlier plan optimal. So a move adds its water to `owed`, and actions of fixed cost pay that off in binary.
        for coin in (2**place for place in range(max(task.capacities).bit_length())):
            due = [f"(>= (owed) {coin})", f"(< (owed) {2 * coin})"]
            lines += _action(f"pay-{coin}", "", due, [f"(decrease (owed) {coin})", f"(increase (total-cost) {coin})"])
    return "\n".join([*lines, ")\n"])


def problem(task: Task, horizon: int | None = None, notes: Iterable[str] = ()) -> str:
    facts = [
        *(f"(= (capacity jug{jug}) {task.capacities[jug]}) {_holds(jug, task.start[jug])}" for jug in task.jugs),
        *(f"(can-{move.kind} {' '.join(f'jug{jug}' for jug in move.jugs)})" for move in task.moves),
        *(["(at-start)"] if task.start in task.forbidden else []),
        *(f"(= {counter} {value})" for counter, value in _counters(task, horizon).items()),
    ]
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


def _counters(task: Task, horizon: int | None) -> dict[str, int]:
    """The fluents other than levels and capacities, with their first values."""
    counters = {"(moves-left)": horizon, "(owed)": None if task.objective.counts_moves else 0, "(total-cost)": 0}
    return {counter: value for counter, value in counters.items() if value is not None}


def _goal(task: Task) -> list[str]:
    """Conditions that must all hold."""
    match task.goal:
        case Target(amount, jugs):
            return [_held_by(1, amount, jugs)]
        case Levels(levels):
            return [_holds(jug, level) for jug, level in enumerate(levels) if level is not None]
        case Total(amount):
            total = "(level jug0)"
            for jug in task.jugs[1:]:
                total = f"(+ {total} (level jug{jug}))"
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
    conditions = [] if task.objective.counts_moves else ["(<= (owed) 0)"]
    for state in sorted(task.forbidden):
        differs = [f"({sign} (level jug{jug}) {level})" for jug, level in enumerate(state) for sign in "<>"]
        conditions.append(_joined("or", ["(at-start)", *differs] if state == task.start else differs))
    return conditions


def _holds(jug: int, amount: int) -> str:
    return f"(= (level jug{jug}) {amount})"


def _joined(operator: str, parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({operator} {' '.join(parts)})"
