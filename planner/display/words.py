"""A puzzle's parts in plain words, for every kind of picture."""

from collections.abc import Iterable, Iterator

from jugplan.model import Amount, Amounts, Levels, Move, Puzzle, Result, Target, Task, Total, Where
from jugplan.model.amounts import written
from jugplan.model.wording import counted as counted
from jugplan.model.wording import listed as listed


def jug_titles(puzzle: Puzzle) -> list[str]:
    return list(puzzle.names or (f"jug {jug}" for jug in puzzle.task.jugs))


def level_width(task: Task, jug: int) -> int:
    """The most characters in a level over its capacity, such as `2.5/10`."""
    decimals = task.places + 1 if task.places else 0
    return len(f"{task.capacities[jug] // 10**task.places}/{task.written(task.capacities[jug])}") + decimals


def bound_sentence(puzzle: Puzzle, result: Result) -> str:
    """The result's lower bound and its reason, such as `Any plan needs at least 6 moves: …`"""
    because = f": {result.proof}" if result.proof else ""
    return f"Any plan {puzzle.task.objective.bound_clause(result.lower_bound or 0)}{because}."


def free_move_lines(puzzle: Puzzle, most: int | None = 12) -> Iterator[str]:
    """A sentence on the moves that the puzzle's prices and rates leave out, if there are any."""
    objective = puzzle.task.objective
    free = [move for move in puzzle.moves if move not in objective.prices and move not in objective.rates]
    if free and (puzzle.prices or puzzle.rates):
        yield f"Free, because no price or rate matches: {_moves_text(puzzle, free, most)}."


def _moves_text(puzzle: Puzzle, moves: list[Move], most: int | None) -> str:
    """Such as `every fill and pour 0 1`."""
    partly = {move.kind for move in set(puzzle.moves).difference(moves)}
    words = (move.text(puzzle.labels) if move.kind in partly else f"every {move.kind}" for move in moves)
    return listed(dict.fromkeys(words), most=most)


def state_text(levels: Iterable[Amount]) -> str:
    return f"({', '.join(map(written, levels))})"


def jugs_text(puzzle: Puzzle) -> str:
    capacities = puzzle.capacities
    if len(capacities) > 6:
        return f"{len(capacities)} jugs"
    return f"{'a jug' if len(capacities) == 1 else 'jugs'} of {listed(map(written, capacities))}"


def goal_text(puzzle: Puzzle) -> str:
    """What is wanted, such as `6 in any jug`."""
    task, titles = puzzle.task, jug_titles(puzzle)
    match task.goal:
        case Target(amount, jugs):
            anywhere = len(jugs) == len(titles) > 1
            where = "any jug" if anywhere else listed((titles[jug] for jug in jugs), "or", 4)
            return f"{task.written(amount)} in {where}"
        case Levels(levels):
            wanted = (
                f"{task.written(level)} in {titles[jug]}" for jug, level in enumerate(levels) if level is not None
            )
            return listed(wanted, most=4) or "any levels"
        case Total(amount, jugs):
            counted_jugs = "all jugs" if jugs is None else listed((titles[jug] for jug in jugs), most=4)
            return f"{task.written(amount)} in {counted_jugs}{'' if jugs and len(jugs) == 1 else ' together'}"
        case Where(text):
            return f"levels where {text}"
        case Amounts(amounts):
            where = "different jugs" if len(amounts) > 1 else "any jug"
            return f"{listed(map(task.written, amounts), most=8)} in {where}"
        case None:
            return "none"
