"""What `check` found, as sentences and as JSON."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from jugplan.display.words import bound_sentence, counted, free_move_lines, goal_text, state_text
from jugplan.formats.results import FORMAT, json_line, plan_data
from jugplan.marking.check import Check
from jugplan.model import Puzzle, Result

_NO_PLAN = {
    True: "Right: the answer says that there is no plan, and there is none.",
    False: "Wrong: the answer says that there is no plan, but there is one.",
    None: "Undecided: the answer says that there is no plan, and that was neither proved nor disproved.",
}


def check_lines(puzzle: Puzzle, check: Check, most_moves: int | None = None) -> Iterator[str]:
    """The sentences under the trace. At most `most_moves` moves of a way to finish are shown."""
    if check.says_unsolvable:
        yield _NO_PLAN[check.correct]
        yield _optimum(puzzle, check)
        yield from free_move_lines(puzzle)
        return
    yield _verdict(puzzle, check)
    if check.misstated:
        yield f"Wrong working: {check.misstated}."
    if check.first_reached is not None and check.first_reached < len(check.plan):
        when = f"after move {check.first_reached:,}" if check.first_reached else "at the start"
        yield f"The goal was already met {when}, but the plan goes on. A plan is judged where it ends."
    if check.finish and check.best.status != "unsolvable":
        yield _finish(puzzle, check.finish, most_moves)
    yield f"{_optimum(puzzle, check)} {_distance(puzzle, check)}".rstrip()
    yield from free_move_lines(puzzle)
    yield from (f"Note: {note}" for note in check.notes)


def _verdict(puzzle: Puzzle, check: Check) -> str:
    if check.step is not None:
        move = f" ({check.plan[check.step - 1].text(puzzle.labels)})" if check.step <= len(check.plan) else ""
        return f"Illegal at move {check.step:,}{move}: {check.cause}."
    objective, goal = puzzle.task.objective, goal_text(puzzle)
    if check.verdict == "reached":
        return f"Reached: the plan ends with {goal}. It {objective.plan_clause(check.cost, len(check.plan))}."
    moves, levels = counted(len(check.plan), "move"), state_text(check.levels)
    so_far = objective.so_far_sentence(check.cost)
    return f"Not yet: after {moves} the jugs hold {levels}, and the goal is {goal}. {so_far}".rstrip()


def _finish(puzzle: Puzzle, finish: Result, most_moves: int | None) -> str:
    if finish.status == "unsolvable":
        return f"From here the goal can no longer be reached: {finish.reason}."
    if finish.plan is None or finish.cost is None:
        return f"No way to finish was found: {finish.reason}."
    moves = ", ".join(move.text(puzzle.labels) for move in finish.plan[:most_moves])
    if most_moves is not None and len(finish.plan) > most_moves:
        moves += f", and {len(finish.plan) - most_moves:,} more (--all shows them)"
    way = "The best way to finish" if finish.status == "optimal" else "One way to finish, which may not be the best,"
    return f"{way} {puzzle.task.objective.plan_clause(finish.cost, len(finish.plan))}: {moves}."


def _optimum(puzzle: Puzzle, check: Check) -> str:
    objective, best = puzzle.task.objective, check.best
    if best.status == "unsolvable":
        return f"No plan can reach the goal: {best.reason}."
    if check.optimum is not None:
        return f"The optimum is {objective.text(check.optimum)}."
    sentences = [f"The optimum is not known, because {best.reason}."]
    if best.lower_bound:
        sentences.append(bound_sentence(puzzle, best))
    if best.cost is not None:
        sentences.append(f"The best plan found {objective.verb} {objective.text(best.cost)}.")
    return " ".join(sentences)


def _distance(puzzle: Puzzle, check: Check) -> str:
    objective = puzzle.task.objective
    plan_is = "This plan is" if check.verdict == "reached" else "With that finish, the plan would be"
    if check.excess == 0:
        if check.extra_moves:
            return f"{plan_is} as cheap, but {counted(check.extra_moves, 'move')} longer than it need be."
        as_short = objective.counts_moves or check.extra_moves == 0
        return f"{plan_is} {'optimal' if as_short else 'as cheap'}."
    if check.excess is not None:
        return f"{plan_is} {objective.text(check.excess)} above the optimum."
    bounds = {"least": check.excess_at_least, "most": check.excess_at_most}
    limits = [f"at {side} {objective.text(bound)}" for side, bound in bounds.items() if bound]
    plan_is = "However it is finished, the plan will be" if check.excess_at_most is None else plan_is
    return f"{plan_is} {' and '.join(limits)} above the optimum." if limits else ""


def check_json(check: Check, identifier: Any = None) -> Iterator[str]:
    """One line of JSON, in pieces, because the trace can be far larger than the plan."""
    marks = ["verdict", "correct", "step", "cause", "misstated_step", "misstated", "cost", "optimum", "excess"]
    marks += ["excess_at_least", "excess_at_most", "extra_moves", "first_reached"]
    yield json_line({"format": FORMAT, "id": identifier} | {name: getattr(check, name) for name in marks})[:-1]
    yield from _json_list("plan", map(cache(str), check.plan))
    yield from _json_list("trace", check.states())
    rest = {"finish": check.finish and _result_data(check.finish), "best": _result_data(check.best)}
    yield f", {json_line(rest | {'numbering': check.numbering, 'notes': check.notes})[1:]}\n"


def _json_list(key: str, values: Iterable[object]) -> Iterator[str]:
    yield f', "{key}": ['
    remaining, separator = iter(values), ""
    while some := list(islice(remaining, 1000)):
        yield separator + json_line(some)[1:-1]
        separator = ", "
    yield "]"


def _result_data(result: Result) -> dict[str, Any]:
    fields = {name: getattr(result, name) for name in ("status", "cost", "plan", "lower_bound", "found_by", "reason")}
    return fields | {"plan": plan_data(result.plan)}
