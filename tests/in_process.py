"""Run one engine, or the command, in the test's own process, which is much quicker than starting another."""

from contextlib import ExitStack, chdir, contextmanager
from subprocess import CompletedProcess
from tempfile import TemporaryFile
from unittest.mock import patch

from jugplan import Options
from jugplan.cli import main
from jugplan.engines.regression import array_layers, meeting
from jugplan.engines.table import ENGINES
from jugplan.model import Attempt
from jugplan.model.events import PlanFound
from jugplan.plugins import registry
from jugplan.portfolio.state import SolveState
from jugplan.reference.replay import verified_cost
from jugplan.solving.counts_first import fewest_move_counts
from jugplan.solving.unrolling import Unrolling

SAT = ["sat-direct", "sat-order", "sat-binary", "sat-residue"]
ENCODINGS = ["cpsat", "cpsat-table", *SAT]


@contextmanager
def tuned(*, arrays=False, both_ways=False):
    """Make small puzzles use the parts of regression that only large ones need."""
    settings = [(meeting, "_PATTERNS_PER_PARTITION", 0 if both_ways else 10**9)]
    if arrays:
        settings += [(meeting, "_WIDE_LAYER", 1), (meeting, "_WORTH_LOADING_NUMPY", -(10**9))]
        settings += [(array_layers, "_MOST_UNSORTED", 20)]
        settings += [(array_layers, "_PATTERNS_AT_ONCE", 50), (array_layers, "_LONGEST_RUN", 200)]
        settings += [(array_layers, "_LOOKUPS_AT_ONCE", 100)]
    with ExitStack() as stack:
        for setting in settings:
            stack.enter_context(patch.object(*setting))
        yield


def run(*arguments, stdin=None, cwd=None):
    """Like `support.run`, for tests that are not about the process itself: its signals, imports or environment."""
    with ExitStack() as stack:
        streams = {
            name: stack.enter_context(TemporaryFile("w+", encoding="utf-8")) for name in ("stdin", "stdout", "stderr")
        }
        streams["stdin"].write(stdin or "")
        streams["stdin"].seek(0)
        with patch.multiple("sys", **streams), chdir(cwd or "."):
            code = main(list(map(str, arguments)))
        for stream in streams.values():
            stream.seek(0)
        return CompletedProcess(arguments, code, streams["stdout"].read(), streams["stderr"].read())


def events(puzzle, engine="solver", **options):
    options = Options(**options)
    return list(ENGINES[engine].run(puzzle.task, options, options.budget()))


def result(puzzle, engine="solver", **options):
    state = SolveState(puzzle.task, Options(**options))
    for event in events(puzzle, engine, **options):
        state.record(engine, event)
    return state.result()


def attempts(puzzle, **options):
    return [event for event in events(puzzle, **options) if isinstance(event, Attempt)]


def cost(puzzle, **options):
    """The cost of the solver's last plan, replayed by the reference; None if it finds none."""
    plans = [event.plan for event in events(puzzle, **options) if isinstance(event, PlanFound)]
    return verified_cost(puzzle.task, plans[-1]) if plans else None


def counted(puzzle, **options):
    """The bound and the cheapest counts that the count model gives."""
    steps = fewest_move_counts(puzzle.task, registry.load("cpsat"), Options(**options))
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


def unrolled(puzzle, encoding="sat-binary", *, any_start=False, **options):
    return Unrolling(puzzle.task, registry.load(encoding), Options(**options), any_start=any_start)
