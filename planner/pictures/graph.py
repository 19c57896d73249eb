"""The state graph as SVG: two jugs on a square grid, or three sealed jugs on a triangular one."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import chain, islice, pairwise, product
from xml.etree.ElementTree import Element, SubElement, tostring

from jugplan.arithmetic.scaling import common_divisor
from jugplan.display.rules_in_words import added_move_lines, charge_lines, move_text, rules_text
from jugplan.display.words import counted, goal_text, jug_titles, listed, state_text
from jugplan.model import InputError, Plan, Puzzle, State, Task
from jugplan.model.amounts import written
from jugplan.pictures.bidi import names_isolated
from jugplan.pictures.typesetting import Font
from jugplan.reference.replay import replay, verified_cost
from jugplan.reference.rules import meets_goal, move_cost, successors
from jugplan.reference.search import Parents, best_plan, breadth_first, plan_to

MAX_GRID_STEPS = 60

_Point = complex
"""A point is the complex number x + yj, with y running downwards."""
_RADIUS = 12
_MARGIN = 92
_EDGE = 28
_NARROWEST = 660
_TITLE, _SUBTITLE, _AXIS, _LABEL = Font(20, bold=True), Font(14), Font(14, bold=True), Font(13)


def check_drawable(puzzle: Puzzle) -> None:
    """Raises InputError, naming the cause, unless the states lie on a flat grid of a readable size."""
    task = puzzle.task
    count = len(task.capacities)
    if count not in (2, 3) or (count == 3 and (task.can_fill or task.can_empty)):
        this = "3 jugs that can be filled or emptied" if count == 3 else counted(count, "jug")
        raise InputError(f"svg: the picture needs two jugs, or three with no tap and no drain; this has {this}")
    # Only a search can tell what a rule does to the levels. It stops once there are more states than a grid can hold.
    found = islice(breadth_first(task, {}), (MAX_GRID_STEPS + 1) ** 2 + 1 if task.rule else 1)
    states = [state for _, state in found]
    if count == 3 and len(set(map(sum, states))) > 1:
        raise InputError("svg: the picture of three jugs needs their total to stay the same, and the rule changes it")
    ranges = _ranges(task, states)
    if (steps := max(map(len, ranges)) - 1) > MAX_GRID_STEPS:
        size = f"at least {steps:,} steps of {task.written(ranges[0].step)}"
        raise InputError(f"svg: the grid would be {size} across; the limit is {MAX_GRID_STEPS}")


class Svg(str):
    """The text of an SVG document. A notebook shows it as a picture."""

    def _repr_svg_(self) -> str:
        return str(self)


def state_graph(puzzle: Puzzle) -> Svg:
    """An SVG document. It marks a best plan or, if there is no goal, the way to an amount that takes the most moves."""
    check_drawable(puzzle)
    return Svg(tostring(_Drawing(puzzle).svg, encoding="unicode") + "\n")


def _ranges(task: Task, states: Iterable[State]) -> list[range]:
    """The levels on the grid, for each jug. The step is small enough for `states`, whatever moves led to them."""
    step = math.gcd(common_divisor(task), *chain.from_iterable(states))
    water, room = sum(task.start), sum(task.capacities)
    if len(task.capacities) == 2:
        return [range(0, capacity + 1, step) for capacity in task.capacities]
    return [range(max(0, water - room + capacity), min(capacity, water) + 1, step) for capacity in task.capacities]


class _Drawing:
    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.task = task = puzzle.task
        self.square = len(task.capacities) == 2
        self.parents: Parents = {}
        self.depths = {state: depth for depth, state in breadth_first(task, self.parents)}
        plan, claim = self._plan()
        path = [] if plan is None else [task.start, *replay(task, plan)]
        self.priced = bool(plan and task.goal and not task.objective.counts_moves)
        """Whether the path is a cheapest one, which may reach a state in more than the fewest moves."""

        ranges = _ranges(task, self.depths)
        grid = [state for state in product(*ranges) if self.square or sum(state) == sum(task.start)]
        widest_label = max(_LABEL.width(self._levels(state)) for state in grid)
        cell = max(40.0, min(84.0, 640 / max(map(len, ranges))))
        if not self.square:  # On a triangular grid, the labels of neighbouring states stand side by side.
            cell = max(1.15 * cell, widest_label + 14)
        raw = {state: self._place(state, ranges) * cell for state in grid}
        xs, ys = [point.real for point in raw.values()], [point.imag for point in raw.values()]
        top_left = complex(min(xs), min(ys))
        span = complex(max(xs), max(ys)) - top_left
        legend = self._legend(grid, bool(path))
        legend_width = 2 * _EDGE + sum(_legend_entry_width(meaning) for _, meaning in legend)
        width = round(max(_NARROWEST, legend_width, span.real + 2 * max(_MARGIN, 40 + widest_label)))

        def lines(text: str, font: Font, room: float = width - 2 * _EDGE) -> list[str]:
            return font.wrapped(self._shown(text), room)

        rules = [rules_text(puzzle), *added_move_lines(puzzle), *(charge_lines(puzzle) if task.goal else ())]
        title = lines(claim, _TITLE)
        subtitle = [line for text in [*rules, self._key()] for line in lines(text, _SUBTITLE)]
        steps = list(self._step_texts(plan or (), path))
        # An arrow shows neither a cost nor which added move it is, so the path is then listed as well.
        listing = [line for step in steps for line in lines(step, _SUBTITLE)] if self.priced or task.rule else []
        indent = (width - span.real) / 2
        across_name: list[str] = []
        up_name: list[str] = []
        if self.square:
            across, up = (jug_titles(puzzle)[jug] for jug in _widest_first(ranges))
            across_name, up_name = lines(across, _AXIS), lines(up, _AXIS, width - _EDGE - (indent - 36))
        subtitle_top = 34 + _TITLE.line_height * len(title)
        up_name_top = subtitle_top + _SUBTITLE.line_height * len(subtitle) + 12
        corner = complex(indent, up_name_top + _AXIS.line_height * max(1, len(up_name)) + 16)
        across_name_top = corner.imag + span.imag + 56
        legend_top = across_name_top + _AXIS.line_height * len(across_name) + 26
        height = round(legend_top + 26 + (20 + _SUBTITLE.line_height * len(listing) if listing else 0))
        self.at = {state: point - top_left + corner for state, point in raw.items()}
        self.middle = sum(self.at.values()) / len(self.at)

        size = {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
        self.svg = Element("svg", size, xmlns="http://www.w3.org/2000/svg", role="img")
        SubElement(self.svg, "title").text = self._shown(claim)
        SubElement(self.svg, "desc").text = self._shown(f"The state graph. {' '.join(rules)}")
        SubElement(self.svg, "style").text = files(__package__).joinpath("graph.css").read_text(encoding="utf-8")
        _add(self.svg, "rect", "paper", width=width, height=height)
        _paragraph(self.svg, title, complex(_EDGE, 34), "from", _TITLE)
        _paragraph(self.svg, subtitle, complex(_EDGE, subtitle_top), "soft from", _SUBTITLE)
        _paragraph(self.svg, up_name, complex(indent - 36, up_name_top), "from", _AXIS)
        _paragraph(self.svg, across_name, complex(width / 2, across_name_top), "", _AXIS)
        self._draw_grid(grid)
        self._draw_moves()
        self._draw_unreached()
        self._draw_path(path, steps)
        self._draw_states(path)
        if self.square:
            self._draw_ticks(ranges, cell)
        self._draw_legend(legend, complex(_EDGE + _RADIUS, legend_top))
        _paragraph(self.svg, listing, complex(_EDGE, legend_top + 40), "from", _SUBTITLE)

    def _plan(self) -> tuple[Plan | None, str]:
        """The moves to mark, and the picture's title."""
        task, puzzle = self.task, self.puzzle
        if task.goal is None:
            first: dict[int, State] = {}
            for state in self.depths:
                for level in state:
                    first.setdefault(level, state)
            amount, end = list(first.items())[-1]
            way = plan_to(task, self.parents, end)
            claim = (
                f"No amount is harder to measure than {task.written(amount)}, which takes {counted(len(way), 'move')}"
            )
            return way, claim
        if (plan := best_plan(task)) is None:
            return None, f"No plan gives {goal_text(puzzle)}"
        cost = task.objective.plan_text(task.objective.amount(verified_cost(task, plan)), len(plan))
        return plan, f"The best way to {goal_text(puzzle)}: {cost}"

    def _step_texts(self, plan: Plan, path: list[State]) -> Iterator[str]:
        """Such as `2. pour big into small: costs 5, for a total of 7`."""
        task, spent = self.task, 0
        for step, move in enumerate(plan, start=1):
            spent += (cost := move_cost(task, path[step - 1], move, path[step]))
            own, total = (written(task.objective.amount(units)) for units in (cost, spent))
            costs = f": costs {own}, for a total of {total}" if self.priced else ""
            yield f"{step}. {move_text(self.puzzle, move)}{costs}"

    def _key(self) -> str:
        labels = "" if self.square else f" The labels give the levels of {listed(jug_titles(self.puzzle))}."
        if self.priced:
            return f"Each circle is a reachable state. The best path's steps are numbered.{labels}"
        return f"Each circle is a reachable state, and shows the fewest moves that reach it.{labels}"

    def _shown(self, text: str) -> str:
        """A sentence with names in it, made safe to show. Names may hold a few characters that XML forbids."""
        return re.sub("[\x00-\x1f\ufffe\uffff]", " ", names_isolated(self.puzzle, text))

    def _place(self, state: State, ranges: list[range]) -> _Point:
        """A state's position, counted in grid cells. The axes are chosen so that the picture is wide, not tall."""
        steps = [(level - levels.start) // levels.step for level, levels in zip(state, ranges, strict=True)]
        across, up = (steps[jug] for jug in _widest_first(ranges)[-2:])
        return complex(across, -up) if self.square else complex(across + up / 2, -up * math.sqrt(3) / 2)

    def _levels(self, state: State) -> str:
        return ",".join(map(self.task.written, state))

    def _draw_grid(self, grid: list[State]) -> None:
        lines: dict[tuple[int, int], list[State]] = defaultdict(list)
        for state in grid:
            for jug, level in enumerate(state):
                lines[jug, level].append(state)
        rim = [self.at[state] for state in grid if self._on_rim(state)]
        rim.sort(key=lambda point: math.atan2((point - self.middle).imag, (point - self.middle).real))
        _add(self.svg, "path", "region", d=f"M{_points(rim)}Z")
        strokes = (f"M{_points([self.at[line[0]], self.at[line[-1]]])}" for line in lines.values())
        _add(self.svg, "path", "grid", d="".join(strokes))

    def _on_rim(self, state: State) -> bool:
        return any(level in (0, capacity) for level, capacity in zip(state, self.task.capacities, strict=True))

    def _draw_moves(self) -> None:
        edges = [(state, successor) for state in self.depths for _, successor in successors(self.task, state)]
        group = _add(self.svg, "g", "moves")
        for state, successor in edges:
            self._arrow(group, self.at[state], self.at[successor], 0, 7)

    def _draw_path(self, path: list[State], steps: list[str]) -> None:
        group = _add(self.svg, "g", "path")
        for step, (state, successor) in zip(steps, pairwise(path), strict=True):
            start, end = self.at[state], self.at[successor]
            # A move along the rim bends inwards, or it would seem to stop at the states that it passes.
            passed = (self.at[other] for other in self.depths if other not in (state, successor))
            bent = any(abs(point - start) + abs(point - end) < abs(end - start) + 0.01 for point in passed)
            inwards = math.copysign(1, ((self.middle - start) / (end - start)).imag)
            arrow = self._arrow(group, start, end, inwards * bent * min(72, 30 + abs(end - start) / 8), 12)
            SubElement(arrow, "title").text = self._shown(step)

    def _arrow(self, parent: Element, start: _Point, end: _Point, bend: float, head: float) -> Element:
        control = (start + end) / 2 + _unit(end - start) * 1j * bend
        heading = _unit(end - control)
        tip = end - heading * (_RADIUS + 4)
        base = tip - heading * head
        tail = start + _unit(control - start) * _RADIUS
        arrow = SubElement(parent, "g")
        _add(arrow, "path", "shaft", d=f"M{_points([tail])}Q{_points([control if bend else tail, base])}")
        _add(
            arrow, "path", "head", d=f"M{_points([tip, base + heading * 0.42j * head, base - heading * 0.42j * head])}Z"
        )
        return arrow

    def _draw_unreached(self) -> None:
        for state, point in self.at.items():
            forbidden = state in self.task.forbidden
            if state not in self.depths and (forbidden or meets_goal(self.task, state)):
                _node(self.svg, point, "forbidden" if forbidden else "missed", "")

    def _draw_states(self, path: list[State]) -> None:
        numbers = {state: step for step, state in enumerate(path)} if self.priced else self.depths
        for state in self.depths:
            point, goal = self.at[state], meets_goal(self.task, state)
            kinds = {"state": True, "on-path": state in path, "start": state == self.task.start, "goal": goal}
            node = _node(self.svg, point, " ".join(kind for kind in kinds if kinds[kind]), str(numbers.get(state, "")))
            levels = state_text(map(self.task.amount, state))
            SubElement(node, "title").text = f"{levels} after {counted(self.depths[state], 'move')}"
            if not self.square:
                self._label(state)

    def _label(self, state: State) -> None:
        """Write a state's levels beside it, on the side that faces away from the grid."""
        point, text = self.at[state], self._levels(state)
        neighbours = [other - point for other in self.at.values() if other != point]
        nearest = min(map(abs, neighbours), default=0)
        away = -sum(offset for offset in neighbours if abs(offset) < nearest + 0.01)
        direction = _unit(away) if abs(away) > 0.01 else 1j
        side = "from" if direction.real > 0.3 else "to" if direction.real < -0.3 else ""
        _text(self.svg, text, point + direction * (_RADIUS + (10 if side else 15)), f"soft {side}", _LABEL)

    def _draw_ticks(self, ranges: list[range], cell: float) -> None:
        across, up = _widest_first(ranges)
        widest = max(_LABEL.width(self.task.written(level)) for level in ranges[across])
        every = math.ceil((widest + 10) / cell)  # Long numbers leave room for only some of the ticks.
        for jug, offset, kind, levels in [(across, 30j, "", ranges[across][::every]), (up, -24, "to", ranges[up])]:
            for level in levels:
                point = self.at[(0, level) if jug else (level, 0)]
                _text(self.svg, self.task.written(level), point + offset, f"soft {kind}", _LABEL)

    def _draw_legend(self, legend: list[tuple[str, str]], at: _Point) -> None:
        group = _add(self.svg, "g", "legend")
        for kind, meaning in legend:
            if kind in ("moves", "path"):
                self._arrow(_add(group, "g", kind), at - 26, at + 32, 0, 10)
            else:
                _node(group, at, kind, "")
            _text(group, meaning, at + 22, "from", _LABEL)
            at += _legend_entry_width(meaning)

    def _legend(self, grid: list[State], has_path: bool) -> list[tuple[str, str]]:
        """The kinds of mark that this picture uses, each with its meaning."""
        goals = {state for state in set(grid) - self.task.forbidden if meets_goal(self.task, state)}
        entries = [
            ("state start", "start", True),
            ("state goal", "goal", not goals.isdisjoint(self.depths)),
            ("missed", "out of reach", not goals.issubset(self.depths)),
            ("forbidden", "forbidden", not self.task.forbidden.isdisjoint(grid)),
            ("moves", "move", True),
            ("path", "best path", has_path),
        ]
        return [(kind, meaning) for kind, meaning, shown in entries if shown]


def _legend_entry_width(meaning: str) -> float:
    return 60 + _LABEL.width(meaning)


def _widest_first(ranges: list[range]) -> list[int]:
    """The jugs in order of how many levels they have on the grid."""
    return sorted(range(len(ranges)), key=lambda jug: -len(ranges[jug]))


def _node(parent: Element, point: _Point, kind: str, label: str) -> Element:
    node = _add(parent, "g", kind, transform=f"translate({_points([point])})")
    if kind == "forbidden":
        _add(node, "path", "", d="M-7,-7 7,7M-7,7 7,-7")
    else:
        _add(node, "circle", "", r=_RADIUS * (0.6 if kind == "missed" else 1))
    if label:
        _text(node, label, 0, "", Font(12 if len(label) < 3 else 11, bold=True))
    return node


def _add(parent: Element, tag: str, kind: str, **attributes: object) -> Element:
    classes = {"class": kind.strip()} if kind else {}
    return SubElement(parent, tag, classes | {name: str(value) for name, value in attributes.items()})


def _text(parent: Element, text: str, point: _Point, kind: str, font: Font) -> None:
    element = _add(parent, "text", kind, x=f"{point.real:.1f}", y=f"{point.imag:.1f}", dy=".35em")
    element.set("font-size", str(font.size))
    if font.bold:
        element.set("font-weight", "bold")
    element.set("textLength", f"{font.width(text):.1f}")
    element.set("lengthAdjust", "spacingAndGlyphs")
    element.text = text


def _paragraph(parent: Element, lines: list[str], point: _Point, kind: str, font: Font) -> None:
    for row, line in enumerate(lines):
        _text(parent, line, point + 1j * row * font.line_height, kind, font)


def _points(points: Iterable[_Point]) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _unit(vector: _Point) -> _Point:
    return vector / abs(vector)
