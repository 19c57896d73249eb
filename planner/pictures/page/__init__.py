"""One self-contained web page, on which a reader can watch a plan and try the puzzle."""

from collections.abc import Iterator
from dataclasses import asdict
from html import escape
from importlib.resources import files
from itertools import chain, pairwise
from string import Template
from typing import Any

from jugplan.arithmetic.scaling import common_divisor
from jugplan.display.terminal import best_text, summary_lines
from jugplan.display.words import (
    ban_texts,
    goal_text,
    jug_titles,
    listed,
    plan_cost_text,
    price_lines,
    rules_text,
    state_text,
)
from jugplan.formats.results import json_line
from jugplan.model import Amounts, InputError, Plan, Puzzle, Result, State, Task, Total
from jugplan.model.assumptions import refuse_rule
from jugplan.pictures.bidi import names_isolated
from jugplan.pictures.page.hints import hints
from jugplan.reference.replay import BadPlan, replay, verified_cost

MAX_PAGE_MOVES = 1_000_000
_SCRIPTS = ("words", "rules", "history", "layout", "drawing", "caption", "player", "game", "main")
"""These are joined into one script, in this order. Each may use the names that the earlier ones define."""


def why_no_page(result: Result) -> str | None:
    if result.plan is None:
        return "there is no plan to show"
    if len(result.plan) > MAX_PAGE_MOVES:
        return f"the plan has {len(result.plan):,} moves, and the limit for a page is {MAX_PAGE_MOVES:,}"
    return None


def plan_page(puzzle: Puzzle, result: Result, note: str = "") -> str:
    """The HTML for a result, with `note` after the rules. Raises InputError where `why_no_page` gives a reason."""
    refuse_rule(puzzle.task, "the page")
    if (problem := why_no_page(result)) or result.plan is None or result.cost is None:
        raise InputError(f"html: {problem}")

    def asset(name: str) -> str:
        return files(__package__).joinpath(name).read_text(encoding="utf-8")

    def text(sentence: str) -> str:
        return escape(names_isolated(puzzle, sentence))

    claim = best_text(result) if result.status == "optimal" else "Not proved best"
    return Template(asset("page.html")).substitute(
        title=text(f"Get {goal_text(puzzle)}"),
        rules=text(f"{rules_text(puzzle)} {note}".strip()),
        status=result.status,
        claim=text(f"{claim}: {plan_cost_text(puzzle, result.cost, len(result.plan))}"),
        proof=text(" ".join(summary_lines(puzzle, result))),
        small_print="".join(f"<p>{text(line)}</p>" for line in _small_print(puzzle)),
        # With no `<` in the data, no name can end the script element or begin a comment.
        data=json_line(_data(puzzle, result.plan, claim == "Optimal")).replace("<", "\\u003c"),
        style=asset("page.css"),
        script="\n".join(asset(f"{name}.js") for name in _SCRIPTS),
    )


def _small_print(puzzle: Puzzle) -> Iterator[str]:
    """The lists that the heading may shorten, in full, because a player needs all of them."""
    if isinstance(goal := puzzle.task.goal, Amounts) and len(goal.amounts) > 1:
        yield f"Wanted, each in a different jug: {listed(map(puzzle.task.written, goal.amounts))}."
    if bans := ban_texts(puzzle):
        yield f"Banned moves: {listed(bans)}."
    if puzzle.forbid:
        yield f"Forbidden levels of {listed(jug_titles(puzzle))}: {listed(map(state_text, puzzle.forbid))}."
    yield from price_lines(puzzle, most=None)


def _data(puzzle: Puzzle, plan: Plan, optimal: bool) -> dict[str, Any]:
    """What the scripts read. Levels are whole units of at most 10^15, which JavaScript's numbers hold exactly.

    A cost or a sum of levels can be larger, so it is sent as text and read as a BigInt.
    """
    task = puzzle.task
    numbers = {move: number for number, move in enumerate(task.moves)}
    try:
        cost = verified_cost(task, plan)
    except BadPlan as error:
        raise InputError(f"html: the result's plan does not reach this puzzle's goal: {error}") from None
    # The plan is played from what the reference says that each move shifts, not from the page's own rules.
    steps = zip(plan, pairwise(chain([task.start], replay(task, plan))), strict=True)
    shifted = [abs(after[move.jugs[0]] - before[move.jugs[0]]) for move, (before, after) in steps]
    best = hints(task)
    opening = best.get(task.start) if best else None
    beaten = opening is not None and (opening.cost, opening.length) < (cost, len(plan))
    return {
        "names": [names_isolated(puzzle, title) for title in jug_titles(puzzle)],
        "capacities": task.capacities,
        "start": task.start,
        "places": task.places,
        "divisor": common_divisor(task),
        "goal": _goal(task),
        "moves": task.moves,
        "forbidden": sorted(map(_key, task.forbidden)),
        "participle": None if task.objective.counts_moves else task.objective.participle,
        "costPlaces": task.objective.places,
        "prices": [str(task.objective.price(move)) for move in task.moves],
        "rates": [str(task.rate(move)) for move in task.moves],
        "plan": {"moves": [numbers[move] for move in plan], "shifted": shifted},
        "planCost": str(cost),
        "optimal": optimal and not beaten,
        "hints": None if best is None else {_key(state): numbers[hint.move] for state, hint in best.items()},
    }


def _goal(task: Task) -> dict[str, Any]:
    assert task.goal
    fields = {"amount": str(task.goal.amount)} if isinstance(task.goal, Total) else asdict(task.goal)
    return {"kind": type(task.goal).__name__.lower(), **fields}


def _key(state: State) -> str:
    """A state as JavaScript's `join` writes it."""
    return ",".join(map(str, state))
