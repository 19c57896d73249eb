"""A result as text: the plan's trace, then what is claimed and why."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from rich.cells import cell_len, set_cell_size

from jugplan.display.words import bound_sentence, counted, free_move_lines, jug_titles, level_width
from jugplan.engines.search import Search
from jugplan.engines.table import ENGINES
from jugplan.formats.stdout import say, stdout
from jugplan.model import Move, Plan, Puzzle, Result, State
from jugplan.reference.replay import replay

_LINES_AT_ONCE = 1000


def print_trace(puzzle: Puzzle, plan: Plan, every_move: bool = False) -> None:
    """On a terminal, bars, with a long plan abbreviated unless `every_move`. Elsewhere, the whole plain table."""
    if stdout().isatty():
        from rich.console import Console

        from jugplan.display.bars import bar_lines

        lines = bar_lines(puzzle, plan, Console(file=stdout()), every_move)
    else:
        lines = trace_lines(puzzle, plan)
    # Standard output may be unbuffered, and a system call for each of millions of lines would take most of the time.
    while some := list(islice(lines, _LINES_AT_ONCE)):
        say("\n".join(some))


def trace_lines(puzzle: Puzzle, plan: Plan) -> Iterator[str]:
    """A table of every jug's level over its capacity after each move. Rows are made as they are needed."""
    task = puzzle.task
    headings = jug_titles(puzzle)
    capacities = [task.written(capacity) for capacity in task.capacities]
    widths = [max(cell_len(heading), level_width(task, jug)) for jug, heading in enumerate(headings)]
    step_width = len(str(len(plan)))
    move_width = max(map(cell_len, ["start", *(move.text(puzzle.labels) for move in set(plan))]))

    @cache
    def action(move: Move) -> str:
        return set_cell_size(move.text(puzzle.labels), move_width)

    # One format for the whole row, because a plan can have millions of them.
    cells = (f"%{width - 1 - len(capacity)}s/{capacity}" for capacity, width in zip(capacities, widths, strict=True))
    layout = f"%{step_width}d  %s  {'  '.join(cells)}"

    def row(step: int, label: str, state: State) -> str:
        return layout % (step, label, *(map(task.written, state) if task.places else state))

    titles = (" " * (width - cell_len(heading)) + heading for heading, width in zip(headings, widths, strict=True))
    yield f"{'#':>{step_width}}  {set_cell_size('move', move_width)}  {'  '.join(titles)}"
    yield row(0, set_cell_size("start", move_width), task.start)
    for step, (move, state) in enumerate(zip(plan, replay(task, plan), strict=True), start=1):
        yield row(step, action(move), state)


def summary_lines(puzzle: Puzzle, result: Result) -> Iterator[str]:
    objective, seconds = puzzle.task.objective, f"{result.seconds:.2f} s"
    if result.plan is not None and result.cost is not None:
        cost = objective.plan_text(result.cost, len(result.plan))
        claim = best_text(result) if result.status == "optimal" else "Feasible, not proved best"
        yield f"{claim}: {cost}, found by {result.found_by} in {seconds}."
    else:
        yield f"{result.status.replace('_', ' ').capitalize()}: {result.reason} ({seconds})."
    if result.status == "optimal":
        yield f"No {objective.comparative} plan exists{_scope(result)}: {result.proof}."
    elif result.lower_bound:
        yield bound_sentence(puzzle, result)
    if _only_ordered_the_moves(result):
        yield f"{result.found_by} only put the counted moves in order. With --no-bounds it refutes horizons too."
    if result.status == "feasible":
        yield f"Stopped because {result.reason}."
    if result.status != "unknown":
        yield f"Cross-check: {_cross_check(puzzle, result)}."
    if result.certified:
        yield "Certified: an independent checker confirmed this answer in exact arithmetic."
    elif result.status in ("optimal", "unsolvable") and result.cross_check != "agreed":
        yield "Not certified: this answer rests on one proof."
    yield from free_move_lines(puzzle)


def _only_ordered_the_moves(result: Result) -> bool:
    """Whether CP-SAT's operator counts did all the refuting, although the plan is credited to another encoding."""
    if result.status != "optimal" or result.found_by in (*ENGINES, Search.by):
        return False
    from jugplan.solving.evidence import RefutedByCounts  # An answer from arithmetic need not load this.

    return isinstance(result.evidence, RefutedByCounts) and result.evidence.by != result.found_by


def best_text(result: Result) -> str:
    """What to call a plan that is proved best."""
    return f"Best{_scope(result)}" if _scope(result) else "Optimal"


def _scope(result: Result) -> str:
    within = result.evidence.within if result.evidence else None
    return "" if within is None else f" within {counted(within, 'move')}"


def _cross_check(puzzle: Puzzle, result: Result) -> str:
    search = puzzle.task.objective.search_name
    if result.cross_check == "agreed":
        by_search = result.found_by == Search.by
        return "the solver also proved that no plan is better" if by_search else f"{search} agrees"
    who = "neither side finished"
    if result.proved_by:
        other = "the solver" if "reference" in result.proved_by else search
        asked = not (result.evidence and result.evidence.only_one_side_was_asked)
        who = f"{other} {'did not finish' if asked else 'was not asked'}"
    said = "off" if result.cross_check == "off" else who
    return f"{said}; the plan was replayed move by move" if result.plan else said
