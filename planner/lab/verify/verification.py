"""Test an encoding and other plug-ins against the reference, in a worker that may crash or hang without harm."""

import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, cast, get_args

from jugplan.formats.puzzles import puzzle_data, puzzle_from, unwrap
from jugplan.lab.verify.checks import CheckName, Counterexample
from jugplan.lab.verify.runner import RULE_CHECKS, Coverage, Testing, run_checks
from jugplan.model import (
    Amounts,
    Fault,
    Goal,
    InputError,
    Levels,
    LimitReached,
    Options,
    Puzzle,
    Target,
    Task,
    Total,
    Where,
)
from jugplan.model.moves import all_moves
from jugplan.model.objective import FEWEST_MOVES
from jugplan.model.options import Spec
from jugplan.model.ranges import check_choice, check_whole
from jugplan.model.task import AddedRule
from jugplan.plugins.kinds import KINDS, is_a
from jugplan.plugins.registry import DEFAULT, RuleSpec, load_rule, located
from jugplan.plugins.sources import plugin_files
from jugplan.plugins.specs import specs
from jugplan.runtime.runner import Job, stream

CHECKS: tuple[CheckName, ...] = ("levels", "steps", "goals", "plans", "optima")
"""The default checks, unless a rule is tested."""
RANDOM_PUZZLES = 25
_MAX_RANDOM_PUZZLES = 10_000
_SETTINGS = (
    "encoding", "move_encoding", "constraints", "strategy", "sat_solver", "at_most_one", "params", "seed",
    "time_limit", "memory_limit",
)  # fmt: skip
_REPEATED = {"ban": "ban", "forbid": "forbid", "constraints": "constraint", "params": "param"}
_NEED_A_GOAL = ("goals", "plans", "optima")


@dataclass(frozen=True, kw_only=True)
class Reproduction:
    check: CheckName
    puzzle: Puzzle
    command: str | None
    """A shell command that runs this one test again; None if a plug-in was given as a class."""


@dataclass(frozen=True, kw_only=True)
class Verification:
    encoding: str
    tested_with: tuple[str, ...]
    """The other plug-ins, where they are not the defaults."""
    status: Literal["passed", "failed", "unfinished"]
    problem: str | None
    """What is wrong, or which limit was reached."""
    counterexample: Reproduction | None
    """The smallest test that failed, or the one that a limit cut short."""
    coverage: tuple[Coverage, ...]
    seconds: float


def verify(
    encoding: Spec | None = None,
    puzzle: Puzzle | Mapping[str, Any] | None = None,
    options: Options | None = None,
    *,
    rule: RuleSpec | None = None,
    checks: Collection[str] = (),
    puzzles: int = RANDOM_PUZZLES,
    on_progress: Callable[[str], None] | None = None,
) -> Verification:
    """Compare an encoding, and the other plug-ins in `options`, with the reference.

    `encoding` may also be the class of any other kind of plug-in. The tests are a standard set with `puzzles` random
    puzzles, or else `puzzle` alone. The time limit is for all tests together.
    """
    if is_a("rule", encoding):
        encoding, rule = None, encoding
    given = _with_plugin(options or Options(), encoding)
    options = located(given)
    check_whole("puzzles", puzzles, 1, _MAX_RANDOM_PUZZLES)
    if puzzle is not None and not isinstance(puzzle, Puzzle):
        puzzle = puzzle_from(unwrap(puzzle)[1])
    task, capacities = None, puzzle.task.capacities if puzzle else (1,)
    added: AddedRule | None = None if rule is None else load_rule(rule).for_jugs(capacities)
    if puzzle:
        ordinary, added = tuple(move for move in puzzle.moves if move.is_ordinary), added or puzzle.task.rule
        task = replace(puzzle.task, objective=FEWEST_MOVES, places=0, rule=None, moves=ordinary)
    rule = rule or ((added.plugin or added.data) if added else None)
    coverage: dict[CheckName, Coverage] = {}
    testing: Testing | None = None
    failure: Counterexample | None = None
    crash: str | None = None
    limit: str | None = None
    budget, call = options.budget(), partial(run_checks, options, _chosen(checks, task, rule), task, puzzles, added)
    try:
        for report in stream(Job("encoding", call, plugin_files(options)), budget):
            match report:
                case Testing():
                    testing = report
                    if on_progress:
                        on_progress(f"{report.check}, jugs of {', '.join(map(str, report.task.capacities))}")
                case Coverage():
                    coverage[report.check], testing = report, None
                case Counterexample():
                    failure = report
    except Fault as error:
        crash = str(error)
    except LimitReached as error:
        limit = str(error)
    others = [spec for spec in specs(replace(given, encoding=None)) if spec not in specs(Options())]
    reproduction = _reproduction(given, testing.check, (failure or testing).task, rule, puzzle) if testing else None
    return Verification(
        encoding=_name(given.encoding or DEFAULT),
        tested_with=tuple(map(_name, filter(None, [rule, *others]))),
        status="failed" if failure or crash else "unfinished" if limit else "passed",
        problem=failure.problem if failure else crash or limit,
        counterexample=reproduction,
        coverage=tuple(coverage.values()),
        seconds=budget.elapsed,
    )


def _with_plugin(options: Options, plugin: Spec | None) -> Options:
    if plugin is None:
        return options
    kind = next((kind for kind in KINDS if is_a(kind, plugin)), "encoding")
    if kind == "constraint":
        return replace(options, constraints=[*options.constraints, plugin])
    return replace(options, **cast(Any, {kind: plugin}))


def _name(spec: RuleSpec) -> str:
    return load_rule(spec).name if isinstance(spec, Mapping) else str(spec if isinstance(spec, str) else spec.name)


def _chosen(checks: Collection[str], task: Task | None, rule: RuleSpec | None) -> list[CheckName]:
    wanted = [checks] if isinstance(checks, str) else checks
    barred = _NEED_A_GOAL if task and task.goal is None else ()
    for check in wanted:
        check_choice("check", check, CheckName, "check")
        if check in barred:
            raise InputError(f"goal: missing; the check {check!r} needs one")
        if check == "rule" and not rule:
            raise InputError("rule: missing; the check 'rule' needs one")
    usual = RULE_CHECKS if rule else CHECKS
    return [check for check in get_args(CheckName) if check in (wanted or usual) and check not in barred]


def _reproduction(
    options: Options, check: CheckName, task: Task, rule: RuleSpec | None, given: Puzzle | None
) -> Reproduction:
    puzzle = _puzzle(task, given.names if given and isinstance(task.goal, Where) else None)
    has_class = any(isinstance(spec, type | Mapping) for spec in (rule, *specs(options)))
    command = None if has_class else _command(puzzle, options, {"check": check} | ({"rule": rule} if rule else {}))
    return Reproduction(check=check, puzzle=puzzle, command=command)


def _puzzle(task: Task, names: Sequence[str] | None) -> Puzzle:
    goal = None
    match task.goal:
        case Target(amount, jugs):
            goal = Goal(target=amount, jugs=jugs if len(jugs) < len(task.jugs) else None)
        case Levels(levels):
            goal = Goal(levels=levels)
        case Total(amount, jugs):
            goal = Goal(total=amount, jugs=jugs)
        case Amounts(amounts):
            goal = Goal(amounts=amounts)
        case Where(text):
            goal = Goal(where=text)
    offered = {"fill": task.can_fill, "empty": task.can_empty, "pour": True}
    return Puzzle(
        task.capacities,
        goal,
        names=names,
        start=task.start if any(task.start) else None,
        tap=task.can_fill,
        drain=task.can_empty,
        ban=[str(move) for move in all_moves(len(task.jugs)) if offered[move.kind] and move not in task.moves],
        forbid=sorted(task.forbidden),
    )


def _command(puzzle: Puzzle, options: Options, flags: Mapping[str, Any]) -> str:
    """Each key of the puzzle, and each setting that is not the default, becomes the flag of the same name."""
    data = puzzle_data(puzzle)
    words = ["jugplan", "verify", *map(str, data.pop("capacities"))]
    settings = {key: value for key in _SETTINGS if (value := getattr(options, key)) != getattr(Options, key)}
    for key, value in (data.pop("goal", {}) | data | settings | dict(flags)).items():
        flag = _REPEATED.get(key, key.replace("_", "-"))
        for item in value if key in _REPEATED else [value]:
            parts = ["_" if part is None else str(part) for part in (item if isinstance(item, tuple) else [item])]
            words += [f"--no-{flag}"] if item is False else [f"--{flag}", ",".join(parts)]
    return shlex.join(words)
