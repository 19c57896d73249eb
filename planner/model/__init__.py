"""The nouns of the domain. Nothing here imports any other part of jugplan."""

from jugplan.model.amounts import Amount
from jugplan.model.budget import Budget
from jugplan.model.errors import Disagreement, Fault, InputError, LimitReached, PluginError, TooLarge
from jugplan.model.events import Progress
from jugplan.model.evidence import Evidence
from jugplan.model.goal import Goal
from jugplan.model.moves import Move, Plan, RuleMove, State
from jugplan.model.objective import Objective, ObjectiveName
from jugplan.model.options import Options, Switch
from jugplan.model.puzzle import Puzzle
from jugplan.model.result import Attempt, Result, Status
from jugplan.model.task import Amounts, Condition, Levels, Target, Task, Total, Where

__all__ = [
    "Amount", "Amounts", "Attempt", "Budget", "Condition", "Disagreement", "Evidence", "Fault", "Goal", "InputError",
    "Levels", "LimitReached", "Move", "Objective", "ObjectiveName", "Options", "Plan", "PluginError", "Progress",
    "Puzzle", "Result", "RuleMove", "State", "Status", "Switch", "Target", "Task", "TooLarge", "Total",
    "Where",
]  # fmt: skip
