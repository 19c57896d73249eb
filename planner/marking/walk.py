"""Play moves by the reference's rules, and say in plain words why one is illegal."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from jugplan.model import Move, Puzzle, State
from jugplan.reference.rules import after, meets_goal, move_cost, water_shifted

Verdict = Literal["reached", "not_yet", "illegal"]
Units = int | Fraction
"""A stated amount in the task's units. It may be finer than any real level."""


class Mistake(NamedTuple):
    step: int  # The move that is illegal, or after which something wrong is stated.
    cause: str


class Walk:
    """The moves so far, and where the legal ones lead. Moves after an illegal one are listed but not played."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle, self._task = puzzle, puzzle.task
        self._allowed = {move: move for move in puzzle.task.moves}
        self.moves: list[Move] = []
        self.state = self.before = puzzle.task.start  # After the last legal move, and before it.
        self.cost = 0
        self.illegal: Mistake | None = None
        self.chose_cheapest: int | None = None  # The first step, given as a state, that moves of different costs fit.
        self.first_reached = 0 if meets_goal(puzzle.task, self.state) else None

    @property
    def verdict(self) -> Verdict:
        return "illegal" if self.illegal else "reached" if meets_goal(self._task, self.state) else "not_yet"

    def play(self, moves: Sequence[Move]) -> None:
        task, step = self._task, len(self.moves)
        if not (self.illegal and self.illegal.step > step):  # The list ends at a jump, which no move can stand for.
            self.moves += map(self._allowed.get, moves, moves)  # Equal moves share one object, to save memory.
        for move in () if self.illegal else moves:
            step, state = step + 1, self.state
            result = after(task, state, move)
            if move not in self._allowed or result is state or (task.forbidden and result in task.forbidden):
                self.illegal = Mistake(step, self._why_illegal(move))
                return
            self.cost += move_cost(task, state, move, result)
            self.before, self.state = state, result
            if self.first_reached is None and meets_goal(task, result):
                self.first_reached = step

    def reject_last(self, cause: str) -> None:
        """The last move is legal in itself, but does not do what its writer says."""
        self.cost -= move_cost(self._task, self.before, self.moves[-1], self.state)
        self.state, self.illegal = self.before, Mistake(len(self.moves), cause)
        if self.first_reached == len(self.moves):
            self.first_reached = None

    def step_to(self, stated: tuple[Units, ...]) -> None:
        """Play the move that leads to this state. If a rule gives several, play the cheapest legal one."""
        moves = self.moves_to(stated)
        legal = [move for move in moves if move in self._allowed]
        costs = {move: move_cost(self._task, self.state, move, after(self._task, self.state, move)) for move in legal}
        if len(set(costs.values())) > 1:
            self.chose_cheapest = self.chose_cheapest or len(self.moves) + 1
        if moves:
            self.play([min(costs, key=costs.__getitem__, default=moves[0])])
        else:
            cause = f"no single move leads from {self._shown(self.state)} to {self._shown(stated)}"
            self.illegal = Mistake(len(self.moves) + 1, cause)

    def moves_to(self, stated: tuple[Units, ...]) -> list[Move]:
        """The moves that lead from the present state to this one, banned or not."""
        lower = [jug for jug in self._task.jugs if stated[jug] < self.state[jug]]
        higher = [jug for jug in self._task.jugs if stated[jug] > self.state[jug]]
        ordinary = Move.between(min(lower, default=None), min(higher, default=None))
        moves = [ordinary, *(self._task.rule.moves if self._task.rule else ())] if lower or higher else []
        return [move for move in moves if after(self._task, self.state, move) == stated]

    def shifted(self, state: State, move: Move) -> int:
        """How much water the move would shift."""
        return water_shifted(state, after(self._task, state, move))

    def written(self, units: Units) -> str:
        return self._task.written(int(units)) if units == int(units) else str(float(units / 10**self._task.places))

    def _shown(self, state: Sequence[Units]) -> str:
        return f"({', '.join(map(self.written, state))})"

    def _why_illegal(self, move: Move) -> str:
        puzzle, state = self._puzzle, self.state
        source, target = move.source, move.target
        if source is not None and source == target:
            return f"{called(puzzle, source)} cannot be poured into itself"
        if move.kind == "fill" and not puzzle.tap:
            return "there is no tap, so no jug can be filled"
        if move.kind == "empty" and not puzzle.drain:
            return "there is no drain, so no jug can be emptied"
        if move not in self._allowed:
            return "this move is banned by the puzzle's rules"
        if not move.is_ordinary and after(self._task, state, move) is state:
            return f"the rule does not allow it from {self._shown(state)}, or it changes nothing there"
        if source is not None and state[source] == 0:
            return f"{called(puzzle, source)} is {'already ' if target is None else ''}empty, so no water moves"
        if target is not None and state[target] == self._task.capacities[target]:
            condition = "is already full" if state[target] else "has no capacity"
            return f"{called(puzzle, target)} {condition}, so no water moves"
        return f"it would end in the forbidden state {self._shown(after(self._task, state, move))}"


def called(puzzle: Puzzle, jug: int) -> str:
    return puzzle.names[jug] if puzzle.names else f"jug {jug}"
