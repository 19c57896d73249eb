"""What each bound and invariant rests on, and how to say so in numbers.

Bounds are computed on the scaled task and explained on the user's. So the fields hold only what scaling
leaves alone: jug numbers, coefficients, move counts, and amounts that are already in the user's unit.
"""

from dataclasses import dataclass

from jugplan.arithmetic.scaling import goal_amounts
from jugplan.model import Amount, Evidence, Levels, Target, Task, Total
from jugplan.model.amounts import written
from jugplan.model.wording import counted, listed


@dataclass(frozen=True, kw_only=True)
class _ByCounting(Evidence):
    by: str = "counting"


@dataclass(frozen=True, kw_only=True)
class DoesNotFit(_ByCounting):
    """The goal needs `jugs` jugs that can each hold `amount`; the next largest jug holds only `room`."""

    amount: Amount
    room: Amount
    jugs: int = 1

    def explain(self, task: Task) -> str:
        amount, room = written(self.amount), written(self.room)
        match task.goal:
            case Levels() | Total(_, [_]):
                return f"the goal puts {amount} in a jug of {room}, where it does not fit"
            case Total(_, jugs):
                return f"the jugs{' that count' if jugs else ''} together hold {room}, and {amount} does not fit"
            case Target(_, jugs) if len(jugs) < len(task.jugs):
                return f"the largest jug that counts holds {room}, and {amount} does not fit"
        if self.jugs > 1:
            return f"the amounts do not fit: they need {self.jugs} jugs that each hold at least {amount}"
        return f"the largest jug holds {room}, and {amount} does not fit"


@dataclass(frozen=True, kw_only=True)
class NotAMultiple(_ByCounting):
    amount: Amount
    divisor: Amount

    def explain(self, task: Task) -> str:
        return f"every level is a multiple of {written(self.divisor)}, and {written(self.amount)} is not"


@dataclass(frozen=True, kw_only=True)
class WaterIsConserved(_ByCounting):
    """The jugs start with `water`. The goal needs at least `limit` with no tap, or at most `limit` with no drain."""

    water: Amount
    limit: Amount

    def explain(self, task: Task) -> str:
        water, limit = written(self.water), written(self.limit)
        if self.limit > self.water:
            return f"no water can be added to the {water} at the start, and the goal needs {limit}"
        return f"none of the {water} at the start can be poured away, and the goal has room for {limit}"


@dataclass(frozen=True, kw_only=True)
class NoExtremeJug(_ByCounting):
    def explain(self, task: Task) -> str:
        but = ", not counting jugs of capacity 0," if 0 in task.capacities else ""
        return f"after any move some jug{but} is empty or full, but in the goal no jug is"


@dataclass(frozen=True, kw_only=True)
class GoalIsForbidden(_ByCounting):
    def explain(self, task: Task) -> str:
        return "every state that meets the goal is forbidden"


@dataclass(frozen=True, kw_only=True)
class NoCombination(_ByCounting):
    amount: Amount

    def explain(self, task: Task) -> str:
        return (
            "a level is always made of whole multiples of the capacities, plus each start level at most once,"
            f" and no such sum gives {written(self.amount)}"
        )


@dataclass(frozen=True, kw_only=True)
class MultiplesAreReachable(_ByCounting):
    """A plan exists, of unknown length."""

    divisor: Amount

    def explain(self, task: Task) -> str:
        supply = "a tap and a drain" if task.is_classic else "the largest jug as a tap and a drain"
        return f"with {supply}, every multiple of {written(self.divisor)} that fits can be measured"


@dataclass(frozen=True, kw_only=True)
class ScheduleIsLegal(_ByCounting):
    """A plan exists, of exactly `moves` moves."""

    moves: int

    def explain(self, task: Task) -> str:
        return f"the rules allow the counting schedule, which reaches the goal in {counted(self.moves, 'move')}"


@dataclass(frozen=True, kw_only=True)
class NeverNegative(_ByCounting):
    def explain(self, task: Task) -> str:
        return "a plan cannot have fewer than 0 moves"


@dataclass(frozen=True, kw_only=True)
class StartMissesGoal(_ByCounting):
    def explain(self, task: Task) -> str:
        return "the start does not meet the goal, so at least 1 move is needed"


@dataclass(frozen=True, kw_only=True)
class CheapestCombination(_ByCounting):
    """The exact optimum of the one-jug bound. `coefficients` are as in engines/counting/coefficients.py."""

    jug: int
    coefficients: tuple[int, ...]
    moves: int
    breakdown: tuple[int, int, int] | None = None
    """The fills, pours and empties of a legal plan that follows the combination, if one is known."""

    def explain(self, task: Task) -> str:
        cheapest = f"{self.equation(task)} is the cheapest way to combine {_terms(task)}"
        moves = counted(self.moves, "move")
        if self.breakdown is None:
            return f"{cheapest}, and it takes at least {moves}"
        fills, pours, empties = self.breakdown
        counts = [(fills, "fill", "fills"), (pours, "pour", "pours"), (empties, "empty", "empties")]
        return f"{cheapest}, and it takes {moves}: {listed(counted(*count) for count in counts if count[0])}"

    def equation(self, task: Task) -> str:
        """Such as `6 = 2×9 − 3×4`."""
        amount, added = 0, []
        taken: list[str] = []
        for coefficient, capacity, start in zip(self.coefficients, task.capacities, task.start, strict=True):
            loads, starts = divmod(coefficient, 2)
            if start == capacity:
                loads, starts = loads + starts, 0
            amount += loads * capacity + starts * start
            if starts and start:
                added.append(f"{task.written(start)} (a start level)")
            if loads and capacity:
                (added if loads > 0 else taken).append(f"{abs(loads)}×{task.written(capacity)}")
        return " − ".join([f"{task.written(amount)} = {' + '.join(added) or 0}", *taken])


@dataclass(frozen=True, kw_only=True)
class NoCheaperCombination(_ByCounting):
    """Fewer moves cannot make `amount`, in one jug or as the total."""

    moves: int
    amount: Amount

    def explain(self, task: Task) -> str:
        wanted = f"{'a total of ' if isinstance(task.goal, Total) else ''}{written(self.amount)}"
        return f"every way to combine {_terms(task)} into {wanted} takes at least {counted(self.moves, 'move')}"


@dataclass(frozen=True, kw_only=True)
class NoCheaperSplit(_ByCounting):
    """For a total: no combination of fewer than `moves` moves can be split among the jugs so that it fits."""

    moves: int

    def explain(self, task: Task) -> str:
        total, moves = task.written(sum(goal_amounts(task.goal))), counted(self.moves, "move")
        return f"every way to make a total of {total} from parts that fit their jugs takes at least {moves}"


@dataclass(frozen=True, kw_only=True)
class WaterNeeded(_ByCounting):
    """The bound of `least_cost_of_water`."""

    cost: int

    def explain(self, task: Task) -> str:
        if not self.cost:
            return "a cost cannot be less than 0"
        needed, there = sum(goal_amounts(task.goal)), sum(task.start)
        return (
            f"the goal needs {task.written(needed)} and the jugs start with {task.written(there)},"
            f" so at least {task.written(needed - there)} must come from the tap"
        )


def _terms(task: Task) -> str:
    some_partly_full = any(0 < level < capacity for level, capacity in zip(task.start, task.capacities, strict=True))
    return "the capacities and start levels" if some_partly_full else "the capacities"
