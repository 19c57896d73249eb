"""The worker's side of `verify`: run the checks, and shrink the first counterexample."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from jugplan.lab.verify import cases
from jugplan.lab.verify.checks import Checker, CheckName, Counterexample
from jugplan.lab.verify.shrinking import simpler
from jugplan.model import InputError, LimitReached, Options, PluginError, Task, TooLarge, Total
from jugplan.model.errors import described
from jugplan.model.task import AddedRule
from jugplan.plugins import registry
from jugplan.solving.move_encodings import Direct
from jugplan.solving.unrolling import Unrolling

RULE_CHECKS: tuple[CheckName, ...] = ("rule", "plans", "optima")
_MAX_STEP_SIZE = 40_000
_SHRINKING_SECONDS = 5
_PRUNING_PUZZLES = 8
"""A constraint may be unsound on only a few puzzles, so it gets this many extra ones for each random puzzle."""


@dataclass(frozen=True)
class Testing:
    """Sent before each test, so that a crash or a hang can be traced to it."""

    check: CheckName
    task: Task


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """What one check has compared and found right. It is sent after each test that passes."""

    check: CheckName
    puzzles: int
    comparisons: int
    largest_capacity: int


def run_checks(
    options: Options, checks: Sequence[CheckName], task: Task | None, puzzles: int, rule: AddedRule | None = None
) -> Iterator[Testing | Coverage | Counterexample]:
    """Test on `task`, or on the standard cases. The first counterexample is followed only by smaller ones."""
    checker = Checker(options, rule)
    tests = [(check, task) for check in checks] if task else _standard_tests(checker, puzzles)
    sizes: dict[CheckName, list[int]] = {check: [] for check in checks}
    for check, case in tests:
        if check in checks:
            yield Testing(check, case)
            if failure := _run_check(checker, check, case):
                yield from _shrinking(checker, check, failure)
                return
            sizes[check].append(max(case.capacities))
            count, largest = len(sizes[check]), max(sizes[check])
            yield Coverage(check=check, puzzles=count, comparisons=checker.comparisons[check], largest_capacity=largest)
    if "rule" in checks and not checker.legal_rule_moves:
        raise LimitReached("none of the rule's moves could be made in any state tried; give a puzzle that uses them")


def _standard_tests(checker: Checker, puzzles: int) -> Iterator[tuple[CheckName, Task]]:
    options, seed = checker.options, checker.options.seed
    small: dict[CheckName, list[Task]] = {
        "rule": cases.jugs_for_added_moves(),
        "levels": cases.single_jugs(),
        "steps": cases.small_jugs(),
        "goals": cases.small_goals(),
        "plans": cases.small_puzzles(),
        "optima": cases.random_puzzles(seed, puzzles),
    }
    if options.move_encoding is not Direct:
        small["steps"] += cases.many_jugs()
    constraints = [registry.load(spec, "constraint") for spec in options.constraints]
    encoding_prunes = checker.encoding.keeps != "every-step"
    # A whole step may depend on which moves there are, so it too is tried with bans, and with no tap or drain.
    whole_step = checker.encoding.defines("constrain_step")
    if encoding_prunes or whole_step or any(constraint.keeps != "some-best-plan" for constraint in constraints):
        small["steps"] += cases.small_puzzles() + cases.puzzles_for_pruning(seed, puzzles)
        small["plans"] += cases.puzzles_for_pruning(seed, puzzles)
    if encoding_prunes or constraints:
        small["optima"] += cases.puzzles_for_pruning(seed, _PRUNING_PUZZLES * puzzles) + cases.large_puzzles()
    for check, tasks in small.items():
        yield from ((check, task) for task in tasks)
    for capacity in _capacities_in_reach(checker):
        yield "levels", cases.classic([capacity])
        yield "steps", _pair(capacity)
        yield "goals", replace(_pair(capacity), start=(capacity // 2 + 1, capacity // 2), goal=Total(capacity))


def _pair(capacity: int) -> Task:
    return cases.classic([capacity - 2, capacity])


def _capacities_in_reach(checker: Checker) -> Iterator[int]:
    """Ever larger capacities, while a step stays small. A plug-in may not state its size, so that is measured too."""
    encoding = checker.encoding
    measured: list[tuple[int, int]] = []
    for capacity in cases.LADDER:
        step = 4 * encoding.level_size(capacity) + encoding.step_size(cases.classic([capacity, capacity]))
        expected: float = max(step, encoding.sum_size([capacity, capacity], capacity))
        if len(measured) >= 2:
            (low, low_size), (high, high_size) = measured[-2:]
            power = math.log(high_size / low_size) / math.log(high / low)
            expected = max(expected, high_size * (capacity / high) ** power)
        if expected > _MAX_STEP_SIZE:
            return
        yield capacity
        measured.append((capacity, _step_size(checker, _pair(capacity))))


def _step_size(checker: Checker, task: Task) -> int:
    unrolling = Unrolling(task, checker.encoding, checker.options, any_start=True)
    unrolling.extend(1)
    if checker.encoding.defines("sum_equals"):  # The default sum is made of pours, so it grows as a step does.
        unrolling.sum_is(0, task.jugs, max(task.capacities))
    if checker.encoding.backend.integers:  # A table is one constraint, however many rows it has.
        return str(unrolling.builder.model.proto).count("\n") // 4
    return sum(unrolling.builder.size())


def _run_check(checker: Checker, check: CheckName, task: Task, is_shrunk: bool = False) -> Counterexample | None:
    try:
        # Only here does a task have the rule's moves, so that it can be shrunk without them.
        failure = getattr(checker, check)(checker.with_rule(task) if check in RULE_CHECKS else task)
    except (InputError, MemoryError):
        raise
    except PluginError as error:  # A rule may be written for particular jugs, and need not run on simpler ones.
        return None if is_shrunk and checker.added else Counterexample(task, str(error))
    except Exception as error:
        return Counterexample(task, described(error, checker.files))
    return Counterexample(replace(failure.task, rule=None, moves=task.moves), failure.problem) if failure else None


def _shrinking(checker: Checker, check: CheckName, first: Counterexample) -> Iterator[Counterexample]:
    """The counterexample, and then ever smaller ones."""
    yield first
    deadline, tried, candidates = time.process_time() + _SHRINKING_SECONDS, {first.task}, simpler(first.task)
    while time.process_time() < deadline and (task := next((t for t in candidates if t not in tried), None)):
        tried.add(task)
        with suppress(TooLarge):
            if smaller := _run_check(checker, check, task, is_shrunk=True):
                yield smaller
                candidates = simpler(smaller.task)
