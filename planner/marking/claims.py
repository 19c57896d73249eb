"""Play the moves of a written plan, and check the levels, amounts and counts that its writer states.

It works with one guess at the notation, such as that `fill 1` means the first jug. readings.py compares guesses.
"""

from collections.abc import Collection, Sequence
from itertools import chain, product
from operator import sub
from typing import Literal, NamedTuple

from jugplan.marking.jugs import JugFinder, Misfit
from jugplan.marking.reading.lines import TWO_NUMBERS
from jugplan.marking.reading.statements import (
    Action,
    Break,
    Count,
    Jug,
    Levels,
    Line,
    NoPlan,
    Numbering,
    Order,
    PlainMoves,
    Remark,
)
from jugplan.marking.walk import Mistake, Units, Walk, called
from jugplan.model import InputError, Move, Puzzle, State
from jugplan.model.errors import quoted
from jugplan.reference.replay import replay
from jugplan.reference.rules import after, water_shifted

_MILLILITRES = {"m": 1, "l": 1000, "o": 30, "p": 480, "q": 960, "g": 3840}
"""Millilitres in a millilitre, litre, ounce, pint, quart and gallon. The last four are rounded, but in proportion."""


class Style(NamedTuple):
    """A guess at a student's notation, such as whether `fill 1` means the first jug or the second."""

    numbering: Numbering
    order: Sequence[int] | None = None  # (1, 0) if `(4, 5)` gives the second jug first. None for the usual order.
    levels_before: bool = False  # Whether `fill B (0, 0)` gives the levels before the move, and not after it.


class Marking:
    """Plays a student's answer and records its mistakes. Call `read` with each line of the answer, and then `end`."""

    def __init__(self, puzzle: Puzzle, style: Style, units: Collection[str]) -> None:
        self._puzzle, self._task, self.style, self._units = puzzle, puzzle.task, style, units
        self.jugs = JugFinder(puzzle, style.numbering, style.order)
        self.says_unsolvable = False
        self.misstated: Mistake | None = None  # The first level, or count of moves, that the writer states wrongly.
        self.confirmed = 0  # How many states, such as `(4, 5)`, the student wrote rightly before any wrong one.
        # Maps each piece of skipped text, such as `Carry on until done`, to the error to raise if the plan misses the
        # goal, since that text may hold the missing moves. The error is "" if the text cannot be to blame.
        self.remarks: dict[str, str] = {}
        self._false_aside = ""  # The error for the first false remark, as in `fill B (which had 99 litres)`.
        self._on_plan: list[Remark] = []  # Sentences such as `So it takes 6 steps`, to check after the last move.
        # A break between two moves, such as a title or blank line, may begin a second attempt; `end` decides. For the
        # first break of each kind, this holds where the next step is ("line 7") and how many moves came before it.
        self._passed: dict[Break, tuple[str, int]] = {}
        self._again_at = ""  # Where the writer last began to repeat the plan, such as "line 7".
        self._breaks: set[Break] = set()  # The titles, comments and blank lines met since the last step.
        self._earlier_moves: list[Move] = []
        # Each count that the student gives, such as `6 moves`, with its line and the number of moves written above it.
        self._counts: list[tuple[str, Count, int]] = []
        self._opening_jump: Line | None = None
        self._start_stated = False
        self._begin()

    def _begin(self) -> None:
        self.walk = Walk(self._puzzle)
        # How the latest step was written: only as a "move", `fill B`, or only as a "state", `(0, 9)`. This lets
        # `fill B` and then `(0, 9)` count as one step. It is None once the step has been written both ways.
        self._last: Literal["move", "state", None] = None
        self._last_with_levels_before = 0
        # Whether the student writes levels in front of a move, as in `(0, 0) fill B`. Other moves may then omit them.
        self._levels_stand_ahead = False

    def read(self, line: Line) -> None:
        try:
            self._look_for_counts(line)
            for statement in line.statements:
                self._follow(line, statement)
        except InputError as error:
            raise type(error)(f"{line.place}: {error}") from None
        if 0 < len(self._earlier_moves) <= len(self.walk.moves):
            self._check_same_plan()

    def end(self) -> None:
        walk = self.walk
        self._check_same_plan()
        self._check_breaks()
        if self.says_unsolvable and (walk.moves or walk.illegal):
            raise InputError("gives steps, and also says that there is no plan")
        if walk.illegal:
            return
        if self.misstated and not walk.moves:
            raise Misfit(f"has no move, and {self.misstated.cause}; give each state whole, on one line")
        last_lacks_levels = self._last_with_levels_before < len(walk.moves)
        if self.style.levels_before and last_lacks_levels and not self._levels_stand_ahead:
            raise Misfit("the last move lacks the levels before it")
        for count in () if self.says_unsolvable else self._counts:
            self.misstated = self.misstated or self._false_count(*count)

    def _follow(self, line: Line, statement: object) -> None:
        match statement:
            case Action():
                self._before_step(line)
                self._action(line, statement)
            case PlainMoves(moves, numbered):
                self._before_step(line)
                self._play(self.jugs.renumbered(moves) if numbered else moves)
            case Levels():
                self._levels(line, statement)
            case Order(jugs):
                self.jugs.order = self.jugs.ordered(jugs)
            case Remark(what, refusal, about):
                self.remarks[what] = refusal
                if about == "plan":
                    self._on_plan.append(statement)
                elif not (self._false_aside or self.walk.illegal or self._is_true(statement)):
                    self._false_aside = f"{line.place}: {what} does not seem to be true of that step"
            case Break.NONE:
                self._breaks -= {Break.COMMENT, Break.TITLE}
            case Break():
                self._breaks.add(statement)
            case Count():
                # Of lines such as `6 moves`, keep the first ten and the latest, so a huge answer cannot fill memory.
                self._counts[10:] = [(line.place, statement, len(self.walk.moves))]
            case NoPlan():
                self.says_unsolvable = True
            case Jug():
                self.jugs.jug(statement)

    # Playing the written moves

    def _action(self, line: Line, action: Action) -> None:
        walk = self.walk
        # A step may be written twice, as in `fill B (tap -> B)`, or as a state and then the move that led there. The
        # same ordinary move twice running is never legal, so we take it as one step.
        may_restate = walk.moves and (action.restates != "no" or self._last == "state")
        if may_restate and self._task.rule and action.restates != "yes" and not walk.illegal:
            # A puzzle's own move, such as `tilt A B`, can be legal twice running. Suppose the student writes `(2, 3)`
            # and then `tilt A B`, which could have led to (2, 3). We cannot tell whether that is one step or two.
            move = self.jugs.move(action, walk, walk.state)
            is_plain = move.is_ordinary and move == walk.moves[-1]
            if not is_plain and after(self._task, walk.before, move) == walk.state:
                raise InputError(
                    "cannot tell whether this is a new move or the last step again; give each step one line"
                )
        if may_restate and self._means(action, walk.moves[-1]):
            self._last = None if self._last == "state" else self._last
        elif action.restates == "yes":
            raise Misfit(f"{quoted(line.text.strip())} gives two different moves for one step")
        else:
            try:
                self._play([self.jugs.move(action, walk, walk.state)])
            except InputError as error:
                # In `pour 3 litres into B`, only the levels show which jug pours. After an illegal move they are
                # unknown, so ignore the unclear line: the student should hear about the illegal move.
                if isinstance(error, Misfit) or not walk.illegal:
                    raise
        if not walk.illegal and (cause := self._false_claim(action, walk.moves[-1])):
            # `pour A into B until A has 13` may describe a move that the puzzle's rule adds, so do not mark it wrong.
            if self._task.rule:
                raise InputError(f"as an ordinary move, {cause}; if a move of the rule is meant, write it by its name")
            walk.reject_last(cause)

    def _play(self, moves: list[Move]) -> None:
        comment, start = self._passed.get(Break.COMMENT), self._task.start
        if comment and comment[1] == len(self.walk.moves) and after(self._task, start, moves[0]) == start:
            # A comment such as `# make room` might begin a second attempt. But if the next move would do nothing as a
            # first move, like `empty A` when A starts empty, the student must be going on with the same plan.
            del self._passed[Break.COMMENT]
        self.walk.play(moves)
        self._last, self.jugs.it = "move", None if moves[-1].jugs[1:] else moves[-1].jugs[0]

    def _means(self, action: Action, move: Move) -> bool:
        try:
            return action.kind == move.kind and self.jugs.move(action, self.walk, self.walk.before) == move
        except InputError:
            return False

    def _false_claim(self, action: Action, move: Move) -> str | None:
        """Say how the move just played differs from the student's description of it, or return None if it does not.

        The student may give an amount, as in `pour 3 litres from A into B`, or an ending, as in `until B is full`.
        """
        walk, cause = self.walk, None
        is_capacity = action.loose and self._puzzle.capacities[move.jugs[0]] == action.amount
        amount = None if is_capacity else action.amount
        if amount is not None and self._differ(self.jugs.units(amount), shifted := walk.shifted(walk.before, move)):
            return f"it moves {walk.written(shifted)}, not {amount}; a move goes on until a jug is full or empty"
        for said, ending in action.until:
            implied = move.jugs[0] if ending in (0, "not empty") else move.jugs[-1]
            jug = self.jugs.jug(said) if said and said.kind != "it" else implied
            level = walk.state[jug]
            if level > 0 if ending == "not empty" else not self._differ(self.jugs.level(jug, ending), level):
                return None
            wanted = "empty" if ending == 0 else ending if isinstance(ending, str) else f"with {ending}"
            name = called(self._puzzle, jug)
            cause = cause or f"it is said to leave {name} {wanted}, but it leaves {walk.written(level)} there"
        return cause

    def _differ(self, stated: Units, true: int) -> bool:
        """Whether an amount of water that the student wrote differs from the true one.

        Raises InputError if it would be right in another unit, such as 4000 ml for a true 4. A puzzle's capacities have
        no unit, so we can neither convert the amount nor call it wrong.
        """
        sizes = product(map(_MILLILITRES.__getitem__, self._units), _MILLILITRES.values())
        if stated != true and any(stated * written == true * meant for written, meant in sizes):
            raise InputError("an amount seems to be in another unit than the capacities; give it in the puzzle's unit")
        return stated != true

    # Checking the water levels that the student writes, such as `(4, 5)`

    def _levels(self, line: Line, levels: Levels) -> None:
        role, stated, start = levels.role, self.jugs.levels(levels.levels), self._task.start
        whole = tuple(map(stated.__getitem__, self._task.jugs)) if len(stated) == len(start) else None
        if role == "start" or (whole == start != self.walk.state and self._breaks and not self.walk.illegal):
            self._breaks.add(Break.TITLE if role == "start" else self._break_at_start(line, levels))
            self._before_step(line)
        elif self.walk.illegal and whole and role in ("step", "before"):
            self._before_step(line)
        walk = self.walk
        is_before = role == "before" and whole == walk.before and self._last == "move"
        if walk.illegal or (not walk.moves and self._describes_puzzle(levels, stated, whole)):
            return
        if not whole and stated.keys() != {self.jugs.it}:
            self.jugs.it = None
        # In `fill B`, `(0, 9)`, `(4, 5)`, the first state is the result of the written move. The second follows no
        # written move, so it is a step of its own, and we work out which move leads there.
        may_be_step = role in ("step", "noted", "before") or (role in ("result", "goal") and self._last == "state")
        is_new = whole != walk.state or (role == "step" and self._last == "state")
        if whole and may_be_step and is_new and self._last != "move":
            self._step_to(line, whole)
        elif role == "start":
            self._agrees(line, stated, 0, start)
        elif whole and self.style.levels_before and self._awaits_levels_before(levels):
            if whole == walk.state or (role != "ahead" and self._last_with_levels_before < len(walk.moves) - 1):
                raise Misfit("only some moves have the levels before them")
            self._last_with_levels_before, self._levels_stand_ahead = len(walk.moves), role == "ahead"
            self._agrees(line, stated, len(walk.moves), walk.before)
        elif self._agrees(line, stated, len(walk.moves), walk.before if is_before else walk.state):
            self._last = None if whole and self._last == "move" and not is_before else self._last

    def _awaits_levels_before(self, levels: Levels) -> bool:
        is_result = levels.role in ("result", "goal") or (self._levels_stand_ahead and levels.role != "ahead")
        return self._last_with_levels_before < len(self.walk.moves) and not is_result

    def _agrees(self, line: Line, stated: dict[int, Units], step: int, state: State) -> bool:
        """Whether the levels that the student wrote, as in `A=4, B=5`, match the true `state` at move number `step`.

        Also records the first wrong level, to tell the student, and counts the right states that came before it.
        """
        wrong = next((jug for jug, level in stated.items() if self._differ(level, state[jug])), None)
        if wrong is None:
            self.confirmed += bool(step and len(stated) == len(state) and not self.misstated)
            self._start_stated |= not self.walk.moves
        elif not self.misstated:
            said = f"{line.place} puts {self.walk.written(stated[wrong])} in {called(self._puzzle, wrong)}"
            when = f"{'after' if state is self.walk.state else 'before'} move {step:,}" if step else "at the start"
            self.misstated = Mistake(step, f"{said}, but {when} it holds {self.walk.written(state[wrong])}")
        return wrong is None

    def _step_to(self, line: Line, state: tuple[Units, ...]) -> None:
        self._before_step(line)
        self.walk.step_to(state)
        for level, capacity in zip(state, self._task.capacities, strict=True) if self.walk.illegal else ():
            # The step looks illegal, but the student may be using another unit, as in `(0, 5000 ml)` for a full jug of
            # 5. `_differ` raises InputError in that case, so that a step which may be right is not marked wrong.
            self._differ(level, capacity)
        self.confirmed += not (self.misstated or self.walk.illegal)
        self._opening_jump = None if self.walk.moves or self._start_stated else line
        self._last, self.jugs.it = "state", None

    def _describes_puzzle(self, levels: Levels, stated: dict[int, Units], whole: tuple[Units, ...] | None) -> bool:
        """Whether amounts above the first move only restate the puzzle, as `Goal: (0, 4)` or `Jug A: 3 litres` do."""
        changed = sum(level != self._task.start[jug] for jug, level in stated.items())
        # For empty jugs of 3 and 5, `A: 3, B: 5` cannot be the first step, since no ordinary move fills both. So we
        # read it as their capacities, unless the puzzle adds a move of its own that does fill both.
        may_be_state = changed < (2 if whole else 1) or (self._task.rule and whole and self.walk.moves_to(whole))
        is_labelled = levels.role == "noted" and all(jug for jug, _ in levels.levels)
        if may_be_state or not is_labelled or not set(stated.values()) <= set(self._task.capacities):
            return levels.role == "goal"
        for jug, level in stated.items():
            self.jugs.jug(Jug("index", jug, self._task.amount(int(level))))
        return True

    # Checking the student's sentences that hold no move, such as `So it takes 6 steps`

    def check_remarks(self) -> None:
        """Raise InputError if a skipped sentence has a false number, or may hold the moves that a failed plan lacks.

        Examples are `So it takes 5 steps` after six moves, and `Carry on until done` after an unfinished plan.
        """
        is_reached = self.walk.verdict == "reached"
        if not is_reached and (refusal := next(filter(None, self.remarks.values()), None)):
            raise InputError(refusal)
        if self._false_aside:
            raise InputError(f"{self._false_aside}; correct it, or put // before it")
        for remark in self._on_plan if is_reached else ():  # A plan that fails is wrong whatever is said of it.
            if not self._is_true(remark):
                raise InputError(f"{remark.what} does not seem to be true of the plan; correct it, or put // before it")

    def _is_true(self, remark: Remark) -> bool:
        """Whether every number in a student's remark, such as `(which already has 2 litres)`, fits the moves so far.

        A number fits if it is the water that the latest move shifted. In a bare amount like `(just 1 litre)`, nothing
        else fits. Otherwise it may also be a jug's capacity, or its level or free room before or after that move.
        A remark on the whole plan uses the levels at the start and the end, and may also give the number of moves, the
        cost or the goal's total.
        """
        task, walk, on_plan = self._task, self.walk, remark.about == "plan"
        states = [walk.state, task.start if on_plan else walk.before]
        water = {water_shifted(walk.before, walk.state)}
        for state in () if remark.about == "amount" else states:
            water |= {*task.capacities, *state, *map(sub, task.capacities, state)}
        true: set[object] = set(map(task.amount, water))
        counts = {len(walk.moves), len(walk.moves) + self._start_stated}
        if on_plan:
            true |= {*counts, task.objective.amount(walk.cost), self._puzzle.goal and self._puzzle.goal.total}
        for said, level in remark.levels:
            # `B has 4` must be true of B. In `it has 4` or `jug 1 has 4` the jug is unclear, so any true 4 will do.
            if said and said.kind in ("index", "size"):
                jug = self.jugs.jug(said)
                if self.jugs.level(jug, level) not in [state[jug] for state in states[: 1 if on_plan else 2]]:
                    return False
        return true.issuperset(remark.numbers) and counts.issuperset(remark.counts)

    # Checking stated counts, such as `6 moves`

    def _look_for_counts(self, line: Line) -> None:
        """Decide whether an answer's first line, such as `6 19`, means 6 moves that shift 19 litres, not two levels.

        Some programming contests ask for those two totals first. We take them as totals if no first move gives those
        levels, and the next step is a move with no levels beside it.
        """
        if (jump := self._opening_jump) and (kinds := {Action, PlainMoves, Levels} & set(map(type, line.statements))):
            self._opening_jump, pair = None, TWO_NUMBERS.fullmatch(jump.text)
            # `19 6` cannot mean 19 moves that shift 6 litres, since each move shifts at least one.
            if pair and Levels not in kinds and int(pair[1]) <= int(pair[2]):
                self._counts.append((jump.place, Count(int(pair[1]), int(pair[2])), 0))
                self._begin()

    def _false_count(self, place: str, count: Count, moves_before: int) -> Mistake | None:
        walk, moves = self.walk, len(self.walk.moves)
        # A student's `6 steps` is right if the plan has six moves, or six are written above that line. It is also right
        # for five moves if the student listed the starting levels, since many count those as a step.
        if count.moves not in (moves, moves_before or moves, moves + self._start_stated):
            return Mistake(moves, f"{place} gives the number of moves as {count.moves}, but the plan has {moves:,}")
        if count.water is not None:
            water = sum(map(walk.shifted, chain([self._task.start], replay(self._task, walk.moves)), walk.moves))
            objective = self._task.objective
            is_the_cost = not objective.counts_moves and count.water == objective.amount(walk.cost)
            if self.jugs.units(count.water) != water and not is_the_cost:
                said = f"{place} gives the water moved as {count.water}"
                return Mistake(moves, f"{said}, but the plan moves {walk.written(water)}")
        return None

    # Noticing that the plan is written a second time, as in a closing summary

    def _break_at_start(self, line: Line, start: Levels) -> Break:
        """Decide whether a student who writes the starting levels again, such as `(0,0)`, is repeating the whole plan.

        Returns SUMMARY for yes: the levels follow a blank line, comment or title, or they begin a line like
        `(0,0) -> (0,9) -> (4,5)` that has more states than there were moves so far. Otherwise returns LINE, since the
        moves may just have led back to the start.
        """
        steps = [statement for statement in line.statements if isinstance(statement, Action | Levels)]
        is_path = Action not in map(type, steps) and len(steps) > len(self.walk.moves)
        is_before_first_move = self._last == "move" and self.walk.before == self._task.start and len(steps) <= 2
        is_sure = steps[0] is start and not is_before_first_move and (is_path or max(self._breaks) > Break.LINE)
        return Break.SUMMARY if is_sure else Break.LINE

    def _before_step(self, line: Line) -> None:
        """Go back to the starting levels if the student is writing the plan out a second time from this line on.

        We assume so after `Summary:`, and after a title or `#` comment once the goal has been reached.
        """
        walk, surest = self.walk, max(self._breaks, default=None)
        self._breaks.clear()
        if not surest or not (surest >= Break.COMMENT if walk.illegal else walk.moves):
            return
        if surest == Break.SUMMARY or (surest >= Break.COMMENT and walk.verdict == "reached"):
            self._check_same_plan()
            self._again_at, self._earlier_moves = line.place, walk.moves
            self._begin()
        else:
            self._passed.setdefault(surest, (line.place, len(walk.moves)))

    def _check_same_plan(self) -> None:
        earlier, self._earlier_moves = self._earlier_moves, []
        if self.walk.moves[: len(earlier)] != earlier:
            raise Misfit(f"{self._again_at} seems to begin a second, different plan, and check takes one plan")

    def _check_breaks(self) -> None:
        """Raise InputError if we cannot tell whether the student went on or started again after a title or new line.

        For example, the same three moves on each of two lines may be a plan of six moves, or one plan written twice.
        """
        walk = self.walk
        advice = "number one plan straight through, with `Summary:` before a repeat and // before a comment"
        for kind, (place, count) in self._passed.items():
            if kind >= Break.COMMENT:
                raise InputError(f"{place} may begin a second attempt; {advice}")
            first, second, third = (walk.moves[n * count : (n + 1) * count] for n in range(3))
            # The plan may be written twice if the moves after the break repeat those before it. It may also be if the
            # first step after the break is illegal: `(0,9) (4,5)` on each of two lines seems to jump back to (0,9).
            may_repeat = second == first or (count > 1 and walk.illegal and not second)
            # Two lines of `fill A, pour A B` are one plan if the goal is first reached on the second line.
            is_needed = kind == Break.LINE and walk.verdict == "reached" and (walk.first_reached or 0) > count
            # If the same moves come a third time, they are one plan too, since plans often go round in cycles.
            if may_repeat and third != first and not is_needed:
                raise InputError(f"cannot tell whether {place} repeats the plan or continues it; {advice}")
