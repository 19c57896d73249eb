"""A puzzle's parts in plain words, for every kind of picture."""

from collections import defaultdict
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


def cost_text(puzzle: Puzzle, cost: Amount) -> str:
    return puzzle.task.objective.text(cost)


def plan_cost_text(puzzle: Puzzle, cost: Amount, moves: int) -> str:
    """`8 moves`, or `draws 9 units of water, in 8 moves`."""
    objective = puzzle.task.objective
    return ("" if objective.counts_moves else f"{objective.verb} {objective.text(cost)}, in ") + counted(moves, "move")


def bound_sentence(puzzle: Puzzle, result: Result) -> str:
    """The result's lower bound and its reason, such as `Any plan needs at least 6 moves: …`"""
    objective, because = puzzle.task.objective, f": {result.proof}" if result.proof else ""
    verb = "needs" if objective.counts_moves else objective.verb
    return f"Any plan {verb} at least {objective.text(result.lower_bound or 0)}{because}."


def free_move_lines(puzzle: Puzzle, most: int | None = 12) -> Iterator[str]:
    """A sentence on the moves that the puzzle's prices and rates leave out, if there are any."""
    objective = puzzle.task.objective
    free = [move for move in puzzle.moves if move not in objective.prices and move not in objective.rates]
    if free and (puzzle.prices or puzzle.rates):
        yield f"Free, because no price or rate matches: {_moves_text(puzzle, free, most)}."


def price_lines(puzzle: Puzzle, most: int | None = 12) -> Iterator[str]:
    """What each move costs under the puzzle's prices and rates, such as `Cost of every fill: 4.`"""
    task, objective = puzzle.task, puzzle.task.objective
    alike = defaultdict(list)
    for move in task.moves:
        if move in objective.prices or move in objective.rates:
            alike[objective.price(move), objective.rate(move) * 10**task.places].append(move)
    for (price, rate), moves in alike.items():
        parts = [written(objective.amount(price))] if price or not rate else []
        parts += [f"{written(objective.amount(rate))} for each unit of water"] if rate else []
        yield f"Cost of {_moves_text(puzzle, moves, most)}: {' plus '.join(parts)}."
    yield from free_move_lines(puzzle, most)


def _moves_text(puzzle: Puzzle, moves: list[Move], most: int | None) -> str:
    """Such as `every fill and pour 0 1`."""
    partly = {move.kind for move in set(puzzle.moves).difference(moves)}
    words = (move.text(puzzle.labels) if move.kind in partly else f"every {move.kind}" for move in moves)
    return listed(dict.fromkeys(words), most=most)


def search_name(puzzle: Puzzle) -> str:
    return "the reference BFS" if puzzle.task.objective.counts_moves else "the reference Dijkstra search"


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


def ban_texts(puzzle: Puzzle) -> list[str]:
    """Each ban in words, such as `pouring big into any other jug`."""
    titles = jug_titles(puzzle)

    def text(moves: list[Move]) -> str:
        if not moves[0].is_ordinary:
            return _moves_text(puzzle, moves, most=3)
        firsts, lasts = ({titles[move.jugs[end]] for move in moves} for end in (0, -1))
        words = f"{moves[0].kind}ing {firsts.pop() if len(firsts) == 1 else 'any jug'}"
        into = f" into {lasts.pop() if len(lasts) == 1 else 'any other jug'}"
        return words + into if moves[0].kind == "pour" else words

    bans = map(puzzle.patterns.matching, dict.fromkeys(puzzle.ban))
    return list(dict.fromkeys(text(moves) for moves in bans if moves))


def rules_text(puzzle: Puzzle) -> str:
    """Such as `Jugs of 8, 5 and 3, with no tap and no drain.`"""
    supply = f"{'a' if puzzle.tap else 'no'} tap and {'a' if puzzle.drain else 'no'} drain"
    text = f"{jugs_text(puzzle).capitalize()}, with {supply}."
    if puzzle.task.rule:
        text += f" Moves are added by {puzzle.task.rule.name}."
    if bans := ban_texts(puzzle):
        text += f" Banned: {listed(bans, most=3)}."
    if puzzle.forbid:
        text += f" Forbidden: {listed(map(state_text, puzzle.forbid), most=3)}."
    return text
