"""A puzzle's rules in plain words: the jugs, the bans, the added moves, and what is charged."""

import re
from collections import defaultdict
from collections.abc import Iterator

from jugplan.display.words import jug_titles, jugs_text, listed
from jugplan.model import Move, Puzzle, State, Where
from jugplan.model.amounts import written
from jugplan.model.expressions.syntax import Term


def rules_text(puzzle: Puzzle) -> str:
    """Such as `Jugs of 8, 5 and 3, with no tap and no drain.` Long lists of bans and forbidden states are cut."""
    supply = f"{'a' if puzzle.tap else 'no'} tap and {'a' if puzzle.drain else 'no'} drain"
    text = f"{jugs_text(puzzle).capitalize()}, with {supply}."
    if puzzle.task.rule:
        text += f" Moves are added by {puzzle.task.rule.name}."
    if bans := ban_texts(puzzle):
        text += f" Banned: {listed(bans, most=3)}."
    if states := sorted(puzzle.task.forbidden):
        short = len(states) <= 2 and len(puzzle.capacities) <= 4
        named = ", or with ".join(_levels_text(puzzle, state) for state in states) if short else "forbidden levels"
        text += f" No move may end with {named}."
    if isinstance(goal := puzzle.task.goal, Where):
        titles, used = jug_titles(puzzle), sorted(set(_jugs_named(goal.condition)))
        if letters := [f"{name} is {titles[jug]}" for jug, name in used if name.casefold() != titles[jug].casefold()]:
            text += f" In the goal, {listed(letters)}."
    return text


def ban_texts(puzzle: Puzzle) -> list[str]:
    """Each ban in words, such as `pouring big into any other jug` or `lower (big, any, 13)`."""
    titles = jug_titles(puzzle)

    def text(moves: list[Move]) -> str:
        if not moves[0].is_ordinary:
            columns = zip(*(_arguments(puzzle, move) for move in moves), strict=False)
            return f"{moves[0].kind} ({', '.join(each[0] if len(set(each)) == 1 else 'any' for each in columns)})"
        firsts, lasts = ({titles[move.jugs[end]] for move in moves} for end in (0, -1))
        words = f"{moves[0].kind}ing {firsts.pop() if len(firsts) == 1 else 'any jug'}"
        into = f" into {lasts.pop() if len(lasts) == 1 else 'any other jug'}"
        return words + into if moves[0].kind == "pour" else words

    bans = map(puzzle.patterns.matching, dict.fromkeys(puzzle.ban))
    return list(dict.fromkeys(text(moves) for moves in bans if moves))


def _jugs_named(term: Term) -> Iterator[tuple[int, str]]:
    if term.operator == "level":
        yield term.value, term.text
    for operand in term.operands:
        yield from _jugs_named(operand)


def _levels_text(puzzle: Puzzle, state: State) -> str:
    """Such as `3 in small and 5 in big`."""
    return listed(f"{puzzle.task.written(state[jug])} in {title}" for jug, title in enumerate(jug_titles(puzzle)))


def move_text(puzzle: Puzzle, move: Move, ending: str = "") -> str:
    """Such as `pour big into small`, or `pouring …` with that ending. An added move is `lower (big, small, 13)`."""
    words = _arguments(puzzle, move)
    return f"{move.kind}{ending} {' into '.join(words)}" if move.is_ordinary else f"{move.kind} ({', '.join(words)})"


def _arguments(puzzle: Puzzle, move: Move) -> list[str]:
    titles = jug_titles(puzzle)
    return [titles[jug] for jug in move.jugs] + ([] if move.detail is None else [str(move.detail)])


def added_move_lines(puzzle: Puzzle) -> Iterator[str]:
    """A written rule's tables, such as `Halve (a): a becomes a // 2.` A rule in Python has no text to show."""
    tables = (puzzle.task.rule and puzzle.task.rule.data) or {}
    for heading, table in tables.items():
        kind, *parameters = heading.split()
        details = [f", where {name} is {listed(map(str, each), 'or')}" for name, each in table.get("for", {}).items()]
        condition = f"if {table['if']}, then " if "if" in table else ""
        changes = listed(f"{name} becomes {level}" for name, level in table["then"].items())
        yield f"{kind.capitalize()} ({', '.join(parameters)}){''.join(details)}: {condition}{changes}."
    if tables:
        size = ", and size(…) is its capacity" if "size(" in str(tables) else ""
        yield f"A jug's letter stands for its level before the move{size}."


def charge_lines(puzzle: Puzzle, most: int | None = None) -> Iterator[str]:
    """What each move costs, such as `Filling any jug costs 1 for each unit of water.` Nothing, if moves are counted."""
    task, objective = puzzle.task, puzzle.task.objective
    if objective.counts_moves:
        return
    if objective.name != "price":
        yield f"The aim is {objective.aim}."
    alike = defaultdict(list)
    for move in task.moves:
        alike[objective.price(move), objective.rate(move) * 10**task.places].append(move)
    for (price, rate), moves in sorted(alike.items(), key=lambda entry: not any(entry[0])):  # Free moves come last.
        partly = {move.kind for move in set(task.moves).difference(moves)}
        each = (move_text(puzzle, move, "ing") if move.kind in partly else _kind_text(move) for move in moves)
        subject = listed(dict.fromkeys(each), "or", most)
        parts = [written(objective.amount(price))] if price else []
        parts += [f"{written(objective.amount(rate))} for each unit of water"] if rate else []
        yield f"{subject[0].upper()}{subject[1:]} costs {' plus '.join(parts) or 'nothing'}."


def _kind_text(move: Move) -> str:
    return f"{move.kind}ing" if move.is_ordinary else f"a {move.kind} move"


def digits_grouped(puzzle: Puzzle, text: str) -> str:
    """`text` with 1000000 written as 1,000,000. The user's own words, which are names and a condition, are kept."""
    own = [*(puzzle.names or ()), *([goal.text] if isinstance(goal := puzzle.task.goal, Where) else [])]
    kept = sorted((re.escape(words) for words in own if re.search(r"\d{4}", words)), key=len, reverse=True)
    pattern = "|".join([*kept, r"(?<![\w.])([1-9][0-9]{3,})"])
    return re.sub(pattern, lambda found: f"{int(found[1]):,}" if found[1] else found[0], text)
