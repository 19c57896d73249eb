"""One self-contained web page, on which a reader can watch a plan and try the puzzle."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from html import escape
from importlib.resources import files
from itertools import chain, pairwise
from string import Template
from typing import Any

from jugplan.arithmetic.scaling import common_divisor
from jugplan.display.rules_in_words import added_move_lines, ban_texts, charge_lines, digits_grouped, rules_text
from jugplan.display.terminal import best_text, summary_lines
from jugplan.display.words import goal_text, jug_titles, listed, state_text
from jugplan.formats.results import json_line
from jugplan.model import Amounts, InputError, Plan, Puzzle, Result, State, Task, Total, Where
from jugplan.pictures.bidi import names_isolated
from jugplan.pictures.page.hints import hints
from jugplan.reference.replay import BadPlan, replay, verified_cost

MAX_PAGE_MOVES = 1_000_000
_HEADING_ROOM = 320
"""The most characters on added moves and costs that fit above the jugs on a phone."""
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
    if (problem := why_no_page(result)) or result.plan is None or result.cost is None:
        raise InputError(f"html: {problem}")

    def asset(name: str) -> str:
        return files(__package__).joinpath(name).read_text(encoding="utf-8")

    def text(sentence: str) -> str:
        return escape(names_isolated(puzzle, sentence))

    def sentence(words: str) -> str:
        return text(digits_grouped(puzzle, words))

    claim = best_text(result) if result.status == "optimal" else "Not proved best"
    terms = [*map(text, added_move_lines(puzzle)), *map(sentence, charge_lines(puzzle))]
    rules, small_print = [sentence(f"{rules_text(puzzle)} {note}".strip())], list(map(text, _small_print(puzzle)))
    if terms_fit := sum(map(len, terms)) <= _HEADING_ROOM:
        rules += [f"<span>{term}</span>" for term in terms]
    else:
        rules.append("See “The rules in full” below.")
        small_print += terms
    return Template(asset("page.html")).substitute(
        title=sentence(f"Get {goal_text(puzzle)}"),
        rules=" ".join(rules),
        status=result.status,
        claim=sentence(f"{claim}: {puzzle.task.objective.plan_text(result.cost, len(result.plan))}"),
        why_no_trying=_why_no_trying(puzzle.task),
        proof=text(" ".join(summary_lines(puzzle, result))),
        small_print_state="" if terms_fit else "open",
        small_print="".join(f"<p>{line}</p>" for line in small_print),
        # With no `<` in the data, no name can end the script element or begin a comment.
        data=json_line(_data(puzzle, result.plan, claim == "Optimal")).replace("<", "\\u003c"),
        style=asset("page.css"),
        script="\n".join(asset(f"{name}.js") for name in _SCRIPTS),
    )


def _why_no_trying(task: Task) -> str:
    """The page's scripts know only the ordinary moves and goals. For those, this is empty."""
    unknown = "the added moves" if task.rule else "a condition as a goal" if isinstance(task.goal, Where) else ""
    return unknown and f"You can only watch, because this page cannot check {unknown}."


def _small_print(puzzle: Puzzle) -> Iterator[str]:
    """The lists that the heading may shorten, in full, because a player needs all of them."""
    if isinstance(goal := puzzle.task.goal, Amounts) and len(goal.amounts) > 1:
        yield f"Wanted, each in a different jug: {listed(map(puzzle.task.written, goal.amounts))}."
    if bans := ban_texts(puzzle):
        yield f"Banned moves: {listed(bans)}."
    if puzzle.forbid:
        yield f"Forbidden levels of {listed(jug_titles(puzzle))}: {listed(map(state_text, puzzle.forbid))}."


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
    # The plan is played from the reference's change in each of a move's jugs, not from the page's own rules.
    steps = zip(plan, pairwise(chain([task.start], replay(task, plan))), strict=True)
    changes = [[after[jug] - before[jug] for jug in move.jugs] for move, (before, after) in steps]
    best = None if _why_no_trying(task) else hints(task)
    opening = best.get(task.start) if best else None
    beaten = opening is not None and (opening.cost, opening.length) < (cost, len(plan))
    return {
        "names": [names_isolated(puzzle, title) for title in jug_titles(puzzle)],
        "capacities": task.capacities,
        "start": task.start,
        "places": task.places,
        "divisor": math.gcd(common_divisor(task), *chain.from_iterable(changes)),  # An added move may make it smaller.
        "goal": _goal(task),
        "moves": [(move.kind, move.jugs, None if move.detail is None else str(move.detail)) for move in task.moves],
        "forbidden": sorted(map(_key, task.forbidden)),
        "participle": task.objective.participle,
        "costPlaces": task.objective.places,
        "prices": [str(task.objective.price(move)) for move in task.moves],
        "rates": [str(task.rate(move)) for move in task.moves],
        "plan": {"moves": [numbers[move] for move in plan], "changes": changes},
        "planCost": str(cost),
        "optimal": optimal and not beaten,
        "hints": None if best is None else {_key(state): numbers[hint.move] for state, hint in best.items()},
    }


def _goal(task: Task) -> dict[str, Any]:
    assert task.goal
    if isinstance(task.goal, Total):
        return {"kind": "total", "amount": str(task.goal.amount), "jugs": task.goal.counted(task)}
    return {"kind": type(task.goal).__name__.lower(), **({} if isinstance(task.goal, Where) else asdict(task.goal))}


def _key(state: State) -> str:
    """A state as JavaScript's `join` writes it."""
    return ",".join(map(str, state))
