"""A benchmark's progress on standard error: a bar on a terminal, and a line for each run elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from jugplan.display.tables import printable
from jugplan.lab.bench.benchmark import BenchProgress
from jugplan.lab.bench.summary import incident

_STAGES = {
    "searching": "reference search",
    "waiting": "waiting for a worker to join the cluster",
    "running": "runs",
}


@contextmanager
def progress_bar() -> Iterator[Callable[[BenchProgress], None]]:
    if not sys.stderr.isatty():
        yield _log
        return
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
    with bars.Progress("{task.description}", *columns, console=console, transient=True) as bar:
        task = bar.add_task("loading", total=None)

        def show(progress: BenchProgress) -> None:
            bar.update(task, description=_STAGES[progress.stage], completed=progress.done, total=progress.total)
            if progress.run and progress.run.outcome == "wrong":
                console.print(f"WRONG: {incident(progress.run)}", style="bold red", markup=False, emoji=False)

        yield show


def _log(progress: BenchProgress) -> None:
    if progress.stage == "waiting":
        print(_STAGES["waiting"], file=sys.stderr)
    elif run := progress.run:
        outcome = "WRONG" if run.outcome == "wrong" else run.outcome
        line = f"{run.label} on puzzle {run.puzzle_label}: {outcome}, {run.seconds:.2f} s"
        print(f"[{progress.done}/{progress.total}]", printable(line), file=sys.stderr)
