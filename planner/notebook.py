"""How a Puzzle, Result, Check or Exploration shows itself: as tables in a notebook, as the command's text, or as data.

This module is the `Presenter` of model/display.py.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from jugplan.display.rows import Gap, abbreviated
from jugplan.display.rules_in_words import added_move_lines, charge_lines, rules_text
from jugplan.display.tables import Cell, Table, template
from jugplan.display.terminal import summary_lines, trace_lines
from jugplan.display.words import counted, goal_text, jug_titles, listed
from jugplan.formats.results import json_text, result_data
from jugplan.marking.check import Check
from jugplan.marking.report import check_lines
from jugplan.model import Amount, Plan, Puzzle, Result, State
from jugplan.model.amounts import written
from jugplan.questions.explore import Exploration
from jugplan.questions.explore_report import (
    amount_tables,
    conclusion_lines,
    exploration_lines,
    start_conclusion_lines,
    start_lines,
)
from jugplan.questions.starts import StartExploration
from jugplan.reference.replay import replay

_Item = TypeVar("_Item")
_MOST_ROWS = 40
_MOST_ITEMS = 12


def terminal_text(value: object) -> str:
    """What the command prints when its output is not a terminal, so with every move and without bars."""
    match value:
        case Result(puzzle=Puzzle() as puzzle, plan=plan):
            trace = () if plan is None else chain(trace_lines(puzzle, plan), [""])
            return "\n".join(chain(trace, summary_lines(puzzle, value)))
        case Check(puzzle=puzzle):
            return "\n".join(chain(trace_lines(puzzle, value.legal_moves), [""], check_lines(puzzle, value)))
        case Exploration(puzzle=puzzle):
            return "\n".join(exploration_lines(puzzle, value))
        case StartExploration():
            return "\n".join(start_lines(value))
    return repr(value)


def html(value: object) -> str:
    return template("display/notebook.html").render(parts=_parts(value))


def sentences(value: object) -> str:
    return "\n".join(part for part in _parts(value) if isinstance(part, str))


def states(result: Result) -> tuple[tuple[Amount, ...], ...] | None:
    if result.plan is None or result.puzzle is None:
        return None
    task = result.puzzle.task
    return tuple(tuple(map(task.amount, state)) for state in chain([task.start], replay(task, result.plan)))


def json(result: Result) -> str:
    return json_text(result_data(result))


def _parts(value: object) -> Iterator[str | Table]:
    match value:
        case Puzzle():
            yield _trace(value, ())
            yield rules_text(value)
            if value.goal:
                yield f"Goal: {goal_text(value)}, with {value.task.objective.aim}."
            yield from added_move_lines(value)
            yield from charge_lines(value, _MOST_ITEMS)
        case Result(puzzle=Puzzle() as puzzle, plan=plan):
            if plan is not None:
                yield _trace(puzzle, plan)
            yield from summary_lines(puzzle, value)
        case Check(puzzle=puzzle):
            yield _trace(puzzle, value.legal_moves)
            yield from check_lines(puzzle, value, _MOST_ROWS)
        case Exploration(puzzle=puzzle):
            yield rules_text(puzzle)
            (_, _, new_amounts), *others = amount_tables(value)
            yield _layers(value, new_amounts)
            yield from (_amounts(*table) for table in others)
            yield from conclusion_lines(puzzle, value, _MOST_ITEMS)
        case StartExploration(puzzle=puzzle, starts=starts):
            yield rules_text(puzzle)
            if starts and starts.by_moves:
                rows = _rows(starts.by_moves, len(starts.by_moves), lambda *row: list(map(Cell, row)), "more row")
                yield Table(["moves", "starts"], rows)
            yield from start_conclusion_lines(value, _MOST_ITEMS)
        case _:
            yield repr(value)


def _trace(puzzle: Puzzle, plan: Plan) -> Table:
    task = puzzle.task

    def row(step: int, state: State) -> list[Cell]:
        levels = (
            Cell(f"{task.written(level)}/{task.written(capacity)}", fill=level / max(capacity, 1))
            for level, capacity in zip(state, task.capacities, strict=True)
        )
        return [Cell(step), Cell(plan[step - 1].text(puzzle.labels) if step else "start"), *levels]

    rows = _rows(chain([task.start], replay(task, plan)), len(plan) + 1, row, "more move")
    return Table(["#", "move", *jug_titles(puzzle)], rows)


def _amounts(key: str, heading: str, rows: dict[Amount, list[Amount]]) -> Table:
    def row(_: int, value: Amount) -> list[Cell]:
        return [Cell(written(value)), Cell(listed(map(written, rows[value]), most=_MOST_ITEMS))]

    return Table([key, heading], _rows(rows, len(rows), row, "more row"))


def _layers(found: Exploration, new_amounts: dict[Amount, list[Amount]]) -> Table:
    def row(moves: int, states: int) -> list[Cell]:
        amounts = listed(map(written, new_amounts.get(moves, ())), most=_MOST_ITEMS)
        return [Cell(moves), Cell(f"{states:,}", fill=states / max(found.layers)), Cell(amounts)]

    rows = _rows(found.layers, len(found.layers), row, "more row")
    return Table(["moves", "new states", "new amounts"], rows)


def _rows(
    items: Iterable[_Item], count: int, row: Callable[[int, _Item], Sequence[Cell]], noun: str
) -> Iterator[Sequence[Cell]]:
    for item in abbreviated(enumerate(items), count, _MOST_ROWS, _MOST_ROWS // 4):
        yield [Cell("…"), Cell(counted(item.hidden, noun))] if isinstance(item, Gap) else row(*item)
