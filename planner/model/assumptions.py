"""What an engine, a bound, a constraint or a plug-in takes for granted about a puzzle."""

from dataclasses import dataclass

from jugplan.model.errors import InputError
from jugplan.model.task import Task, Where


@dataclass(frozen=True, kw_only=True)
class Assumes:
    """Whatever declares this is left out where it does not hold. By default, that is under a rule or a `where` goal."""

    ordinary_moves: bool = True
    """The only moves are fills, empties and pours."""
    ordinary_goal: bool = True
    """The goal is a target, levels, a total or amounts, and not a `where` condition."""
    fewest_moves: bool = False
    """The cost is the number of moves. Otherwise it may be any prices and rates."""
    nothing_forbidden: bool = False
    classic: bool = False
    """There is a tap and a drain, and nothing is added, banned or forbidden."""

    def holds_for(self, task: Task) -> bool:
        return not (
            (self.ordinary_moves and task.rule)
            or (self.ordinary_goal and isinstance(task.goal, Where))
            or (self.fewest_moves and not task.objective.counts_moves)
            or (self.nothing_forbidden and task.forbidden)
            or (self.classic and not task.is_classic)
        )


ORDINARY_MOVES = Assumes()
ANY_GOAL = Assumes(ordinary_goal=False)
NOTHING = Assumes(ordinary_moves=False, ordinary_goal=False)


def refuse_rule(task: Task, what: str) -> None:
    """Raise InputError under a rule. This is for what the user has asked for by name, such as a certificate."""
    if task.rule:
        raise InputError(f"rule: {what} knows only the ordinary moves, so it does not go with {task.rule.name}")


def refuse_variant(task: Task, what: str) -> None:
    """Like `refuse_rule`, for what can take neither a rule nor a `where` goal."""
    refuse_rule(task, what)
    if isinstance(task.goal, Where):
        raise InputError(f"goal.where: {what} knows only the goals target, levels, total and amounts")
