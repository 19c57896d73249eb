"""The trace as a terminal shows it: each jug's level as a bar, within the terminal's width."""

from collections.abc import Iterator, Sequence
from functools import cache

from rich.cells import cell_len, set_cell_size
from rich.console import Console, RenderableType
from rich.progress_bar import ProgressBar
from rich.text import Text

from jugplan.display.rows import Gap, abbreviated
from jugplan.display.words import counted, jug_titles, level_width, listed
from jugplan.model import Move, Plan, Puzzle, State
from jugplan.reference.replay import replay
from jugplan.reference.rules import meets_goal

LONGEST_IN_FULL = 60
KEPT_AT_EACH_END = 20
_WIDEST_BAR = 24
_NARROWEST_BAR = 4


def bar_lines(puzzle: Puzzle, plan: Plan, console: Console, every_move: bool = False) -> Iterator[str]:
    """Use the first layout that fits: a column for every jug, a column for each jug used, or a line per change."""
    trace = _Trace(puzzle, plan, console, every_move)
    jugs = puzzle.task.jugs
    used = sorted({jug for move in set(plan) for jug in move.jugs})
    for columns in (jugs, [jug for jug in jugs if jug in used or puzzle.task.start[jug]], used):
        if columns and (bars := trace.bar_widths(columns)):
            yield from trace.table(bars)
            if unused := [trace.titles[jug] for jug in jugs if jug not in bars]:
                yield from trace.remark(f"Never used, and not shown: {listed(unused, most=5)}.")
            return
    yield from trace.changes()


class _Trace:
    def __init__(self, puzzle: Puzzle, plan: Plan, console: Console, every_move: bool) -> None:
        self.task = task = puzzle.task
        self.plan = plan
        self.console = console
        self.most_moves = None if every_move else LONGEST_IN_FULL
        self.titles = jug_titles(puzzle)
        self.actions: dict[Move | None, str] = {move: move.text(puzzle.labels) for move in set(plan)}
        self.actions[None] = "start"
        self.step_width = len(str(len(plan)))
        self.action_width = max(map(cell_len, self.actions.values()))
        self.capacities = [task.written(capacity) for capacity in task.capacities]
        self.number_widths = [level_width(task, jug) for jug in task.jugs]
        # rich is too slow to draw a million lines, so each distinct bar and style is drawn once and reused.
        self._bar = cache(self._drawn_bar)
        self._codes = cache(self._style_codes)

    def bar_widths(self, jugs: Sequence[int]) -> dict[int, int] | None:
        """The widest bars that fit side by side, to one scale."""
        for widest in range(_WIDEST_BAR, _NARROWEST_BAR - 1, -1):
            bars = self._scaled(jugs, widest)
            columns = sum(2 + self._column_width(jug, bar) for jug, bar in bars.items())
            if self.step_width + 2 + self.action_width + columns <= self.console.width:
                return bars
        return None

    def table(self, bars: dict[int, int]) -> Iterator[str]:
        widths = {jug: self._column_width(jug, bar) for jug, bar in bars.items()}
        titles = (set_cell_size(self.titles[jug], width) for jug, width in widths.items())
        heading = "  ".join([f"{'#':>{self.step_width}}", set_cell_size("move", self.action_width), *titles])
        yield self._styled(heading.rstrip(), "bold")
        for row in self._rows():
            if isinstance(row, Gap):
                yield from self._gap(row)
                continue
            step, move, state, done = row
            cells = (
                self._cell(jug, state[jug], bar, widths[jug] - bar - 1, move is None or jug in move.jugs, done)
                for jug, bar in bars.items()
            )
            yield "  ".join([self._lead(step, move, self.action_width), *cells])

    def changes(self) -> Iterator[str]:
        numbers = max(self.number_widths)
        room = self.console.width - self.step_width - numbers - 7
        title_width = max(1, min(max(map(cell_len, self.titles)), (room - _NARROWEST_BAR) // 3))
        action_width = max(1, min(self.action_width, room - title_width - _NARROWEST_BAR))
        widest = max(1, min(_WIDEST_BAR, room - title_width - action_width))
        bars = self._scaled(self.task.jugs, widest)
        blank = " " * (self.step_width + 2 + action_width)
        yield from self.remark("The jugs do not fit side by side, so each move shows those that it changes.")
        for row in self._rows():
            if isinstance(row, Gap):
                yield from self._gap(row)
                continue
            step, move, state, done = row
            lead = self._lead(step, move, action_width)
            shown = move.jugs if move else [jug for jug in self.task.jugs if state[jug]]
            if not shown:
                yield f"{lead}  {self._styled('all empty', 'dim')}"
            for jug in shown:
                cell = self._cell(jug, state[jug], bars[jug], widest - bars[jug] + numbers, True, done)
                yield f"{lead}  {self._cropped(self.titles[jug], title_width)}  {cell}"
                lead = blank

    def remark(self, text: str) -> Iterator[str]:
        return (self._styled(line.plain.rstrip(), "dim") for line in Text(text).wrap(self.console, self.console.width))

    def _rows(self) -> Iterator[tuple[int, Move | None, State, bool] | Gap]:
        """The step, its move and state, and whether the plan ends there at the goal."""
        task, last = self.task, len(self.plan)
        yield 0, None, task.start, not last and meets_goal(task, task.start)
        rows = (
            (step, self.plan[step - 1], state, step == last and meets_goal(task, state))
            for step, state in enumerate(replay(task, self.plan), start=1)
        )
        yield from abbreviated(rows, last, self.most_moves, KEPT_AT_EACH_END)

    def _gap(self, gap: Gap) -> Iterator[str]:
        return self.remark(f"{'...':>{self.step_width}}  {counted(gap.hidden, 'more move')}; --all shows them")

    def _scaled(self, jugs: Sequence[int], widest: int) -> dict[int, int]:
        largest = max(self.task.capacities[jug] for jug in jugs) or 1
        # If there is room, give each unit of water a whole number of cells, so that the bars are exact.
        widest -= widest % largest if largest <= widest else 0
        return {jug: min(widest, max(2, round(widest * self.task.capacities[jug] / largest))) for jug in jugs}

    def _column_width(self, jug: int, bar: int) -> int:
        return max(cell_len(self.titles[jug]), bar + 1 + self.number_widths[jug])

    def _lead(self, step: int, move: Move | None, width: int) -> str:
        return f"{self._styled(f'{step:>{self.step_width}}', 'dim')}  {self._cropped(self.actions[move], width)}"

    def _cell(self, jug: int, level: int, bar: int, number_width: int, changed: bool, done: bool) -> str:
        capacity = self.task.capacities[jug]
        # Only an empty jug looks empty, and only a full one full.
        halves = round(2 * bar * level / capacity) if capacity else 0
        halves = min(max(halves, 1), 2 * bar - 1) if 0 < level < capacity else halves
        rest = f"/{self.capacities[jug]}"
        number = self.task.written(level).rjust(number_width - len(rest))
        drawn = self._bar(halves, bar, "green3" if done else "dodger_blue1")
        return f"{drawn} {self._styled(number, 'bold') if changed else number}{self._styled(rest, 'dim')}"

    def _drawn_bar(self, halves: int, width: int, color: str) -> str:
        bar = ProgressBar(2 * width, halves, width, style="dim grey50", complete_style=color, finished_style=color)
        # Without color, rich leaves out the empty part.
        drawn = sum(segment.cell_length for segment in self.console.render(bar))
        return self._captured(bar) + " " * (width - drawn)

    def _cropped(self, text: str, width: int) -> str:
        mark = "~" if self.console.options.ascii_only else "…"
        return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + mark

    def _styled(self, text: str, style: str) -> str:
        before, after = self._codes(style)
        return f"{before}{text}{after}"

    def _style_codes(self, style: str) -> list[str]:
        return self._captured(Text("|", style)).split("|")

    def _captured(self, piece: RenderableType) -> str:
        with self.console.capture() as capture:
            self.console.print(piece, end="")
        return capture.get()
