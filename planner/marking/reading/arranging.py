"""How the statements on one line bear on each other: which levels go with which move, and what is said twice."""

from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from jugplan.marking.reading.statements import Action, Levels, Role, Statement


class Found(NamedTuple):
    statement: Statement
    wording: str
    marks: str  # The text between this statement and the one before it.
    joined: bool  # Whether a comma, or a word such as `then`, is in that text.
    after_arrow: bool


def arranged(found: list[Found]) -> tuple[Statement, ...]:
    """The statements with their roles. Each move comes before the levels that go with it."""
    found = _merged(found)
    steps = [type(part.statement) for part in found if isinstance(part.statement, Action | Levels)]
    levels_lead = steps[:1] + steps[-1:] == [Levels, Action]
    groups = [list(group) for _, group in groupby(found, lambda part: type(part.statement))]
    result: list[Statement] = []
    held: list[Statement] = []
    for group, following in zip_longest(groups, groups[1:]):
        move = following[0] if following and isinstance(following[0].statement, Action) else None
        if not isinstance(group[0].statement, Levels):
            result += [group[0].statement, *held, *(part.statement for part in group[1:])]
            held = []
        elif levels_lead and move and len(group) <= (1 if move.joined else 2):
            held = _with_roles(group, "ahead")  # As in `(0,0) -> (0,7) fill B`.
        else:
            result += _with_roles(group, "beside" if Action in steps else "step")
    return tuple(result)


def _with_roles(states: list[Found], usual: Role) -> list[Statement]:
    """A role for each of these neighbouring states that the writer has not labelled with one."""
    result: list[Statement] = []
    for part, later in zip_longest(states, states[1:]):
        assert isinstance(part.statement, Levels)
        levels, role = part.statement
        if result and part.after_arrow:
            implied = "ahead" if usual == "ahead" else role
        elif later and later.after_arrow:
            implied = "before"
        else:
            is_labelled = part.wording[0].isalpha() or ":" in part.wording or "=" in part.wording
            implied = "noted" if usual == "step" and is_labelled else usual
        result.append(Levels(levels, implied if role in ("step", "noted") else role))
    return result


def _merged(found: list[Found]) -> list[Found]:
    """Join the parts of one state, as in `A=0, B=5`, and mark a move that restates the one before it."""
    merged = found[:1]
    for part in found[1:]:
        match merged[-1].statement, part.statement:
            case Levels(first, role), Levels(second, "step" | "noted") if not part.after_arrow:
                jugs, more_jugs = {jug for jug, _ in first}, {jug for jug, _ in second}
                if None not in jugs | more_jugs and jugs.isdisjoint(more_jugs):
                    part = merged.pop()._replace(statement=Levels(first + second, role))
            case Action(), Action() as action if not part.joined:
                part = part._replace(statement=action._replace(restates=_restates(merged[-1], part)))
        merged.append(part)
    return merged


def _restates(first: Found, second: Found) -> Literal["no", "perhaps", "yes"]:
    if ":" in second.marks or any(mark in second.marks and mark not in first.marks + first.wording for mark in "([`"):
        return "yes"
    return "perhaps" if second.marks.strip(" .)") and first.wording != second.wording else "no"
