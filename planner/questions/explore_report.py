"""What `explore` found, as text and as data."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from jugplan.display.rows import Gap, abbreviated
from jugplan.display.rules_in_words import rules_text
from jugplan.display.words import counted, free_move_lines, goal_text, jug_titles, listed, state_text
from jugplan.formats.results import FORMAT
from jugplan.model import Amount, Puzzle
from jugplan.model.amounts import written
from jugplan.questions.explore import Exploration
from jugplan.questions.starts import StartExploration

_Row = TypeVar("_Row")
_MOST_ROWS = 30
_MOST_ITEMS = 12


def exploration_lines(puzzle: Puzzle, found: Exploration, width: int | None = None) -> Iterator[str]:
    """The report. With a terminal's `width`, long tables and lists are abbreviated."""
    yield rules_text(puzzle)
    yield ""
    yield from _layer_table(found, width)
    yield ""
    for key, heading, rows in amount_tables(found):
        yield from _amount_table(key, heading, rows, width)
        yield ""
    if found.goal_states is not None:
        yield from _goal_lines(puzzle, found, width)
        yield ""
    yield from conclusion_lines(puzzle, found, None if width is None else _MOST_ITEMS)


def conclusion_lines(puzzle: Puzzle, found: Exploration, most: int | None) -> Iterator[str]:
    """What can and cannot be made. Lists are cut after `most` items."""
    depth = len(found.layers) - 1
    if found.hardest is None:
        yield f"Partial answer: {found.reason}."
        yield f"{counted(found.states, 'state')} can be reached within {counted(depth, 'move')}."
        yield "The figures above are exact. Other amounts may be possible, so the hardest is not known."
    else:
        yield f"{counted(found.states, 'state')} can be reached, the farthest in {counted(depth, 'move')}."
        for noun, hardest, fewest in (
            ("amount", found.hardest, found.amounts),
            ("total", found.hardest_totals, found.totals),
        ):
            if hardest and fewest:
                named, moves = listed(map(written, hardest), most=most), counted(fewest[hardest[0]], "move")
                yield f"Hardest {noun}{'s' if len(hardest) > 1 else ''}: {named}, in {moves}."
    yield _impossible(puzzle, found, most)
    if not puzzle.task.objective.counts_moves:
        yield f"Each cost is that of a plan with {puzzle.task.objective.aim}."
    yield from free_move_lines(puzzle, most)


def start_lines(found: StartExploration, width: int | None = None) -> Iterator[str]:
    """The report on the starts. With a terminal's `width`, long tables and lists are abbreviated."""
    yield rules_text(found.puzzle)
    if found.starts and (by_moves := found.starts.by_moves):
        yield from ("", "moves     starts")
        yield from _table(range(len(by_moves)), lambda moves: f"{moves:>5}  {by_moves[moves]:>9,}", width, "more row")
        yield ""
    yield from start_conclusion_lines(found, None if width is None else _MOST_ITEMS)


def start_conclusion_lines(found: StartExploration, most: int | None) -> Iterator[str]:
    """How many starts have a plan, and which are hardest. That list is cut after `most` items."""
    if found.starts is None:
        yield f"No answer: {found.reason}."
        return
    by_moves, unsolvable, hardest = found.starts
    yield f"Goal: {goal_text(found.puzzle)}."
    yield f"Starts that hold {written(found.water)} in all: {sum(by_moves):,} with a plan, {unsolvable:,} with none."
    if hardest:
        named, moves = listed(map(state_text, hardest), most=most), counted(len(by_moves) - 1, "move")
        yield f"Hardest start{'s' if len(hardest) > 1 else ''}, with {moves}: {named}."


def _layer_table(found: Exploration, width: int | None) -> Iterator[str]:
    left, middle = max(5, len(str(len(found.layers)))), max(6, len(str(max(found.layers))))

    def row(depth: int) -> str:
        lead = f"{depth:>{left}}  {found.layers[depth]:>{middle}}  "
        return _fitted(lead, found.by_layer[depth], state_text, " ", width)

    yield f"{'moves':>{left}}  {'states':>{middle}}  levels"
    yield from _table(range(len(found.layers)), row, width, "more layer")


def amount_tables(found: Exploration) -> Iterator[tuple[str, str, dict[Amount, list[Amount]]]]:
    """Each table's two headings, and its amounts grouped by their fewest moves or least cost."""
    tables: list[tuple[str, str, Mapping[Amount, Amount] | None]]
    tables = [("moves", "new amounts", found.amounts), ("moves", "new totals", found.totals)]
    if not found.puzzle.task.objective.counts_moves:
        tables += [("cost", "amounts", found.costs), ("cost", "totals", found.total_costs)]
    for key, heading, values in tables:
        if values:
            rows = defaultdict(list)
            for amount, value in values.items():
                rows[value].append(amount)
            yield key, heading, dict(sorted(rows.items()))


def _amount_table(key: str, heading: str, rows: dict[Amount, list[Amount]], width: int | None) -> Iterator[str]:
    left = max(5, *map(len, map(written, rows)))
    yield f"{key:>{left}}  {heading}"
    yield from _table(
        list(rows),
        lambda value: _fitted(f"{written(value):>{left}}  ", rows[value], written, ", ", width),
        width,
        "more row",
    )


def _goal_lines(puzzle: Puzzle, found: Exploration, width: int | None) -> Iterator[str]:
    states, goal = found.goal_states or (), goal_text(puzzle)
    scope = "" if found.complete else f" within {counted(len(found.layers) - 1, 'move')}"
    if not states:
        yield f"No state that can be reached{scope} meets the goal ({goal})."
        return
    yield f"The goal ({goal}) is met in {counted(len(states), 'state')}{scope}:"
    yield "moves  levels"
    yield from _table(states, lambda state: f"{state.moves:>5}  {state_text(state.levels)}", width, "more state")
    for jug, title in enumerate(jug_titles(puzzle)):
        if len(levels := sorted({state.levels[jug] for state in states})) > 1:
            yield f"In these states, {title} holds {listed(map(written, levels), 'or', width and _MOST_ITEMS)}."


def _impossible(puzzle: Puzzle, found: Exploration, most: int | None) -> str:
    largest, step = written(max(puzzle.capacities)), written(found.step)
    parts = [written(low) if low == high else f"{written(low)} to {written(high)}" for low, high in found.missing or ()]
    # A step of 1 is not worth mentioning.
    coarse = found.step != 1
    between = f"anything that is not a multiple of {step}" if coarse else ""
    kinds = filter(None, [listed(parts, most=most), between, f"anything above {largest}"])
    text = f"Cannot be made: {'; '.join(kinds)}."
    if found.missing == ():
        return f"{text} Every {f'multiple of {step}' if coarse else 'whole amount'} up to {largest} can be made."
    return text if found.complete else f"{text} Other amounts may be impossible too."


def _table(rows: Sequence[_Row], line: Callable[[_Row], str], width: int | None, noun: str) -> Iterator[str]:
    for row in abbreviated(rows, len(rows), None if width is None else _MOST_ROWS, _MOST_ROWS // 3):
        yield f"  ...  {counted(row.hidden, noun)}; --all shows them" if isinstance(row, Gap) else line(row)


def _fitted(lead: str, items: Sequence[_Row], text: Callable[[_Row], str], gap: str, width: int | None) -> str:
    """`lead` and as many items as fit in `width`, and at least one."""
    words = list(map(text, items[:width]))
    line = lead + gap.join(words)
    while width is not None and len(line) > width and len(words) > 1:
        words.pop()
        line = f"{lead}{gap.join(words)} and {len(items) - len(words):,} more"
    return line


def start_data(found: StartExploration, identifier: Any = None) -> dict[str, Any]:
    data = {"format": FORMAT, "id": identifier, "complete": found.complete, "reason": found.reason}
    return data | {"states": found.states, "starts": found.starts and found.starts._asdict()}


def exploration_data(found: Exploration, identifier: Any = None) -> dict[str, Any]:
    """Every field but the puzzle. JSON's keys are text, so amounts are written out."""
    data = {"format": FORMAT, "id": identifier}
    for name, value in vars(found).items():
        data[name] = {written(amount): value[amount] for amount in value} if isinstance(value, Mapping) else value
    del data["puzzle"]
    return data | {"goal_states": found.goal_states and [state._asdict() for state in found.goal_states]}
