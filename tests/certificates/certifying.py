"""Make certificates of any kind from the reference's answers, and judge their claims by the reference."""

import copy
import json
from dataclasses import replace
from decimal import Decimal

from jugplan import Result
from jugplan.certificates import checker, writer
from jugplan.formats.puzzles import puzzle_from
from jugplan.formats.results import json_line, plan_data
from jugplan.model import Budget
from jugplan.reference.replay import BadPlan, replay, verified_cost
from jugplan.reference.rules import successors
from jugplan.reference.search import best_plan

KINDS = ["arithmetic", "states", "counting", "regression", "search"]


def ample():
    return Budget(100, 2000)


def priced(puzzle, rng):
    """The puzzle with random prices and rates, among them zeros and decimals."""

    def tariff():
        patterns = ["*", "fill *", "empty *", "pour * *", *map(str, puzzle.moves)]
        values = [0, 1, 2, 7, 1000, Decimal("0.25")]
        return {pattern: rng.choice(values) for pattern in patterns if rng.random() < 0.3}

    return replace(puzzle, prices=tariff() | {"fill 0": rng.randint(0, 3)}, rates=tariff())


def result_of(puzzle, plan):
    """The claim that `plan` is optimal; or, for None, that there is no plan."""
    if plan is None:
        return Result(status="unsolvable")
    return Result(status="optimal", plan=plan, cost=puzzle.task.objective.amount(verified_cost(puzzle.task, plan)))


def certificate(puzzle, plan, evidence):
    result = result_of(puzzle, plan)
    claim = {"status": result.status, "cost": result.cost, "plan": plan_data(plan)}
    return loaded(json_line({"format": 2, "puzzle": writer.numbered(puzzle), **claim, "evidence": evidence}))


def loaded(text):
    return json.loads(text, parse_float=Decimal)


def all_evidence(puzzle, plan):
    """Everything that the writer might try, whether or not it is strong enough."""
    kinds = dict.fromkeys([*writer.kinds_to_try(puzzle.task, result_of(puzzle, plan)), "search"])
    return [evidence for kind in kinds if (evidence := writer.make_evidence(kind, puzzle.task, ample()))]


def verdict(data):
    try:
        checker.check(json_line(data))
    except (checker.Unproved, checker.Malformed) as error:
        return type(error).__name__.lower()
    return "accepted"


def longer_plan(puzzle, rng):
    """A legal plan that is not optimal, or None if a few tries find none."""
    task = puzzle.task
    best = best_plan(task)
    for _ in range(5):
        detour, state = [], task.start
        while (options := list(successors(task, state))) and (not detour or rng.random() < 0.4):
            move, state = rng.choice(options)
            detour.append(move)
        if (rest := best_plan(replace(task, start=state))) is not None:
            plan = (*detour, *rest)
            if _value(task, plan) > _value(task, best):
                return plan
    return None


def _value(task, plan):
    return verified_cost(task, plan), len(plan)


def is_true(data):
    """Whether the reference agrees with a certificate's claim. Raises InputError if the puzzle is not valid."""
    task = puzzle_from(data["puzzle"]).task
    best = best_plan(task)
    if data["status"] == "unsolvable":
        return best is None
    moves = {str(move): move for move in task.moves}
    try:
        plan = [moves[text] for text in data["plan"]]
        list(replay(task, plan))
        return (
            _value(task, plan) == _value(task, best)
            and task.objective.amount(verified_cost(task, plan)) == data["cost"]
        )
    except (KeyError, BadPlan):
        return False


def places(data):
    """Every (container, key) inside parsed JSON."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


def mutated(data, rng, parts=("puzzle", "evidence")):
    """A copy with one number, switch or list changed in one of the parts."""
    data = copy.deepcopy(data)
    container, key = rng.choice(list(places(data[rng.choice(parts)])))
    value = container[key]
    if isinstance(value, bool):
        container[key] = not value
    elif isinstance(value, int | Decimal):
        container[key] = rng.choice([value + 1, value - 1, value + 2, 2 * value, 0])
    elif isinstance(value, list) and value:
        value.pop(rng.randrange(len(value)))
    elif key == "minimize":
        container[key] = rng.choice(list(checker.CHARGED))
    return data
