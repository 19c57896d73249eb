"""Where the runs happen: on this machine, or on a dask.distributed cluster. Each run is yielded as it ends."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from typing import Any

from jugplan.lab.bench.runs import Run
from jugplan.lab.bench.trial_jobs import preload
from jugplan.lab.bench.trials import Trial, run_trial
from jugplan.model import Fault, InputError
from jugplan.model.errors import quoted
from jugplan.runtime.forking import template
from jugplan.runtime.threads import as_finished, thread_pool

LAB_EXTRA = 'install the lab extra, as in pip install ".[lab]" in a clone of jugplan'
_CONNECT_SECONDS = 5


def run_here(trials: Sequence[Trial], jobs: int) -> Generator[Run, None, None]:
    """Each set of libraries has a template of its own, so that a SAT run's memory does not include CP-SAT."""
    with ExitStack() as stack:
        needed = {trial.contender.ready.libraries for trial in trials}
        templates = {libraries: stack.enter_context(template(partial(preload, libraries))) for libraries in needed}
        pool, stop = stack.enter_context(thread_pool(jobs))
        futures = [pool.submit(run_trial, trial, stop, templates[trial.contender.ready.libraries]) for trial in trials]
        for future in as_finished(futures):
            yield future.result()


def check_cluster_support() -> None:
    if find_spec("distributed") is None:
        raise InputError(f"scheduler: needs dask.distributed; {LAB_EXTRA}")


def run_on_cluster(trials: Sequence[Trial], address: str, on_wait: Callable[[], None]) -> Generator[Run, None, None]:
    """The scheduler hands the run of a lost worker to another. One failure does not stop the other runs."""
    import distributed

    dask: Any = distributed  # Most of it is not annotated.
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"scheduler: cannot connect to {quoted(address)}: {error}") from None
    failures: list[Exception] = []
    with client:
        if not client.nthreads():
            on_wait()
        # As an argument, a dataclass would be taken apart and rebuilt by dask.
        futures = [client.submit(_WrappedTrial(trial), key=f"jugplan-{trial.key}-{client.id}") for trial in trials]
        for future in dask.as_completed(futures, loop=client.loop):
            try:
                run = future.result()
            except Exception as error:
                failures.append(error)
            else:
                yield run
    if failures and isinstance(failures[0], InputError):
        raise failures[0]
    if failures:
        raise Fault(
            f"the cluster lost {len(failures):,} of {len(trials):,} runs ({failures[0]!r}); "
            "check that the scheduler is up, and that it and every worker have jugplan; the same command then resumes"
        )


class _WrappedTrial:
    """A trial in a wrapper that dask passes on untouched."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial

    def __call__(self) -> Run:
        return run_trial(self.trial)
